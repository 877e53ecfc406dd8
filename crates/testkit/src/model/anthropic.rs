//! Anthropic's Messages. A signature covers the system prompt, the tools and every earlier
//! message, so a history that was edited is refused.

use super::{
    Seen,
    reply::{Completion, WireReply, split_into_deltas},
    rules::{self, Checked, OWN_CALL, PendingCalls, list, only_keys, optional_list, require, string},
};
use serde_json::{Value, json};

const THINKING: &str = "Let me think. 让我想想。";
const REBOUND: &str = "Invalid `signature` in `thinking` block. It is bound to a different conversation.";

pub fn read(body: &Value, seen: &mut Seen) -> Checked {
    only_keys(
        body,
        "model max_tokens system messages tools tool_choice stream temperature thinking output_config \
         cache_control metadata",
    )?;
    require(body["max_tokens"].is_u64(), "max_tokens: Field required")?;
    require(cache_marks(body) <= 4, "A maximum of 4 blocks with cache_control may be provided.")?;
    for block in optional_list(body, "system")? {
        seen.system += text(block)?;
    }
    for tool in optional_list(body, "tools")? {
        only_keys(tool, "name description input_schema cache_control")?;
        rules::tool(seen, tool, "input_schema")?;
    }
    let (mut open, mut signed) = (PendingCalls::default(), signed_start(body));
    let messages = list(body, "messages")?;
    require(messages.len() % 2 == 1, "The conversation must end with a user message.")?;
    for (at, message) in messages.iter().enumerate() {
        require(message["role"] == ["user", "assistant"][at % 2], "roles must alternate")?;
        let blocks = list(message, "content")?;
        if at % 2 == 0 {
            read_user(blocks, &mut open, seen)?;
        } else {
            seen.note_model_turn();
            read_assistant(blocks, &signed, &mut open)?;
        }
        signed = signed_after(signed, message);
    }
    Ok(())
}

fn read_user(blocks: &[Value], open: &mut PendingCalls, seen: &mut Seen) -> Checked {
    for block in blocks {
        if block["type"] == "tool_result" {
            open.answer(string(block, "tool_use_id")?)?;
            for inner in optional_list(block, "content")? {
                require(block["is_error"] != true || inner["type"] == "text", ERROR_IS_TEXT)?;
                read_content(inner, seen)?;
            }
        } else {
            open.none()?;
            read_content(block, seen)?;
        }
    }
    open.none()
}

const ERROR_IS_TEXT: &str = "all content must be type `text` if `is_error` is true";

fn read_content(block: &Value, seen: &mut Seen) -> Checked {
    match string(block, "type")? {
        "text" => seen.note_text(text(block)?),
        "image" => {
            let source = &block["source"];
            require(source["type"] == "base64", "unknown source")?;
            rules::image(seen, string(source, "media_type")?, string(source, "data")?)?;
        }
        other => return Err(format!("unexpected block '{other}'")),
    }
    Ok(())
}

fn read_assistant(blocks: &[Value], signed: &str, open: &mut PendingCalls) -> Checked {
    for block in blocks {
        match string(block, "type")? {
            "thinking" => require(block["thinking"] == THINKING && block["signature"] == signed, REBOUND)?,
            "text" => drop(text(block)?),
            "tool_use" => {
                only_keys(block, "type id name input cache_control")?;
                let id = string(block, "id")?;
                let thought = blocks[0]["type"] == "thinking" || !id.starts_with(OWN_CALL);
                require(thought, "Expected a `thinking` block, but found `tool_use`.")?;
                require(block["input"].is_object(), "tool_use.input: Input should be a valid dictionary")?;
                open.call(id)?;
            }
            other => return Err(format!("unexpected block '{other}'")),
        }
    }
    Ok(())
}

fn text(block: &Value) -> Checked<&str> {
    let text = string(block, "text")?;
    require(!text.trim().is_empty(), "text content blocks must contain non-whitespace text")?;
    Ok(text)
}

fn signed_start(body: &Value) -> String {
    rules::signature(&json!([body["system"], body["tools"]]))
}

fn signed_after(signed: String, message: &Value) -> String {
    rules::signature(&json!([signed, rules::signature(message)]))
}

fn cache_marks(value: &Value) -> usize {
    match value {
        Value::Object(object) => {
            usize::from(object.contains_key("cache_control"))
                + object.values().map(cache_marks).sum::<usize>()
        }
        Value::Array(items) => items.iter().map(cache_marks).sum(),
        _ => 0,
    }
}

pub fn write(completion: &Completion, seen: &Seen) -> WireReply {
    let messages = seen.body["messages"].as_array().into_iter().flatten();
    let signature = messages.fold(signed_start(&seen.body), signed_after);
    let deltas = |kind: &str, key: &str, text: &str| {
        Vec::from_iter(split_into_deltas(text).iter().map(|piece| json!({"type": kind, key: piece})))
    };
    // Each block as it is sent whole, as it starts in a stream, and its deltas.
    let mut blocks = vec![(
        json!({"type": "thinking", "thinking": THINKING, "signature": signature}),
        json!({"type": "thinking", "thinking": "", "signature": ""}),
        [deltas("thinking_delta", "thinking", THINKING), deltas("signature_delta", "signature", &signature)]
            .concat(),
    )];
    if !completion.text.is_empty() {
        let block = |text: &str| json!({"type": "text", "text": text});
        blocks.push((block(&completion.text), block(""), deltas("text_delta", "text", &completion.text)));
    }
    for call in &completion.calls {
        let block =
            |input: Value| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": input});
        let input = serde_json::from_str(&call.arguments).unwrap_or_else(|_| call.arguments.clone().into());
        let written = if call.arguments == "{}" { "" } else { &call.arguments };
        blocks.push((block(input), block(json!({})), deltas("input_json_delta", "partial_json", written)));
    }
    let reason = match (completion.cut_off, completion.calls.is_empty()) {
        (true, _) => "max_tokens",
        (false, true) => "end_turn",
        (false, false) => "tool_use",
    };
    let cached = if cache_marks(&seen.body) > 0 { completion.cached } else { 0 };
    let written = (completion.input - cached) / 2;
    let usage = |output: u64| {
        json!({
            "input_tokens": completion.input - cached - written,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": cached,
            "output_tokens": output,
        })
    };
    let begun = json!({"type": "message", "role": "assistant", "content": [], "usage": usage(1)});
    let mut events = vec![json!({"type": "message_start", "message": begun}), json!({"type": "ping"})];
    for (index, (_, start, deltas)) in blocks.iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.extend(
            deltas.iter().map(|d| json!({"type": "content_block_delta", "index": index, "delta": d})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let counted = json!({"input_tokens": null, "output_tokens": completion.output});
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": counted}));
    events.push(json!({"type": "message_stop"}));
    let content = Vec::from_iter(blocks.into_iter().map(|(whole, ..)| whole));
    let whole = json!({
        "type": "message", "role": "assistant", "content": content, "stop_reason": reason,
        "usage": usage(completion.output),
    });
    WireReply { whole, events }
}
