//! Wraps every vendor: retries downloads, and gives up on a piece that alone never gets through.

use crate::{Abilities, Attachment, Channel, ChannelError, Chat, CloudChat, Inbox, Outgoing, Purpose};
use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    convert::Infallible,
    sync::{Arc, Weak},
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

    /// Turns a failure into a refusal once it has lasted too long while the vendor otherwise works.
    async fn send_or_give_up(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let sent = self.vendor.send(piece).await;
        // Progress is not tried again, so nothing would end its trouble.
        if piece.purpose == Purpose::Progress {
            return sent;
        }
        let trouble = match &sent {
            Err(ChannelError::Transient { why, after }) if after.is_none_or(|wait| wait > USUAL_WAIT) => {
                Some(why)
            }
            _ => None,
        };
        let inbox = self.inbox.lock().as_ref().and_then(Weak::upgrade);
        let still_receives = inbox.is_some_and(|inbox| inbox.sending(trouble));
        let since = self.failing.lock().remove(piece.chat).unwrap_or_else(|| self.clock.uptime());
        let Err(ChannelError::Transient { why, after: None }) = &sent else { return sent };
        let failing_for = self.clock.since(since);
        if still_receives && (failing_for < CHECK_VENDOR_AFTER || self.vendor.check().await.is_ok()) {
            if failing_for >= give_up_after(piece.parts) {
                return Err(ChannelError::Rejected(why.clone()));
            }
            self.failing.lock().insert(piece.chat.clone(), since);
        }
        sent
    }
}

fn is_captioned(parts: &[Part]) -> bool {
    parts.iter().any(Part::is_media) && parts.iter().any(|part| part.text().is_some())
}

fn give_up_after(parts: &[Part]) -> Duration {
    if is_captioned(parts) {
        // Its words should not wait long for a picture.
        CHECK_VENDOR_AFTER
    } else if parts.iter().any(Part::is_media) {
        GIVE_UP_FILE_AFTER
    } else {
        GIVE_UP_WORDS_AFTER
    }
}

#[async_trait]
impl Channel for RetryingChannel {
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        *self.inbox.lock() = Some(Arc::downgrade(&inbox));
        self.vendor.listen(inbox).await
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let sent = self.send_or_give_up(piece).await;
        // A refused picture must not take its words and buttons with it.
        if matches!(sent, Err(ChannelError::Rejected(_))) && is_captioned(piece.parts) {
            let words: Vec<_> = piece.parts.iter().filter(|part| !part.is_media()).cloned().collect();
            self.vendor.send(Outgoing { parts: &words, ..piece }).await?;
        }
        sent
    }

    async fn delete_incoming(&self, chat: &Chat, id: &str) -> Result<(), ChannelError> {
        self.vendor.delete_incoming(chat, id).await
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
