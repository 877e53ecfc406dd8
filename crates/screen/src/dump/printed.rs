//! Makes XML of what `uiautomator` really prints.

use std::borrow::Cow;

/// Some phones print warnings first, and a dump to the terminal ends with "UI hierchary dumped to".
pub fn without_messages(printed: &str) -> &str {
    let start =
        ["<?xml", "<!", "<displays", "<hierarchy"].iter().filter_map(|start| printed.find(start)).min();
    let end = ["</displays>", "</hierarchy>"].iter().find_map(|end| Some(printed.rfind(end)? + end.len()));
    match (start, end) {
        (Some(start), Some(end)) if start < end => &printed[start..end],
        _ => printed.trim(),
    }
}

/// A screen's text may hold what XML forbids, raw or as a reference: control characters, and emoji
/// written as their two UTF-16 halves.
pub fn with_legal_characters(xml: &str) -> Cow<'_, str> {
    if !xml.contains("&#") && xml.chars().all(is_legal) {
        return xml.into();
    }
    let mut legal = String::with_capacity(xml.len());
    let mut rest = xml;
    while let Some(letter) = rest.chars().next() {
        let Some((code, after)) = reference(rest) else {
            legal.push(if is_legal(letter) { letter } else { ' ' });
            rest = &rest[letter.len_utf8()..];
            continue;
        };
        if char::from_u32(code).is_some_and(is_legal) {
            legal.push_str(&rest[..rest.len() - after.len()]);
            rest = after;
        } else if let Some((joined, after)) = surrogate_pair(code, after) {
            legal.push(joined);
            rest = after;
        } else {
            legal.push(' ');
            rest = after;
        }
    }
    legal.into()
}

fn is_legal(letter: char) -> bool {
    !matches!(letter, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}')
}

/// The number in the `&#10;` or `&#xA;` that starts `text`, and what follows it.
fn reference(text: &str) -> Option<(u32, &str)> {
    let body = text.strip_prefix("&#")?;
    let (digits, radix) = body.strip_prefix('x').map_or((body, 10), |digits| (digits, 16));
    let after = digits.trim_start_matches(|c: char| c.is_digit(radix));
    let code = u32::from_str_radix(&digits[..digits.len() - after.len()], radix).ok()?;
    Some((code, after.strip_prefix(';')?))
}

fn surrogate_pair(high: u32, rest: &str) -> Option<(char, &str)> {
    let (low, after) = reference(rest).filter(|_| (0xd800..0xdc00).contains(&high))?;
    let joined = char::decode_utf16([high as u16, u16::try_from(low).ok()?]).next()?.ok()?;
    Some((joined, after))
}
