//! The one stream that progress, timelines and benchmarks are made from.

use crate::{Risk, Step, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;
use tapline_base::{Words, redact};

/// Called in the middle of a step, so it must not block.
pub type Sink = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// What is new to the model in its next request.
    Shown { text: String, image: bool },
    /// The model's reply, as received.
    Decided { reply: Value, usage: Tokens, ms: u64 },
    /// A request for a second opinion has ended. `reply` is empty if none came.
    Opinion { asked: String, reply: String, usage: Tokens, ms: u64 },
    /// The step's target is known and it is about to run. `doing` is untrusted text.
    Resolved { step: Step, doing: Words, target: Option<TargetRecord> },
    /// What the policy made of a step that would act.
    Judged { step: Step, verdict: Verdict, risk: Option<Risk> },
    /// Follows every step, also one that was refused, but not one that waits for approval.
    Done {
        step: Step,
        ok: bool,
        changed: Option<bool>,
        /// What it found, or why it failed.
        result: String,
        /// Why it failed, in Chinese.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        result_zh: String,
        ms: u64,
    },
}

/// What a step fell on. `label` is untrusted text and may be empty; `at` is in the screen's pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TargetRecord {
    pub label: String,
    pub at: tapline_screen::Point,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// All that were sent, the cached ones included.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl Event {
    /// The end of a step that has nothing to tell but its fault, if it had one.
    pub fn ended(step: Step, fault: Option<&Words>, ms: u64) -> Self {
        let Words { en, zh } = fault.cloned().unwrap_or_default();
        Self::Done { step, ok: fault.is_none(), changed: None, result: en, result_zh: zh, ms }
    }

    /// For storing: with card numbers, one-time codes and keys masked.
    pub fn redacted(&self) -> Self {
        let masked = serde_json::to_value(self).map(mask).and_then(serde_json::from_value);
        masked.unwrap_or(Self::Shown { text: String::new(), image: false })
    }
}

fn mask(value: Value) -> Value {
    match value {
        Value::String(text) => redact(&text).into(),
        Value::Array(items) => items.into_iter().map(mask).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, mask(value))).collect(),
        other => other,
    }
}
