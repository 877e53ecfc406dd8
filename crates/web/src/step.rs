//! Steps that belong to no task: those of programs, and of the debug page.

use async_trait::async_trait;
use tapline_base::{Lang, words};
use tapline_gateway::{Gateway, Origin, TaskId};
use tapline_steps::{Approval, Consent, StepError, StepOutput, Supervisor};

/// Puts such a step's approval to the owner through the gateway, which also audits the answer.
#[derive(Clone)]
pub(crate) struct GatewaySupervisor {
    pub gateway: Gateway,
    /// The id under which the audit log files the step.
    pub task: TaskId,
    pub origin: Origin,
    pub lang: Lang,
}

#[async_trait]
impl Supervisor for GatewaySupervisor {
    async fn approve(&self, approval: &Approval) -> Consent {
        self.gateway.seek_approval(approval, self.task, &self.origin, self.lang).await
    }

    async fn wait_while_paused(&self) {
        self.gateway.wait_while_paused().await;
    }
}

/// A step that belongs to no task still ends at the owner's `/stop`.
pub(crate) async fn stoppable(
    gateway: &Gateway,
    step: impl Future<Output = Result<StepOutput, StepError>>,
) -> Result<StepOutput, StepError> {
    let stopped = words!(
        "The owner stopped this step. It may be partly done.",
        "主人停止了这一步，它可能已执行了一部分。"
    );
    gateway.unless_stopped(step).await.unwrap_or(Err(StepError::Refused(stopped)))
}
