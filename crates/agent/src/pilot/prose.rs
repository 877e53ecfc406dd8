//! Tells a reply that answers in words from one that only describes a call.

use tapline_model::{Reply, ToolSpec};

pub const USE_A_TOOL: &str = "Nothing was done. Make a real tool call, not text; to answer, call finish.";
const CUT_OFF: &str = "Your reply was cut off and nothing was done. Think less, and make one tool call.";

/// A described call is short; a longer block is the answer's own code or data.
const LONGEST_CALL: usize = 800;
const CALL_WORDS: &[&str] = &[
    "action",
    "tool",
    "tool_call",
    "function_call",
    "invoke",
    "arguments",
    "keyevent",
    "click",
    "press",
    "back",
    "home",
];

pub enum Reading {
    Calls,
    Answer,
    /// With what to tell the model.
    Unusable(&'static str),
}

pub fn read(reply: &Reply, tools: &[ToolSpec]) -> Reading {
    let text = reply.text.trim();
    match () {
        () if !reply.calls.is_empty() => Reading::Calls,
        () if reply.cut_off => Reading::Unusable(CUT_OFF),
        () if text.is_empty() || describes_a_call(&text.to_lowercase(), tools) => {
            Reading::Unusable(USE_A_TOOL)
        }
        () => Reading::Answer,
    }
}

fn describes_a_call(text: &str, tools: &[ToolSpec]) -> bool {
    let is_tool = |word: &str| tools.iter().any(|tool| tool.name == word);
    let names_a_call = |part: &str| words(part).any(|word| is_tool(word) || CALL_WORDS.contains(&word));
    let between = |open: char, close: char| text.get(text.find(open)?..text.rfind(close)?);
    let mut blocks = text.split("```").skip(1).step_by(2).chain(between('<', '>')).chain(between('{', '}'));
    blocks.any(|block| block.len() <= LONGEST_CALL && names_a_call(block))
        || words(text).any(|word| word == "tool_call" || word.contains('_') && is_tool(word))
        || tools.iter().any(|tool| text.starts_with(&format!("{}(", tool.name)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}
