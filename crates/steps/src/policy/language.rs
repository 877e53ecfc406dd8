//! Whether text is in a language that the rules read: English or Simplified Chinese. It takes
//! evidence for that; a few names and numbers give none.

use encoding_rs::{BIG5, Encoding, GBK, SHIFT_JIS};
use tapline_base::{Pattern, text::is_han};

/// Words that other languages in Latin letters neither share nor borrow.
static ENGLISH: Pattern = Pattern::new(
    r"(?i)\b(?:the|and|you|your|with|from|this|that|are|when|what|which|have|been|after|cannot|deleted|removed|permanently
      |search|settings|navigate|more options|results|yesterday|today|inbox)\b",
);
/// Small words of other languages in Latin letters.
static OTHER_LANGUAGE: Pattern = Pattern::new(
    r"\b(?:de|del|la|las|el|los|para|tu|mi|und|der|das|mit|von|le|les|des|du|et|di|il|che|da|dan|yang|untuk|ve|bir|het|een
      |och|att|na|nie)\b",
);
/// One such text may be a name, as "Café du Nord" is.
const OTHER_LANGUAGE_TEXTS: usize = 2;

/// Whether `label`, on a screen that shows `texts`, is in English or Simplified Chinese.
pub fn is_read<'a>(label: &str, texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut letters = label.chars().filter(|c| c.is_alphabetic());
    let is_chinese = || texts.clone().flat_map(str::chars).any(is_simplified_only);
    if label.contains(is_han) {
        return letters.all(|c| c.is_ascii() || is_everyday_han(c)) && is_chinese();
    }
    // An app may be in another language than the phone, and still show some English.
    let other_texts = texts.clone().filter(|text| is_other_latin_language(text));
    letters.all(|c| c.is_ascii())
        && !is_other_latin_language(label)
        && other_texts.take(OTHER_LANGUAGE_TEXTS).count() < OTHER_LANGUAGE_TEXTS
        && texts.clone().any(|text| ENGLISH.is_match(text))
}

fn is_other_latin_language(text: &str) -> bool {
    let is_accented =
        |c: char| c.is_alphabetic() && matches!(c, '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}');
    text.contains(is_accented) || OTHER_LANGUAGE.is_match(text)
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

#[cfg(test)]
mod tests {
    use super::is_read;

    #[test]
    fn some_english_on_a_screen_does_not_make_another_language_read() {
        let spanish = ["Configuración", "Ayuda de la app", "Thanks for your order", "Eliminar cuenta"];
        assert!(!is_read("Eliminar cuenta", spanish.into_iter()));
        assert!(is_read("Orders", ["Your account", "Café du Nord", "Orders"].into_iter()));
    }
}
