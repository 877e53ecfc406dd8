//! What every fake server is made of.
#![expect(clippy::disallowed_methods, reason = "a fake server keeps real time")]

use axum::Router;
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
    pub async fn start(routes: Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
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

/// A JSON or multipart body: its fields as JSON, and its file with that file's name.
pub async fn fields(request: axum::extract::Request) -> (serde_json::Value, Option<(String, Vec<u8>)>) {
    use axum::extract::{FromRequest, Multipart};
    let kind = request.headers().get("content-type").and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    if !kind.starts_with("multipart/") {
        let body = axum::body::to_bytes(request.into_body(), usize::MAX).await.unwrap_or_default();
        return (serde_json::from_slice(&body).unwrap_or_default(), None);
    }
    let (mut fields, mut file) = (serde_json::json!({}), None);
    let mut form = Multipart::from_request(request, &()).await.expect("a multipart body");
    while let Ok(Some(field)) = form.next_field().await {
        let name = field.name().unwrap_or_default().to_owned();
        match field.file_name().map(str::to_owned) {
            Some(file_name) => file = Some((file_name, field.bytes().await.unwrap_or_default().into())),
            None => fields[name] = field.text().await.unwrap_or_default().into(),
        }
    }
    (fields, file)
}

/// A string or number as text; empty for anything else.
pub fn text(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}
