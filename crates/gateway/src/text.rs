//! Message parts that many replies are made of.

use tapline_base::{Lang, Part, Words, text};

const EXCERPT_CHARS: usize = 200;

/// Tapline's own words.
pub(crate) fn plain(words: &Words, lang: Lang) -> Part {
    Part::Text(words.get(lang).to_owned())
}

/// Words that hold text from a screen, a model or another person.
pub(crate) fn untrusted(words: &Words, lang: Lang) -> Part {
    Part::Untrusted(words.get(lang).to_owned())
}

pub(crate) fn with_note(words: Words, note: Option<Words>) -> Words {
    match note {
        Some(note) => words.then(&note),
        None => words,
    }
}

/// The start of an order, to say which one is meant.
pub(crate) fn excerpt(order: &str) -> Part {
    Part::Untrusted(text::cut(order, EXCERPT_CHARS).into_owned())
}

/// One line for each item, counted from 1.
pub(crate) fn numbered(items: impl IntoIterator<Item = String>) -> String {
    let lines: Vec<_> =
        items.into_iter().zip(1..).map(|(item, number)| format!("{number}. {item}")).collect();
    lines.join("\n")
}
