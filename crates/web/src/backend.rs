use futures_util::future::BoxFuture;
use serde::Serialize;
use serde_json::Value;
use std::sync::Arc;
use tapline_base::Words;
use tapline_channels::{Channel, CloudChat, ConnectionState};
use tapline_config::{ChangeError, Changes, Draft};
use tokio::sync::watch;

/// Tries a section against its real server, and says what it found.
pub type Trial = BoxFuture<'static, Result<Words, Words>>;

/// What only the daemon knows.
pub trait Backend: Send + Sync {
    /// The JSON Schema of the whole config file.
    fn schema(&self) -> Value;

    /// The settings in force, by section and key, with their secrets.
    fn settings(&self) -> Value;

    /// The config with these changes, if the daemon could run on it.
    fn draft(&self, changes: &Changes) -> Result<Draft<Value>, ChangeError>;

    /// For a channel, or a section whose schema says `"test": true`.
    fn trial(&self, section: &str, settings: Value) -> Result<Trial, Words>;

    fn reload(&self) -> Result<(), Words>;

    fn channels(&self) -> Vec<ChannelStatus>;

    /// How the model's last call went; `None` before the first with these settings.
    fn model_health(&self) -> Option<Result<(), Words>>;

    fn api(&self) -> &crate::api::Api;

    fn library(&self) -> &tapline_agent::Library;

    fn cloud_chat(&self) -> Option<CloudChat>;
}

#[derive(Clone, Serialize)]
pub struct ChannelStatus {
    pub name: &'static str,
    #[serde(flatten)]
    pub link: ConnectionState,
    /// Ticks when `link` is out of date.
    #[serde(skip)]
    pub changes: watch::Receiver<ConnectionState>,
    #[serde(skip)]
    pub channel: Arc<dyn Channel>,
}

impl std::fmt::Debug for ChannelStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {:?}", self.name, self.link)
    }
}
