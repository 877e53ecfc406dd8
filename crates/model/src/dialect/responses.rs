//! OpenAI's Responses. Nothing is stored there, or it would keep the screens for a month, so
//! reasoning travels with us, encrypted.

use super::{
    Message, OptionalField, Part, Prompt, Reader, count, items,
    prompt::{Contents, data_url},
    set, take, text_of,
};
use crate::{Reply, Usage, error::RequestError, reply::Calls};
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

const TAG: &str = "openai-responses";

pub const OPTIONAL_FIELDS: &[OptionalField] = &[
    OptionalField {
        field: "include",
        keywords: &["'include", "\"include\"", "encrypted content is not supported"],
    },
    OptionalField { field: "prompt_cache_key", keywords: &["prompt_cache_key"] },
];

pub fn request(prompt: &Prompt) -> (Url, Value) {
    let settings = prompt.settings;
    let mut input = Vec::new();
    for message in &prompt.messages {
        match message {
            Message::Model(reply) => input.extend(
                reply.received(TAG).and_then(Value::as_array).cloned().unwrap_or_else(|| write_turn(reply)),
            ),
            Message::User(outcomes, said) => {
                input.extend(outcomes.iter().map(|outcome| {
                    json!({"type": "function_call_output", "call_id": outcome.id, "output": content(&outcome.content)})
                }));
                if !said.0.is_empty() {
                    input.push(json!({"role": "user", "content": content(said)}));
                }
            }
        }
    }
    let tools = Vec::from_iter(prompt.tools.iter().map(|tool| {
        json!({
            "type": "function", "name": tool.name, "description": tool.description,
            "parameters": tool.parameters, "strict": false,
        })
    }));
    let mut body = json!({
        "model": settings.name,
        "instructions": prompt.system(),
        "tools": tools,
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "prompt_cache_key": "tapline",
        "stream": settings.stream,
        "temperature": settings.temperature,
        "max_output_tokens": settings.max_tokens,
    });
    set(&mut body, "input", input);
    (prompt.endpoint.url(&["responses"]), body)
}

fn content(contents: &Contents) -> Value {
    if contents.is_text() {
        return contents.text().into();
    }
    let parts = contents.iter().map(|content| match content {
        Part::Text(text) => json!({"type": "input_text", "text": text}),
        Part::Image { mime, data } => json!({"type": "input_image", "image_url": data_url(mime, data)}),
    });
    parts.collect()
}

fn write_turn(reply: &Reply) -> Vec<Value> {
    let text = (!reply.text.trim().is_empty()).then(|| {
        json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply.text}]})
    });
    let calls = reply.calls.iter().map(|call| {
        json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.replayed().to_string()})
    });
    text.into_iter().chain(calls).collect()
}

#[derive(Default, Serialize)]
pub struct ReplyReader {
    output: Vec<Value>,
    response: Value,
}

impl Reader for ReplyReader {
    fn feed(&mut self, mut event: Value) -> bool {
        match event["type"].as_str() {
            Some("response.output_item.done") => self.output.push(take(&mut event, "/item")),
            Some("response.completed" | "response.incomplete" | "response.failed") => {
                self.response = take(&mut event, "/response");
                return true;
            }
            Some(_) => {}
            None => self.response = event,
        }
        false
    }

    fn finish(self: Box<Self>, complete: bool, prompt: &Prompt) -> Result<Reply, RequestError> {
        let Self { mut output, mut response } = *self;
        if !complete || response.is_null() || response["status"] == "failed" {
            return Err(RequestError::Interrupted);
        }
        if output.is_empty() && !response["output"].is_array() {
            return Err(RequestError::Unreadable(response.to_string()));
        }
        if response["incomplete_details"]["reason"] == "content_filter" {
            return Err(RequestError::Declined("content_filter".into()));
        }
        if output.is_empty() {
            output = items(take(&mut response, "/output"));
        }
        let mut calls = Calls::new(prompt);
        for item in output.iter_mut().filter(|item| item["type"] == "function_call") {
            let call = calls.add(&item["call_id"], &item["name"], &item["arguments"]);
            set(item, "call_id", &*call.id);
            set(item, "name", &*call.name);
            set(item, "arguments", call.replayed().to_string());
        }
        let messages = output.iter().filter(|item| item["type"] == "message");
        let parts = messages.filter_map(|message| message["content"].as_array()).flatten();
        if let Some(refusal) = parts.clone().find_map(|part| part["refusal"].as_str()) {
            return Err(RequestError::Declined(refusal.into()));
        }
        let usage = &response["usage"];
        Ok(Reply {
            text: text_of(parts, "output_text"),
            calls: calls.read,
            cut_off: response["status"] == "incomplete",
            usage: Usage {
                input: count(&usage["input_tokens"]),
                cached: count(&usage["input_tokens_details"]["cached_tokens"]),
                output: count(&usage["output_tokens"]),
            },
            raw: json!({TAG: output}),
        })
    }
}
