//! The phone's live picture, and driving on it. Only a signed-in browser may: a token is a program's.

use crate::{
    Console,
    http::{ApiError, Body, PageSocket, Peer, Reply, SocketMessage, lang_of},
    sign_in::SignedIn,
};
use axum::{
    Extension, Json, Router,
    extract::{Request, State},
    http::{HeaderMap, StatusCode},
    response::Response,
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use std::{
    collections::{BTreeMap, VecDeque},
    net::Ipv4Addr,
    sync::{Arc, Weak},
};
use tapline_base::words;
use tapline_steps::{LiveView, Move, Sight};

/// They share the screenshots that Android allows.
const MOST_VIEWERS: usize = 4;
/// For each page. A slow drag begins on a picture that is some frames old when it ends.
const FRAMES_KEPT: usize = 32;

/// The pictures that moves may name. Each page keeps its own alive.
#[derive(Default)]
struct Frames {
    last: u64,
    sights: BTreeMap<u64, Weak<Sight>>,
}

#[derive(Clone)]
struct Viewers {
    frames: Arc<Mutex<Frames>>,
    places: Arc<tokio::sync::Semaphore>,
}

pub fn routes() -> Router<Console> {
    let viewers =
        Viewers { frames: Arc::default(), places: Arc::new(tokio::sync::Semaphore::new(MOST_VIEWERS)) };
    Router::new()
        .route("/api/hands/picture", get(picture))
        .route("/api/hands/take-over", post(take_over))
        .route("/api/hands/move", post(make_move))
        .route("/api/hands/hand-back", post(hand_back))
        .layer(Extension(viewers))
}

pub(super) fn require_browser(session: Option<&Extension<SignedIn>>) -> Result<(), ApiError> {
    let why =
        || words!("Only a person in a signed-in browser can do this.", "只有在浏览器中登录的人才能这样做。");
    session.map(drop).ok_or_else(|| ApiError::new(StatusCode::FORBIDDEN, why()))
}

/// The console speaks only plain HTTP. A tunnel, which encrypts, arrives from this device.
pub(super) fn require_this_device(peer: Peer) -> Result<(), ApiError> {
    if peer.remote.ip().is_loopback() && peer.local.ip() == Ipv4Addr::LOCALHOST {
        return Ok(());
    }
    let why = words!(
        "A secret would cross the network unencrypted. Use the console on the device itself or through an SSH tunnel, or send it in a chat.",
        "密码会以明文经过网络。请在本机或通过 SSH 隧道使用控制台，或在聊天中发送。"
    );
    Err(ApiError::new(StatusCode::FORBIDDEN, why))
}

async fn picture(
    State(console): State<Console>,
    Extension(viewers): Extension<Viewers>,
    Extension(peer): Extension<Peer>,
    session: Option<Extension<SignedIn>>,
    request: Request,
) -> Result<Response, ApiError> {
    require_browser(session.as_ref())?;
    let view = LiveView::new(console.gateway().executor().clone());
    console.upgrade(request, move |socket| stream(socket, view, viewers, peer))
}

/// The page asks for each next picture, so a slow link gets fewer and never old ones.
async fn stream(mut socket: PageSocket<IgnoredAny>, mut view: LiveView, viewers: Viewers, peer: Peer) {
    let Ok(_place) = viewers.places.try_acquire() else {
        let why = words!(
            "{MOST_VIEWERS} pages show the phone already. Close one, and reload this page.",
            "已有 {MOST_VIEWERS} 个页面在显示手机画面。请关闭一个，再刷新此页。"
        );
        socket.to_page.send(json!({"why": why})).await.ok();
        return;
    };
    let no_secrets = require_this_device(peer).err().map(|refusal| refusal.why);
    let mut kept = VecDeque::new();
    loop {
        let (sight, image) = tokio::select! {
            next = view.next() => next,
            _ = socket.from_page.recv() => return,
        };
        let mut message = json!({
            "frame": viewers.frames.lock().add(&sight),
            "locked": sight.is_locked,
            "private": sight.is_private(),
            "secret_field": sight.secret_field().map(|field| field.label()),
            "no_secrets": no_secrets,
        });
        match image {
            Ok(image) => message["jpeg"] = BASE64_STANDARD.encode(&image.jpeg).into(),
            Err(why) => message["why"] = json!(why),
        }
        kept.truncate(FRAMES_KEPT - 1);
        kept.push_front(sight);
        socket.to_page.send(message).await.ok();
        let Some(SocketMessage::Json(_)) = socket.from_page.recv().await else { return };
    }
}

impl Frames {
    fn add(&mut self, sight: &Arc<Sight>) -> u64 {
        self.sights.retain(|_, sight| sight.strong_count() > 0);
        self.last += 1;
        self.sights.insert(self.last, Arc::downgrade(sight));
        self.last
    }
}

async fn take_over(
    State(console): State<Console>,
    session: Option<Extension<SignedIn>>,
    headers: HeaderMap,
) -> Reply {
    require_browser(session.as_ref())?;
    console.gateway().take_over(lang_of(&headers));
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MoveRequest {
    frame: u64,
    #[serde(rename = "move")]
    wanted: Move,
}

async fn make_move(
    State(console): State<Console>,
    Extension(viewers): Extension<Viewers>,
    Extension(peer): Extension<Peer>,
    session: Option<Extension<SignedIn>>,
    Body(MoveRequest { frame, wanted }): Body<MoveRequest>,
) -> Reply {
    require_browser(session.as_ref())?;
    if matches!(wanted, Move::Secret(_)) {
        require_this_device(peer)?;
    }
    let seen = viewers.frames.lock().sights.get(&frame).and_then(Weak::upgrade);
    let did =
        console.gateway().move_by_hand(wanted, seen).await.map_err(ApiError::of(StatusCode::CONFLICT))?;
    Ok(Json(json!({"did": did})))
}

async fn hand_back(State(console): State<Console>, session: Option<Extension<SignedIn>>) -> Reply {
    require_browser(session.as_ref())?;
    console.gateway().hand_back().map_err(ApiError::of(StatusCode::CONFLICT))?;
    Ok(Json(json!({})))
}
