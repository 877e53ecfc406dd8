//! A page's WebSocket, as two queues. It ends with its listener, like any other connection.

use super::{ApiError, listener::Tenure};
use crate::Console;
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
const WAITING: usize = 64;

/// Dropping `to_page` closes the socket, once all is sent.
pub struct PageSocket<T> {
    /// Ends when the page has gone, or has sent what is no `T`.
    pub from_page: mpsc::Receiver<FromPage<T>>,
    pub to_page: mpsc::Sender<Value>,
}

pub enum FromPage<T> {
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
        let (Some(key), Some(tenure)) = (key, request.extensions_mut().remove::<Tenure>()) else {
            return Err(
                words!("This address takes only a WebSocket.", "这个地址只接受 WebSocket 连接。").into()
            );
        };
        let upgraded = hyper::upgrade::on(request);
        self.spawn(async move {
            let Ok(stream) = upgraded.await else { return };
            let ((heard, from_page), (to_page, told)) = (mpsc::channel(WAITING), mpsc::channel(WAITING));
            let both =
                async { tokio::join!(carry(stream, heard, told), serve(PageSocket { from_page, to_page })) };
            tenure.closed.run_until_cancelled(both).await;
            drop(tenure.place);
        });
        let headers = [("connection", "upgrade"), ("upgrade", "websocket"), ("sec-websocket-accept", &key)];
        Ok((StatusCode::SWITCHING_PROTOCOLS, headers).into_response())
    }
}

async fn carry<T: DeserializeOwned>(
    stream: Upgraded,
    heard: mpsc::Sender<FromPage<T>>,
    mut told: mpsc::Receiver<Value>,
) {
    let limit = Some(MESSAGE_BYTES);
    let limits =
        WebSocketConfig::default().read_buffer_size(8 << 10).max_message_size(limit).max_frame_size(limit);
    let socket = WebSocketStream::from_raw_socket(TokioIo::new(stream), Role::Server, Some(limits)).await;
    let (mut out, mut messages) = socket.split();
    let reading = async {
        loop {
            let message = match messages.next().await?.ok()? {
                Message::Text(text) => FromPage::Json(serde_json::from_str(&text).ok()?),
                Message::Binary(bytes) => FromPage::Bytes(bytes),
                Message::Close(_) => return Some(()),
                _ => continue,
            };
            heard.send(message).await.ok();
        }
    };
    let writing = async {
        while let Some(news) = told.recv().await {
            out.send(Message::text(news.to_string())).await.ok()?;
        }
        out.close().await.ok()
    };
    tokio::select! {
        _ = reading => {}
        _ = writing => {}
    }
}
