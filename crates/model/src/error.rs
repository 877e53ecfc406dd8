//! What went wrong in one exchange, and whether another try can help.

use jiff::{Timestamp, fmt::rfc2822};
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::time::Duration;
use tapline_net::json;

/// Texts in here come from the server and may repeat the key.
#[derive(Debug)]
pub enum RequestError {
    Unreachable(String),
    /// The answer ended before its end.
    Interrupted,
    Silent,
    /// Past the limit on time or size.
    TooLong,
    /// Not an answer in this dialect.
    Unreadable(String),
    /// A content filter or the model itself said no.
    Declined(String),
    Refused(Refusal),
}

#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    pub cause: Cause,
    pub message: String,
    pub wait: Option<Duration>,
    /// The whole body in lower case, since codes and field names sit in many places.
    keywords: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Key,
    Forbidden,
    /// Anthropic wants to know in which workspace the key acts.
    Workspace,
    Money,
    RateLimit,
    /// A passing trouble on the server's side.
    Outage,
    Context,
    /// Reasoning that was sent back no longer fits the conversation.
    Signature,
    Images,
    Tools,
    NoSuchModel,
    Address,
    Other,
}

impl RequestError {
    /// A refusal that came as a stop reason, not as an error.
    pub fn context_full(reason: &str) -> Self {
        let (message, keywords) = (reason.into(), String::new());
        Self::Refused(Refusal { status: 200, cause: Cause::Context, message, wait: None, keywords })
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        if let Self::Refused(refusal) = self { Some(refusal) } else { None }
    }

    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unreachable(cause) => !cause.contains("certificate"),
            Self::Interrupted => true,
            Self::Refused(refusal) => matches!(refusal.cause, Cause::RateLimit | Cause::Outage),
            Self::Silent | Self::TooLong | Self::Unreadable(_) | Self::Declined(_) => false,
        }
    }
}

/// What tells one refusal from another, beside the refusal itself.
#[derive(Clone, Copy, Default)]
pub struct RequestFacts<'a> {
    pub model: &'a str,
    pub with_images: bool,
    pub with_history: bool,
}

impl Refusal {
    pub fn of_response(
        status: u16,
        headers: &HeaderMap,
        body: &[u8],
        facts: RequestFacts,
        now: Timestamp,
    ) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let body = json::parse(body).unwrap_or_else(|_| String::from_utf8_lossy(body).into());
        let mut refusal = Self::new(status, &body, facts);
        let wait = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000).or_else(|| {
            let after = header("retry-after")?;
            let date = || rfc2822::parse(after).ok()?.timestamp().duration_since(now).try_into().ok();
            seconds(after).or_else(date)
        });
        refusal.wait = wait.or(refusal.wait);
        if refusal.cause == Cause::Outage && header("x-should-retry") == Some("false") {
            refusal.cause = Cause::Other;
        }
        if let (300..400, Some(location)) = (status, header("location")) {
            refusal.message = format!("→ {location}");
        }
        refusal
    }

    /// An error that came with status 200, in a stream or as the whole body.
    pub fn in_event(event: &Value, facts: RequestFacts) -> Option<Self> {
        let error = [&event["error"], &event["response"]["error"], &event["choices"][0]["error"]]
            .into_iter()
            .find(|error| error.is_object() || error.as_str().is_some_and(|text| !text.is_empty()))
            .or((event["type"] == "error" || event["message"].is_string()).then_some(event))
            .or(event.get("base_resp").filter(|minimax| minimax["status_code"].as_u64() > Some(0)))?;
        let code = error["code"].as_u64().filter(|code| (400..600).contains(code));
        let status = match code.and_then(|code| u16::try_from(code).ok()) {
            Some(status) => status,
            None if error.to_string().contains("rate_limit") => 429,
            None if error.to_string().contains("invalid") => 400,
            None => 500,
        };
        Some(Self::new(status, error, facts))
    }

    fn new(status: u16, body: &Value, facts: RequestFacts) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").unwrap_or(body);
        let message = message_of(error);
        let mut keywords = body.to_string().to_lowercase();
        // A name such as `x-vision` says nothing about the error.
        if facts.model.contains(['-', '/', ':']) {
            keywords = keywords.replace(&facts.model.to_lowercase(), "");
        }
        let mut details = error["details"].as_array().into_iter().flatten();
        let wait = details.find_map(|gemini| seconds(gemini["retryDelay"].as_str()?.strip_suffix('s')?));
        let mut refusal = Self { status, cause: Cause::Other, message, wait, keywords };
        refusal.cause = refusal.diagnose(facts);
        refusal
    }

    pub fn mentions(&self, any: &[&str]) -> bool {
        any.iter().any(|keyword| self.keywords.contains(keyword))
    }

    fn diagnose(&self, facts: RequestFacts) -> Cause {
        let says = |any| self.mentions(any);
        match self.status {
            300..400 => Cause::Address,
            400..500 if says(&["anthropic-workspace-id"]) => Cause::Workspace,
            status if status == 402 || says(MONEY) => Cause::Money,
            status if status == 401 || says(KEY) => Cause::Key,
            403 => Cause::Forbidden,
            429 => Cause::RateLimit,
            // A gateway's page can hold any word.
            408 | 409 | 502..=504 => Cause::Outage,
            404 | 405 if says(&["<html"]) => Cause::Address,
            status if status == 413 || says(CONTEXT) => Cause::Context,
            _ if facts.with_history && says(SIGNATURE) => Cause::Signature,
            _ if says(TOOLS) => Cause::Tools,
            _ if facts.with_images && says(IMAGES) && !says(&["<html"]) => Cause::Images,
            400 | 404 if says(&["model", "模型"]) && says(MISSING) => Cause::NoSuchModel,
            404 | 405 => Cause::Address,
            500.. if self.status != 501 => Cause::Outage,
            _ => Cause::Other,
        }
    }
}

/// What an error says. A gateway such as OpenRouter says only "Provider returned error", and puts
/// the provider's own error inside, often as a text of JSON.
fn message_of(error: &Value) -> String {
    if let Some(text) = error.as_str() {
        return match json::parse::<Value>(text) {
            Ok(inner) if inner.is_object() || inner.is_array() => message_of(&inner),
            _ => text.into(),
        };
    }
    let error = error.get(0).unwrap_or(error);
    let said = ["message", "detail", "msg", "status_msg", "error"].map(|key| &error[key]);
    let message = said.into_iter().find(|said| !said.is_null()).map_or_else(|| error.to_string(), message_of);
    let inner = [&error["metadata"]["raw"], &error["innererror"], &error["inner_error"], &error["cause"]];
    match inner.into_iter().find(|inner| !inner.is_null()) {
        Some(inner) => format!("{message}: {}", message_of(inner)),
        None => message,
    }
}

const MONEY: &[&str] = &[
    "insufficient_quota",
    "enforced_spend_limit_reached",
    "credit balance",
    "insufficient balance",
    "arrearage",
    "余额不足",
];
const KEY: &[&str] =
    &["api key not valid", "api_key_invalid", "invalid api key", "authentication_error", "login fail"];
const CONTEXT: &[&str] = &[
    "context_length",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "exceeds the maximum number of tokens",
    "range of input length",
    "prompt exceeds max length",
];
const SIGNATURE: &[&str] = &[
    "signature",
    "different conversation",
    "reasoning_content",
    "encrypted content",
    "`thinking`",
    "'reasoning' item",
];
const TOOLS: &[&str] =
    &["not support tool", "support tool use", "not support function", "--jinja", "--enable-auto-tool-choice"];
const IMAGES: &[&str] = &["image", "vision", "multimodal", "multi-modal", "content must be a string", "图片"];
const MISSING: &[&str] = &["not exist", "not found", "not_found", "unknown model", "invalid model", "不存在"];

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}
