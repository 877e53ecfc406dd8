//! What holds for a reply in any dialect.

use crate::{
    Call, Reply, ToolSpec, Usage, arguments,
    dialect::{Part, Prompt},
    without_thinking,
};
use serde_json::Value;
use std::collections::HashSet;

/// The memory that the arguments of one reply's calls may take together, once parsed.
const ARGUMENTS_LIMIT: usize = 4 << 20;

/// How the ids begin that are ours, for servers that give none.
pub const GENERATED_ID: &str = "tapline_";

/// Reads a turn's calls, giving each an id of its own.
pub struct Calls {
    turn: usize,
    ids: HashSet<String>,
    argument_bytes: usize,
    pub read: Vec<Call>,
}

impl Calls {
    pub fn new(prompt: &Prompt) -> Self {
        Self { turn: prompt.messages.len(), ids: HashSet::new(), argument_bytes: 0, read: Vec::new() }
    }

    pub fn add(&mut self, id: &Value, name: &Value, arguments: &Value) -> &Call {
        let at = self.read.len();
        let id = id.as_str().filter(|id| !id.is_empty() && self.ids.insert((*id).into()));
        self.argument_bytes += arguments.as_str().map_or(0, arguments::most_parsed_size);
        let arguments = if self.argument_bytes <= ARGUMENTS_LIMIT {
            arguments::read(arguments)
        } else {
            Err("the arguments are too large".into())
        };
        self.read.push(Call {
            id: id.map_or_else(|| self.generated_id(), String::from),
            name: name.as_str().map(str::trim).filter(|name| !name.is_empty()).unwrap_or("unnamed").into(),
            arguments,
        });
        &self.read[at]
    }

    pub fn add_unreadable(&mut self, name: &str, why: String) {
        let id = self.generated_id();
        self.read.push(Call { id, name: name.into(), arguments: Err(why) });
    }

    fn generated_id(&self) -> String {
        format!("{GENERATED_ID}{}_{}", self.turn, self.read.len())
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

pub fn normalize(mut reply: Reply, prompt: &Prompt) -> Reply {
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
    let tools = prompt.tools.iter().map(ToolSpec::bytes);
    let contents = prompt.parts().map(|part| match part {
        Part::Text(text) => tokens(text.len()),
        Part::Image { .. } => 1000,
    });
    let input = tokens(prompt.system.len() + tools.sum::<usize>()) + contents.sum::<u64>();
    Usage { input, cached: 0, output: tokens(reply.raw.to_string().len()) }
}
