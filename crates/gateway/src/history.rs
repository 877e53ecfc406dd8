//! What each task did, within a bounded size.

use crate::task::{Spent, TaskId, TaskRecord};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tapline_base::Words;
use tapline_steps::Event;
use tapline_storage::{DataFolder, Journal};

const TASK_BYTES: u64 = 512 << 10;
const EVENT_BYTES: u64 = 2 << 20;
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
        self.events.append(&TimelineEntry { task, at, event: event.redacted() });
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

fn line_start(task: TaskId) -> String {
    format!("{{\"task\":{task},")
}
