//! Checks that the dialects share. An `Err` becomes a 400 with that message.

use super::{Seen, SeenTool};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use std::hash::{DefaultHasher, Hash, Hasher};

pub type Checked<T = ()> = Result<T, String>;

/// How the ids of this server's own calls begin. Only those must bring their reasoning back.
pub const OWN_CALL: &str = "call_fake_";

pub fn require(holds: bool, message: &str) -> Checked {
    if holds { Ok(()) } else { Err(message.into()) }
}

pub fn string<'a>(object: &'a Value, key: &str) -> Checked<&'a str> {
    object[key].as_str().ok_or_else(|| format!("'{key}' is required and must be a string"))
}

pub fn list<'a>(object: &'a Value, key: &str) -> Checked<&'a [Value]> {
    match object[key].as_array() {
        Some(items) if !items.is_empty() => Ok(items),
        _ => Err(format!("'{key}' must be a non-empty array")),
    }
}

pub fn optional_list<'a>(object: &'a Value, key: &str) -> Checked<&'a [Value]> {
    if object.get(key).is_some() { list(object, key) } else { Ok(&[]) }
}

/// `known` is separated by spaces.
pub fn only_keys(object: &Value, known: &str) -> Checked {
    let mut keys = object.as_object().ok_or("expected an object")?.keys();
    match keys.find(|key| !known.split_whitespace().any(|known| known == *key)) {
        Some(key) => Err(format!("Unknown parameter: '{key}'.")),
        None => Ok(()),
    }
}

pub fn tool(seen: &mut Seen, tool: &Value, schema_key: &str) -> Checked {
    let name = string(tool, "name")?;
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    require(plain && name.len() <= 64 && name.starts_with(char::is_alphabetic), "invalid tool name")?;
    require(seen.tool(name).is_none(), "tool names must be unique")?;
    require(tool[schema_key]["type"] == "object", "a tool's schema must have type 'object'")?;
    let description = tool["description"].as_str().unwrap_or_default().to_owned();
    // Bedrock's rule.
    require(!description.is_empty(), "toolSpec.description must have length greater than or equal to 1")?;
    seen.tools.push(SeenTool { name: name.into(), description, parameters: tool[schema_key].clone() });
    Ok(())
}

pub fn arguments(call: &Value) -> Checked {
    let parsed = serde_json::from_str::<Value>(string(call, "arguments")?);
    require(parsed.is_ok_and(|value| value.is_object()), "invalid tool call arguments")
}

pub fn image(seen: &mut Seen, mime: &str, data: &str) -> Checked {
    let bytes = BASE64_STANDARD.decode(data).map_err(|_| "invalid base64")?;
    require(data.len() <= 5 << 20, "image exceeds 5 MB maximum")?;
    let start: &[u8] = match mime {
        "image/jpeg" => b"\xff\xd8",
        "image/png" => b"\x89PNG",
        _ => return Err("unknown media type".into()),
    };
    require(bytes.starts_with(start), "the data does not match its media type")?;
    seen.images += 1;
    seen.newest_images.push(bytes);
    Ok(())
}

pub fn image_url(seen: &mut Seen, url: &str) -> Checked {
    let parts = url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
    let (mime, data) = parts.ok_or("expected a data URL")?;
    image(seen, mime, data)
}

/// The calls that still wait for a result.
#[derive(Default)]
pub struct PendingCalls(Vec<String>);

impl PendingCalls {
    pub fn call(&mut self, id: &str) -> Checked {
        require(!id.is_empty() && !self.0.iter().any(|open| open == id), "tool call ids must be unique")?;
        self.0.push(id.into());
        Ok(())
    }

    pub fn answer(&mut self, id: &str) -> Checked {
        let at = self.0.iter().position(|open| open == id);
        self.0.remove(at.ok_or_else(|| format!("a result for {id}, which the turn before did not call"))?);
        Ok(())
    }

    pub fn none(&self) -> Checked {
        require(self.0.is_empty(), &format!("these tool calls have no result: {:?}", self.0))
    }
}

/// Covers all of `value` but the order of keys and cache marks.
pub fn signature(value: &Value) -> String {
    fn feed(value: &Value, hasher: &mut DefaultHasher) {
        match value {
            Value::Object(object) => {
                let mut fields = Vec::from_iter(object.iter().filter(|(key, _)| *key != "cache_control"));
                fields.sort_by_key(|(key, _)| *key);
                for (key, field) in fields {
                    key.hash(hasher);
                    feed(field, hasher);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| feed(item, hasher)),
            other => other.hash(hasher),
        }
    }
    let mut hasher = DefaultHasher::new();
    feed(value, &mut hasher);
    format!("{:016x}", hasher.finish())
}
