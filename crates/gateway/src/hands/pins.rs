//! Finds what may be the phone's PIN in a message.

use super::syntax::names_a_secret;
use tapline_base::{Pattern, Secret, text::fold};

const PIN_DIGITS: std::ops::RangeInclusive<usize> = 4..=16;
/// A longer message is about something else.
const MESSAGE_CHARS: usize = 60;

/// With the marks of a time, a date or an amount, so that "7:45" and "2027-01-15" are no PINs.
static NUMBER: Pattern = Pattern::new(r"[0-9](?:[ :./-]?[0-9])*");

pub(crate) fn pins_in(said: &str) -> Vec<Secret> {
    if said.chars().count() > MESSAGE_CHARS {
        return Vec::new();
    }
    let said = fold(said);
    let numbers = NUMBER.find_iter(&said).map(|number| number.as_str().replace(' ', ""));
    let is_pin = |number: &String| {
        PIN_DIGITS.contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit())
    };
    numbers.filter(is_pin).map(Secret::from).collect()
}

/// The PIN of a message that is plainly meant as one, such as "secret2580" or "secret: 2580 thanks".
pub(crate) fn pin_meant(said: &str) -> Option<Secret> {
    let [pin] = <[Secret; 1]>::try_from(pins_in(said)).ok()?;
    names_a_secret(said).then_some(pin)
}
