//! Finds payment card numbers in text, however they are spaced.

use crate::Pattern;
use std::{borrow::Cow, ops::Range};

/// How a masked number begins. Its last four digits follow, as on a receipt.
pub const MASK_START: &str = "[card ending ";
const DIGITS: std::ops::RangeInclusive<usize> = 13..=19;
const LONGEST_GAP: usize = 3;

/// The first digits and lengths that card networks use.
static ISSUED: Pattern =
    Pattern::new(r"^(?:4\d{12}|3[068]\d{12}|3[47]\d{13}|(?:2[2-7]|35|[4-6]\d|8[12])\d{14}|62\d{15,17})$");

pub(crate) struct Candidate {
    pub place: Range<usize>,
    digits: String,
    in_groups: bool,
}

/// `text` with only the last four digits of each card number. Order numbers and IMEIs can pass a
/// card's checksum too, so one that no network issues stays, unless it is grouped like a card.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut cards = candidates(text);
    cards.retain(|card| ISSUED.is_match(&card.digits) || card.in_groups && card.digits.len() >= 16);
    replace(text, &cards, |card| format!("{MASK_START}{}]", &card.digits[card.digits.len() - 4..]))
}

pub(crate) fn replace<'a>(
    text: &'a str,
    cards: &[Candidate],
    mask: impl Fn(&Candidate) -> String,
) -> Cow<'a, str> {
    if cards.is_empty() {
        return text.into();
    }
    let mut masked = String::new();
    let mut copied = 0;
    for card in cards {
        masked += &text[copied..card.place.start];
        masked += &mask(card);
        copied = card.place.end;
    }
    (masked + &text[copied..]).into()
}

/// Every number of a card's length that passes the Luhn check.
pub(crate) fn candidates(text: &str) -> Vec<Candidate> {
    let groups = digit_groups(text);
    let mut found = Vec::new();
    let mut rest = &groups[..];
    while !rest.is_empty() {
        // An expiry date may follow with only a space between, so each length is tried.
        let mut counts = (1..=rest.len().min(*DIGITS.end())).rev();
        let longest = counts.find_map(|count| Some((count, candidate(text, &rest[..count])?)));
        rest = &rest[longest.as_ref().map_or(1, |(count, _)| *count)..];
        found.extend(longest.map(|(_, card)| card));
    }
    found
}

struct Group {
    place: Range<usize>,
    digits: String,
}

fn digit_groups(text: &str) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (at, c) in text.char_indices() {
        let digit = match c {
            '0'..='9' => c,
            '０'..='９' => char::from(b'0' + (c as u32 - '０' as u32) as u8),
            _ => continue,
        };
        let end = at + c.len_utf8();
        match groups.last_mut() {
            Some(group) if group.place.end == at => {
                group.place.end = end;
                group.digits.push(digit);
            }
            _ => groups.push(Group { place: at..end, digits: digit.into() }),
        }
    }
    groups
}

fn candidate(text: &str, groups: &[Group]) -> Option<Candidate> {
    let (last, leading) = groups.split_last()?;
    let first = groups.first()?;
    let length: usize = groups.iter().map(|group| group.digits.len()).sum();
    if !DIGITS.contains(&length) || !first.digits.starts_with(['2', '3', '4', '5', '6', '8']) {
        return None;
    }
    // Dates and lists of small numbers have uneven groups, or a line each.
    let gaps = || groups.windows(2).map(|pair| &text[pair[0].place.end..pair[1].place.start]);
    let long_groups = leading.iter().all(|group| group.digits.len() >= 4);
    let even_groups = leading.iter().all(|group| group.digits.len() == first.digits.len());
    let one_line = gaps().all(|gap| !gap.contains('\n'));
    let is_fraction = leading.len() == 1 && gaps().all(|gap| gap == ".");
    if !gaps().all(is_spacing) || is_fraction || !(long_groups || even_groups && one_line) {
        return None;
    }
    let digits: String = groups.iter().map(|group| group.digits.as_str()).collect();
    let in_groups = first.digits.len() == 4 && groups.len() > 2 && !digits.starts_with("20");
    passes_luhn(&digits).then_some(Candidate { place: first.place.start..last.place.end, digits, in_groups })
}

fn is_spacing(gap: &str) -> bool {
    let spaces = |c: char| c.is_whitespace() || crate::text::is_invisible(c) || "-‐‑‒–—－._/·•".contains(c);
    gap.chars().nth(LONGEST_GAP).is_none() && gap.chars().all(spaces)
}

fn passes_luhn(digits: &str) -> bool {
    let from_the_end = digits.bytes().rev().map(|digit| u32::from(digit - b'0')).enumerate();
    let weighted = from_the_end
        .map(|(place, digit)| if place % 2 == 1 { digit * 2 / 10 + digit * 2 % 10 } else { digit });
    weighted.sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_is_found_however_it_is_spaced() {
        for gap in ["", " ", "  ", "-", " - ", ".", "\u{a0}", "\u{2009}", "–", "\u{3000}", "\n", "\t"] {
            let number = ["4111", "1111", "1111", "1111"].join(gap);
            assert_eq!(mask(&format!("卡号{number} 12/27")), "卡号[card ending 1111] 12/27", "{gap:?}");
        }
        assert_eq!(mask("3782 822463 10005"), "[card ending 0005]");
        assert_eq!(mask("5 5 5 5 5 5 5 5 5 5 5 5 4 4 4 4"), "[card ending 4444]");
        assert_eq!(mask("７ ４２４２４２４２４２４２４２４２"), "７ [card ending 4242]");
    }

    #[test]
    fn other_long_numbers_stay() {
        for text in [
            "IMEI 356938035643809",
            "Order 3920184756102938473",
            "4111 1111 1111 1112",
            "2024 2025 2026 2027 2028 2029",
            "4.111111111111111",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
