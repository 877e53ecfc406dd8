//! Replies on their way out: stored, then paced, counted and retried until delivered. Each chat
//! has a queue and a sender of its own, so a slow chat delays no other.

mod chat_queue;
mod delivery;
mod message;
mod panel;
mod progress;
mod spool;

pub(crate) use chat_queue::ResultDue;
pub(crate) use delivery::{NextSend, ProgressUpdate};
pub(crate) use message::QueuedMessage;
pub(crate) use panel::PanelMark;
pub(crate) use spool::Spool;

use crate::{
    channels::{Access, Channels},
    chats::Chats,
    origin::{Address, Origin},
    owners::Owners,
    services::Services,
    text::{excerpt, plain},
};
use chat_queue::ChatQueue;
use message::ReplyCount;
use std::{collections::BTreeMap, sync::Arc, time::Duration};
use tapline_base::{Lang, Part, Words, words};
use tapline_channels::Purpose;
use tokio::sync::Notify;

/// A longer text goes to the spool.
const INLINE_BYTES: usize = 8 << 10;
const REPLY_COUNT: &str = "replies";

/// Starts the sender of one chat, which the `Notify` wakes.
pub(crate) type StartSender = Box<dyn Fn(Address, Arc<Notify>) + Send>;

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Usual,
    Silent,
    AnswersCommand,
}

pub(crate) struct Outbox {
    services: Arc<Services>,
    channels: Arc<Channels>,
    owners: Arc<Owners>,
    chats: Chats,
    spool: Arc<Spool>,
    start_sender: StartSender,
    queues: BTreeMap<Address, ChatQueue>,
    closing: bool,
}

impl Outbox {
    pub fn new(
        services: Arc<Services>,
        channels: Arc<Channels>,
        owners: Arc<Owners>,
        spool: Arc<Spool>,
        start_sender: StartSender,
    ) -> Self {
        let chats = Chats::new(services.clone());
        Self {
            services,
            channels,
            owners,
            chats,
            spool,
            start_sender,
            queues: BTreeMap::new(),
            closing: false,
        }
    }

    pub fn say(&mut self, to: &Origin, lang: Lang, words: &Words) {
        self.post(to, vec![plain(words, lang)]);
    }

    /// Says something, and quotes the order that it is about.
    pub fn say_about(&mut self, to: &Origin, lang: Lang, words: &Words, order: &str) {
        let mut parts = vec![plain(words, lang)];
        if !order.is_empty() {
            parts.push(excerpt(order));
        }
        self.post(to, parts);
    }

    pub fn post(&mut self, to: &Origin, parts: Vec<Part>) {
        self.post_as(Purpose::Remark, to, parts);
    }

    pub fn post_as(&mut self, purpose: Purpose, to: &Origin, parts: Vec<Part>) {
        self.enqueue(purpose, to, parts, Manner::Usual);
    }

    /// For a remark on the way to a result, which is the one to make a sound.
    pub fn post_silently(&mut self, to: &Origin, parts: Vec<Part>) {
        self.enqueue(Purpose::Remark, to, parts, Manner::Silent);
    }

    /// It goes ahead of the other messages that wait for that chat.
    pub fn post_command_reply(&mut self, purpose: Purpose, to: &Origin, parts: Vec<Part>) {
        self.enqueue(purpose, to, parts, Manner::AnswersCommand);
    }

    /// A question is always asked in the direct chat.
    pub fn post_question(&mut self, to: &Origin, lang: Lang, parts: Vec<Part>, needs_picture: bool) {
        self.point_to_direct_chat(to, lang);
        self.hold_first_progress(&to.address);
        self.ask_in(&to.private(), lang, parts, needs_picture);
    }

    /// A question makes one sound. A picture that would make another is sent only on request,
    /// unless the answer depends on it.
    fn ask_in(&mut self, chat: &Origin, lang: Lang, mut parts: Vec<Part>, needs_picture: bool) {
        if !needs_picture && self.channels.picture_adds_a_sound(&chat.address, &parts) {
            parts.retain(|part| !matches!(part, Part::Image(_)));
            let offer = words!("/screenshot shows the screen.", "发送 /screenshot 可查看屏幕。");
            let end = parts.iter().position(|part| matches!(part, Part::Choices(_)));
            parts.insert(end.unwrap_or(parts.len()), plain(&offer, lang));
        }
        self.post_as(Purpose::Question, chat, parts);
    }

    pub fn point_to_direct_chat(&mut self, to: &Origin, lang: Lang) {
        if to.address.chat.group {
            self.say(
                to,
                lang,
                &words!("I have a question for you in our direct chat.", "我有个问题，已私聊发给你。"),
            );
        }
    }

    /// Puts a question into each of these chats, in its own language or else in `lang`.
    pub fn ask_each(
        &mut self,
        chats: Vec<Origin>,
        lang: Lang,
        needs_picture: bool,
        question: impl Fn(Lang) -> Vec<Part>,
    ) {
        for chat in chats {
            let lang = self.chats.lang(&chat.address, Some(lang));
            self.ask_in(&chat, lang, question(lang), needs_picture);
        }
    }

    /// Puts a question into the console's chat, the terminal's, and every owner's direct chat.
    pub fn ask_everyone(&mut self, lang: Lang, needs_picture: bool, question: impl Fn(Lang) -> Vec<Part>) {
        let mut chats = Vec::new();
        for (name, access) in self.channels.access_by_name() {
            if matches!(*access, Access::Local) {
                chats.push(Origin::direct(&name, &name));
            }
        }
        chats.extend(self.owners.all().iter().map(|owner| owner.direct_chat()));
        self.ask_each(chats, lang, needs_picture, question);
    }

    /// Each in their direct chat and their own language.
    pub fn tell_owners(&mut self, news: &Words) {
        for owner in self.owners.all() {
            let chat = owner.direct_chat();
            self.say(&chat, self.chats.lang(&chat.address, None), news);
        }
    }

    fn enqueue(&mut self, mut purpose: Purpose, to: &Origin, mut parts: Vec<Part>, manner: Manner) {
        let answers_command = manner == Manner::AnswersCommand;
        let silent = manner == Manner::Silent;
        if to.owner_id().is_none() || self.owners.rejects(to) {
            return;
        }
        // With no task left to give a result, these words say why the order was not run.
        let is_last_word =
            self.channels.is_single_order_chat(&to.address) && !self.is_result_due(&to.address);
        if purpose == Purpose::Remark && is_last_word {
            purpose = Purpose::Result { success: false, task: None };
        }
        if purpose == Purpose::Question && self.channels.has_buttons(&to.address) {
            drop_typed_commands(&mut parts);
        }
        let (private, public): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|part| to.address.chat.group && part.is_media());
        for (address, parts) in [(to.address.clone(), public), (to.private().address, private)] {
            if !parts.is_empty() {
                self.push(QueuedMessage {
                    answers_command,
                    silent,
                    ..self.new_message(&address, parts, purpose)
                });
            }
        }
    }

    fn new_message(&self, address: &Address, parts: Vec<Part>, purpose: Purpose) -> QueuedMessage {
        let mut message = QueuedMessage {
            id: self.services.next_id(),
            address: address.clone(),
            purpose,
            parts,
            spooled_bytes: 0,
            pieces_sent: 0,
            attempt: None,
            refused: None,
            is_failure_notice: false,
            answers_command: false,
            silent: false,
            panel: None,
        };
        let bytes: usize = message.parts.iter().map(stored_size).sum();
        if bytes > INLINE_BYTES || message.parts.iter().any(Part::is_media) {
            message.spooled_bytes = bytes.max(1) as u64;
            self.spool.add(message.id, std::mem::take(&mut message.parts));
        }
        message
    }

    fn push(&mut self, message: QueuedMessage) {
        let address = message.address.clone();
        self.services.store.put(message.key(), &message);
        self.queue(&address).push(message);
        if let Some(oldest) = self.queue(&address).overflow() {
            tracing::warn!(channel = address.channel, "too much is waiting for one chat; dropped the oldest");
            self.remove(&address, oldest);
        }
        self.wake_sender(&address);
    }

    fn remove(&mut self, address: &Address, id: u64) -> Option<QueuedMessage> {
        let messages = &mut self.queue(address).messages;
        let index = messages.iter().position(|message| message.id == id)?;
        let message = messages.remove(index)?;
        self.services.store.remove(message.key());
        if message.is_spooled() {
            self.spool.remove(id);
        }
        Some(message)
    }

    pub fn discard_all(&mut self, address: &Address) {
        self.queue(address).progress = None;
        while let Some(id) = self.queue(address).messages.front().map(|message| message.id) {
            self.remove(address, id);
        }
    }

    /// Keeps room in the chat's quota for a task's question and result.
    pub fn expect_result(&mut self, address: &Address) -> ResultDue {
        self.queue(address).expect_result()
    }

    pub fn is_result_due(&self, address: &Address) -> bool {
        self.queues.get(address).is_some_and(ChatQueue::is_result_due)
    }

    /// Whether a question or result waits that has not been tried. One that is being sent does
    /// not count, since its answer may come before the vendor's receipt.
    pub fn has_unsent_essential(&self, address: &Address) -> bool {
        self.essentials(address).any(QueuedMessage::is_untried)
    }

    pub fn has_undelivered_essential(&self, address: &Address) -> bool {
        self.essentials(address).next().is_some()
    }

    fn essentials(&self, address: &Address) -> impl Iterator<Item = &QueuedMessage> {
        let messages = self.queues.get(address).into_iter().flat_map(|queue| &queue.messages);
        messages.filter(|message| message.is_essential())
    }

    /// The owner's newest message in that chat, as the vendor names it.
    pub fn anchor(&self, address: &Address) -> String {
        self.reply_count(address).anchor
    }

    /// A message from an owner renews the quota, and lets out what was held.
    pub fn owner_wrote(&mut self, address: &Address, anchor: &str) {
        let old = self.reply_count(address);
        // A pressed button may bring no anchor; the old one then goes on counting.
        if !anchor.is_empty() || old.anchor.is_empty() {
            self.set_reply_count(
                address,
                &ReplyCount { anchor: anchor.to_owned(), round: old.round + 1, sent: 0 },
            );
        }
        self.retry_now(address);
    }

    /// For when a channel has connected or been set up anew.
    pub fn retry_channel(&mut self, channel: &str) {
        let chats: Vec<_> =
            self.queues.keys().filter(|address| address.channel == channel).cloned().collect();
        for address in &chats {
            self.retry_now(address);
        }
    }

    fn retry_now(&mut self, address: &Address) {
        let queue = self.queue(address);
        queue.held = false;
        queue.retry_at = Duration::ZERO;
        if !queue.messages.is_empty() {
            self.wake_sender(address);
        }
    }

    pub fn stored_ids(&self) -> Vec<u64> {
        let keys = self.services.store.keys(message::PREFIX);
        keys.iter().filter_map(|key| key.strip_prefix(message::PREFIX)?.parse().ok()).collect()
    }

    /// Queues what the last process left unsent.
    pub fn recover(&mut self) {
        let mut any_unreadable = false;
        for key in self.services.store.keys(message::PREFIX) {
            let Some(message) = self.services.store.get::<QueuedMessage>(&key) else {
                tracing::warn!("the stored reply {key} cannot be read");
                self.services.store.remove(key);
                any_unreadable = true;
                continue;
            };
            let address = message.address.clone();
            if self.queue(&address).get_mut(message.id).is_none() {
                self.queue(&address).messages.push_back(message);
            }
            self.wake_sender(&address);
        }
        if any_unreadable {
            self.tell_owners(&delivery::unreadable_notice());
        }
    }

    /// From now on only stored messages are sent, and no progress.
    pub fn close(&mut self) {
        self.closing = true;
        for sender in self.queues.values().filter_map(|queue| queue.sender.as_ref()) {
            sender.notify_one();
        }
    }

    /// A chat that was made for one order leaves nothing behind.
    fn forget_if_over(&mut self, address: &Address) {
        let is_idle = self.queue(address).messages.is_empty() && !self.is_result_due(address);
        if is_idle && self.channels.is_single_order_chat(address) {
            self.queues.remove(address);
            self.services.store.remove(address.key(REPLY_COUNT));
            self.chats.forget(address);
        }
    }

    fn queue(&mut self, address: &Address) -> &mut ChatQueue {
        self.queues.entry(address.clone()).or_default()
    }

    fn wake_sender(&mut self, address: &Address) {
        let queue = self.queues.entry(address.clone()).or_default();
        let wake = queue.sender.get_or_insert_with(|| {
            let wake = Arc::new(Notify::new());
            (self.start_sender)(address.clone(), wake.clone());
            wake
        });
        wake.notify_one();
    }

    fn reply_count(&self, address: &Address) -> ReplyCount {
        self.services.store.get(&address.key(REPLY_COUNT)).unwrap_or_default()
    }

    fn set_reply_count(&self, address: &Address, count: &ReplyCount) {
        self.services.store.put(address.key(REPLY_COUNT), count);
    }
}

/// About what a part takes as JSON, in which bytes are Base64.
fn stored_size(part: &Part) -> usize {
    match part {
        Part::Image(image) => image.jpeg.len().div_ceil(3) * 4,
        Part::File(file) => file.content.len().div_ceil(3) * 4,
        _ => part.text().map_or(0, str::len),
    }
}

/// Takes out the paragraph before a question's buttons that spells out their command.
fn drop_typed_commands(parts: &mut Vec<Part>) {
    if let [.., Part::Text(how), Part::Choices(choices)] = &parts[..]
        && choices
            .first()
            .is_some_and(|first| first.reply.starts_with("/approve ") && how.contains(&first.reply))
    {
        parts.remove(parts.len() - 2);
    }
}
