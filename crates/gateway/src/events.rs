//! What happens, as it happens: for live views, and for a caller that follows its own task.

use crate::{
    origin::Origin,
    task::{Outcome, TaskId},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use tapline_base::Part;
use tapline_steps::Event;
use tokio::sync::{broadcast, mpsc};

/// A live view that falls this far behind skips ahead.
const BACKLOG: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum GatewayEvent {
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
    /// It has begun, and waits for the phone to be unlocked; or it goes on.
    Held {
        task: TaskId,
        held: bool,
    },
    Step {
        task: TaskId,
        event: Event,
    },
    Told {
        task: TaskId,
        parts: Vec<Part>,
    },
    /// The one open question; see [`Gateway::answer`](crate::Gateway::answer).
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
    /// Driving by hand has begun or ended, or another owner has made a move.
    HandsChanged,
    OwnersChanged,
    /// A new pairing code has replaced the one before.
    PairingChanged,
    /// One was set, changed or removed, or its time has come.
    SchedulesChanged,
}

impl GatewayEvent {
    fn task(&self) -> Option<TaskId> {
        match self {
            Self::Queued { task, .. }
            | Self::Started { task, .. }
            | Self::Held { task, .. }
            | Self::Step { task, .. }
            | Self::Told { task, .. }
            | Self::Asked { task, .. }
            | Self::QuestionClosed { task }
            | Self::Merged { task, .. }
            | Self::Ended { task, .. } => Some(*task),
            Self::Paused { .. }
            | Self::HandsChanged
            | Self::OwnersChanged
            | Self::PairingChanged
            | Self::SchedulesChanged => None,
        }
    }
}

/// The events of one submitted task. Dropping it leaves the task running.
pub struct TaskHandle {
    pub task: TaskId,
    events: mpsc::UnboundedReceiver<GatewayEvent>,
}

impl TaskHandle {
    /// `None` after [`GatewayEvent::Ended`], or if the gateway shut down while the task waited.
    pub async fn next(&mut self) -> Option<GatewayEvent> {
        self.events.recv().await
    }

    pub async fn outcome(mut self) -> Option<Outcome> {
        loop {
            if let GatewayEvent::Ended { outcome, .. } = self.next().await? {
                return Some(outcome);
            }
        }
    }
}

pub(crate) struct EventBus {
    views: broadcast::Sender<GatewayEvent>,
    /// Unbounded, since a task's own budgets bound what it can report, and its end must not be lost.
    handles: Mutex<BTreeMap<TaskId, mpsc::UnboundedSender<GatewayEvent>>>,
}

impl EventBus {
    pub fn new() -> Self {
        Self { views: broadcast::Sender::new(BACKLOG), handles: Mutex::default() }
    }

    pub fn subscribe(&self) -> broadcast::Receiver<GatewayEvent> {
        self.views.subscribe()
    }

    pub fn open_handle(&self, task: TaskId) -> TaskHandle {
        let (sender, events) = mpsc::unbounded_channel();
        self.handles.lock().insert(task, sender);
        TaskHandle { task, events }
    }

    pub fn close_handle(&self, task: TaskId) {
        self.handles.lock().remove(&task);
    }

    pub fn close_all_handles(&self) {
        self.handles.lock().clear();
    }

    /// To the handle of its task, and to the live views.
    pub fn publish(&self, event: GatewayEvent) {
        self.publish_to_handle(&event);
        self.publish_to_views(event);
    }

    pub fn publish_to_views(&self, event: GatewayEvent) {
        self.views.send(event).ok();
    }

    pub fn publish_to_handle(&self, event: &GatewayEvent) {
        let Some(task) = event.task() else { return };
        if let Some(handle) = self.handles.lock().get(&task) {
            handle.send(event.clone()).ok();
        }
        if matches!(event, GatewayEvent::Ended { .. }) {
            self.close_handle(task);
        }
    }
}
