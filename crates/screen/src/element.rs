use crate::{Rect, tree::is_slider_class};
use serde::Serialize;

/// One thing that a person would see or touch: a line of the screen's text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Element {
    pub n: u32,
    pub bounds: Rect,
    /// The node to act on.
    pub handle: u32,
    pub package: String,
    pub id: String,
    pub class: String,
    /// Whole and uncut; the first is the label. Never a password, nor a field's content.
    pub texts: Vec<String>,
    /// As shown, without the number.
    pub line: String,
    /// A field's content. Never a password.
    pub value: Option<String>,
    pub checked: Option<bool>,
    pub clickable: bool,
    pub editable: bool,
    pub password: bool,
    pub scrollable: bool,
    pub disabled: bool,
    pub focused: bool,
    pub selected: bool,
    /// Something above hides all of it.
    #[serde(skip)]
    pub covered: bool,
    #[serde(skip)]
    pub(crate) place: usize,
    /// The part to tap if it is free, such as a row's switch.
    #[serde(skip)]
    pub(crate) aim: Rect,
    /// Around the texts that were folded into it.
    #[serde(skip)]
    pub(crate) print: Option<Rect>,
    /// The place of the element whose label it borrowed.
    #[serde(skip)]
    pub(crate) caption: Option<usize>,
    #[serde(skip)]
    pub(crate) role: Role,
    /// Who wrote it, if it is part of a message in a chat.
    #[serde(skip)]
    pub(crate) sender: Option<Sender>,
    /// A picture that takes touches, in which the place of a touch matters.
    #[serde(skip)]
    pub(crate) is_drawing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sender {
    Owner,
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// It claims to do nothing, though a tap may well work.
    #[default]
    Text,
    Control,
    /// It scrolls what is in it.
    List,
}

impl Element {
    /// Empty if nothing names it.
    pub fn label(&self) -> &str {
        self.texts.first().map_or("", String::as_str)
    }

    /// Its texts, and then a field's content.
    pub fn texts_and_value(&self) -> impl Iterator<Item = &str> + Clone {
        self.texts.iter().chain(&self.value).map(String::as_str)
    }

    pub fn is_slider(&self) -> bool {
        is_slider_class(&self.class)
    }

    /// The id without its package.
    pub fn short_id(&self) -> &str {
        self.id.split_once(":id/").map_or(&self.id, |(_, name)| name)
    }

    pub(crate) fn add_texts(&mut self, texts: impl IntoIterator<Item = String>) {
        for text in texts {
            if !self.texts.contains(&text) {
                self.texts.push(text);
            }
        }
    }
}
