//! "Typing", for as long as a task works.

use crate::{Address, Gateway};
use std::{convert::Infallible, time::Duration};

/// After the progress message, which would clear it; and a quick task needs none.
const FIRST_AFTER: Duration = Duration::from_millis(1200);

impl Gateway {
    /// Runs until dropped. After a failure it stays quiet, since nothing depends on it.
    pub(crate) async fn keep_typing(&self, address: &Address) -> Infallible {
        let channel = self.desk().links.get(&address.channel).map(|link| link.channel.clone());
        if let Some(channel) = channel
            && let Some(pace) = channel.abilities(&address.chat).typing
        {
            self.0.clock.sleep(FIRST_AFTER).await;
            loop {
                let (waits, anchor) = {
                    let desk = self.desk();
                    (desk.waits_for_owner(), desk.replies(address).anchor)
                };
                if !waits && let Err(why) = channel.show_typing(&address.chat, &anchor).await {
                    tracing::debug!(channel = address.channel, "no typing shown: {why}");
                    break;
                }
                self.0.clock.sleep(pace).await;
            }
        }
        std::future::pending().await
    }
}
