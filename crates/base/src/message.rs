//! What a message is made of. Each channel renders the parts in its own markup.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Our own words, as plain text. Commands in them may become links.
    Text(String),
    /// A model's answer. It may repeat what a screen said, so it is formatted, but can mention
    /// nobody and link to no command.
    Markdown(String),
    /// Text from a screen or another person: shown exactly, and inert.
    Untrusted(String),
    Image(Image),
    File(File),
    /// Buttons under the text before them. Where they may not show, the text says what to type instead.
    Choices(Vec<Choice>),
}

impl Part {
    pub fn is_media(&self) -> bool {
        matches!(self, Self::Image(_) | Self::File(_))
    }

    /// Its words, whoever's they are.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Markdown(text) | Self::Untrusted(text) => Some(text),
            Self::Image(_) | Self::File(_) | Self::Choices(_) => None,
        }
    }
}

/// A JPEG.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    #[serde(with = "in_base64")]
    pub jpeg: Bytes,
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    #[serde(with = "in_base64")]
    pub content: Bytes,
}

/// Pressing a button counts as typing its `reply`, which is at most 60 bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub reply: String,
    #[serde(default, skip_serializing_if = "ChoiceStyle::is_plain")]
    pub style: ChoiceStyle,
}

impl Choice {
    pub fn new(label: impl Into<String>, reply: impl Into<String>) -> Self {
        Self { label: label.into(), reply: reply.into(), style: ChoiceStyle::Plain }
    }

    #[must_use]
    pub fn with_style(self, style: ChoiceStyle) -> Self {
        Self { style, ..self }
    }
}

/// How a button looks: by its colour, or by a mark where the vendor has no colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChoiceStyle {
    #[default]
    Plain,
    Allow,
    Deny,
    /// One key of a keypad. Keys sit closer together, and stay after a press.
    Key,
}

impl ChoiceStyle {
    fn is_plain(&self) -> bool {
        *self == Self::Plain
    }
}

mod in_base64 {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use bytes::Bytes;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &Bytes, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Bytes, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(from)?).map(Bytes::from).map_err(D::Error::custom)
    }
}
