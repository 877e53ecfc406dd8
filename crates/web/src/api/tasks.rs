//! Whole tasks for the built-in agent. A program sees, answers and cancels only those of programs.

use super::{
    Api, attachment, conflict,
    request::{Args, Wait},
};
use crate::http::{ApiError, Reply, lang_of};
use axum::{
    Extension, Json,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Sse, sse},
};
use futures_util::stream;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use std::{collections::VecDeque, sync::Arc};
use tapline_base::{Lang, Part, words};
use tapline_gateway::{Ending, GatewayEvent, Order, Origin, TaskId};
use tapline_steps::{Event, Verdict};
use tokio::sync::watch;

pub const TEXT_CHARS: usize = 20_000;
const KEPT: usize = 50;
const ATTACHMENTS_KEPT: usize = 4;

/// The newest first.
pub type Tasks = VecDeque<watch::Sender<Task>>;

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Task {
    id: TaskId,
    state: State,
    steps: Vec<String>,
    /// While it is `asking` or `needs_approval`.
    question: Option<String>,
    /// Once it has ended.
    answer: Option<String>,
    /// The last few pictures and files. They go when the next task starts.
    #[schemars(extend("items" = {"$ref": "#/components/schemas/Attachment"}))]
    attachments: Vec<Arc<Value>>,
    #[serde(skip)]
    risky: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    #[default]
    Running,
    Asking,
    NeedsApproval,
    Done,
    Failed,
    Stopped,
}

impl Task {
    fn note(&mut self, event: GatewayEvent, lang: Lang) {
        match event {
            GatewayEvent::Step { event: Event::Resolved { doing, .. }, .. } => {
                self.steps.push(doing.get(lang).into())
            }
            GatewayEvent::Step { event: Event::Judged { verdict, .. }, .. } => {
                self.risky = verdict == Verdict::Asked
            }
            GatewayEvent::Told { parts, .. } => self.attach(&parts),
            GatewayEvent::Asked { parts, .. } => {
                self.state =
                    if std::mem::take(&mut self.risky) { State::NeedsApproval } else { State::Asking };
                self.question = Some(text_of(&parts));
            }
            GatewayEvent::QuestionClosed { .. } => (self.state, self.question) = (State::Running, None),
            GatewayEvent::Ended { outcome, .. } => {
                self.state = match outcome.record.ending {
                    Ending::Done => State::Done,
                    Ending::Failed => State::Failed,
                    Ending::Stopped | Ending::Interrupted => State::Stopped,
                };
                (self.question, self.answer) = (None, Some(text_of(&outcome.answer)));
                self.attach(&outcome.answer);
            }
            _ => {}
        }
    }

    fn attach(&mut self, parts: &[Part]) {
        self.attachments.extend(parts.iter().filter_map(attachment).map(Arc::new));
        self.attachments.drain(..self.attachments.len().saturating_sub(ATTACHMENTS_KEPT));
    }

    fn has_ended(&self) -> bool {
        self.answer.is_some()
    }
}

fn text_of(parts: &[Part]) -> String {
    parts.iter().filter_map(Part::text).collect::<Vec<_>>().join("\n")
}

impl Api {
    fn task(&self, id: &str) -> Result<watch::Receiver<Task>, ApiError> {
        let tasks = self.0.tasks.lock();
        let task = tasks.iter().find(|task| id.parse() == Ok(task.borrow().id));
        let why = words!(
            "There is no such task among the last {KEPT} that programs gave since Tapline started.",
            "Tapline 启动以来程序提交的最近 {KEPT} 个任务中没有这一个。"
        );
        task.map(watch::Sender::subscribe).ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, why))
    }
}

pub async fn start(
    Extension(api): Extension<Api>,
    headers: HeaderMap,
    args: Args,
) -> Result<impl IntoResponse, ApiError> {
    let text = args.text(TEXT_CHARS)?.to_owned();
    let lang = Lang::of_text(&text).unwrap_or(lang_of(&headers));
    let lease = api.lease("a program's new task".into(), Arc::new(|_| {}))?;
    let submitted = api.0.gateway.submit(Order { text, lang, origin: Origin::program(), first: false });
    drop(lease);
    let mut handle = submitted.map_err(|why| conflict("refused", why))?;
    let first = Task { id: handle.task, ..Task::default() };
    let task = watch::Sender::new(first.clone());
    let mut tasks = api.0.tasks.lock();
    tasks.truncate(KEPT - 1);
    for older in tasks.iter() {
        older.send_modify(|older| older.attachments.clear());
    }
    tasks.push_front(task.clone());
    api.spawn(async move {
        while let Some(event) = handle.next().await {
            task.send_modify(|task| task.note(event, lang));
        }
    });
    Ok((StatusCode::ACCEPTED, [(header::LOCATION, format!("/tasks/{}", first.id))], Json(first)))
}

pub async fn poll(Extension(api): Extension<Api>, Path(id): Path<String>, wait: Wait) -> Reply<Task> {
    let needs_caller = |task: &Task| task.has_ended() || task.state == State::Asking;
    Ok(Json(wait.until(&api.0.clock, api.task(&id)?, needs_caller).await))
}

/// Each event is the whole task, so one that is missed loses nothing.
pub async fn events(
    Extension(api): Extension<Api>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    let mut task = api.task(&id)?;
    task.mark_changed();
    Ok(Sse::new(stream::unfold(Some(task), |task| async {
        let mut task = task?;
        task.changed().await.ok()?;
        let now = task.borrow_and_update().clone();
        Some((sse::Event::default().json_data(&now), Some(task).filter(|_| !now.has_ended())))
    })))
}

pub async fn cancel(Extension(api): Extension<Api>, Path(id): Path<String>) -> Reply<Task> {
    let mut task = api.task(&id)?;
    let id = task.borrow().id;
    api.0.gateway.cancel(id);
    task.wait_for(Task::has_ended).await.ok();
    Ok(Json(task.borrow().clone()))
}

pub async fn answer(
    Extension(api): Extension<Api>,
    Path(id): Path<String>,
    args: Args,
) -> Result<StatusCode, ApiError> {
    let text = args.text(TEXT_CHARS)?;
    let mut task = api.task(&id)?;
    let id = task.borrow_and_update().id;
    if api.0.gateway.answer_as_program(id, text) {
        // So that a poll straight after this does not see the same question.
        task.changed().await.ok();
        return Ok(StatusCode::NO_CONTENT);
    }
    let why = words!(
        "This task has no question for you. An approval is the owner's to give.",
        "这个任务没有需要你回答的问题；批准只能由主人给出。"
    );
    Err(conflict("not_asking", why))
}
