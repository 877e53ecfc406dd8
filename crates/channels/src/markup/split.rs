//! Divides a message into pieces that a vendor takes.

use super::StyledText;
use tapline_base::Part;

/// Each piece is one image, one file, or text (with its buttons last) whose `size` in the
/// vendor's markup is at most `limit`. Text is cut before it is rendered, so markup balances.
pub fn split(parts: Vec<Part>, limit: usize, size: impl Fn(&StyledText) -> usize) -> Vec<Vec<Part>> {
    let fits = |piece: &[Part]| size(&StyledText::of(piece)) <= limit;
    let mut pieces: Vec<Vec<Part>> = Vec::new();
    for part in parts {
        let (text, wrap): (_, fn(String) -> Part) = match part {
            Part::Text(text) => (text, Part::Text),
            Part::Markdown(text) => (text, Part::Markdown),
            Part::Untrusted(text) => (text, Part::Untrusted),
            Part::Choices(_) => {
                match pieces.iter_mut().rfind(|piece| ends_in_text(piece)) {
                    Some(piece) => piece.push(part),
                    None => pieces.push(vec![Part::Text("…".into()), part]),
                }
                continue;
            }
            Part::Image(_) | Part::File(_) => {
                pieces.push(vec![part]);
                continue;
            }
        };
        for part in cut(&text, wrap, limit, &fits) {
            if let Some(piece) = pieces.last_mut().filter(|piece| ends_in_text(piece)) {
                piece.push(part.clone());
                if fits(piece) {
                    continue;
                }
                piece.pop();
            }
            pieces.push(vec![part]);
        }
    }
    pieces
}

fn ends_in_text(piece: &[Part]) -> bool {
    piece.last().and_then(Part::text).is_some()
}

fn cut(mut rest: &str, wrap: fn(String) -> Part, limit: usize, fits: &impl Fn(&[Part]) -> bool) -> Vec<Part> {
    let markdown = matches!(wrap(String::new()), Part::Markdown(_));
    let mut parts = Vec::new();
    let mut fence = String::new();
    while !rest.is_empty() {
        let mut letters = limit;
        let (head, part) = loop {
            let head = head(rest, letters);
            let part = [wrap(format!("{fence}{head}"))];
            if letters <= 1 || fits(&part) {
                break (head, part);
            }
            letters = head.chars().count() * 7 / 8;
        };
        if markdown {
            fence = open_fence(&format!("{fence}{head}"));
        }
        if !StyledText::of(&part).0.is_empty() {
            parts.extend(part);
        }
        rest = &rest[head.len()..];
    }
    parts
}

/// At most `letters` letters, ending at the best break in their second half.
fn head(text: &str, letters: usize) -> &str {
    let Some((end, _)) = text.char_indices().nth(letters.max(1)) else { return text };
    let after = |mark: &&str| text[..end].rfind(mark).map(|at| at + mark.len()).filter(|at| *at > end / 2);
    &text[..["\n\n", "\n", "。", ". ", "，", " "].iter().find_map(after).unwrap_or(end)]
}

/// The line that reopens a code block left open by `source`, or nothing.
fn open_fence(source: &str) -> String {
    let mut open: Option<&str> = None;
    for line in source.lines().map(str::trim) {
        let mark = if line.starts_with('~') { '~' } else { '`' };
        let (fence, after) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        match open {
            None if (3..=16).contains(&fence.len()) && !after.contains('`') => open = Some(fence),
            Some(opened) if fence.starts_with(opened) && after.is_empty() => open = None,
            _ => {}
        }
    }
    open.map(|fence| format!("{fence}\n")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::{super::TextKind, *};
    use proptest::prelude::*;

    fn letters(text: &StyledText) -> usize {
        text.0.len()
    }

    #[test]
    fn a_code_block_across_the_limit_stays_code() {
        let source = format!("Here:\n```rust\n{}```\nDone.", "let a = *b*;\n".repeat(30));
        let pieces = split(vec![Part::Markdown(source)], 100, letters);
        let runs: Vec<_> =
            pieces.iter().flat_map(|piece| StyledText::of(piece).runs().collect::<Vec<_>>()).collect();
        let code = runs.iter().filter(|(_, style)| style.kind == TextKind::Block);
        assert_eq!(code.map(|(text, _)| text.matches("let a = *b*;").count()).sum::<usize>(), 30);
        assert_eq!(
            runs.last().map(|(text, style)| (text.trim(), style.kind)),
            Some(("Done.", TextKind::Prose))
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_piece_fits_and_no_letter_is_lost(text in "[a的😀 \n。*`~>|\\[\\]-]{0,300}", limit in 30..90usize) {
            let count = |text: &str| text.matches(['a', '的', '😀']).count();
            let pieces = split(vec![Part::Text(text.clone()), Part::Untrusted(text.clone())], limit, letters);
            let shown: String = pieces.iter().map(|piece| StyledText::of(piece).plain()).collect();
            prop_assert_eq!(count(&shown), 2 * count(&text));
            for piece in pieces.into_iter().chain(split(vec![Part::Markdown(text)], limit, letters)) {
                prop_assert!((1..=limit).contains(&letters(&StyledText::of(&piece))));
            }
        }
    }
}
