//! Telegram sends formatting, and the address behind a link, apart from the text.

use super::types::Message;
use crate::body::Format;
use std::collections::BTreeMap;

/// The text with its formatting written in. `bot` is our user name.
pub fn as_markdown(message: &Message, bot: &str) -> String {
    let units: Vec<u16> = message.text.encode_utf16().collect();
    let whole = message.text.replace(&format!("@{bot}"), "");
    // What to write before the unit at each offset.
    let mut marks: BTreeMap<usize, String> = BTreeMap::new();
    for entity in &message.entities {
        let end = entity.offset.saturating_add(entity.length);
        let Some(formatted) = units.get(entity.offset..end).map(String::from_utf16_lossy) else { continue };
        let (open, close) = match (entity.kind.as_str(), &entity.url) {
            ("text_link", Some(url)) if *url != formatted => ("", format!(" ({url})")),
            ("blockquote" | "expandable_blockquote", _) => ("“", "”".into()),
            (kind, _) => {
                let mark = format_of(kind).map_or("", |format| format.mark(&formatted, &whole));
                (mark, mark.into())
            }
        };
        marks.entry(entity.offset).or_default().push_str(open);
        marks.entry(end).or_default().insert_str(0, &close);
    }
    let mut text = String::new();
    let mut done = 0;
    for (offset, mark) in marks {
        text += &String::from_utf16_lossy(&units[done..offset]);
        text += &mark;
        done = offset;
    }
    text + &String::from_utf16_lossy(&units[done..])
}

fn format_of(kind: &str) -> Option<Format> {
    match kind {
        "strikethrough" => Some(Format::Struck),
        "bold" => Some(Format::Bold),
        "italic" => Some(Format::Italic),
        "underline" => Some(Format::Underlined),
        "code" | "pre" => Some(Format::Code),
        _ => None,
    }
}
