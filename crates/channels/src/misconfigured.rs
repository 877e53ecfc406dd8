use crate::{Abilities, Channel, ChannelError, Chat, Inbox, Outgoing};
use async_trait::async_trait;
use std::{convert::Infallible, sync::Arc};
use tapline_base::Words;

/// Stands in for a channel that has one of its two credentials, and says which is missing. They
/// may be saved one at a time, so this must not stop the daemon.
pub struct MisconfiguredChannel(pub Words);

#[async_trait]
impl Channel for MisconfiguredChannel {
    fn abilities(&self, _: &Chat) -> Abilities {
        Abilities::default()
    }

    async fn check(&self) -> Result<String, ChannelError> {
        Err(ChannelError::Credentials(self.0.clone()))
    }

    async fn listen(&self, _: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        Err(ChannelError::Credentials(self.0.clone()))
    }

    async fn send(&self, _: Outgoing<'_>) -> Result<String, ChannelError> {
        self.check().await
    }
}
