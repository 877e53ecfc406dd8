//! A request with slots, such as `text "{text}" to {name}`, and the requests that fit it whole.

pub mod keywords;
mod phrase;

pub use phrase::{Phrase, stems};

use crate::plain_words::{strip_politeness, unquoted};
use phrase::MAX_CHARS;
use std::{fmt, ops::Range};
use tapline_base::{Pattern, Words, words};

const MAX_SLOTS: usize = 6;
/// A request that fits in more ways than this is ambiguous without a further look.
const MAX_WAYS: usize = 16;

/// A slot in a step, also as a Chinese keyboard types it.
static SLOT: Pattern = Pattern::new(r"[{｛] *([^\x00-\x2f:-@\[-^`{-\x7f｛｝]+) *[}｝]");

pub type Slots = Vec<SlotValue>;

#[derive(Clone, Debug, PartialEq)]
pub struct SlotValue {
    pub name: String,
    pub text: String,
    pub source: Source,
}

/// How a request gives a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// In quotes, in figures, or after a word such as "called".
    Literal,
    /// As all that follows "find", which does not say where to look: "find pizza", "find Mom".
    Sought,
    /// Bare words, which may name a thing instead of being a text: "send flowers to Mom".
    Bare,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Wording(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Fixed(String),
    /// `known` are bare words that a model has taken for the text itself.
    Slot {
        name: String,
        known: Option<String>,
    },
}

impl Wording {
    pub fn read(text: &str) -> Result<Self, Words> {
        let folded = Phrase::new(strip_politeness(unquoted(text).unwrap_or(text))).folded;
        let (mut pieces, mut rest) = (Vec::new(), &*folded);
        while let Some((before, (slot, after))) =
            rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
        {
            let (name, known) =
                slot.split_once('=').map_or((slot, None), |(name, known)| (name, Some(known)));
            let known = known.map(|known| known.trim().to_owned());
            pieces.extend([Piece::Fixed(before.into()), Piece::Slot { name: name.trim().into(), known }]);
            rest = after;
        }
        pieces.push(Piece::Fixed(rest.into()));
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
        self.0
            .iter()
            .filter_map(|piece| if let Piece::Slot { name, .. } = piece { Some(&**name) } else { None })
    }

    /// Whether the two differ at most in what their slots are called.
    pub fn reads_like(&self, other: &Self) -> bool {
        let alike = |pair: (&Piece, &Piece)| match pair {
            (Piece::Slot { known, .. }, Piece::Slot { known: other, .. }) => known == other,
            (piece, other) => piece == other,
        };
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(alike)
    }

    fn fixed_texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| if let Piece::Fixed(text) = piece { Some(&**text) } else { None })
    }

    pub fn fixed_words(&self) -> String {
        self.fixed_texts().collect::<Vec<_>>().join(" ")
    }

    /// How much of a request it spells out.
    pub fn weight(&self) -> usize {
        self.fixed_texts().flat_map(str::chars).filter(|c| c.is_alphanumeric()).count()
    }

    /// The slots' values, if the whole request fits, and in only one way.
    pub fn fit(&self, request: &Phrase) -> Option<Slots> {
        // Nearly every wording is ruled out here, before any value is weighed.
        if self.fixed_texts().any(|text| !request.folded.contains(text)) {
            return None;
        }
        let mut ways = Vec::new();
        fit(&self.0, request, 0, &mut Slots::new(), &mut ways);
        let literals = |slots: &Slots| slots.iter().filter(|slot| slot.source == Source::Literal).count();
        let most = ways.iter().map(literals).max().filter(|_| ways.len() < MAX_WAYS)?;
        ways.retain(|slots| literals(slots) == most);
        ways.pop().filter(|_| ways.is_empty())
    }

    /// The seconds in the unit that follows a slot, if one does.
    pub fn unit_after(&self, slot: &str) -> Option<u32> {
        let mut pieces =
            self.0.iter().skip_while(|piece| !matches!(piece, Piece::Slot { name, .. } if name == slot));
        let Piece::Fixed(after) = pieces.nth(1)? else { return None };
        let word = after.split([' ', '-', ',']).find(|word| !word.is_empty())?;
        // In Chinese, no space ends the unit.
        let starts = word.char_indices().filter(|(_, c)| !c.is_ascii()).map(|(at, _)| &word[..at]);
        starts.chain([word]).find_map(|unit| tapline_times::seconds_of(&format!("1 {unit}")))
    }

    pub fn ends_in_slot(&self) -> bool {
        self.0.last() == Some(&Piece::Fixed(String::new()))
    }
}

fn fit(pieces: &[Piece], request: &Phrase, from: usize, slots: &mut Slots, ways: &mut Vec<Slots>) {
    let rest = &request.folded[from..];
    match pieces {
        [] if rest.is_empty() => ways.push(slots.clone()),
        [Piece::Fixed(text), more @ ..] if rest.starts_with(text) => {
            fit(more, request, from + text.len(), slots, ways);
        }
        [Piece::Slot { name, known }, more @ ..] if request.parts_at(from) => {
            let opens_quote = request.folded[..from].ends_with('"') || rest.starts_with('"');
            let longest = if opens_quote || known.is_some() { MAX_CHARS } else { keywords::VALUE_CHARS };
            let ends = rest.char_indices().map(|(at, c)| from + at + c.len_utf8());
            for end in ends.take(longest).filter(|end| request.parts_at(*end)) {
                let is_known = known.as_deref() == Some(&request.folded[from..end]);
                if ways.len() < MAX_WAYS
                    && let Some(value) = SlotValue::read(name, request, from..end, is_known)
                {
                    slots.push(value);
                    fit(more, request, end, slots, ways);
                    slots.pop();
                }
            }
        }
        _ => {}
    }
}

impl SlotValue {
    /// This part of a request, if it can only be meant as the slot's value.
    pub fn read(name: &str, request: &Phrase, place: Range<usize>, is_known: bool) -> Option<Self> {
        let typed = request.typed(place.clone());
        let value = |text: &str, source| Some(Self { name: name.into(), text: text.into(), source });
        let quotation = unquoted(typed).or(request.is_quoted(&place).then_some(typed));
        let folded = &request.folded[place.clone()];
        match (keywords::kind_of_slot(name), quotation) {
            ("text", Some(inside)) if keywords::is_quotation(inside) => value(inside, Source::Literal),
            ("text", None) if is_known => value(typed, Source::Literal),
            ("text", None) if keywords::are_plain_words(typed) => {
                let before = &request.folded[..place.start];
                match keywords::announces_a_text(before) {
                    true if place.end == request.folded.len()
                        && keywords::is_among(before, keywords::SEEKING) =>
                    {
                        value(typed, Source::Sought)
                    }
                    true => value(typed, Source::Literal),
                    false => value(typed, Source::Bare),
                }
            }
            ("text", _) => None,
            (kind, Some(inside)) if keywords::kind_of(inside) == kind => value(inside, Source::Literal),
            (kind, None) if keywords::kind_of(typed) == kind && typed.is_ascii() => {
                value(typed, Source::Literal)
            }
            (kind, None) if keywords::kind_of(folded) == kind => value(folded, Source::Literal),
            _ => None,
        }
    }
}

impl fmt::Display for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Fixed(text) => f.write_str(text),
            Piece::Slot { name, .. } => write!(f, "{{{name}}}"),
        })
    }
}

/// The names of the slots in a step's text, each with its place.
pub fn slots_in(text: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    let found = SLOT.captures_iter(text).filter_map(|found| found.get(1).zip(found.get(0)));
    found.map(|(name, whole)| (Phrase::new(name.as_str()).folded, whole.range()))
}

pub fn outside_slots(text: &str) -> impl Iterator<Item = &str> {
    text.split(['{', '}']).step_by(2)
}

/// In one pass, so that a value which looks like a slot stays text.
pub fn fill(text: &str, slots: &Slots) -> String {
    let (mut filled, mut from) = (String::new(), 0);
    for (name, place) in slots_in(text) {
        if let Some(value) = slots.iter().find(|slot| slot.name == name) {
            filled += &text[from..place.start];
            filled += &value.text;
            from = place.end;
        }
    }
    filled + &text[from..]
}
