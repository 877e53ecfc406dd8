//! From message parts to a vendor's markup. Parts become styled letters, from which each vendor
//! writes its own markup; nothing that a model or a screen wrote is passed through as it came.

mod buttons;
mod read;
mod split;
mod write;

pub use buttons::{button_data, button_rows, parse_button_data};
use bytes::Bytes;
pub use split::{caption_pictures, split_or_attach};
use tapline_base::{Choice, Part};
pub use write::{Code, Dialect, Escape, GAP, break_live_syntax};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub kind: TextKind,
    pub bold: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextKind {
    #[default]
    Prose,
    /// Our own words, in which commands may become links.
    Ours,
    Code,
    /// Whole lines of code.
    Block,
}

impl From<TextKind> for Style {
    fn from(kind: TextKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

/// The text of a piece; each part starts a line.
#[derive(Clone, Default)]
pub struct StyledText(Vec<(char, Style)>);

impl StyledText {
    pub fn of(parts: &[Part]) -> Self {
        let mut text = Self::default();
        for part in parts {
            text.end_line();
            match part {
                Part::Text(ours) => text.push(ours, TextKind::Ours.into()),
                Part::Untrusted(lines) if lines.contains('\n') => text.push(lines, TextKind::Block.into()),
                Part::Untrusted(line) => text.push(line, TextKind::Code.into()),
                Part::Markdown(source) => read::markdown(source, &mut text),
                Part::Image(_) | Part::File(_) | Part::Choices(_) => {}
            }
        }
        while text.0.pop_if(|(letter, _)| letter.is_whitespace()).is_some() {}
        text.mark_live_words_as_code();
        text
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|(letter, _)| letter).collect()
    }

    /// Its first words, for a notification.
    pub fn preview(&self) -> String {
        break_live_syntax(&tapline_base::text::cut(
            self.plain().trim_start().lines().next().unwrap_or_default(),
            40,
        ))
    }

    /// Stretches of one style.
    pub fn runs(&self) -> impl Iterator<Item = (String, Style)> {
        self.0
            .chunk_by(|a, b| a.1 == b.1)
            .map(|run| (run.iter().map(|(letter, _)| letter).collect(), run[0].1))
    }

    fn push(&mut self, text: &str, style: Style) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        self.0.extend(text.chars().map(|letter| (letter, style)));
    }

    fn end_line(&mut self) {
        if self.0.last().is_some_and(|(letter, _)| *letter != '\n') {
            self.push("\n", Style::default());
        }
    }

    /// Chat apps turn some words into mentions and commands by themselves, but never inside code.
    /// Words are judged whole, since markup may cut through one: `**/**stop`.
    fn mark_live_words_as_code(&mut self) {
        let in_word =
            |(letter, style): &(char, Style)| letter.is_ascii_graphic() && style.kind == TextKind::Prose;
        for word in self.0.split_mut(|letter| !in_word(letter)) {
            if is_live(&word.iter().map(|(letter, _)| letter.to_ascii_lowercase()).collect::<String>()) {
                word.iter_mut().for_each(|(_, style)| *style = TextKind::Code.into());
            }
        }
    }
}

fn is_live(word: &str) -> bool {
    const OPEN_A_BOT: [&str; 4] = ["t.me", "telegram.me", "telegram.dog", "applink."];
    let mut hosts = word.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
    let opens_a_bot = hosts.any(|host| OPEN_A_BOT.iter().any(|bot| host.contains(bot) && word.contains('/')));
    let word = word.replace("https://", "").replace("http://", "");
    let starts_command = |(at, _): (usize, &str)| {
        !word[..at].ends_with(|before: char| before.is_ascii_alphanumeric()) && at + 1 < word.len()
    };
    opens_a_bot || word.contains('@') || word.contains("tg:") || word.match_indices('/').any(starts_command)
}

/// What one piece from [`split_or_attach`] holds. With `media`, the text is its caption and may be empty.
pub struct Content<'a> {
    pub text: StyledText,
    pub choices: &'a [Choice],
    pub media: Option<Media<'a>>,
}

pub struct Media<'a> {
    pub is_image: bool,
    pub name: &'a str,
    pub content: &'a Bytes,
}

impl<'a> Content<'a> {
    pub fn of(piece: &'a [Part]) -> Self {
        let mut content = Self { text: StyledText::of(piece), choices: &[], media: None };
        for part in piece {
            match part {
                Part::Image(image) => {
                    content.media = Some(Media { is_image: true, name: "screen.jpg", content: &image.jpeg });
                }
                Part::File(file) => {
                    content.media = Some(Media { is_image: false, name: &file.name, content: &file.content });
                }
                Part::Choices(choices) => content.choices = choices,
                Part::Text(_) | Part::Markdown(_) | Part::Untrusted(_) => {}
            }
        }
        content
    }
}
