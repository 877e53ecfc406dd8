//! Where orders come from, and what is remembered of each owner's chat.

use crate::gateway::Desk;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tapline_agent::Exchange;
use tapline_base::{Lang, text};
use tapline_channels::{Attachment, Chat};

const CONTEXT_EXCHANGES: usize = 4;
const CONTEXT_CHARS: usize = 500;
const CONTEXT_AGE: SignedDuration = SignedDuration::from_hours(24);
pub(crate) const PHOTOS_PER_TASK: usize = 10;
/// How long a photo sent by itself waits for the order that it belongs to.
const PHOTO_AGE: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address {
    pub channel: String,
    pub chat: Chat,
}

/// Who gave an order, and where its answer goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub address: Address,
    /// The owner's id on that channel; `None` for a door, which has no chat.
    pub owner: Option<String>,
}

impl Origin {
    /// A door such as the command line or HTTP. It hears of its task through its
    /// [`Ticket`](crate::Ticket) alone, and its task does not outlive the process.
    pub fn door(name: &str) -> Self {
        Self { address: Address::direct(name, ""), owner: None }
    }

    /// The one door at which the owner sits in person, and so can approve.
    pub fn command_line() -> Self {
        Self::door("command")
    }

    /// Where questions and screenshots go: never a group.
    #[must_use]
    pub fn private(&self) -> Self {
        match &self.owner {
            Some(owner) if self.address.chat.group => {
                Self { address: Address::direct(&self.address.channel, owner), ..self.clone() }
            }
            _ => self.clone(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Memory {
    lang: Option<Lang>,
    exchanges: Vec<(Timestamp, String, String)>,
    photos: Vec<(Timestamp, Attachment)>,
}

impl Address {
    pub fn direct(channel: &str, owner: &str) -> Self {
        Self { channel: channel.to_owned(), chat: Chat::direct(owner) }
    }

    pub(crate) fn key(&self, kind: &str) -> String {
        format!("{kind}/{}/{}/{}", self.channel, u8::from(self.chat.group), self.chat.id)
    }
}

impl Desk<'_> {
    fn memory(&self, address: &Address) -> Memory {
        self.store.get(&address.key("chat")).unwrap_or_default()
    }

    fn remember<T>(&mut self, address: &Address, change: impl FnOnce(&mut Memory) -> T) -> T {
        let mut memory = self.memory(address);
        let result = change(&mut memory);
        self.store.put(address.key("chat"), &memory);
        result
    }

    /// The language of the last order in this chat, or else `hint`.
    pub fn lang_of(&self, address: &Address, hint: Option<Lang>) -> Lang {
        self.settings.language.or(self.memory(address).lang.or(hint).unwrap_or_default())
    }

    /// Notes the language of an order, and returns the one to answer in.
    pub fn hear(&mut self, address: &Address, order: &str, hint: Option<Lang>) -> Lang {
        self.remember(address, |memory| memory.lang = Lang::of_text(order).or(memory.lang).or(hint));
        self.lang_of(address, hint)
    }

    pub fn context(&self, address: &Address) -> Vec<Exchange> {
        let now = self.clock().now();
        let recent = self.memory(address).exchanges.into_iter().filter_map(|(at, asked, answered)| {
            let age = now.duration_since(at);
            (age.abs() < CONTEXT_AGE).then(|| Exchange { asked, answered, age: age.unsigned_abs() })
        });
        recent.collect()
    }

    pub fn add_context(&mut self, address: &Address, asked: &str, answered: &str) {
        let [asked, answered] = [asked, answered].map(|said| text::cut(said, CONTEXT_CHARS).into_owned());
        let now = self.clock().now();
        self.remember(address, |memory| {
            memory.exchanges.push((now, asked, answered));
            keep_last(&mut memory.exchanges, CONTEXT_EXCHANGES);
        });
    }

    pub fn forget_exchanges(&mut self) {
        for key in self.store.keys("chat/") {
            let memory: Memory = self.store.get(&key).unwrap_or_default();
            self.store.put(key, &Memory { exchanges: Vec::new(), ..memory });
        }
    }

    /// Some chats cannot put a caption on a photo, and others send an album one by one.
    pub fn keep_photos(&mut self, address: &Address, photos: Vec<Attachment>) {
        let now = self.clock().now();
        self.remember(address, |memory| {
            memory.photos.extend(photos.into_iter().map(|photo| (now, photo)));
            keep_last(&mut memory.photos, PHOTOS_PER_TASK);
        });
    }

    pub fn take_photos(&mut self, address: &Address) -> Vec<Attachment> {
        if self.memory(address).photos.is_empty() {
            return Vec::new();
        }
        let now = self.clock().now();
        let kept = self.remember(address, |memory| std::mem::take(&mut memory.photos));
        kept.into_iter()
            .filter(|(at, _)| now.duration_since(*at).abs() < PHOTO_AGE)
            .map(|(_, photo)| photo)
            .collect()
    }
}

fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}
