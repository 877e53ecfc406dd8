use crate::Console;
use axum::{
    Json, Router,
    extract::{Query, State},
    http::header,
    response::IntoResponse,
    routing::get,
};
use serde::Deserialize;
use serde_json::{Value, json};

const PAGE: usize = 100;

pub fn routes() -> Router<Console> {
    Router::new().route("/api/audit", get(list)).route("/api/audit/export", get(export))
}

#[derive(Deserialize)]
struct Paging {
    #[serde(default)]
    skip: usize,
}

async fn list(State(console): State<Console>, Query(Paging { skip }): Query<Paging>) -> Json<Value> {
    let newest = console.gateway().audit_log(skip.saturating_add(PAGE + 1));
    let entries: Vec<_> = newest.iter().skip(skip).take(PAGE).collect();
    Json(json!({"entries": entries, "more": newest.len() > skip.saturating_add(PAGE)}))
}

async fn export(State(console): State<Console>) -> impl IntoResponse {
    let lines = console.gateway().audit_export();
    let name = "attachment; filename=\"tapline-audit.jsonl\"";
    ([(header::CONTENT_TYPE, "application/jsonl"), (header::CONTENT_DISPOSITION, name)], lines)
}
