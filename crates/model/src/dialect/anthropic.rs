//! Anthropic's Messages. A thinking block's signature covers all that came before it, so a turn
//! must be written the same way in every request.

use super::{Message, Part, Prompt, Reader, count, items, prompt::base64, set, take, text_of, without_empty};
use crate::{Reply, Usage, error::RequestError, reply::Calls};
use serde::Serialize;
use serde_json::{Map, Value, json};
use url::Url;

const TAG: &str = "anthropic";
/// The field is required. This leaves room for thinking, and every model allows it.
const MAX_TOKENS: u32 = 8192;

pub fn request(prompt: &Prompt) -> (Url, Value) {
    let settings = prompt.settings;
    let mut messages = Vec::from_iter(prompt.messages.iter().map(|message| match message {
        Message::Model(reply) => {
            ("assistant", reply.received(TAG).and_then(Value::as_array).cloned().unwrap_or_else(|| write_turn(reply)))
        }
        Message::User(outcomes, said) => {
            let results = outcomes.iter().map(|outcome| {
                // An error may hold only text, and the screenshot is worth more than the flag.
                let is_error = (outcome.failed && outcome.content.is_text()).then_some(true);
                let content = Value::from_iter(outcome.content.iter().map(block));
                without_empty(json!({"type": "tool_result", "tool_use_id": outcome.id, "is_error": is_error, "content": content}))
                    .into()
            });
            ("user", results.chain(said.iter().map(block)).collect())
        }
    }));
    let mut system = Vec::from_iter(prompt.system().map(|text| json!({"type": "text", "text": text})));
    // Cached: the tools and system prompt, for the next task; the last request, which a mark only
    // finds by itself within 20 blocks; and this one.
    let ends =
        messages.iter_mut().rev().filter(|(role, _)| *role == "user").take(2).map(|(_, blocks)| blocks);
    for last in ends.chain([&mut system]).filter_map(|blocks| blocks.last_mut()) {
        set(last, "cache_control", json!({"type": "ephemeral"}));
    }
    let tools = prompt.tools.iter().map(
        |tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}),
    );
    let mut body = json!({
        "model": settings.name,
        "max_tokens": settings.max_tokens.unwrap_or(MAX_TOKENS),
        "tools": Value::from_iter(tools),
        "system": system,
        "stream": settings.stream,
        "temperature": settings.temperature,
    });
    let messages = messages.into_iter().map(|(role, content)| json!({"role": role, "content": content}));
    set(&mut body, "messages", Value::from_iter(messages));
    (prompt.endpoint.url(&["messages"]), body)
}

fn block(content: Part) -> Value {
    match content {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image { mime, data } => {
            json!({"type": "image", "source": {"type": "base64", "media_type": mime, "data": base64(data)}})
        }
    }
}

fn write_turn(reply: &Reply) -> Vec<Value> {
    let text = (!reply.text.trim().is_empty()).then(|| json!({"type": "text", "text": reply.text}));
    let calls = reply
        .calls
        .iter()
        .map(|call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.replayed()}));
    text.into_iter().chain(calls).collect()
}

#[derive(Default, Serialize)]
pub struct ReplyReader {
    /// By their index in the stream.
    blocks: std::collections::BTreeMap<u64, Value>,
    reason: Option<String>,
    usage: Map<String, Value>,
    unrecognised: Value,
}

impl Reader for ReplyReader {
    fn feed(&mut self, mut event: Value) -> bool {
        let index = count(&event["index"]);
        for pointer in ["/usage", "/message/usage"] {
            self.usage.extend(without_empty(take(&mut event, pointer)));
        }
        if let Some(reason) = event["stop_reason"].as_str().or(event["delta"]["stop_reason"].as_str()) {
            self.reason = Some(reason.into());
        }
        match event["type"].as_str() {
            Some("content_block_start") => {
                drop(self.blocks.insert(index, take(&mut event, "/content_block")))
            }
            Some("content_block_delta") => self.extend(index, &event["delta"]),
            Some("message_stop") => return true,
            _ if event["content"].is_array() => {
                self.blocks = (0..).zip(items(take(&mut event, "/content"))).collect()
            }
            _ => self.unrecognised = event,
        }
        false
    }

    fn finish(self: Box<Self>, complete: bool, prompt: &Prompt) -> Result<Reply, RequestError> {
        match self.reason.as_deref() {
            None if !complete => return Err(RequestError::Interrupted),
            None if self.blocks.is_empty() => {
                return Err(RequestError::Unreadable(self.unrecognised.to_string()));
            }
            Some(reason @ "refusal") => return Err(RequestError::Declined(reason.into())),
            Some(reason @ "model_context_window_exceeded") => return Err(RequestError::context_full(reason)),
            _ => {}
        }
        let mut blocks = Vec::from_iter(self.blocks.into_values());
        let text = text_of(&blocks, "text");
        // It sends blank texts, but does not take them back.
        blocks.retain(|block| block["text"].as_str().is_none_or(|text| !text.trim().is_empty()));
        let mut calls = Calls::new(prompt);
        for block in blocks.iter_mut().filter(|block| block["type"] == "tool_use") {
            let call = calls.add(&block["id"], &block["name"], &block["input"]);
            set(block, "id", &*call.id);
            set(block, "name", &*call.name);
            set(block, "input", call.replayed());
        }
        let used = |key| self.usage.get(key).map_or(0, count);
        let cached = used("cache_read_input_tokens");
        let input =
            used("input_tokens").saturating_add(used("cache_creation_input_tokens")).saturating_add(cached);
        Ok(Reply {
            text,
            calls: calls.read,
            cut_off: self.reason.as_deref() == Some("max_tokens"),
            usage: Usage { input, cached, output: used("output_tokens") },
            raw: json!({TAG: blocks}),
        })
    }
}

impl ReplyReader {
    fn extend(&mut self, index: u64, delta: &Value) {
        let Some(Value::Object(block)) = self.blocks.get_mut(&index) else { return };
        let fields = [
            ("text", "text"),
            ("thinking", "thinking"),
            ("signature", "signature"),
            ("partial_json", "input"),
        ];
        for (from, to) in fields {
            match (delta[from].as_str(), block.get_mut(to)) {
                (None | Some(""), _) => {}
                (Some(more), Some(Value::String(text))) => text.push_str(more),
                (Some(first), _) => drop(block.insert(to.into(), first.into())),
            }
        }
    }
}
