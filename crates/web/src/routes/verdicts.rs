//! The remembered verdicts on controls.

use crate::{
    Console,
    http::{Body, Reply},
};
use axum::{Json, Router, extract::State, routing::get};
use serde::Deserialize;
use serde_json::json;
use tapline_steps::StoredVerdict;

pub fn routes() -> Router<Console> {
    Router::new().route("/api/verdicts", get(list).post(revoke))
}

async fn list(State(console): State<Console>) -> Json<Vec<StoredVerdict>> {
    Json(console.gateway().executor().verdicts())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Revoke {
    /// Their numbers.
    revoke: std::collections::HashSet<u64>,
}

async fn revoke(State(console): State<Console>, Body(Revoke { revoke }): Body<Revoke>) -> Reply {
    let count = console.gateway().executor().revoke_verdicts(|verdict| revoke.contains(&verdict.number))?;
    Ok(Json(json!({"revoked": count})))
}
