//! Comparing and shortening text as people type it.

use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// The form in which two texts are compared: full-width forms, letter case, kinds of hyphen and
/// apostrophe, invisible marks and runs of space make no difference.
pub fn fold(text: &str) -> String {
    let plain: String = text
        .nfkc()
        .filter(|c| !is_invisible(*c))
        .map(|c| match c {
            '\u{2010}'..='\u{2015}' => '-',
            '‘' | '’' => '\'',
            other => other,
        })
        .flat_map(char::to_lowercase)
        .collect();
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Byte-order, zero-width and direction marks. The joiner is not one: emoji are built with it.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

/// At most `limit` characters, and `…` if more were there.
pub fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// `text` with every character that could steer a terminal spelt out, but those in `allowed`.
pub fn inert(text: &str, allowed: &[char]) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        let steers = c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if steers && !allowed.contains(&c) { plain.extend(c.escape_default()) } else { plain.push(c) }
    }
    plain
}

/// Masked, and escaped so that nobody's text can start a line of its own or steer a terminal.
pub fn for_log(text: &str) -> String {
    inert(&crate::redact(text), &[])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_habits_fold_away() {
        assert_eq!(fold("\u{feff} Ｗｉ\u{2011}Fi\u{3000}\r\n Don’t "), "wi-fi don't");
    }

    #[test]
    fn cutting_counts_characters() {
        assert_eq!(cut("a的的的", 2), "a的…");
        assert_eq!(cut("a的", 2), "a的");
    }

    #[test]
    fn escapes_and_line_breaks_are_spelt_out() {
        assert_eq!(inert("的\x1b[2J\r\n\u{9b}👨‍👩", &[]), "的\\u{1b}[2J\\r\\n\\u{9b}👨‍👩");
        assert_eq!(inert("a\nb", &['\n']), "a\nb");
    }
}
