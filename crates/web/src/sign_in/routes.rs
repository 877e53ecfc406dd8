//! Signing in and out, and the list of signed-in devices.

use super::SignedIn;
use crate::{
    Console,
    http::{ApiError, Body, Peer, Reply},
};
use axum::{
    Extension, Json, Router,
    extract::{Path, Query, Request, State},
    http::{StatusCode, header},
    routing::{delete, get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_base::{text, words};

const USER_AGENT_CHARS: usize = 300;

pub(crate) fn public_routes() -> Router<Console> {
    Router::new().route("/api/signin", post(sign_in))
}

pub(crate) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/session", delete(sign_out))
        .route("/api/sessions", get(devices))
        .route("/api/sessions/{id}", delete(sign_out_device))
        .route("/api/tickets", post(ticket))
}

#[derive(Deserialize)]
struct SignInLink {
    code: Option<String>,
}

/// Takes a link's code or else the token, and gives a session key.
async fn sign_in(
    State(console): State<Console>,
    Extension(peer): Extension<Peer>,
    Query(link): Query<SignInLink>,
    request: Request,
) -> Reply {
    let link_is_good = link.code.as_deref().map(|code| console.redeem_link(code));
    // The app follows a new link each time that it is opened, and stays one device.
    if console.session_of(&request).is_some() {
        return Ok(Json(json!({"session": null})));
    }
    match link_is_good {
        Some(true) => {}
        Some(false) => {
            let why = words!("That link is used or has expired.", "这个链接已用过或已过期。");
            return Err(ApiError::new(StatusCode::UNAUTHORIZED, why));
        }
        None => console.0.sign_in.guard.check(&request)?,
    }
    let user_agent = request.headers().get(header::USER_AGENT).and_then(|line| line.to_str().ok());
    let user_agent = text::cut(user_agent.unwrap_or_default(), USER_AGENT_CHARS).into_owned();
    let key = console.0.sign_in.sessions.lock().begin(user_agent, peer.remote.ip());
    console.announce("sessions", &());
    Ok(Json(json!({"session": key.expose()})))
}

async fn sign_out(
    console: State<Console>,
    session: Option<Extension<SignedIn>>,
) -> Result<StatusCode, ApiError> {
    match session {
        Some(Extension(session)) => sign_out_device(console, Path(session.id)).await,
        None => Ok(StatusCode::NO_CONTENT),
    }
}

async fn sign_out_device(
    State(console): State<Console>,
    Path(id): Path<String>,
) -> Result<StatusCode, ApiError> {
    let ended = console.0.sign_in.sessions.lock().end(&id);
    console.announce("sessions", &());
    ended.map_err(ApiError::of(StatusCode::INTERNAL_SERVER_ERROR))?;
    Ok(StatusCode::NO_CONTENT)
}

async fn devices(State(console): State<Console>, session: Option<Extension<SignedIn>>) -> Json<Value> {
    let devices = console.0.sign_in.sessions.lock().devices();
    Json(json!({"devices": devices, "own": session.map(|Extension(session)| session.id)}))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Download {
    path: String,
}

async fn ticket(
    State(console): State<Console>,
    session: Option<Extension<SignedIn>>,
    Body(Download { path }): Body<Download>,
) -> Reply {
    let Extension(session) = session.ok_or_else(|| {
        words!(
            "A ticket is for browsers. Send the token instead.",
            "票据仅供浏览器使用，请改为发送访问令牌。"
        )
    })?;
    let ticket = console.0.sign_in.tickets.issue(&session.id, &path, console.clock());
    Ok(Json(json!({"url": format!("{path}?ticket={ticket}")})))
}
