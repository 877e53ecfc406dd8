//! A vendor's end of a WebSocket.

use super::{Vendor, fake::Backend};
use crate::server::{Call, reply};
use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::derive_accept_key,
        protocol::{CloseFrame, Role},
    },
};

pub struct Peer<V> {
    pub backend: Backend<V>,
    socket: WebSocketStream<TokioIo<Upgraded>>,
    /// Once ready: which link this is, and its next event and frame. Only the newest is served.
    ready: Option<(usize, usize, usize)>,
}

pub enum PeerEvent {
    Json(Value),
    Binary(Vec<u8>),
    /// Something that a person did, with its number.
    Event(usize, Value),
}

pub fn accept<V: Vendor, F>(
    backend: Backend<V>,
    call: Call,
    serve: impl FnOnce(Peer<V>) -> F + Send + 'static,
) -> Response
where
    F: Future<Output = Option<()>> + Send,
{
    let key = derive_accept_key(call.header("sec-websocket-key").as_bytes());
    let Some(upgrade) = call.upgrade else { return reply(426, json!({})) };
    tokio::spawn(async move {
        let socket =
            WebSocketStream::from_raw_socket(TokioIo::new(upgrade.await.ok()?), Role::Server, None).await;
        serve(Peer { backend, socket, ready: None }).await
    });
    let headers = [("connection", "Upgrade"), ("upgrade", "websocket"), ("sec-websocket-accept", &key)];
    (StatusCode::SWITCHING_PROTOCOLS, headers).into_response()
}

impl<V: Vendor> Peer<V> {
    /// Starts delivering from event `from`; with none, what came before is lost.
    pub fn ready(&mut self, from: Option<usize>) {
        self.ready = Some(self.backend.state.change(|state| {
            state.links += 1;
            (state.links, from.unwrap_or(state.events.len()), state.frames.len())
        }));
    }

    pub fn taken(&self, number: usize) {
        self.backend.state.change(|state| {
            state.taken = state.taken.max(number + 1);
            state.passed.insert(number);
        });
    }

    pub async fn send(&mut self, message: Message) -> Option<()> {
        self.socket.send(message).await.ok()
    }

    pub async fn send_json(&mut self, frame: Value) -> Option<()> {
        self.send(Message::text(frame.to_string())).await
    }

    pub async fn close(&mut self, code: u16) -> Option<()> {
        self.send(Message::Close(Some(CloseFrame { code: code.into(), reason: "".into() }))).await
    }

    /// `None` once the socket has closed.
    pub async fn next_event(&mut self) -> Option<PeerEvent> {
        loop {
            let ready = self.ready;
            let due = self.backend.state.when(|state| {
                let (_, event, frame) = ready.filter(|ready| ready.0 == state.links)?;
                state.frames.get(frame).cloned().map(Err).or_else(|| state.events.get(event).cloned().map(Ok))
            });
            let due = tokio::select! {
                due = due => due,
                heard = self.socket.next() => match heard?.ok()? {
                    Message::Text(text) => return Some(PeerEvent::Json(serde_json::from_str(&text).ok()?)),
                    Message::Binary(bytes) => return Some(PeerEvent::Binary(bytes.into())),
                    _ => continue,
                },
            };
            let (_, next_event, next_frame) = self.ready.as_mut()?;
            match due {
                Ok(event) => {
                    *next_event += 1;
                    return Some(PeerEvent::Event(*next_event - 1, event));
                }
                Err(frame) => {
                    *next_frame += 1;
                    self.send(frame).await?;
                }
            }
        }
    }

    async fn dispatch(&mut self, number: usize, mut event: Value) -> Option<()> {
        (event["op"], event["s"]) = (0.into(), (number + 2).into());
        self.send_json(event).await?;
        self.taken(number);
        Some(())
    }

    /// The gateway of numbered operations that Discord and QQ share. `check_login` gives the close code
    /// for a greeting that is not in order. An event's sequence is its number plus two.
    pub async fn serve_gateway(
        mut self,
        ready: Value,
        resumed: Value,
        check_login: impl Fn(&Value) -> Option<u16>,
    ) -> Option<()> {
        self.send_json(json!({"op": 10, "d": {"heartbeat_interval": 41_250}, "s": null, "t": null})).await?;
        loop {
            let frame = match self.next_event().await? {
                PeerEvent::Event(number, event) => {
                    self.dispatch(number, event).await?;
                    continue;
                }
                PeerEvent::Json(frame) => frame,
                PeerEvent::Binary(_) => return self.close(4002).await,
            };
            match (frame["op"].as_u64(), check_login(&frame)) {
                (Some(1), _) => self.send_json(json!({"op": 11})).await?,
                (_, Some(code)) => return self.close(code).await,
                (Some(2), _) => {
                    self.backend.state.change(|state| state.calls.push("IDENTIFY".into()));
                    self.ready(None);
                    let seq = self.ready?.1 + 1;
                    self.send_json(json!({"op": 0, "t": "READY", "s": seq, "d": ready})).await?;
                }
                (Some(6), _) if frame["d"]["session_id"] == ready["session_id"] => {
                    let seq = crate::server::number(&frame["d"]["seq"]);
                    self.ready(None);
                    // What was missed comes first.
                    let end = self.ready?.1;
                    for number in seq.saturating_sub(1)..end {
                        self.dispatch(number, self.backend.state.read(|state| state.events[number].clone()))
                            .await?;
                    }
                    self.send_json(json!({"op": 0, "t": "RESUMED", "s": end + 1, "d": resumed})).await?;
                }
                (Some(6), _) => self.send_json(json!({"op": 9, "d": false})).await?,
                _ => return self.close(4001).await,
            }
        }
    }
}
