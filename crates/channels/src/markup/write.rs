//! Writes the Markdown of the vendors that speak one.

use super::{Style, StyledText, TextKind, split};
use tapline_base::{File, Part, words};

const GAP: char = '\u{200b}';

pub struct Dialect {
    /// The most UTF-16 units in one message, markup included.
    pub limit: usize,
    pub escape: Escape,
    pub code: Code,
    pub line_break: &'static str,
}

pub enum Escape {
    Backslash,
    Entity,
    /// Escapes would show; a stray asterisk may then be drawn as style, which harms nothing.
    None,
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
        split(parts, self.limit, |text| self.render(text).encode_utf16().count())
    }

    /// For vendors that count replies. Words go before pictures, and text of more than `most`
    /// pieces is sent as its start, and whole in a file.
    pub fn split_for_quota(&self, parts: Vec<Part>, most: usize) -> Vec<Vec<Part>> {
        let is_media = |piece: &Vec<Part>| matches!(piece[..], [Part::Image(_) | Part::File(_)]);
        let (media, mut text): (Vec<_>, Vec<_>) = self.split(parts.clone()).into_iter().partition(is_media);
        if text.len() <= most {
            return text.into_iter().chain(media).collect();
        }
        let whole = StyledText::of(&parts).plain();
        let name = words!("whole-reply.txt", "完整回复.txt");
        let name = name.get(tapline_base::Lang::of_text(&whole).unwrap_or_default()).to_owned();
        text.truncate(1);
        text[0].retain(|part| !matches!(part, Part::Choices(_)));
        text[0].extend(parts.into_iter().rfind(|part| matches!(part, Part::Choices(_))));
        text.into_iter()
            .chain([vec![Part::File(File { name, content: whole.into() })]])
            .chain(media)
            .collect()
    }

    pub fn render(&self, text: &StyledText) -> String {
        let mut out = String::new();
        let mut after_block = false;
        for (run, style) in text.runs() {
            if std::mem::take(&mut after_block) && !run.starts_with('\n') {
                out.push('\n');
            }
            let code = if self.code == Code::Inert { run.clone() } else { break_live_syntax(&run) };
            match style.kind {
                TextKind::Block if self.code != Code::Unknown => {
                    out += &format!(
                        "```\n{}\n```",
                        code.trim_end_matches('\n').replace("``", &format!("`{GAP}`{GAP}"))
                    );
                    after_block = true;
                }
                TextKind::Code if self.code != Code::Unknown && !run.contains('`') => {
                    out += &format!("`{code}`")
                }
                _ => {
                    let lines: Vec<_> = run.split('\n').map(|line| self.prose(line, style)).collect();
                    out += &lines.join(self.line_break);
                }
            }
        }
        out
    }

    /// Any text as the label of a link.
    pub fn label(&self, text: &str) -> String {
        self.prose(&text.replace('\n', " "), Style::default())
    }

    fn prose(&self, line: &str, style: Style) -> String {
        let words = line.trim();
        if words.is_empty() {
            return line.to_owned();
        }
        let marks = [(style.struck, "~~"), (style.bold, "**"), (style.italic, "*")];
        let open: String = marks.into_iter().filter_map(|(on, mark)| on.then_some(mark)).collect();
        let close: String = open.chars().rev().collect();
        let (before, after) = (&line[..line.len() - line.trim_start().len()], &line[line.trim_end().len()..]);
        format!("{before}{open}{}{close}{after}", self.escape(&break_live_syntax(words)))
    }

    fn escape(&self, text: &str) -> String {
        let mut out = String::new();
        for (at, letter) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + letter.len_utf8()..]);
            // No more than must be, since an escape inside an address breaks the link.
            let special = match letter {
                '\\' | '*' | '`' | '~' | '|' | '[' | ']' | '<' => true,
                '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
                '#' | '>' | '-' | '+' | '=' => before.is_empty(),
                '&' => {
                    after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#').starts_with(';')
                }
                _ => false,
            };
            match self.escape {
                Escape::Backslash if special => out.extend(['\\', letter]),
                Escape::Entity if special => out += &format!("&#{};", u32::from(letter)),
                _ => out.push(letter),
            }
        }
        out
    }
}

/// Breaks tags, links, mentions and apps' own address schemes with an invisible gap. Few vendors
/// document their escapes, so safety does not rest on those.
pub fn break_live_syntax(text: &str) -> String {
    let mut out = String::new();
    for (at, letter) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + letter.len_utf8()..]);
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
