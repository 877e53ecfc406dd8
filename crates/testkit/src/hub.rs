//! A model hub: it sends a file's reader on to its storage, which honours ranges.

use crate::server::{Call, Server, Shared};
use axum::{
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use std::{collections::BTreeMap, io};

pub struct FakeHub {
    server: Server,
    state: Shared<State>,
}

#[derive(Default)]
struct State {
    files: BTreeMap<String, Vec<u8>>,
    faults: HubFaults,
    starts: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct HubFaults {
    /// Each answer breaks off after this many bytes.
    pub breaks_after: Option<usize>,
    /// Nothing from this offset on is served.
    pub down_from: Option<usize>,
    pub ignores_ranges: bool,
}

impl FakeHub {
    pub async fn start() -> Self {
        let state = Shared::<State>::default();
        let served = state.clone();
        let server =
            Server::start(move |call| std::future::ready(served.change(|state| state.answer(&call))));
        Self { server: server.await, state }
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    pub fn put(&self, path: &str, content: Vec<u8>) {
        self.state.change(|state| state.files.insert(format!("/{path}"), content));
    }

    pub fn set_faults(&self, faults: HubFaults) {
        self.state.change(|state| state.faults = faults);
    }

    /// The offset that each download began at.
    pub fn starts(&self) -> Vec<usize> {
        self.state.read(|state| state.starts.clone())
    }
}

impl State {
    fn answer(&mut self, call: &Call) -> Response {
        let Some(path) = call.path.strip_prefix("/storage") else {
            return Redirect::temporary(&format!("/storage{}", call.path)).into_response();
        };
        let Some(file) = self.files.get(path) else { return StatusCode::NOT_FOUND.into_response() };
        let range = call.header("range").strip_prefix("bytes=").filter(|_| !self.faults.ignores_ranges);
        let asked: Option<usize> = range.and_then(|range| range.strip_suffix('-')?.parse().ok());
        let start = asked.unwrap_or(0);
        if start >= file.len() {
            return StatusCode::RANGE_NOT_SATISFIABLE.into_response();
        }
        if self.faults.down_from.is_some_and(|offset| start >= offset) {
            return StatusCode::BAD_GATEWAY.into_response();
        }
        self.starts.push(start);
        let body = body(&file[start..], self.faults.breaks_after);
        let range = format!("bytes {start}-{}/{}", file.len() - 1, file.len());
        match asked {
            Some(_) => (StatusCode::PARTIAL_CONTENT, [(header::CONTENT_RANGE, range)], body).into_response(),
            None => body.into_response(),
        }
    }
}

fn body(content: &[u8], breaks_after: Option<usize>) -> Body {
    use futures_util::{StreamExt, stream};
    let Some(length) = breaks_after.filter(|length| *length < content.len()) else {
        return content.to_vec().into();
    };
    // The pause lets the server send what it has before the connection breaks.
    let broken = stream::once(async {
        tokio::task::yield_now().await;
        Err(io::Error::from(io::ErrorKind::ConnectionReset))
    });
    Body::from_stream(stream::iter([Ok(content[..length].to_vec())]).chain(broken))
}

/// The folder of the text reader's real weights, for the tests that need them.
pub fn real_weights() -> String {
    std::env::var("READER_WEIGHTS").expect("READER_WEIGHTS names the weights' folder; see `.ci/run reader`")
}
