//! What is remembered of each chat: its language, its last exchanges, and what was sent ahead of an order.

use crate::{origin::Address, services::Services};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_agent::Exchange;
use tapline_base::{Lang, text};
use tapline_channels::Attachment;

const KIND: &str = "chat";
const CONTEXT_EXCHANGES: usize = 4;
const CONTEXT_CHARS: usize = 500;
const CONTEXT_AGE: SignedDuration = SignedDuration::from_hours(24);
pub(crate) const PHOTOS_PER_TASK: usize = 10;
/// How long a photo or forward sent by itself waits for the order that it belongs to.
const DATA_AGE: SignedDuration = SignedDuration::from_mins(10);
/// As many as Telegram forwards at once.
const QUOTES_PER_TASK: usize = 100;
const QUOTE_CHARS: usize = 5_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ChatRecord {
    lang: Option<Lang>,
    /// When, what was asked, and what was answered.
    exchanges: Vec<(Timestamp, String, String)>,
    photos: Vec<(Timestamp, Attachment)>,
    /// Forwards, locations and the like.
    quotes: Vec<(Timestamp, String)>,
}

/// All of it is in the store, so a clone sees the same chats.
#[derive(Clone)]
pub(crate) struct Chats {
    services: Arc<Services>,
}

impl Chats {
    pub fn new(services: Arc<Services>) -> Self {
        Self { services }
    }

    /// The language of the last order in this chat, or else `hint`.
    pub fn lang(&self, address: &Address, hint: Option<Lang>) -> Lang {
        let spoken = self.read(address).lang.or(hint);
        self.services.lang_or(spoken.unwrap_or_default())
    }

    /// Notes the language of an order, and returns the one to answer in.
    pub fn note_lang(&self, address: &Address, order: &str, hint: Lang) -> Lang {
        self.update(address, |chat| chat.lang = Lang::of_text(order).or(chat.lang).or(Some(hint)));
        self.lang(address, Some(hint))
    }

    pub fn recent_exchanges(&self, address: &Address) -> Vec<Exchange> {
        let now = self.services.clock.now();
        let recent = self.read(address).exchanges.into_iter().filter_map(|(at, asked, answered)| {
            let age = now.duration_since(at);
            (age.abs() < CONTEXT_AGE).then(|| Exchange { asked, answered, age: age.unsigned_abs() })
        });
        recent.collect()
    }

    pub fn add_exchange(&self, address: &Address, asked: &str, answered: &str) {
        let asked = text::cut(asked, CONTEXT_CHARS).into_owned();
        let answered = text::cut(answered, CONTEXT_CHARS).into_owned();
        self.update(address, |chat| {
            chat.exchanges.push((self.services.clock.now(), asked, answered));
            keep_last(&mut chat.exchanges, CONTEXT_EXCHANGES);
        });
    }

    pub fn forget_all_exchanges(&self) {
        let store = &self.services.store;
        for key in store.keys(&format!("{KIND}/")) {
            let chat: ChatRecord = store.get(&key).unwrap_or_default();
            store.put(key, &ChatRecord { exchanges: Vec::new(), quotes: Vec::new(), ..chat });
        }
    }

    /// Keeps photos and quoted text for the next order. Returns how long ago the last were kept.
    pub fn keep_data(
        &self,
        address: &Address,
        quoted: &str,
        photos: Vec<Attachment>,
    ) -> Option<SignedDuration> {
        let now = self.services.clock.now();
        let mut last = None;
        self.update(address, |chat| {
            last = chat.photos.last().map(|(at, _)| *at).max(chat.quotes.last().map(|(at, _)| *at));
            chat.photos.extend(photos.into_iter().map(|photo| (now, photo)));
            keep_last(&mut chat.photos, PHOTOS_PER_TASK);
            if !quoted.is_empty() {
                chat.quotes.push((now, text::cut(quoted, QUOTE_CHARS).into_owned()));
                keep_last(&mut chat.quotes, QUOTES_PER_TASK);
            }
        });
        last.map(|last| now.duration_since(last))
    }

    /// The quoted text and the photos that wait for an order.
    pub fn take_data(&self, address: &Address) -> (String, Vec<Attachment>) {
        let ChatRecord { photos, quotes, .. } = self.read(address);
        if !photos.is_empty() || !quotes.is_empty() {
            self.update(address, |chat| {
                chat.photos.clear();
                chat.quotes.clear();
            });
        }
        let now = self.services.clock.now();
        (still_fresh(quotes, now).join("\n"), still_fresh(photos, now))
    }

    pub fn forget(&self, address: &Address) {
        self.services.store.remove(address.key(KIND));
    }

    fn read(&self, address: &Address) -> ChatRecord {
        self.services.store.get(&address.key(KIND)).unwrap_or_default()
    }

    fn update(&self, address: &Address, change: impl FnOnce(&mut ChatRecord)) {
        let mut chat = self.read(address);
        change(&mut chat);
        self.services.store.put(address.key(KIND), &chat);
    }
}

fn still_fresh<T>(items: Vec<(Timestamp, T)>, now: Timestamp) -> Vec<T> {
    items
        .into_iter()
        .filter(|(at, _)| now.duration_since(*at).abs() < DATA_AGE)
        .map(|(_, item)| item)
        .collect()
}

fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}
