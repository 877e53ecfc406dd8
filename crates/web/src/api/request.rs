//! Reading what a program sends. It is held to the OpenAPI document exactly, where a model is forgiven.

use crate::http::ApiError;
use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use serde_json::{Map, Value};
use std::{collections::VecDeque, time::Duration};
use tapline_base::{Clock, Words, text::cut, words};
use tokio::sync::watch;

pub const LONGEST_WAIT_SECONDS: u64 = 60;
pub const LARGEST_NUMBER: i32 = i32::MAX;
/// What a `text` must hold at least one character outside of.
pub const BLANKS: &str = " \t\r\n";
const HOUR: Duration = Duration::from_secs(3600);

/// A JSON object, whatever the `Content-Type`, since `curl -d` sends another. No body is `{}`.
pub struct Args(pub Map<String, Value>);

impl<S: Send + Sync> FromRequest<S> for Args {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let body = Bytes::from_request(request, state).await.map_err(|fault| fault.status())?;
        match body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body) {
            [] => Ok(Self(Map::new())),
            json => serde_json::from_slice(json).map(Self).map_err(|error| {
                let error = error.to_string();
                let error = cut(&error, 200);
                words!("The body must be a JSON object: {error}.", "请求体必须是 JSON 对象：{error}。").into()
            }),
        }
    }
}

impl Args {
    /// Refuses a missing or unknown argument, and one of another type than `schema` gives.
    pub fn check(&self, schema: &Value) -> Result<(), ApiError> {
        let fields = &schema["properties"];
        for (name, value) in &self.0 {
            let Some(field) = fields.get(name) else {
                let known: Vec<_> = fields.as_object().into_iter().flat_map(Map::keys).cloned().collect();
                let known = known.join(", ");
                return Err(wrong(
                    name,
                    &words!("is unknown. Known: {known}.", "无法识别。可用的参数：{known}。"),
                ));
            };
            if let Some(wanted) = type_mismatch(field, value) {
                return Err(wrong(name, &words!("must be {wanted}.", "必须是{wanted}。"; wanted)));
            }
        }
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let missing = required.find(|name| !self.0.contains_key(*name));
        missing.map_or(Ok(()), |name| Err(wrong(name, &words!("is missing.", "不能缺少。"))))
    }

    /// The one argument of a task, an answer or a question.
    pub fn text(&self, most_chars: usize) -> Result<&str, ApiError> {
        self.check(&super::openapi::text_body(most_chars))?;
        let text = self.0.get("text").and_then(Value::as_str).unwrap_or_default();
        if text.chars().all(|c| BLANKS.contains(c)) || text.chars().count() > most_chars {
            return Err(wrong(
                "text",
                &words!("must have 1 to {most_chars} characters.", "须为 1 到 {most_chars} 个字符。"),
            ));
        }
        Ok(text)
    }
}

/// What `value` should have been, if it is not.
fn type_mismatch(field: &Value, value: &Value) -> Option<Words> {
    if let Some(choices) = field["enum"].as_array() {
        let all = choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ");
        return (!choices.contains(value)).then(|| words!("one of: {all}", "以下之一：{all}"));
    }
    let is_count = |n: f64| n.fract() == 0.0 && (0.0..=LARGEST_NUMBER.into()).contains(&n);
    let (fits, wanted) = match field["type"].as_str()? {
        "string" => (value.is_string(), words!("a string", "字符串")),
        "boolean" => (value.is_boolean(), words!("true or false", " true 或 false")),
        "array" => (value.is_array(), words!("a list", "列表")),
        "integer" => (
            value.as_f64().is_some_and(is_count),
            words!("a whole number from 0 to {LARGEST_NUMBER}", " 0 到 {LARGEST_NUMBER} 的整数"),
        ),
        _ => return None,
    };
    (!fits).then_some(wanted)
}

pub fn wrong(field: &str, how: &Words) -> ApiError {
    let field = cut(field, 60);
    ApiError::from(words!("`{field}` {how}", "`{field}` {how}"; how)).with("field", &*field)
}

/// `?wait=SECONDS`: how long an answer may be held back for news, so that nobody need poll fast.
pub struct Wait(Duration);

impl<S: Send + Sync> FromRequestParts<S> for Wait {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let query = parts.uri.query().filter(|query| !query.is_empty()).unwrap_or("wait=0");
        let seconds = query.strip_prefix("wait=").and_then(|seconds| seconds.parse().ok());
        let how = words!(
            "is the only query parameter, and takes 0 to {LONGEST_WAIT_SECONDS} seconds.",
            "是唯一的查询参数，取值为 0 到 {LONGEST_WAIT_SECONDS} 秒。"
        );
        let seconds = seconds.filter(|seconds| *seconds <= LONGEST_WAIT_SECONDS);
        seconds.map(|seconds| Self(Duration::from_secs(seconds))).ok_or_else(|| wrong("wait", &how))
    }
}

impl Wait {
    pub fn minutes(count: u64) -> Self {
        Self(Duration::from_mins(count))
    }

    /// The state once it is `ready`, or when the time is up.
    pub async fn until<T: Clone>(
        &self,
        clock: &Clock,
        mut state: watch::Receiver<T>,
        ready: impl Fn(&T) -> bool,
    ) -> T {
        clock.timeout(self.0, async { state.wait_for(ready).await.is_ok() }).await.ok();
        state.borrow().clone()
    }
}

/// The times at which the owner was disturbed in the last hour.
#[derive(Default)]
pub struct HourlyLimit(VecDeque<Duration>);

impl HourlyLimit {
    /// Refuses if it has happened `most` times already.
    pub fn allow(&mut self, most: usize, now: Duration, why: Words) -> Result<(), ApiError> {
        self.0.retain(|at| now < *at + HOUR);
        match self.0.front().filter(|_| self.0.len() >= most) {
            Some(oldest) => Err(ApiError::new(axum::http::StatusCode::TOO_MANY_REQUESTS, why)
                .with("retry_in_seconds", (*oldest + HOUR - now).as_secs() + 1)),
            None => Ok(()),
        }
    }

    pub fn count(&mut self, now: Duration) {
        self.0.push_back(now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_comes_free_an_hour_after_it_was_taken() {
        let mut hourly = HourlyLimit::default();
        let minutes = |n: u64| Duration::from_secs(60 * n);
        [0, 10].into_iter().for_each(|at| hourly.count(minutes(at)));
        assert!(hourly.allow(2, minutes(59), Words::default()).is_err());
        assert!(hourly.allow(2, minutes(60), Words::default()).is_ok());
    }
}
