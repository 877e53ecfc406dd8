//! The line to one server: its key, and limits on how long and how much it may answer.

use crate::{
    ModelSettings,
    dialect::{Dialect, Reader},
    endpoint::Endpoint,
    explain::Setup,
    fault::{Asked, Fault, Refusal},
    sse::Events,
};
use bytes::Bytes;
use futures_util::future::{BoxFuture, Either, select};
use reqwest::{
    RequestBuilder, Response,
    header::{CONTENT_TYPE, HeaderMap, HeaderValue},
};
use serde_json::Value;
use std::{pin::pin, time::Duration};
use tapline_base::{Clock, Secret, Words, text::is_invisible, words};
use tapline_net::{NetSettings, Route, cause};
use url::Url;

/// A stream spends about 250 bytes on a token, so this is some 60,000 of them.
const SIZE_LIMIT: usize = 16 << 20;
/// For one event, or an answer that is not streamed. Parsed, JSON can take 70 times its size.
const PIECE_LIMIT: usize = 2 << 20;
/// Enough to hold any real error.
const ERROR_LIMIT: usize = 64 << 10;

pub struct Line {
    pub endpoint: Endpoint,
    pub clock: Clock,
    http: reqwest::Client,
    key: Secret,
    route: Route,
    headers: HeaderMap,
    silence: Duration,
}

impl Line {
    pub fn new(settings: &ModelSettings, net: &NetSettings, clock: Clock) -> Result<Self, Words> {
        let endpoint = Endpoint::of(settings)?;
        let key =
            Secret::from(settings.api_key.expose().replace(is_invisible, "").trim_start_matches("Bearer "));
        let headers = headers(&endpoint, &key)?;
        // A proxy elsewhere cannot reach a local server, and would read the key on the way.
        let direct = endpoint.is_local() && settings.proxy.is_empty();
        let proxy = if direct { &"none".into() } else { &settings.proxy };
        let route = Route::new(net, proxy)?;
        let http = route.watchful_http()?;
        let silence = Duration::from_secs(settings.timeout_seconds.max(1).into());
        Ok(Self { endpoint, clock, http, key, route, headers, silence })
    }

    pub fn explain(&self, fault: &Fault, model: &str) -> Words {
        Setup { host: self.endpoint.host(), model, key: &self.key, route: &self.route }.explain(fault)
    }

    /// When an answer that is asked for now must be complete, retries included.
    pub fn deadline(&self) -> Duration {
        self.clock.uptime() + self.silence * 2
    }

    pub async fn get(&self, url: Url, limit: Duration) -> Result<Value, Fault> {
        let deadline = self.clock.uptime() + limit;
        let mut answer = self.send(self.http.get(url), Asked::default(), deadline).await?;
        let mut body = Vec::new();
        while let Some(chunk) = answer.next().await? {
            body.extend_from_slice(&chunk);
        }
        checked(&body, Asked::default())
    }

    /// Feeds the answer to `reader`, and tells whether it was marked as complete. Its content
    /// says if it is a stream, as servers ignore what was asked for and mislabel what they send.
    pub async fn post(
        &self,
        url: Url,
        body: Bytes,
        asked: Asked<'_>,
        deadline: Duration,
        reader: &mut dyn Reader,
    ) -> Result<bool, Fault> {
        let request = self.http.post(url).header(CONTENT_TYPE, "application/json").body(body);
        let mut answer = self.send(request, asked, deadline).await?;
        let (mut events, mut kept, mut streamed) = (Events::default(), Vec::new(), false);
        let mut take = |data: &[u8]| Ok(data == b"[DONE]" || reader.feed(checked(data, asked)?));
        let mut piece = 0;
        while let Some(chunk) = answer.next().await? {
            piece += chunk.len();
            if piece > PIECE_LIMIT {
                return Err(Fault::Endless);
            }
            if !streamed {
                kept.extend_from_slice(&chunk);
            }
            for data in events.feed(&chunk) {
                (streamed, piece) = (true, 0);
                if take(&data)? {
                    answer.finish().await;
                    return Ok(true);
                }
            }
        }
        // The last event may lack its blank line.
        match events.feed(b"\n\n").pop() {
            Some(data) => take(&data),
            None if streamed || kept.starts_with(b":") || kept.starts_with(b"event:") => Ok(false),
            None => take(&kept).map(|_| true),
        }
    }

    async fn send(
        &self,
        request: RequestBuilder,
        asked: Asked<'_>,
        deadline: Duration,
    ) -> Result<Answer<'_>, Fault> {
        let mut watch = Watch::new(self, deadline);
        let response = watch
            .over(request.headers(self.headers.clone()).send())
            .await?
            .map_err(|error| Fault::Unreachable(cause(&error)))?;
        let status = response.status();
        let mut answer = Answer { response, watch, size: 0 };
        if status.is_success() {
            return Ok(answer);
        }
        let mut body = Vec::new();
        while body.len() < ERROR_LIMIT
            && let Ok(Some(chunk)) = answer.next().await
        {
            body.extend_from_slice(&chunk);
        }
        let headers = answer.response.headers();
        Err(Fault::Refused(Refusal::of_response(status.as_u16(), headers, &body, asked, self.clock.now())))
    }
}

fn headers(endpoint: &Endpoint, key: &Secret) -> Result<HeaderMap, Words> {
    let (mut headers, key, host) = (HeaderMap::new(), key.expose(), endpoint.host());
    headers.insert("user-agent", HeaderValue::from_static(concat!("tapline/", env!("CARGO_PKG_VERSION"))));
    if endpoint.dialect == Dialect::Anthropic {
        // The version that look-alike servers know too.
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if key.is_empty() {
        return Ok(headers);
    }
    if !endpoint.is_encrypted() && !endpoint.is_local() {
        return Err(words!(
            "The API key is not sent to {host} over plain http, where others could read it. Start [model] base_url with https://.",
            "不会通过明文 http 向 {host} 发送 API 密钥，以免被他人截获。请把 [model] base_url 改为以 https:// 开头。"
        ));
    }
    // OpenAI is the default address, so this is what a forgotten base_url looks like.
    if endpoint.is_openai() && (key.starts_with("sk-ant-") || key.starts_with("AIza")) {
        return Err(words!(
            "The API key is Anthropic's or Google's, but [model] base_url points to OpenAI. Set it to your provider's address.",
            "这是 Anthropic 或 Google 的 API 密钥，但 [model] base_url 指向 OpenAI。请改为对应服务商的地址。"
        ));
    }
    let (name, value) = match endpoint.dialect {
        Dialect::Chat | Dialect::Responses => ("authorization", format!("Bearer {key}")),
        Dialect::Anthropic => ("x-api-key", key.into()),
        Dialect::Gemini => ("x-goog-api-key", key.into()),
    };
    let mut value = HeaderValue::try_from(value).ok().filter(|_| key.is_ascii()).ok_or_else(|| {
        words!(
            "[model] api_key holds a line break or a character that no key has. Copy it again.",
            "[model] api_key 中有换行或密钥里不会出现的字符。请重新复制。"
        )
    })?;
    value.set_sensitive(true);
    headers.insert(name, value);
    Ok(headers)
}

fn checked(json: &[u8], asked: Asked) -> Result<Value, Fault> {
    match serde_json::from_slice(json) {
        Ok(value) => Refusal::inside(&value, asked).map_or(Ok(value), |refusal| Err(Fault::Refused(refusal))),
        Err(error) if error.is_eof() => Err(Fault::Interrupted),
        Err(_) => Err(Fault::Unreadable(String::from_utf8_lossy(json).into())),
    }
}

struct Answer<'a> {
    response: Response,
    watch: Watch<'a>,
    size: usize,
}

impl Answer<'_> {
    async fn next(&mut self) -> Result<Option<Bytes>, Fault> {
        let chunk = self.watch.over(self.response.chunk()).await?.map_err(|_| Fault::Interrupted)?;
        self.size += chunk.as_ref().map_or(0, Bytes::len);
        if self.size > SIZE_LIMIT { Err(Fault::Endless) } else { Ok(chunk) }
    }

    /// A connection is only used again if its body was read to the end, which follows the last
    /// event at once. That saves the next step a TLS handshake.
    async fn finish(mut self) {
        let _ = self.watch.line.clock.timeout(Duration::from_millis(100), self.response.chunk()).await;
    }
}

/// One timer for silence and deadline. It is not set anew for each chunk, since on a phone every
/// timer is an alarm.
struct Watch<'a> {
    line: &'a Line,
    deadline: Duration,
    heard: Duration,
    timer: BoxFuture<'static, ()>,
}

impl<'a> Watch<'a> {
    fn new(line: &'a Line, deadline: Duration) -> Self {
        let heard = line.clock.uptime();
        Self { line, deadline, heard, timer: line.clock.sleep_until(deadline.min(heard + line.silence)) }
    }

    async fn over<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Fault> {
        let (mut work, Line { clock, silence, .. }) = (pin!(work), self.line);
        loop {
            if let Either::Right((done, _)) = select(&mut self.timer, work.as_mut()).await {
                self.heard = clock.uptime();
                return Ok(done);
            }
            if clock.since(self.heard) >= *silence {
                return Err(Fault::Silent);
            }
            if clock.uptime() >= self.deadline {
                return Err(Fault::Endless);
            }
            self.timer = clock.sleep_until(self.deadline.min(self.heard + *silence));
        }
    }
}
