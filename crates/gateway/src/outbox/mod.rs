//! Messages on their way out: written to disk, then paced, counted and retried until delivered.
//! Each chat has a lane of its own, so a slow chat delays no other.

mod courier;
mod letter;
mod progress;
mod typing;

use crate::{Address, Gateway, Origin, gateway::Desk};
use letter::Letter;
use progress::Progress;
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, VecDeque},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};
use tapline_base::{Lang, Part, Words, text, words};
use tapline_channels::Purpose;
use tokio::sync::Notify;

/// Past either limit, a chat that cannot be reached loses its oldest message.
const LETTERS_PER_CHAT: usize = 500;
const SPOOLED_BYTES_PER_CHAT: u64 = 128 << 20;
const EXCERPT_CHARS: usize = 200;

pub(crate) struct Outbox {
    spool: PathBuf,
    lanes: BTreeMap<Address, Lane>,
}

#[derive(Default)]
struct Lane {
    letters: VecDeque<Letter>,
    progress: Option<Progress>,
    /// That of the task before, which may still be due its last edit.
    past_progress: Option<Progress>,
    /// There while a courier works this lane.
    courier: Option<Arc<Notify>>,
    /// The vendor takes nothing until the owner writes, or the channel is set up anew.
    held: bool,
    /// The channel's pace, or the wait that the vendor asked for.
    quiet_until: Duration,
    /// Our own wait after a failure, which a new connection ends.
    retry_at: Duration,
}

/// What the vendor counts for one chat.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Replies {
    anchor: String,
    /// Rises with each new anchor.
    round: u64,
    sent: u32,
}

/// The start of an order, to say which one is meant.
pub(crate) fn excerpt(order: &str) -> Part {
    Part::Untrusted(text::cut(order, EXCERPT_CHARS).into_owned())
}

impl Outbox {
    pub fn new(spool: PathBuf) -> Self {
        Self { spool, lanes: BTreeMap::new() }
    }

    pub fn wake_all(&self) {
        self.lanes.values().filter_map(|lane| lane.courier.as_ref()).for_each(|wake| wake.notify_one());
    }
}

impl Gateway {
    /// Sends a message that answers nothing, such as a reminder.
    pub fn post(&self, to: &Origin, parts: Vec<Part>) {
        self.desk().post(to, parts);
    }
}

impl Desk<'_> {
    pub fn say(&mut self, to: &Origin, lang: Lang, words: &Words) {
        self.post(to, vec![Part::Text(words.get(lang).to_owned())]);
    }

    pub fn say_about(&mut self, to: &Origin, lang: Lang, words: &Words, order: &str) {
        let about = (!order.is_empty()).then(|| excerpt(order));
        self.post(to, [Part::Text(words.get(lang).to_owned())].into_iter().chain(about).collect());
    }

    pub fn post(&mut self, to: &Origin, parts: Vec<Part>) {
        self.post_as(Purpose::Remark, to, parts);
    }

    pub fn post_privately(&mut self, to: &Origin, lang: Lang, parts: Vec<Part>) {
        if to.address.chat.group && !parts.is_empty() {
            self.say(to, lang, &words!("I have answered in our direct chat.", "已私聊回复你。"));
        }
        self.post(&to.private(), parts);
    }

    pub fn post_as(&mut self, mut purpose: Purpose, to: &Origin, parts: Vec<Part>) {
        let Some(owner) = &to.owner else { return };
        if self.links.contains_key(&to.address.channel) && !self.obeys(&to.address, owner) {
            return;
        }
        // With no task left to give a result, these words say why the order was not run.
        if purpose == Purpose::Remark && self.is_one_order(&to.address) && !self.owes_result(&to.address) {
            purpose = Purpose::Result { success: false };
        }
        let (private, open): (Vec<_>, _) =
            parts.into_iter().partition(|part| to.address.chat.group && part.is_media());
        self.add_letter(&to.address, open, purpose);
        self.add_letter(&to.private().address, private, purpose);
    }

    fn add_letter(&mut self, address: &Address, parts: Vec<Part>, purpose: Purpose) {
        if parts.is_empty() {
            return;
        }
        let letter = Letter::new(self.next_id(), address.clone(), parts, purpose, &self.outbox.spool);
        self.store.put(letter.key(), &letter);
        let letters = &mut self.lane(address).letters;
        letters.push_back(letter);
        let spooled: u64 = letters.iter().map(|letter| letter.spooled_bytes).sum();
        if letters.len() > LETTERS_PER_CHAT || spooled > SPOOLED_BYTES_PER_CHAT {
            let oldest =
                letters.iter().find(|letter| letter.spooled_bytes > 0 || letters.len() > LETTERS_PER_CHAT);
            if let Some(id) = oldest.map(|letter| letter.id) {
                tracing::warn!(
                    channel = address.channel,
                    "too much is waiting for one chat; dropped the oldest"
                );
                self.remove_letter(address, id);
            }
        }
        self.wake_lane(address);
    }

    /// A letter that is being sent does not count: its answer may come before the vendor's receipt.
    pub fn has_unsent_vital(&self, address: &Address) -> bool {
        let mut letters = self.outbox.lanes.get(address).into_iter().flat_map(|lane| &lane.letters);
        letters.any(|letter| letter.is_vital() && letter.pieces_sent == 0 && letter.turn.is_none())
    }

    pub fn has_undelivered_vital(&self, address: &Address) -> bool {
        self.outbox.lanes.get(address).is_some_and(|lane| lane.letters.iter().any(|letter| letter.is_vital()))
    }

    fn remove_letter(&mut self, address: &Address, id: u64) {
        let letters = &mut self.lane(address).letters;
        if let Some(letter) =
            letters.iter().position(|letter| letter.id == id).and_then(|at| letters.remove(at))
        {
            self.store.remove(letter.key());
            letter.unspool(&self.outbox.spool);
        }
    }

    pub fn discard_letters(&mut self, address: &Address) {
        self.lane(address).progress = None;
        while let Some(id) = self.lane(address).letters.front().map(|letter| letter.id) {
            self.remove_letter(address, id);
        }
    }

    pub fn is_one_order(&self, address: &Address) -> bool {
        self.links.get(&address.channel).is_some_and(|link| link.channel.abilities(&address.chat).one_order)
    }

    /// A chat that was made for one order leaves nothing behind.
    fn forget_if_over(&mut self, address: &Address) {
        if self.is_one_order(address) && !self.owes_result(address) && self.lane(address).letters.is_empty() {
            self.outbox.lanes.remove(address);
            ["replies", "chat"].into_iter().for_each(|kind| self.store.remove(address.key(kind)));
        }
    }

    fn lane(&mut self, address: &Address) -> &mut Lane {
        self.outbox.lanes.entry(address.clone()).or_default()
    }

    fn wake_lane(&mut self, address: &Address) {
        let gateway = self.gateway;
        let wake = self.lane(address).courier.get_or_insert_with(|| {
            let wake = Arc::new(Notify::new());
            gateway.spawn(courier::run(
                gateway.clone(),
                address.clone(),
                wake.clone(),
                gateway.0.host.stay_awake(),
            ));
            wake
        });
        wake.notify_one();
    }

    fn replies(&self, address: &Address) -> Replies {
        self.store.get(&address.key("replies")).unwrap_or_default()
    }

    /// A message from an owner renews the quota, and lets out what was held.
    pub fn owner_wrote(&mut self, address: &Address, anchor: &str) {
        let old = self.replies(address);
        // A pressed button may bring no anchor; the old one then goes on counting.
        if !anchor.is_empty() || old.anchor.is_empty() {
            let renewed = Replies { anchor: anchor.to_owned(), round: old.round + 1, sent: 0 };
            self.store.put(address.key("replies"), &renewed);
        }
        self.retry_lane(address);
    }

    /// For when a channel has connected or been set up anew.
    pub fn retry_letters(&mut self, channel: &str) {
        let lanes = self.outbox.lanes.keys().filter(|address| address.channel == channel);
        lanes.cloned().collect::<Vec<_>>().iter().for_each(|address| self.retry_lane(address));
    }

    fn retry_lane(&mut self, address: &Address) {
        let lane = self.lane(address);
        (lane.held, lane.retry_at) = (false, Duration::ZERO);
        if !lane.letters.is_empty() {
            self.wake_lane(address);
        }
    }

    pub fn recover_letters(&mut self) {
        let letters: Vec<Letter> = self.store.all(letter::PREFIX);
        letter::clear_strays(&self.outbox.spool, &letters);
        for letter in letters {
            let address = letter.address.clone();
            self.lane(&address).letters.push_back(letter);
            self.wake_lane(&address);
        }
    }
}
