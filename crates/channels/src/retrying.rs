//! What is done about any vendor's failing sends and downloads.

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, CloudChat, Inbox, Outgoing, Purpose, wire::lock,
};
use async_trait::async_trait;
use bytes::Bytes;
use std::{
    collections::BTreeMap,
    convert::Infallible,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};
use tapline_base::{Clock, Part};

/// A vendor that asks for no longer a wait is only pacing us.
const USUAL_WAIT: Duration = Duration::from_secs(60);
/// Until then a failing send is not worth a call to see whether the vendor works otherwise.
const CHECK_VENDOR_AFTER: Duration = Duration::from_secs(60);
/// A piece that fails while all else works would hold up its chat for ever. A file may be too much
/// for the network; words that fail more likely mean that all sending is down, and are worth a wait.
const GIVE_UP_FILE_AFTER: Duration = Duration::from_mins(15);
const GIVE_UP_WORDS_AFTER: Duration = Duration::from_hours(24);
const DOWNLOAD_PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];

pub struct RetryingChannel {
    vendor: Arc<dyn Channel>,
    clock: Clock,
    inbox: Mutex<Option<Weak<dyn Inbox>>>,
    /// Since when each chat's next piece has failed, with no outage to explain it.
    failing: Mutex<BTreeMap<Chat, Duration>>,
}

impl RetryingChannel {
    pub fn new(vendor: Arc<dyn Channel>, clock: Clock) -> Self {
        Self { vendor, clock, inbox: Mutex::default(), failing: Mutex::default() }
    }
}

#[async_trait]
impl Channel for RetryingChannel {
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        *lock(&self.inbox) = Some(Arc::downgrade(&inbox));
        self.vendor.listen(inbox).await
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let sent = self.vendor.send(piece).await;
        // Progress is not tried again, so nothing would end its trouble.
        if piece.purpose == Purpose::Progress {
            return sent;
        }
        let (trouble, unexplained) = match &sent {
            Err(ChannelError::Transient { why, after }) if after.is_none_or(|wait| wait > USUAL_WAIT) => {
                (Some(why), after.is_none())
            }
            _ => (None, false),
        };
        let inbox = lock(&self.inbox).as_ref().and_then(Weak::upgrade);
        let hears = inbox.is_some_and(|inbox| inbox.sending(trouble));
        let since = lock(&self.failing).remove(piece.chat).unwrap_or_else(|| self.clock.uptime());
        if let Some(why) = trouble
            && unexplained
            && hears
            && (self.clock.since(since) < CHECK_VENDOR_AFTER || self.vendor.check().await.is_ok())
        {
            let is_file = piece.parts.iter().any(Part::is_media);
            if self.clock.since(since) >= if is_file { GIVE_UP_FILE_AFTER } else { GIVE_UP_WORDS_AFTER } {
                return Err(ChannelError::Rejected(why.clone()));
            }
            lock(&self.failing).insert(piece.chat.clone(), since);
        }
        sent
    }

    async fn fetch(&self, attachment: &Attachment, limit: usize) -> Result<Bytes, ChannelError> {
        for pause in DOWNLOAD_PAUSES {
            match self.vendor.fetch(attachment, limit).await {
                Err(ChannelError::Transient { after, .. }) if after <= Some(pause) => {
                    self.clock.sleep(pause).await
                }
                done => return done,
            }
        }
        self.vendor.fetch(attachment, limit).await
    }

    fn abilities(&self, chat: &Chat) -> Abilities {
        self.vendor.abilities(chat)
    }

    async fn check(&self) -> Result<String, ChannelError> {
        self.vendor.check().await
    }

    fn pairing_link(&self, account: &str, code: &str) -> Option<String> {
        self.vendor.pairing_link(account, code)
    }

    fn cloud_chat(&self, inbox: Arc<dyn Inbox>) -> Option<CloudChat> {
        self.vendor.cloud_chat(inbox)
    }

    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        self.vendor.split(parts)
    }

    async fn edit(&self, sent: &str, piece: Outgoing<'_>) -> Result<(), ChannelError> {
        self.vendor.edit(sent, piece).await
    }

    async fn show_typing(&self, chat: &Chat, anchor: &str) -> Result<(), ChannelError> {
        self.vendor.show_typing(chat, anchor).await
    }
}
