use crate::{
    Console,
    http::{ApiError, Body, IfMatch, Reply, version_of},
    sign_in::SignedIn,
};
use axum::{
    Extension, Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{get, post},
};
use serde_json::{Map, Value, json};
use std::time::Duration;
use tapline_base::{Words, words};
use tapline_channels::ChannelSettings;
use tapline_config::Changes;
use tapline_model::{PRESETS, list_models};

/// A small model on a slow processor needs most of this.
const TEST_LIMIT: Duration = Duration::from_secs(300);

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/settings", get(read).post(save))
        .route("/api/settings/{section}/test", post(test))
        .route("/api/settings/{section}/models", post(models))
}

fn names(schema: &Value) -> impl Iterator<Item = &String> {
    schema["properties"].as_object().into_iter().flat_map(Map::keys)
}

async fn read(State(console): State<Console>) -> Json<Value> {
    let schema = console.backend().schema();
    let paths = names(&schema)
        .flat_map(|section| names(&schema["properties"][section]).map(move |key| [section, key]));
    let fixed = paths.filter_map(|path| {
        Some((format!("{}.{}", path[0], path[1]), console.config().variable(&path)?.into()))
    });
    let values = console.masked_settings();
    let versions = names(&schema).map(|section| (section.clone(), version_of(&values[section]).into()));
    Json(json!({
        "versions": versions.collect::<Map<_, _>>(),
        "values": values,
        "fixed": fixed.collect::<Map<_, _>>(),
        "channels": names(&tapline_config::schema::<ChannelSettings>()).collect::<Vec<_>>(),
        "presets": PRESETS,
        "port": console.port().ok(),
        "schema": schema,
    }))
}

async fn save(
    State(console): State<Console>,
    session: Option<Extension<SignedIn>>,
    if_match: IfMatch,
    Body(changes): Body<Changes>,
) -> Reply {
    let old_port = console.port().ok();
    let schema = console.backend().schema();
    let unless_stale = move |current: &Value| {
        let current = tapline_config::masked(&schema, current);
        // The version is that of the form's section. The others only bring their keys again.
        let checks = changes.keys().map(|section| if_match.check(&current[section]));
        checks.reduce(Result::or).transpose()?;
        Ok::<_, ApiError>(changes)
    };
    let saved = console.change_settings(unless_stale).await;
    if saved.as_ref().is_err_and(|error| error.status == StatusCode::PRECONDITION_FAILED) {
        // The other change may be one by hand, which the page can show only once it is in force.
        console.reload_settings().await;
    }
    saved?;
    let port = console.port().ok();
    // A browser that has changed the token or the port must sign in again.
    let displaced = session.is_some_and(|session| session.ended.is_cancelled() || port != old_port);
    Ok(Json(json!({
        "values": console.masked_settings(),
        "port": port,
        "sign_in": displaced.then(|| console.sign_in_path()),
    })))
}

/// Tries a section as a form holds it, and saves nothing.
async fn test(
    State(console): State<Console>,
    Path(section): Path<String>,
    Body(changes): Body<Changes>,
) -> Reply {
    let settings = console.draft_settings(changes).await?;
    let trial = console.backend().trial(&section, settings)?;
    let silent = |_| {
        Err(words!(
            "There was no answer. Check the address and the network.",
            "没有收到响应，请检查地址和网络。"
        ))
    };
    let found = console.clock().timeout(TEST_LIMIT, trial).await.unwrap_or_else(silent);
    Ok(Json(json!({"found": found.map_err(ApiError::of(StatusCode::BAD_GATEWAY))?})))
}

async fn models(
    State(console): State<Console>,
    Path(section): Path<String>,
    Body(changes): Body<Changes>,
) -> Reply {
    let mut settings = console.draft_settings(changes).await?;
    let model = settings.get_mut(&section).and_then(|model| serde_json::from_value(model.take()).ok());
    let (Some(model), Ok(network)) = (model, serde_json::from_value(settings["network"].take())) else {
        return Err(StatusCode::NOT_FOUND.into());
    };
    let names: Result<_, Words> = list_models(&model, &network, console.clock().clone()).await;
    Ok(Json(json!(names.map_err(ApiError::of(StatusCode::BAD_GATEWAY))?)))
}
