//! What every fake server is made of.
#![expect(clippy::disallowed_methods, reason = "a fake server keeps real time")]

use axum::{
    Json, Router,
    extract::{FromRequest, Multipart, Request},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use hyper::upgrade::OnUpgrade;
use serde_json::{Value, json};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use tokio::{net::TcpListener, sync::watch, task::AbortHandle};

/// Long enough for a badly overloaded machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// Stops when dropped.
pub struct Server {
    pub url: String,
    task: AbortHandle,
}

impl Server {
    pub async fn start<F>(answer: impl Fn(Call) -> F + Clone + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Response> + Send,
    {
        let routes =
            Router::new().fallback(async move |request: Request| answer(Call::read(request).await).await);
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let listener = axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
        let routes = routes.layer(axum::extract::DefaultBodyLimit::disable());
        Self { url, task: tokio::spawn(axum::serve(listener, routes).into_future()).abort_handle() }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// State that can be waited on.
pub struct Shared<T>(watch::Sender<T>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Default> Default for Shared<T> {
    fn default() -> Self {
        Self(watch::Sender::default())
    }
}

impl<T> Shared<T> {
    pub fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        look(&self.0.borrow())
    }

    pub fn change<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut result = None;
        self.0.send_modify(|state| result = Some(change(state)));
        result.expect("the change ran")
    }

    pub async fn when<R>(&self, mut find: impl FnMut(&T) -> Option<R>) -> R {
        let mut found = None;
        let mut changes = self.0.subscribe();
        let waited = changes.wait_for(|state| {
            found = find(state);
            found.is_some()
        });
        drop(waited.await);
        found.expect("the state outlives its waiters")
    }

    pub async fn within<R>(&self, limit: Duration, find: impl FnMut(&T) -> Option<R>) -> Option<R> {
        tokio::time::timeout(limit, self.when(find)).await.ok()
    }

    pub async fn soon<R>(&self, find: impl FnMut(&T) -> Option<R>) -> Option<R> {
        self.within(PATIENCE, find).await
    }
}

/// Unix milliseconds.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).expect("a sane clock").as_millis() as u64
}

/// One request, read whole.
pub struct Call {
    pub method: String,
    pub path: String,
    pub query: Value,
    pub headers: HeaderMap,
    /// The fields of a JSON, form or multipart body.
    pub body: Value,
    pub bytes: Vec<u8>,
    /// A multipart body's file, with its name.
    pub file: Option<(String, Vec<u8>)>,
    pub upgrade: Option<OnUpgrade>,
}

impl Call {
    async fn read(mut request: Request) -> Self {
        let pairs = |text: &[u8]| url::form_urlencoded::parse(text).collect::<Value>();
        let mut call = Self {
            method: request.method().to_string(),
            path: request.uri().path().to_owned(),
            query: pairs(request.uri().query().unwrap_or_default().as_bytes()),
            headers: request.headers().clone(),
            body: json!({}),
            bytes: Vec::new(),
            file: None,
            upgrade: request.extensions_mut().remove(),
        };
        let kind = call.header("content-type").to_owned();
        if kind.starts_with("multipart/") {
            let mut form = Multipart::from_request(request, &()).await.expect("a multipart body");
            while let Ok(Some(field)) = form.next_field().await {
                let name = field.name().unwrap_or_default().to_owned();
                // Feishu's own SDK gives a picture no file name.
                match field.file_name().or((name == "image").then_some("")).map(str::to_owned) {
                    Some(file_name) => {
                        call.file = Some((file_name, field.bytes().await.unwrap_or_default().into()))
                    }
                    None => call.body[name] = field.text().await.unwrap_or_default().into(),
                }
            }
            return call;
        }
        call.bytes = axum::body::to_bytes(request.into_body(), usize::MAX).await.unwrap_or_default().into();
        // Feishu's own SDK asks for its token with no content type.
        if kind.contains("json") || kind.is_empty() {
            call.body = serde_json::from_slice(&call.bytes).unwrap_or_default();
        } else if kind.contains("urlencoded") {
            call.body = pairs(&call.bytes);
        }
        call
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// The method, then the path's segments, for matching.
    pub fn route(&self) -> Vec<&str> {
        [self.method.as_str()]
            .into_iter()
            .chain(self.path.split('/').filter(|segment| !segment.is_empty()))
            .collect()
    }
}

pub fn reply(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).expect("a status"), Json(body)).into_response()
}

/// A string or number as text; empty for anything else.
pub fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

pub fn number(value: &Value) -> usize {
    text(value).parse().unwrap_or(0)
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The JSON inside a string; null for anything else.
pub fn inner(value: &Value) -> Value {
    serde_json::from_str(value.as_str().unwrap_or_default()).unwrap_or_default()
}

pub fn md5(bytes: &[u8]) -> String {
    hex::encode(<md5::Md5 as md5::Digest>::digest(bytes))
}
