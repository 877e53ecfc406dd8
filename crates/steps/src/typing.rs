//! Checks that a field holds what was typed, since fields drop, cut and replace text without a word.

use crate::{Lease, StepError, target::Target};
use std::{sync::Arc, time::Duration};
use tapline_base::{
    Pattern, cards,
    text::{cut, fold},
    words,
};
use tapline_phone::Action;
use tapline_screen::{Element, Screen};

/// A field may show its text a little after the screen has settled.
const LATE_TEXT: Duration = Duration::from_millis(300);
const SHOWN_CHARS: usize = 200;
const LONGEST_COUNTRY_CODE: usize = 3;

static PLAIN_AMOUNT: Pattern = Pattern::new(r"^-?(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?$");
/// One number, with perhaps a currency or unit on either side.
static SHOWN_AMOUNT: Pattern = Pattern::new(r"^[^0-9]{0,4}[0-9][0-9,.']*[^0-9]{0,4}$");
static PHONE_OR_DATE: Pattern = Pattern::new(r"^\+?[0-9()/.:-]+$");

impl Lease {
    /// Types once more if the field holds something else, and then refuses. Returns the screen.
    pub(crate) async fn confirm_typed(
        &mut self,
        text: &str,
        target: Option<&Target>,
        after: Arc<Screen>,
    ) -> Result<Arc<Screen>, StepError> {
        if wrong_field(text, target, &after).is_none() {
            return Ok(after);
        }
        self.clock().sleep(LATE_TEXT).await;
        let _undisturbed = self.executor.undisturbed();
        let later = self.screen().await?;
        let Some(field) = wrong_field(text, target, &later) else { return Ok(later) };
        let again = Action::SetText { field: Target::on(&later, field)?.node(), text: text.to_owned() };
        let last = self.act(&again, &later).await?;
        let Some(field) = wrong_field(text, target, &last) else { return Ok(last) };
        let held = cut(field.value.as_deref().unwrap_or_default(), SHOWN_CHARS);
        Err(StepError::Refused(words!(
            "The field did not take the text, though it was typed twice. It holds {held:?}.",
            "已输入两次，但输入框没有接受这段文字。它现在的内容是 {held:?}。"
        )))
    }
}

/// The field that was typed in, if it can be read and holds something else.
fn wrong_field<'a>(typed: &str, target: Option<&Target>, screen: &'a Screen) -> Option<&'a Element> {
    let field = typed_field(target, screen).filter(|field| !field.password)?;
    let held = field.value.as_deref().unwrap_or_default();
    // A code is spread over one box for each digit.
    let all_fields: String = screen.elements().iter().filter_map(|field| field.value.as_deref()).collect();
    // An address becomes a chip beside its field.
    let is_new_label = target.is_some_and(|target| !target.screen.shows(typed)) && screen.shows(typed);
    let arrived = is_same_text(typed, held) || all_fields == typed || held.is_empty() && is_new_label;
    (!arrived).then_some(field)
}

/// `None` if the field has gone, as when a complete code submits itself.
fn typed_field<'a>(target: Option<&Target>, screen: &'a Screen) -> Option<&'a Element> {
    let Some(before) = target.and_then(|target| target.element.as_ref()) else {
        return screen.focused_field();
    };
    let is_alike = |field: &&Element| {
        field.editable
            && field.package == before.package
            && field.id == before.id
            && field.class == before.class
    };
    // The keyboard may have moved it, and its hint may have gone.
    let focused = screen.focused_field().filter(is_alike);
    let has_same_label = |field: &&Element| field.texts == before.texts;
    let is_in_place = |field: &&Element| field.bounds == before.bounds;
    let alike = || screen.elements().iter().filter(is_alike);
    let unchanged = alike().filter(has_same_label).find(is_in_place);
    focused.filter(has_same_label).or(unchanged).or(focused).or_else(|| alike().find(is_in_place))
}

/// Whether `held` is `typed`, as a field that formats its text would show it.
fn is_same_text(typed: &str, held: &str) -> bool {
    // Every screen is read with its card numbers masked.
    let typed = fold(&cards::mask(typed)).replace(char::is_whitespace, "");
    let held = fold(held).replace(char::is_whitespace, "");
    if typed == held {
        return true;
    }
    // What is masked cannot be checked.
    if held.contains('•') && !typed.contains('•') && could_mask(&typed, &held) {
        return true;
    }
    if PLAIN_AMOUNT.is_match(&typed) && SHOWN_AMOUNT.is_match(&held) && !held.starts_with('+') {
        let wanted = read_amount(&typed.replace(',', "."), '.');
        let mut amounts = ['.', ','].into_iter().filter_map(|point| read_amount(&held, point)).peekable();
        if amounts.peek().is_some() {
            return amounts.any(|amount| Some(amount) == wanted);
        }
    }
    if PHONE_OR_DATE.is_match(&typed) && PHONE_OR_DATE.is_match(&held) {
        let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
        let room = if held.starts_with('+') { LONGEST_COUNTRY_CODE } else { 0 };
        return digits(&held).strip_suffix(&digits(&typed)).is_some_and(|code| code.len() <= room);
    }
    only_adds_punctuation(&typed, &held)
}

/// Whether all that shows between the dots was typed. A list with bullets is not a mask.
fn could_mask(typed: &str, held: &str) -> bool {
    !typed.is_empty() && held.split(|c: char| !c.is_alphanumeric()).all(|shown| typed.contains(shown))
}

/// The number in `shown` if `point` is its decimal mark. Other marks must part groups of digits.
/// It stays text, since a float would lose the last digits of an account's number.
fn read_amount(shown: &str, point: char) -> Option<String> {
    let number = shown.trim_matches(|c: char| !c.is_ascii_digit());
    let (whole, fraction) = number.split_once(point).unwrap_or((number, "0"));
    let groups: Vec<_> = whole.split([',', '.', '\'']).collect();
    if groups.len() > 1 && groups.last()?.len() != 3 || !fraction.chars().all(|c| c.is_ascii_digit()) {
        return None;
    }
    let sign = if shown.contains('-') { "-" } else { "" };
    let whole = groups.concat();
    Some(format!("{sign}{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0')))
}

fn only_adds_punctuation(typed: &str, held: &str) -> bool {
    let mut wanted = typed.chars().peekable();
    let adds_no_letter = held.chars().all(|c| wanted.next_if_eq(&c).is_some() || !c.is_alphanumeric());
    adds_no_letter && wanted.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::is_same_text;

    #[test]
    fn formatting_is_allowed_and_loss_is_not() {
        for (typed, held) in [
            ("5551234567", "(555) 123-4567"),
            ("555-123-4567", "555.123.4567"),
            ("13800138000", "+86 138 0013 8000"),
            ("1250", "$1,250.00"),
            ("1250.5", "1.250,50 €"),
            ("01022027", "01.02.2027"),
            ("4242424242424242", "[card ending 4242]"),
            ("ab12cd", "AB12-CD"),
            ("two\nlines", "two lines"),
            ("7", "07"),
            ("0.50", "0,5"),
            ("open4", "••••4"),
        ] {
            assert!(is_same_text(typed, held), "{typed} {held}");
        }
        for (typed, held) in [
            ("12.5", "125"),
            ("1250", "$12.50"),
            ("-5", "5"),
            ("0123", "123"),
            ("123456789012345678901", "123456789012345678902"),
            ("hello", "• milk • eggs"),
            ("a@b.com", "abcom"),
            ("hello world", "hello"),
            ("hi", "old hi"),
            ("你好 👍", "你好"),
            ("hello", ""),
            ("", "left over"),
        ] {
            assert!(!is_same_text(typed, held), "{typed} {held}");
        }
    }
}
