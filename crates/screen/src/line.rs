//! How an element is written. Square brackets and `|` are ours alone: a screen's own are replaced,
//! as are its line breaks, so no app can forge a line or a state.

use crate::{Element, Node, Rect, element::Role};
use tapline_base::text::{cut, is_invisible};

/// All that a model needs to be told of the format.
pub const LEGEND: &str = "Each screen line is an element: its number, its texts split by |, then its [kind or state]; \
                          a [field] is followed by its content, and … marks cut text.";

const MAX_CHARACTERS: usize = 100;

pub fn line(element: &Element, node: &Node, area: Rect) -> String {
    let mut line = texts(element);
    let marks = marks(element, node, line.is_empty(), area);
    if !marks.is_empty() {
        line += if line.is_empty() { "[" } else { " [" };
        line += &marks;
        line.push(']');
    }
    if let Some(value) = element.value.as_deref().map(shown).filter(|value| !value.is_empty()) {
        line.push(' ');
        line += &value;
    }
    line
}

/// Without those that another already says.
fn texts(element: &Element) -> String {
    if let [only] = &element.texts[..] {
        return shown(only);
    }
    let mut kept: Vec<String> = Vec::new();
    for text in element.texts.iter().map(|text| shown(text)) {
        if kept.iter().any(|other| says(other, &text)) {
            continue;
        }
        let at = kept.iter().position(|other| says(&text, other)).unwrap_or(kept.len());
        kept.retain(|other| !says(&text, other));
        kept.insert(at, text);
    }
    kept.join(" | ")
}

fn marks(element: &Element, node: &Node, unnamed: bool, area: Rect) -> String {
    let kind = match () {
        () if element.password && !node.text.is_empty() => "password filled",
        () if element.password => "password",
        () if element.editable => "field",
        () if element.checked == Some(true) => "on",
        () if element.checked == Some(false) => "off",
        () if node.is_slider() => "slider",
        () if node.is_spinner() => "loading",
        () if node.is_progress() => "progress",
        () if element.role == Role::List => "scroll",
        () if unnamed => "button",
        () => "",
    };
    let name = match () {
        () if !unnamed || element.role != Role::Control => String::new(),
        () => id(element).unwrap_or_else(|| whereabouts(element.bounds, area).to_owned()),
    };
    let states = [
        (element.selected && element.checked.is_none(), "selected"),
        (element.focused && element.role != Role::List, "focused"),
        (element.disabled, "disabled"),
    ];
    let states = states.into_iter().filter_map(|(holds, word)| holds.then_some(word));
    [kind, &name].into_iter().chain(states).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Only an id that a person could have written: not one that a compiler or a web page made up.
fn id(element: &Element) -> Option<String> {
    let id = element.short_id();
    let plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    let meant = (2..=48).contains(&id.len()) && id.bytes().filter(u8::is_ascii_digit).count() < 3;
    (plain && meant && !id.contains("obfuscated")).then(|| format!("#{id}"))
}

fn whereabouts(bounds: Rect, area: Rect) -> &'static str {
    const NAMES: [[&str; 3]; 3] =
        [["top left", "top", "top right"], ["left", "", "right"], ["bottom left", "bottom", "bottom right"]];
    let part = |at: i32, whole: i32| usize::from(at > whole / 4) + usize::from(at > whole - whole / 4);
    NAMES[part(bounds.centre().y, area.bottom)][part(bounds.centre().x, area.right)]
}

fn shown(text: &str) -> String {
    let plain = inert(text, MAX_CHARACTERS + 1);
    if plain.len() <= MAX_CHARACTERS { plain } else { cut(&plain, MAX_CHARACTERS).into_owned() }
}

/// The text's first `limit` characters or so, on one line and without our own signs.
pub fn inert(text: &str, limit: usize) -> String {
    let mut plain = String::with_capacity(text.len().min(limit));
    let (mut count, mut gap) = (0, false);
    for c in text.chars().filter(|c| !is_invisible(*c)) {
        if is_gap(c) {
            gap = count > 0;
            continue;
        }
        if count >= limit {
            break;
        }
        if std::mem::take(&mut gap) {
            plain.push(' ');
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

/// Whether `part` is in `whole` as whole words. Chinese and Japanese have no spaces, so there any
/// character may begin or end one.
pub fn says(whole: &str, part: &str) -> bool {
    let joined = |a: Option<char>, b: Option<char>| {
        [a, b]
            .into_iter()
            .all(|c| c.is_some_and(|c| c.is_alphanumeric() && !matches!(c, '\u{2e80}'..='\u{9fff}')))
    };
    !part.is_empty()
        && part.len() <= whole.len()
        && whole.match_indices(part).any(|(start, _)| {
            !joined(whole[..start].chars().next_back(), part.chars().next())
                && !joined(part.chars().next_back(), whole[start + part.len()..].chars().next())
        })
}
