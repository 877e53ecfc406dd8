//! The API's port and token, and their page in the console.

use super::{Api, mcp};
use crate::{
    Console, Extension as ConsoleExtension,
    http::{ApiError, Listener, Reply, TokenGuard, check_token_length, guarded, new_token, stored_token},
};
use axum::{
    Extension, Json, Router,
    extract::{Request, State},
    http::StatusCode,
    middleware::{self, Next},
    response::Response,
    routing::{get, post},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::{net::Ipv4Addr, sync::Arc};
use tapline_base::{Secret, Words, words};
use tapline_config::Changes;

const TOKEN_FILE: &str = "api-token";

/// The `[api]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Control API and MCP", "控制 API 和 MCP"]))]
pub struct ApiSettings {
    #[schemars(extend(
        "label" = ["Let other programs use the phone", "允许其他程序使用手机"],
        "help" = [
            "Only from this device, and with the token. Risky steps still ask you.",
            "仅限本机，且须持有令牌。有风险的步骤仍会询问你。"
        ]
    ))]
    pub enabled: bool,
    #[schemars(extend(
        "label" = ["Port", "端口"],
        "help" = ["With 0, any free port is taken.", "填 0 则使用任意空闲端口。"]
    ))]
    pub port: u16,
    #[schemars(extend(
        "label" = ["Token", "访问令牌"],
        "help" = [
            "At least 12 characters, and not the console's. Generated when empty.",
            "至少 12 个字符，不能与控制台的令牌相同。留空则自动生成。"
        ]
    ))]
    pub token: Secret,
}

impl Default for ApiSettings {
    fn default() -> Self {
        Self { enabled: false, port: 8765, token: Secret::default() }
    }
}

pub struct Listening {
    settings: ApiSettings,
    /// Or why there is none.
    listener: Result<Listener, Words>,
    console: Option<Console>,
}

impl Api {
    /// From the first call on, the owner can be asked. A new token ends the open connections.
    pub fn configure(&self, settings: &ApiSettings, console: Option<&Console>) {
        let token = if settings.enabled { self.token(settings, console) } else { Err(off()) };
        let mut listening = self.0.listening.lock();
        let same_port = listening.as_ref().filter(|old| old.settings.port == settings.port);
        let port = same_port.and_then(|old| old.listener.as_ref().ok()).map(|old| old.address().port());
        let unchanged =
            port.is_some() && token.is_ok() && same_port.is_some_and(|old| old.settings == *settings);
        if unchanged || self.0.closed.is_cancelled() {
            return;
        }
        // The old socket goes first, since it may hold the same port.
        listening.take();
        let address = (Ipv4Addr::LOCALHOST, port.unwrap_or(settings.port)).into();
        let listener = token.and_then(|token| {
            Listener::open("api", address, self.router(token), &self.0.clock, &self.0.workers)
        });
        match &listener {
            Ok(listener) => tracing::info!("API: http://{}", listener.address()),
            Err(why) if settings.enabled => tracing::warn!("{why}"),
            Err(_) => {}
        }
        *listening = Some(Listening { settings: settings.clone(), listener, console: console.cloned() });
    }

    pub fn token(&self, settings: &ApiSettings, console: Option<&Console>) -> Result<Secret, Words> {
        check_token_length("api", &settings.token)?;
        let token = if settings.token.is_empty() {
            stored_token(self.0.gateway.folder(), &*self.0.host, TOKEN_FILE)?
        } else {
            settings.token.clone()
        };
        if console.is_some_and(|console| console.token() == token) {
            return Err(words!(
                "The API is off, because its token is the console's, which can approve steps. Set another under [api] token.",
                "API 没有启动：它的令牌与控制台相同，而后者可以批准操作。请在 [api] token 中另设一个。"
            ));
        }
        Ok(token)
    }

    /// The port that it listens on, or why it does not.
    pub fn port(&self) -> Result<u16, Words> {
        let listening = self.0.listening.lock();
        let listener = &listening.as_ref().ok_or_else(off)?.listener;
        listener.as_ref().map(|listener| listener.address().port()).map_err(Clone::clone)
    }

    pub(super) fn tell_console(&self, topic: &str) {
        if let Some(console) =
            self.0.listening.lock().as_ref().and_then(|listening| listening.console.as_ref())
        {
            console.announce(topic, &());
        }
    }

    fn router(&self, token: Secret) -> Router {
        let guard = Arc::new(TokenGuard::new(token, self.0.clock.clone()));
        let routes = self.routes().route_service("/mcp", mcp::over_http(self.clone()));
        guarded(routes.layer(middleware::from_fn_with_state(guard, admit)).layer(Extension(self.clone())))
    }

    pub fn console_page(&self) -> ConsoleExtension {
        let routes = Router::new()
            .route("/api/programs", get(status))
            .route("/api/programs/token", post(rotate))
            .route("/api/programs/credentials", post(credentials));
        ConsoleExtension { name: "programs", routes: routes.layer(Extension(self.clone())) }
    }
}

fn off() -> Words {
    words!(
        "The API is off. Set enabled = true under [api].",
        "API 未开启，请在 [api] 中设置 enabled = true。"
    )
}

async fn admit(
    State(guard): State<Arc<TokenGuard>>,
    Extension(api): Extension<Api>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    // Here 429 means that the owner was asked too often, so a spent guess is a 401 like any other.
    guard.check(&request).map_err(|refusal| ApiError::new(StatusCode::UNAUTHORIZED, refusal.why))?;
    let _awake = api.0.host.stay_awake();
    Ok(next.run(request).await)
}

async fn status(State(console): State<Console>, Extension(api): Extension<Api>) -> Json<Value> {
    let enabled = console.backend().settings()["api"]["enabled"].take();
    let port = api.port().map_err(|why| console.with_labels(&why, None));
    Json(json!({"enabled": enabled, "port": port.as_ref().ok(), "why": port.as_ref().err()}))
}

/// For the lines that the page offers to copy. Whoever may ask could as well replace the token.
async fn credentials(State(console): State<Console>, Extension(api): Extension<Api>) -> Reply {
    let settings = api.0.listening.lock().as_ref().map(|listening| listening.settings.clone());
    let port = api.port()?;
    let token = api.token(&settings.unwrap_or_default(), Some(&console))?;
    Ok(Json(json!({"port": port, "token": token.expose()})))
}

async fn rotate(State(console): State<Console>) -> Reply {
    let token = Value::from(new_token().expose());
    console
        .save_settings(Changes::from([("api".into(), Map::from_iter([("token".into(), token.clone())]))]))
        .await?;
    Ok(Json(json!({"token": token})))
}
