//! Tasks that a schedule starts.

use super::{Job, Order, Place};
use crate::{
    gateway::Desk,
    schedules::{Cause, ScheduleId},
};
use jiff::Timestamp;
use tapline_base::Words;

impl Desk<'_> {
    /// `event` reaches the task as quoted text does: as data.
    pub fn enqueue_caused(
        &mut self,
        order: Order,
        due: Timestamp,
        event: String,
        cause: Cause,
    ) -> Result<(), Words> {
        let job = Job::new(self.next_id(), order, due, event, Vec::new());
        self.enqueue(Job { cause: Some(cause), ..job }, Place::First)
    }

    /// Each with the time when it was due, or `None` if it is running.
    pub fn caused_tasks(&self) -> impl Iterator<Item = (Cause, Option<Timestamp>)> {
        let running = self.tasks.running.iter().filter_map(|running| Some((running.job.cause?, None)));
        running.chain(self.tasks.waiting.iter().filter_map(|job| Some((job.cause?, Some(job.sent_at)))))
    }

    /// Takes a waiting one out of the queue, chosen by when it was due.
    pub fn take_caused_task(&mut self, chosen: impl Fn(Timestamp) -> bool) -> Option<(Cause, Timestamp)> {
        let index = self.tasks.waiting.iter().position(|job| job.cause.is_some() && chosen(job.sent_at))?;
        let job = self.tasks.waiting.remove(index)?;
        self.store.remove(job.key());
        Some((job.cause?, job.sent_at))
    }

    pub fn stop_caused_by(&mut self, schedule: ScheduleId) {
        self.stop_where(|job| job.cause.is_some_and(|cause| cause.schedule == schedule));
    }
}
