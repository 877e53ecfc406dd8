//! How stored secrets are shown, and where they may go. Both follow from the schema: a secret is
//! `writeOnly`, and an address is a key named `url` or `…_url`, or one marked `"address": true`.

use super::shape::Shape;
use serde_json::{Map, Value};
use tapline_base::redact_address;

pub(super) const MASK: &str = "****";
/// Of anything shorter, four characters would be too large a part.
const LONG_ENOUGH: usize = 12;

fn mask(secret: &str) -> String {
    match secret.chars().count() {
        0 => String::new(),
        1..LONG_ENOUGH => MASK.into(),
        length => MASK.chars().chain(secret.chars().skip(length - 4)).collect(),
    }
}

/// The settings with no more of any secret than its last four characters.
pub fn masked(schema: &Value, values: &Value) -> Value {
    masked_value("", schema, values)
}

/// An address may hold a password or a key, and is then masked and sealed like one.
pub(super) fn masked_value(key: &str, schema: &Value, values: &Value) -> Value {
    let shape = Shape(schema);
    let inner = |keyword| shape.get(keyword).unwrap_or(&Value::Null);
    match values {
        Value::String(secret) if shape.get("writeOnly").is_some() => mask(secret).into(),
        Value::String(address) if is_address(key, schema) => redact_address(address).into(),
        Value::Array(items) => items.iter().map(|item| masked(inner("items"), item)).collect(),
        Value::Object(table) => {
            let of = |key| inner("properties").get(key).unwrap_or(inner("additionalProperties"));
            table.iter().map(|(key, value)| (key.clone(), masked_value(key, of(key), value))).collect()
        }
        other => other.clone(),
    }
}

pub(super) fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flat_map(Map::iter)
}

pub(super) fn is_address(key: &str, schema: &Value) -> bool {
    key == "url" || key.ends_with("_url") || schema["address"] == true
}

/// The proxy that a section's requests go through; empty for none.
fn proxy<'a>(settings: &'a Value, section: &str) -> &'a str {
    let set = [section, "network"].into_iter().filter_map(|section| settings[section]["proxy"].as_str());
    set.into_iter()
        .find(|proxy| !proxy.is_empty())
        .filter(|proxy| !proxy.eq_ignore_ascii_case("none"))
        .unwrap_or("")
}

/// The secrets, such as `model.api_key`, that these changes would send somewhere new.
pub(super) fn redirected(schema: &Value, before: &Value, after: &Value) -> Vec<String> {
    let differs = |section: &str, key: &str| match (&before[section][key], &after[section][key]) {
        (Value::String(old), Value::String(new)) => {
            old.trim().trim_end_matches('/') != new.trim().trim_end_matches('/')
        }
        (old, new) => old != new,
    };
    let trusts_more = differs("network", "ca_file") && after["network"]["ca_file"] != "";
    let mut secrets = Vec::new();
    for (section, keys) in properties(schema) {
        let addresses: Vec<_> = properties(keys).filter(|(key, schema)| is_address(key, schema)).collect();
        let new_proxy = !["", proxy(before, section)].contains(&proxy(after, section));
        if addresses.iter().any(|(key, _)| trusts_more || new_proxy || differs(section, key)) {
            let kept = properties(keys).filter(|(key, schema)| {
                let is_key =
                    Shape(schema).get("writeOnly").is_some() && *key != "proxy" && !is_address(key, schema);
                is_key
                    && after[section][key].as_str().is_some_and(|secret| !secret.is_empty())
                    && !differs(section, key)
            });
            secrets.extend(kept.map(|(key, _)| format!("{section}.{key}")));
        }
    }
    secrets
}
