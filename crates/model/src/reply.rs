//! What holds for a reply in any dialect.

use crate::{Call, Content, Reply, Usage, dialect::Prompt};
use serde_json::{Map, Value};
use std::collections::HashSet;

/// How the ids begin that are ours, for servers that give none.
pub const INVENTED: &str = "tapline_";

/// Reads a turn's calls, giving each an id of its own.
pub struct Calls {
    turn: usize,
    ids: HashSet<String>,
    pub read: Vec<Call>,
}

impl Calls {
    pub fn new(prompt: &Prompt) -> Self {
        Self { turn: prompt.messages.len(), ids: HashSet::new(), read: Vec::new() }
    }

    pub fn add(&mut self, id: &Value, name: &Value, arguments: &Value) -> &Call {
        let at = self.read.len();
        let id = id.as_str().filter(|id| !id.is_empty() && self.ids.insert((*id).into()));
        self.read.push(Call {
            id: id.map_or_else(|| format!("{INVENTED}{}_{at}", self.turn), String::from),
            name: name.as_str().map(str::trim).filter(|name| !name.is_empty()).unwrap_or("unnamed").into(),
            arguments: read_arguments(arguments),
        });
        &self.read[at]
    }
}

fn read_arguments(sent: &Value) -> Result<Map<String, Value>, String> {
    let parsed = match sent {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => serde_json::from_str(text)
            .map_err(|error| format!("the arguments are not valid JSON: {error}"))?,
        other => other.clone(),
    };
    match parsed {
        Value::Object(arguments) => Ok(arguments),
        Value::Null => Ok(Map::new()),
        _ => Err("the arguments are not a JSON object".into()),
    }
}

impl Call {
    /// The arguments for the history, where servers refuse anything but an object.
    pub(crate) fn replayed(&self) -> Value {
        self.arguments.clone().unwrap_or_default().into()
    }
}

impl Reply {
    /// The turn as this dialect received it. One that was cut off may hold a call that will get no
    /// result, which servers refuse.
    pub(crate) fn received(&self, dialect: &str) -> Option<&Value> {
        self.raw.get(dialect).filter(|_| !self.cut_off)
    }
}

pub fn tidy(mut reply: Reply, prompt: &Prompt) -> Reply {
    if reply.usage.total() == 0 {
        reply.usage = estimate(&reply, prompt);
    }
    reply.text = without_thinking(&reply.text);
    if reply.cut_off {
        reply.calls.clear();
    }
    reply
}

/// Budgets and the daily cap must also hold on a server that reports no usage.
fn estimate(reply: &Reply, prompt: &Prompt) -> Usage {
    let tokens = |bytes: usize| bytes.div_ceil(4) as u64;
    let tools = prompt.tools.iter().map(|tool| tool.description.len() + tool.parameters.to_string().len());
    let contents = prompt.contents().map(|content| match content {
        Content::Text(text) => tokens(text.len()),
        Content::Image { .. } => 1000,
    });
    let input = tokens(prompt.system.len() + tools.sum::<usize>()) + contents.sum::<u64>();
    Usage { input, cached: 0, output: tokens(reply.raw.to_string().len()) }
}

pub fn without_thinking(text: &str) -> String {
    let mut text = text.to_owned();
    for (open, close) in [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<thought>", "</thought>")]
    {
        let mut kept = String::new();
        for piece in text.split_inclusive(close) {
            match piece.split_once(open) {
                Some((before, _)) => kept.push_str(before),
                // The chat template opened it, so everything so far was reasoning.
                None if piece.ends_with(close) => kept.clear(),
                None => kept.push_str(piece),
            }
        }
        text = kept;
    }
    text.trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_never_reaches_the_answer() {
        for (said, answer) in [
            ("<think>plan</think>好了", "好了"),
            ("plan\n</think>\n\n好了", "好了"),
            ("a<think>b</think>c<thought>d</thought>e", "ace"),
            ("好了<think>and then", "好了"),
            ("1 < 2, I think>", "1 < 2, I think>"),
        ] {
            assert_eq!(without_thinking(said), answer);
        }
    }
}
