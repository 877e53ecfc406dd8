//! "Typing", for as long as a task works.

use crate::{queue::Job, state::Shared};
use std::{convert::Infallible, time::Duration};

/// After the progress message, which would clear it; and a quick task needs none.
const FIRST_AFTER: Duration = Duration::from_millis(1200);

/// Runs until dropped. After a failure it stays quiet, since nothing depends on it.
pub(super) async fn keep_typing(shared: &Shared, job: &Job) -> Infallible {
    let address = &job.order.origin.address;
    if let Some(channel) = shared.channels.get(&address.channel)
        && let Some(pace) = channel.abilities(&address.chat).typing
    {
        shared.services.clock.sleep(FIRST_AFTER).await;
        loop {
            if let Some(anchor) = anchor_if_working(shared, job)
                && let Err(why) = channel.show_typing(&address.chat, &anchor).await
            {
                tracing::debug!(channel = address.channel, "no typing shown: {why}");
                break;
            }
            shared.services.clock.sleep(pace).await;
        }
    }
    std::future::pending().await
}

/// `None` while the task waits for its owner.
fn anchor_if_working(shared: &Shared, job: &Job) -> Option<String> {
    let state = shared.state.lock();
    let works =
        state.queue.running().is_some_and(|running| running.job().id == job.id && !running.is_asking());
    let waits = !works || state.approvals.question().is_some() || state.queue.is_paused();
    (!waits).then(|| state.outbox.anchor(&job.order.origin.address))
}
