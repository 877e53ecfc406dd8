//! A task as callers see it: its order, how it ended, and what it cost.

use crate::origin::Origin;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tapline_base::{Lang, Part, Words, words};
use tapline_steps::Event;

pub type TaskId = u64;
pub type ScheduleId = u32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub text: String,
    /// Used where neither the settings nor the text tell.
    pub lang: Lang,
    pub origin: Origin,
    /// Goes to the head of the queue.
    pub first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    Failed,
    Stopped,
    /// By a shutdown or a crash.
    Interrupted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskRecord {
    pub task: TaskId,
    pub text: String,
    pub origin: Origin,
    pub started: Timestamp,
    pub ms: u64,
    pub ending: Ending,
    pub summary: String,
    pub spent: Spent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub record: TaskRecord,
    /// Without the line of figures, which is [`TaskRecord::figures`].
    pub answer: Vec<Part>,
}

/// What the gateway is doing now.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    pub running: Option<(TaskId, Order)>,
    pub doing: Option<Words>,
    pub question: Option<Vec<Part>>,
    pub waiting: Vec<(TaskId, Order)>,
    pub paused: bool,
    /// Who drives by hand, or is asked to.
    #[serde(default)]
    pub driver: Option<Origin>,
    #[serde(default)]
    pub is_hand_over: bool,
}

impl TaskRecord {
    /// Such as "Done · 3 steps · 4.2 s · 5120 tokens".
    pub fn figures(&self) -> Words {
        let ending = match self.ending {
            Ending::Done => words!("Done", "已完成"),
            Ending::Failed => words!("Not done", "未完成"),
            Ending::Stopped => words!("Stopped", "已停止"),
            Ending::Interrupted => words!("Interrupted", "已中断"),
        };
        let count = self.spent.steps;
        let seconds = self.ms as f64 / 1000.0;
        let tokens = self.spent.tokens();
        let steps =
            if count == 1 { words!("1 step", "1 步") } else { words!("{count} steps", "{count} 步") };
        words!(
            "{ending} · {steps} · {seconds:.1} s · {tokens} tokens",
            "{ending} · {steps} · {seconds:.1} 秒 · {tokens} token";
            ending, steps
        )
    }
}

/// Steps and tokens, counted from events so that a stopped task still counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub steps: u64,
    pub model_calls: u64,
    /// All tokens sent, the cached ones included.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl Spent {
    pub fn tokens(&self) -> u64 {
        self.input.saturating_add(self.output)
    }

    pub(crate) fn count(&mut self, event: &Event) {
        match event {
            Event::Decided { usage, .. } | Event::Opinion { usage, .. } => {
                self.model_calls += 1;
                self.input = self.input.saturating_add(usage.input);
                self.cached = self.cached.saturating_add(usage.cached);
                self.output = self.output.saturating_add(usage.output);
            }
            Event::Done { .. } => self.steps += 1,
            _ => {}
        }
    }
}
