//! The resumable gateway protocol of numbered operations, which Discord and QQ both speak.

use super::{CALL_LIMIT, HeartbeatSocket, JsonExt, RestClient, SocketEvent, md5};
use crate::{ChannelError, Inbox};
use async_trait::async_trait;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{convert::Infallible, sync::Once, time::Duration};
use tapline_net::Frame;

const DISPATCH: u64 = 0;
const HEARTBEAT: u64 = 1;
const IDENTIFY: u64 = 2;
const RESUME: u64 = 6;
const RECONNECT: u64 = 7;
const INVALID_SESSION: u64 = 9;
const HELLO: u64 = 10;
/// Handed to [`SessionProtocol::closed`] like a close code, when the server refuses the session.
pub const SESSION_REFUSED: u16 = 0;
/// Resumes that a server took up and did not finish, after which the session is given up.
const RESUME_TRIES: u32 = 3;
/// Both vendors allow 1,000 new sessions a day. Past a few at once, they are this far apart.
const START_PACE: Duration = Duration::from_secs(90);
const QUICK_STARTS: u32 = 10;
const KEPT: &str = "session";

/// What outlives a connection and a process, so that the next can have the missed events replayed.
pub struct Resume {
    session: Mutex<Option<Session>>,
    settings: String,
    recalled: Once,
    /// The uptime at which the sessions so far would all have begun, had they kept the pace.
    paced_until: Mutex<Duration>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Session {
    id: String,
    url: String,
    user: Value,
    /// A digest of those under which it began.
    settings: String,
    seq: u64,
    tries: u32,
}

impl Resume {
    /// A kept session is taken up only under the same `settings`.
    pub fn of(settings: &[&str]) -> Self {
        Self {
            session: Mutex::default(),
            settings: md5(settings.join(" ")),
            recalled: Once::new(),
            paced_until: Mutex::default(),
        }
    }

    fn recall(&self, inbox: &dyn Inbox) {
        self.recalled.call_once(|| {
            let kept = inbox.kept(KEPT).and_then(|kept| serde_json::from_str::<Session>(&kept).ok());
            *self.session.lock() = kept.filter(|kept| kept.settings == self.settings);
        });
    }

    fn count_start(&self, now: Duration) {
        let mut paced_until = self.paced_until.lock();
        *paced_until = now.max(*paced_until) + START_PACE;
    }

    fn wait_for_start(&self, now: Duration) -> Option<Duration> {
        self.paced_until.lock().checked_sub(now + START_PACE * QUICK_STARTS).filter(|wait| !wait.is_zero())
    }

    pub fn forget(&self) {
        *self.session.lock() = None;
    }

    fn change(&self, change: impl FnOnce(&mut Session)) {
        self.session.lock().as_mut().map(change);
    }

    fn get(&self) -> Option<Session> {
        self.session.lock().clone().filter(|session| session.tries < RESUME_TRIES)
    }
}

#[async_trait]
pub trait SessionProtocol: Sync {
    /// Added to every gateway address.
    const QUERY: Option<&'static str> = None;

    /// Where a new session may start.
    async fn address(&self) -> Result<String, ChannelError>;

    /// Any call that shows that the vendor answers.
    async fn probe(&self) -> Result<(), ChannelError> {
        self.address().await.map(drop)
    }

    /// The body of Identify, with its `token`.
    async fn identity(&self) -> Result<Value, ChannelError>;

    /// Names the bot's own user, before any event.
    fn signed_in(&self, _user: &Value) {}

    /// A whole frame, whose `t` names the event.
    async fn event(&self, frame: Value, inbox: &dyn Inbox) -> Result<(), ChannelError>;

    /// What a close code means, if more than "resume".
    async fn closed(&self, code: u16) -> Option<ChannelError>;
}

pub async fn run<G: SessionProtocol>(
    vendor: &G,
    rest: &RestClient,
    resume: &Resume,
    inbox: &dyn Inbox,
) -> Result<Infallible, ChannelError> {
    rest.renew();
    resume.recall(inbox);
    let old = resume.get();
    if let Some(session) = &old {
        vendor.signed_in(&session.user);
    }
    let url = match &old {
        Some(session) => session.url.clone(),
        None => match resume.wait_for_start(rest.clock.uptime()) {
            None => vendor.address().await?,
            wait => return Err(rest.slow_down(wait)),
        },
    };
    let full_url =
        G::QUERY.map_or_else(|| url.clone(), |query| format!("{}/?{query}", url.trim_end_matches('/')));
    let identity = vendor.identity().await?;
    // A session that is resumed after a restart would otherwise begin without any call.
    if old.is_some() && rest.skew().is_none() {
        rest.best_effort("learn the time", vendor.probe()).await;
    }
    let opened = HeartbeatSocket::open(rest, &full_url, CALL_LIMIT).await;
    // If the vendor answers but the session's own server does not, that server is gone.
    if opened.is_err() && old.is_some() && vendor.probe().await.is_ok() {
        resume.change(|session| session.tries += 1);
    }
    let mut socket = opened?;
    // A server may answer heartbeats and yet never start the session.
    let mut up_by = Some(rest.clock.uptime() + CALL_LIMIT);
    loop {
        let heartbeat = || {
            Frame::text(
                json!({"op": HEARTBEAT, "d": resume.session.lock().as_ref().map(|it| it.seq)}).to_string(),
            )
        };
        let frame = match socket.next().await? {
            // It may have been an event, which a resume brings back.
            SocketEvent::Json(frame) if !frame["op"].is_u64() => return Err(rest.malformed()),
            SocketEvent::Json(frame) => frame,
            SocketEvent::Binary(_) | SocketEvent::Pong(_) => continue,
            SocketEvent::HeartbeatDue if up_by.is_some_and(|time| time <= rest.clock.uptime()) => {
                return Err(rest.dropped("no session began"));
            }
            SocketEvent::HeartbeatDue => json!({"op": HEARTBEAT}),
            SocketEvent::Closed(code) => {
                return Err(vendor.closed(code).await.unwrap_or_else(|| socket.closed(code)));
            }
        };
        let data = &frame["d"];
        match frame["op"].as_u64() {
            Some(HELLO) => {
                let every = Duration::from_millis(data["heartbeat_interval"].as_u64().unwrap_or(40_000));
                socket.set_heartbeat_interval(every.mul_f64(0.9), rand::random_range(0.1..1.0));
                resume.change(|session| session.tries += 1);
                let greeting = match &old {
                    Some(Session { id, seq, .. }) => {
                        json!({"op": RESUME, "d": {"token": identity["token"], "session_id": id, "seq": seq}})
                    }
                    None => {
                        resume.count_start(rest.clock.uptime());
                        json!({"op": IDENTIFY, "d": identity})
                    }
                };
                socket.send_json(&greeting).await?;
            }
            Some(HEARTBEAT) => socket.send_heartbeat(heartbeat()).await?,
            Some(RECONNECT) => return Err(rest.dropped("asked to reconnect")),
            Some(INVALID_SESSION) => {
                if data != true {
                    resume.forget();
                }
                return Err(vendor
                    .closed(SESSION_REFUSED)
                    .await
                    .unwrap_or_else(|| rest.dropped("session ended")));
            }
            Some(DISPATCH) => {
                let seq = frame["s"].as_u64().unwrap_or(0);
                let ready = frame["t"] == "READY";
                let id = ready.then(|| rest.required(&data["session_id"])).transpose()?;
                let started = id.map(|id| Session {
                    id,
                    url: data["resume_gateway_url"].as_str().unwrap_or(&url).to_owned(),
                    user: data["user"].clone(),
                    settings: resume.settings.clone(),
                    seq,
                    tries: 0,
                });
                if let Some(session) = &started {
                    vendor.signed_in(&session.user);
                }
                let up = ready || frame["t"] == "RESUMED";
                // The sequence moves only once the event is stored, so a failure brings it back.
                vendor.event(frame, inbox).await?;
                let Some(session) = started.or_else(|| resume.session.lock().clone()) else { continue };
                let session = Session { seq: seq.max(session.seq), tries: 0, ..session };
                let kept = json!(session).to_string();
                let account = session.user["username"].text();
                *resume.session.lock() = Some(session);
                if ready {
                    // A full disk must not break the link that `/stop` arrives on.
                    if let Err(why) = inbox.keep(KEPT, Some(kept)).await {
                        tracing::warn!("{why}");
                    }
                } else {
                    inbox.keep_lazily(KEPT, kept);
                }
                // A long replay is no failure to start.
                up_by = up_by.filter(|_| !up).map(|_| rest.clock.uptime() + CALL_LIMIT);
                if up {
                    inbox.connected(&account);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_of_flapping_stays_within_the_ration_of_sessions() {
        let resume = Resume::of(&[]);
        let tries = (0..86_400).step_by(2).map(Duration::from_secs);
        let allowed = tries.filter(|now| resume.wait_for_start(*now).is_none());
        let starts: Vec<_> = allowed.inspect(|now| resume.count_start(*now)).collect();
        assert!((950..1000).contains(&starts.len()), "{}", starts.len());
        assert_eq!(starts[9], Duration::from_secs(18));
    }
}
