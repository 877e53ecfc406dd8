//! A WebSocket that notices when it has died.

use super::{CALL_LIMIT, RestClient, TRANSFER_LIMIT};
use crate::ChannelError;
use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use std::time::Duration;
use tapline_base::Secret;
use tapline_net::{Frame, Socket, SocketError, cause};

/// How long the server may take to answer a heartbeat.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(20);
const ABNORMAL_CLOSE: u16 = 1006;

pub struct HeartbeatSocket<'a> {
    rest: &'a RestClient,
    socket: Socket,
    every: Duration,
    next_heartbeat: Duration,
    /// Set by a heartbeat, and cleared by any frame.
    dead_at: Option<Duration>,
}

pub enum SocketEvent {
    /// Null if the text was not JSON.
    Json(Value),
    Binary(Bytes),
    Pong(Bytes),
    /// Time for [`HeartbeatSocket::send_heartbeat`].
    HeartbeatDue,
    Closed(u16),
}

impl<'a> HeartbeatSocket<'a> {
    pub async fn open(rest: &'a RestClient, url: &str, every: Duration) -> Result<Self, ChannelError> {
        Self::open_with(rest, url, &Secret::default(), every, |_| None).await
    }

    /// `explain` may put a refusal's HTTP status in the vendor's own terms.
    pub async fn open_with(
        rest: &'a RestClient,
        url: &str,
        bearer: &Secret,
        every: Duration,
        explain: impl Fn(u16) -> Option<ChannelError>,
    ) -> Result<Self, ChannelError> {
        match rest.within(CALL_LIMIT, rest.route.websocket(url, bearer)).await? {
            Ok(socket) => {
                Ok(Self { rest, socket, every, next_heartbeat: rest.clock.uptime() + every, dead_at: None })
            }
            Err(SocketError::Unreachable(cause)) => Err(rest.unreachable(&cause)),
            Err(SocketError::Refused(status)) => {
                Err(explain(status).unwrap_or_else(|| rest.bad_response(&format!("HTTP {status}"))))
            }
        }
    }

    /// The server's rate, from the next beat on; that one comes after the share `first` of it.
    pub fn set_heartbeat_interval(&mut self, every: Duration, first: f64) {
        self.every = every.clamp(Duration::from_millis(100), Duration::from_secs(600));
        self.next_heartbeat = self.rest.clock.uptime() + self.every.mul_f64(first);
    }

    pub async fn send_heartbeat(&mut self, frame: Frame) -> Result<(), ChannelError> {
        self.send(frame).await?;
        let now = self.rest.clock.uptime();
        self.next_heartbeat = now + self.every;
        self.dead_at.get_or_insert(now + HEARTBEAT_TIMEOUT);
        Ok(())
    }

    pub async fn ping(&mut self) -> Result<(), ChannelError> {
        self.send_heartbeat(Frame::Ping(Bytes::new())).await
    }

    pub async fn send(&mut self, frame: Frame) -> Result<(), ChannelError> {
        let limit = if frame.len() > 64 << 10 { TRANSFER_LIMIT } else { CALL_LIMIT };
        self.rest
            .within(limit, self.socket.send(frame))
            .await?
            .map_err(|error| self.rest.dropped(&cause(&error)))
    }

    pub async fn send_json(&mut self, frame: &Value) -> Result<(), ChannelError> {
        self.send(Frame::text(frame.to_string())).await
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Result<SocketEvent, ChannelError> {
        loop {
            let wake = self.dead_at.map_or(self.next_heartbeat, |dead_at| dead_at.min(self.next_heartbeat));
            let frame = tokio::select! {
                // What arrived while we were busy or asleep counts before any deadline does.
                biased;
                frame = self.socket.next() => frame,
                () = self.rest.clock.sleep_until(wake) => {
                    return if self.dead_at == Some(wake) { Err(self.rest.dropped("no answer")) } else { Ok(SocketEvent::HeartbeatDue) };
                }
            };
            self.dead_at = None;
            return Ok(match frame {
                Some(Ok(Frame::Text(text))) => {
                    SocketEvent::Json(tapline_net::json::parse(&text).unwrap_or_default())
                }
                Some(Ok(Frame::Binary(bytes))) => SocketEvent::Binary(bytes),
                Some(Ok(Frame::Pong(bytes))) => SocketEvent::Pong(bytes),
                Some(Ok(Frame::Close(Some(close)))) => SocketEvent::Closed(close.code.into()),
                Some(Ok(Frame::Close(None))) | None => SocketEvent::Closed(ABNORMAL_CLOSE),
                Some(Ok(_)) => continue,
                Some(Err(error)) => return Err(self.rest.dropped(&cause(&error))),
            });
        }
    }

    pub fn closed(&self, code: u16) -> ChannelError {
        self.rest.dropped(&format!("code {code}"))
    }
}
