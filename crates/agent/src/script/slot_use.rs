//! How a routine's steps use the slots of its requests.

use super::{Line, Op, Script, ScriptError};
use crate::wording::{Phrase, slots_in};
use serde_json::Value;
use std::collections::BTreeSet;
use tapline_base::{Words, words};

/// With these, a value only picks among what the phone has.
const PICKING: [&str; 6] = ["tap", "long_press", "open_app", "scroll_to_find", "wait", "search_app_in_store"];
/// How other languages write a slot.
const OTHER_FORMS: [(&str, &str); 7] =
    [("{{", "}}"), ("${", "}"), ("<", ">"), ("[", "]"), ("【", "】"), ("%", "%"), ("$", "")];

impl Script {
    pub(crate) fn slots(&self) -> BTreeSet<String> {
        self.lines.iter().flat_map(Line::texts).flat_map(slots_in).map(|(name, _)| name).collect()
    }

    /// Whether any words would do for this slot: they are typed or sent, and no label must match them.
    pub(crate) fn takes_any_text(&self, slot: &str) -> bool {
        let holds = |text: &str| slots_in(text).any(|(name, _)| name == slot);
        let is_entered = self.steps().any(|(step, _)| {
            !PICKING.contains(&&*step.tool) && step.args.values().filter_map(Value::as_str).any(holds)
        });
        let is_label = self
            .steps()
            .filter(|(step, _)| step.tool == "tap")
            .any(|(step, options)| step.text("text").iter().chain(&options.beside).any(|text| holds(text)));
        is_entered && !is_label
    }

    /// A slot that would stay unfilled, and so be typed as it stands.
    pub(super) fn slot_mistakes(&self) -> Vec<ScriptError> {
        let of_line = |line: &Line| {
            let why = line.texts().into_iter().find_map(|text| self.slot_mistake(text))?;
            Some(ScriptError { line: line.number, why })
        };
        self.lines.iter().filter_map(of_line).collect()
    }

    fn slot_mistake(&self, text: &str) -> Option<Words> {
        let folded = Phrase::new(text).folded.replace(' ', "");
        self.requests.iter().find_map(|request| {
            let is_miswritten = |name: &&str| {
                OTHER_FORMS.iter().any(|(open, close)| folded.contains(&format!("{open}{name}{close}")))
            };
            if let Some(name) = request.wording.slots().find(is_miswritten) {
                return Some(words!("Write the slot as {{{name}}}.", "空位请写成 {{{name}}}。"));
            }
            let (name, _) =
                slots_in(text).find(|(name, _)| request.wording.slots().all(|slot| slot != name))?;
            let line = request.line;
            Some(words!(
                "The request on line {line} has no {{{name}}}. Add it there, or use one of its slots.",
                "第 {line} 行的请求中没有 {{{name}}}。请把它加到请求里，或改用请求中已有的空位。"
            ))
        })
    }
}

impl Line {
    /// Those in which a slot may stand.
    fn texts(&self) -> Vec<&str> {
        match &self.op {
            Op::Step(step, options) => {
                step.args.values().filter_map(Value::as_str).chain(options.beside.as_deref()).collect()
            }
            Op::Expect(text) => vec![text],
            Op::On(page) => Vec::from_iter(page.heading.as_deref()),
            Op::RepeatStart | Op::RepeatEnd { .. } => Vec::new(),
        }
    }
}
