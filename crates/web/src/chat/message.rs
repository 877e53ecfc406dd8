//! A message as the page draws it: nothing in it is markup.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tapline_base::{Choice, Part, redact};
use tapline_channels::{StyledText, TextKind};
use tapline_gateway::{Ending, TaskId, TaskRecord};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Message {
    pub id: String,
    pub at: Timestamp,
    pub from_owner: bool,
    pub pieces: Vec<Piece>,
    #[serde(default)]
    pub is_question: bool,
    /// Its buttons are commands, which outlast any question.
    #[serde(default)]
    pub lasting_choices: bool,
}

impl Message {
    /// With its secrets masked, if it has any.
    pub fn redacted(&self) -> Option<Self> {
        let mut masked = self.clone();
        let mut has_secret = false;
        for piece in &mut masked.pieces {
            let whole = match piece {
                Piece::Text { text } => text.clone(),
                Piece::Styled { runs } => runs.iter().map(|(text, _)| text.as_str()).collect(),
                _ => continue,
            };
            let text = redact(&whole);
            if text != whole {
                *piece = Piece::Text { text };
                has_secret = true;
            }
        }
        has_secret.then_some(masked)
    }

    pub fn choices(&self) -> &[Choice] {
        let mut pieces = self.pieces.iter();
        let choices = pieces
            .find_map(|piece| if let Piece::Choices { choices } = piece { Some(choices) } else { None });
        choices.map_or(&[], Vec::as_slice)
    }

    pub fn media_urls(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Image { url, .. } | Piece::File { url, .. } => Some(url.as_str()),
            _ => None,
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Piece {
    Text {
        text: String,
    },
    /// Stretches of text, each with the names of its styles.
    Styled {
        runs: Vec<(String, String)>,
    },
    Image {
        url: String,
        width: u32,
        height: u32,
    },
    File {
        url: String,
        name: String,
    },
    Choices {
        choices: Vec<Choice>,
    },
    /// The line that closes an answer, which leads to its task's timeline.
    Figures {
        text: String,
        task: TaskId,
        ending: Ending,
    },
}

impl Piece {
    /// `result_of` is the task whose result this text is a part of.
    pub fn text(text: &str, result_of: Option<&TaskRecord>) -> Self {
        let record = result_of.filter(|record| {
            let figures = record.figures();
            figures.en == text || figures.zh == text
        });
        match record {
            Some(record) => Self::Figures { text: text.into(), task: record.task, ending: record.ending },
            None => Self::Text { text: text.into() },
        }
    }

    pub fn markdown(source: &str) -> Self {
        let styled = StyledText::of(&[Part::Markdown(source.into())]);
        let runs = styled.runs().map(|(text, style)| {
            let names =
                [("bold", style.bold), ("code", matches!(style.kind, TextKind::Code | TextKind::Block))];
            (text, names.iter().filter(|(_, on)| *on).map(|(name, _)| *name).collect::<Vec<_>>().join(" "))
        });
        Self::Styled { runs: runs.collect() }
    }
}
