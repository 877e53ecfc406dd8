use crate::{
    Console,
    http::{ApiError, Body, Reply, lang_of},
};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::json;
use tapline_base::words;
use tapline_gateway::{Order, ScheduleInfo};

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/schedules", get(list).post(edit))
        .route("/api/schedules/new", post(create))
        .route("/api/schedules/running/{script}", get(running))
}

async fn list(State(console): State<Console>) -> Json<Vec<ScheduleInfo>> {
    Json(console.gateway().schedules())
}

async fn running(State(console): State<Console>, Path(script): Path<String>) -> Json<Vec<ScheduleInfo>> {
    Json(console.gateway().schedules_running(&script))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    /// What would follow `/schedules`.
    edit: String,
}

async fn edit(State(console): State<Console>, Body(Edit { edit }): Body<Edit>) -> Reply {
    Ok(Json(json!(console.gateway().edit_schedule(&edit)?)))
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
