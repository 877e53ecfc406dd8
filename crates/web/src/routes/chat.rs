use super::hands::{require_browser, require_this_device};
use crate::{
    Console,
    chat::{Message, NAME},
    http::{ApiError, Body, Peer, Reply, lang_of},
    sign_in::SignedIn,
};
use axum::{
    Extension, Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_base::{Part, words};
use tapline_gateway::{Activity, Order, Origin, Secrecy, TaskId};

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/chat", get(messages).post(send))
        .route("/api/chat/media/{name}", get(media))
        .route("/api/open-replies", get(open_replies))
        .route("/api/answer", post(answer))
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
    Extension(peer): Extension<Peer>,
    session: Option<Extension<SignedIn>>,
    headers: HeaderMap,
    Body(TypedMessage { text }): Body<TypedMessage>,
) -> Result<StatusCode, ApiError> {
    if text.trim().is_empty() {
        return Err(ApiError::from(words!("`text` is empty.", "`text` 不能为空。")).with("field", "text"));
    }
    if console.gateway().secrecy_in_console(&text) == Secrecy::Secret {
        require_browser(session.as_ref())?;
        require_this_device(peer)?;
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
        "question": question_from_elsewhere(&activity),
        "driver": activity.driver.as_ref().map(|driver| &driver.address.channel),
        "hand_over": activity.is_hand_over,
    }))
}

/// The open question, unless the console's own chat has it.
fn question_from_elsewhere(activity: &Activity) -> Option<Value> {
    let running = activity.running.as_ref();
    let asked = running.map(|(_, order)| &order.origin).or(activity.driver.as_ref())?;
    let parts = activity.question.as_ref()?;
    let choices =
        parts.iter().find_map(|part| if let Part::Choices(choices) = part { Some(choices) } else { None });
    let is_approval =
        choices.is_some_and(|choices| choices.iter().any(|choice| choice.reply.starts_with('/')));
    if asked.address.channel == NAME || is_approval && !asked.requester.may_approve() {
        return None;
    }
    // The last paragraph before the buttons only says how to type them.
    let lines: Vec<_> = parts.iter().filter_map(Part::text).collect();
    let shown = &lines[..lines.len().saturating_sub(usize::from(choices.is_some()))];
    let takes_words = choices.is_none() && matches!(parts[..], [Part::Markdown(_)]);
    Some(
        json!({"task": running.map(|(task, _)| task), "lines": shown, "choices": choices, "takes_words": takes_words}),
    )
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    task: TaskId,
    text: String,
}

/// For a question that was asked in another chat. An approval is answered by its command instead.
async fn answer(State(console): State<Console>, Body(Answer { task, text }): Body<Answer>) -> Reply {
    if !console.gateway().answer_as_program(task, &text) {
        let why = words!("That question has been answered, or has expired.", "这个问题已被回答或已过期。");
        return Err(ApiError::new(StatusCode::CONFLICT, why));
    }
    Ok(Json(json!({})))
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
