//! What happens, as it happens: for live views, and for a door that follows its own task.

use crate::{Gateway, Origin, Outcome, TaskId, gateway::Desk};
use serde::{Deserialize, Serialize};
use tapline_base::Part;
use tapline_steps::Event;
use tokio::sync::{broadcast, mpsc};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Happening {
    /// It has to wait; `place` 1 is next.
    Queued {
        task: TaskId,
        text: String,
        place: usize,
    },
    Started {
        task: TaskId,
        text: String,
        origin: Origin,
    },
    Step {
        task: TaskId,
        event: Event,
    },
    Told {
        task: TaskId,
        parts: Vec<Part>,
    },
    /// The one open question; see [`Gateway::answer`].
    Asked {
        task: TaskId,
        parts: Vec<Part>,
    },
    /// Answered, expired or cancelled.
    QuestionClosed {
        task: TaskId,
    },
    /// A waiting correction went to the running task, and is no task of its own.
    Merged {
        task: TaskId,
        into: TaskId,
    },
    Ended {
        task: TaskId,
        outcome: Outcome,
    },
    Paused {
        paused: bool,
    },
    OwnersChanged,
    SchedulesChanged,
}

/// All that happens to one submitted task. Dropping it leaves the task running.
pub struct Ticket {
    pub task: TaskId,
    pub(crate) happenings: mpsc::UnboundedReceiver<Happening>,
}

/// Unbounded, since a task's own budgets bound what it can report, and its end must not be lost.
pub(crate) type Follower = mpsc::UnboundedSender<Happening>;

impl Ticket {
    /// `None` after [`Happening::Ended`], or if the gateway shut down while the task waited.
    pub async fn next(&mut self) -> Option<Happening> {
        self.happenings.recv().await
    }

    pub async fn outcome(mut self) -> Option<Outcome> {
        loop {
            if let Happening::Ended { outcome, .. } = self.next().await? {
                return Some(outcome);
            }
        }
    }
}

impl Gateway {
    pub fn subscribe(&self) -> broadcast::Receiver<Happening> {
        self.0.live.subscribe()
    }
}

impl Desk<'_> {
    pub fn announce(&self, happening: Happening) {
        self.gateway.0.live.send(happening).ok();
    }

    pub fn announce_to(&self, follower: Option<&Follower>, happening: Happening) {
        if let Some(follower) = follower {
            follower.send(happening.clone()).ok();
        }
        self.announce(happening);
    }
}
