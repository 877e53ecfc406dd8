//! What all vendors' buttons share.

use tapline_base::{Choice, ChoiceStyle};

/// Starts a keypad key's data. A press brings back only that, and must not clear the keypad.
const KEY_MARK: char = '⌨';
const KEYS_IN_A_ROW: usize = 5;

pub fn button_data(choice: &Choice) -> String {
    match choice.style {
        ChoiceStyle::Key => format!("{KEY_MARK}{}", choice.reply),
        _ => choice.reply.clone(),
    }
}

pub struct Pressed<'a> {
    pub reply: &'a str,
    pub keeps_buttons: bool,
}

pub fn parse_button_data(data: &str) -> Pressed<'_> {
    let key = data.strip_prefix(KEY_MARK);
    Pressed { reply: key.unwrap_or(data), keeps_buttons: key.is_some() }
}

/// Rows of keys, and rows of at most `width` other buttons.
pub fn button_rows(choices: &[Choice], width: usize) -> impl Iterator<Item = &[Choice]> {
    let is_key = |choice: &Choice| choice.style == ChoiceStyle::Key;
    let groups = choices.chunk_by(move |a, b| is_key(a) == is_key(b));
    groups.flat_map(move |group| group.chunks(if is_key(&group[0]) { KEYS_IN_A_ROW } else { width }))
}
