//! One task at a time, and the orders that wait for their turn.

mod additions;
mod held;
mod job;
mod recovery;
mod running;

pub(crate) use additions::{DATA_WITHIN, OrderData};
pub(crate) use job::{Job, SCHEDULE_MARK, ScheduledRun, TaskReport};

use crate::{
    chats::Chats,
    events::GatewayEvent,
    outbox::{Outbox, ResultDue},
    services::Services,
    task::{Activity, Ending, Outcome, Spent, TaskId},
    text::plain,
};
use jiff::{SignedDuration, Timestamp};
use job::Stage;
use running::RunningTask;
use std::{collections::VecDeque, sync::Arc, time::Duration};
use tapline_base::{Words, text, words};
use tapline_channels::Purpose;
use tokio::sync::{oneshot, watch};

const QUEUE_LIMIT: usize = 100;
const ORDER_CHARS: usize = 20_000;
const CORRECTION_QUOTE_CHARS: usize = 4_000;
/// An order that arrives later than this is not taken.
const ORDER_AGE: SignedDuration = SignedDuration::from_mins(10);
/// A schedule's run that cannot start within this is missed.
pub(crate) const START_WITHIN: SignedDuration = SignedDuration::from_mins(10);
const PAUSED: &str = "paused";

/// Runs a job until it is done, or the receiver tells it to end.
pub(crate) type StartRunner = Box<dyn Fn(Job, oneshot::Receiver<Ending>) + Send>;

struct Entry {
    job: Job,
    _result_due: ResultDue,
}

impl Entry {
    fn new(job: Job, outbox: &mut Outbox) -> Self {
        Self { _result_due: outbox.expect_result(&job.order.origin.address), job }
    }
}

pub(crate) struct TaskQueue {
    services: Arc<Services>,
    chats: Chats,
    start_runner: StartRunner,
    running: Option<RunningTask>,
    /// In the order in which they began.
    held: Vec<held::HeldTask>,
    waiting: VecDeque<Entry>,
    open_pastes: Vec<additions::OpenPaste>,
    paused: watch::Sender<bool>,
    closing: bool,
}

impl TaskQueue {
    pub fn new(services: Arc<Services>, start_runner: StartRunner) -> Self {
        Self {
            chats: Chats::new(services.clone()),
            services,
            start_runner,
            running: None,
            held: Vec::new(),
            waiting: VecDeque::new(),
            open_pastes: Vec::new(),
            paused: watch::Sender::new(false),
            closing: false,
        }
    }

    /// Why an order that was sent at that time may no longer run, if it may not.
    pub fn too_old(&self, sent_at: Timestamp) -> Option<Words> {
        let minutes = ORDER_AGE.as_mins();
        if self.services.clock.now().duration_since(sent_at) > ORDER_AGE {
            Some(words!(
                "This is over {minutes} minutes old, so I did not run it. Send it again if you still want it:",
                "这条消息已超过 {minutes} 分钟，因此没有执行。如仍需要，请重新发送："
            ))
        } else if self.services.memory_lost_at().is_some_and(|lost| sent_at < lost) {
            Some(words!(
                "My records were damaged and I may have done this already, so I did not run it. Send it again if you still want it:",
                "我的记录已损坏，这条指令可能执行过，因此没有再执行。如仍需要，请重新发送："
            ))
        } else {
            None
        }
    }

    /// Queues words for the running task. If that ends first, they are the next task.
    pub fn add_correction(&mut self, job: Job, outbox: &mut Outbox) -> Result<(), Words> {
        self.add(Job { stage: Stage::Correcting, ..job }, outbox)
    }

    pub fn add(&mut self, mut job: Job, outbox: &mut Outbox) -> Result<(), Words> {
        check_length(&job.order.text)?;
        if self.held.len() + self.waiting.len() >= QUEUE_LIMIT {
            return Err(words!(
                "{QUEUE_LIMIT} orders are waiting already, so this one was not taken. Wait, or empty the queue with /stop.",
                "已有 {QUEUE_LIMIT} 条指令在排队，这条未被接受。请稍候，或用 /stop 清空队列。"
            ));
        }
        job.quoted = text::cut(&job.quoted, ORDER_CHARS).into_owned();
        let goes_ahead = |job: &Job| job.stage == Stage::Correcting || job.order.first;
        let index = if goes_ahead(&job) {
            self.waiting.iter().take_while(|entry| goes_ahead(&entry.job)).count()
        } else {
            self.waiting.len()
        };
        if job.model.is_none() {
            self.services.store.put(job.key(), &job);
        }
        self.waiting.insert(index, Entry::new(job.clone(), outbox));
        self.start_next();
        if job.scheduled.is_none() && self.begun(job.id).is_none() {
            self.tell_place(&job, index + 1, outbox);
        }
        Ok(())
    }

    fn tell_place(&self, job: &Job, place: usize, outbox: &mut Outbox) {
        let mut news = match job.stage {
            Stage::Correcting => words!(
                "Noted for the running task. If that ends first, this is the next task.",
                "已转告正在执行的任务；若它先结束，这条将作为下一个任务。"
            ),
            _ => words!("Queued: number {place} in line.", "已排队，第 {place} 位。"),
        };
        if self.is_paused() {
            news = news.then(&words!("I am paused until /resume.", "目前已暂停，发送 /resume 继续。"));
        }
        outbox.post_silently(&job.order.origin, vec![plain(&news, job.order.lang)]);
        self.services.events.publish(GatewayEvent::Queued {
            task: job.id,
            text: job.order.text.clone(),
            place,
        });
    }

    /// Starts the next task if it may. Its start is stored together with whatever led to it, so
    /// one sync stands between a message and its first action.
    fn start_next(&mut self) {
        if self.running.is_some() || self.is_paused() || self.closing || self.resume_held() {
            return;
        }
        let now = self.services.clock.now();
        // A missed run stays until the schedules take it out and report it.
        let next = self.waiting.iter().position(|entry| !is_missed(&entry.job, now));
        let Some(mut entry) = next.and_then(|index| self.waiting.remove(index)) else { return };
        let job = &mut entry.job;
        job.stage = Stage::Started(now);
        self.services.store.put(job.key(), job);
        tracing::info!(task = job.id, channel = job.order.origin.address.channel, "task started");
        self.services.events.publish(GatewayEvent::Started {
            task: job.id,
            text: job.order.text.clone(),
            origin: job.order.origin.clone(),
        });
        let (end, ended) = oneshot::channel();
        (self.start_runner)(job.clone(), ended);
        self.running = Some(RunningTask::new(entry, self.services.clock.uptime(), end));
    }

    /// Answers a task that has begun, and starts the next.
    pub fn finish(&mut self, outcome: Outcome, outbox: &mut Outbox) {
        if let Some(held) = self.take_held(outcome.record.task) {
            return self.answer(held.job(), outcome, outbox);
        }
        let Some(running) = self.running.take() else { return };
        self.answer(running.job(), outcome, outbox);
        self.queue_unread_corrections();
        self.start_next();
    }

    /// What the running task never took now waits like any other order.
    fn queue_unread_corrections(&mut self) {
        for Entry { job, .. } in &mut self.waiting {
            if job.stage == Stage::Correcting {
                job.stage = Stage::Waiting;
                job.order.first = true;
                self.services.store.put(job.key(), job);
            }
        }
    }

    /// The answer is stored in the same write that removes the job: there is always one of them.
    fn answer(&self, job: &Job, outcome: Outcome, outbox: &mut Outbox) {
        let record = &outcome.record;
        let origin = &job.order.origin;
        tracing::info!(task = job.id, "task ended: {}", record.figures());
        self.services.store.remove(job.key());
        if job.is_quiet() && outcome.answer.is_empty() {
            return self.services.events.publish(GatewayEvent::Ended { task: job.id, outcome });
        }
        self.chats.add_exchange(&origin.address, &job.order.text, &record.summary);
        let figures = plain(&record.figures(), job.order.lang);
        if job.scheduled.is_none() {
            outbox.end_progress(&origin.address, figures.clone());
        }

        let mut parts: Vec<_> = job.heading().into_iter().chain(outcome.answer.clone()).collect();
        // A watch's alert is news, not the report of a task.
        if !job.is_quiet() {
            // The figures follow the words, so that they need no message of their own.
            let end_of_words = parts.iter().take_while(|part| part.text().is_some()).count();
            parts.insert(end_of_words, figures);
        }
        let purpose = Purpose::Result { success: record.ending == Ending::Done, task: Some(job.id) };
        if record.ending == Ending::Stopped {
            outbox.post_command_reply(purpose, origin, parts);
        } else {
            outbox.post_as(purpose, origin, parts);
        }
        self.services.events.publish(GatewayEvent::Ended { task: job.id, outcome });
    }

    /// Stops the chosen tasks, running or waiting, and returns how many that was.
    pub fn stop(&mut self, chosen: impl Fn(&Job) -> bool, outbox: &mut Outbox) -> usize {
        let begun = self.begun_mut().filter(|task| chosen(task.job()));
        let ended: usize = begun.map(|task| usize::from(task.end(Ending::Stopped))).sum();
        let mut dropped = self.take_waiting(chosen);
        dropped.sort_by(|a, b| a.order.origin.address.cmp(&b.order.origin.address));
        for of_one_chat in dropped.chunk_by(|a, b| a.order.origin == b.order.origin) {
            self.report_dropped(of_one_chat, outbox);
        }
        ended + dropped.len()
    }

    /// One chat hears of its dropped orders in one message.
    fn report_dropped(&self, jobs: &[Job], outbox: &mut Outbox) {
        let mut news = Vec::new();
        for job in jobs {
            let outcome =
                job.outcome(job.report_cut_short(Ending::Stopped), Duration::ZERO, Spent::default());
            let repeated_heading = usize::from(!news.is_empty());
            news.extend(outcome.answer.iter().skip(repeated_heading).cloned());
            self.services.events.publish(GatewayEvent::Ended { task: job.id, outcome });
        }
        outbox.post_command_reply(Purpose::Remark, &jobs[0].order.origin, news);
    }

    /// Takes back those of these orders that still wait, because they could not be stored.
    pub fn refuse(&mut self, tasks: &[TaskId], why: &Words, outbox: &mut Outbox) {
        let refusal = why.clone().then(&words!(
            "I could not store this order, so it will not run. Send it again later:",
            "这条指令未能保存，因此不会执行。请稍后重新发送："
        ));
        for job in self.take_waiting(|job| tasks.contains(&job.id)) {
            outbox.say_about(&job.order.origin, job.order.lang, &refusal, &job.order.text);
            let outcome = job.outcome(job.report(Ending::Failed, why), Duration::ZERO, Spent::default());
            self.services.events.publish(GatewayEvent::Ended { task: job.id, outcome });
        }
    }

    pub fn correction_count(&self) -> usize {
        self.waiting_jobs().filter(|job| job.stage == Stage::Correcting).count()
    }

    pub fn take_corrections(&mut self, into: TaskId) -> Vec<String> {
        let mut corrections = Vec::new();
        for job in self.take_waiting(|job| job.stage == Stage::Correcting) {
            self.services.events.publish(GatewayEvent::Merged { task: job.id, into });
            if let Some(running) = self.running_mut(into) {
                running.can_restart = false;
            }
            corrections.push(match job.quoted.as_str() {
                "" => job.order.text,
                quoted => {
                    format!("{}\nQuoted: {:?}", job.order.text, text::cut(quoted, CORRECTION_QUOTE_CHARS))
                }
            });
        }
        corrections
    }

    /// Takes out the schedules' runs that have waited too long to start.
    pub fn take_missed_runs(&mut self) -> Vec<Job> {
        let now = self.services.clock.now();
        self.take_waiting(|job| is_missed(job, now))
    }

    fn take_waiting(&mut self, chosen: impl Fn(&Job) -> bool) -> Vec<Job> {
        let (taken, kept): (VecDeque<_>, VecDeque<_>) =
            self.waiting.drain(..).partition(|entry| chosen(&entry.job));
        self.waiting = kept;
        for entry in &taken {
            self.services.store.remove(entry.job.key());
        }
        taken.into_iter().map(|entry| entry.job).collect()
    }

    pub fn waiting_jobs(&self) -> impl Iterator<Item = &Job> {
        self.waiting.iter().map(|entry| &entry.job)
    }

    /// The running one, those that are held, and then those that wait.
    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.running().map(RunningTask::job).into_iter().chain(self.held_jobs()).chain(self.waiting_jobs())
    }

    pub fn is_paused(&self) -> bool {
        *self.paused.borrow()
    }

    pub fn watch_paused(&self) -> watch::Receiver<bool> {
        self.paused.subscribe()
    }

    pub fn set_paused(&mut self, paused: bool) {
        if self.paused.send_replace(paused) != paused {
            self.services.store.put(PAUSED, &paused);
            self.services.events.publish(GatewayEvent::Paused { paused });
            self.start_next();
        }
    }

    pub fn activity(&self) -> Activity {
        let brief = |job: &Job| (job.id, job.order.clone());
        let question = self.running().and_then(|running| running.question.as_ref());
        Activity {
            running: self.running().map(|running| brief(running.job())),
            doing: self.running().and_then(|running| running.current_step.clone()),
            question: question.map(|question| question.parts.clone()),
            waiting: self.held_jobs().chain(self.waiting_jobs()).map(brief).collect(),
            paused: self.is_paused(),
            ..Activity::default()
        }
    }

    pub fn is_closing(&self) -> bool {
        self.closing
    }

    /// Interrupts the running task and starts no other.
    pub fn close(&mut self) {
        self.closing = true;
        self.interrupt_begun();
    }

    /// Forgets the jobs, which stay in the database for the next start.
    pub fn unload(&mut self) {
        self.running = None;
        self.held.clear();
        self.waiting.clear();
    }
}

pub(crate) fn check_length(order: &str) -> Result<(), Words> {
    if order.chars().count() > ORDER_CHARS {
        return Err(words!(
            "An order can have at most {ORDER_CHARS} characters. Please shorten it.",
            "一条指令最多 {ORDER_CHARS} 个字符，请缩短后再发。"
        ));
    }
    Ok(())
}

fn is_missed(job: &Job, now: Timestamp) -> bool {
    job.scheduled.is_some() && now.duration_since(job.sent_at) > START_WITHIN
}
