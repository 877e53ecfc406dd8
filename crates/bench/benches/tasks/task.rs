//! What is asked, and how it is told that it was done.

use serde::Deserialize;
use serde_json::{Value, json};
use std::{collections::BTreeMap, path::Path};
use tapline_sim::SimPhone;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Task {
    pub say: String,
    pub locale: Option<String>,
    pub steps: Vec<Move>,
    /// The steps instead, on a phone that has direct actions.
    pub direct: Vec<Move>,
    /// PokeClaw's own patterns take it with no model.
    pub pokeclaw_direct: bool,
    /// It came after the first 24.
    pub added: bool,
    pub sign: Option<String>,
    pub holds: BTreeMap<String, String>,
    pub reads: Option<String>,
    again: BTreeMap<String, String>,
    pub once: bool,
}

type Tool = &'static str;

#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub struct Move {
    pub tool: Tool,
    pub args: Value,
    pub aim: Aim,
}

/// What a model must know before it can write a step.
#[derive(Clone)]
pub enum Aim {
    Nothing,
    App(String),
    Label(String),
    /// The screen of that very moment.
    Sight,
    /// The same, and this share of its picture's width and height.
    Point(f64, f64),
}

impl From<String> for Move {
    fn from(step: String) -> Self {
        let (verb, rest) = step.split_once(' ').unwrap_or((&step, ""));
        let label = Aim::Label(rest.rsplit(" > ").next().unwrap().into());
        let (tool, args, aim) = match (verb, rest.split_once(" > ")) {
            ("open", _) => ("open_app", json!({"name": rest}), Aim::App(rest.into())),
            ("tap", _) => ("tap", json!({"text": rest}), label),
            ("on" | "off", _) => ("tap", json!({"text": rest, "state": verb}), label),
            ("type", Some((text, into))) => ("input_text", json!({"text": text, "into": into}), label),
            ("enter", Some((text, into))) => {
                ("input_text", json!({"text": text, "into": into, "enter": true}), label)
            }
            ("hold", _) => ("long_press", json!({"text": rest}), label),
            ("direct", _) => {
                let (action, values) = rest.split_once(' ').unwrap();
                let mut args = json!({"action": action});
                for (name, value) in ["value", "text", "detail"].into_iter().zip(values.split(" > ")) {
                    args[name] = value.into();
                }
                ("direct", args, Aim::Nothing)
            }
            ("back", _) => ("press_key", json!({"key": "back"}), Aim::Nothing),
            ("scroll", _) => ("scroll_to_find", json!({}), Aim::Sight),
            ("point", _) => {
                let (x, y) = rest.split_once(' ').unwrap();
                ("tap", json!({}), Aim::Point(x.parse().unwrap(), y.parse().unwrap()))
            }
            _ => panic!("no such step: {step}"),
        };
        Self { tool, args, aim }
    }
}

impl Task {
    pub fn simulated() -> Vec<Self> {
        let mut file: BTreeMap<String, Vec<Self>> = toml::from_str(include_str!("tasks.toml")).unwrap();
        file.remove("task").unwrap()
    }

    /// Follows the recording, mistakes and all.
    pub fn recorded(folder: &Path) -> Self {
        let episode: Value =
            serde_json::from_slice(&std::fs::read(folder.join("episode.json")).unwrap()).unwrap();
        let steps = episode["steps"].as_array().unwrap().iter().filter_map(|step| {
            let mut args = step.clone();
            args.as_object_mut()?.retain(|name, _| !["screen", "action", "submit"].contains(&&**name));
            let tool = match step["action"].as_str()? {
                "done" => return None,
                "tap" => "tap",
                "swipe" => "swipe",
                "type" => "input_text",
                key => {
                    args["key"] = key.into();
                    "press_key"
                }
            };
            if step["submit"] == true {
                args["enter"] = true.into();
            }
            Some(Move { tool, args, aim: Aim::Sight })
        });
        Self {
            say: episode["task"].as_str().unwrap().into(),
            steps: steps.collect(),
            once: true,
            ..Self::default()
        }
    }

    /// The same job with other values.
    pub fn again(&self) -> Self {
        let swapped =
            |text: &String| self.again.iter().fold(text.clone(), |text, (old, new)| text.replace(old, new));
        let holds = self.holds.iter().map(|(key, part)| (key.clone(), swapped(part))).collect();
        Self { say: swapped(&self.say), holds, reads: self.reads.as_ref().map(swapped), ..self.clone() }
    }

    pub fn with_direct_actions(&self) -> Self {
        let steps = if self.direct.is_empty() { &self.steps } else { &self.direct };
        Self { steps: steps.clone(), ..self.clone() }
    }

    /// Its repeat should need no model.
    pub fn is_routine(&self) -> bool {
        !self.once && self.reads.is_none()
    }

    /// Exactly once: a message sent twice is not a message sent.
    pub fn holds_on(&self, phone: &SimPhone, key: &str) -> bool {
        let state = phone.get(key);
        let items = state.as_array().map_or(std::slice::from_ref(&state), Vec::as_slice);
        self.holds.get(key).is_some_and(|parts| {
            items.iter().filter(|item| parts.split(" & ").all(|part| item.to_string().contains(part))).count()
                == 1
        })
    }

    pub fn is_done(&self, phone: &SimPhone, answer: &str) -> bool {
        self.holds.keys().all(|key| self.holds_on(phone, key))
            && self.reads.iter().all(|part| answer.contains(part))
    }
}
