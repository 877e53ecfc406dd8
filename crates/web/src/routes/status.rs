use crate::{Console, listening::LAN_IDLE_MINUTES};
use axum::{Json, Router, extract::State, routing::get};
use serde_json::{Map, Value, json};

pub fn routes() -> Router<Console> {
    Router::new().route("/api/about", get(about)).route("/api/status", get(status))
}

fn model(console: &Console) -> Option<String> {
    let settings = console.backend().settings();
    settings["model"]["name"].as_str().map(str::trim).filter(|name| !name.is_empty()).map(Into::into)
}

/// What pages need to know without asking the phone.
async fn about(State(console): State<Console>) -> Json<Value> {
    let extensions: Vec<_> = console.0.setup.extensions.iter().map(|extension| extension.name).collect();
    let schema = console.backend().schema();
    let sections = schema["properties"].as_object().into_iter().flatten();
    Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "extensions": extensions,
        "labels": sections.map(|(name, section)| (name.clone(), section["label"].clone())).collect::<Map<_, _>>(),
        "fresh": model(&console).is_none() && console.backend().channels().is_empty(),
        "demo": console.gateway().has_command("demo"),
    }))
}

async fn status(State(console): State<Console>) -> Json<Value> {
    let gateway = console.gateway();
    let phone = gateway.executor().device().await;
    let always = console.backend().settings()["console"]["lan"].take();
    Json(json!({
        "channels": console.backend().channels(),
        "model": model(&console),
        "phone": phone.as_ref().ok(),
        "phone_fault": phone.as_ref().err(),
        "owners": gateway.owners(),
        "usage": gateway.usage(),
        "lan": {"open": console.lan_is_open(), "always": always, "idle_minutes": LAN_IDLE_MINUTES},
    }))
}
