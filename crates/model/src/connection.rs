//! The connection to one server: its key, and limits on how long and how much it may answer.

use crate::{
    ModelSettings,
    dialect::Reader,
    endpoint::Endpoint,
    error::{Refusal, RequestError, RequestFacts},
    explain::ErrorContext,
    headers,
    sse::{Documents, Rest},
};
use bytes::Bytes;
use futures_util::future::{BoxFuture, Either, select};
use reqwest::{
    RequestBuilder, Response,
    header::{CONTENT_TYPE, HeaderMap},
};
use serde_json::Value;
use std::{pin::pin, time::Duration};
use tapline_base::{Clock, Secret, Words, text::is_invisible};
use tapline_net::{NetSettings, Route, cause, json};
use url::Url;

/// A stream spends about 250 bytes on a token, so this is some 60,000 of them.
const SIZE_LIMIT: usize = 16 << 20;
/// The memory that a reply may take once parsed. It is copied a few times on its way to the history.
const PARSED_LIMIT: usize = 6 << 20;
/// Enough to hold any real error.
const ERROR_LIMIT: usize = 64 << 10;

pub struct Connection {
    pub endpoint: Endpoint,
    pub clock: Clock,
    http: reqwest::Client,
    key: Secret,
    header_secrets: Vec<Secret>,
    route: Route,
    headers: HeaderMap,
    silence: Duration,
}

impl Connection {
    pub fn new(settings: &ModelSettings, net: &NetSettings, clock: Clock) -> Result<Self, Words> {
        let endpoint = Endpoint::of(settings)?;
        let key =
            Secret::from(settings.api_key.expose().replace(is_invisible, "").trim_start_matches("Bearer "));
        let extra = headers::parse_extra(&settings.extra_headers)?;
        let header_secrets = headers::secrets(&extra);
        let headers = headers::build(&endpoint, &key, extra)?;
        let route = Route::to_server(&endpoint.base, net, &settings.proxy)?;
        let http = route.keepalive_http()?;
        let silence = Duration::from_secs(settings.timeout_seconds.max(1).into());
        Ok(Self { endpoint, clock, http, key, header_secrets, route, headers, silence })
    }

    pub fn explain(&self, error: &RequestError, model: &str) -> Words {
        ErrorContext {
            host: self.endpoint.host(),
            model,
            key: &self.key,
            header_secrets: &self.header_secrets,
            route: &self.route,
        }
        .explain(error)
    }

    /// When an answer that is asked for now must be complete, retries included.
    pub fn deadline(&self) -> Duration {
        self.clock.uptime() + self.silence * 2
    }

    pub async fn get(&self, url: Url, limit: Duration) -> Result<Value, RequestError> {
        let deadline = self.clock.uptime() + limit;
        let mut answer = self.send(self.http.get(url), RequestFacts::default(), deadline).await?;
        let mut body = Vec::new();
        while let Some(chunk) = answer.next().await? {
            body.extend_from_slice(&chunk);
        }
        parse(&body, RequestFacts::default())
    }

    /// Feeds the answer to `reader`, and tells whether it was marked as complete.
    pub async fn post(
        &self,
        url: Url,
        body: Bytes,
        facts: RequestFacts<'_>,
        deadline: Duration,
        reader: &mut dyn Reader,
    ) -> Result<bool, RequestError> {
        let request = self.http.post(url).header(CONTENT_TYPE, "application/json").body(body);
        let mut answer = self.send(request, facts, deadline).await?;
        let mut documents = Documents::new();
        let mut reader = BoundedReader { reader, facts, unmeasured: 0 };
        while let Some(chunk) = answer.next().await? {
            if reader.feed_all(documents.feed(&chunk)?)? {
                answer.finish().await;
                return Ok(true);
            }
        }
        match documents.finish()? {
            Rest::Events(last) => reader.feed_all(last),
            Rest::NotAStream(whole) => reader.feed(&whole).map(|_| true),
        }
    }

    async fn send(
        &self,
        request: RequestBuilder,
        facts: RequestFacts<'_>,
        deadline: Duration,
    ) -> Result<ResponseBody<'_>, RequestError> {
        let mut limits = TimeLimits::new(self, deadline);
        let response = limits
            .within(request.headers(self.headers.clone()).send())
            .await?
            .map_err(|error| RequestError::Unreachable(cause(&error)))?;
        let status = response.status();
        let mut answer = ResponseBody { response, limits, size: 0 };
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
        Err(RequestError::Refused(Refusal::of_response(
            status.as_u16(),
            headers,
            &body,
            facts,
            self.clock.now(),
        )))
    }
}

/// Hands a reply's documents to a [`Reader`], and bounds the memory that they take.
struct BoundedReader<'a> {
    reader: &'a mut dyn Reader,
    facts: RequestFacts<'a>,
    /// The parsed size of what was fed since the reader was last measured.
    unmeasured: usize,
}

impl BoundedReader<'_> {
    /// True once nothing more is to come.
    fn feed(&mut self, document: &[u8]) -> Result<bool, RequestError> {
        if document == b"[DONE]" {
            return Ok(true);
        }
        let size = json::parsed_size(document);
        if size > PARSED_LIMIT {
            return Err(RequestError::TooLong);
        }
        let is_last = match parse(document, self.facts)? {
            // Gemini's stream, where a proxy has dropped `alt=sse`.
            Value::Array(events) if !events.is_empty() => {
                events.into_iter().any(|event| self.reader.feed(event))
            }
            event => self.reader.feed(event),
        };
        // Most of a stream is framing that the reader drops, so what counts is what it holds.
        self.unmeasured += size;
        if self.unmeasured > PARSED_LIMIT / 2 {
            self.unmeasured = 0;
            if self.reader.held_bytes() > PARSED_LIMIT {
                return Err(RequestError::TooLong);
            }
        }
        Ok(is_last)
    }

    fn feed_all(&mut self, documents: Vec<String>) -> Result<bool, RequestError> {
        for document in documents {
            if self.feed(document.as_bytes())? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn parse(document: &[u8], facts: RequestFacts) -> Result<Value, RequestError> {
    let value = match json::parse(document.trim_ascii_end()) {
        Ok(value) => value,
        Err(error) if error.is_eof() => return Err(RequestError::Interrupted),
        Err(_) => return Err(RequestError::Unreadable(String::from_utf8_lossy(document).into())),
    };
    match Refusal::in_event(&value, facts) {
        Some(refusal) => Err(RequestError::Refused(refusal)),
        None => Ok(value),
    }
}

struct ResponseBody<'a> {
    response: Response,
    limits: TimeLimits<'a>,
    size: usize,
}

impl ResponseBody<'_> {
    async fn next(&mut self) -> Result<Option<Bytes>, RequestError> {
        let chunk =
            self.limits.within(self.response.chunk()).await?.map_err(|_| RequestError::Interrupted)?;
        self.size += chunk.as_ref().map_or(0, Bytes::len);
        if self.size > SIZE_LIMIT { Err(RequestError::TooLong) } else { Ok(chunk) }
    }

    /// A connection is only used again if its body was read to the end, which follows the last
    /// event at once. That saves the next step a TLS handshake.
    async fn finish(mut self) {
        let _ = self.limits.connection.clock.timeout(Duration::from_millis(100), self.response.chunk()).await;
    }
}

/// One timer for silence and deadline. It is not set anew for each chunk, since on a phone every
/// timer is an alarm.
struct TimeLimits<'a> {
    connection: &'a Connection,
    deadline: Duration,
    heard: Duration,
    timer: BoxFuture<'static, ()>,
}

impl<'a> TimeLimits<'a> {
    fn new(connection: &'a Connection, deadline: Duration) -> Self {
        let heard = connection.clock.uptime();
        Self {
            connection,
            deadline,
            heard,
            timer: connection.clock.sleep_until(deadline.min(heard + connection.silence)),
        }
    }

    async fn within<T>(&mut self, work: impl Future<Output = T>) -> Result<T, RequestError> {
        let mut work = pin!(work);
        let Connection { clock, silence, .. } = self.connection;
        loop {
            if let Either::Right((done, _)) = select(&mut self.timer, work.as_mut()).await {
                self.heard = clock.uptime();
                return Ok(done);
            }
            if clock.since(self.heard) >= *silence {
                return Err(RequestError::Silent);
            }
            if clock.uptime() >= self.deadline {
                return Err(RequestError::TooLong);
            }
            self.timer = clock.sleep_until(self.deadline.min(self.heard + *silence));
        }
    }
}
