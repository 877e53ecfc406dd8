//! Chat completions, as OpenAI defined them and as the many compatible servers bend them.

use super::{
    Message, OptionalField, Part, Prompt, Reader, count, items, prompt::data_url, set, take, text_of,
    without_empty,
};
use crate::{Call, Reply, Usage, error::RequestError, reply::Calls};
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

const TAG: &str = "openai";

pub const OPTIONAL_FIELDS: &[OptionalField] = &[
    OptionalField { field: "stream_options", keywords: &["stream_options"] },
    OptionalField { field: "parallel_tool_calls", keywords: &["parallel_tool_calls", "parallel tool"] },
];

pub fn request(prompt: &Prompt) -> (Url, Value) {
    let settings = prompt.settings;
    let mut messages =
        Vec::from_iter(prompt.system().map(|system| json!({"role": "system", "content": system})));
    for message in &prompt.messages {
        match message {
            Message::Model(reply) => {
                messages.push(reply.received(TAG).cloned().unwrap_or_else(|| write_turn(reply)))
            }
            Message::User(outcomes, said) => {
                messages.extend(
                    outcomes
                        .iter()
                        .map(|o| json!({"role": "tool", "tool_call_id": o.id, "content": o.content.text()})),
                );
                // A tool's message cannot hold an image, so those follow as the user's.
                let images = outcomes.iter().flat_map(|outcome| outcome.content.images());
                let mut parts = Vec::from_iter(images.chain(said.iter()));
                if parts.iter().any(|part| part.is_image()) {
                    // GLM refuses a message of images alone.
                    if parts.iter().all(|part| part.is_image()) {
                        parts.insert(0, Part::Text("Screenshot:"));
                    }
                    let content = Value::from_iter(parts.into_iter().map(part));
                    messages.push(json!({"role": "user", "content": content}));
                } else if !parts.is_empty() {
                    messages.push(json!({"role": "user", "content": said.text()}));
                }
            }
        }
    }
    let tools = Vec::from_iter(prompt.tools.iter().map(|tool| json!({"type": "function", "function": tool})));
    let limit = if prompt.endpoint.is_openai() { "max_completion_tokens" } else { "max_tokens" };
    let mut body = json!({
        "model": settings.name,
        "tools": tools,
        // Qwen and llama.cpp make one call a turn unless told.
        "parallel_tool_calls": (!tools.is_empty()).then_some(true),
        "stream": settings.stream,
        "stream_options": settings.stream.then(|| json!({"include_usage": true})),
        "temperature": settings.temperature,
        limit: settings.max_tokens,
    });
    set(&mut body, "messages", messages);
    (prompt.endpoint.url(&["chat", "completions"]), body)
}

pub fn part(content: Part) -> Value {
    match content {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image { mime, data } => {
            json!({"type": "image_url", "image_url": {"url": data_url(mime, data)}})
        }
    }
}

fn write_turn(reply: &Reply) -> Value {
    let calls = Vec::from_iter(reply.calls.iter().map(write_call));
    without_empty(json!({"role": "assistant", "content": reply.text, "tool_calls": calls})).into()
}

fn write_call(call: &Call) -> Value {
    let function = json!({"name": call.name, "arguments": call.replayed().to_string()});
    json!({"id": call.id, "type": "function", "function": function})
}

#[derive(Default, Serialize)]
pub struct ReplyReader {
    message: Value,
    calls: Vec<Value>,
    reason: Option<String>,
    usage: Value,
    unrecognised: Value,
}

impl Reader for ReplyReader {
    fn feed(&mut self, mut event: Value) -> bool {
        if let Some(usage) = [&event["usage"], &event["choices"][0]["usage"]].iter().find(|u| u.is_object()) {
            self.usage = (*usage).clone();
        }
        let mut choice = take(&mut event, "/choices/0");
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.reason = Some(reason.into());
        }
        let whole = !choice["delta"].is_object();
        let mut delta = take(&mut choice, if whole { "/message" } else { "/delta" });
        if !delta.is_object() {
            self.unrecognised = event;
            return false;
        }
        for call in items(take(&mut delta, "/tool_calls")) {
            match self.continued(&call).filter(|_| !whole) {
                Some(begun) => join(begun, call, ""),
                None => self.calls.push(call),
            }
        }
        if let Some(parts) = delta["content"].as_array() {
            let text = text_of(parts, "text");
            set(&mut delta, "content", text);
        }
        join(&mut self.message, delta, "");
        false
    }

    fn finish(self: Box<Self>, complete: bool, prompt: &Prompt) -> Result<Reply, RequestError> {
        let Self { mut message, calls: sent, reason, usage, unrecognised } = *self;
        match reason.as_deref() {
            None if !complete => return Err(RequestError::Interrupted),
            None if message.is_null() => return Err(RequestError::Unreadable(unrecognised.to_string())),
            Some("error" | "network_error" | "insufficient_system_resource") => {
                return Err(RequestError::Interrupted);
            }
            Some(reason @ ("content_filter" | "sensitive")) => {
                return Err(RequestError::Declined(reason.into()));
            }
            _ => {}
        }
        if let Some(refusal) = message["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
            return Err(RequestError::Declined(refusal.into()));
        }
        let mut calls = Calls::new(prompt);
        let replayed = Vec::from_iter(sent.into_iter().map(|sent| {
            let call = calls.add(&sent["id"], &sent["function"]["name"], &sent["function"]["arguments"]);
            // Whatever else came with it stays, as it may be a signature.
            let mut replayed = write_call(call);
            add_missing(&mut replayed, sent);
            replayed
        }));
        let text = message["content"].as_str().unwrap_or_default().to_owned();
        // These are for reading only: some servers refuse them in a request.
        for pointer in ["/refusal", "/annotations", "/channel", "/index"] {
            take(&mut message, pointer);
        }
        set(&mut message, "tool_calls", replayed);
        let mut turn = json!({"role": "assistant", "content": Some(&text).filter(|text| !text.is_empty())});
        add_missing(&mut turn, without_empty(message).into());
        let cached = [&usage["prompt_tokens_details"]["cached_tokens"], &usage["prompt_cache_hit_tokens"]];
        Ok(Reply {
            text,
            calls: calls.read,
            cut_off: reason.as_deref() == Some("length"),
            usage: Usage {
                input: count(&usage["prompt_tokens"]),
                cached: cached.into_iter().find_map(Value::as_u64).unwrap_or(0),
                output: count(&usage["completion_tokens"]),
            },
            raw: json!({TAG: turn}),
        })
    }
}

/// More calls than this are never in the making at once.
const INTERLEAVED: usize = 64;

impl ReplyReader {
    /// The call that this piece belongs to. Servers leave out `index`, or give every call the same.
    fn continued(&mut self, piece: &Value) -> Option<&mut Value> {
        let named = |value: &Value| value.as_str().is_some_and(|text| !text.is_empty());
        let mut recent = self.calls.iter_mut().rev().take(INTERLEAVED);
        let begun = recent.find(|call| piece["index"].is_null() || call["index"] == piece["index"])?;
        let another = if named(&piece["id"]) && named(&begun["id"]) {
            piece["id"] != begun["id"] && named(&piece["function"]["name"])
        } else {
            let opens = piece["function"]["arguments"].as_str().is_some_and(|text| text.starts_with('{'));
            let closed = begun["function"]["arguments"].as_str().is_some_and(|text| text.ends_with('}'));
            named(&piece["function"]["name"]) && (piece["index"].is_null() || (closed && opens))
        };
        (!another).then_some(begun)
    }
}

/// Adds a delta, found under `key`, to what came before. Prose and arguments come in pieces, ids
/// may be repeated, and names do either.
fn join(whole: &mut Value, delta: Value, key: &str) {
    match (whole, delta) {
        (_, Value::Null) => {}
        (Value::Object(whole), Value::Object(delta)) => {
            for (key, value) in delta {
                join(whole.entry(&key).or_insert(Value::Null), value, &key);
            }
        }
        // Some servers begin a call with empty arguments as an object, and others end it so.
        (Value::String(_), Value::Object(empty)) if empty.is_empty() => {}
        (Value::String(whole), Value::String(more)) => {
            let is_prose = matches!(key, "content" | "arguments" | "refusal" | "text" | "summary")
                || key.starts_with("reasoning");
            if is_prose || (key == "name" && !more.starts_with(whole.as_str())) {
                whole.push_str(&more);
            } else if !more.is_empty() {
                *whole = more;
            }
        }
        (Value::Array(whole), Value::Array(more)) => {
            for item in more {
                let same = |last: &&mut Value| {
                    item["index"].is_u64() && ["index", "type"].iter().all(|key| last[key] == item[key])
                };
                match whole.last_mut().filter(same) {
                    Some(last) => join(last, item, ""),
                    None => whole.push(item),
                }
            }
        }
        (whole, delta) => *whole = delta,
    }
}

fn add_missing(ours: &mut Value, theirs: Value) {
    let (Value::Object(ours), Value::Object(theirs)) = (ours, theirs) else { return };
    for (key, value) in theirs.into_iter().filter(|(key, value)| key != "index" && !value.is_null()) {
        match ours.get_mut(&key) {
            Some(known) => add_missing(known, value),
            None => drop(ours.insert(key, value)),
        }
    }
}
