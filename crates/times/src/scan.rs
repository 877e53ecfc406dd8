//! Reads English and Chinese word by word, and leaves the rest exactly as it was typed.

use tapline_base::text::{fold, is_invisible};

const NUMBER_WORDS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const HAN_DIGITS: [&str; 10] = ["零", "一", "二|两", "三", "四", "五", "六", "七", "八", "九"];
const PAUSES: &str = ",，:：;；、.。!！";

#[derive(Clone, Copy)]
pub(super) struct Scan<'a>(&'a str);

/// One character as [`fold`] has it.
fn folded(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { fold(&c.to_string()).chars().next().unwrap_or(c) }
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text)
    }

    pub fn rest(&self) -> &'a str {
        self.0.trim_start_matches(|c: char| c.is_whitespace() || is_invisible(c))
    }

    /// Moves on only if `read` finds what it looks for.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// Takes the first of these `|`-separated phrases that comes next.
    pub fn has(&mut self, phrases: &str) -> bool {
        self.need(phrases).is_some()
    }

    /// The same, but takes nothing.
    pub fn is_next(mut self, phrases: &str) -> bool {
        self.has(phrases)
    }

    /// [`has`](Scan::has), for use with `?`.
    pub fn need(&mut self, phrases: &str) -> Option<()> {
        let mut phrases = phrases.split('|');
        phrases.find_map(|phrase| self.attempt(|scan| phrase.split(' ').try_for_each(|word| scan.word(word))))
    }

    /// The value beside the first phrase that comes next.
    pub fn pick<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(phrases, _)| self.has(phrases)).map(|(_, value)| *value)
    }

    /// The index of the first of these that comes next.
    pub fn position(&mut self, list: &[&str]) -> Option<i8> {
        list.iter().position(|phrases| self.has(phrases))?.try_into().ok()
    }

    fn word(&mut self, word: &str) -> Option<()> {
        let mut chars = self.rest().chars();
        word.chars()
            .try_for_each(|wanted| (folded(chars.next()?) == wanted.to_ascii_lowercase()).then_some(()))?;
        let goes_on = word.ends_with(|c: char| c.is_ascii_alphabetic())
            && chars.clone().next().is_some_and(|c| folded(c).is_ascii_alphabetic());
        (!goes_on).then(|| self.0 = chars.as_str())
    }

    /// Up to four digits, and how many there were.
    pub fn digits(&mut self) -> Option<(i16, usize)> {
        let rest = self.rest();
        let end = rest.find(|c| !folded(c).is_ascii_digit()).unwrap_or(rest.len());
        let digits = Some(fold(&rest[..end])).filter(|digits| digits.len() <= 4)?;
        let number = digits.parse().ok()?;
        self.0 = &rest[end..];
        Some((number, digits.len()))
    }

    pub fn exact_digits(&mut self, count: usize) -> Option<i16> {
        let (number, found) = self.digits()?;
        (found == count).then_some(number)
    }

    pub fn number(&mut self) -> Option<i16> {
        if let Some((number, _)) = self.digits() {
            return Some(number);
        }
        self.position(&NUMBER_WORDS).map(|index| i16::from(index) + 1).or_else(|| self.han_number())
    }

    fn han_number(&mut self) -> Option<i16> {
        let digit = |scan: &mut Self| scan.position(&HAN_DIGITS).map(i16::from);
        match (digit(self), self.has("十")) {
            (tens, true) => Some(10 * tens.unwrap_or(1) + digit(self).unwrap_or(0)),
            (Some(0), false) => digit(self).or(Some(0)),
            (ones, false) => ones,
        }
    }

    /// A quotation, or else the text up to a comma, one of `ends`, or the end.
    pub fn name(&mut self, ends: &str) -> Option<&'a str> {
        let rest = self.rest();
        for (open, close) in [('"', '"'), ('“', '”'), ('「', '」'), ('\'', '\''), ('‘', '’')] {
            if let Some((inside, after)) = rest.strip_prefix(open).and_then(|rest| rest.split_once(close)) {
                self.0 = after;
                return Some(inside.trim()).filter(|name| !name.is_empty());
            }
        }
        let stops = |&at: &usize| {
            let (before, after) = rest.split_at(at);
            let is_letter = |c: char| c.is_ascii_alphabetic();
            let in_a_word = before.ends_with(is_letter) && after.starts_with(is_letter);
            // `has` skips a gap, and would do so anew from each place in a long one.
            let in_a_gap = after.starts_with(|c: char| c.is_whitespace() || is_invisible(c));
            after.starts_with([',', '，']) || (!in_a_word && !in_a_gap && Self(after).has(ends))
        };
        let end = rest.char_indices().map(|(at, _)| at).find(stops).unwrap_or(rest.len());
        self.0 = &rest[end..];
        Some(rest[..end].trim()).filter(|name| !name.is_empty())
    }

    pub fn skip_pauses(&mut self) {
        self.0 = self.0.trim_start_matches(|c: char| c.is_whitespace() || PAUSES.contains(c));
    }

    pub fn skip_politeness(&mut self) {
        while self.has("please|pls|could you|can you|请你|请帮我|麻烦|帮我") {
            self.skip_pauses();
        }
    }

    /// Whether only punctuation or thanks are left.
    pub fn is_done(mut self) -> bool {
        self.skip_pauses();
        self.has("please|thanks|吧|谢谢");
        self.skip_pauses();
        self.rest().is_empty()
    }
}
