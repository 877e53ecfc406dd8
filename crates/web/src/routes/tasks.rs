use crate::{
    Console,
    chat::Piece,
    http::{ApiError, Reply},
    labels::Failures,
    step_wording::reword,
};
use axum::{
    Json, Router,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_base::{redact, words};
use tapline_config::schema;
use tapline_gateway::{Ending, TaskId};
use tapline_steps::PolicySettings;

const PAGE: usize = 50;

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/tasks", get(list).delete(erase))
        .route("/api/tasks/{task}", get(read))
        .route("/api/tasks/{task}/export", get(export))
}

#[derive(Deserialize)]
struct Paging {
    /// The last task of the page before.
    after: Option<TaskId>,
}

async fn list(State(console): State<Console>, Query(Paging { after }): Query<Paging>) -> Json<Value> {
    let mut tasks = console.gateway().history().tasks(if after.is_some() { usize::MAX } else { PAGE + 1 });
    if let Some(after) = after {
        tasks = tasks.into_iter().skip_while(|record| record.task != after).skip(1).collect();
    }
    let more = tasks.len() > PAGE;
    tasks.truncate(PAGE);
    Json(json!({"tasks": tasks, "more": more}))
}

async fn read(State(console): State<Console>, Path(task): Path<TaskId>) -> Reply {
    let mut report = report(&console, task)?;
    let has_failed = report["record"]["ending"] == json!(Ending::Failed);
    let answer = report["record"]["summary"].as_str().map(|summary| match has_failed {
        true => Piece::markdown(&Failures::new(console.backend()).with_labels(summary)),
        false => Piece::markdown(summary),
    });
    report["answer"] = json!(answer);
    let moments = report["timeline"].as_array_mut().into_iter().flatten();
    reword(&console, moments.map(|moment| &mut moment["event"]));
    report["risks"] = schema::<PolicySettings>()["properties"]["on_phone"]["options"].take();
    Ok(Json(report))
}

/// A running task has its `text` and timeline, but no `record` yet.
fn report(console: &Console, task: TaskId) -> Result<Value, ApiError> {
    let history = console.gateway().history();
    let running = console.gateway().activity().running;
    let record = history.task(task);
    let running = running.filter(|(id, _)| *id == task).map(|(_, order)| order.text);
    let text = record.as_ref().map(|record| record.text.clone()).or(running).ok_or_else(|| {
        ApiError::new(
            StatusCode::NOT_FOUND,
            words!("This task is not in the history.", "历史记录中没有这个任务。"),
        )
    })?;
    Ok(json!({"text": text, "record": record, "timeline": timeline(console, task)}))
}

/// The task's own events, and between them what its owner did, which the audit log has.
fn timeline(console: &Console, task: TaskId) -> Vec<Value> {
    let events = console.gateway().history().timeline(task);
    let mut entries: Vec<_> = events.iter().map(|entry| (entry.at, json!(entry))).collect();
    for entry in console.gateway().owner_actions(task) {
        let mut event = json!(entry.what);
        event["event"] = event["kind"].clone();
        // A bug report has no need of anyone's id.
        event["by"] = Value::Null;
        let position = entries.partition_point(|(at, _)| *at <= entry.at);
        entries.insert(position, (entry.at, json!({"at": entry.at, "event": event})));
    }
    entries.into_iter().map(|(_, entry)| entry).collect()
}

async fn export(
    State(console): State<Console>,
    Path(task): Path<TaskId>,
) -> Result<impl IntoResponse, ApiError> {
    let mut report = report(&console, task)?;
    // A bug report has no need of anyone's id.
    if let Some(origin) = report.pointer_mut("/record/origin") {
        *origin = origin["address"]["channel"].take();
    }
    for place in ["/text", "/record/text", "/record/summary"] {
        if let Some(Value::String(text)) = report.pointer_mut(place) {
            *text = redact(text);
        }
    }
    report["version"] = env!("CARGO_PKG_VERSION").into();
    report["model"] = console.backend().settings()["model"]["name"].take();
    report["phone"] = json!(console.gateway().executor().device().await.ok());
    let name = format!("attachment; filename=\"tapline-task-{task}.json\"");
    Ok((
        [(header::CONTENT_TYPE, "application/json".into()), (header::CONTENT_DISPOSITION, name)],
        format!("{report:#}"),
    ))
}

async fn erase(State(console): State<Console>) -> Result<StatusCode, ApiError> {
    let erased = console.gateway().erase_history().await;
    let erased = erased.and(console.0.chat.erase(&console.open_replies()));
    erased.map_err(ApiError::of(StatusCode::INTERNAL_SERVER_ERROR))?;
    console.announce("erased", &());
    Ok(StatusCode::NO_CONTENT)
}
