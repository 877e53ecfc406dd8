use crate::{
    Console,
    http::{ApiError, Body, IfMatch, Reply, lang_of, version_of},
};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_base::words;
use tapline_gateway::{Order, ScheduleId, ScheduleInfo};

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/schedules", get(list).post(edit))
        .route("/api/schedules/new", post(create))
        .route("/api/schedules/running/{script}", get(running))
}

async fn list(State(console): State<Console>) -> Json<Vec<Value>> {
    let with_version = |schedule: &ScheduleInfo| {
        let mut shown = json!(schedule);
        shown["version"] = version_of(&editable(schedule)).into();
        shown
    };
    Json(console.gateway().schedules().iter().map(with_version).collect())
}

/// What an edit that began earlier could overwrite.
fn editable(schedule: &ScheduleInfo) -> Value {
    json!({"when": schedule.when, "task": schedule.task})
}

async fn running(State(console): State<Console>, Path(script): Path<String>) -> Json<Vec<ScheduleInfo>> {
    Json(console.gateway().schedules_running(&script))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    id: ScheduleId,
    /// As after `/schedules`.
    verb: String,
    /// The time, task or date, for a verb that takes one.
    value: Option<String>,
}

async fn edit(
    State(console): State<Console>,
    if_match: IfMatch,
    Body(Edit { id, verb, value }): Body<Edit>,
) -> Reply {
    if value.as_ref().is_some_and(|value| value.trim().is_empty()) {
        return Err(words!("Fill this in first.", "请先填写此项。").into());
    }
    let _one_at_a_time = console.0.saving.lock();
    if let Some(schedule) = console.gateway().schedules().iter().find(|schedule| schedule.id == id) {
        if_match.check(&editable(schedule))?;
    }
    let said = console.gateway().edit_schedule(&format!("{verb} #{id} {}", value.unwrap_or_default()))?;
    Ok(Json(json!(said)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewSchedule {
    text: String,
}

/// It is confirmed in the chat. Unlike a message there, it cannot run at once, answer a question
/// or correct the running task.
async fn create(
    State(console): State<Console>,
    headers: HeaderMap,
    Body(NewSchedule { text }): Body<NewSchedule>,
) -> Result<StatusCode, ApiError> {
    let now = console.clock().now().to_zoned_datetime(console.clock().zone());
    if tapline_times::split_order(text.trim(), &now).is_none() {
        let why = words!(
            "Begin with when, then say what: “Every weekday at 8:55, clock in”, “Tomorrow at 7, open Clock” or “In 20 minutes, remind me to call Mum”.",
            "请先写时间，再写要做的事，例如“每个工作日 8:55 打卡”“明天 7 点打开时钟”或“20 分钟后提醒我给妈妈打电话”。"
        );
        return Err(ApiError::from(why).with("field", "text"));
    }
    let lang = lang_of(&headers);
    let origin = console.record_order(&text, lang);
    console.gateway().submit(Order { text, lang, origin, first: false })?;
    Ok(StatusCode::ACCEPTED)
}
