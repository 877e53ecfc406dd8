//! HTTP calls to a vendor, with time and size limits and errors that hold no address.

use super::{JsonExt, seconds};
use crate::{ChannelError, Inbox, Incoming};
use bytes::Bytes;
use jiff::{SignedDuration, Timestamp, fmt::rfc2822::DateTimeParser};
use parking_lot::Mutex;
use reqwest::{RequestBuilder, Response, StatusCode, header::HeaderMap, multipart};
use serde_json::Value;
use std::time::Duration;
use tapline_base::{Clock, Words, words};
use tapline_net::{Route, cause};

pub const CALL_LIMIT: Duration = Duration::from_secs(30);
/// Under the outbox's limit for a send, so that the failure is seen here.
pub const TRANSFER_LIMIT: Duration = Duration::from_secs(240);
const BEST_EFFORT_LIMIT: Duration = Duration::from_secs(5);
const RESPONSE_LIMIT: usize = 4 << 20;
const REDIRECTS: usize = 3;
/// A smaller difference between clocks may be only the way here.
const LEAST_SKEW: SignedDuration = SignedDuration::from_mins(1);

pub struct RestClient {
    /// The vendor's name, for errors.
    vendor: Words,
    pub route: Route,
    pub clock: Clock,
    http: Mutex<reqwest::Client>,
    /// The vendor's time at its last answer, with the uptime then: our wall clock may be set since.
    their_time: Mutex<Option<(Timestamp, Duration)>>,
}

/// Vendors report failures at any status, so each reads its own from here.
pub struct HttpResponse {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl HttpResponse {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// The fields in which a vendor explains a failure; empty if it has none of them.
    pub fn error_text(&self, keys: &[&str]) -> String {
        keys.iter().filter_map(|key| self.json[key].non_empty()).collect::<Vec<_>>().join(" ")
    }
}

impl RestClient {
    pub fn new(vendor: Words, route: Route, clock: Clock) -> Result<Self, Words> {
        Ok(Self { vendor, http: route.http()?.into(), route, clock, their_time: Mutex::default() })
    }

    pub fn http(&self) -> reqwest::Client {
        self.http.lock().clone()
    }

    /// Forgets pooled connections. Whatever broke the link has likely killed them without a sign.
    pub fn renew(&self) {
        if let Ok(fresh) = self.route.http() {
            *self.http.lock() = fresh;
        }
    }

    pub async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Result<T, ChannelError> {
        self.clock.timeout(limit, work).await.map_err(|elapsed| self.unreachable(&elapsed.to_string()))
    }

    /// For a call that is made while messages wait to be heard, and that we can do without.
    pub async fn best_effort<T>(
        &self,
        what: &str,
        call: impl Future<Output = Result<T, ChannelError>>,
    ) -> Option<T> {
        let done = self.within(BEST_EFFORT_LIMIT, call).await.flatten();
        done.inspect_err(|error| tracing::debug!("could not {what}: {error}")).ok()
    }

    pub async fn call(&self, limit: Duration, request: RequestBuilder) -> Result<HttpResponse, ChannelError> {
        let response =
            self.within(limit, async { self.read_response(self.send(request).await?).await }).await??;
        if !response.json.is_null()
            && let Ok(theirs) = DateTimeParser::new().parse_timestamp(response.header("date"))
        {
            *self.their_time.lock() = Some((theirs, self.clock.uptime()));
        }
        Ok(response)
    }

    /// How far this device's clock is ahead of the vendor's, once that has answered.
    pub fn skew(&self) -> Option<SignedDuration> {
        let (theirs, uptime) = (*self.their_time.lock())?;
        let skew = self.clock.now().duration_since(theirs.checked_add(self.clock.since(uptime)).ok()?);
        Some(if skew.abs() < LEAST_SKEW { SignedDuration::ZERO } else { skew })
    }

    /// The time by the vendor's clock.
    pub fn now(&self) -> Timestamp {
        let ours = self.clock.now();
        ours.checked_sub(self.skew().unwrap_or_default()).unwrap_or(ours)
    }

    /// Moves the vendor's times onto our clock, so that a message's age is right even if that is wrong.
    pub async fn deliver(
        &self,
        inbox: &dyn Inbox,
        mut batch: Vec<Incoming>,
        cursor: Option<String>,
    ) -> Result<(), ChannelError> {
        let skew = self.skew().unwrap_or_default();
        batch.iter_mut().for_each(|it| it.sent_at = it.sent_at.checked_add(skew).unwrap_or(it.sent_at));
        inbox.deliver(batch, cursor).await.map_err(ChannelError::transient)
    }

    pub async fn post(&self, url: &str, body: &Value) -> Result<HttpResponse, ChannelError> {
        self.call(CALL_LIMIT, self.http().post(url).header("accept", "application/json").json(body)).await
    }

    pub async fn download(&self, url: &str, limit: usize) -> Result<Bytes, ChannelError> {
        self.download_with(self.http().get(url), limit).await?.map_err(|response| self.failure(&response, ""))
    }

    /// The file, or the answer that came in its place. Redirects are followed without our headers.
    pub async fn download_with(
        &self,
        request: RequestBuilder,
        limit: usize,
    ) -> Result<Result<Bytes, HttpResponse>, ChannelError> {
        let work = async {
            let mut response = self.within(CALL_LIMIT, self.send(request)).await??;
            for _ in 0..REDIRECTS {
                let location =
                    response.headers().get("location").filter(|_| response.status().is_redirection());
                let Some(next) = location.and_then(|to| response.url().join(to.to_str().ok()?).ok()) else {
                    break;
                };
                response = self.within(CALL_LIMIT, self.send(self.http().get(next))).await??;
            }
            if response.status().is_success() {
                Ok(Ok(self.body(response, limit).await?.ok_or_else(|| too_large(limit))?.into()))
            } else {
                self.read_response(response).await.map(Err)
            }
        };
        self.within(TRANSFER_LIMIT, work).await?
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, ChannelError> {
        request.send().await.map_err(|error| self.unreachable(&cause(&error)))
    }

    async fn read_response(&self, response: Response) -> Result<HttpResponse, ChannelError> {
        let status = response.status();
        let headers = response.headers().clone();
        let body = self.body(response, RESPONSE_LIMIT).await?.ok_or_else(|| self.bad_response("too long"))?;
        Ok(HttpResponse { status, headers, json: tapline_net::json::parse(&body).unwrap_or_default() })
    }

    /// `None` as soon as it is known to exceed `limit`. A large one may take long, but not stall.
    async fn body(&self, mut response: Response, limit: usize) -> Result<Option<Vec<u8>>, ChannelError> {
        let announced = response.content_length().unwrap_or(0);
        let mut body = Vec::new();
        while announced <= limit as u64 && body.len() <= limit {
            match self.within(CALL_LIMIT, response.chunk()).await? {
                Ok(Some(chunk)) => body.extend_from_slice(&chunk),
                Ok(None) => return Ok(Some(body)),
                Err(error) => return Err(self.unreachable(&cause(&error))),
            }
        }
        Ok(None)
    }

    /// A field that every true answer has. Without it, nothing shows that the call took effect.
    pub fn required(&self, field: &Value) -> Result<String, ChannelError> {
        field.non_empty().ok_or_else(|| self.malformed())
    }

    pub fn malformed(&self) -> ChannelError {
        self.bad_response("wrong form")
    }

    pub fn bad_response(&self, how: &str) -> ChannelError {
        let vendor = &self.vendor;
        ChannelError::transient(words!(
            "The answer from {vendor} makes no sense ({how}). If that lasts, check the network, the proxy and the address in its settings.",
            "{vendor}的响应无法识别（{how}）。如果一直如此，请检查网络、代理和设置中的地址。";
            vendor
        ))
    }

    pub fn unreachable(&self, cause: &str) -> ChannelError {
        let vendor = &self.vendor;
        ChannelError::transient(words!(
            "{vendor} cannot be reached ({cause}). Check the network, or set a proxy.",
            "无法连接{vendor}（{cause}）。请检查网络，或设置代理。";
            vendor
        ))
    }

    pub fn dropped(&self, cause: &str) -> ChannelError {
        let vendor = &self.vendor;
        ChannelError::transient(
            words!("The link to {vendor} dropped ({cause}).", "与{vendor}的连接已断开（{cause}）。"; vendor),
        )
    }

    pub fn refusal(&self, detail: &str) -> Words {
        let detail = self.route.scrub(detail.trim());
        let vendor = &self.vendor;
        let detail = tapline_base::text::cut(&detail, 200);
        words!("{vendor} refused: {detail}", "{vendor}拒绝了请求：{detail}"; vendor)
    }

    pub fn slow_down(&self, after: Option<Duration>) -> ChannelError {
        let vendor = &self.vendor;
        ChannelError::Transient {
            why: words!("{vendor} asks us to slow down.", "{vendor}要求降低请求频率。"; vendor),
            after: Some(after.unwrap_or_default()),
        }
    }

    /// A failure that the vendor's own codes do not explain, judged by its status. Only one of which
    /// the vendor `said` something is final: any other is a firewall, a proxy or an outage speaking.
    pub fn failure(&self, response: &HttpResponse, said: &str) -> ChannelError {
        let status = format!("HTTP {}", response.status.as_u16());
        let why = self.refusal(&format!("{status} {said}"));
        match response.status.as_u16() {
            429 => self.slow_down(seconds(response.header("retry-after"))),
            413 => ChannelError::Rejected(why),
            _ if said.is_empty() => self.bad_response(&status),
            407 | 408 | 500.. => ChannelError::transient(why),
            _ => ChannelError::Rejected(why),
        }
    }
}

pub fn too_large(limit: usize) -> ChannelError {
    let megabytes = (limit >> 20).max(1);
    ChannelError::Rejected(words!("The file is larger than {megabytes} MB.", "文件超过了 {megabytes} MB。"))
}

pub fn check_size(content: &[u8], limit: usize) -> Result<(), ChannelError> {
    if content.len() > limit { Err(too_large(limit)) } else { Ok(()) }
}

/// Some forms carry the name as it is, so it may not end its own header.
pub fn file_part(name: &str, content: &Bytes) -> multipart::Part {
    let name = name.replace(|letter: char| letter.is_control() || matches!(letter, '"' | '\\'), "_");
    multipart::Part::stream_with_length(content.clone(), content.len() as u64).file_name(name)
}
