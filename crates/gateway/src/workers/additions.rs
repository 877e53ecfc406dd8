//! Lets a task take in what arrives just after its order.

use crate::{queue::Job, state::Shared, task::TaskId};
use std::time::Duration;

/// Only an order long enough to have been cut waits this long for its next part.
const PASTE_WAIT: Duration = Duration::from_secs(2);
/// Forwards come in bursts, and each new start may cost a model call.
const BURST_WAIT: Duration = Duration::from_millis(400);

pub(super) async fn wait_for_more(shared: &Shared, task: TaskId, is_restart: bool) {
    let expects_more = shared.state.lock().queue.expects_more(task);
    if expects_more {
        shared.services.clock.sleep(PASTE_WAIT).await;
    } else if is_restart {
        shared.services.clock.sleep(BURST_WAIT).await;
    }
}

/// The job as it is after the next addition. Never returns once the task has begun to act.
pub(super) async fn amended(shared: &Shared, task: TaskId) -> Job {
    let signal = shared.state.lock().queue.running_mut(task).map(|running| running.amended.clone());
    if let Some(signal) = signal {
        signal.notified().await;
        // A step may have begun between the addition and this moment.
        if let Some(running) =
            shared.state.lock().queue.running_mut(task).filter(|running| running.can_restart)
        {
            running.has_fetched = false;
            return running.job().clone();
        }
    }
    std::future::pending().await
}
