//! Who had what done: every model decision, step, verdict and approval. It is kept apart from
//! history, so that erasing that does not erase this.

use crate::{origin::Origin, task::TaskId};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tapline_base::{Clock, Words, redact, text::cut};
use tapline_steps::{Concern, Consent, Event, Risk, Step, Verdict};
use tapline_storage::{DataFolder, Journal};

/// For each of the log's two files.
const FILE_BYTES: u64 = 2 << 20;
const TEXT_CHARS: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuditEntry {
    pub at: Timestamp,
    pub task: TaskId,
    pub asked_by: Origin,
    #[serde(flatten)]
    pub what: AuditEvent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum AuditEvent {
    Order {
        text: String,
    },
    /// What the owner wrote to the running task.
    Correction {
        text: String,
    },
    /// The task's question, and on the last lines the owner's answer.
    Answer {
        text: String,
    },
    Pause {
        paused: bool,
    },
    Decision {
        reply: String,
    },
    /// The reply to a request for a second opinion, and then what was asked.
    Opinion {
        text: String,
    },
    Verdict {
        step: String,
        verdict: Verdict,
        risk: Option<Risk>,
    },
    Approval {
        risk: Risk,
        summary: String,
        #[serde(default)]
        summary_zh: String,
        consent: Consent,
        /// Who answered, if anyone did.
        by: Option<Origin>,
        /// Why nobody was asked.
        standing: Option<StandingApproval>,
    },
    Step {
        step: String,
        /// It names the target, which `step` may only number. `None` if the step never began.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        doing: Option<Words>,
        ok: bool,
        result: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        result_zh: String,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StandingApproval {
    /// By `/always`.
    Recipient,
    /// Approved ahead for the schedule that started the task.
    Schedule,
}

pub(crate) struct AuditLog {
    journal: Journal,
    clock: Clock,
    /// The step that has begun. There is at most one, since steps take turns.
    begun: Mutex<Option<(TaskId, Words)>>,
}

impl AuditLog {
    pub fn open(folder: &DataFolder, clock: Clock) -> Result<Self, Words> {
        Ok(Self { journal: Journal::open(folder, "audit", FILE_BYTES)?, clock, begun: Mutex::default() })
    }

    pub fn newest(&self, limit: usize) -> Vec<AuditEntry> {
        self.journal.newest("", limit)
    }

    /// What owners did about this task, the oldest first.
    pub fn owner_actions(&self, task: TaskId) -> Vec<AuditEntry> {
        // The second field, so that other tasks' lines are passed over unread.
        let field = format!("\"task\":{task}");
        let is_of_task = |line: &[u8]| line.split(|byte| *byte == b',').nth(1) == Some(field.as_bytes());
        let mut entries: Vec<AuditEntry> = self.journal.newest_where(is_of_task, usize::MAX);
        entries.retain(|entry| {
            use AuditEvent::{Answer, Approval, Correction, Pause};
            matches!(entry.what, Answer { .. } | Approval { .. } | Correction { .. } | Pause { .. })
        });
        entries.reverse();
        entries
    }

    /// JSON lines, the oldest first.
    pub fn export(&self) -> String {
        let lines: Vec<Box<RawValue>> = self.journal.newest("{", usize::MAX);
        lines.iter().rev().flat_map(|line| [line.get(), "\n"]).collect()
    }

    pub fn add_order(&self, task: TaskId, origin: &Origin, text: &str) {
        self.add(task, origin, AuditEvent::Order { text: brief(text) });
    }

    pub fn add_approval(
        &self,
        task: TaskId,
        origin: &Origin,
        concern: &Concern,
        consent: Consent,
        by: Option<Origin>,
    ) {
        self.add(task, origin, approval(concern, consent, by, None));
    }

    pub fn add_standing_approval(
        &self,
        task: TaskId,
        origin: &Origin,
        concern: &Concern,
        standing: StandingApproval,
    ) {
        self.add(task, origin, approval(concern, Consent::Given, None, Some(standing)));
    }

    pub fn add_correction(&self, task: TaskId, origin: &Origin, text: &str) {
        self.add(task, origin, AuditEvent::Correction { text: brief(text) });
    }

    /// The two are masked together, since only the question may show that the answer is a secret.
    pub fn add_answer(&self, task: TaskId, origin: &Origin, question: &str, answer: &str) {
        let text = format!("{}\n{answer}", cut(question, TEXT_CHARS / 2));
        self.add(task, origin, AuditEvent::Answer { text: brief(&text) });
    }

    pub fn add_pause(&self, task: TaskId, by: &Origin, paused: bool) {
        self.add(task, by, AuditEvent::Pause { paused });
    }

    pub fn add_event(&self, task: TaskId, origin: &Origin, event: &Event) {
        let written =
            |step: &Step| brief(&format!("{} {}", step.tool, serde_json::Value::from(step.args.clone())));
        let what = match event {
            Event::Decided { reply, .. } => {
                AuditEvent::Decision { reply: brief(&without_signatures(reply).to_string()) }
            }
            Event::Opinion { asked, reply, .. } => {
                AuditEvent::Opinion { text: brief(&format!("{reply}\n{asked}")) }
            }
            Event::Judged { step, verdict, risk } => {
                AuditEvent::Verdict { step: written(step), verdict: *verdict, risk: *risk }
            }
            Event::Resolved { doing, .. } => {
                *self.begun.lock() = Some((task, Words { en: brief(&doing.en), zh: brief(&doing.zh) }));
                return;
            }
            Event::Done { step, ok, result, result_zh, .. } => AuditEvent::Step {
                step: written(step),
                doing: self.begun.lock().take_if(|(of, _)| *of == task).map(|(_, doing)| doing),
                ok: *ok,
                result: brief(result),
                result_zh: brief(result_zh),
            },
            Event::Shown { .. } => return,
        };
        self.add(task, origin, what);
    }

    fn add(&self, task: TaskId, origin: &Origin, what: AuditEvent) {
        self.journal.append(&AuditEntry { at: self.clock.now(), task, asked_by: origin.clone(), what });
    }
}

fn approval(
    concern: &Concern,
    consent: Consent,
    by: Option<Origin>,
    standing: Option<StandingApproval>,
) -> AuditEvent {
    let summary = redact(&concern.summary.en);
    let summary_zh = redact(&concern.summary.zh);
    AuditEvent::Approval { risk: concern.risk, summary, summary_zh, consent, by, standing }
}

fn brief(text: &str) -> String {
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
