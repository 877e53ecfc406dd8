//! What a task's events say of its steps, including one that was begun and never ended.

use crate::{Event, Lease, Step};
use tapline_base::{Words, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepStatus {
    Done,
    /// It never reached the phone.
    Refused,
    /// It was begun, and then failed or was interrupted.
    Uncertain,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepRecap {
    pub tool: String,
    /// It quotes the screen, so it is untrusted text.
    doing: Words,
    pub status: StepStatus,
}

impl StepRecap {
    /// The steps that have ended, in order.
    pub fn all<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<Self> {
        let mut steps = Vec::new();
        let mut begun = None;
        for event in events {
            match event {
                Event::Resolved { doing, .. } => begun = Some(doing.clone()),
                Event::Done { step, ok, .. } => {
                    let status = match (ok, &begun) {
                        (true, _) => StepStatus::Done,
                        (false, Some(_)) => StepStatus::Uncertain,
                        (false, None) => StepStatus::Refused,
                    };
                    let doing =
                        begun.take().unwrap_or_else(|| words!("A step that was refused", "被拒绝的步骤"));
                    steps.push(Self { tool: step.tool.clone(), doing, status });
                }
                _ => {}
            }
        }
        steps
    }

    pub fn words(&self) -> Words {
        let doing = &self.doing;
        match self.status {
            StepStatus::Done => doing.clone(),
            StepStatus::Refused => words!("{doing} ✗", "{doing} ✗"; doing),
            StepStatus::Uncertain => {
                words!("{doing} (begun, and may have been done)", "{doing}（已开始，可能已经执行）"; doing)
            }
        }
    }
}

impl Event {
    /// The event that ends a step which a crash cut off, if these events stop within one.
    pub fn missing_end<'a>(events: impl DoubleEndedIterator<Item = &'a Self>) -> Option<Self> {
        match events.rev().find(|event| matches!(event, Self::Resolved { .. } | Self::Done { .. }))? {
            Self::Resolved { step, .. } => Some(Self::interrupted(step.clone())),
            _ => None,
        }
    }

    fn interrupted(step: Step) -> Self {
        let why = words!(
            "Interrupted after it began. It may have been carried out.",
            "开始后被中断，可能已经执行。"
        );
        Self::ended(step, Some(&why), 0)
    }
}

impl Lease {
    /// A stop drops the running step wherever it is, so it cannot record its own end.
    pub(crate) fn record_interrupted_step(&self) {
        if self.current.announced.is_some() && !self.current.has_ended {
            self.emit(&Event::interrupted(self.current.step.clone()));
        }
    }
}
