//! Gemini. Calls have no ids, and the first of each turn carries a signature.

use super::{
    Seen,
    reply::{Completion, WireReply, split_into_deltas},
    rules::{self, Checked, PendingCalls, list, only_keys, optional_list, require, signature, string},
};
use serde_json::{Value, json};

pub fn read(body: &Value, seen: &mut Seen) -> Checked {
    only_keys(body, "systemInstruction contents tools toolConfig generationConfig safetySettings")?;
    for part in optional_list(&body["systemInstruction"], "parts")? {
        seen.system += text(part)?;
    }
    for tools in optional_list(body, "tools")? {
        for tool in list(tools, "functionDeclarations")? {
            only_keys(tool, "name description parametersJsonSchema")?;
            rules::tool(seen, tool, "parametersJsonSchema")?;
        }
    }
    let mut open = PendingCalls::default();
    let contents = list(body, "contents")?;
    let mut expected = "user";
    for content in contents {
        let parts = list(content, "parts")?;
        let role = string(content, "role")?;
        require(role == expected || expected == "either", "roles must alternate")?;
        if role == "user" {
            let results = parts.iter().filter(|part| part.get("functionResponse").is_some()).count();
            require(results == 0 || results == parts.len(), ENDS_WITH_MODEL)?;
            read_user(parts, &mut open, seen)?;
            expected = if results > 0 { "either" } else { "model" };
        } else {
            seen.note_model_turn();
            read_model(parts, &mut open)?;
            expected = "user";
        }
    }
    require(expected != "user", ENDS_WITH_MODEL)
}

/// Gemini also says this of a turn that mixes results with anything else.
const ENDS_WITH_MODEL: &str = "Requests ending with a model turn are not supported.";

fn read_user(parts: &[Value], open: &mut PendingCalls, seen: &mut Seen) -> Checked {
    let mut answered = 0;
    for part in parts {
        if let Some(result) = part.get("functionResponse") {
            open.answer(&label(result, answered)?)?;
            answered += 1;
            let response = &result["response"];
            seen.note_text(string(response, "output").or_else(|_| string(response, "error"))?);
            for inner in optional_list(result, "parts")? {
                image(inner, seen)?;
            }
        } else if part.get("inlineData").is_some() {
            image(part, seen)?;
        } else {
            seen.note_text(text(part)?);
        }
    }
    open.none()
}

fn read_model(parts: &[Value], open: &mut PendingCalls) -> Checked {
    let (calls, texts): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.get("functionCall").is_some());
    texts.into_iter().try_for_each(|part| text(part).map(drop))?;
    for (at, part) in calls.into_iter().enumerate() {
        let (call, signed) = (&part["functionCall"], &part["thoughtSignature"]);
        require(call["args"].is_object(), "'args' must be an object")?;
        let valid = at > 0 || *signed == signature(call) || signed == "skip_thought_signature_validator";
        require(valid, "Function call is missing a thought_signature in functionCall parts.")?;
        open.call(&label(call, at)?)?;
    }
    Ok(())
}

/// A result answers the call in its place, and must repeat its name, and its id if it had one.
fn label(call: &Value, at: usize) -> Checked<String> {
    Ok(format!("{at}:{}:{}", string(call, "name")?, call["id"]))
}

fn text(part: &Value) -> Checked<&str> {
    let text = string(part, "text")?;
    require(!text.is_empty() || part["thoughtSignature"].is_string(), "a text part must not be empty")?;
    Ok(text)
}

fn image(part: &Value, seen: &mut Seen) -> Checked {
    let data = &part["inlineData"];
    rules::image(seen, string(data, "mimeType")?, string(data, "data")?)
}

pub fn write(completion: &Completion, _: &Seen) -> WireReply {
    let mut parts = vec![json!({"text": "Let me think.", "thought": true})];
    parts.extend(split_into_deltas(&completion.text).iter().map(|piece| json!({"text": piece})));
    let mut end = json!({"finishReason": if completion.cut_off { "MAX_TOKENS" } else { "STOP" }});
    for (at, call) in completion.calls.iter().enumerate() {
        let Ok(args @ Value::Object(_)) = serde_json::from_str(&call.arguments) else {
            parts.clear();
            if !completion.cut_off {
                let message = format!("Malformed function call: {}({})", call.name, call.arguments);
                end = json!({"finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": message});
            }
            break;
        };
        let mut part = json!({"functionCall": {"name": call.name, "args": args}});
        if at == 0 {
            part["thoughtSignature"] = signature(&part["functionCall"]).into();
        }
        parts.push(part);
    }
    let thoughts = completion.output / 2;
    let usage = json!({
        "promptTokenCount": completion.input,
        "cachedContentTokenCount": completion.cached,
        "thoughtsTokenCount": thoughts,
        "candidatesTokenCount": completion.output - thoughts,
    });
    let content = |parts: &[Value]| json!({"role": "model", "parts": parts});
    let last = |parts: &[Value]| {
        let mut candidate = end.clone();
        candidate["content"] = content(parts);
        json!({"candidates": [candidate], "usageMetadata": usage})
    };
    let mut events =
        Vec::from_iter(parts.chunks(1).map(|part| json!({"candidates": [{"content": content(part)}]})));
    events.push(last(&[json!({"text": ""})]));
    WireReply { whole: last(&parts), events }
}
