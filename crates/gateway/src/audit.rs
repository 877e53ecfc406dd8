//! Who had what done: every model decision, step, verdict and approval. It is kept apart from
//! history, so that erasing that does not erase this.

use crate::{Gateway, Origin, TaskId, gateway::Desk};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::sync::Arc;
use tapline_agent::Consent;
use tapline_base::{redact, text::cut};
use tapline_steps::{Event, Risk, Sink, Step, Verdict};

/// For each of the log's two files.
pub(crate) const AUDIT_BYTES: u64 = 2 << 20;
const TEXT_CHARS: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuditEntry {
    pub at: Timestamp,
    pub task: TaskId,
    pub asked_by: Origin,
    #[serde(flatten)]
    pub what: Audited,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Audited {
    Order {
        text: String,
    },
    Decision {
        reply: String,
    },
    Verdict {
        step: String,
        verdict: Verdict,
        risk: Option<Risk>,
    },
    /// With no `by`, nobody answered, or the recipient was allowed for good.
    Approval {
        risk: Risk,
        summary: String,
        consent: Consent,
        by: Option<Origin>,
    },
    Step {
        step: String,
        ok: bool,
        result: String,
    },
}

impl Gateway {
    /// The newest first.
    pub fn audit_log(&self, limit: usize) -> Vec<AuditEntry> {
        self.0.audit.newest("", limit)
    }

    /// JSON lines, the oldest first.
    pub fn audit_export(&self) -> String {
        let lines: Vec<Box<RawValue>> = self.0.audit.newest("{", usize::MAX);
        lines.iter().rev().flat_map(|line| [line.get(), "\n"]).collect()
    }

    /// For steps that a door runs outside any task: an id to file them under, and their lease's sink.
    pub fn audit_alone(&self, origin: Origin) -> (TaskId, Sink) {
        let (gateway, task) = (self.clone(), self.desk().next_id());
        let record = move |event: &Event| {
            let mut desk = gateway.desk();
            if matches!(event, Event::Opinion { .. }) {
                desk.count_usage(event);
            }
            desk.audit_event(task, &origin, event);
        };
        (task, Arc::new(record))
    }
}

impl Desk<'_> {
    pub fn audit(&self, task: TaskId, origin: &Origin, what: Audited) {
        self.gateway.0.audit.append(&AuditEntry {
            at: self.clock().now(),
            task,
            asked_by: origin.clone(),
            what,
        });
    }

    pub fn audit_event(&self, task: TaskId, origin: &Origin, event: &Event) {
        let written =
            |step: &Step| brief(&format!("{} {}", step.tool, serde_json::Value::from(step.args.clone())));
        let what = match event {
            Event::Decided { reply, .. } => {
                Audited::Decision { reply: brief(&without_signatures(reply).to_string()) }
            }
            Event::Opinion { asked, reply, .. } => {
                Audited::Decision { reply: brief(&format!("Second opinion: {reply}\n{asked}")) }
            }
            Event::Judged { step, verdict, risk } => {
                Audited::Verdict { step: written(step), verdict: *verdict, risk: *risk }
            }
            Event::Done { step, ok, result, .. } => {
                Audited::Step { step: written(step), ok: *ok, result: brief(result) }
            }
            Event::Shown { .. } | Event::Resolved { .. } => return,
        };
        self.audit(task, origin, what);
    }
}

pub(crate) fn brief(text: &str) -> String {
    redact(&cut(text, TEXT_CHARS))
}

/// Signed reasoning is long, opaque, and would crowd out the calls.
fn without_signatures(reply: &serde_json::Value) -> serde_json::Value {
    use serde_json::Value::{Array, Object};
    let is_reasoning = |key: &str| {
        ["signature", "encrypted", "reasoning", "thinking"]
            .iter()
            .any(|word| key.to_lowercase().contains(word))
    };
    match reply {
        Object(fields) => fields
            .iter()
            .filter(|(key, _)| !is_reasoning(key))
            .map(|(key, value)| (key.clone(), without_signatures(value)))
            .collect(),
        Array(items) => items.iter().map(without_signatures).collect(),
        other => other.clone(),
    }
}
