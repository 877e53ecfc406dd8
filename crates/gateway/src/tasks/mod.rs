//! One task at a time, and a queue that everyone can see.

mod attachments;
mod caused;
mod outcome;
mod question;
mod queue;
mod runner;

pub use outcome::{Ending, Outcome, TaskRecord};
pub(crate) use queue::Place;

use crate::{Gateway, Origin, Spent, Ticket, commands::Typed, live::Follower, schedules::Cause};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::{collections::VecDeque, sync::Arc, time::Duration};
use tapline_base::{Lang, Part, Words, words};
use tapline_channels::Attachment;
use tapline_model::Model;
use tokio::sync::{mpsc, oneshot};

pub type TaskId = u64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub text: String,
    /// Used where neither the settings nor the text tell.
    pub lang: Lang,
    pub origin: Origin,
    /// Goes to the head of the queue.
    pub first: bool,
}

/// An order from its acceptance to its answer. It is on disk for all that time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    id: TaskId,
    order: Order,
    sent_at: Timestamp,
    quoted: String,
    attachments: Vec<Attachment>,
    stage: Stage,
    cause: Option<Cause>,
    #[serde(skip)]
    follower: Option<Follower>,
    #[serde(skip)]
    stand_in: Option<StandIn>,
}

/// A model that takes the place of the configured one.
#[derive(Clone)]
struct StandIn(Arc<dyn Model>);

impl std::fmt::Debug for StandIn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Stage {
    Waiting,
    /// Meant for the running task; it waits like any other if that task never takes it.
    Correcting,
    Started(Timestamp),
}

impl Job {
    pub fn new(
        id: TaskId,
        order: Order,
        sent_at: Timestamp,
        quoted: String,
        attachments: Vec<Attachment>,
    ) -> Self {
        Self {
            id,
            order,
            sent_at,
            quoted,
            attachments,
            stage: Stage::Waiting,
            cause: None,
            follower: None,
            stand_in: None,
        }
    }

    fn key(&self) -> String {
        format!("job/{:020}", self.id)
    }
}

#[derive(Default)]
pub(crate) struct Tasks {
    running: Option<Running>,
    waiting: VecDeque<Job>,
}

struct Running {
    job: Job,
    began: Duration,
    /// Taken once the task has been told to end.
    end: Option<oneshot::Sender<Ending>>,
    /// It has not yet collected the photos that came with it.
    gathering: bool,
    /// Until then, a screenshot would explain no failure.
    used_phone: bool,
    spent: Spent,
    doing: Option<Words>,
    question: Option<question::Question>,
}

/// What the gateway is doing now.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    pub running: Option<(TaskId, Order)>,
    pub doing: Option<Words>,
    pub question: Option<Vec<Part>>,
    pub waiting: Vec<(TaskId, Order)>,
    pub paused: bool,
}

impl Gateway {
    /// Takes an order from a door that has already checked who gives it. It is always a task,
    /// never a command or a correction. If its origin is a chat, the answer goes there too.
    pub fn submit(&self, order: Order) -> Result<Ticket, Words> {
        self.accept(order, None)
    }

    /// The same for another model than the configured one. It does not wait across a restart.
    pub fn submit_to(&self, order: Order, model: Arc<dyn Model>) -> Result<Ticket, Words> {
        self.accept(order, Some(StandIn(model)))
    }

    fn accept(&self, mut order: Order, stand_in: Option<StandIn>) -> Result<Ticket, Words> {
        let mut desk = self.desk();
        if desk.closing {
            return Err(words!("Tapline is shutting down.", "Tapline 正在关闭。"));
        }
        order.text = order.text.trim().to_owned();
        if order.text.is_empty() {
            return Err(words!(
                "Say what to do, such as \"open Settings\".",
                "请说明要做什么，例如“打开设置”。"
            ));
        }
        if Typed::parse(&order.text).is_some() {
            return Err(not_a_task());
        }
        order.lang = desk.settings.language.or(Lang::of_text(&order.text).unwrap_or(order.lang));
        let place = if order.first { Place::First } else { Place::Last };
        let (task, (follower, happenings)) = (desk.next_id(), mpsc::unbounded_channel());
        let job = Job::new(task, order, self.0.clock.now(), String::new(), Vec::new());
        desk.enqueue(Job { follower: Some(follower), stand_in, ..job }, place)?;
        Ok(Ticket { task, happenings })
    }

    /// Stops one task, running or waiting. False if it has already ended.
    pub fn cancel(&self, task: TaskId) -> bool {
        self.desk().stop_where(|job| job.id == task) > 0
    }

    /// Ends the running task and empties the queue, as `/stop` does. Returns how many tasks and
    /// programs' steps that was.
    pub fn stop(&self) -> usize {
        self.desk().stop_all()
    }

    /// A paused task holds before its next step, and no other starts.
    pub fn set_paused(&self, paused: bool) {
        self.desk().set_paused(paused);
    }

    pub fn activity(&self) -> Activity {
        self.desk().activity()
    }
}

pub(crate) fn not_a_task() -> Words {
    words!(
        "That is a chat command, not a task. Send it in a chat with the bot.",
        "这是聊天命令，不是任务。请在与机器人的聊天中发送。"
    )
}
