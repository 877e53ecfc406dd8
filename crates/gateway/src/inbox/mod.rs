//! What a channel hands in: is it an owner's, and is it new? It is stored before the vendor is
//! acknowledged.

mod answers;
mod courtesies;
mod hands;
mod router;
mod secrecy;
mod sent_secrets;
mod strangers;
mod voice;
mod wordless;

pub(crate) use router::{Router, not_a_task};
pub(crate) use secrecy::Reading;

use crate::{
    origin::{Address, Origin},
    state::Shared,
};
use async_trait::async_trait;
use parking_lot::Mutex;
use router::Routed;
use std::{collections::BTreeMap, sync::Arc, time::Duration};
use tapline_base::{Words, words};
use tapline_channels::{Inbox, Incoming};

const BOT_NAME: &str = "bot-name/";
/// What only strangers or silence changed is written this seldom.
const IDLE_WRITE_PACE: Duration = Duration::from_secs(600);

pub(crate) struct ChannelInbox {
    router: Arc<Router>,
    channel: String,
    lazy: Mutex<LazyValues>,
}

/// The cursor and other values that any message may change, until they are worth a write.
#[derive(Default)]
struct LazyValues {
    unwritten: BTreeMap<String, String>,
    write_after: Duration,
}

impl ChannelInbox {
    pub fn new(router: Arc<Router>, channel: &str) -> Self {
        Self { router, channel: channel.to_owned(), lazy: Mutex::default() }
    }

    fn shared(&self) -> &Arc<Shared> {
        &self.router.shared
    }

    fn key(&self, kind: &str, name: &str) -> String {
        format!("{kind}/{}/{name}", self.channel)
    }

    fn newest(&self, key: &str) -> Option<String> {
        let lazy = self.lazy.lock();
        lazy.unwritten.get(key).cloned().or_else(|| self.shared().services.store.get(key))
    }

    /// `None` if the message is a stranger's, which leaves nothing to store.
    async fn admit(&self, message: Incoming) -> Option<Routed> {
        let shared = self.shared();
        let address = Address { channel: self.channel.clone(), chat: message.chat.clone() };
        let origin = Origin::owner(address, &message.sender.id);
        let is_new_owner = !shared.owners.obeys(&origin);
        if is_new_owner && !strangers::try_to_pair(shared, &origin, &message).await {
            tracing::debug!(
                channel = self.channel,
                chat = message.chat.id,
                sender = message.sender.id,
                "not obeyed"
            );
            return None;
        }

        let state = &mut *shared.state.lock();
        if shared.channels.is_single_order_chat(&origin.address) && message.id != message.chat.id {
            return Some(self.router.route_follow_up(state, origin, &message.text));
        }
        if !state.seen.insert(format!("{}/{}", self.channel, message.id), &shared.services.store) {
            return Some(Routed::default());
        }
        state.outbox.owner_wrote(&origin.address, &message.anchor);
        let lang = state.chats.lang(&origin.address, message.sender.lang);
        if is_new_owner {
            state.outbox.say(&origin, lang, &strangers::welcome());
            return Some(Routed::default());
        }
        Some(self.router.route(state, origin, lang, message))
    }

    /// Stores the lazy values if a write is due anyway, or it is time. True if any had changed.
    fn store_lazy_values(&self, cursor: Option<String>, write_is_due: bool) -> bool {
        let services = &self.shared().services;
        let _state = self.shared().state.lock();
        let mut lazy = self.lazy.lock();
        lazy.unwritten.extend(cursor.map(|cursor| (self.key("cursor", ""), cursor)));
        let now = services.clock.uptime();
        if !write_is_due && now < lazy.write_after {
            return false;
        }
        let mut changed = false;
        for (key, value) in std::mem::take(&mut lazy.unwritten) {
            if services.store.get(&key).as_ref() != Some(&value) {
                services.store.put(key, &value);
                lazy.write_after = now + IDLE_WRITE_PACE;
                changed = true;
            }
        }
        changed
    }

    /// The agent must know the bot's conversation when it meets it, also while offline.
    fn note_bot_name(&self, kind: &str, name: &str) {
        let shared = self.shared();
        if !shared.channels.is_local(&self.channel) {
            let _state = shared.state.lock();
            shared.services.store.put(format!("{BOT_NAME}{}/{kind}", self.channel), &name);
            load_bot_names(shared);
        }
    }
}

pub(crate) fn load_bot_names(shared: &Shared) {
    shared.executor.set_bot_names(&shared.services.store.all::<String>(BOT_NAME));
}

#[async_trait]
impl Inbox for ChannelInbox {
    /// A failed write is answered in the chat and is no error here. The channel would take it for
    /// a broken link and back off, and `/stop` would have to wait.
    async fn deliver(&self, batch: Vec<Incoming>, cursor: Option<String>) -> Result<(), Words> {
        let shared = self.shared();
        if !shared.channels.is_attached(&self.channel) {
            return Err(words!("This channel has been shut down.", "此渠道已关闭。"));
        }
        let _awake = (!batch.is_empty()).then(|| shared.services.host.stay_awake());
        let mut from_owner = false;
        let mut queued = Vec::new();
        for message in batch {
            let Some(routed) = self.admit(message).await else { continue };
            from_owner = true;
            queued.extend(routed.queued);
            if let Some(command) = routed.file_command {
                self.router.run_file_command(command).await;
            }
        }
        if self.store_lazy_values(cursor, from_owner) || from_owner {
            self.router.store_or_refuse(&queued).await;
        }
        Ok(())
    }

    fn cursor(&self) -> Option<String> {
        self.newest(&self.key("cursor", ""))
    }

    async fn keep(&self, key: &str, value: Option<String>) -> Result<(), Words> {
        let shared = self.shared();
        let key = self.key("kept", key);
        {
            let _state = shared.state.lock();
            self.lazy.lock().unwritten.remove(&key);
            match value {
                Some(value) => shared.services.store.put(key, &value),
                None => shared.services.store.remove(key),
            }
        }
        shared.flush().await
    }

    fn keep_lazily(&self, key: &str, value: String) {
        self.lazy.lock().unwritten.insert(self.key("kept", key), value);
    }

    fn kept(&self, key: &str) -> Option<String> {
        self.newest(&self.key("kept", key))
    }

    fn owners(&self) -> Vec<String> {
        self.shared().owners.ids_on(&self.channel)
    }

    fn commands(&self) -> Vec<(&'static str, Words)> {
        self.router.commands.listed()
    }

    fn also_called(&self, name: &str) {
        self.note_bot_name("name", name);
    }

    fn connected(&self, account: &str) {
        self.note_bot_name("account", account);
        self.shared().state.lock().outbox.retry_channel(&self.channel);
    }
}
