//! The running task's way to whoever gave it.

use super::{approval, hands};
use crate::{
    audit::StandingApproval,
    queue::Job,
    state::{Shared, on_disk_thread},
    task::ScheduleId,
};
use async_trait::async_trait;
use std::sync::Arc;
use tapline_agent::{HandBack, Owner};
use tapline_base::{Lang, Part, Words};
use tapline_steps::{Approval, Concern, Consent, Lease, Risk, Supervisor};

/// How many steps a schedule may have approved ahead.
const MAX_APPROVED: usize = 50;

pub(super) struct TaskRequester<'a> {
    pub shared: &'a Arc<Shared>,
    pub job: &'a Job,
}

impl TaskRequester<'_> {
    async fn approve_ahead(&self, schedule: ScheduleId, concern: Concern) {
        let schedules = self.shared.schedules.clone();
        let saved = on_disk_thread(move || {
            schedules.update(schedule, |schedule| {
                schedule.approved.push(concern);
                schedule.approved.truncate(MAX_APPROVED);
            })
        });
        saved.await.unwrap_or_else(|why| tracing::warn!("{why}"));
    }
}

#[async_trait]
impl Owner for TaskRequester<'_> {
    async fn ask(&self, parts: Vec<Part>) -> Option<String> {
        let question = parts.iter().filter_map(Part::text).collect::<Vec<_>>().join("\n");
        let answered = {
            let state = &mut *self.shared.state.lock();
            state.queue.ask(self.job.id, parts, &mut state.outbox)?
        };
        let services = &self.shared.services;
        let answer = services.clock.timeout(services.time_to_answer(), answered).await;
        self.shared.state.lock().queue.close_question(self.job.id, None);
        let answer = answer.ok()?.ok()?;
        self.shared.audit.add_answer(self.job.id, &self.job.order.origin, &question, &answer);
        Some(answer)
    }

    async fn hand_over(&self, lease: &mut Lease, why: &Words, _: Lang) -> HandBack {
        hands::hand_over(self.shared, self.job, lease, why).await
    }

    async fn tell(&self, parts: Vec<Part>) {
        let state = &mut *self.shared.state.lock();
        state.queue.tell(self.job.id, parts, &mut state.outbox);
    }

    fn corrections(&self) -> Vec<String> {
        let corrections = self.shared.state.lock().queue.take_corrections(self.job.id);
        for text in &corrections {
            self.shared.audit.add_correction(self.job.id, &self.job.order.origin, text);
        }
        corrections
    }
}

#[async_trait]
impl Supervisor for TaskRequester<'_> {
    async fn approve(&self, approval: &Approval) -> Consent {
        let Job { id, order, .. } = self.job;
        let concern = approval.concern();
        let run = self.job.scheduled.filter(|_| !approval.on_phone_only);
        if run.is_some_and(|run| self.shared.state.lock().scheduler.use_approval(run, concern)) {
            self.shared.audit.add_standing_approval(*id, &order.origin, concern, StandingApproval::Schedule);
            return Consent::Given;
        }
        if self.job.is_quiet() {
            self.shared.audit.add_approval(*id, &order.origin, concern, Consent::Unanswered, None);
            return Consent::Unanswered;
        }
        let consent = approval::ask(self.shared, approval, *id, &order.origin, order.lang).await;
        // What may be money is asked every time.
        if let Some(run) = run
            && run.learns_approvals
            && consent == Consent::Given
            && !matches!(concern.risk, Risk::Pay | Risk::Unsure)
        {
            self.approve_ahead(run.schedule, concern.clone()).await;
        }
        consent
    }

    async fn wait_while_paused(&self) {
        self.shared.wait_while_paused().await;
    }

    fn unread_corrections(&self) -> usize {
        self.shared.state.lock().queue.correction_count()
    }
}
