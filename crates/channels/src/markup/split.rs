//! Divides a message into pieces that a vendor takes.

use super::{
    Content, StyledText,
    read::{self, Block},
};
use tapline_base::{File, Lang, Part, words};

const BREAKS: [&str; 6] = ["\n\n", "\n", "。", ". ", "，", " "];

/// Splits the message. Text of more than `most` pieces is sent as its start, and whole in a file.
pub fn split_or_attach(
    parts: Vec<Part>,
    limit: usize,
    most: usize,
    size: impl Fn(&StyledText) -> usize,
) -> Vec<Vec<Part>> {
    let pieces = split(parts.clone(), limit, size);
    let is_media = |piece: &Vec<Part>| piece.iter().any(Part::is_media);
    if pieces.iter().filter(|piece| !is_media(piece)).count() <= most {
        return pieces;
    }
    let (media, text): (Vec<_>, Vec<_>) = pieces.into_iter().partition(is_media);
    let whole = StyledText::of(&parts).plain();
    let name =
        words!("whole-reply.txt", "完整回复.txt").get(Lang::of_text(&whole).unwrap_or_default()).to_owned();
    let mut start = text.into_iter().next().unwrap_or_default();
    start.retain(|part| !matches!(part, Part::Choices(_)));
    start.extend(parts.into_iter().rfind(|part| matches!(part, Part::Choices(_))));
    [start, vec![Part::File(File { name, content: whole.into() })]].into_iter().chain(media).collect()
}

/// Each piece is one image, one file, or text (with its buttons last) whose `size` in the
/// vendor's markup is at most `limit`. Text is cut before it is rendered, so markup balances.
fn split(parts: Vec<Part>, limit: usize, size: impl Fn(&StyledText) -> usize) -> Vec<Vec<Part>> {
    let fits = |piece: &[Part]| size(&StyledText::of(piece)) <= limit;
    let mut splitter = Splitter { pieces: Vec::new(), limit, fits };
    for part in parts {
        match &part {
            Part::Text(text) => splitter.add_text(text, Part::Text),
            Part::Untrusted(text) => splitter.add_text(text, Part::Untrusted),
            Part::Markdown(source) => splitter.add_markdown(source),
            Part::Choices(_) => splitter.add_choices(part),
            Part::Image(_) | Part::File(_) => splitter.pieces.push(vec![part]),
        }
    }
    splitter.pieces
}

/// Makes one piece of each picture and the words next to it, where the vendor `accepts` that.
pub fn caption_pictures(pieces: Vec<Vec<Part>>, accepts: impl Fn(&Content<'_>) -> bool) -> Vec<Vec<Part>> {
    let is_picture = |piece: &[Part]| matches!(piece, [Part::Image(_)]);
    let is_caption = |piece: &[Part]| !piece.iter().any(Part::is_media) && accepts(&Content::of(piece));
    let mut joined: Vec<Vec<Part>> = Vec::new();
    for piece in pieces {
        match joined.last_mut() {
            Some(last) if is_picture(&piece) && is_caption(last) => last.extend(piece),
            Some(last) if is_picture(last) && is_caption(&piece) => last.extend(piece),
            _ => joined.push(piece),
        }
    }
    joined
}

struct Splitter<F> {
    pieces: Vec<Vec<Part>>,
    limit: usize,
    fits: F,
}

impl<F: Fn(&[Part]) -> bool> Splitter<F> {
    fn add_choices(&mut self, choices: Part) {
        match self.pieces.iter_mut().rfind(|piece| ends_in_text(piece)) {
            Some(piece) => piece.push(choices),
            None => self.pieces.push(vec![Part::Text("…".into()), choices]),
        }
    }

    /// Code is taken out of its fences before it is cut, so that every piece of it stays code.
    fn add_markdown(&mut self, source: &str) {
        if source.chars().count() <= self.limit && (self.fits)(&[Part::Markdown(source.into())]) {
            return self.add_text(source, Part::Markdown);
        }
        for block in read::blocks(source) {
            match block {
                Block::Prose(prose) => self.add_text(prose, Part::Markdown),
                Block::Code(code) => self.add_text(code, Part::Untrusted),
            }
        }
    }

    fn add_text(&mut self, text: &str, wrap: fn(String) -> Part) {
        let mut rest = text;
        while !rest.is_empty() {
            // A later cut may lie inside a line, which joining the halves again would break.
            let may_join = rest.len() == text.len();
            let head = self.head_that_fits(rest, wrap);
            rest = &rest[head.len()..];
            if head.trim().is_empty() {
                continue;
            }
            let part = wrap(head.into());
            if !(may_join && self.try_append(&part)) {
                self.pieces.push(vec![part]);
            }
        }
    }

    fn try_append(&mut self, part: &Part) -> bool {
        let Some(piece) = self.pieces.last_mut().filter(|piece| ends_in_text(piece)) else { return false };
        piece.push(part.clone());
        let fits = (self.fits)(piece);
        if !fits {
            piece.pop();
        }
        fits
    }

    fn head_that_fits<'t>(&self, text: &'t str, wrap: fn(String) -> Part) -> &'t str {
        let mut letters = self.limit;
        loop {
            let head = head(text, letters);
            if letters <= 1 || (self.fits)(&[wrap(head.into())]) {
                return head;
            }
            letters = head.chars().count() * 7 / 8;
        }
    }
}

fn ends_in_text(piece: &[Part]) -> bool {
    piece.last().and_then(Part::text).is_some()
}

/// At most `letters` letters, ending at the best break in their second half.
fn head(text: &str, letters: usize) -> &str {
    let Some((end, _)) = text.char_indices().nth(letters.max(1)) else { return text };
    let after = |mark: &&str| text[..end].rfind(mark).map(|at| at + mark.len()).filter(|at| *at > end / 2);
    let cut = BREAKS.iter().find_map(after).unwrap_or_else(|| away_from_marks(text, end));
    let nearby = &text[..text.floor_char_boundary(2 * end)];
    let cut_span = read::spans(nearby).into_iter().find(|span| span.start > 0 && span.contains(&cut));
    &text[..cut_span.map_or(cut, |span| span.start)]
}

/// A cut beside an asterisk or backtick would make it look like the edge of a formatted word.
fn away_from_marks(text: &str, end: usize) -> usize {
    let marks = ['*', '`'];
    let is_clear = |at: &usize| !text[..*at].ends_with(marks) && !text[*at..].starts_with(marks);
    (end / 2 + 1..=end).rev().filter(|at| text.is_char_boundary(*at)).find(is_clear).unwrap_or(end)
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
        let source = format!("Here:\n```rust\n{}```\nDone.", "let a = **b**;\n".repeat(30));
        let pieces = split(vec![Part::Markdown(source)], 100, letters);
        let runs: Vec<_> =
            pieces.iter().flat_map(|piece| StyledText::of(piece).runs().collect::<Vec<_>>()).collect();
        let code = runs.iter().filter(|(_, style)| style.kind == TextKind::Block);
        assert_eq!(code.map(|(text, _)| text.matches("let a = **b**;").count()).sum::<usize>(), 30);
        assert_eq!(
            runs.last().map(|(text, style)| (text.trim(), style.kind)),
            Some(("Done.", TextKind::Prose))
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_piece_fits_and_splitting_changes_nothing(text in "[a的😀 \n。*`~>|\\[\\]-]{0,300}", limit in 30..90usize) {
            let visible = |piece: &[Part]| StyledText::of(piece).plain().split_whitespace().collect::<String>();
            for wrap in [Part::Text, Part::Untrusted, Part::Markdown] {
                let whole = vec![wrap(text.clone())];
                let pieces = split(whole.clone(), limit, letters);
                prop_assert_eq!(pieces.iter().map(|piece| visible(piece)).collect::<String>(), visible(&whole));
                for piece in pieces {
                    prop_assert!((1..=limit).contains(&letters(&StyledText::of(&piece))));
                }
            }
        }
    }
}
