//! Masks what must not lie in a log, a timeline or an export: card numbers, one-time codes, keys.

use crate::Pattern;
use regex_lite::Captures;

const MASK: &str = "•••";

static CARD: Pattern = Pattern::new(r"\b[2-6]\d{3}(?:[ -]?\d){9,15}\b");
static CODE: Pattern = Pattern::new(r"\b(?:\d{3}[ -]\d{3}|\d{4,8})\b");
static ABOUT_A_CODE: Pattern = Pattern::new(
    r"(?i)\b(?:code|otp|pin|passcode|password|verification|cvv|cvc)\b|验证码|校验码|动态码|密码|口令",
);
static KEY: Pattern = Pattern::new(
    r"\b(?:sk|pk|rk|xox[a-z]|gh[pousr]|glpat|hf)[-_][\w-]{16,}|\bAIza[\w-]{30,}|\bAKIA[A-Z0-9]{16}\b
      |\b\d{6,12}:[\w-]{30,}|\beyJ[\w-]{8,}\.[\w.-]{16,}|\b[\w-]{23,28}\.[\w-]{6,7}\.[\w-]{27,}
      |\b[0-9a-f]{32,}\b|\b[Bb]earer [\w.~+/-]{16,}",
);
static DIGITS_OR_LONG_WORD: Pattern = Pattern::new(r"\d{3}|[\w-]{16}");

pub fn redact(text: &str) -> String {
    if !DIGITS_OR_LONG_WORD.is_match(text) {
        return text.to_owned();
    }
    let text = KEY.replace_all(text, MASK);
    let text =
        CARD.replace_all(&text, |card: &Captures| if is_card(&card[0]) { MASK } else { &card[0] }.to_owned());
    // A screen shows a code on the line below its caption as often as on the same one.
    let mut after_caption = false;
    let lines = text.split_inclusive('\n').map(|line| {
        let captioned = ABOUT_A_CODE.is_match(line);
        let holds_code = std::mem::replace(&mut after_caption, captioned) || captioned;
        if holds_code { CODE.replace_all(line, MASK) } else { line.into() }
    });
    lines.collect()
}

/// The Luhn check, which order and tracking numbers mostly fail.
fn is_card(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|c| c.to_digit(10)).enumerate();
    digits
        .map(|(place, digit)| if place % 2 == 1 { digit * 2 / 10 + digit * 2 % 10 } else { digit })
        .sum::<u32>()
        % 10
        == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_other_numbers_stay() {
        for (text, masked) in [
            ("Visa 4242 4242 4242 4242, thanks", "Visa •••, thanks"),
            ("卡号6222020200112231", "卡号6222020200112231"),
            ("卡号5555555555554444。", "卡号•••。"),
            ("Your code is 482 913.", "Your code is •••."),
            ("【银行】验证码739201，5分钟内有效", "【银行】验证码•••，5分钟内有效"),
            ("3 Verification code\n4 739201\n5 Total 1200", "3 Verification code\n4 •••\n5 Total 1200"),
            ("key=sk-proj-abcdefghijklmnop1234 ok", "key=••• ok"),
            ("/bot/123456789:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw1/x", "/bot/•••/x"),
            ("Order 1182 of 2027, $1999.00", "Order 1182 of 2027, $1999.00"),
        ] {
            assert_eq!(redact(text), masked);
        }
    }
}
