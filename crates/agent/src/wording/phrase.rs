//! A text as it is compared with others.

use crate::plain_words::strip_politeness;
use std::{collections::BTreeSet, ops::Range};
use tapline_base::text::{fold, is_han};

/// Longer orders are neither learned nor matched.
pub const MAX_CHARS: usize = 500;
/// They are in any order, and so tell nothing of one.
const COMMON: [&str; 18] = [
    "the", "and", "for", "off", "use", "set", "turn", "with", "please", "you", "can", "phone", "关闭",
    "开启", "打开", "设置", "帮我", "一下",
];

/// A text with its letter case, spacing and ways of writing a time folded away, and the way back to
/// how it was typed.
pub struct Phrase<'a> {
    typed: &'a str,
    pub folded: String,
    /// For each byte of `folded` and for its end, the place in `typed`.
    origins: Vec<usize>,
}

impl<'a> Phrase<'a> {
    pub fn new(typed: &'a str) -> Self {
        let (mut folded, mut origins) = (String::new(), Vec::new());
        let mut figures = tapline_times::figures_in(typed).into_iter().peekable();
        let mut read_until = 0;
        for (at, letter) in typed.char_indices() {
            if let Some((place, figures)) = figures.next_if(|(place, _)| place.start == at) {
                folded += &figures;
                read_until = place.end;
            }
            match letter {
                _ if at < read_until => {}
                _ if letter.is_whitespace() => folded.extend((!folded.ends_with(' ')).then_some(' ')),
                '“' | '”' | '「' | '」' => folded.push('"'),
                _ if letter.is_ascii() => folded.push(letter.to_ascii_lowercase()),
                _ => folded += &fold(letter.encode_utf8(&mut [0; 4])),
            }
            origins.resize(folded.len(), at);
        }
        origins.push(typed.len());
        Self { typed, folded, origins }
    }

    /// The order in a request, politeness aside.
    pub fn of_request(request: &'a str) -> Option<Self> {
        (request.chars().count() <= MAX_CHARS).then(|| Self::new(strip_politeness(request)))
    }

    pub fn typed(&self, part: Range<usize>) -> &'a str {
        &self.typed[self.origins[part.start]..self.origins[part.end]]
    }

    /// Where it has `text` as whole words.
    pub fn places(&self, text: &str) -> Vec<Range<usize>> {
        let wanted = Phrase::new(text.trim()).folded;
        let places = self.folded.match_indices(&wanted).map(|(at, found)| at..at + found.len());
        places.filter(|at| !at.is_empty() && self.parts_at(at.start) && self.parts_at(at.end)).collect()
    }

    pub fn has(&self, text: &str) -> bool {
        !self.places(text).is_empty()
    }

    pub fn is_quoted(&self, part: &Range<usize>) -> bool {
        self.folded[..part.start].ends_with('"') && self.folded[part.end..].starts_with('"')
    }

    /// Whether no word or number runs across this place.
    pub(super) fn parts_at(&self, at: usize) -> bool {
        let (before, after) = self.folded.split_at(at);
        let (mut before, mut after) = (before.chars().rev(), after.chars());
        let in_word = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && !is_han(c));
        let joins = |c: Option<char>| c.is_some_and(|c| ":.-'".contains(c));
        let (left, right) = (before.next(), after.next());
        let runs_on = in_word(left) && (in_word(right) || joins(right) && in_word(after.next()));
        !(runs_on || in_word(right) && joins(left) && in_word(before.next()))
    }

    /// As typed, with a slot in each of these places. They must not overlap.
    pub fn with_slots(&self, mut slots: Vec<(Range<usize>, String)>) -> String {
        slots.sort_by_key(|(place, _)| place.start);
        let (mut text, mut from) = (String::new(), 0);
        for (place, name) in slots {
            if place.start >= from {
                text += &format!("{}{{{name}}}", self.typed(from..place.start));
                from = place.end;
            }
        }
        text + self.typed(from..self.folded.len())
    }
}

/// Words of three letters or more, and pairs of Chinese characters.
pub fn stems(text: &str) -> BTreeSet<String> {
    let text = fold(text).replace('-', "");
    let words = text.split(|c: char| !c.is_alphanumeric() || is_han(c)).filter(|word| word.len() > 2);
    let letters: Vec<_> = text.chars().collect();
    let pairs = letters.windows(2).filter(|pair| pair.iter().all(|c| is_han(*c))).map(String::from_iter);
    words.map(String::from).chain(pairs).filter(|stem| !COMMON.contains(&&**stem)).collect()
}
