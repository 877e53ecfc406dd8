use crate::{Console, door::LAN_IDLE_MINUTES};
use axum::{Json, Router, extract::State, routing::get};
use serde_json::{Value, json};

pub fn routes() -> Router<Console> {
    Router::new().route("/api/about", get(about))
}

/// What the page's shell needs, without asking the phone.
async fn about(State(console): State<Console>) -> Json<Value> {
    let extensions: Vec<_> = console.0.setup.extensions.iter().map(|extension| extension.name).collect();
    let has_model =
        console.backend().settings()["model"]["name"].as_str().is_some_and(|name| !name.is_empty());
    Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "extensions": extensions,
        "fresh": !has_model && console.backend().channels().is_empty(),
        "lan": {"open": console.lan_is_open(), "idle_minutes": LAN_IDLE_MINUTES},
    }))
}
