//! Naming a field that the tree does not know, by the text that it shows.

use crate::target::selected;
use tapline_base::Pattern;
use tapline_screen::{Element, Screen, Selector};

static PASSWORD: Pattern = Pattern::new(r"(?i)pass(?:word|code|phrase)|\bpin\b|\bcv[vc]\b|密码|口令|安全码");

/// The text from pixels that has this label, for a step that names no field of the tree.
pub fn named_text<'a>(screen: &'a Screen, label: &str) -> Option<&'a Element> {
    selected(screen, &Selector::Text(label.to_owned())).ok().filter(|element| element.is_from_pixels())
}

pub fn is_for_a_password(element: &Element) -> bool {
    element.password || element.is_from_pixels() && PASSWORD.is_match(element.label())
}
