//! OpenAI's Responses, with nothing stored: reasoning must come back encrypted.

use super::{
    Seen,
    reply::{Completion, WireReply, split_into_deltas},
    rules::{
        self, Checked, OWN_CALL, PendingCalls, list, only_keys, optional_list, require, signature, string,
    },
};
use serde_json::{Value, json};

pub fn read(body: &Value, seen: &mut Seen) -> Checked {
    only_keys(
        body,
        "model instructions input tools tool_choice parallel_tool_calls stream store include temperature \
         top_p max_output_tokens prompt_cache_key reasoning text",
    )?;
    seen.system = body["instructions"].as_str().unwrap_or_default().into();
    for tool in optional_list(body, "tools")? {
        require(tool["type"] == "function", "a tool's type must be 'function'")?;
        require(tool["strict"] == false, "a strict schema must list every property as required")?;
        rules::tool(seen, tool, "parameters")?;
    }
    let (mut open, mut models_turn, mut reasoned) = (PendingCalls::default(), false, false);
    let items = list(body, "input")?;
    for (at, item) in items.iter().enumerate() {
        let kind = item["type"].as_str().unwrap_or("message");
        let by_model = matches!(kind, "reasoning" | "function_call") || item["role"] == "assistant";
        if by_model && !models_turn {
            open.none()?;
            seen.note_model_turn();
            reasoned = false;
        }
        models_turn = by_model;
        match kind {
            "reasoning" => {
                require(item["encrypted_content"] == signature(&item["id"]), UNVERIFIED)?;
                let followed = items.get(at + 1).is_some_and(|next| next["id"].is_string());
                require(followed, "A 'reasoning' item was provided without its required following item.")?;
                reasoned = true;
            }
            "function_call" => {
                let id = string(item, "call_id")?;
                require(reasoned || !id.starts_with(OWN_CALL), UNREASONED)?;
                string(item, "name")?;
                rules::arguments(item)?;
                open.call(id)?;
            }
            "function_call_output" => {
                open.answer(string(item, "call_id")?)?;
                read_content(item, "output", seen)?;
            }
            "message" if by_model => require(item["id"].is_null() || item["phase"].is_string(), "no phase")?,
            "message" if item["role"] == "user" => {
                open.none()?;
                read_content(item, "content", seen)?;
            }
            other => return Err(format!("unexpected item '{other}'")),
        }
    }
    open.none()
}

const UNVERIFIED: &str = "The encrypted content for a reasoning item could not be verified.";
const UNREASONED: &str = "A 'function_call' item was provided without its required 'reasoning' item.";

fn read_content(item: &Value, key: &str, seen: &mut Seen) -> Checked {
    if let Some(text) = item[key].as_str() {
        seen.note_text(text);
        return Ok(());
    }
    for part in list(item, key)? {
        match string(part, "type")? {
            "input_text" => seen.note_text(string(part, "text")?),
            "input_image" => rules::image_url(seen, string(part, "image_url")?)?,
            other => return Err(format!("unknown part '{other}'")),
        }
    }
    Ok(())
}

pub fn write(completion: &Completion, seen: &Seen) -> WireReply {
    let mut output = Vec::new();
    if seen.body["include"] == json!(["reasoning.encrypted_content"]) {
        let id = json!(format!("rs_{}", seen.number));
        output
            .push(json!({"type": "reasoning", "id": id, "summary": [], "encrypted_content": signature(&id)}));
    } else {
        output.push(json!({"type": "reasoning", "id": format!("rs_{}", seen.number), "summary": []}));
    }
    if !completion.text.is_empty() {
        output.push(json!({
            "type": "message", "id": format!("msg_{}", seen.number), "role": "assistant", "phase": "commentary",
            "status": "completed", "content": [{"type": "output_text", "text": completion.text, "annotations": []}],
        }));
    }
    output.extend(completion.calls.iter().map(|call| {
        json!({
            "type": "function_call", "id": format!("fc_{}", call.id), "call_id": call.id,
            "name": call.name, "arguments": call.arguments, "status": "completed",
        })
    }));
    let mut events =
        vec![json!({"type": "response.created", "response": {"status": "in_progress", "error": null}})];
    for (index, item) in output.iter().enumerate() {
        let begun = json!({"type": item["type"], "id": item["id"]});
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": begun}));
        for (kind, text) in [
            ("response.output_text.delta", &item["content"][0]["text"]),
            ("response.function_call_arguments.delta", &item["arguments"]),
        ] {
            for piece in split_into_deltas(text.as_str().unwrap_or_default()) {
                events.push(json!({"type": kind, "output_index": index, "delta": piece}));
            }
        }
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
    }
    let status = if completion.cut_off { "incomplete" } else { "completed" };
    let whole = json!({
        "status": status,
        "error": null,
        "incomplete_details": completion.cut_off.then(|| json!({"reason": "max_output_tokens"})),
        "output": output,
        "usage": {
            "input_tokens": completion.input,
            "input_tokens_details": {"cached_tokens": completion.cached},
            "output_tokens": completion.output,
        },
    });
    events.push(json!({"type": format!("response.{status}"), "response": whole}));
    WireReply { whole, events }
}
