//! A conversation, apart from any dialect.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::hash::{DefaultHasher, Hasher};

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    /// Starts with a user's turn, and only ever grows, so that providers' caches hit.
    pub turns: &'a [Turn],
}

impl Request<'_> {
    /// Tells one task's photos from another's. `None` if there are none.
    pub(crate) fn photos_hash(&self) -> Option<u64> {
        let Some(Turn::User(first)) = self.turns.first() else { return None };
        let mut hasher = None;
        for content in first {
            if let Content::Photo { data, .. } = content {
                hasher.get_or_insert_with(DefaultHasher::new).write(data);
            }
        }
        hasher.map(|hasher| hasher.finish())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

impl ToolSpec {
    pub(crate) fn bytes(&self) -> usize {
        self.description.len() + self.parameters.to_string().len()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    User(Vec<Content>),
    Assistant(Reply),
    /// One for each call of the turn before, in order. A user's turn may follow it directly.
    Results(Vec<CallResult>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(String),
    /// A screenshot of ours. A server that refuses one takes no images.
    Image {
        mime: &'static str,
        data: Bytes,
    },
    /// A picture from the owner, in the first turn. If it is refused, the request goes without it.
    Photo {
        mime: &'static str,
        data: Bytes,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// What the model said, without its reasoning.
    pub text: String,
    /// Empty if the reply was cut off: nothing from such a turn may run.
    pub calls: Vec<Call>,
    /// The token limit ended it.
    pub cut_off: bool,
    pub usage: Usage,
    /// The turn as received, sent back unchanged since it may hold signed reasoning.
    pub raw: Value,
}

impl Reply {
    /// Servers refuse such a turn in a conversation.
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.text.trim().is_empty()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// `Err` says why they could not be read.
    pub arguments: Result<Map<String, Value>, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallResult {
    pub id: String,
    pub name: String,
    pub content: Vec<Content>,
    pub failed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// All tokens sent, the cached ones included.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.cached = self.cached.saturating_add(more.cached);
        self.output = self.output.saturating_add(more.output);
    }
}
