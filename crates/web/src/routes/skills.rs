use crate::{
    Console,
    http::{ApiError, Body, Reply},
};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{delete, get},
};
use serde::Deserialize;
use serde_json::json;
use tapline_agent::SkillFile;

pub fn routes() -> Router<Console> {
    Router::new().route("/api/skills", get(list).post(save)).route("/api/skills/{name}", delete(remove))
}

async fn list(State(console): State<Console>) -> Json<Vec<SkillFile>> {
    Json(console.gateway().skills().all())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    source: String,
}

async fn save(State(console): State<Console>, Body(Saved { source }): Body<Saved>) -> Reply {
    Ok(Json(json!(console.gateway().skills().save(&source)?)))
}

async fn remove(State(console): State<Console>, Path(name): Path<String>) -> Result<StatusCode, ApiError> {
    console.gateway().skills().remove(&name)?;
    Ok(StatusCode::NO_CONTENT)
}
