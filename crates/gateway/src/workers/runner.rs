//! Runs one task, from its stored start to its answer.

use super::{
    additions,
    attachments::{self, Fetched},
    last_actions, lock,
    requester::TaskRequester,
    typing::keep_typing,
    watch::WatchRun,
};
use crate::{
    digest,
    events::GatewayEvent,
    memory::TaskMemory,
    queue::{Job, TaskReport, check_length},
    schedule_edits::{TaskScheduling, expand_task},
    schedules::WatchLog,
    state::Shared,
    task::{Ending, TaskId},
    text::plain,
};
use futures_util::FutureExt;
use parking_lot::Mutex;
use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};
use tapline_agent::{Agent, Task};
use tapline_base::{Image, Part, Words, words};
use tapline_steps::{Event, Lease, Sink, Visit};
use tokio::sync::oneshot;

/// A failure is not kept waiting for its picture any longer than this.
const SCREENSHOT_LIMIT: Duration = Duration::from_secs(5);

pub(crate) fn start(shared: Arc<Shared>, job: Job, end: oneshot::Receiver<Ending>) {
    let services = shared.services.clone();
    services.spawn_awake(Runner { shared, job, watch_log: Mutex::default() }.run(end));
}

struct Runner {
    shared: Arc<Shared>,
    job: Job,
    /// What a watch's check found. It is stored with the answer, so that a crash cannot part them.
    watch_log: Mutex<Option<WatchLog>>,
}

impl Runner {
    async fn run(mut self, mut end: oneshot::Receiver<Ending>) {
        self.audit_order();
        let mut is_restart = false;
        let report = loop {
            let Self { shared, job, .. } = &self;
            let amended = tokio::select! {
                biased;
                ending = &mut end => break job.report_cut_short(ending.unwrap_or(Ending::Interrupted)),
                amended = additions::amended(shared, job.id) => amended,
                report = self.work_or_fail(is_restart) => break report,
                never = keep_typing(shared, job), if job.scheduled.is_none() => match never {},
            };
            let before = std::mem::replace(&mut self.job, amended);
            if before.order.text != self.job.order.text {
                self.audit_order();
            }
            is_restart = true;
        };
        self.finish(report);
        self.shared.flush_or_warn().await;
    }

    fn audit_order(&self) {
        self.shared.audit.add_order(self.job.id, &self.job.order.origin, &self.job.order.text);
    }

    async fn work_or_fail(&self, is_restart: bool) -> TaskReport {
        additions::wait_for_more(&self.shared, self.job.id, is_restart).await;
        match AssertUnwindSafe(self.work()).catch_unwind().await {
            Ok(Ok(report)) => report,
            Ok(Err(why)) => self.job.report(Ending::Failed, &why),
            Err(_panic) => self.job.report(
                Ending::Failed,
                &words!(
                    "The task ended on a fault in Tapline itself. Its log says where.",
                    "任务因 Tapline 自身的故障而结束，详情见日志。"
                ),
            ),
        }
    }

    async fn work(&self) -> Result<TaskReport, Words> {
        let Self { shared, job, .. } = self;
        check_length(&job.order.text)?;
        let order = &job.order;
        // Unless its start is on disk, a crash could make it run twice.
        shared.flush().await?;
        let today = shared.services.local_time().date();
        if job.scheduled.is_none() {
            let working = plain(&words!("Working on it…", "正在处理…"), order.lang);
            shared.state.lock().outbox.begin_progress(&order.origin, working);
        } else if let Some(day) = tapline_times::day_to_report(&order.text, today) {
            let answer = digest::of_day(shared, day, order.lang);
            let summary = words!("Sent the digest.", "已发送摘要。");
            return Ok(TaskReport { answer, ..job.report(Ending::Done, &summary) });
        }

        let fetched = attachments::fetch_all(shared, job).await?;
        if order.text.is_empty() && fetched.script.is_none() {
            return Ok(self.report_saved(fetched.saved));
        }
        let mut lease = self.lease().await;
        let mut task = self.task(fetched)?;
        if let Some(watch) = WatchRun::of(shared, job) {
            let (report, log) = watch.check(&self.agent(), task, &mut lease).await;
            *self.watch_log.lock() = Some(log);
            return Ok(report);
        }
        let scheduling = Arc::new(TaskScheduling::new(shared.clone(), order.clone()));
        // A schedule's own task sets no schedules.
        if job.scheduled.is_none() {
            if order.origin.requester.may_schedule() {
                lease.allow_scheduling(scheduling.clone());
                lease.allow_remembering(Arc::new(TaskMemory {
                    shared: shared.clone(),
                    origin: order.origin.clone(),
                }));
            }
            // Anyone else's order that begins with a time still reaches the tool, which says who may set one.
            if task.quoted.is_empty() && task.images.is_empty() {
                task.step = scheduling.step_without_model();
            }
        }

        let mut report = self.agent().run(&task, &mut lease, &TaskRequester { shared, job }).await;
        let only_set_schedule = task.step.is_some();
        if only_set_schedule && report.success {
            report.answer.clear();
        }
        report.answer.extend(scheduling.take_confirmation());
        let wants_picture = (!report.success || task.scheduled) && !only_set_schedule;
        if wants_picture && !report.answer.iter().any(|part| matches!(part, Part::Image(_))) {
            report.answer.extend(self.last_screen().await.map(Part::Image));
        }
        // A picture that was asked for is sent on the way; the one in a result is only evidence.
        let address = &self.job.order.origin.address;
        if report.success && self.shared.channels.picture_adds_a_sound(address, &report.answer) {
            report.answer.retain(|part| !matches!(part, Part::Image(_)));
        }
        let ending = if report.success { Ending::Done } else { Ending::Failed };
        Ok(TaskReport { ending, answer: report.answer, summary: report.summary })
    }

    /// For files that came with no words.
    fn report_saved(&self, paths: Vec<String>) -> TaskReport {
        let mut report = self.job.report(Ending::Done, &words!("Saved on the phone:", "已保存到手机："));
        report.summary = format!("{} {}", report.summary, paths.join(", "));
        report.answer.extend(paths.into_iter().map(Part::Untrusted));
        report
    }

    async fn lease(&self) -> Lease {
        let Job { id, order, .. } = &self.job;
        let mut lease = self.shared.executor.lease(format!("task {id}"), self.event_sink()).await;
        lease.set_visit(self.visit());
        lock::prepare(&mut lease, &self.shared, &self.job);
        if !order.origin.requester.vouches_for_addresses() {
            lease.trust_no_addresses();
        }
        lease
    }

    fn event_sink(&self) -> Sink {
        let shared = self.shared.clone();
        let task: TaskId = self.job.id;
        let origin = self.job.order.origin.clone();
        Arc::new(move |event: &Event| {
            shared.history.add_event(task, shared.services.clock.now(), event);
            shared.audit.add_event(task, &origin, event);
            {
                let state = &mut *shared.state.lock();
                state.usage.count(event);
                state.queue.note_event(task, event, &mut state.outbox);
            }
            shared.services.events.publish(GatewayEvent::Step { task, event: event.clone() });
        })
    }

    fn visit(&self) -> Visit {
        let shared = self.shared.clone();
        let task = self.job.id;
        let lang = self.job.order.lang;
        let who = shared.owners.remote_name(&self.job.order.origin);
        let tell = move |why: &Words| {
            let state = &mut *shared.state.lock();
            state.queue.tell(task, vec![plain(why, lang)], &mut state.outbox);
        };
        Visit { remote: who.is_some(), who, order: self.job.order.text.clone(), tell: Arc::new(tell) }
    }

    fn task(&self, fetched: Fetched) -> Result<Task, Words> {
        let Self { shared, job, .. } = self;
        let scheduled = job.scheduled.is_some();
        let mut text = fetched.script.unwrap_or_else(|| job.order.text.clone());
        if scheduled {
            text = expand_task(&shared.services.folder, &text)?;
        }
        let mut quoted = vec![job.quoted.clone()];
        quoted.extend(fetched.saved.iter().map(|path| format!("Attached file, now on the phone: {path}")));
        quoted.retain(|line| !line.is_empty());
        let state = shared.state.lock();
        Ok(Task {
            text,
            lang: job.order.lang,
            quoted: quoted.join("\n"),
            images: fetched.images,
            context: if scheduled {
                Vec::new()
            } else {
                state.chats.recent_exchanges(&job.order.origin.address)
            },
            tokens_left_today: state.usage.tokens_left_today(),
            scheduled,
            facts: shared.facts.of(&job.order.origin),
            skills: shared.skills(),
            step: None,
        })
    }

    fn agent(&self) -> Arc<Agent> {
        let agent = self.shared.agent.read().clone();
        match &self.job.model {
            Some(model) => Arc::new(agent.with_model(model.clone())),
            None => agent,
        }
    }

    /// `None` if the task never used the phone, or the picture does not come soon.
    async fn last_screen(&self) -> Option<Image> {
        let used_phone = self.shared.state.lock().queue.running()?.used_phone;
        if !used_phone {
            return None;
        }
        self.shared
            .services
            .clock
            .timeout(SCREENSHOT_LIMIT, self.shared.executor.screenshot())
            .await
            .ok()?
            .ok()
    }

    fn finish(&self, mut report: TaskReport) {
        let Self { shared, job, .. } = self;
        // A watch that has nothing to say stays silent even if its check failed.
        if report.ending != Ending::Done && !job.is_quiet() {
            last_actions::add_to(&mut report, shared, job);
        }
        let totals = shared.state.lock().queue.begun(job.id).map(|running| (running.began, running.spent));
        let Some((began, spent)) = totals else { return };
        let outcome = job.outcome(report, shared.services.clock.since(began), spent);
        // History holds only a summary. If a kill comes before the next flush, the answer is here.
        if let Err(error) = shared.spool.write_unsynced(job.id, &outcome.answer) {
            tracing::warn!(task = job.id, "no copy of the answer was kept: {error}");
        }
        shared.history.add_task(&outcome.record);

        let state = &mut *shared.state.lock();
        if let Some(run) = job.scheduled {
            if let Some(log) = self.watch_log.lock().take() {
                state.scheduler.save_watch_log(run.schedule, log);
            }
            state.scheduler.run_ended(run.schedule);
        }
        state.queue.finish(outcome, &mut state.outbox);
        shared.spool.remove(job.id);
    }
}
