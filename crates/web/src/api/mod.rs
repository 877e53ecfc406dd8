//! The phone, for other programs. The routes here are the one core: the listener puts a token in
//! front of them, and the command line and MCP send them [`ApiRequest`]s. No tool is defined here.

mod approvals;
mod calls;
mod catalog;
mod listening;
pub mod mcp;
mod openapi;
mod questions;
mod reads;
mod request;
mod tasks;

pub use listening::ApiSettings;

use crate::http::ApiError;
use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Request, StatusCode, header},
    response::IntoResponse,
    routing::{delete, get, post},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::{Arc, OnceLock};
use tapline_base::{Clock, Host, Lang, Words, words};
use tapline_gateway::Gateway;
use tapline_steps::{Lease, Sink};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower_service::Service;

/// It costs nothing until it is called or switched on.
#[derive(Clone)]
pub struct Api(Arc<Shared>);

struct Shared {
    gateway: Gateway,
    clock: Clock,
    host: Arc<dyn Host>,
    routes: OnceLock<Router>,
    /// `None` in a command that works alone, which has nobody to ask.
    listening: Mutex<Option<listening::Listening>>,
    reads: Mutex<reads::Reads>,
    approvals: Mutex<approvals::Approvals>,
    tasks: Mutex<tasks::Tasks>,
    questions: Mutex<questions::Questions>,
    workers: TaskTracker,
    closed: CancellationToken,
}

/// An HTTP request from a caller that needs no token. With a `body`, it is a POST.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiRequest {
    pub path: String,
    pub body: Option<Value>,
    pub lang: Lang,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiResponse {
    pub status: u16,
    pub body: Value,
}

impl ApiRequest {
    /// With an approval's token among `args`, it waits this long for the owner.
    pub fn tool(name: &str, args: Value, wait_seconds: u64, lang: Lang) -> Self {
        let name = percent_encoding::utf8_percent_encode(name, percent_encoding::NON_ALPHANUMERIC);
        Self { path: format!("/tools/{name}?wait={wait_seconds}"), body: Some(args), lang }
    }

    pub fn language(&self) -> &'static str {
        if self.lang == Lang::Zh { "zh" } else { "en" }
    }
}

impl ApiResponse {
    pub fn failure(error: &ApiError, lang: Lang) -> Self {
        Self { status: error.status.as_u16(), body: error.body(lang) }
    }
}

impl Api {
    pub fn new(gateway: Gateway, clock: Clock, host: Arc<dyn Host>) -> Self {
        Self(Arc::new(Shared {
            gateway,
            clock,
            host,
            routes: OnceLock::new(),
            listening: Mutex::default(),
            reads: Mutex::default(),
            approvals: Mutex::default(),
            tasks: Mutex::default(),
            questions: Mutex::default(),
            workers: TaskTracker::new(),
            closed: CancellationToken::new(),
        }))
    }

    pub async fn answer(&self, call: ApiRequest) -> ApiResponse {
        let _awake = self.0.host.stay_awake();
        let request = Request::builder()
            .method(if call.body.is_some() { "POST" } else { "GET" })
            .uri(&call.path)
            .header(header::ACCEPT_LANGUAGE, call.language())
            .extension(self.clone())
            .body(call.body.map_or_else(Body::empty, |body| body.to_string().into()));
        let response = match request {
            Ok(request) => self.routes().call(request).await.into_response(),
            Err(_) => StatusCode::NOT_FOUND.into_response(),
        };
        let (mut head, body) = response.into_parts();
        let body = to_bytes(body, usize::MAX).await.ok().and_then(|body| serde_json::from_slice(&body).ok());
        match (head.extensions.remove::<ApiError>(), body) {
            (None, Some(body)) => ApiResponse { status: head.status.as_u16(), body },
            (error, _) => ApiResponse::failure(&error.unwrap_or_else(|| head.status.into()), call.lang),
        }
    }

    pub async fn shut_down(&self) {
        self.0.closed.cancel();
        self.0.listening.lock().take();
        self.0.workers.close();
        self.0.workers.wait().await;
        self.0.reads.lock().save(self.0.gateway.folder());
    }

    /// Each request brings this `Api` as an extension.
    fn routes(&self) -> Router {
        let routes = self.0.routes.get_or_init(|| {
            Router::new()
                .route("/openapi.json", get(openapi::document))
                .route("/screen", get(calls::screen))
                .route("/tools", get(catalog::list))
                .route("/tools/{name}", post(calls::run))
                .route("/approvals/{token}", delete(approvals::withdraw))
                .route("/tasks", post(tasks::start))
                .route("/tasks/{id}", get(tasks::poll))
                .route("/tasks/{id}/cancel", post(tasks::cancel))
                .route("/tasks/{id}/events", get(tasks::events))
                .route("/tasks/{id}/answer", post(tasks::answer))
                .route("/ask", post(questions::ask))
                .route("/ask/{id}", get(questions::poll))
        });
        routes.clone()
    }

    /// Starts work that a shutdown ends.
    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.0.workers.spawn(self.0.closed.clone().run_until_cancelled_owned(work));
    }

    /// The phone, unless a task or another call has it or is about to.
    fn lease(&self, holder: String, events: Sink) -> Result<Lease, ApiError> {
        let activity = self.0.gateway.activity();
        if activity.paused {
            let why = words!(
                "The owner has paused Tapline until /resume.",
                "主人已暂停 Tapline，需发送 /resume 才能继续。"
            );
            return Err(conflict("paused", why));
        }
        if let Some((task, order)) = activity.running {
            let text = tapline_base::redact(&tapline_base::text::cut(&order.text, 200));
            return Err(busy(&format!("task {task}: {text}")));
        }
        let mut lease = self.0.gateway.executor().try_lease(holder, events).map_err(|holder| {
            let asking = activity.question.is_some();
            busy(&if asking { format!("{holder}, which waits for the owner") } else { holder })
        })?;
        lease.set_adviser(self.0.gateway.adviser());
        Ok(lease)
    }

    /// Refuses in a command that works alone.
    fn reach_owner(&self) -> Result<(), ApiError> {
        let why = words!(
            "Only the owner can answer this, and there is nobody to ask: no gateway is running. End this command, start `tapline run` with the same --data and --phone, and try again. The question then goes to its terminal, its console and the owner's chats.",
            "这需要主人回答，但网关没有运行，无人可问。请结束此命令，用相同的 --data 和 --phone 启动 `tapline run` 后重试；届时问题会发到它的终端、控制台和主人的聊天中。"
        );
        if self.0.listening.lock().is_some() { Ok(()) } else { Err(forbidden("nobody_to_ask", why)) }
    }
}

fn conflict(code: &str, why: Words) -> ApiError {
    ApiError::new(StatusCode::CONFLICT, why).with("code", code)
}

fn forbidden(code: &str, why: Words) -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, why).with("code", code)
}

fn busy(running: &str) -> ApiError {
    let why =
        words!("The phone is busy ({running}). Try again later.", "手机正忙（{running}），请稍后再试。");
    conflict("busy", why).with("running", running)
}

/// A picture or file in an answer.
fn attachment(part: &tapline_base::Part) -> Option<Value> {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use tapline_base::Part;
    let (name, kind, content) = match part {
        Part::Image(image) => ("screenshot.jpg", "image/jpeg", &image.jpeg),
        Part::File(file) => (&*file.name, "application/octet-stream", &file.content),
        _ => return None,
    };
    Some(serde_json::json!({"name": name, "type": kind, "base64": BASE64_STANDARD.encode(content)}))
}
