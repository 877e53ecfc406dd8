//! Chat completions, with DeepSeek's rule on reasoning and Gemini's nested signature.

use super::{
    Seen,
    reply::{Completion, WireReply, split_into_deltas},
    rules::{self, Checked, OWN_CALL, PendingCalls, list, only_keys, optional_list, require, string},
};
use serde_json::{Value, json};

const REASONING: &str = "Let me think. 让我想想。";

pub fn read(body: &Value, seen: &mut Seen) -> Checked {
    only_keys(
        body,
        "model messages tools tool_choice parallel_tool_calls stream stream_options temperature top_p seed frequency_penalty \
         max_tokens max_completion_tokens response_format reasoning_effort enable_thinking thinking",
    )?;
    require(seen.streamed || body["stream_options"].is_null(), "'stream_options' needs 'stream'")?;
    require(body["tools"].is_array() || body["parallel_tool_calls"].is_null(), "'tools' is required")?;
    for tool in optional_list(body, "tools")? {
        require(tool["type"] == "function", "a tool's type must be 'function'")?;
        rules::tool(seen, &tool["function"], "parameters")?;
    }
    let (mut open, mut last_role) = (PendingCalls::default(), "");
    for message in list(body, "messages")? {
        let role = string(message, "role")?;
        if role != "tool" {
            open.none()?;
            require(role != last_role, "roles must alternate")?;
        }
        match role {
            "system" if last_role.is_empty() => seen.system = string(message, "content")?.into(),
            "user" => read_user(message, seen)?,
            "assistant" => {
                seen.note_model_turn();
                read_assistant(message, &mut open)?;
            }
            "tool" => {
                open.answer(string(message, "tool_call_id")?)?;
                seen.note_text(string(message, "content")?);
            }
            _ => return Err(format!("unexpected role '{role}'")),
        }
        last_role = role;
    }
    open.none()?;
    require(matches!(last_role, "user" | "tool"), "the last message must be a user's or a tool's")
}

fn read_user(message: &Value, seen: &mut Seen) -> Checked {
    if let Some(text) = message["content"].as_str() {
        seen.note_text(text);
        return Ok(());
    }
    let parts = list(message, "content")?;
    // GLM's rule, in its words.
    require(parts.iter().any(|part| part["type"] == "text"), "未正常接收到prompt参数。")?;
    for part in parts {
        match string(part, "type")? {
            "text" => seen.note_text(string(part, "text")?),
            "image_url" => rules::image_url(seen, string(&part["image_url"], "url")?)?,
            other => return Err(format!("unknown part '{other}'")),
        }
    }
    Ok(())
}

fn read_assistant(message: &Value, open: &mut PendingCalls) -> Checked {
    let calls = optional_list(message, "tool_calls")?;
    let spoke = message["content"].as_str().is_some_and(|text| !text.is_empty());
    require(spoke || !calls.is_empty(), "an assistant message must not be empty")?;
    for call in calls {
        only_keys(call, "id type function extra_content")?;
        require(call["type"] == "function", "a call's type must be 'function'")?;
        let id = string(call, "id")?;
        open.call(id)?;
        string(&call["function"], "name")?;
        rules::arguments(&call["function"])?;
        if id.starts_with(OWN_CALL) {
            require(message["reasoning_content"] == REASONING, "The reasoning_content must be passed back.")?;
            require(call["extra_content"] == signed(id), "Function call is missing a thought_signature.")?;
        }
    }
    Ok(())
}

fn signed(id: &str) -> Value {
    json!({"google": {"thought_signature": rules::signature(&id.into())}})
}

pub fn write(completion: &Completion, seen: &Seen) -> WireReply {
    let mut message = json!({"role": "assistant", "content": null, "reasoning_content": REASONING});
    let mut deltas = vec![json!({"role": "assistant", "content": null})];
    deltas.extend(
        split_into_deltas(REASONING).iter().map(|piece| json!({"content": null, "reasoning_content": piece})),
    );
    if !completion.text.is_empty() {
        message["content"] = completion.text.clone().into();
        deltas.extend(split_into_deltas(&completion.text).iter().map(|piece| json!({"content": piece})));
    }
    let mut calls = Vec::new();
    for (index, call) in completion.calls.iter().enumerate() {
        let function = json!({"name": call.name, "arguments": ""});
        let mut written = json!({"id": call.id, "type": "function", "function": function, "extra_content": signed(&call.id)});
        let mut first = written.clone();
        first["index"] = index.into();
        deltas.push(json!({"tool_calls": [first]}));
        for piece in split_into_deltas(&call.arguments) {
            deltas.push(json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}));
        }
        written["function"]["arguments"] = call.arguments.clone().into();
        calls.push(written);
    }
    let mut reason = "stop";
    if !calls.is_empty() {
        (message["tool_calls"], reason) = (calls.into(), "tool_calls");
    }
    if completion.cut_off {
        reason = "length";
    }
    let usage = json!({
        "prompt_tokens": completion.input,
        "completion_tokens": completion.output,
        "prompt_tokens_details": {"cached_tokens": completion.cached},
    });
    let chunk = |delta: &Value, reason: Option<&str>| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}], "usage": null});
    let mut events = Vec::from_iter(deltas.iter().map(|delta| chunk(delta, None)));
    events.push(chunk(&json!({}), Some(reason)));
    if seen.body["stream_options"]["include_usage"] == true {
        events.push(json!({"choices": [], "usage": usage}));
    }
    let whole =
        json!({"choices": [{"index": 0, "message": message, "finish_reason": reason}], "usage": usage});
    WireReply { whole, events }
}
