//! The handle's methods that start and steer tasks and single steps, and that ask the owner.

use super::{Gateway, shutting_down};
use crate::{
    command_syntax::ParsedCommand,
    events::TaskHandle,
    inbox::not_a_task,
    origin::Origin,
    queue::Job,
    task::{Activity, Order, TaskId},
    workers::approval,
};
use std::sync::Arc;
use tapline_base::{Lang, Part, Words, words};
use tapline_model::Model;
use tapline_steps::{Adviser, Approval, Consent, Event, Sink};

impl Gateway {
    /// Takes an order from a caller that has already checked who gives it. It is always a task,
    /// never a command or a correction. If its origin is a chat, the answer goes there too.
    pub fn submit(&self, order: Order) -> Result<TaskHandle, Words> {
        self.accept(order, |_| {})
    }

    /// The same for what a microphone heard. Such a task never unlocks the phone.
    pub fn submit_spoken(&self, order: Order) -> Result<TaskHandle, Words> {
        self.accept(order, |job| job.is_spoken = true)
    }

    /// The same for another model than the configured one. It does not wait across a restart.
    pub fn submit_to(&self, order: Order, model: Arc<dyn Model>) -> Result<TaskHandle, Words> {
        self.accept(order, |job| job.model = Some(model))
    }

    fn accept(&self, mut order: Order, adjust: impl FnOnce(&mut Job)) -> Result<TaskHandle, Words> {
        let services = &self.shared().services;
        order.text = order.text.trim().to_owned();
        if order.text.is_empty() {
            return Err(words!(
                "Say what to do, such as \"open Settings\".",
                "请说明要做什么，例如“打开设置”。"
            ));
        }
        if ParsedCommand::parse(&order.text).is_some() {
            return Err(not_a_task());
        }
        order.lang = services.lang_or(Lang::of_text(&order.text).unwrap_or(order.lang));

        let state = &mut *self.state();
        if state.queue.is_closing() {
            return Err(shutting_down());
        }
        let mut job = Job::new(services.next_id(), order, services.clock.now());
        adjust(&mut job);
        let handle = services.events.open_handle(job.id);
        if let Err(why) = state.queue.add(job, &mut state.outbox) {
            services.events.close_handle(handle.task);
            return Err(why);
        }
        Ok(handle)
    }

    /// Stops one task, running or waiting. False if it has already ended.
    pub fn cancel(&self, task: TaskId) -> bool {
        let state = &mut *self.state();
        state.queue.stop(|job| job.id == task, &mut state.outbox) > 0
    }

    /// Ends the running task and empties the queue, as `/stop` does. Returns how many tasks and
    /// programs' steps that was.
    pub fn stop(&self) -> usize {
        self.state().stop_everything()
    }

    /// A paused task holds before its next step, and no other starts.
    pub fn set_paused(&self, paused: bool, by: &Origin) {
        self.state().set_paused(paused, by, &self.shared().audit);
    }

    /// Returns at once unless the owner has sent `/pause`.
    pub async fn wait_while_paused(&self) {
        self.shared().wait_while_paused().await;
    }

    pub fn activity(&self) -> Activity {
        self.state().activity()
    }

    /// Answers that task's open question or approval. False if it has none.
    pub fn answer(&self, task: TaskId, text: &str) -> bool {
        let mut state = self.state();
        if !state.approvals.is_open_for_task(task) {
            return state.queue.close_question(task, Some(text));
        }
        let approve = ParsedCommand::parse(text).filter(|command| command.name == "approve");
        state.approvals.answer_as_requester(approve.map(|command| command.argument))
    }

    /// As [`answer`](Gateway::answer), but an approval is left open.
    pub fn answer_as_program(&self, task: TaskId, text: &str) -> bool {
        self.state().queue.close_question(task, Some(text))
    }

    /// Answers the approval that the debug page's step waits for. False if it is no longer open.
    pub fn answer_from_debug_page(&self, task: TaskId, consent: Consent) -> bool {
        let approvals = &mut self.state().approvals;
        approvals.is_open_for_task(task) && approvals.decide(consent, Some(&Origin::debug_page()))
    }

    /// Ends that task's question or approval unanswered, for a caller that has nobody to ask.
    pub fn leave_unanswered(&self, task: TaskId) -> bool {
        let mut state = self.state();
        if state.approvals.is_open_for_task(task) {
            state.approvals.decide(Consent::Unanswered, None)
        } else {
            state.queue.close_question(task, None)
        }
    }

    /// For steps that run outside any task: an id to audit them under, and their lease's sink.
    pub fn audit_without_task(&self, origin: Origin) -> (TaskId, Sink) {
        let shared = self.shared().clone();
        let task = {
            let _state = self.state();
            shared.services.next_id()
        };
        let record = move |event: &Event| {
            if matches!(event, Event::Opinion { .. }) {
                shared.state.lock().usage.count(event);
            }
            shared.audit.add_event(task, &origin, event);
        };
        (task, Arc::new(record))
    }

    /// Who gives second opinions on a program's steps, if a model is set.
    pub fn adviser(&self) -> Option<Arc<dyn Adviser>> {
        let tokens_left = self.state().usage.tokens_left_today();
        self.shared().agent.read().adviser(tokens_left)
    }

    /// Hold the lease until this returns. `task` is the id from
    /// [`audit_without_task`](Gateway::audit_without_task).
    pub async fn seek_approval(
        &self,
        approval: &Approval,
        task: TaskId,
        origin: &Origin,
        lang: Lang,
    ) -> Consent {
        approval::ask(self.shared(), approval, task, origin, lang).await
    }

    /// Runs a step outside any task; `None` if `/stop` or [`stop`](Gateway::stop) ended it.
    pub async fn unless_stopped<T>(&self, step: impl Future<Output = T>) -> Option<T> {
        let mut stopped = self.state().program_steps.subscribe();
        tokio::select! {
            biased;
            _ = stopped.changed() => None,
            done = step => Some(done),
        }
    }

    /// Sends a message that answers nothing.
    pub fn post(&self, to: &Origin, parts: Vec<Part>) {
        self.state().outbox.post(to, parts);
    }

    /// Tells every owner, each in their direct chat and their own language.
    pub fn tell_owners(&self, news: &Words) {
        self.state().outbox.tell_owners(news);
    }

    /// Puts a question into every owner's direct chat, the console's and the terminal's. Until
    /// `how_to_answer` is dropped, it is the reply to a bare yes or no.
    pub fn ask_everyone(&self, lang: Lang, how_to_answer: &Arc<Words>, question: impl Fn(Lang) -> Vec<Part>) {
        let mut state = self.state();
        state.program_questions.retain(|open| open.strong_count() > 0);
        state.program_questions.push(Arc::downgrade(how_to_answer));
        state.outbox.ask_everyone(lang, false, question);
    }
}
