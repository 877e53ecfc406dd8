use crate::{Console, listening::LAN_IDLE_MINUTES};
use axum::{Json, Router, extract::State, routing::get};
use serde_json::{Map, Value, json};
use tapline_agent::ScriptKind;
use tapline_base::Words;
use tapline_channels::check_id;
use tapline_gateway::Owner;

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/about", get(about))
        .route("/api/status", get(status))
        .route("/api/rules-fault", get(rules_fault))
        .route("/api/in-use", get(in_use))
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
        "channels": console.labelled_channels(),
        "model_health": console.backend().model_health().map(|call| call.map_err(|why| console.with_labels(&why, None))),
        "model": model(&console),
        "phone": phone.as_ref().ok(),
        "phone_fault": phone.as_ref().err(),
        "owners": gateway.owners().iter().map(with_fault).collect::<Vec<_>>(),
        "usage": gateway.usage(),
        "lan": {"open": console.lan_is_open(), "always": always, "idle_minutes": LAN_IDLE_MINUTES},
    }))
}

/// Apart from the status, which is read often, since it may have the phone list its apps.
async fn rules_fault(State(console): State<Console>) -> Json<Option<Words>> {
    Json(console.gateway().executor().rules_without_app().await)
}

/// The file may list an id that can never match.
fn with_fault(owner: &Owner) -> Value {
    let mut shown = json!(owner);
    if owner.from_config {
        shown["fault"] = json!(check_id(&owner.channel, &owner.id).err());
    }
    shown
}

/// The pages that have something to show, and so get a place in the side bar.
async fn in_use(State(console): State<Console>) -> Json<Vec<&'static str>> {
    let backend = console.backend();
    let settings = backend.settings();
    let pages = [
        ("scripts", !backend.library().names(ScriptKind::Scripts).is_empty()),
        ("routines", !backend.library().names(ScriptKind::Routines).is_empty()),
        ("schedules", !console.gateway().schedules().is_empty()),
        ("skills", console.gateway().skills().all().iter().any(|file| !file.shipped)),
        ("verdicts", !console.gateway().executor().verdicts().is_empty()),
        ("cloud", backend.cloud_chat().is_some()),
        ("car", settings["car"]["url"].as_str().is_some_and(|url| !url.trim().is_empty())),
        ("access", console.lan_is_open() || console.session_count() > 1),
        ("programs", settings["api"]["enabled"] == true),
    ];
    Json(pages.into_iter().filter(|(_, used)| *used).map(|(page, _)| page).collect())
}
