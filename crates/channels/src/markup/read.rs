//! Reads a model's Markdown without losing a character of what it says.
//!
//! Answers repeat what screens show: `138****5678`, `2*3*4`, `__init__`, `- 5`, `&amp;`. A CommonMark
//! parser takes those for markup and drops or changes them. So only three forms are read, and only
//! where they can hardly be anything else: `**bold**` and `` `code` `` that stand as whole words, and
//! closed code fences. Everything else is shown as it was written.

use super::{Style, StyledText, TextKind};
use std::ops::Range;

const FENCE: &str = "```";
/// After an opening fence, these name a language. Any other word there is content.
const LANGUAGES: &str = "bash c console cpp css csv diff go html ini java javascript js json kotlin markdown md \
    plaintext py python rust sh shell sql text toml ts txt typescript xml yaml yml";
const BEFORE_MARK: &str = "(\"'“「（:：，。、；！？";
const AFTER_MARK: &str = ".,:;!?)\"'”」）（：，。、；！？";

pub enum Block<'a> {
    Prose(&'a str),
    /// The lines between two fences.
    Code(&'a str),
}

pub fn markdown(source: &str, out: &mut StyledText) {
    for block in blocks(source) {
        match block {
            Block::Code(code) => {
                out.push(code.trim_end_matches(['\r', '\n']), TextKind::Block.into());
                out.push("\n", Style::default());
            }
            Block::Prose(prose) => prose.split_inclusive('\n').for_each(|line| push_line(line, out)),
        }
    }
}

pub fn blocks(source: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut prose_start = 0;
    // Where the open fence begins, and where its content does.
    let mut open: Option<(usize, usize)> = None;
    let mut end = 0;
    for line in source.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let Some(label) = line.trim().strip_prefix(FENCE).filter(|label| !label.contains('`')) else {
            continue;
        };
        match open {
            None if label.is_empty() || LANGUAGES.split(' ').any(|name| name == label) => {
                open = Some((start, end))
            }
            None => open = Some((start, start + line.find(FENCE).unwrap_or(0) + FENCE.len())),
            Some((fence, content)) if label.is_empty() => {
                open = None;
                let code = &source[content..start];
                if !code.trim().is_empty() {
                    blocks.push(Block::Prose(&source[prose_start..fence]));
                    blocks.push(Block::Code(code));
                    prose_start = end;
                }
            }
            Some(_) => {}
        }
    }
    blocks.push(Block::Prose(&source[prose_start..]));
    blocks
}

fn push_line(line: &str, out: &mut StyledText) {
    // A heading keeps its marks, since "# 1" may as well be a number.
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let plain = Style { bold: is_heading, ..Style::default() };
    let mut done = 0;
    for span in spans(line) {
        out.push(&line[done..span.start], plain);
        done = span.end;
        let marked = &line[span];
        if marked.starts_with('`') {
            out.push(marked.trim_matches('`'), TextKind::Code.into());
        } else {
            out.push(marked.trim_matches('*'), Style { bold: true, ..plain });
        }
    }
    out.push(&line[done..], plain);
}

/// Where `text` has bold words or inline code, marks included.
pub fn spans(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (start, _) in text.match_indices(['*', '`']) {
        let inside_last = spans.last().is_some_and(|last| start < last.end);
        if !inside_last && is_boundary(text[..start].chars().next_back(), BEFORE_MARK) {
            spans.extend(span_length(&text[start..]).map(|length| start..start + length));
        }
    }
    spans
}

fn span_length(text: &str) -> Option<usize> {
    let mark = if text.starts_with('`') { "`" } else { "**" };
    let rest = text.strip_prefix(mark)?;
    let (inner, rest) =
        rest.split_at(rest.find(|letter| mark.contains(letter) || matches!(letter, '\n' | '\r'))?);
    let after = rest.strip_prefix(mark)?;
    let is_words = inner.trim() == inner && inner.contains(char::is_alphanumeric);
    (is_words && is_boundary(after.chars().next(), AFTER_MARK)).then_some(text.len() - after.len())
}

fn is_boundary(neighbour: Option<char>, punctuation: &str) -> bool {
    neighbour.is_none_or(|letter| letter.is_whitespace() || punctuation.contains(letter))
}
