//! The [`Model`] trait and one module per wire dialect. It knows nothing of phones or tasks.

mod client;
mod conversation;
mod dialect;
mod endpoint;
mod explain;
mod fault;
mod line;
mod listing;
mod presets;
mod probe;
mod reply;
mod scripted;
mod settings;
mod sse;

pub use client::connect;
pub use conversation::{Call, CallResult, Content, Reply, Request, ToolSpec, Turn, Usage};
pub use listing::list_models;
pub use presets::{PRESETS, Preset};
pub use probe::{Probe, Sight, probe};
pub use reply::without_thinking;
pub use scripted::Scripted;
pub use settings::{ModelSettings, Provider, Vision};

use async_trait::async_trait;
use tapline_base::Words;

#[async_trait]
pub trait Model: Send + Sync {
    fn name(&self) -> &str;

    /// False if set so, or once the server has refused an image.
    fn takes_images(&self) -> bool;

    /// One answer, after whatever retries could help. May be dropped at any moment.
    async fn ask(&self, request: Request<'_>) -> Result<Reply, ModelError>;
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{why}")]
pub struct ModelError {
    pub kind: Failure,
    /// The cause and the way out, with no key in it.
    pub why: Words,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The history is too long or no longer accepted; starting afresh may work.
    History,
    /// Images were refused; the same request without them may work.
    Images,
    Final,
}
