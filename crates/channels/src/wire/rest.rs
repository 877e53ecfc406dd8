//! HTTP calls to a vendor, with time and size limits and errors that hold no address.

use super::{lock, seconds};
use crate::ChannelError;
use bytes::Bytes;
use reqwest::{RequestBuilder, Response, StatusCode, header::HeaderMap, multipart};
use serde_json::Value;
use std::{sync::Mutex, time::Duration};
use tapline_base::{Clock, Words, words};
use tapline_net::{BodyError, Route, cause, read_capped};

pub const CALL_LIMIT: Duration = Duration::from_secs(30);
pub const TRANSFER_LIMIT: Duration = Duration::from_secs(300);
const ANSWER_LIMIT: usize = 4 << 20;
const REDIRECTS: usize = 3;
/// A long poll that comes back empty sooner than this is not repeated at once.
const SHORTEST_POLL: Duration = Duration::from_secs(1);

pub struct Rest {
    /// The vendor's name, for errors.
    vendor: Words,
    pub route: Route,
    pub clock: Clock,
    http: Mutex<reqwest::Client>,
}

/// Vendors report failures at any status, so each reads its own from here.
pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Answer {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }
}

impl Rest {
    pub fn new(vendor: Words, route: Route, clock: Clock) -> Result<Self, Words> {
        Ok(Self { vendor, http: route.http()?.into(), route, clock })
    }

    pub fn http(&self) -> reqwest::Client {
        lock(&self.http).clone()
    }

    /// Forgets pooled connections. Whatever broke the link has likely killed them without a sign.
    pub fn renew(&self) {
        if let Ok(fresh) = self.route.http() {
            *lock(&self.http) = fresh;
        }
    }

    pub async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Result<T, ChannelError> {
        self.clock.timeout(limit, work).await.map_err(|elapsed| self.unreachable(&elapsed.to_string()))
    }

    pub async fn after_empty_poll(&self, began: Duration) {
        self.clock.sleep_until(began + SHORTEST_POLL).await;
    }

    pub async fn call(&self, limit: Duration, request: RequestBuilder) -> Result<Answer, ChannelError> {
        self.within(limit, async { self.answer(self.send(request).await?).await }).await?
    }

    pub async fn post(&self, url: &str, body: &Value) -> Result<Answer, ChannelError> {
        self.call(CALL_LIMIT, self.http().post(url).header("accept", "application/json").json(body)).await
    }

    pub async fn download(&self, url: &str, limit: usize) -> Result<Bytes, ChannelError> {
        self.download_with(self.http().get(url), limit).await?.map_err(|answer| self.failure(&answer, ""))
    }

    /// The file, or the answer that came in its place. Redirects are followed without our headers.
    pub async fn download_with(
        &self,
        request: RequestBuilder,
        limit: usize,
    ) -> Result<Result<Bytes, Answer>, ChannelError> {
        let work = async {
            let mut response = self.send(request).await?;
            for _ in 0..REDIRECTS {
                let location =
                    response.headers().get("location").filter(|_| response.status().is_redirection());
                let Some(next) = location.and_then(|to| response.url().join(to.to_str().ok()?).ok()) else {
                    break;
                };
                response = self.send(self.http().get(next)).await?;
            }
            if response.status().is_success() {
                Ok(Ok(self.body(response, limit).await?.into()))
            } else {
                self.answer(response).await.map(Err)
            }
        };
        self.within(TRANSFER_LIMIT, work).await?
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, ChannelError> {
        request.send().await.map_err(|error| self.unreachable(&cause(&error)))
    }

    async fn answer(&self, response: Response) -> Result<Answer, ChannelError> {
        let (status, headers) = (response.status(), response.headers().clone());
        let json = serde_json::from_slice(&self.body(response, ANSWER_LIMIT).await?).unwrap_or_default();
        Ok(Answer { status, headers, json })
    }

    async fn body(&self, response: Response, limit: usize) -> Result<Vec<u8>, ChannelError> {
        read_capped(response, limit).await.map_err(|error| match error {
            BodyError::TooLarge => too_large(limit),
            BodyError::Broken(error) => self.unreachable(&cause(&error)),
        })
    }

    pub fn unreachable(&self, cause: &str) -> ChannelError {
        let vendor = &self.vendor;
        ChannelError::passing(words!(
            "{vendor} cannot be reached ({cause}). Check the network, or set a proxy.",
            "无法连接{vendor}（{cause}）。请检查网络，或设置代理。";
            vendor
        ))
    }

    pub fn dropped(&self, cause: &str) -> ChannelError {
        let vendor = &self.vendor;
        ChannelError::passing(
            words!("The link to {vendor} dropped ({cause}).", "与{vendor}的连接已断开（{cause}）。"; vendor),
        )
    }

    pub fn refusal(&self, detail: &str) -> Words {
        let (vendor, detail) = (&self.vendor, tapline_base::text::cut(detail.trim(), 200));
        words!("{vendor} refused: {detail}", "{vendor}拒绝了请求：{detail}"; vendor)
    }

    pub fn slow_down(&self, after: Option<Duration>) -> ChannelError {
        let vendor = &self.vendor;
        ChannelError::Passing {
            why: words!("{vendor} asks us to slow down.", "{vendor}要求降低请求频率。"; vendor),
            after,
        }
    }

    /// A failure that the vendor's own codes do not explain, judged by its status.
    pub fn failure(&self, answer: &Answer, detail: &str) -> ChannelError {
        let why = self.refusal(&format!("HTTP {} {detail}", answer.status.as_u16()));
        match answer.status.as_u16() {
            429 => self.slow_down(seconds(answer.header("retry-after"))),
            407 | 408 | 500.. => ChannelError::passing(why),
            // A page in place of JSON is a hotel's Wi-Fi or a proxy speaking, not the vendor.
            ..400 if answer.json.is_null() => self.unreachable("unreadable answer"),
            _ => ChannelError::Rejected(why),
        }
    }
}

pub fn too_large(limit: usize) -> ChannelError {
    let megabytes = limit.div_ceil(1 << 20);
    ChannelError::Rejected(words!("The file is larger than {megabytes} MB.", "文件超过了 {megabytes} MB。"))
}

pub fn file_part(name: &str, content: &Bytes) -> multipart::Part {
    multipart::Part::stream_with_length(content.clone(), content.len() as u64).file_name(name.to_owned())
}
