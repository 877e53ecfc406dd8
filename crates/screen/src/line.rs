//! How an element is written. Square brackets and `|` are ours alone: a screen's own are replaced,
//! as are its line breaks, so no app can forge a line or a state.

use crate::{
    Element, Node, Rect,
    element::{Role, Sender},
};
use tapline_base::text::is_invisible;

/// All that a model needs to be told of the format.
pub const LEGEND: &str = "Each screen line is an element: its number, its texts split by |, then its [kind or state]; \
                          a [field] is followed by its content, and … marks cut text.";

/// A long text keeps its beginning and its end, where apps put an age, a count or a price.
const HEAD_CHARACTERS: usize = 90;
const TAIL_CHARACTERS: usize = 45;
const MAX_CHARACTERS: usize = HEAD_CHARACTERS + TAIL_CHARACTERS + 2;

pub fn line(element: &Element, node: &Node, area: Rect) -> String {
    let mut line = texts(element);
    let value = element.value.as_deref().map(shown).unwrap_or_default();
    let name = match element.role {
        Role::Control if line.is_empty() => id(element)
            .or_else(|| value.is_empty().then(|| describe_position(element.bounds, area).to_owned())),
        _ => None,
    };
    let more = node.more.filter(|_| element.role == Role::List);
    let states = [
        (more == Some(true), "more"),
        (more == Some(false), "end"),
        (element.checked == Some(true), "on"),
        (element.checked == Some(false), "off"),
        (element.selected && element.checked.is_none(), "selected"),
        (element.focused && element.role != Role::List, "focused"),
        (element.sender == Some(Sender::Owner), "sent"),
        (element.sender == Some(Sender::Other), "received"),
        (element.disabled, "disabled"),
        (element.covered, "covered"),
    ];
    let states = states.into_iter().filter_map(|(holds, word)| holds.then_some(word));
    let marks: Vec<&str> =
        kind(element, node, line.is_empty()).into_iter().chain(name.as_deref()).chain(states).collect();
    if !marks.is_empty() {
        line.extend([if line.is_empty() { "[" } else { " [" }, &marks.join(" "), "]"]);
    }
    if !value.is_empty() {
        line.extend([" ", &value]);
    }
    line
}

/// Without those that another already says.
fn texts(element: &Element) -> String {
    let mut kept: Vec<(String, String)> = Vec::new();
    for text in element.texts.iter().map(|text| shown(text)) {
        let lower = if element.texts.len() > 1 { text.to_ascii_lowercase() } else { String::new() };
        if kept.iter().any(|(_, other)| says(other, &lower)) {
            continue;
        }
        // A title stays, though its summary mention it: "Apps | Recent apps".
        let title = kept.first().map(|(_, title)| title.clone()).filter(|title| !lower.starts_with(title));
        let repeats = |other: &String| says(&lower, other) && Some(other) != title.as_ref();
        let at = kept.iter().position(|(_, other)| repeats(other)).unwrap_or(kept.len());
        kept.retain(|(_, other)| !repeats(other));
        kept.insert(at, (text, lower));
    }
    let mut texts = kept.into_iter().map(|(text, _)| text);
    // On a keypad or a calendar, `4 1` would leave in doubt which is the element's number.
    let first = texts.next().map(|text| {
        if text.bytes().all(|byte| byte.is_ascii_digit()) { format!("\"{text}\"") } else { text }
    });
    texts.fold(first.unwrap_or_default(), |line, text| line + " | " + &text)
}

fn kind(element: &Element, node: &Node, unnamed: bool) -> Option<&'static str> {
    let is_list = element.role == Role::List;
    let kinds = [
        (element.password && !node.text.is_empty(), "password filled"),
        (element.password, "password"),
        (element.editable, "field"),
        (node.is_slider(), "slider"),
        (node.is_spinner(), "loading"),
        (node.is_progress(), "progress"),
        (is_list && scrolls_sideways(node), "scroll sideways"),
        (is_list, "scroll"),
        (unnamed && node.is_web_view(), "web page"),
        (element.is_drawing, "drawing"),
        (unnamed && element.checked.is_some(), "switch"),
        (unnamed, "button"),
    ];
    kinds.into_iter().find_map(|(holds, kind)| holds.then_some(kind))
}

fn scrolls_sideways(node: &Node) -> bool {
    let in_a_row = |pair: &[Node]| {
        pair[0].bounds.top == pair[1].bounds.top && pair[0].bounds.left != pair[1].bounds.left
    };
    let is_strip = node.bounds.height() < node.bounds.width() / 2;
    node.class.ends_with("HorizontalScrollView")
        || node.class.ends_with(".ViewPager")
        || (is_strip && node.children.len() > 1 && node.children.windows(2).all(in_a_row))
}

/// Only an id that a person could have written: not one that a compiler or a web page made up.
fn id(element: &Element) -> Option<String> {
    let id = element.short_id();
    let plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    let meant = (2..=48).contains(&id.len()) && id.bytes().filter(u8::is_ascii_digit).count() < 3;
    (plain && meant && !id.contains("obfuscated")).then(|| format!("#{id}"))
}

fn describe_position(bounds: Rect, area: Rect) -> &'static str {
    const NAMES: [[&str; 3]; 3] = [
        ["top left", "top", "top right"],
        ["left", "middle", "right"],
        ["bottom left", "bottom", "bottom right"],
    ];
    let part = |at: i32, whole: i32| usize::from(at > whole / 4) + usize::from(at > whole - whole / 4);
    NAMES[part(bounds.centre().y, area.bottom)][part(bounds.centre().x, area.right)]
}

fn shown(text: &str) -> String {
    let plain = sanitised(text, MAX_CHARACTERS + 1);
    if plain.chars().count() <= MAX_CHARACTERS {
        return plain;
    }
    let head = String::from_iter(plain.chars().take(HEAD_CHARACTERS));
    let text = text.trim_end();
    let start = text.char_indices().nth_back(TAIL_CHARACTERS - 1).map_or(0, |(at, _)| at);
    // Half a word or number would mislead.
    let splits_word = text[..start].ends_with(is_in_word);
    let tail = if splits_word {
        text[start..].trim_start_matches(|c| is_in_word(c) || ".,".contains(c))
    } else {
        &text[start..]
    };
    format!("{}… {}", head.trim_end(), sanitised(tail, TAIL_CHARACTERS)).trim_end().into()
}

/// The text's first `limit` characters or so, on one line and without our own signs.
pub fn sanitised(text: &str, limit: usize) -> String {
    let mut plain = String::with_capacity(text.len().min(limit));
    let (mut count, mut gap) = (0, None);
    for c in text.chars() {
        if count >= limit {
            break;
        }
        if is_gap(c) || is_invisible(c) {
            gap = if is_gap(c) { Some(' ') } else { gap.or(Some('\u{ad}')) };
            continue;
        }
        // An invisible mark within a word may be all that parts two words, so a harmless one stays.
        let in_word = || is_in_word(c) && plain.ends_with(is_in_word);
        if let Some(gap) = gap.take().filter(|gap| count > 0 && (*gap == ' ' || in_word())) {
            plain.push(gap);
            count += 1;
        }
        plain.push(match c {
            '[' | '［' => '(',
            ']' | '］' => ')',
            '|' | '｜' => '/',
            other => other,
        });
        count += 1;
    }
    plain
}

/// Besides space: the stand-in for an inline image, icon fonts' glyphs, and tag characters, which
/// a model can read and a person cannot.
fn is_gap(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{fffc}' | '\u{e000}'..='\u{f8ff}' | '\u{e0000}'..)
}

pub fn is_legible(text: &str) -> bool {
    text.chars().any(|c| !is_gap(c) && !is_invisible(c))
}

/// Chinese and Japanese have no spaces, so there any character may begin or end a word.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{2e80}'..='\u{9fff}')
}

/// Whether `part` is in `whole` as whole words.
pub fn says(whole: &str, part: &str) -> bool {
    let joined = |a: Option<char>, b: Option<char>| a.is_some_and(is_in_word) && b.is_some_and(is_in_word);
    !part.is_empty()
        && part.len() <= whole.len()
        && whole.match_indices(part).any(|(start, _)| {
            !joined(whole[..start].chars().next_back(), part.chars().next())
                && !joined(part.chars().next_back(), whole[start + part.len()..].chars().next())
        })
}
