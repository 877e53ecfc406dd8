//! The wire between the core and the Java host. Both come from one build, so it has no versions.
//!
//! A frame is one line of JSON, and from the host perhaps bytes behind it (a tree, a picture):
//!
//! | to the host | from the host |
//! |---|---|
//! | `{"id": 7, "op": "tree", "lane": "read", "args": {…}}` | `{"id": 7, "body": …}` or `{"id": 7, "error": "stale"}` |
//! | `{"id": 7, "cancel": true}`: skip it unless it has begun | `{"event": "alarm", "body": {…}}` |
//!
//! A new request is an [`Op`] here and a `bridge.onQuery` or `bridge.onCommand` in Java. A new event is
//! a `bridge.report` in Java and a [`Bridge::on`] here.

use crate::{HostError, on_drop::OnDrop};
use bytes::Bytes;
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{collections::HashMap, sync::Arc, time::Duration};
use tapline_base::Clock;
use tokio::sync::{mpsc, oneshot, watch};

/// The host hands each request on at once, so this fills only if it has stopped polling.
const QUEUE: usize = 256;

/// A kind of request.
#[derive(Clone, Copy)]
pub struct Op {
    name: &'static str,
    lane: &'static str,
    limit: Duration,
}

impl Op {
    /// Each lane is a thread of the host's, which carries out its requests in order. `main` is
    /// Android's main thread.
    pub const fn new(name: &'static str, lane: &'static str) -> Self {
        Self { name, lane, limit: Duration::from_secs(15) }
    }

    /// With more time than the usual 15 s.
    pub const fn longer_by(self, more: Duration) -> Self {
        Self { limit: self.limit.saturating_add(more), ..self }
    }
}

type Reply = Result<(Value, Bytes), HostError>;
type Listener = Arc<dyn Fn(&Value) + Send + Sync>;

#[derive(Clone)]
pub struct Bridge {
    clock: Clock,
    state: Arc<Mutex<State>>,
}

struct State {
    /// `None` once closed.
    requests: Option<mpsc::Sender<Vec<u8>>>,
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<Reply>>,
    listeners: Vec<(&'static str, Listener)>,
}

#[derive(Deserialize)]
struct FrameHeader {
    #[serde(default)]
    id: u64,
    event: Option<String>,
    error: Option<HostError>,
    #[serde(default)]
    body: Value,
}

impl Bridge {
    /// The host polls the receiver.
    pub fn new(clock: Clock) -> (Self, mpsc::Receiver<Vec<u8>>) {
        let (requests, polled) = mpsc::channel(QUEUE);
        let state =
            State { requests: Some(requests), last_id: 0, waiting: HashMap::new(), listeners: Vec::new() };
        (Self { clock, state: Arc::new(Mutex::new(state)) }, polled)
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Dropping the future withdraws the request, unless the host has begun it.
    pub async fn ask<T: DeserializeOwned>(&self, op: Op, args: Value) -> Result<T, HostError> {
        Ok(self.ask_for_bytes(op, args).await?.0)
    }

    pub async fn ask_for_bytes<T: DeserializeOwned>(
        &self,
        op: Op,
        args: Value,
    ) -> Result<(T, Bytes), HostError> {
        let (answer, answered) = oneshot::channel();
        let _asked = PendingRequest { bridge: self, id: self.send(op, args, Some(answer))? };
        let reply = self.clock.timeout(op.limit, answered).await.map_err(|_| HostError::Late)?;
        let (body, attachment) = reply.map_err(|_| HostError::Closed)??;
        Ok((T::deserialize(body).map_err(|error| HostError::Threw(error.to_string()))?, attachment))
    }

    /// A request whose outcome changes nothing for the caller.
    pub fn tell(&self, op: Op, args: Value) {
        if let Err(error) = self.send(op, args, None) {
            tracing::debug!(op = op.name, ?error, "not sent to the host");
        }
    }

    /// Undoes a request however its caller ends, cancellation included.
    pub(crate) fn tell_on_drop(&self, op: Op, args: Value) -> OnDrop {
        let bridge = self.clone();
        OnDrop::new(move || bridge.tell(op, args.clone()))
    }

    /// The listener runs on the host's thread, perhaps the main one, so it must not wait.
    pub fn on<T: DeserializeOwned>(&self, event: &'static str, listener: impl Fn(T) + Send + Sync + 'static) {
        let typed = move |body: &Value| match T::deserialize(body) {
            Ok(body) => listener(body),
            Err(error) => tracing::error!(event, %error, "an event could not be read"),
        };
        self.state.lock().listeners.push((event, Arc::new(typed)));
    }

    /// Ticks at each such event. Listeners stay for good, so call it once and clone the result.
    pub fn ticks(&self, event: &'static str) -> watch::Receiver<()> {
        let (tick, ticks) = watch::channel(());
        self.on(event, move |_: serde::de::IgnoredAny| tick.send_replace(()));
        ticks
    }

    /// Keeps such events for a task to take, and drops those that find 32 waiting.
    pub fn queue<T: DeserializeOwned + Send + 'static>(&self, event: &'static str) -> mpsc::Receiver<T> {
        let (keep, kept) = mpsc::channel(32);
        self.on(event, move |body| {
            if let Err(error) = keep.try_send(body) {
                tracing::warn!(event, %error, "an event was dropped");
            }
        });
        kept
    }

    /// Takes a frame from the host.
    pub fn push(&self, frame: Bytes) {
        let end = frame.iter().position(|byte| *byte == b'\n').map_or(frame.len(), |at| at + 1);
        let head: FrameHeader = match serde_json::from_slice(&frame[..end]) {
            Ok(head) => head,
            Err(error) => return tracing::error!(%error, "a frame could not be read"),
        };
        if let Some(event) = head.event {
            let listeners: Vec<_> =
                self.state.lock().listeners.iter().filter(|(name, _)| *name == event).cloned().collect();
            listeners.iter().for_each(|(_, listener)| listener(&head.body));
        } else if let Some(answer) = self.state.lock().waiting.remove(&head.id) {
            answer.send(head.error.map_or_else(|| Ok((head.body, frame.slice(end..))), Err)).ok();
        }
    }

    /// Fails all requests, and ends the host's polling.
    pub fn close(&self) {
        let mut state = self.state.lock();
        state.requests = None;
        state.waiting.clear();
        state.listeners.clear();
    }

    fn send(&self, op: Op, args: Value, answer: Option<oneshot::Sender<Reply>>) -> Result<u64, HostError> {
        let mut state = self.state.lock();
        state.last_id += 1;
        let id = state.last_id;
        state.queue(&json!({"id": id, "op": op.name, "lane": op.lane, "args": args}))?;
        state.waiting.extend(answer.map(|answer| (id, answer)));
        Ok(id)
    }
}

impl State {
    fn queue(&self, frame: &Value) -> Result<(), HostError> {
        let requests = self.requests.as_ref().ok_or(HostError::Closed)?;
        requests.try_send(frame.to_string().into_bytes()).map_err(|_| HostError::Late)
    }
}

/// A tap that was stopped, or given up on, must not happen later.
struct PendingRequest<'a> {
    bridge: &'a Bridge,
    id: u64,
}

impl Drop for PendingRequest<'_> {
    fn drop(&mut self) {
        let mut state = self.bridge.state.lock();
        if state.waiting.remove(&self.id).is_some() {
            state.queue(&json!({"id": self.id, "cancel": true})).ok();
        }
    }
}
