//! A task's one progress message. It is never stored or retried: only its newest state matters.

use super::Outbox;
use crate::origin::{Address, Origin};
use std::time::Duration;
use tapline_base::Part;

/// A task that is over by then needs no progress message.
const FIRST_AFTER: Duration = Duration::from_secs(8);
/// The same, where a program reads it.
const FIRST_FOR_PROGRAM_AFTER: Duration = Duration::from_millis(800);

pub(super) struct Progress {
    pub id: u64,
    pub unshown: Option<Part>,
    /// The vendor's id of the message to edit.
    pub vendor_id: Option<String>,
    pub not_before: Duration,
    /// `unshown` may still replace a stale step, but is not worth a message of its own.
    pub task_ended: bool,
    /// The wait for the first message starts anew at the next step.
    awaits_answer: bool,
}

impl Outbox {
    pub fn begin_progress(&mut self, to: &Origin, first: Part) {
        let channel = self.channels.get(&to.address.channel);
        let unwanted = channel.is_some_and(|channel| !channel.wants_progress())
            || self.channels.sounds_for_every_message(&to.address);
        if to.owner_id().is_none() || unwanted {
            return;
        }
        let mut progress = Progress {
            id: self.services.next_id(),
            unshown: None,
            vendor_id: None,
            not_before: self.services.clock.uptime(),
            task_ended: false,
            awaits_answer: false,
        };
        // A local chat is free to write to, and shows each step as it comes.
        if !self.channels.is_local(&to.address.channel) {
            progress.unshown = Some(first);
            let for_program = self.channels.is_single_order_chat(&to.address);
            progress.not_before += if for_program { FIRST_FOR_PROGRAM_AFTER } else { FIRST_AFTER };
        }
        let queue = self.queue(&to.address);
        queue.past_progress = queue.progress.replace(progress);
        self.wake_sender(&to.address);
    }

    /// A task that waits for its owner's answer is not slow, and its last step is no news.
    pub(super) fn hold_first_progress(&mut self, address: &Address) {
        if self.channels.is_local(&address.channel) || self.channels.is_single_order_chat(address) {
            return;
        }
        if let Some(progress) = self.progress(address).filter(|progress| progress.vendor_id.is_none()) {
            progress.unshown = None;
            progress.awaits_answer = true;
        }
    }

    pub fn show_progress(&mut self, address: &Address, line: Part) {
        let now = self.services.clock.uptime();
        if let Some(progress) = self.progress(address) {
            if std::mem::take(&mut progress.awaits_answer) {
                progress.not_before = now + FIRST_AFTER;
            }
            progress.unshown = Some(line);
            self.wake_sender(address);
        }
    }

    pub fn end_progress(&mut self, address: &Address, last: Part) {
        if let Some(progress) = self.progress(address) {
            progress.task_ended = true;
        }
        self.show_progress(address, last);
    }

    pub(super) fn progress(&mut self, address: &Address) -> Option<&mut Progress> {
        self.queues.get_mut(address)?.progress.as_mut()
    }
}
