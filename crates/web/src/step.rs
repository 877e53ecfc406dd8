use tapline_base::words;
use tapline_gateway::Gateway;
use tapline_steps::{Done, Halt};

/// A step that belongs to no task still ends at the owner's `/stop`.
pub(crate) async fn stoppable(
    gateway: &Gateway,
    step: impl Future<Output = Result<Done, Halt>>,
) -> Result<Done, Halt> {
    let stopped = words!(
        "The owner stopped this step. It may be partly done.",
        "主人停止了这一步，它可能已执行了一部分。"
    );
    gateway.unless_stopped(step).await.unwrap_or(Err(Halt::Refused(stopped)))
}
