//! An order from its acceptance to its answer. It is in the database for all that time.

use crate::{
    task::{Ending, Order, Outcome, ScheduleId, Spent, TaskId, TaskRecord},
    text::{excerpt, plain, untrusted},
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};
use tapline_base::{Part, Words, redact, text, words};
use tapline_channels::Attachment;
use tapline_model::Model;

pub(super) const PREFIX: &str = "job/";
const RECORD_CHARS: usize = 2_000;
/// Opens whatever a schedule sends. If that comes back as a notification, no trigger takes it.
pub(crate) const SCHEDULE_MARK: char = '⚑';

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub id: TaskId,
    pub order: Order,
    /// When the owner sent it, or when its schedule was due.
    pub sent_at: Timestamp,
    /// What the owner quoted, or what set a trigger off. It is data, never an order.
    pub quoted: String,
    pub attachments: Vec<Attachment>,
    pub(super) stage: Stage,
    #[serde(rename = "cause")]
    pub scheduled: Option<ScheduledRun>,
    /// A voice gave it, which proves no identity.
    #[serde(default)]
    pub is_spoken: bool,
    /// Takes the place of the configured model. Such a job does not wait across a restart.
    #[serde(skip)]
    pub model: Option<Arc<dyn Model>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Stage {
    Waiting,
    /// Meant for the running task; it waits like any other if that task never takes it.
    Correcting,
    Started(Timestamp),
}

/// Why a task started that nobody has just asked for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ScheduledRun {
    pub schedule: ScheduleId,
    /// What the owner allows in this run is allowed in later ones.
    #[serde(rename = "learning")]
    pub learns_approvals: bool,
    /// A watch's check: it asks nothing, and with an empty answer nothing is sent.
    #[serde(default)]
    pub quiet: bool,
    /// The owner asked for this very run.
    #[serde(default)]
    pub by_hand: bool,
}

/// What a task has to say when it ends.
pub(crate) struct TaskReport {
    pub ending: Ending,
    pub answer: Vec<Part>,
    pub summary: String,
}

impl Job {
    pub fn new(id: TaskId, order: Order, sent_at: Timestamp) -> Self {
        Self {
            id,
            order,
            sent_at,
            quoted: String::new(),
            attachments: Vec::new(),
            stage: Stage::Waiting,
            scheduled: None,
            is_spoken: false,
            model: None,
        }
    }

    pub(super) fn key(&self) -> String {
        format!("{PREFIX}{:020}", self.id)
    }

    pub(super) fn is_correction(&self) -> bool {
        self.stage == Stage::Correcting
    }

    pub fn is_quiet(&self) -> bool {
        self.scheduled.is_some_and(|run| run.quiet)
    }

    pub fn started_at(&self) -> Option<Timestamp> {
        match self.stage {
            Stage::Started(at) => Some(at),
            Stage::Waiting | Stage::Correcting => None,
        }
    }

    pub fn report(&self, ending: Ending, said: &Words) -> TaskReport {
        let summary = said.get(self.order.lang).to_owned();
        TaskReport { ending, answer: vec![plain(said, self.order.lang)], summary }
    }

    /// For a task that was ended from outside.
    pub fn report_cut_short(&self, ending: Ending) -> TaskReport {
        let said = match (ending, self.stage) {
            (Ending::Interrupted, _) => words!(
                "This task was interrupted because Tapline stopped, and may be partly done. I will not run it again unless you send it again:",
                "Tapline 停止运行，这个任务被中断，可能只完成了一部分。除非你重新发送，否则我不会再执行："
            ),
            (_, Stage::Started(_)) => words!("I stopped this task:", "已停止这个任务："),
            _ => words!("I took this out of the queue:", "已从队列中取消："),
        };
        let mut report = self.report(ending, &said);
        report.summary = report.summary.trim_end_matches([':', '：']).to_owned();
        report.answer.push(excerpt(&self.order.text));
        report
    }

    pub fn outcome(&self, report: TaskReport, took: Duration, spent: Spent) -> Outcome {
        let record = TaskRecord {
            task: self.id,
            text: redact(&text::cut(&self.order.text, RECORD_CHARS)),
            origin: self.order.origin.clone(),
            started: self.started_at().unwrap_or(self.sent_at),
            ms: u64::try_from(took.as_millis()).unwrap_or(u64::MAX),
            ending: report.ending,
            summary: redact(&text::cut(&report.summary, RECORD_CHARS)),
            spent,
        };
        Outcome { record, answer: report.answer }
    }

    /// What a schedule's task says before its answer.
    pub(super) fn heading(&self) -> Option<Part> {
        let id = self.scheduled?.schedule;
        let task = text::cut(&self.order.text, 80);
        let heading =
            words!("{SCHEDULE_MARK} Schedule #{id}: {task}", "{SCHEDULE_MARK} 定时任务 #{id}：{task}");
        Some(untrusted(&heading, self.order.lang))
    }
}
