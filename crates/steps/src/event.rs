//! The one stream that progress, timelines and benchmarks are made from.

use crate::Step;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;
use tapline_base::Words;

/// Called in the middle of a step, so it must not block.
pub type Sink = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// What is new to the model in its next request.
    Shown { text: String, image: bool },
    /// The model's reply, as received.
    Decided { reply: Value, usage: Tokens, ms: u64 },
    /// The step's target is known and it is about to run. `doing` is untrusted text.
    Resolved { step: Step, doing: Words },
    /// Follows every step, also one that was refused before it was resolved.
    Done { step: Step, ok: bool, changed: Option<bool>, result: String, ms: u64 },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// All that were sent, the cached ones included.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}
