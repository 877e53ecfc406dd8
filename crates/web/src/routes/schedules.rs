use crate::{
    Console,
    http::{Body, Reply},
};
use axum::{Json, Router, extract::State, routing::get};
use serde::Deserialize;
use serde_json::json;
use tapline_gateway::ScheduleInfo;

pub fn routes() -> Router<Console> {
    Router::new().route("/api/schedules", get(list).post(edit))
}

async fn list(State(console): State<Console>) -> Json<Vec<ScheduleInfo>> {
    Json(console.gateway().schedules())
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
