//! Tasks that have begun and wait for the phone to be unlocked. Others run meanwhile.

use super::{Job, TaskQueue, job::Stage, running::RunningTask};
use crate::{
    events::GatewayEvent,
    task::{Ending, Spent, TaskId},
};
use tokio::sync::oneshot;

pub(super) struct HeldTask {
    task: RunningTask,
    /// It runs again as soon as no other does.
    is_due: bool,
    turn: oneshot::Sender<()>,
}

impl TaskQueue {
    /// Sets the running task aside. The result tells when it is the running one again.
    pub fn hold(&mut self, id: TaskId) -> Option<oneshot::Receiver<()>> {
        let mut task = self.running.take_if(|running| running.job().id == id)?;
        task.can_restart = false;
        if has_done_nothing(&task) {
            self.services.store.put(task.job().key(), &Job { stage: Stage::Waiting, ..task.job().clone() });
        }
        let (turn, its_turn) = oneshot::channel();
        let index = self.held.partition_point(|held| held.task.start_order() <= task.start_order());
        self.held.insert(index, HeldTask { task, is_due: false, turn });
        self.services.events.publish_to_views(GatewayEvent::Held { task: id, held: true });
        self.queue_unread_corrections();
        self.start_next();
        Some(its_turn)
    }

    /// Each gets a turn, so that they keep their order whichever of them notices first.
    pub fn call_back_held(&mut self) {
        self.held.iter_mut().for_each(|held| held.is_due = true);
        self.start_next();
    }

    /// The task that has begun, whether it runs or is held.
    pub fn begun(&self, id: TaskId) -> Option<&RunningTask> {
        self.running.iter().chain(self.held.iter().map(|held| &held.task)).find(|task| task.job().id == id)
    }

    pub(super) fn held_jobs(&self) -> impl Iterator<Item = &Job> {
        self.held.iter().map(|held| held.task.job())
    }

    /// False if none is due.
    pub(super) fn resume_held(&mut self) -> bool {
        let Some(index) = self.held.iter().position(|held| held.is_due) else { return false };
        let HeldTask { task, turn, .. } = self.held.remove(index);
        self.services.events.publish_to_views(GatewayEvent::Held { task: task.job().id, held: false });
        self.services.store.put(task.job().key(), task.job());
        self.running = Some(task);
        turn.send(()).ok();
        true
    }

    pub(super) fn begun_mut(&mut self) -> impl Iterator<Item = &mut RunningTask> {
        self.running.iter_mut().chain(self.held.iter_mut().map(|held| &mut held.task))
    }

    /// Those that have done nothing are left to wait again after the next start.
    pub(super) fn interrupt_begun(&mut self) {
        let held = self.held.iter_mut().map(|held| &mut held.task).filter(|task| !has_done_nothing(task));
        for task in self.running.iter_mut().chain(held) {
            task.end(Ending::Interrupted);
        }
    }

    pub(super) fn take_held(&mut self, id: TaskId) -> Option<RunningTask> {
        let index = self.held.iter().position(|held| held.task.job().id == id)?;
        Some(self.held.remove(index).task)
    }
}

/// Whether it is an owner's, and running it from its start would repeat nothing.
fn has_done_nothing(task: &RunningTask) -> bool {
    let job = task.job();
    let is_stored = job.order.origin.owner_id().is_some() && job.model.is_none();
    is_stored && task.spent == Spent::default() && job.attachments.is_empty()
}
