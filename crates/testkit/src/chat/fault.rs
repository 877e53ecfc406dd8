//! The ways in which a vendor, or something before it, fails to answer.

use super::{Vendor, fake::Backend, peer};
use crate::server::Call;
use axum::{
    body::{Body, Bytes},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use std::convert::Infallible;
use tokio_tungstenite::tungstenite::{
    Message,
    protocol::frame::{
        Frame,
        coding::{Data, OpCode},
    },
};

/// What comes in place of the answer. The call itself takes no effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Silence,
    /// Silence after the first bytes of a body, or after a WebSocket has opened.
    Stall,
    /// HTML with this status.
    Page(u16),
    /// This body, as JSON with status 200.
    Json(&'static str),
    /// A body of no announced length that never ends.
    Endless,
}

/// What comes down an open WebSocket.
#[derive(Clone, Copy, Debug)]
pub enum BadFrame {
    CutJson,
    Bytes,
    /// Of a kind that WebSocket does not have.
    Unknown,
    Huge,
}

impl Fault {
    pub(super) async fn play<V: Vendor>(self, backend: Backend<V>, call: Call) -> Response {
        let chunk = |bytes| Ok::<_, Infallible>(Bytes::from_static(bytes));
        match self {
            Self::Silence => std::future::pending().await,
            Self::Stall if call.upgrade.is_some() => {
                peer::accept(backend, call, async |_held| std::future::pending().await)
            }
            Self::Stall => {
                Body::from_stream(stream::iter([chunk(b"{\"ok\":")]).chain(stream::pending())).into_response()
            }
            Self::Page(status) => {
                let status = StatusCode::from_u16(status).expect("a status");
                (status, [("content-type", "text/html")], "<html><h1>Oops</h1></html>").into_response()
            }
            Self::Json(body) => ([("content-type", "application/json")], body).into_response(),
            Self::Endless => Body::from_stream(stream::repeat(chunk(&[b' '; 1 << 16]))).into_response(),
        }
    }
}

impl From<BadFrame> for Message {
    fn from(frame: BadFrame) -> Self {
        match frame {
            BadFrame::CutJson => Self::text(r#"{"op":0,"type":"task","d":{"id"#),
            BadFrame::Bytes => Self::binary(vec![0xff; 9]),
            BadFrame::Unknown => Self::Frame(Frame::message("?", OpCode::Data(Data::Reserved(3)), true)),
            BadFrame::Huge => Self::text(" ".repeat(5 << 20)),
        }
    }
}
