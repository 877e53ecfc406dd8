//! One task, from its stored start to its verdict.

use super::{Ending, Job, Order, TaskId, attachments, outcome::Verdict};
use crate::{
    Gateway, Happening, Moment,
    gateway::Desk,
    schedules::{Cause, Giver},
};
use async_trait::async_trait;
use futures_util::FutureExt;
use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};
use tapline_agent::{Consent, Owner, Task};
use tapline_base::{Awake, Part, Words, words};
use tapline_steps::{Approval, Event, Supervisor, Visit};
use tokio::sync::oneshot;

/// A failure is not kept waiting for its picture any longer than this.
const SCREENSHOT_LIMIT: Duration = Duration::from_secs(5);

pub(super) async fn run(gateway: Gateway, job: Job, ended: oneshot::Receiver<Ending>, _awake: Awake) {
    let verdict = tokio::select! {
        biased;
        ending = ended => job.cut_short(ending.unwrap_or(Ending::Interrupted)),
        worked = AssertUnwindSafe(work(&gateway, &job)).catch_unwind() => {
            let bug = || words!(
                "The task ended on a fault in Tapline itself. Its log says where.",
                "任务因 Tapline 自身的故障而结束，详情见日志。"
            );
            worked.unwrap_or_else(|_| Err(bug())).unwrap_or_else(|why| job.verdict(Ending::Failed, &why))
        }
        never = gateway.keep_typing(&job.order.origin.address) => match never {},
    };
    gateway.desk().finish_running(verdict);
    gateway.flush_or_warn().await;
}

async fn work(gateway: &Gateway, job: &Job) -> Result<Verdict, Words> {
    // Unless its start is on disk, a crash could make it run twice.
    gateway.flush().await?;
    let (order, id) = (&job.order, job.id);
    let working = words!("Working on it…", "正在处理…");
    gateway.desk().begin_progress(&order.origin, Part::Text(working.get(order.lang).to_owned()));

    let gathered = attachments::gather(gateway, job).await?;
    let text = gathered.script.unwrap_or_else(|| order.text.clone());
    if text.is_empty() {
        let mut verdict = job.verdict(Ending::Done, &words!("Saved on the phone:", "已保存到手机："));
        verdict.summary = format!("{} {}", verdict.summary, gathered.saved.join(", "));
        verdict.answer.extend(gathered.saved.into_iter().map(Part::Untrusted));
        return Ok(verdict);
    }
    let saved = gathered.saved.iter().map(|path| format!("Attached file, now on the phone: {path}"));
    let quoted: Vec<_> =
        [job.quoted.clone()].into_iter().filter(|text| !text.is_empty()).chain(saved).collect();

    let recorder = gateway.clone();
    let sink = Arc::new(move |event: &Event| recorder.desk().record(id, event));
    let mut lease = gateway.0.executor.lease(format!("task {id}"), sink).await;
    lease.set_visit(visit(gateway, job));
    let giver = job.cause.is_none().then(|| Giver::new(gateway, order));
    // Anyone else's order that begins with a time still reaches the tool, which says who may set one.
    if let Some(giver) = giver.as_ref().filter(|_| order.origin.owner.is_some()) {
        lease.attach(giver.clone());
    }
    let is_plain = quoted.is_empty() && gathered.images.is_empty();
    if order.origin == crate::Origin::program() {
        lease.trust_no_addresses();
    }
    let (agent, task) = {
        let desk = gateway.desk();
        let task = Task {
            text: if job.cause.is_some() { gateway.spell_out(&text)? } else { text },
            lang: order.lang,
            quoted: quoted.join("\n"),
            images: gathered.images,
            context: if job.cause.is_some() { Vec::new() } else { desk.context(&order.origin.address) },
            tokens_left_today: desk.tokens_left_today(),
            scheduled: job.cause.is_some(),
            facts: desk.facts_for(&order.origin),
            skills: gateway.skills(),
            step: giver.as_ref().filter(|_| is_plain).and_then(|giver| giver.step()),
        };
        let agent = job.stand_in.as_ref().map(|model| Arc::new(desk.agent.with_model(model.0.clone())));
        (agent.unwrap_or_else(|| desk.agent.clone()), task)
    };
    let mut report =
        agent.run(&task, &mut lease, &Asker { gateway, task: id, order, cause: job.cause }).await;
    if task.step.is_some() && report.success {
        report.answer.clear();
    }
    report.answer.extend(giver.iter().flat_map(|giver| giver.confirmation()));
    if (!report.success || task.scheduled)
        && task.step.is_none()
        && !report.answer.iter().any(|part| matches!(part, Part::Image(_)))
        && gateway.desk().tasks.running.as_ref().is_some_and(|running| running.used_phone)
        && let Ok(Ok(image)) =
            gateway.0.clock.timeout(SCREENSHOT_LIMIT, gateway.0.executor.screenshot()).await
    {
        report.answer.push(Part::Image(image));
    }
    let ending = if report.success { Ending::Done } else { Ending::Failed };
    Ok(Verdict { ending, answer: report.answer, summary: report.summary })
}

fn visit(gateway: &Gateway, job: &Job) -> Visit {
    let (who, gateway, task, lang) =
        (gateway.name_of(&job.order.origin), gateway.clone(), job.id, job.order.lang);
    let tell = move |why: &Words| gateway.desk().tell(task, vec![Part::Text(why.get(lang).to_owned())]);
    Visit { remote: who.is_some(), who, order: job.order.text.clone(), tell: Arc::new(tell) }
}

impl Desk<'_> {
    fn tell(&mut self, task: TaskId, parts: Vec<Part>) {
        if let Some(job) = self.tasks.running.as_ref().map(|running| running.job.clone()) {
            self.post(&job.order.origin, parts.clone());
            self.announce_to(job.follower.as_ref(), Happening::Told { task, parts });
        }
    }

    fn record(&mut self, task: TaskId, event: &Event) {
        self.gateway.history().events.append(&Moment {
            task,
            at: self.clock().now(),
            event: event.redacted(),
        });
        self.count_usage(event);
        let Some(running) = self.tasks.running.as_mut().filter(|running| running.job.id == task) else {
            return;
        };
        running.used_phone = true;
        running.spent.count(event);
        let (follower, asked_by) = (running.job.follower.clone(), running.job.order.origin.clone());
        if let Event::Resolved { doing, .. } = event {
            let (number, origin) = (running.spent.steps + 1, running.job.order.origin.clone());
            let line = words!("Step {number}: {doing}", "第 {number} 步：{doing}"; doing);
            let shown = Part::Untrusted(line.get(running.job.order.lang).to_owned());
            running.doing = Some(line);
            // A step names what is on the screen, which is not for a group to read.
            if !origin.address.chat.group {
                self.show_progress(&origin, shown);
            }
        }
        self.audit_event(task, &asked_by, event);
        self.announce_to(follower.as_ref(), Happening::Step { task, event: event.clone() });
    }
}

/// The agent's way to whoever gave the task.
struct Asker<'a> {
    gateway: &'a Gateway,
    task: TaskId,
    order: &'a Order,
    cause: Option<Cause>,
}

#[async_trait]
impl Owner for Asker<'_> {
    async fn ask(&self, parts: Vec<Part>) -> Option<String> {
        self.gateway.ask(self.task, parts).await
    }

    async fn tell(&self, parts: Vec<Part>) {
        self.gateway.desk().tell(self.task, parts);
    }

    fn corrections(&self) -> Vec<String> {
        self.gateway.desk().take_corrections(self.task)
    }
}

#[async_trait]
impl Supervisor for Asker<'_> {
    async fn approve(&self, approval: &Approval) -> Consent {
        let (concern, origin) = (approval.concern(), &self.order.origin);
        let cause = self.cause.filter(|_| !approval.on_phone_only);
        if cause.is_some_and(|cause| self.gateway.desk().use_approval(cause, concern)) {
            self.gateway.desk().audit_consent(self.task, origin, concern, Consent::Given, None);
            return Consent::Given;
        }
        let consent = self.gateway.seek_approval(approval, self.task, origin, self.order.lang).await;
        if let Some(cause) = cause.filter(|_| consent == Consent::Given) {
            self.gateway.desk().learn_approval(cause, concern);
        }
        consent
    }

    async fn wait_while_paused(&self) {
        self.gateway.wait_while_paused().await;
    }

    fn unread_corrections(&self) -> usize {
        self.gateway.desk().tasks.waiting.iter().filter(|job| job.stage == super::Stage::Correcting).count()
    }
}
