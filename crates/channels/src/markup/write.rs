//! Writes the Markdown of the vendors that speak one.

use super::{Style, StyledText, TextKind, split_or_attach};
use tapline_base::Part;

/// A zero-width space.
pub const GAP: char = '\u{200b}';

pub struct Dialect {
    /// The most UTF-16 units in one message, markup included.
    pub limit: usize,
    /// Text that takes more messages than this is sent as a file.
    pub most_pieces: usize,
    pub escape: Escape,
    pub code: Code,
    pub line_break: &'static str,
}

pub enum Escape {
    Backslash,
    Entity,
    /// The vendor has no escapes, so a word with a special character is written as code.
    AsCode,
}

#[derive(PartialEq)]
pub enum Code {
    /// The vendor documents that nothing inside code is live.
    Inert,
    Drawn,
    Unknown,
}

impl Dialect {
    pub fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        let size = |text: &StyledText| self.render(text).encode_utf16().count();
        split_or_attach(parts, self.limit, self.most_pieces, size)
    }

    /// For vendors that count replies: words go before pictures.
    pub fn split_for_quota(&self, mut parts: Vec<Part>) -> Vec<Vec<Part>> {
        parts.sort_by_key(Part::is_media);
        self.split(parts)
    }

    pub fn render(&self, text: &StyledText) -> String {
        let mut text = text.clone();
        if matches!(self.escape, Escape::AsCode) {
            mark_special_words_as_code(&mut text);
        }
        let mut out = String::new();
        let mut after_block = false;
        for (run, style) in text.runs() {
            if std::mem::take(&mut after_block) && !run.starts_with('\n') {
                out.push('\n');
            }
            let code = if self.code == Code::Inert { run.clone() } else { break_live_syntax(&run) };
            match style.kind {
                TextKind::Block if self.code != Code::Unknown => {
                    let lines = code.trim_end_matches('\n').replace("``", &format!("`{GAP}`{GAP}"));
                    out += &format!("```\n{lines}\n```");
                    after_block = true;
                }
                TextKind::Code if self.code != Code::Unknown && !run.contains('`') => {
                    out += &format!("`{code}`")
                }
                TextKind::Code if matches!(self.escape, Escape::AsCode) => {
                    out += &format!("`` {} ``", code.replace('`', &format!("`{GAP}")));
                }
                _ => {
                    for (number, line) in run.split('\n').enumerate() {
                        if number > 0 {
                            out += self.line_break;
                        }
                        self.push_prose(line, style, &mut out);
                    }
                }
            }
        }
        out
    }

    /// Any text as the label of a link.
    pub fn label(&self, text: &str) -> String {
        self.escape(&break_live_syntax(&text.replace('\n', " ")))
    }

    fn push_prose(&self, line: &str, style: Style, out: &mut String) {
        let words = line.trim();
        let indent = &line[..line.len() - line.trim_start().len()];
        let is_bold = style.bold && !words.is_empty();
        let starts_line = out.is_empty() || out.ends_with('\n');
        if starts_line && (!indent.is_empty() || !is_bold && starts_block(words)) {
            out.push(GAP);
        }
        let mark = if is_bold { "**" } else { "" };
        let trailing = &line[indent.len() + words.len()..];
        out.extend([indent, mark, &self.escape(&break_live_syntax(words)), mark, trailing]);
    }

    fn escape(&self, text: &str) -> String {
        let mut out = String::new();
        for (at, letter) in text.char_indices() {
            match self.escape {
                Escape::Backslash if is_special(text, at, letter) => out.extend(['\\', letter]),
                Escape::Entity if is_special(text, at, letter) => out += &format!("&#{};", u32::from(letter)),
                _ => out.push(letter),
            }
        }
        out
    }
}

/// Whether an app would take the line for a heading, quote, rule or list item, which it renumbers.
fn starts_block(line: &str) -> bool {
    let after_digits = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let after_number = after_digits.strip_prefix(['.', ')']).filter(|_| after_digits.len() < line.len());
    line.starts_with(['#', '>', '-', '+', '='])
        || after_number.is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
}

/// No more than must be, since an escape inside an address breaks the link.
fn is_special(text: &str, at: usize, letter: char) -> bool {
    let before = &text[..at];
    let after = &text[at + letter.len_utf8()..];
    let after_name =
        || after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '#' | '_'));
    match letter {
        '\\' | '*' | '`' | '~' | '|' | '[' | ']' | '<' => true,
        '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
        '&' => after_name().starts_with(';'),
        // An emoji's name, such as :100:.
        ':' => !before.ends_with(char::is_alphanumeric) && after_name().starts_with(':'),
        _ => false,
    }
}

fn mark_special_words_as_code(text: &mut StyledText) {
    let ends_word =
        |(letter, style): &(char, Style)| !letter.is_ascii_graphic() || style.kind == TextKind::Block;
    for word in text.0.split_mut(ends_word) {
        let written: String = word.iter().map(|(letter, _)| letter).collect();
        // Brackets and tags are made harmless by a gap.
        let needs_code =
            |(at, letter)| !matches!(letter, '[' | ']' | '<') && is_special(&written, at, letter);
        if written.char_indices().any(needs_code) {
            word.iter_mut().for_each(|(_, style)| *style = TextKind::Code.into());
        }
    }
}

/// Breaks tags, links, mentions and apps' own address schemes with an invisible gap. Few vendors
/// document their escapes, so safety does not rest on those.
pub fn break_live_syntax(text: &str) -> String {
    let mut out = String::new();
    for (at, letter) in text.char_indices() {
        let before = &text[..at];
        let after = &text[at + letter.len_utf8()..];
        out.push(letter);
        let live = match letter {
            '<' => !after.starts_with(' '),
            ']' => after.starts_with(['(', ':', '[']),
            '@' => {
                !before.ends_with(|c: char| c.is_ascii_alphanumeric())
                    || after.starts_with("everyone")
                    || after.starts_with("here")
            }
            ':' => after.starts_with("//") && !before.ends_with("http") && !before.ends_with("https"),
            _ => false,
        };
        out.extend(live.then_some(GAP));
    }
    out
}
