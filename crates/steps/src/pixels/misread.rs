//! Finds a label that the reader got slightly wrong, but only where a near miss can do no harm.

use crate::policy::{could_be_risky, could_name_a_recipient};
use tapline_base::text::fold;
use tapline_screen::{Element, Screen};

/// Shorter words are too often one letter from another.
const FEWEST_LETTERS: usize = 8;

/// The one text from pixels that is `wanted` but for spaces, or for one letter in a long label.
pub fn find_misread<'a>(screen: &'a Screen, wanted: &str) -> Option<&'a Element> {
    let unspaced = |text: &str| fold(text).replace(' ', "");
    let letters = unspaced(wanted);
    let is_near = |element: &&Element| strsim::levenshtein(&unspaced(element.label()), &letters) <= 1;
    let mut near = screen.elements().iter().filter(|element| !element.texts.is_empty()).filter(is_near);
    let only = near.next().filter(|first| first.is_from_pixels() && near.next().is_none())?;
    let read = only.label();
    let has_number = |text: &str| text.contains(char::is_numeric);
    if unspaced(read) == letters && !has_number(wanted) {
        return Some(only);
    }
    let is_harmless = |text: &str| {
        let is_latin = text.chars().all(|c| c < '\u{250}');
        let is_long = text.chars().filter(|c| c.is_alphabetic()).count() >= FEWEST_LETTERS;
        is_latin
            && is_long
            && !has_number(text)
            && !could_be_risky(text)
            && !could_name_a_recipient(screen, only, text)
    };
    (is_harmless(wanted) && is_harmless(read)).then_some(only)
}
