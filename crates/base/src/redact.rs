//! Masks what must not lie in a log, a timeline or an export: card numbers, passwords, one-time codes,
//! keys.

use crate::{Pattern, cards};
use regex_lite::Captures;
use std::borrow::Cow;

pub const MASK: &str = "•••";

/// Whatever [`ABOUT_A_CODE`] or [`STATED_PASSWORD`] matches holds one of these.
const CAPTION_PARTS: [&str; 9] = ["code", "otp", "pin", "pass", "pwd", "verif", "cv", "码", "口令"];

static CODE: Pattern = Pattern::new(r"\b(?:\d{3}[ -]\d{3}|\d{4,8})\b");
static ABOUT_A_CODE: Pattern = Pattern::new(
    r"(?i)\b(?:code|otp|pin|passcode|password|verification|cvv|cvc)\b|验证码|校验码|动态码|密码|口令",
);
static PUBLIC_CODE: Pattern = Pattern::new(
    r"(?i)\b(?:zip|postal|post|area|country|dial(?:l?ing)?|sort|error|status|exit|source|dress|product|item
      |promo|coupon|discount|tax|qr|bar)[ -]code\b",
);
static YEAR: Pattern = Pattern::new(r"^(?:19|20)\d\d$");
/// What stands before or after a number that is a year, and not a PIN that looks like one.
static BEFORE_A_YEAR: Pattern = Pattern::new(
    r"(?i)(?:\b(?:in|of|since|until|from|by|year|expires|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?
      (?: \d\d?,?)?) |© ?|\d[/.-])$",
);
static AFTER_A_YEAR: Pattern = Pattern::new(r"^(?: ?年|[/.-]\d)");
static STATED_PASSWORD: Pattern = Pattern::new(
    r#"(?i)(\b(?:password|passphrase|passcode|passwd|pwd)(?: for [\w@.-]+)?(?: is:? | ?[:：=] ?)|(?:密码|口令)(?: ?[是为:：=]){1,2} ?
      |\bcv[vc]2?(?: is | ?[:：=]? ?))("[^"\n]+"|“[^”\n]+”|[!-~]+)"#,
);
/// What follows "the password is" when it is no password.
static ABOUT_THE_PASSWORD: Pattern = Pattern::new(
    r"(?i)^(?:a|an|the|not|no|now|too|in|on|for|and|or|still|never|only|being|wrong|right|correct|incorrect|invalid
      |weak|strong|empty|missing|set|hidden|shown|[a-z]+ed|true|false)\W*$",
);
static ADDRESS_LOGIN: Pattern = Pattern::new(r"(://)[^/\s]+(@)");
static ADDRESS_KEY: Pattern = Pattern::new(
    r#"(?i)([?&#][\w-]*(?:key|token|secret|password|pwd|auth|sig|signature|ticket)=)[^&#\s"'<>)]+()"#,
);
static KEY: Pattern = Pattern::new(
    r"\b(?:sk|pk|rk|xox[a-z]|gh[pousr]|glpat|hf)[-_][\w-]{16,}|\bAIza[\w-]{30,}|\bAKIA[A-Z0-9]{16}\b
      |\b\d{6,12}:[\w-]{30,}|\beyJ[\w-]{8,}\.[\w.-]{16,}|\b[\w-]{23,28}\.[\w-]{6,7}\.[\w-]{27,}
      |\b[0-9a-f]{32,}\b|\b[Bb]earer [\w.~+/-]{16,}",
);
static LONG_WORD: Pattern = Pattern::new(r"[\w-]{16}");

pub fn redact(text: &str) -> String {
    let text = mask_keys(text);
    let text = cards::replace(&text, &cards::candidates(&text), |_| MASK.into());
    // Most texts have no such word, and searching for it plainly is many times faster than the patterns.
    let lower = text.to_ascii_lowercase();
    if !CAPTION_PARTS.iter().any(|part| lower.contains(part)) {
        return text.into_owned();
    }
    mask_passwords(&mask_codes(&text)).into_owned()
}

fn mask_keys(text: &str) -> String {
    let text = if text.contains("://") { redact_address(text) } else { text.to_owned() };
    if LONG_WORD.is_match(&text) { KEY.replace_all(&text, MASK).into_owned() } else { text }
}

/// An address without its user and password, and without the values of keys in its query.
pub fn redact_address(address: &str) -> String {
    let replacement = format!("${{1}}{MASK}${{2}}");
    ADDRESS_KEY.replace_all(&ADDRESS_LOGIN.replace_all(address, &replacement), &replacement).into_owned()
}

fn mask_passwords(text: &str) -> Cow<'_, str> {
    STATED_PASSWORD.replace_all(text, |stated: &Captures| {
        if ABOUT_THE_PASSWORD.is_match(&stated[2]) {
            stated[0].to_owned()
        } else {
            format!("{}{MASK}", &stated[1])
        }
    })
}

/// A screen shows a code on the line below its caption as often as on the same one.
fn mask_codes(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut after_caption = false;
    for line in text.split_inclusive('\n') {
        let captioned = ABOUT_A_CODE.is_match(&PUBLIC_CODE.replace_all(line, ""));
        if captioned || after_caption {
            masked += &mask_codes_in(line);
        } else {
            masked += line;
        }
        after_caption = captioned;
    }
    masked
}

fn mask_codes_in(line: &str) -> Cow<'_, str> {
    /// Enough for "September 30, " and "dialling code: ".
    const CONTEXT_BYTES: usize = 18;
    CODE.replace_all(line, |number: &Captures| {
        let place = number.get(0).map(|whole| whole.range()).unwrap_or_default();
        let before = &line[line.ceil_char_boundary(place.start.saturating_sub(CONTEXT_BYTES))..place.start];
        let is_year = YEAR.is_match(&number[0])
            && (BEFORE_A_YEAR.is_match(before) || AFTER_A_YEAR.is_match(&line[place.end..]));
        if is_year || PUBLIC_CODE.is_match(before) { number[0].to_owned() } else { MASK.to_owned() }
    })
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
            ("4111.1111.1111.1111 12/27", "••• 12/27"),
            ("Ship to zip code 94107", "Ship to zip code 94107"),
            ("Your code is 4821, zip code 94107", "Your code is •••, zip code 94107"),
            ("Password changed in 2024\n© 2027 Acme", "Password changed in 2024\n© 2027 Acme"),
            ("验证码 2027年1月2日", "验证码 2027年1月2日"),
            ("My PIN is 1984", "My PIN is •••"),
            ("at work, the password is swordfish ok", "at work, the password is ••• ok"),
            ("密码是：Hunter2!，谢谢", "密码是：•••，谢谢"),
            ("The password is incorrect.", "The password is incorrect."),
            (
                "wss://ann:hunter2@x.example/a?v=1&api_key=abc&b=2",
                "wss://•••@x.example/a?v=1&api_key=•••&b=2",
            ),
            ("Order 1182 of 2027, $1999.00", "Order 1182 of 2027, $1999.00"),
        ] {
            assert_eq!(redact(text), masked);
        }
    }
}
