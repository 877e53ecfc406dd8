use tapline_base::words;
use tapline_gateway::Gateway;
use tapline_steps::{StepError, StepOutput};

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
