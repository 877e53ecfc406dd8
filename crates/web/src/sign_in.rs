//! Who gets in: the token as a bearer, or a cookie that a one-time link or the token has earned.

use crate::{
    Console, Setup, assets,
    http::{ApiError, Peer, TokenGuard, new_token, stored_token},
};
use axum::{
    Extension, Router,
    extract::{Query, Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    middleware::Next,
    response::{Html, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use parking_lot::Mutex;
use ring::hmac;
use serde::Deserialize;
use std::{
    collections::VecDeque,
    net::{IpAddr, Ipv4Addr},
    time::Duration,
};
use tapline_base::{Secret, Words};

const TOKEN_FILE: &str = "console-token";
const SIGNED_OUT_FILE: &str = "signed-out.json";
const SIGNED_OUT_KEPT: usize = 1000;
const LINK_MINUTES: u64 = 30;
const OPEN_LINKS: usize = 64;
const SESSION_SECONDS: i64 = 30 * 24 * 3600;

pub(crate) struct SignIn {
    generated: Secret,
    guard: TokenGuard,
    /// The codes of unused links, and when each expires.
    links: Mutex<VecDeque<(Secret, Duration)>>,
    /// The sessions that were ended, the newest first, so that a copy of their cookie is ended too.
    signed_out: Mutex<VecDeque<String>>,
}

impl SignIn {
    pub fn new(setup: &Setup) -> Result<Self, Words> {
        let generated = stored_token(setup.gateway.folder(), &*setup.host, TOKEN_FILE)?;
        let guard = TokenGuard::new(generated.clone(), setup.clock.clone());
        let signed_out = Mutex::new(setup.gateway.folder().read(SIGNED_OUT_FILE)?.unwrap_or_default());
        Ok(Self { generated, guard, links: Mutex::default(), signed_out })
    }

    /// True if that is a change, which ends every session and link.
    pub fn use_token(&self, set: &Secret) -> bool {
        let changed = self.guard.replace(if set.is_empty() { &self.generated } else { set });
        if changed {
            self.links.lock().clear();
        }
        changed
    }

    /// A cookie is its session's expiry and number, signed with both tokens: a stolen cookie is no
    /// help in guessing a short token.
    fn key(&self) -> hmac::Key {
        let tokens = [self.generated.expose(), self.guard.token().expose()].concat();
        hmac::Key::new(hmac::HMAC_SHA256, tokens.as_bytes())
    }

    /// Browsers share cookies between ports, so each installation has its own name.
    fn cookie_name(&self) -> String {
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.generated.expose().as_bytes());
        format!("tapline-{}", hex::encode(&hmac::sign(&key, b"name").as_ref()[..4]))
    }

    fn cookie(&self, value: &str, seconds: i64) -> [(header::HeaderName, String); 1] {
        let name = self.cookie_name();
        [(header::SET_COOKIE, format!("{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax"))]
    }
}

impl Console {
    /// A link that signs one browser on this device in, once.
    pub fn sign_in_link(&self) -> Result<String, Words> {
        self.sign_in_link_at(Ipv4Addr::LOCALHOST.into())
    }

    pub(crate) fn sign_in_link_at(&self, ip: IpAddr) -> Result<String, Words> {
        let (port, code, mut links) = (self.port()?, new_token(), self.0.sign_in.links.lock());
        if links.len() == OPEN_LINKS {
            links.pop_front();
        }
        links.push_back((code.clone(), self.clock().uptime() + Duration::from_secs(60 * LINK_MINUTES)));
        Ok(format!("http://{ip}:{port}/signin?code={}", code.expose()))
    }

    pub fn token(&self) -> Secret {
        self.0.sign_in.guard.token()
    }

    pub(crate) fn new_session(&self) -> [(header::HeaderName, String); 1] {
        let expiry = self.clock().now().as_second() + SESSION_SECONDS;
        let session = format!("{expiry}_{:x}", rand::random::<u64>());
        let signature = hex::encode(hmac::sign(&self.0.sign_in.key(), session.as_bytes()));
        self.0.sign_in.cookie(&format!("{session}.{signature}"), SESSION_SECONDS)
    }

    fn session(&self, headers: &HeaderMap) -> Option<String> {
        let (sign_in, now) = (&self.0.sign_in, self.clock().now().as_second());
        let (name, key) = (sign_in.cookie_name(), sign_in.key());
        let valid = |cookie: &str| {
            let (session, signature) =
                cookie.trim().strip_prefix(&name)?.strip_prefix('=')?.split_once('.')?;
            hmac::verify(&key, session.as_bytes(), &hex::decode(signature).ok()?).ok()?;
            let (expiry, session) = (session.split_once('_')?.0.parse().ok()?, session.to_owned());
            (now < expiry && !sign_in.signed_out.lock().contains(&session)).then_some(session)
        };
        let mut lines =
            headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        lines.find_map(|line| line.split(';').find_map(valid))
    }
}

pub(crate) fn routes() -> Router<Console> {
    let begin = async |State(console): State<Console>| (StatusCode::NO_CONTENT, console.new_session());
    Router::new().route("/signin", get(follow_link)).route("/api/session", post(begin).delete(sign_out))
}

async fn sign_out(State(console): State<Console>, headers: HeaderMap) -> Result<impl IntoResponse, ApiError> {
    if let Some(session) = console.session(&headers) {
        let mut signed_out = console.0.sign_in.signed_out.lock();
        signed_out.truncate(SIGNED_OUT_KEPT - 1);
        signed_out.push_front(session);
        let stored = console.gateway().folder().write(SIGNED_OUT_FILE, &*signed_out);
        stored.map_err(ApiError::of(StatusCode::INTERNAL_SERVER_ERROR))?;
    }
    Ok((StatusCode::NO_CONTENT, console.0.sign_in.cookie("", 0)))
}

#[derive(Deserialize)]
struct Link {
    #[serde(default)]
    code: String,
}

/// The browser carries a `#page` after the link over to where it is sent.
async fn follow_link(
    State(console): State<Console>,
    method: Method,
    Query(link): Query<Link>,
    headers: HeaderMap,
) -> Response {
    let unused = {
        let mut links = console.0.sign_in.links.lock();
        let at = links.iter().position(|(code, _)| crate::http::is_token(code, &link.code));
        at.filter(|_| method == Method::GET).and_then(|at| links.remove(at))
    };
    if unused.is_some_and(|(_, expiry)| console.clock().uptime() < expiry) {
        (console.new_session(), Redirect::to("/")).into_response()
    } else if console.session(&headers).is_some() {
        Redirect::to("/").into_response()
    } else {
        sign_in_page()
    }
}

fn sign_in_page() -> Response {
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], Html(assets::sign_in_page()))
        .into_response()
}

pub(crate) async fn require(
    State(console): State<Console>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let (path, headers) = (request.uri().path(), request.headers());
    if path == "/signin" || assets::PUBLIC.contains(&path) {
        return Ok(next.run(request).await);
    }
    let bears_token = headers.contains_key(header::AUTHORIZATION);
    if bears_token || console.session(headers).is_none() {
        if !bears_token && (path == "/" || path.ends_with(".html")) {
            return Ok(sign_in_page());
        }
        console.0.sign_in.guard.check(&request)?;
    }
    if peer.local.ip() != Ipv4Addr::LOCALHOST {
        console.note_lan_use();
    }
    let _awake = console.host().stay_awake();
    Ok(next.run(request).await)
}
