//! Walks the values beside their schema: types them, unseals secrets, and notes what is wrong.

use super::{closest, keys, shape::Shape};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tapline_base::{Host, Words, words};

pub(super) struct Problem {
    pub path: Vec<String>,
    pub why: Words,
}

pub(super) struct Checker<'a> {
    root: &'a Value,
    host: &'a dyn Host,
    path: Vec<String>,
    problems: Vec<Problem>,
}

impl<'a> Checker<'a> {
    pub fn run(schema: &'a Value, values: &mut Value, host: &'a dyn Host) -> Vec<Problem> {
        let mut checker = Self { root: schema, host, path: Vec::new(), problems: Vec::new() };
        checker.check(Shape(schema), values);
        checker.problems
    }

    fn note(&mut self, why: Words) {
        self.problems.push(Problem { path: self.path.clone(), why });
    }

    fn check(&mut self, shape: Shape<'_>, value: &mut Value) {
        let Some(fitted) = shape.fit(value) else {
            let (key, wanted) = (self.path.join("."), shape.wanted());
            return self.note(words!("`{key}` must be {wanted}.", "`{key}` 必须是{wanted}。"; wanted));
        };
        *value = fitted;
        let is_address = self.path.last().is_some_and(|key| keys::is_address(key, shape.0));
        match value {
            Value::String(stored) if is_address || shape.get("writeOnly").is_some() => {
                match self.host.unseal(stored) {
                    Ok(secret) => secret.expose().clone_into(stored),
                    Err(why) => self.note(why),
                }
            }
            Value::Object(table) => {
                // The layers merge in no fixed order, and a request's bytes should not vary.
                table.sort_keys();
                table.iter_mut().for_each(|(key, value)| self.check_key(shape, key, value));
            }
            _ => {}
        }
    }

    fn check_key(&mut self, section: Shape<'_>, key: &str, value: &mut Value) {
        self.path.push(key.to_owned());
        let known = section.get("properties").and_then(Value::as_object);
        let any_other = section.get("additionalProperties").filter(|other| **other != Value::Bool(false));
        match (known.and_then(|known| known.get(key)).or(any_other), known) {
            (Some(schema), _) => self.check(Shape(schema), value),
            (None, Some(known)) => self.note(self.unknown(key, value, known)),
            (None, None) => {}
        }
        self.path.pop();
    }

    fn unknown(&self, key: &str, value: &Value, known: &Map<String, Value>) -> Words {
        // A token pasted in the wrong place can end up as a key.
        let could_be_secret =
            key.len() > 32 || (key.len() > 12 && key.contains(|c: char| c.is_ascii_digit()));
        let key_shown = if could_be_secret { "…" } else { key };
        let unknown = if value.is_object() {
            words!("There is no section `{key_shown}`.", "没有 `{key_shown}` 这个小节。")
        } else {
            words!("The key `{key_shown}` is unknown here.", "此处没有 `{key_shown}` 这个键。")
        };
        let sections = self.root["properties"].as_object().into_iter().flatten();
        let homes = sections.filter(|(_, section)| section["properties"].get(key).is_some());
        let homes = homes.map(|(name, _)| format!("[{name}]")).collect::<Vec<_>>().join(" / ");
        let mut mend = Words::default();
        // People write `model` for `name`, whose label is "Model name".
        let in_label = |schema: &Value| {
            schema["label"][0]
                .as_str()
                .unwrap_or_default()
                .split(' ')
                .any(|word| word.eq_ignore_ascii_case(key))
        };
        let labelled = known.iter().find(|(_, schema)| in_label(schema)).map(|(name, _)| name.as_str());
        if let Some(near) = labelled.or_else(|| Some(closest(key, known.keys().map(String::as_str))?.0)) {
            mend = words!("The nearest known one is `{near}`.", "最接近的是 `{near}`。");
        }
        if !homes.is_empty() {
            let moved = words!("It belongs under {homes}.", "它应写在 {homes} 下面。");
            mend = if self.path.len() == 1 { moved } else { moved.then(&mend) };
        }
        unknown.then(&mend)
    }
}

/// Finds the key that its own type refuses though the schema allows it. Serde's message would
/// repeat the value, and name no key.
pub(super) fn find_invalid_key<S: DeserializeOwned>(values: &Value) -> Problem {
    let keys = values.as_object().into_iter().flatten().flat_map(|(section, table)| {
        table.as_object().into_iter().flatten().map(move |(key, value)| (section, key, value))
    });
    let mut refused =
        keys.filter(|(section, key, value)| S::deserialize(json!({*section: {*key: value}})).is_err());
    let path = refused.next().map(|(section, key, _)| vec![section.clone(), key.clone()]).unwrap_or_default();
    let key = path.join(".");
    let why = words!(
        "`{key}` does not take this value. See channels.toml.example for its form.",
        "`{key}` 的值无效，格式请参考 channels.toml.example。"
    );
    Problem { path, why }
}
