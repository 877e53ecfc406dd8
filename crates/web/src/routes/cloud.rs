//! The chat with the user's own server.

use crate::{
    Console,
    http::{ApiError, Body, Reply},
};
use axum::{
    Json, Router,
    extract::{Query, State},
    http::StatusCode,
    routing::get,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_base::words;
use tapline_channels::CloudChat;

#[derive(Deserialize)]
struct Since {
    #[serde(default)]
    from: u64,
}

#[derive(Deserialize)]
struct Typed {
    text: String,
}

pub fn routes() -> Router<Console> {
    Router::new().route("/api/cloud", get(read).post(say).delete(erase))
}

fn chat(console: &Console) -> Result<CloudChat, ApiError> {
    let unset = words!(
        "No cloud server is set. Enter its address under Settings.",
        "还没有设置云端服务器，请在设置中填写它的地址。"
    );
    console.backend().cloud_chat().ok_or_else(|| ApiError::new(StatusCode::CONFLICT, unset))
}

/// `link` is null if no server is set.
async fn read(State(console): State<Console>, Query(Since { from }): Query<Since>) -> Json<Value> {
    let link = console.labelled_channels().into_iter().find(|link| link["name"] == "cloud");
    let lines = console.backend().cloud_chat().map(|chat| chat.lines_from(from)).unwrap_or_default();
    Json(json!({"link": link, "lines": lines}))
}

async fn say(State(console): State<Console>, Body(typed): Body<Typed>) -> Reply<()> {
    Ok(Json(chat(&console)?.say(&typed.text).await?))
}

async fn erase(State(console): State<Console>) -> Reply<()> {
    chat(&console)?.erase().await?;
    console.announce("cloud-erased", &());
    Ok(Json(()))
}
