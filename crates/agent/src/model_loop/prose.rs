//! Tells a reply that answers in words from one that only describes a call.

use tapline_base::Pattern;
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

/// `do(action="Back")`, an "Action:" line, or an intention in place of the deed.
static CALL_OR_PLAN: Pattern = Pattern::new(
    r"^\w+\(.*\)$|(?:^|\n)action ?:|\w\((?:action|element|text|key|x) ?=
      |^(?:ok\W+|now,? |first,? |next,? )?(?:i['’]ll|i will|i['’]m going to|let me) (?:now |first )?(?:tap|click|open|press|type|scroll|swipe|go)\b
      |^(?:好的.|现在|接下来.?|首先.?)?(?:我将|我来|让我|我先|我需要)先?(?:点击|打开|输入|滑动|滚动|返回)",
);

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
    let is_a_call = |block: &str| {
        let is_code = block.contains(['{', '<', '(', '=', ':']) || block.split_whitespace().count() <= 3;
        block.len() <= LONGEST_CALL
            && is_code
            && words(block).any(|word| is_tool(word) || CALL_WORDS.contains(&word))
    };
    let between = |open: char, close: char| text.get(text.find(open)?..text.rfind(close)?);
    let mut blocks = text.split("```").skip(1).step_by(2).chain(between('<', '>')).chain(between('{', '}'));
    blocks.any(is_a_call)
        || words(text).any(|word| word == "tool_call" || word.contains('_') && is_tool(word))
        || text.len() <= LONGEST_CALL && CALL_OR_PLAN.is_match(text)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}
