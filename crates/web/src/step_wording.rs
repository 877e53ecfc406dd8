//! Steps as an owner reads them, in the audit log and in a timeline. Exports keep the raw record.

use crate::{Console, labels::Failures};
use serde_json::{Value, json};
use tapline_agent::optional_tools;
use tapline_base::{Words, text::cut, words};
use tapline_steps::ToolInfo;

const ARGUMENT_CHARS: usize = 200;

/// Gives each event about a step a `doing`, and labels the settings that a failure names.
pub(crate) fn reword<'a>(console: &Console, events: impl Iterator<Item = &'a mut Value>) {
    let mut tools = console.gateway().executor().registered();
    tools.extend(optional_tools());
    let failures = Failures::new(console.backend());
    for event in events {
        if event["doing"].is_null()
            && let Some(attempt) = attempt(&tools, &event["step"])
        {
            event["doing"] = json!(attempt);
        }
        if event["ok"] == false {
            for key in ["result", "result_zh"] {
                if let Some(Value::String(why)) = event.get_mut(key) {
                    *why = failures.with_labels(why);
                }
            }
        }
    }
}

/// For a step whose target was not recorded: what its tool is for, and the values that it was given.
fn attempt(tools: &[ToolInfo], step: &Value) -> Option<Words> {
    // The audit log has a step as one line, which is cut short if it is long.
    let (tool, args) = match step.as_str().and_then(|line| line.split_once(' ')) {
        Some((tool, args)) => (tool, serde_json::from_str(args).unwrap_or_default()),
        None => (step["tool"].as_str()?, step["args"].clone()),
    };
    let about = &tools.iter().find(|known| known.name == tool)?.about;
    let values = args.as_object().into_iter().flatten().filter_map(|(name, value)| match value {
        Value::String(text) => Some(format!("“{}”", cut(text, ARGUMENT_CHARS))),
        Value::Number(number) => Some(format!("{name} {number}")),
        _ => None,
    });
    let values = values.collect::<Vec<_>>().join(", ");
    Some(match values.is_empty() {
        true => about.clone(),
        false => words!("{about}: {values}", "{about}：{values}"; about),
    })
}
