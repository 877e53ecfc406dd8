use crate::{
    Console,
    chat::{Message, NAME},
    http::{ApiError, Body, Reply, lang_of},
};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_base::words;
use tapline_gateway::{Order, Origin, TaskId};

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/chat", get(messages).post(send))
        .route("/api/chat/media/{name}", get(media))
        .route("/api/open-replies", get(open_replies))
        .route("/api/activity", get(activity))
        .route("/api/activity/{control}", post(control))
        .route("/api/screen.jpg", get(screenshot))
}

async fn messages(State(console): State<Console>) -> Json<Vec<Message>> {
    Json(console.0.chat.messages())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TypedMessage {
    text: String,
}

async fn send(
    State(console): State<Console>,
    headers: HeaderMap,
    Body(TypedMessage { text }): Body<TypedMessage>,
) -> Result<StatusCode, ApiError> {
    if text.trim().is_empty() {
        return Err(ApiError::from(words!("`text` is empty.", "`text` 不能为空。")).with("field", "text"));
    }
    let message = console.0.chat.record_incoming(text, lang_of(&headers));
    console
        .0
        .inbox
        .deliver(vec![message], None)
        .await
        .map_err(ApiError::of(StatusCode::SERVICE_UNAVAILABLE))?;
    Ok(StatusCode::ACCEPTED)
}

async fn open_replies(State(console): State<Console>) -> Json<Vec<String>> {
    Json(console.open_replies())
}

async fn media(
    State(console): State<Console>,
    Path(name): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    let path = console.0.chat.media.path(&name).ok_or(StatusCode::NOT_FOUND)?;
    let content = tokio::fs::read(path).await.map_err(|_| StatusCode::NOT_FOUND)?;
    let (kind, use_as) = if name.ends_with(".jpg") {
        ("image/jpeg", "inline")
    } else {
        ("application/octet-stream", "attachment")
    };
    Ok(([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, use_as)], content))
}

async fn activity(State(console): State<Console>) -> Json<Value> {
    let brief = |(task, order): &(TaskId, Order)| json!({"task": task, "text": order.text, "channel": order.origin.address.channel});
    let activity = console.gateway().activity();
    Json(json!({
        "running": activity.running.as_ref().map(brief),
        "waiting": activity.waiting.iter().map(brief).collect::<Vec<_>>(),
        "asking": activity.question.is_some(),
        "paused": activity.paused,
    }))
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Control {
    Pause,
    Resume,
    Stop,
}

async fn control(State(console): State<Console>, Path(control): Path<Control>) -> Reply {
    match control {
        Control::Pause => console.gateway().set_paused(true, &Origin::direct(NAME, NAME)),
        Control::Resume => console.gateway().set_paused(false, &Origin::direct(NAME, NAME)),
        Control::Stop => _ = console.gateway().stop(),
    }
    Ok(activity(State(console)).await)
}

async fn screenshot(State(console): State<Console>) -> Result<impl IntoResponse, ApiError> {
    let image = console.gateway().executor().screenshot().await;
    Ok((
        [(header::CONTENT_TYPE, "image/jpeg")],
        image.map_err(ApiError::of(StatusCode::SERVICE_UNAVAILABLE))?.jpeg,
    ))
}
