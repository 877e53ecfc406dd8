//! What all the fake vendors have in common.

use super::{BadFrame, Fault, Media, Sent, Transcript, UserMessage};
use crate::server::{Call, Server, Shared, now, reply};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use std::{
    collections::{HashMap, HashSet},
    ops::Deref,
};
use tokio_tungstenite::tungstenite::{Message, protocol::CloseFrame};

/// One vendor's protocol; the type itself is whatever more it must remember.
pub trait Vendor: Default + Send + Sync + 'static {
    /// Its section in `channels.toml`.
    const NAME: &str;
    /// The credential that must reach no log.
    const SECRET: &str;
    /// A valid id for a group, if it has groups.
    const GROUP: Option<&str>;
    /// It takes this many messages in this many milliseconds.
    const RATE: (usize, u64);

    fn config(url: &str) -> Value;
    fn message(backend: &Backend<Self>, id: usize, user: i64, said: &UserMessage) -> Value;
    fn press(backend: &Backend<Self>, id: usize, user: i64, on: &Sent, data: &str) -> Value;
    fn answer(backend: Backend<Self>, call: Call) -> impl Future<Output = Response> + Send;
}

/// A running vendor. It derefs to its [`Transcript`]:
/// `telegram.say(7, "open Settings"); telegram.wait_text(7, "Opened").await;`
pub struct Fake<V> {
    server: Server,
    pub(super) backend: Backend<V>,
}

pub struct Backend<V> {
    pub(super) state: Shared<State<V>>,
    pub(super) transcript: Transcript,
}

#[derive(Default)]
pub struct State<V> {
    pub vendor: V,
    /// The address by which the bot last came, which differs behind a proxy.
    pub origin: String,
    /// All that people have done, in the vendor's form, and how many of those the bot has taken.
    pub events: Vec<Value>,
    pub taken: usize,
    /// Those that a socket's bot acknowledged, or was handed where the protocol has no receipts.
    pub passed: HashSet<usize>,
    /// Frames for the newest socket.
    pub frames: Vec<Message>,
    /// Sockets that became ready, or long polls.
    pub links: usize,
    pub calls: Vec<String>,
    /// The events whose messages the bot has deleted.
    pub deleted: HashSet<usize>,
    files: Vec<Media>,
    token: usize,
    throttle: bool,
    /// While the rate is enforced: when each message came, and how many came too fast.
    rate: Option<(Vec<u64>, usize)>,
    /// The fault for calls that have this in their method and path, and how many it has hit.
    fault: Option<(String, Fault)>,
    faults: usize,
    typing: HashMap<String, usize>,
    /// The messages made under each idempotency key.
    keys: HashMap<String, usize>,
}

impl<V: Vendor> Fake<V> {
    pub async fn start() -> Self {
        let backend = Backend::<V> { state: Shared::default(), transcript: Transcript::default() };
        let served = backend.clone();
        let server = Server::start(move |call: Call| {
            let fault = served.state.change(|state| {
                let named = format!("{} {}", call.method, call.path);
                let fault = state.fault.as_ref().filter(|(part, _)| named.contains(part)).map(|it| it.1);
                state.faults += usize::from(fault.is_some());
                state.origin = format!("http://{}", call.header("host"));
                state.calls.push(named);
                fault
            });
            let backend = served.clone();
            async move {
                match fault {
                    Some(fault) => fault.play(backend, call).await,
                    None => V::answer(backend, call).await,
                }
            }
        });
        let server = server.await;
        backend.state.change(|state| state.origin.clone_from(&server.url));
        Self { server, backend }
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Its section of `channels.toml`; more keys, such as `owners`, may follow.
    pub fn config(&self) -> String {
        let keys = V::config(self.url());
        let lines = keys.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {value}\n"));
        format!("[{}]\n{}", V::NAME, lines.collect::<String>())
    }

    /// Returns a number for [`redeliver`](Self::redeliver).
    pub fn say(&self, user: i64, said: impl Into<UserMessage>) -> usize {
        self.add_event(V::message(&self.backend, self.next_id(), user, &said.into()))
    }

    pub fn press(&self, user: i64, on: &Sent, label: &str) {
        let button = on.buttons.iter().find(|button| button.label == label);
        let button = button.unwrap_or_else(|| panic!("no button {label:?} on {on:?}"));
        self.add_event(V::press(&self.backend, self.next_id(), user, on, &button.data));
    }

    /// Delivers a message a second time.
    pub fn redeliver(&self, number: usize) {
        self.add_event(self.backend.state.read(|state| state.events[number].clone()));
    }

    /// Delivers a message after `modify` has changed the vendor's form of it.
    pub fn say_modified(&self, user: i64, said: impl Into<UserMessage>, modify: impl FnOnce(&mut Value)) {
        let mut event = V::message(&self.backend, self.next_id(), user, &said.into());
        modify(&mut event);
        self.add_event(event);
    }

    pub(super) fn add_event(&self, event: Value) -> usize {
        self.backend.state.change(|state| {
            state.events.push(event);
            state.events.len() - 1
        })
    }

    fn next_id(&self) -> usize {
        self.backend.state.read(|state| state.events.len())
    }

    /// Sends any text down the bot's socket.
    pub fn send_frame(&self, frame: impl ToString) {
        self.backend.state.change(|state| state.frames.push(Message::text(frame.to_string())));
    }

    pub fn send_bad_frame(&self, frame: BadFrame) {
        self.backend.state.change(|state| state.frames.push(frame.into()));
    }

    /// Until [`recover`](Self::recover), this fault hits every call with `part` in its method and path.
    pub fn inject_fault(&self, part: &str, fault: Fault) {
        self.backend.state.change(|state| state.fault = Some((part.into(), fault)));
    }

    /// Returns how many calls a fault has hit.
    pub fn recover(&self) -> usize {
        self.backend.state.change(|state| {
            state.fault = None;
            state.faults
        })
    }

    pub async fn wait_fault(&self) {
        self.backend.state.soon(|state| (state.faults > 0).then_some(())).await.expect("no such call came");
    }

    /// How often this chat was shown "typing".
    pub fn typing(&self, chat: impl ToString) -> usize {
        self.backend.state.read(|state| state.typing.get(&chat.to_string()).copied().unwrap_or(0))
    }

    pub async fn wait_typing(&self, chat: impl ToString, times: usize) {
        let shown = |state: &State<V>| (*state.typing.get(&chat.to_string())? >= times).then_some(());
        self.backend.state.soon(shown).await.expect("no typing was shown");
    }

    pub fn close_socket(&self, code: u16) {
        let close = Message::Close(Some(CloseFrame { code: code.into(), reason: "".into() }));
        self.backend.state.change(|state| state.frames.push(close));
    }

    /// The access token dies before its time.
    pub fn expire_token(&self) {
        self.backend.state.change(|state| state.token += 1);
    }

    /// The next text is refused as too fast, in the vendor's way.
    pub fn throttle_next(&self) {
        self.backend.state.change(|state| state.throttle = true);
    }

    /// Off at first, since a bot whose clock skips ahead could not keep to it.
    pub fn enforce_rate(&self) {
        self.backend.state.change(|state| state.rate = Some(Default::default()));
    }

    /// How many messages have been refused for that.
    pub fn too_fast(&self) -> usize {
        self.backend.state.read(|state| state.rate.as_ref().map_or(0, |rate| rate.1))
    }

    /// How many calls so far had `part` in their method and path.
    pub fn calls(&self, part: &str) -> usize {
        self.backend.state.read(|state| state.calls.iter().filter(|call| call.contains(part)).count())
    }

    /// How many sockets have become ready, or long polls begun.
    pub fn links(&self) -> usize {
        self.backend.state.read(|state| state.links)
    }

    /// Waits until there have been more [`links`](Self::links) than `before`. Some vendors keep
    /// nothing for a bot that is away.
    pub async fn wait_link(&self, before: usize) {
        self.backend
            .state
            .soon(|state| (state.links > before).then_some(()))
            .await
            .expect("the bot did not connect");
    }

    /// Whether the bot has deleted the message for which [`say`](Self::say) gave this number.
    pub fn is_deleted(&self, number: usize) -> bool {
        self.backend.state.read(|state| state.deleted.contains(&number))
    }

    /// Whether a socket vendor counts this message as delivered.
    pub fn has_passed(&self, number: usize) -> bool {
        self.backend.state.read(|state| state.passed.contains(&number))
    }

    /// Waits until the bot is connected and has taken everything so far.
    pub async fn wait_taken(&self) {
        let taken = |state: &State<V>| (state.links > 0 && state.taken == state.events.len()).then_some(());
        self.backend.state.soon(taken).await.expect("the bot did not take its messages");
    }
}

impl<V> Deref for Fake<V> {
    type Target = Transcript;

    fn deref(&self) -> &Transcript {
        &self.backend.transcript
    }
}

impl<V> Clone for Backend<V> {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), transcript: self.transcript.clone() }
    }
}

impl<V: Vendor> Backend<V> {
    /// Counts a message, unless it comes too fast.
    pub(super) fn throttled(&self) -> bool {
        let full = self.full_for().is_some();
        self.state.change(|state| {
            match &mut state.rate {
                Some((_, refused)) if full => *refused += 1,
                Some((times, _)) => times.push(now()),
                None => {}
            }
            std::mem::take(&mut state.throttle) || full
        })
    }

    /// The milliseconds until the rate has room again, if it has none.
    pub(super) fn full_for(&self) -> Option<u64> {
        let (count, window) = V::RATE;
        let oldest = self.state.read(|state| state.rate.as_ref()?.0.iter().nth_back(count - 1).copied())?;
        (oldest + window).checked_sub(now())
    }

    pub(super) fn vendor<R>(&self, change: impl FnOnce(&mut V) -> R) -> R {
        self.state.change(|state| change(&mut state.vendor))
    }

    pub(super) fn url(&self, path: &str) -> String {
        self.state.read(|state| format!("{}{path}", state.origin))
    }

    pub(super) fn socket_url(&self, path: &str) -> String {
        self.url(path).replacen("http", "ws", 1)
    }

    pub(super) fn token(&self) -> String {
        self.state.read(|state| format!("access-token-{}", state.token))
    }

    pub(super) fn show_typing(&self, chat: &str) {
        self.state.change(|state| *state.typing.entry(chat.into()).or_default() += 1);
    }

    pub(super) fn store(&self, media: Media) -> usize {
        self.state.change(|state| {
            state.files.push(media);
            state.files.len() - 1
        })
    }

    pub(super) fn stored(&self, number: &str) -> Option<Media> {
        self.state.read(|state| state.files.get(number.parse::<usize>().ok()?).cloned())
    }

    pub(super) fn download(&self, number: &str) -> Response {
        self.stored(number)
            .map_or_else(|| reply(404, json!({})), |media| media.bytes().to_vec().into_response())
    }

    /// Adds a message, unless one was already made under this `key`.
    pub(super) fn add_once(&self, key: &str, chat: &str, sent: Sent) -> usize {
        let earlier = self.state.read(|state| state.keys.get(key).copied().filter(|_| !key.is_empty()));
        let id = earlier.unwrap_or_else(|| self.transcript.add(chat, sent));
        self.state.change(|state| state.keys.insert(key.into(), id));
        id
    }
}
