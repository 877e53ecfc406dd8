//! The outbox's side of sending: what a chat's sender does next, and what follows from each
//! attempt. This is where a reply is paced, counted and retried.

use super::{
    Outbox,
    chat_queue::{RESERVED_REPLIES, replies_left},
    message::{QueuedMessage, ReplyCount},
};
use crate::{origin::Address, text::plain};
use std::{path::PathBuf, sync::Arc, time::Duration};
use tapline_base::{Part, Words, words};
use tapline_channels::{Abilities, Channel, ChannelError, Purpose};

pub(crate) enum NextSend {
    Message(Arc<dyn Channel>, QueuedMessage),
    Progress(Arc<dyn Channel>, ProgressUpdate),
    WaitUntil(Duration),
    /// The sender ends. The outbox starts another when there is more.
    Nothing,
}

pub(crate) struct ProgressUpdate {
    pub id: u64,
    pub line: Part,
    /// The vendor's id of the message to edit; `None` to send a new one.
    pub vendor_id: Option<String>,
    pub count: ReplyCount,
}

/// One try at one piece of a message.
pub(crate) struct Attempt {
    pub count: ReplyCount,
    message: u64,
    pieces_after: usize,
    abilities: Abilities,
}

impl Outbox {
    pub fn next_send(&mut self, address: &Address) -> NextSend {
        if let Some(next) = self.choose(address) {
            return next;
        }
        self.queue(address).sender = None;
        self.forget_if_over(address);
        NextSend::Nothing
    }

    fn choose(&mut self, address: &Address) -> Option<NextSend> {
        let channel = self.channels.get(&address.channel)?;
        let abilities = channel.abilities(&address.chat);
        let mut count = self.reply_count(address);
        let now = self.services.clock.uptime();
        let queue = self.queues.get_mut(address).filter(|queue| !queue.held)?;
        let free_at = queue.quiet_until.max(queue.retry_at);

        if let Some(message) = queue.next_message(&count, abilities) {
            if now < free_at {
                return Some(NextSend::WaitUntil(free_at));
            }
            return Some(NextSend::Message(channel, message.clone()));
        }
        if self.closing {
            return None;
        }

        let progress = queue.next_progress(abilities)?;
        let vendor_id = progress.vendor_id.clone().filter(|_| abilities.edit);
        // One more reply is left for a remark on the way, such as a file.
        let has_room = replies_left(&count, abilities) > RESERVED_REPLIES + 1;
        if vendor_id.is_none() && (progress.task_ended || !has_room) {
            return None;
        }
        let due = free_at.max(progress.not_before);
        if now < due {
            return Some(NextSend::WaitUntil(due));
        }
        let id = progress.id;
        let line = progress.unshown.take()?;
        if vendor_id.is_none() {
            count = self.count_reply(address);
        }
        Some(NextSend::Progress(channel, ProgressUpdate { id, line, vendor_id, count }))
    }

    /// Numbers the message's next piece. A retry keeps its number, so the vendor can drop a repeat.
    pub fn begin_attempt(
        &mut self,
        message: &QueuedMessage,
        pieces_after: usize,
        abilities: Abilities,
    ) -> Attempt {
        let address = &message.address;
        let round = self.reply_count(address).round;
        let count = match message.number_to_repeat(round, abilities) {
            Some(count) => count.clone(),
            None => self.count_reply(address),
        };
        self.update(address, message.id, |message| message.attempt = Some(count.clone()));
        Attempt { count, message: message.id, pieces_after, abilities }
    }

    /// A line to add to a piece after which the quota has no room for all that is waiting.
    pub fn quota_reminder(&mut self, address: &Address, attempt: &Attempt) -> Option<Part> {
        let left = replies_left(&self.reply_count(address), attempt.abilities);
        let waiting = attempt.pieces_after + self.queue(address).messages.len().saturating_sub(1);
        let reminder =
            words!("More is waiting. Send /status to get it.", "还有内容未发出，发送 /status 即可收到。");
        (left <= RESERVED_REPLIES && waiting > left as usize)
            .then(|| plain(&reminder, self.chats.lang(address, None)))
    }

    /// Moves on to the next piece, or leaves this one to be tried again.
    pub fn end_attempt(&mut self, address: &Address, attempt: Attempt, result: Result<String, ChannelError>) {
        self.schedule_next_send(address, result.as_ref().err(), attempt.abilities, attempt.count.round);
        let refusal = match result {
            Ok(_) => None,
            Err(ChannelError::Rejected(why)) => Some(why.get(self.chats.lang(address, None)).to_owned()),
            // It may have arrived all the same, so it keeps its number.
            Err(ChannelError::Transient { .. }) => return,
            Err(ChannelError::Credentials(_) | ChannelError::UntilOwnerWrites(_)) => {
                return self.update(address, attempt.message, |message| message.attempt = None);
            }
        };
        self.update(address, attempt.message, |message| {
            message.refused = refusal.or(message.refused.take());
            message.pieces_sent += 1;
            message.attempt = None;
        });
        if attempt.pieces_after == 0 {
            self.finish(address, attempt.message);
        }
    }

    pub fn end_progress_update(
        &mut self,
        address: &Address,
        update: &ProgressUpdate,
        abilities: Abilities,
        result: Result<String, ChannelError>,
    ) {
        self.schedule_next_send(address, result.as_ref().err(), abilities, update.count.round);
        let now = self.services.clock.uptime();
        if let Some(progress) = self.progress(address).filter(|progress| progress.id == update.id) {
            progress.vendor_id = result.ok().or(progress.vendor_id.take());
            progress.not_before = now + abilities.progress_pace;
        }
    }

    /// Sets when this chat may be sent to again. `round` is the one that the send was numbered in.
    fn schedule_next_send(
        &mut self,
        address: &Address,
        error: Option<&ChannelError>,
        abilities: Abilities,
        round: u64,
    ) {
        if let Some(why) = error {
            tracing::warn!(channel = address.channel, "not sent: {why}");
        }
        let now = self.services.clock.uptime();
        let owner_wrote_since = self.reply_count(address).round != round;
        let queue = self.queue(address);
        queue.quiet_until = now + abilities.pace;
        match error {
            None | Some(ChannelError::Rejected(_)) => queue.backoff.reset(),
            Some(ChannelError::Transient { after, .. }) => {
                queue.quiet_until = now.saturating_add(abilities.pace.max(after.unwrap_or_default()));
                queue.retry_at = now + queue.backoff.next_jittered();
            }
            Some(ChannelError::Credentials(_) | ChannelError::UntilOwnerWrites(_)) => {
                queue.held = !owner_wrote_since;
            }
        }
    }

    /// Removes a message that has no piece left, and tells the chat if the vendor refused one.
    pub fn finish(&mut self, address: &Address, id: u64) {
        let Some(message) = self.remove(address, id) else { return };
        if let Some(why) = message.refused.filter(|_| !message.is_failure_notice) {
            let notice = words!("This chat refused part of my message:", "此渠道拒绝了我的部分消息：");
            self.report_failure(address, Purpose::Remark, &notice, Some(why));
        }
    }

    /// Puts a notice in the place of a message whose file cannot be read.
    pub fn replace_unreadable(&mut self, address: &Address, id: u64, kept_as: Option<PathBuf>) {
        let Some(message) = self.remove(address, id) else { return };
        let mut notice = unreadable_notice();
        if kept_as.is_some() {
            notice =
                notice.then(&words!("What is left of it is in this file:", "残留的内容保存在这个文件中："));
        }
        // A program that waits for a result still gets one.
        let purpose = match message.purpose {
            Purpose::Result { .. } => message.purpose,
            _ => Purpose::Remark,
        };
        self.report_failure(address, purpose, &notice, kept_as.map(|path| path.display().to_string()));
    }

    fn report_failure(
        &mut self,
        address: &Address,
        purpose: Purpose,
        notice: &Words,
        detail: Option<String>,
    ) {
        let mut parts = vec![plain(notice, self.chats.lang(address, None))];
        parts.extend(detail.map(Part::Untrusted));
        let message = QueuedMessage { is_failure_notice: true, ..self.new_message(address, parts, purpose) };
        self.services.store.put(message.key(), &message);
        self.queue(address).messages.push_front(message);
    }

    /// A message that was dropped meanwhile stays dropped.
    fn update(&mut self, address: &Address, id: u64, change: impl FnOnce(&mut QueuedMessage)) {
        if let Some(message) = self.queues.get_mut(address).and_then(|queue| queue.get_mut(id)) {
            change(message);
            self.services.store.put(message.key(), message);
        }
    }

    fn count_reply(&mut self, address: &Address) -> ReplyCount {
        let mut count = self.reply_count(address);
        count.sent = count.sent.saturating_add(1);
        self.set_reply_count(address, &count);
        count
    }
}

pub(super) fn unreadable_notice() -> Words {
    words!(
        "A reply of mine was damaged on the disk, and may not have reached you. /last shows how the last task ended.",
        "我的一条回复在磁盘上已损坏，可能没有送达。发送 /last 可查看上一个任务的结果。"
    )
}
