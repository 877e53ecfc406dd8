//! A request with slots, such as `text "{text}" to {name}`, and the requests that fit it whole.

pub mod keywords;

use crate::phrase::{strip_politeness, unquoted};
use std::{fmt, ops::Range};
use tapline_base::{
    Words,
    text::{fold, is_han},
    words,
};

/// Longer orders are neither learned nor matched.
const MAX_CHARS: usize = 500;
const MAX_SLOTS: usize = 6;

/// Names and their values.
pub type Slots = Vec<(String, String)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Wording(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Literal(String),
    Slot(String),
}

/// A text in the form that is compared, with the way back to how it was typed.
pub struct Phrase<'a> {
    typed: &'a str,
    pub folded: String,
    /// For each byte of `folded` and for its end, the place in `typed`.
    origins: Vec<usize>,
}

impl<'a> Phrase<'a> {
    pub fn new(typed: &'a str) -> Self {
        let (mut folded, mut origins) = (String::new(), Vec::new());
        for (at, letter) in typed.char_indices() {
            match letter {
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
    fn parts_at(&self, at: usize) -> bool {
        let (before, after) = self.folded.split_at(at);
        let (mut before, mut after) = (before.chars().rev(), after.chars());
        let in_word = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && !is_han(c));
        let joins = |c: Option<char>| c.is_some_and(|c| ":.-'".contains(c));
        let (left, right) = (before.next(), after.next());
        let runs_on = in_word(left) && (in_word(right) || joins(right) && in_word(after.next()));
        !(runs_on || in_word(right) && joins(left) && in_word(before.next()))
    }

    /// As typed, with a slot in each of these places. They must not overlap.
    pub fn with_slots(&self, mut slots: Vec<(Range<usize>, &str)>) -> String {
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

impl Wording {
    pub fn read(text: &str) -> Result<Self, Words> {
        let folded = Phrase::new(strip_politeness(unquoted(text).unwrap_or(text))).folded;
        let (mut pieces, mut rest) = (Vec::new(), &*folded);
        while let Some((before, (name, after))) =
            rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
        {
            pieces.extend([Piece::Literal(before.into()), Piece::Slot(name.into())]);
            rest = after;
        }
        pieces.push(Piece::Literal(rest.into()));
        let wording = Self(pieces);
        let names: Vec<_> = wording.slots().collect();
        let distinct =
            names.iter().enumerate().all(|(at, name)| !name.is_empty() && !names[..at].contains(name));
        if wording.weight() < 2 || names.len() > MAX_SLOTS || !distinct {
            return Err(words!(
                "Write a request with words of its own and up to {MAX_SLOTS} different slots: #when search the shop for {{text}}",
                "请写出含固定文字的请求，最多带 {MAX_SLOTS} 个不同的空位：#when 在商城搜索{{text}}"
            ));
        }
        Ok(wording)
    }

    pub fn slots(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| if let Piece::Slot(name) = piece { Some(&**name) } else { None })
    }

    /// How much of a request it spells out.
    pub fn weight(&self) -> usize {
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
        self.0.iter().map(|piece| if let Piece::Literal(text) = piece { letters(text) } else { 0 }).sum()
    }

    /// The slots' values, if the whole request fits, and in only one way.
    pub fn fit(&self, request: &Phrase) -> Option<Slots> {
        // Nearly every wording is ruled out here, before any value is weighed.
        if self.0.iter().any(|piece| matches!(piece, Piece::Literal(text) if !request.folded.contains(text)))
        {
            return None;
        }
        let mut ways = Vec::new();
        fit(&self.0, request, 0, &mut Slots::new(), &mut ways);
        ways.pop().filter(|_| ways.is_empty())
    }

    pub fn ends_in_slot(&self) -> bool {
        self.0.last() == Some(&Piece::Literal(String::new()))
    }
}

fn fit(pieces: &[Piece], request: &Phrase, from: usize, slots: &mut Slots, ways: &mut Vec<Slots>) {
    let rest = &request.folded[from..];
    match pieces {
        [] if rest.is_empty() => ways.push(slots.clone()),
        [Piece::Literal(text), more @ ..] if rest.starts_with(text) => {
            fit(more, request, from + text.len(), slots, ways);
        }
        [Piece::Slot(name), more @ ..] if request.parts_at(from) => {
            let opens_quote = request.folded[..from].ends_with('"');
            let ends = rest.char_indices().map(|(at, c)| from + at + c.len_utf8());
            let longest =
                if opens_quote || rest.starts_with('"') { MAX_CHARS } else { keywords::VALUE_CHARS };
            for end in ends.take(longest).filter(|end| request.parts_at(*end)) {
                let typed = request.typed(from..end);
                let (value, quoted) = match unquoted(typed) {
                    Some(inside) => (inside, true),
                    None => (typed, request.is_quoted(&(from..end))),
                };
                if ways.len() < 2 && keywords::is_value(name, value, quoted) {
                    slots.push((name.clone(), value.into()));
                    fit(more, request, end, slots, ways);
                    slots.pop();
                }
            }
        }
        _ => {}
    }
}

impl fmt::Display for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Literal(text) => f.write_str(text),
            Piece::Slot(name) => write!(f, "{{{name}}}"),
        })
    }
}

/// In one pass, so that a value which looks like a slot stays text.
pub fn fill(text: &str, slots: &Slots) -> String {
    let mut parts = text.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |filled, part| {
        let slot = part.split_once('}').and_then(|(name, rest)| {
            let (_, value) = slots.iter().find(|(known, _)| *known == fold(name))?;
            Some(format!("{value}{rest}"))
        });
        filled + &slot.unwrap_or_else(|| format!("{{{part}"))
    })
}
