//! Replies, as each vendor's channel divides them. An input's first byte picks the vendor.

use crate::{Parser, text, vendors};
use tapline_base::{Clock, Part};
use tapline_channels::{StyledText, TextKind};

/// With the most letters that each takes in a message.
const VENDORS: [(&str, usize); 6] = [
    ("discord", 2000),
    ("telegram", 4096),
    ("feishu", 4000),
    ("dingtalk", 3200),
    ("qq", 3600),
    ("wechat", 1800),
];

pub fn markup() -> Parser {
    // Dividing sends nothing.
    let channels =
        VENDORS.map(|(name, limit)| (vendors::channel(name, "127.0.0.1:0", Clock::system()), limit));
    Box::new(move |input| {
        let Some((pick, source)) = input.split_first() else { return false };
        let (channel, limit) = &channels[usize::from(*pick) % channels.len()];
        // An upper half of the bytes repeats the text, so that short inputs reach the limit too.
        let source = text(source).repeat(if *pick < 128 { 1 } else { 1 + limit / input.len() });
        let shown = |part| {
            let pieces = channel.split(vec![part]);
            let texts = pieces.iter().map(|piece| match &piece[..] {
                [Part::File(whole)] => text(&whole.content).into_owned(),
                _ => checked(&StyledText::of(piece), *limit),
            });
            texts.collect::<String>()
        };
        shown(Part::Markdown(source.clone()));
        let letters = |text: &str| text.chars().filter(|letter| !letter.is_whitespace()).collect::<String>();
        assert!(
            letters(&shown(Part::Untrusted(source.clone()))).ends_with(&letters(&source)),
            "a letter was lost"
        );
        true
    })
}

fn checked(piece: &StyledText, limit: usize) -> String {
    let plain = piece.plain();
    assert!((1..=limit).contains(&plain.chars().count()));
    assert!(
        piece.runs().all(|(run, style)| style.kind != TextKind::Prose || !run.contains('@')),
        "a live mention"
    );
    plain
}
