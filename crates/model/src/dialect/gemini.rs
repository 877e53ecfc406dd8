//! Gemini's `generateContent`. A thought signature must stay on the part that it came with.

use super::{
    Message, Part, Prompt, Reader, count, items,
    prompt::{Outcome, base64},
    set, take, without_empty,
};
use crate::{
    Call, Reply, Usage,
    error::RequestError,
    reply::{Calls, GENERATED_ID},
};
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

const TAG: &str = "gemini";
const FILTERS: &[&str] = &["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY"];

pub fn request(prompt: &Prompt) -> (Url, Value) {
    let settings = prompt.settings;
    let name = settings.name.trim_start_matches("models/");
    // Before Gemini 3, a result's images go beside it and not into it.
    let nests_images = !name.starts_with("gemini-2");
    let mut contents = Vec::new();
    for message in &prompt.messages {
        match message {
            Message::Model(reply) => {
                let parts = reply.received(TAG).cloned().unwrap_or_else(|| write_turn(reply));
                contents.push(json!({"role": "model", "parts": parts}));
            }
            Message::User(outcomes, said) => {
                let results = Vec::from_iter(outcomes.iter().map(|outcome| result(outcome, nests_images)));
                let images =
                    outcomes.iter().flat_map(|outcome| outcome.content.images()).filter(|_| !nests_images);
                let rest = Vec::from_iter(images.chain(said.iter()).map(part));
                // A turn that holds results may hold nothing else.
                for parts in [results, rest].into_iter().filter(|parts| !parts.is_empty()) {
                    contents.push(json!({"role": "user", "parts": parts}));
                }
            }
        }
    }
    let tools = Vec::from_iter(prompt.tools.iter().map(|tool| {
        json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters})
    }));
    let mut body = json!({
        "systemInstruction": prompt.system().map(|text| json!({"parts": [{"text": text}]})),
        "tools": (!tools.is_empty()).then(|| json!([{"functionDeclarations": tools}])),
        "generationConfig": without_empty(json!({"temperature": settings.temperature, "maxOutputTokens": settings.max_tokens})),
    });
    set(&mut body, "contents", contents);
    let method = if settings.stream { "streamGenerateContent" } else { "generateContent" };
    let mut url = prompt.endpoint.url(&["models", &format!("{name}:{method}")]);
    if settings.stream {
        url.query_pairs_mut().append_pair("alt", "sse");
    }
    (url, body)
}

fn result(outcome: &Outcome, with_images: bool) -> Value {
    let key = if outcome.failed { "error" } else { "output" };
    let response = json!({key: outcome.content.text()});
    let images = Value::from_iter(outcome.content.images().filter(|_| with_images).map(part));
    let result =
        json!({"id": own_id(outcome.id), "name": outcome.name, "response": response, "parts": images});
    json!({"functionResponse": without_empty(result)})
}

fn part(content: Part) -> Value {
    match content {
        Part::Text(text) => json!({"text": text}),
        Part::Image { mime, data } => json!({"inlineData": {"mimeType": mime, "data": base64(data)}}),
    }
}

/// Calls that came without an id are matched by their order.
fn own_id(id: &str) -> Option<&str> {
    (!id.starts_with(GENERATED_ID)).then_some(id)
}

fn write_turn(reply: &Reply) -> Value {
    let text = (!reply.text.trim().is_empty()).then(|| json!({"text": reply.text}));
    // Google's own stand-in for calls that it did not sign.
    let calls = reply.calls.iter().map(|call| {
        json!({"functionCall": write_call(call), "thoughtSignature": "skip_thought_signature_validator"})
    });
    text.into_iter().chain(calls).collect()
}

fn write_call(call: &Call) -> Value {
    let mut written = json!({"name": call.name, "args": call.replayed()});
    if let Some(id) = own_id(&call.id) {
        set(&mut written, "id", id);
    }
    written
}

#[derive(Default, Serialize)]
pub struct ReplyReader {
    parts: Vec<Value>,
    reason: Option<String>,
    complaint: String,
    blocked: bool,
    usage: Value,
    unrecognised: Value,
}

impl Reader for ReplyReader {
    fn feed(&mut self, mut event: Value) -> bool {
        if event["usageMetadata"].is_object() {
            self.usage = take(&mut event, "/usageMetadata");
        }
        let mut candidate = take(&mut event, "/candidates/0");
        if let Some(reason) =
            candidate["finishReason"].as_str().or(event["promptFeedback"]["blockReason"].as_str())
        {
            self.reason = Some(reason.into());
            self.complaint = candidate["finishMessage"].as_str().unwrap_or_default().into();
        }
        self.blocked |= event["promptFeedback"]["blockReason"].is_string();
        let parts = items(take(&mut candidate, "/content/parts"));
        // A stream ends with an empty text, which only matters if it carries the signature.
        self.parts.extend(
            parts.into_iter().filter(|part| part["text"] != "" || part["thoughtSignature"].is_string()),
        );
        self.unrecognised = event;
        false
    }

    fn finish(self: Box<Self>, complete: bool, prompt: &Prompt) -> Result<Reply, RequestError> {
        let Self { mut parts, reason, complaint, blocked, usage, unrecognised } = *self;
        let mut reply = Reply {
            usage: Usage {
                input: count(&usage["promptTokenCount"]),
                cached: count(&usage["cachedContentTokenCount"]),
                output: count(&usage["candidatesTokenCount"])
                    .saturating_add(count(&usage["thoughtsTokenCount"])),
            },
            ..Reply::default()
        };
        let mut calls = Calls::new(prompt);
        match reason.as_deref() {
            None if !complete => return Err(RequestError::Interrupted),
            None if parts.is_empty() && usage.is_null() => {
                return Err(RequestError::Unreadable(unrecognised.to_string()));
            }
            Some("MAX_TOKENS") => reply.cut_off = true,
            // The call itself is withheld. One is made up, so that the model is told as in any dialect.
            Some("MALFORMED_FUNCTION_CALL") => {
                let names = prompt.tools.iter().map(|tool| &tool.name);
                let meant = names.filter_map(|name| Some((complaint.find(name)?, name))).min();
                calls.add(&Value::Null, &json!(meant.map(|(_, name)| name)), &json!([]));
                return Ok(Reply { calls: calls.read, ..reply });
            }
            Some(reason) if blocked || FILTERS.contains(&reason) => {
                return Err(RequestError::Declined(reason.into()));
            }
            _ => {}
        }
        for sent in parts.iter_mut().filter_map(|part| part.get_mut("functionCall")) {
            *sent = write_call(calls.add(&sent["id"], &sent["name"], &sent["args"]));
        }
        let spoken =
            parts.iter().filter(|part| part["thought"] != true).filter_map(|part| part["text"].as_str());
        Ok(Reply { text: spoken.collect(), calls: calls.read, raw: json!({TAG: parts}), ..reply })
    }
}
