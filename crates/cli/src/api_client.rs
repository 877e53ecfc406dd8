//! The way to the control API: an address, the daemon that holds the data folder, or one of our own.

use crate::{
    args::Remote,
    client::{Client, connection_lost},
    failure::Failure,
    options::Options,
    output::Output,
    protocol::{Reply, Request},
    server::Socket,
};
use async_trait::async_trait;
use reqwest::{StatusCode, Url};
use std::{env, time::Duration};
use tapline_base::{Clock, Secret, Words, words};
use tapline_daemon::{
    Daemon,
    web::{
        api::{ApiRequest, ApiResponse, mcp::Transport},
        http::ApiError,
    },
};
use tapline_net::{NetSettings, Route};
use tokio::{sync::Mutex, task::JoinHandle};

/// Above the longest wait that a call can ask for.
const CALL_TIMEOUT: Duration = Duration::from_secs(300);
const ANSWER_BYTES: usize = 64 << 20;
const URL_VARIABLE: &str = "TAPLINE_URL";

pub enum ApiClient {
    Address {
        http: reqwest::Client,
        url: Url,
        token: String,
    },
    /// `long_lived` is for a command that other commands must not have to wait for.
    Folder {
        options: Options,
        output: Output,
        long_lived: bool,
        own: Mutex<Option<OwnDaemon>>,
    },
}

pub struct OwnDaemon {
    daemon: Daemon,
    serving: Option<JoinHandle<()>>,
}

impl ApiClient {
    pub fn new(options: &Options, output: Output, remote: &Remote, long_lived: bool) -> Result<Self, Words> {
        let Some(url) = given(&remote.url, URL_VARIABLE) else {
            return Ok(Self::Folder { options: options.clone(), output, long_lived, own: Mutex::default() });
        };
        let url = tapline_net::web_address(&url).ok_or_else(|| {
            words!("--url must look like http://127.0.0.1:8765.", "--url 的格式应为 http://127.0.0.1:8765。")
        })?;
        let token = given(&remote.token, "TAPLINE_TOKEN").ok_or_else(|| {
            words!(
                "Give the API's token in TAPLINE_TOKEN or with --token. The console makes one under Other programs.",
                "请通过 TAPLINE_TOKEN 或 --token 提供 API 令牌。可在控制台的“其他程序”中生成。"
            )
        })?;
        let http = Route::new(&NetSettings::default(), &Secret::default())?.http()?;
        Ok(Self::Address { http, url, token: token.trim().to_owned() })
    }

    pub async fn call(&self, call: ApiRequest) -> Result<ApiResponse, Failure> {
        let (options, output, long_lived, own) = match self {
            Self::Address { http, url, token } => return Ok(over_http(http, url, token, call).await?),
            Self::Folder { options, output, long_lived, own } => (options, *output, *long_lived, own),
        };
        let mut own = own.lock().await;
        let daemon = match &*own {
            Some(own) => own.daemon.clone(),
            None => {
                let client = match Client::of_running(options, output).await {
                    Some(client) => client,
                    None => Client::open(options, output).await?,
                };
                let Some(daemon) = client.own.clone() else {
                    drop(own);
                    let Reply::Api(answer) = client.once(&Request::Api(call)).await? else {
                        return Err(connection_lost());
                    };
                    return Ok(answer);
                };
                let serving = long_lived.then(|| share(daemon.clone(), options));
                own.insert(OwnDaemon { daemon, serving }).daemon.clone()
            }
        };
        drop(own);
        Ok(daemon.api().answer(call).await)
    }

    /// Gives the data folder back.
    pub async fn close(&self) {
        if let Self::Folder { own, .. } = self
            && let Some(OwnDaemon { daemon, serving }) = own.lock().await.take()
        {
            if let Some(serving) = serving {
                serving.abort();
                serving.await.ok();
            }
            daemon.shut_down().await;
        }
    }
}

fn given(flag: &Option<String>, variable: &str) -> Option<String> {
    flag.clone().or_else(|| env::var(variable).ok()).filter(|text| !text.trim().is_empty())
}

pub fn url_in_environment() -> Option<String> {
    given(&None, URL_VARIABLE)
}

/// Lets other commands use this daemon.
fn share(daemon: Daemon, options: &Options) -> JoinHandle<()> {
    let phone = options.phone.clone().unwrap_or_default();
    tokio::spawn(async move {
        match Socket::bind(daemon.gateway().folder().path()) {
            Ok(socket) => socket.serve(&daemon, &phone).await,
            Err(why) => tracing::warn!("{why}"),
        }
    })
}

async fn over_http(
    http: &reqwest::Client,
    base: &Url,
    token: &str,
    call: ApiRequest,
) -> Result<ApiResponse, Words> {
    let place = base.origin().ascii_serialization();
    let url = format!("{place}{}", call.path);
    let request = call.body.as_ref().map_or_else(|| http.get(&url), |body| http.post(&url).json(body));
    let exchange = async {
        let sent = request.bearer_auth(token).header("accept-language", call.language()).send().await;
        let response = sent.map_err(|error| tapline_net::cause(&error))?;
        let status = response.status().as_u16();
        let body = tapline_net::read_capped(response, ANSWER_BYTES).await.ok();
        let body = body.and_then(|body| serde_json::from_slice(&body).ok());
        body.map(|body| ApiResponse { status, body }).ok_or_else(|| format!("HTTP {status}, no JSON"))
    };
    let answer =
        Clock::system().timeout(CALL_TIMEOUT, exchange).await.unwrap_or_else(|_| Err("timed out".into()));
    answer.map_err(|cause| {
        words!(
            "Tapline does not answer at {place} ({cause}). Check [api] enabled, and for a phone run `adb forward tcp:8765 tcp:8765`.",
            "{place} 上的 Tapline 没有响应（{cause}）。请检查 [api] enabled；连接手机时先运行 `adb forward tcp:8765 tcp:8765`。"
        )
    })
}

#[async_trait]
impl Transport for ApiClient {
    async fn send(&self, call: ApiRequest) -> ApiResponse {
        let lang = call.lang;
        self.call(call).await.unwrap_or_else(|failure| {
            let why = match failure {
                Failure::NotDone(why) => why.unwrap_or_default(),
                Failure::Usage(why) => why,
            };
            ApiResponse::failure(&ApiError::new(StatusCode::SERVICE_UNAVAILABLE, why), lang)
        })
    }
}
