//! Whether text is in a language that the rules read: English or Simplified Chinese. It takes
//! evidence for that; a few names and numbers give none.

use encoding_rs::{BIG5, Encoding, GBK, SHIFT_JIS};
use tapline_base::{Pattern, text::is_han};

/// Words that other languages in Latin letters neither share nor borrow.
static ENGLISH: Pattern = Pattern::new(
    r"(?i)\b(?:the|and|you|your|with|from|this|that|are|when|what|which|have|been|after|cannot|deleted|removed|permanently
      |search|settings|navigate|more options|results|yesterday|today|inbox)\b",
);

/// Whether `label`, on a screen that shows `texts`, is in English or Simplified Chinese.
pub fn is_read<'a>(label: &str, texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut letters = label.chars().filter(|c| c.is_alphabetic());
    let is_chinese = || texts.clone().flat_map(str::chars).any(is_simplified_only);
    if label.contains(is_han) {
        return letters.all(|c| c.is_ascii() || is_everyday_han(c)) && is_chinese();
    }
    letters.all(|c| c.is_ascii()) && texts.clone().any(|text| ENGLISH.is_match(text))
}

/// On such a phone, a few English words in a mail's subject do not make the app's own rows English.
pub fn is_foreign(locale: &str) -> bool {
    let language = locale.split(['-', '_']).next().unwrap_or_default();
    !matches!(&*language.to_ascii_lowercase(), "en" | "zh")
}

/// In GB 2312, which has neither traditional forms nor those of Japan alone.
fn is_everyday_han(c: char) -> bool {
    is_han(c) && encoded(GBK, c).is_some_and(|bytes| matches!(bytes[..], [0xb0..=0xf7, 0xa1..=0xfe]))
}

fn is_simplified_only(c: char) -> bool {
    is_everyday_han(c) && encoded(SHIFT_JIS, c).is_none() && encoded(BIG5, c).is_none()
}

fn encoded(encoding: &'static Encoding, c: char) -> Option<Vec<u8>> {
    let text = c.to_string();
    let (bytes, _, unmappable) = encoding.encode(&text);
    (!unmappable).then(|| bytes.into_owned())
}
