//! A page's WebSocket, as two queues. It ends with its listener, or when its browser is signed out.

use super::{ApiError, listener::ConnectionSlot};
use crate::{Console, sign_in::SignedIn};
use axum::{
    body::Bytes,
    extract::Request,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tapline_base::words;
use tokio::sync::mpsc;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::derive_accept_key,
        protocol::{Role, WebSocketConfig},
    },
};

const MESSAGE_BYTES: usize = 64 << 10;
const QUEUED_MESSAGES: usize = 64;

/// Dropping `to_page` closes the socket, once all is sent.
pub struct PageSocket<T> {
    /// Ends when the page has gone, or has sent what is no `T`.
    pub from_page: mpsc::Receiver<SocketMessage<T>>,
    pub to_page: mpsc::Sender<Value>,
}

pub enum SocketMessage<T> {
    Json(T),
    Bytes(Bytes),
}

impl Console {
    pub fn upgrade<T, F>(
        &self,
        mut request: Request,
        serve: impl FnOnce(PageSocket<T>) -> F + Send + 'static,
    ) -> Result<Response, ApiError>
    where
        T: DeserializeOwned + Send + 'static,
        F: Future<Output = ()> + Send,
    {
        let key =
            request.headers().get(header::SEC_WEBSOCKET_KEY).map(|key| derive_accept_key(key.as_bytes()));
        let (Some(key), Some(slot)) = (key, request.extensions_mut().remove::<ConnectionSlot>()) else {
            return Err(
                words!("This address takes only a WebSocket.", "这个地址只接受 WebSocket 连接。").into()
            );
        };
        let session = request.extensions_mut().remove::<SignedIn>();
        let signed_out = session.map(|session| session.ended).unwrap_or_default();
        let upgraded = hyper::upgrade::on(request);
        self.spawn(async move {
            let Ok(stream) = upgraded.await else { return };
            let (incoming, from_page) = mpsc::channel(QUEUED_MESSAGES);
            let (to_page, outgoing) = mpsc::channel(QUEUED_MESSAGES);
            let both = async {
                tokio::join!(relay(stream, incoming, outgoing), serve(PageSocket { from_page, to_page }))
            };
            slot.closed.run_until_cancelled(signed_out.run_until_cancelled(both)).await;
            drop(slot.permit);
        });
        let headers = [("connection", "upgrade"), ("upgrade", "websocket"), ("sec-websocket-accept", &key)];
        Ok((StatusCode::SWITCHING_PROTOCOLS, headers).into_response())
    }
}

async fn relay<T: DeserializeOwned>(
    stream: Upgraded,
    incoming: mpsc::Sender<SocketMessage<T>>,
    mut outgoing: mpsc::Receiver<Value>,
) {
    let limit = Some(MESSAGE_BYTES);
    let limits =
        WebSocketConfig::default().read_buffer_size(8 << 10).max_message_size(limit).max_frame_size(limit);
    let socket = WebSocketStream::from_raw_socket(TokioIo::new(stream), Role::Server, Some(limits)).await;
    let (mut out, mut messages) = socket.split();
    let reading = async {
        loop {
            let message = match messages.next().await?.ok()? {
                Message::Text(text) => SocketMessage::Json(serde_json::from_str(&text).ok()?),
                Message::Binary(bytes) => SocketMessage::Bytes(bytes),
                Message::Close(_) => return Some(()),
                _ => continue,
            };
            incoming.send(message).await.ok();
        }
    };
    let writing = async {
        while let Some(message) = outgoing.recv().await {
            out.send(Message::text(message.to_string())).await.ok()?;
        }
        out.close().await.ok()
    };
    tokio::select! {
        _ = reading => {}
        _ = writing => {}
    }
}
