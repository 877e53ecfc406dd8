//! A task's one progress message. It is never stored or retried: only its newest state matters.

use crate::{Origin, gateway::Desk};
use std::time::Duration;
use tapline_base::Part;

/// A task that is over by then needs no progress message.
const FIRST_AFTER: Duration = Duration::from_millis(800);

pub(super) struct Progress {
    pub id: u64,
    pub unshown: Option<Part>,
    /// The vendor's id of the message to edit.
    pub message: Option<String>,
    pub not_before: Duration,
    /// The task has ended; `unshown` may still replace a stale step, but is not news by itself.
    pub closing: bool,
}

impl Desk<'_> {
    pub fn begin_progress(&mut self, to: &Origin, first: Part) {
        let unwanted = self.links.get(&to.address.channel).is_some_and(|link| !link.channel.wants_progress());
        if to.owner.is_some() && !unwanted {
            // A local door is free to write to, and shows each step as it comes.
            let (unshown, delay) = if self.is_local(&to.address.channel) {
                (None, Duration::ZERO)
            } else {
                (Some(first), FIRST_AFTER)
            };
            let (id, not_before) = (self.next_id(), self.clock().uptime() + delay);
            let lane = self.lane(&to.address);
            lane.past_progress =
                lane.progress.replace(Progress { id, unshown, message: None, not_before, closing: false });
            self.wake_lane(&to.address);
        }
    }

    pub fn show_progress(&mut self, to: &Origin, line: Part) {
        self.change_progress(to, |progress| progress.unshown = Some(line));
    }

    pub fn end_progress(&mut self, to: &Origin, last: Part) {
        self.change_progress(to, |progress| (progress.unshown, progress.closing) = (Some(last), true));
    }

    fn change_progress(&mut self, to: &Origin, change: impl FnOnce(&mut Progress)) {
        if let Some(progress) = self.outbox.lanes.get_mut(&to.address).and_then(|lane| lane.progress.as_mut())
        {
            change(progress);
            self.wake_lane(&to.address);
        }
    }
}
