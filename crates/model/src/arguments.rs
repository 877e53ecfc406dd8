//! A tool call's arguments as models really write them. Only what has one reading is mended.

use crate::reasoning::BOX_TOKENS;
use serde_json::{Map, Value};
use tapline_net::json;

/// `Err` tells the model why they could not be read.
pub fn read(sent: &Value) -> Result<Map<String, Value>, String> {
    let mut parsed = sent.clone();
    // Twice, since some gateways encode the text of the arguments once more.
    for _ in 0..2 {
        if let Value::String(text) = &parsed {
            parsed = parse(text).map_err(|error| format!("the arguments are not valid JSON: {error}"))?;
        }
    }
    remove_box_tokens(&mut parsed);
    match parsed {
        Value::Object(arguments) => Ok(arguments),
        Value::Null => Ok(Map::new()),
        _ => Err("the arguments are not a JSON object".into()),
    }
}

/// The most memory that [`read`] can make of `text`. Unless it is an object, its quotes
/// are ignored, since they may hide a second layer of JSON.
pub fn most_parsed_size(text: &str) -> usize {
    let is_object = text.trim_start().starts_with('{');
    if is_object {
        json::parsed_size(text.as_bytes())
    } else {
        json::parsed_size(text.replace('"', "").as_bytes())
    }
}

fn parse(text: &str) -> serde_json::Result<Value> {
    let text = without_box_tokens(text);
    let text = without_fence(text.trim());
    if text.is_empty() {
        return Ok(Value::Null);
    }
    // Gateways that translate Anthropic's streams begin with its empty input.
    let text = text.strip_prefix("{}").filter(|rest| rest.starts_with('{')).unwrap_or(text);
    json::parse(repair(without_repeat(text)))
}

/// Some servers stream the arguments in pieces, and then send them once more whole.
fn without_repeat(text: &str) -> &str {
    match text.split_at_checked(text.len() / 2) {
        Some((first, second)) if first == second && first.starts_with('{') => first,
        _ => text,
    }
}

fn without_box_tokens(text: &str) -> String {
    text.replace(BOX_TOKENS[0], "").replace(BOX_TOKENS[1], "")
}

fn remove_box_tokens(value: &mut Value) {
    match value {
        Value::String(text) => *text = without_box_tokens(text),
        Value::Array(items) => items.iter_mut().for_each(remove_box_tokens),
        Value::Object(fields) => fields.values_mut().for_each(remove_box_tokens),
        _ => {}
    }
}

fn without_fence(text: &str) -> &str {
    if !(text.starts_with('`') && text.ends_with('`')) {
        return text;
    }
    // The language's name follows the fence.
    text.trim_matches('`').trim_start().trim_start_matches(|c: char| c.is_ascii_alphabetic()).trim()
}

/// Escapes raw control characters in strings, reads `\'`, and drops a comma before a closing bracket.
fn repair(text: &str) -> String {
    let mut repaired = String::with_capacity(text.len());
    let mut in_string = false;
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if in_string && letters.as_str().starts_with('\'') => {}
            '\\' if in_string => repaired.extend([letter].into_iter().chain(letters.next())),
            '\n' if in_string => repaired.push_str("\\n"),
            '\r' if in_string => repaired.push_str("\\r"),
            '\t' if in_string => repaired.push_str("\\t"),
            ..' ' if in_string => repaired.push_str(&format!("\\u{:04x}", u32::from(letter))),
            ',' if !in_string && letters.as_str().trim_start().starts_with(['}', ']']) => {}
            _ => {
                in_string ^= letter == '"';
                repaired.push(letter);
            }
        }
    }
    repaired
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    #[test]
    fn what_has_one_reading_is_read() {
        for sent in [
            "```json\n{\"text\": \"a\\nb\"}\n```",
            "`{\"text\": \"a\\nb\"}`",
            "<|begin_of_box|>{\"text\": \"a\\nb\"}<|end_of_box|>",
            "{\"text\": \"<|begin_of_box|>a\\nb<|end_of_box|>\"}",
            "{\"text\": \"a\nb\",\n}",
            "{}{\"text\": \"a\\nb\"}",
            "{\"text\": \"a\\nb\"}{\"text\": \"a\\nb\"}",
            r#""{\"text\": \"a\\nb\"}""#,
        ] {
            assert_eq!(read(&sent.into()).map(Value::from), Ok(json!({"text": "a\nb"})), "{sent}");
        }
    }

    #[test]
    fn a_needless_escape_and_a_raw_control_character_are_read() {
        let sent = "{\"text\": \"it\\'s\u{b}\"}";
        assert_eq!(read(&sent.into()).map(Value::from), Ok(json!({"text": "it's\u{b}"})));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn valid_arguments_are_never_changed(text in "[a`的\"\\\\,{}\\]\n\t ]{0,20}") {
            let sent = json!({"text": text, "list": [text]});
            prop_assert_eq!(read(&format!("{sent:#}").into()).map(Value::from), Ok(sent));
        }
    }
}
