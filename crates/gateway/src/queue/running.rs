//! The running task: its steps so far, its open question, and its end.

use super::{Entry, TaskQueue, job::Job};
use crate::{
    events::GatewayEvent,
    origin::Origin,
    outbox::Outbox,
    task::{Ending, Spent, TaskId},
    text::untrusted,
};
use std::{sync::Arc, time::Duration};
use tapline_base::{Part, Words, words};
use tapline_steps::Event;
use tokio::sync::{Notify, oneshot};

pub(crate) struct RunningTask {
    pub(super) entry: Entry,
    /// The uptime at its start.
    pub began: Duration,
    pub spent: Spent,
    /// Until then, a screenshot would explain no failure.
    pub used_phone: bool,
    /// It has neither begun a step, nor said or been told anything, so a new start repeats nothing.
    pub can_restart: bool,
    /// It has begun to download its attachments.
    pub has_fetched: bool,
    /// Signals that something was added to its job.
    pub amended: Arc<Notify>,
    pub(super) current_step: Option<Words>,
    pub(super) question: Option<OpenQuestion>,
    /// Taken once the task has been told to end.
    end: Option<oneshot::Sender<Ending>>,
}

/// The task that asks keeps the phone's lease, so nothing acts meanwhile.
pub(super) struct OpenQuestion {
    pub parts: Vec<Part>,
    answer: oneshot::Sender<String>,
}

impl RunningTask {
    pub(super) fn new(entry: Entry, began: Duration, end: oneshot::Sender<Ending>) -> Self {
        Self {
            entry,
            began,
            spent: Spent::default(),
            used_phone: false,
            can_restart: true,
            has_fetched: false,
            amended: Arc::default(),
            current_step: None,
            question: None,
            end: Some(end),
        }
    }

    pub fn job(&self) -> &Job {
        &self.entry.job
    }

    /// Several may begin within one tick of the clock.
    pub(super) fn start_order(&self) -> (Duration, TaskId) {
        (self.began, self.job().id)
    }

    pub fn is_asking(&self) -> bool {
        self.question.is_some()
    }

    pub(super) fn is_ending(&self) -> bool {
        self.end.is_none()
    }

    /// False if it is ending already.
    pub(super) fn end(&mut self, ending: Ending) -> bool {
        self.end.take().is_some_and(|end| end.send(ending).is_ok())
    }
}

impl TaskQueue {
    pub fn running(&self) -> Option<&RunningTask> {
        self.running.as_ref()
    }

    pub fn running_mut(&mut self, task: TaskId) -> Option<&mut RunningTask> {
        self.running.as_mut().filter(|running| running.job().id == task)
    }

    /// The running task, if it is one that this requester gave and can still correct.
    pub fn running_for(&self, origin: &Origin) -> Option<&RunningTask> {
        self.running().filter(|running| {
            let job = running.job();
            !running.is_ending() && job.scheduled.is_none() && job.order.origin == *origin
        })
    }

    /// Counts an event of the running task, and shows its step as progress.
    pub fn note_event(&mut self, task: TaskId, event: &Event, outbox: &mut Outbox) {
        let Some(running) = self.running_mut(task) else { return };
        running.used_phone = true;
        running.spent.count(event);
        if let Event::Resolved { doing, .. } = event {
            running.can_restart = false;
            let number = running.spent.steps + 1;
            let line = words!("Step {number}: {doing}", "第 {number} 步：{doing}"; doing);
            let order = &running.job().order;
            // A step names what is on the screen, which is not for a group to read.
            if !order.origin.address.chat.group && running.job().scheduled.is_none() {
                outbox.show_progress(&order.origin.address, untrusted(&line, order.lang));
            }
            running.current_step = Some(line);
        }
    }

    /// Passes on something that the running task has to say on its way.
    pub fn tell(&mut self, task: TaskId, parts: Vec<Part>, outbox: &mut Outbox) {
        let Some(running) = self.running_mut(task) else { return };
        running.can_restart = false;
        if running.job().is_quiet() {
            return;
        }
        outbox.post_silently(&running.job().order.origin, parts.clone());
        self.services.events.publish(GatewayEvent::Told { task, parts });
    }

    /// Returns where the answer will arrive; `None` if that task is not running.
    pub fn ask(
        &mut self,
        task: TaskId,
        parts: Vec<Part>,
        outbox: &mut Outbox,
    ) -> Option<oneshot::Receiver<String>> {
        let answered = self.open_question(task, parts.clone())?;
        let order = &self.running()?.job().order;
        outbox.post_question(&order.origin, order.lang, parts, false);
        Some(answered)
    }

    /// The same, for a caller that puts the question into the chat itself.
    pub fn open_question(&mut self, task: TaskId, parts: Vec<Part>) -> Option<oneshot::Receiver<String>> {
        let running = self.running_mut(task).filter(|running| !running.job().is_quiet())?;
        let (answer, answered) = oneshot::channel();
        running.can_restart = false;
        running.question = Some(OpenQuestion { parts: parts.clone(), answer });
        self.services.events.publish(GatewayEvent::Asked { task, parts });
        Some(answered)
    }

    /// Closes that task's question, with or without an answer. False if it has none.
    pub fn close_question(&mut self, task: TaskId, answer: Option<&str>) -> bool {
        let Some(question) = self.running_mut(task).and_then(|running| running.question.take()) else {
            return false;
        };
        self.services.events.publish(GatewayEvent::QuestionClosed { task });
        answer.is_none_or(|answer| question.answer.send(answer.to_owned()).is_ok())
    }

    /// The task whose question a message from `sender` would answer. A question that has not
    /// left the outbox yet has no answer.
    pub fn task_asking(&self, sender: &Origin, outbox: &Outbox) -> Option<TaskId> {
        let running = self.running().filter(|running| running.is_asking() && !running.is_ending())?;
        let asked = &running.job().order.origin;
        let was_sent = !outbox.has_unsent_essential(&asked.private().address);
        (asked.is_answered_by(sender) && was_sent).then_some(running.job().id)
    }
}
