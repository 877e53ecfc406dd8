//! The wire formats. Each writes a request from a [`Prompt`], and reads an answer with a
//! [`Reader`]. None does I/O.
//!
//! `Reply::raw` is `{dialect: turn}`. A turn that has none in the dialect at hand is written from
//! its text and calls.

mod anthropic;
mod autoglm;
mod chat;
mod gemini;
mod prompt;
mod responses;

pub use prompt::{Images, Message, Part, Prompt};

use crate::{Reply, error::RequestError};
use serde::Serialize;
use serde_json::{Map, Value};
use tapline_net::json;
use url::Url;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    AutoGlm,
}

/// About how much memory a reader holds.
pub trait HeldBytes {
    fn held_bytes(&self) -> usize;
}

impl<T: Serialize> HeldBytes for T {
    fn held_bytes(&self) -> usize {
        json::parsed_size(&serde_json::to_vec(self).unwrap_or_default())
    }
}

pub trait Reader: HeldBytes + Send {
    /// Takes an event of a stream, or a whole answer. True once nothing more is to come.
    fn feed(&mut self, event: Value) -> bool;

    /// `complete` says that the body was whole, or the stream marked its end.
    fn finish(self: Box<Self>, complete: bool, prompt: &Prompt) -> Result<Reply, RequestError>;
}

/// A request field that helps where it is known, and the words with which other servers refuse it.
pub struct OptionalField {
    pub field: &'static str,
    pub keywords: &'static [&'static str],
}

impl Dialect {
    pub fn request(self, prompt: &Prompt) -> (Url, Map<String, Value>) {
        let (url, body) = match self {
            Self::Chat => chat::request(prompt),
            Self::Responses => responses::request(prompt),
            Self::Anthropic => anthropic::request(prompt),
            Self::Gemini => gemini::request(prompt),
            Self::AutoGlm => autoglm::request(prompt),
        };
        (url, without_empty(body))
    }

    pub fn reader(self) -> Box<dyn Reader> {
        match self {
            Self::Chat => Box::<chat::ReplyReader>::default(),
            Self::Responses => Box::<responses::ReplyReader>::default(),
            Self::Anthropic => Box::<anthropic::ReplyReader>::default(),
            Self::Gemini => Box::<gemini::ReplyReader>::default(),
            Self::AutoGlm => Box::<autoglm::ReplyReader>::default(),
        }
    }

    pub fn optional_fields(self) -> &'static [OptionalField] {
        match self {
            Self::Chat | Self::AutoGlm => chat::OPTIONAL_FIELDS,
            Self::Responses => responses::OPTIONAL_FIELDS,
            Self::Anthropic | Self::Gemini => &[],
        }
    }
}

/// The fields of an object that are neither null nor an empty list or table, which strict servers
/// refuse.
fn without_empty(object: Value) -> Map<String, Value> {
    let Value::Object(mut fields) = object else { return Map::new() };
    fields.retain(|_, value| match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(inner) => !inner.is_empty(),
        other => !other.is_null(),
    });
    fields
}

/// Indexing would panic if a server sent something other than an object.
fn set(object: &mut Value, key: &str, value: impl Into<Value>) {
    if let Value::Object(fields) = object {
        fields.insert(key.into(), value.into());
    }
}

fn take(object: &mut Value, pointer: &str) -> Value {
    object.pointer_mut(pointer).map(Value::take).unwrap_or_default()
}

fn items(list: Value) -> Vec<Value> {
    if let Value::Array(items) = list { items } else { Vec::new() }
}

/// The `text` of those of `parts` that are of this `type`.
fn text_of<'a>(parts: impl IntoIterator<Item = &'a Value>, kind: &str) -> String {
    parts.into_iter().filter(|part| part["type"] == kind).filter_map(|part| part["text"].as_str()).collect()
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}
