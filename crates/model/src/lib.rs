//! The [`Model`] trait and one module per wire dialect. It knows nothing of phones or tasks.

mod arguments;
mod client;
mod connection;
mod conversation;
mod coordinates;
mod dialect;
mod endpoint;
mod error;
mod explain;
mod headers;
mod listing;
mod photo;
mod presets;
mod probe;
mod reasoning;
mod reply;
mod scripted;
mod settings;
mod sse;
mod wrapper;

pub use client::connect;
pub use conversation::{Call, CallResult, Content, Reply, Request, ToolSpec, Turn, Usage};
pub use coordinates::{Coordinates, CoordinatesSetting};
pub use listing::list_models;
pub use photo::shrink_photo;
pub use presets::{PRESETS, Preset};
pub use probe::{Aim, Probe, probe};
pub use reasoning::without_thinking;
pub use scripted::Scripted;
pub use settings::{ModelSettings, Provider, Vision};
pub use wrapper::ModelWrapper;

use async_trait::async_trait;
use tapline_base::Words;

#[async_trait]
pub trait Model: Send + Sync {
    fn name(&self) -> &str;

    /// False if set so, or once the server has refused a screenshot.
    fn takes_images(&self) -> bool;

    /// The frame in which it gives points on a screenshot.
    fn coordinates(&self) -> Coordinates {
        Coordinates::Pixels
    }

    /// True if it works from pictures alone, and so needs one with every screen.
    fn needs_screenshots(&self) -> bool {
        false
    }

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
