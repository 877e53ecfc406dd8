//! What waits for one chat, and which of it goes next.

use super::{
    message::{QueuedMessage, ReplyCount},
    panel::SentPanel,
    progress::Progress,
};
use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::Duration,
};
use tapline_channels::Abilities;
use tapline_net::Backoff;
use tokio::sync::Notify;

/// Past either limit, a chat that cannot be reached loses its oldest message.
const MESSAGE_LIMIT: usize = 500;
const SPOOLED_BYTES_LIMIT: u64 = 128 << 20;
const RETRY_WAITS: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(300));
/// Replies of a quota that only a question or result may use: its words and its picture.
pub(super) const RESERVED_REPLIES: u32 = 2;

/// While one lives, a question or a result may yet have to go to its chat.
pub(crate) struct ResultDue {
    _count: Arc<()>,
}

pub(super) struct ChatQueue {
    pub messages: VecDeque<QueuedMessage>,
    pub progress: Option<Progress>,
    /// That of the task before, which may still be due its last edit.
    pub past_progress: Option<Progress>,
    pub panel: SentPanel,
    /// Wakes this chat's sender. It is there while one runs.
    pub sender: Option<Arc<Notify>>,
    /// The vendor takes nothing until the owner writes, or the channel is set up anew.
    pub held: bool,
    /// The channel's pace, or the wait that the vendor asked for.
    pub quiet_until: Duration,
    /// Our own wait after a failure, which a new connection ends.
    pub retry_at: Duration,
    pub backoff: Backoff,
    results_due: Weak<()>,
}

impl Default for ChatQueue {
    fn default() -> Self {
        Self {
            messages: VecDeque::new(),
            progress: None,
            past_progress: None,
            panel: SentPanel::default(),
            sender: None,
            held: false,
            quiet_until: Duration::ZERO,
            retry_at: Duration::ZERO,
            backoff: RETRY_WAITS,
            results_due: Weak::new(),
        }
    }
}

impl ChatQueue {
    pub fn expect_result(&mut self) -> ResultDue {
        let count = self.results_due.upgrade().unwrap_or_default();
        self.results_due = Arc::downgrade(&count);
        ResultDue { _count: count }
    }

    pub fn is_result_due(&self) -> bool {
        self.results_due.strong_count() > 0
    }

    /// The message to drop, if too much is waiting.
    pub fn overflow(&self) -> Option<u64> {
        let spooled: u64 = self.messages.iter().map(|message| message.spooled_bytes).sum();
        let oldest = if self.messages.len() > MESSAGE_LIMIT {
            self.messages.front()
        } else if spooled > SPOOLED_BYTES_LIMIT {
            self.messages.iter().find(|message| message.is_spooled())
        } else {
            None
        };
        oldest.map(|message| message.id)
    }

    pub fn get_mut(&mut self, id: u64) -> Option<&mut QueuedMessage> {
        self.messages.iter_mut().find(|message| message.id == id)
    }

    /// The reply to a command goes ahead of all but the oldest message, which is on its way.
    pub fn push(&mut self, message: QueuedMessage) {
        let mut index = self.messages.len();
        if message.answers_command && index > 0 {
            index = 1 + self.messages.iter().skip(1).take_while(|earlier| earlier.answers_command).count();
        }
        self.messages.insert(index, message);
    }

    pub fn next_message(&self, count: &ReplyCount, abilities: Abilities) -> Option<&QueuedMessage> {
        let to_repeat = |message: &&QueuedMessage| message.number_to_repeat(count.round, abilities).is_some();
        if let Some(tried) = self.messages.iter().find(to_repeat) {
            return Some(tried);
        }
        let essential = || self.messages.iter().find(|message| message.is_essential());
        match replies_left(count, abilities) {
            0 if abilities.quota_is_soft => essential(),
            0 => None,
            1..=RESERVED_REPLIES if self.is_result_due() => essential(),
            1..=RESERVED_REPLIES => essential().or_else(|| self.next_in_line(abilities)),
            _ => self.next_in_line(abilities),
        }
    }

    /// The reply to a command does not wait for the rest of a message of many pieces.
    fn next_in_line(&self, abilities: Abilities) -> Option<&QueuedMessage> {
        if abilities.reply_quota.is_some() {
            // Here `/status` is how the owner fetches what waits, so its reply must not use up the quota.
            return self.messages.iter().min_by_key(|message| (!message.is_failure_notice, message.id));
        }
        let oldest = self.messages.front()?;
        let may_be_passed = oldest.pieces_sent > 0 && !oldest.answers_command;
        let command_reply = self.messages.get(1).filter(|next| next.answers_command && may_be_passed);
        Some(command_reply.unwrap_or(oldest))
    }

    /// The progress message that has a line to show.
    pub fn next_progress(&mut self, abilities: Abilities) -> Option<&mut Progress> {
        let past = self.past_progress.as_mut().filter(|past| abilities.edit && past.vendor_id.is_some());
        past.into_iter().chain(&mut self.progress).find(|progress| progress.unshown.is_some())
    }
}

pub(super) fn replies_left(count: &ReplyCount, abilities: Abilities) -> u32 {
    abilities.reply_quota.map_or(u32::MAX, |quota| quota.saturating_sub(count.sent))
}
