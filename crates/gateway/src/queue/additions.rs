//! What comes just after an order and belongs to it: a forward, a photo, or the rest of a paste.
//!
//! A short order starts at once. If an addition arrives before its first step, it starts again.

use super::{ORDER_CHARS, TaskQueue, job::Job};
use crate::{origin::Origin, task::TaskId};
use jiff::{SignedDuration, Timestamp};
use tapline_channels::{Attachment, AttachmentKind};

/// Time enough to switch chats and forward something.
pub(crate) const DATA_WITHIN: SignedDuration = SignedDuration::from_secs(30);
/// An app sends a paste's parts at once, and vendors give times in whole seconds.
const NEXT_PART_WITHIN: SignedDuration = SignedDuration::from_secs(2);
/// Chats whose owners paste at the same moment.
const OPEN_PASTES: usize = 16;

/// What an owner passed on without words of their own.
#[derive(Default)]
pub(crate) struct OrderData {
    pub quoted: String,
    pub attachments: Vec<Attachment>,
}

impl OrderData {
    pub fn is_empty(&self) -> bool {
        self.quoted.is_empty() && self.attachments.is_empty()
    }
}

impl Job {
    pub fn add_data(&mut self, data: OrderData) {
        if !self.quoted.is_empty() && !data.quoted.is_empty() {
            self.quoted.push('\n');
        }
        self.quoted += &data.quoted;
        self.quoted = tapline_base::text::cut(&self.quoted, ORDER_CHARS).into_owned();
        self.attachments.extend(data.attachments);
    }
}

/// An order whose last part was so long that the app may have cut it.
pub(super) struct OpenPaste {
    origin: Origin,
    task: TaskId,
    sent_at: Timestamp,
    /// What the app left out at the cut.
    separator: &'static str,
}

impl TaskQueue {
    /// Adds it to this requester's newest order, if that is recent and has done nothing yet.
    /// Otherwise it is handed back.
    pub fn add_data(
        &mut self,
        origin: &Origin,
        sent_at: Timestamp,
        data: OrderData,
    ) -> Result<(), OrderData> {
        let is_recent = |job: &&Job| {
            let is_theirs =
                job.order.origin == *origin && job.scheduled.is_none() && !job.order.text.is_empty();
            is_theirs && !job.is_correction() && sent_at.duration_since(job.sent_at) <= DATA_WITHIN
        };
        let newest = self.jobs().filter(is_recent).map(|job| job.id).max();
        match newest.filter(|task| self.can_amend(*task)) {
            Some(task) => {
                self.amend(task, |job| job.add_data(data));
                Ok(())
            }
            None => Err(data),
        }
    }

    /// Notes that more of this order may follow, if `part` is long enough for an app that
    /// `splits_at` that length to have cut it.
    pub fn expect_more(
        &mut self,
        origin: &Origin,
        task: TaskId,
        sent_at: Timestamp,
        part: &str,
        splits_at: Option<usize>,
    ) {
        self.open_pastes.retain(|paste| paste.origin != *origin);
        let length = part.encode_utf16().count();
        let Some(limit) = splits_at.filter(|limit| (limit / 2..=*limit).contains(&length)) else { return };
        if self.open_pastes.len() == OPEN_PASTES {
            self.open_pastes.remove(0);
        }
        // A part that is not full was cut at a break, which the app then trimmed.
        let separator = if length == limit { "" } else { "\n" };
        self.open_pastes.push(OpenPaste { origin: origin.clone(), task, sent_at, separator });
    }

    pub fn expects_more(&self, task: TaskId) -> bool {
        self.open_pastes.iter().any(|paste| paste.task == task)
    }

    /// Appends `part` to the paste that it continues. False if it continues none.
    pub fn continue_paste(
        &mut self,
        origin: &Origin,
        sent_at: Timestamp,
        part: &str,
        splits_at: Option<usize>,
    ) -> bool {
        let follows = |paste: &&OpenPaste| {
            paste.origin == *origin && sent_at.duration_since(paste.sent_at).abs() <= NEXT_PART_WITHIN
        };
        let Some(&OpenPaste { task, separator, .. }) = self.open_pastes.iter().find(follows) else {
            return false;
        };
        if !self.can_amend(task) {
            return false;
        }
        self.amend(task, |job| {
            // Past the limit the task is refused, so the rest need not be kept.
            if job.order.text.chars().count() <= ORDER_CHARS {
                job.order.text.extend([separator, part]);
            }
        });
        self.expect_more(origin, task, sent_at, part, splits_at);
        true
    }

    fn can_amend(&self, task: TaskId) -> bool {
        match self.running().filter(|running| running.job().id == task) {
            Some(running) => {
                // A second start would save its files a second time.
                let saves_files = running.job().attachments.iter().any(|it| it.kind != AttachmentKind::Photo);
                running.can_restart && !running.is_ending() && !(saves_files && running.has_fetched)
            }
            None => self.waiting_jobs().any(|job| job.id == task),
        }
    }

    fn amend(&mut self, task: TaskId, change: impl FnOnce(&mut Job)) {
        let running = self.running.as_mut().map(|running| &mut running.entry);
        let Some(entry) = running.into_iter().chain(&mut self.waiting).find(|entry| entry.job.id == task)
        else {
            return;
        };
        change(&mut entry.job);
        self.services.store.put(entry.job.key(), &entry.job);
        if let Some(running) = self.running_mut(task) {
            running.amended.notify_one();
        }
    }
}
