//! Who gets in: a program with the token, or a browser with a session key.
//!
//! There is no cookie, because a browser sends a cookie to every port of an address, and on a
//! phone the other ports belong to other apps. The page keeps its key in `localStorage`, which is
//! for one port alone, and sends it with each request.

mod routes;
mod sessions;
mod tickets;

pub(crate) use routes::{public_routes, routes};

use crate::{
    Console, Setup,
    http::{ApiError, Peer, TokenGuard, check_token_length, is_token, new_token, stored_token},
};
use axum::{
    Extension,
    extract::{Query, Request, State},
    http::{Method, header},
    middleware::Next,
    response::Response,
};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Deserialize;
use sessions::Sessions;
use std::{
    collections::VecDeque,
    net::{IpAddr, Ipv4Addr},
    time::Duration,
};
use tapline_base::{Secret, Words};
use tickets::Tickets;
use tokio_util::sync::CancellationToken;

const TOKEN_FILE: &str = "console-token";
const LINK_LIFETIME: Duration = Duration::from_secs(30 * 60);
const OPEN_LINKS: usize = 64;

pub(crate) struct SignIn {
    guard: TokenGuard,
    /// The codes of unused links, and when each expires.
    links: Mutex<VecDeque<(Secret, Duration)>>,
    sessions: Mutex<Sessions>,
    tickets: Tickets,
}

/// An extension of each request that a signed-in browser makes.
#[derive(Clone)]
pub(crate) struct SignedIn {
    pub id: String,
    pub expires: Timestamp,
    /// Cancelled at sign-out. Whatever outlasts its request must end then.
    pub ended: CancellationToken,
}

impl SignIn {
    /// No token is right until [`Console::use_token`] has been called.
    pub fn new(setup: &Setup) -> Result<Self, Words> {
        Ok(Self {
            guard: TokenGuard::new(Secret::default(), setup.clock.clone()),
            links: Mutex::default(),
            sessions: Mutex::new(Sessions::open(setup.gateway.folder(), &setup.clock)?),
            tickets: Tickets::default(),
        })
    }
}

impl Console {
    pub fn token(&self) -> Secret {
        self.0.sign_in.guard.token()
    }

    /// True if that is a change, which ends every session and link.
    pub(crate) fn use_token(&self, configured: &Secret) -> bool {
        let token = self.token_in_force(configured);
        let changed = self.0.sign_in.guard.replace(&token);
        if changed {
            self.revoke_links();
            self.0.sign_in.sessions.lock().use_token(&token);
        }
        changed
    }

    fn token_in_force(&self, configured: &Secret) -> Secret {
        let folder = self.gateway().folder();
        match check_token_length("console", configured) {
            Ok(()) if !configured.is_empty() => {
                // A token that was replaced may have leaked, so emptying the setting makes a new one.
                std::fs::remove_file(folder.path().join(TOKEN_FILE)).ok();
                return configured.clone();
            }
            Ok(()) => {}
            Err(why) => tracing::warn!("{why} A generated token is used in its place."),
        }
        stored_token(folder, &**self.host(), TOKEN_FILE).unwrap_or_else(|why| {
            tracing::warn!("{why}");
            new_token()
        })
    }

    /// A link that signs one browser on this device in, once.
    pub fn sign_in_link(&self) -> Result<String, Words> {
        self.sign_in_link_at(Ipv4Addr::LOCALHOST.into())
    }

    pub(crate) fn sign_in_link_at(&self, ip: IpAddr) -> Result<String, Words> {
        let port = self.port()?;
        Ok(format!("http://{ip}:{port}{}", self.sign_in_path()))
    }

    /// A link's part after the port.
    pub(crate) fn sign_in_path(&self) -> String {
        let code = new_token();
        let mut links = self.0.sign_in.links.lock();
        links.truncate(OPEN_LINKS - 1);
        links.push_front((code.clone(), self.clock().uptime() + LINK_LIFETIME));
        format!("/signin?code={}", code.expose())
    }

    pub(crate) fn revoke_links(&self) {
        self.0.sign_in.links.lock().clear();
    }

    pub(crate) fn session_count(&self) -> usize {
        self.0.sign_in.sessions.lock().devices().len()
    }

    /// Uses a link's code up. False if it was unknown, used or expired.
    fn redeem_link(&self, offered: &str) -> bool {
        let mut links = self.0.sign_in.links.lock();
        let position = links.iter().position(|(code, _)| is_token(code, offered));
        let link = position.and_then(|position| links.remove(position));
        link.is_some_and(|(_, expiry)| self.clock().uptime() < expiry)
    }

    fn session_of(&self, request: &Request) -> Option<SignedIn> {
        let address = request.extensions().get::<Peer>()?.remote.ip();
        let Query(in_url) = Query::<UrlCredentials>::try_from_uri(request.uri()).ok()?;
        let mut sessions = self.0.sign_in.sessions.lock();
        if let Some(ticket) = in_url.ticket.filter(|_| request.method() == Method::GET) {
            let id = self.0.sign_in.tickets.session_id(&ticket, request.uri().path(), self.clock())?;
            return sessions.with_id(&id);
        }
        let authorization = request.headers().get(header::AUTHORIZATION);
        let in_header = authorization.and_then(|line| line.to_str().ok()?.strip_prefix("Session "));
        sessions.with_key(in_header.or(in_url.session.as_deref())?, address)
    }
}

/// For the requests to which a page cannot add a header.
#[derive(Deserialize)]
struct UrlCredentials {
    /// The session key, on an event stream or a WebSocket. No browser records those addresses.
    session: Option<String>,
    /// On a download, whose address the browser does record.
    ticket: Option<String>,
}

pub(crate) async fn require(
    State(console): State<Console>,
    Extension(peer): Extension<Peer>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let session = console.session_of(&request);
    let is_browser = session.is_some();
    match session {
        Some(session) => drop(request.extensions_mut().insert(session)),
        None => console.0.sign_in.guard.check(&request)?,
    }
    if peer.local.ip() != Ipv4Addr::LOCALHOST {
        console.note_lan_use();
    }
    let _awake = console.host().stay_awake();
    let mut response = next.run(request).await;
    if is_browser && let Some(error) = response.extensions_mut().get_mut::<ApiError>() {
        error.why = console.with_labels(&error.why, error.field());
    }
    Ok(response)
}
