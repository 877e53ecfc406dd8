use crate::{Console, step_wording::reword};
use axum::{
    Json, Router,
    extract::{Query, State},
    http::header,
    response::IntoResponse,
    routing::get,
};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

const PAGE: usize = 100;

pub fn routes() -> Router<Console> {
    Router::new().route("/api/audit", get(list)).route("/api/audit/export", get(export))
}

#[derive(Deserialize)]
struct Paging {
    /// The time of the last entry on the page before. A count would slip as entries are added.
    after: Option<Timestamp>,
}

async fn list(State(console): State<Console>, Query(Paging { after }): Query<Paging>) -> Json<Value> {
    let newest = console.gateway().audit_log(if after.is_some() { usize::MAX } else { 2 * PAGE });
    let start = match after {
        Some(after) => {
            newest.iter().rposition(|entry| entry.at == after).map_or(newest.len(), |last| last + 1)
        }
        None => 0,
    };
    let older = &newest[start..];
    // Entries of one instant stay on one page.
    let end =
        (PAGE..older.len()).find(|index| older[*index].at != older[index - 1].at).unwrap_or(older.len());
    let mut entries: Vec<_> = older[..end].iter().map(|entry| json!(entry)).collect();
    reword(&console, entries.iter_mut());
    Json(json!({"entries": entries, "more": end < older.len() || end == 2 * PAGE}))
}

async fn export(State(console): State<Console>) -> impl IntoResponse {
    let lines = console.gateway().audit_export();
    let name = "attachment; filename=\"tapline-audit.jsonl\"";
    ([(header::CONTENT_TYPE, "application/jsonl"), (header::CONTENT_DISPOSITION, name)], lines)
}
