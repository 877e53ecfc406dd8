//! Reading the owner's short phrases, in English and Chinese.

use tapline_base::text::{fold, is_invisible};

const POLITE_OPENINGS: &[&str] = &[
    "please ",
    "pls ",
    "could you ",
    "can you ",
    "would you ",
    "kindly ",
    "请你",
    "请",
    "麻烦你",
    "麻烦",
    "帮我",
    "帮忙",
    "给我",
];
const POLITE_ENDINGS: &[&str] = &[" please", " for me", " thanks", " thank you", "谢谢", "一下", "吧"];
const QUOTES: [(char, char); 6] =
    [('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’'), ('「', '」'), ('＂', '＂')];

/// The order itself: without "please", a full stop or stray space, but otherwise as typed.
pub fn strip_politeness(text: &str) -> &str {
    let padding = |c: char| c.is_whitespace() || is_invisible(c) || ".!?,。！？，~～".contains(c);
    let mut rest = text.trim_matches(padding);
    while let Some(shorter) = after(rest, POLITE_OPENINGS).or_else(|| before(rest, POLITE_ENDINGS)) {
        rest = shorter.trim_matches(padding);
    }
    rest
}

/// What follows the first of `openings` that `text` starts with. An opening that ends in a space
/// is a whole word.
pub fn after<'a>(text: &'a str, openings: &[&str]) -> Option<&'a str> {
    openings.iter().find_map(|opening| {
        let word = opening.trim_end();
        let (start, rest) = text.split_at(text.char_indices().nth(word.chars().count())?.0);
        let whole = word == *opening || rest.starts_with([' ', '\u{3000}', '\t', ',', ':']);
        (whole && fold(start) == word).then(|| rest.trim_start_matches([':', '：']).trim_start())
    })
}

pub fn before<'a>(text: &'a str, endings: &[&str]) -> Option<&'a str> {
    endings.iter().find_map(|ending| {
        let (rest, end) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
        (!rest.is_empty() && end.eq_ignore_ascii_case(ending)).then(|| rest.trim_end())
    })
}

/// The inside of a text that is one quotation and nothing more.
pub fn unquoted(text: &str) -> Option<&str> {
    QUOTES.iter().find_map(|(open, close)| {
        text.strip_prefix(*open)?.strip_suffix(*close).filter(|inside| !inside.contains(*close))
    })
}

pub fn is_one_of(text: &str, phrases: &[&str]) -> bool {
    phrases.contains(&&*fold(strip_politeness(text)))
}

pub fn means_go_on(answer: &str) -> bool {
    is_one_of(
        answer,
        &[
            "continue",
            "/continue",
            "go on",
            "done",
            "ok",
            "okay",
            "yes",
            "y",
            "allow",
            "approve",
            "允许",
            "可以",
            "是",
            "继续",
            "好了",
            "好",
            "好的",
            "完成",
        ],
    )
}

pub fn means_give_up(answer: &str) -> bool {
    is_one_of(
        answer,
        &[
            "no",
            "n",
            "deny",
            "拒绝",
            "cancel",
            "never mind",
            "give up",
            "不",
            "不用",
            "不用了",
            "不要",
            "算了",
            "取消",
        ],
    )
}
