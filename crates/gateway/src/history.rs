//! What each task did, within a bounded size.

use crate::task::{Spent, TaskId, TaskRecord};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapline_base::{Words, text};
use tapline_steps::Event;
use tapline_storage::{DataFolder, Journal};

const TASK_BYTES: u64 = 512 << 10;
const EVENT_BYTES: u64 = 2 << 20;
/// So that one model reply cannot push other tasks out of the history.
const ENTRY_BYTES: usize = 128 << 10;
const SHORTENED_CHARS: usize = 8_000;
const RECENT: usize = 20;

pub struct History {
    tasks: Journal,
    events: Journal,
}

/// One entry of a task's timeline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TimelineEntry {
    /// First, as in [`TaskRecord`], so that a task's lines are found without parsing the others.
    pub task: TaskId,
    pub at: Timestamp,
    pub event: Event,
}

impl History {
    pub(crate) fn open(folder: &DataFolder) -> Result<Self, Words> {
        Ok(Self {
            tasks: Journal::open(folder, "tasks", TASK_BYTES)?,
            events: Journal::open(folder, "events", EVENT_BYTES)?,
        })
    }

    pub(crate) fn add_task(&self, record: &TaskRecord) {
        self.tasks.append(record);
    }

    pub(crate) fn add_event(&self, task: TaskId, at: Timestamp, event: &Event) {
        let event = shortened(event).as_ref().unwrap_or(event).redacted();
        self.events.append(&TimelineEntry { task, at, event });
    }

    pub(crate) fn erase(&self) -> Result<(), Words> {
        self.tasks.erase().and(self.events.erase())
    }

    /// Ended tasks, the newest first.
    pub fn tasks(&self, limit: usize) -> Vec<TaskRecord> {
        self.tasks.newest("", limit)
    }

    /// The last task that got as far as a step or a model call, and so had its start on disk.
    pub(crate) fn last_at_work(&self) -> TaskId {
        let at_work = self.tasks(RECENT).into_iter().find(|record| record.spent != Spent::default());
        at_work.map_or(0, |record| record.task)
    }

    pub fn task(&self, task: TaskId) -> Option<TaskRecord> {
        self.tasks.newest(&line_start(task), 1).pop()
    }

    /// In order. Timelines are larger than their tasks' records, and so are forgotten sooner.
    pub fn timeline(&self, task: TaskId) -> Vec<TimelineEntry> {
        let mut entries = self.events.newest(&line_start(task), usize::MAX);
        entries.reverse();
        entries
    }
}

/// `None` if the event is small enough to keep as it is.
fn shortened(event: &Event) -> Option<Event> {
    if serde_json::to_vec(event).ok()?.len() <= ENTRY_BYTES {
        return None;
    }
    let mut json = serde_json::to_value(event).ok()?;
    // A reply may be large by the number of its items too.
    if let Some(reply) = json.get_mut("reply").filter(|reply| !reply.is_string()) {
        *reply = reply.to_string().into();
    }
    cut_texts(&mut json);
    serde_json::from_value(json).ok()
}

fn cut_texts(json: &mut Value) {
    match json {
        Value::String(long) => *long = text::cut(long, SHORTENED_CHARS).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(cut_texts),
        Value::Object(fields) => fields.values_mut().for_each(cut_texts),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn line_start(task: TaskId) -> String {
    format!("{{\"task\":{task},")
}
