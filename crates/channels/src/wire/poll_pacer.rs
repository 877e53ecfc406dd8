use super::RestClient;
use crate::ChannelError;
use std::time::Duration;

const SHORTEST: Duration = Duration::from_secs(1);
const MAX_SHORT: u32 = 5;

/// Paces what a vendor should hold open, such as a long poll, in case it ends at once with no news.
#[derive(Default)]
pub struct PollPacer {
    short: u32,
}

impl PollPacer {
    /// Call it before the next round. Too many short ones are a failure, for the supervisor to wait out.
    pub async fn ended(
        &mut self,
        rest: &RestClient,
        began: Duration,
        with_news: bool,
    ) -> Result<(), ChannelError> {
        if with_news || rest.clock.since(began) >= SHORTEST {
            self.short = 0;
            return Ok(());
        }
        self.short += 1;
        if self.short == MAX_SHORT {
            return Err(rest.bad_response("it does not wait for messages"));
        }
        rest.clock.sleep_until(began + SHORTEST).await;
        Ok(())
    }
}
