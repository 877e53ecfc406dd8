//! All that an owner's hand can do. A chat's words and the console's JSON both become a [`Move`].

use serde::Deserialize;
use tapline_base::Secret;
use tapline_phone::Key;
use tapline_screen::{Cell, Point};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Move {
    Tap(Aim),
    Hold(Aim),
    /// `holds` rests the finger first, as for moving an icon.
    Drag {
        from: Aim,
        to: DragEnd,
        ms: u32,
        holds: bool,
    },
    /// The way that the finger goes.
    Swipe(Direction),
    /// Replaces the text of the field.
    Type(String),
    Secret(Secret),
    Key(Key),
    Open(String),
    /// Wakes the screen, and asks to see a private app.
    Look,
}

/// A place on the picture that the owner was shown.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    Number(u32),
    Text(String),
    #[serde(skip)]
    Cell(Cell),
    /// In thousandths of the width and the height.
    Point(Point),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DragEnd {
    At(Aim),
    /// Level with the start, at so many thousandths of the width.
    Across(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Move {
    /// The tool whose rules under `[policy]` hold for it.
    pub(super) fn tool(&self) -> &'static str {
        match self {
            Self::Tap(_) => "tap",
            Self::Hold(_) => "long_press",
            Self::Drag { .. } | Self::Swipe(_) => "swipe",
            Self::Type(_) | Self::Secret(_) => "input_text",
            Self::Key(_) => "press_key",
            Self::Open(_) => "open_app",
            Self::Look => "get_screen_info",
        }
    }

    /// Where the finger comes down, if the owner chose that.
    pub(super) fn aim(&self) -> Option<&Aim> {
        match self {
            Self::Tap(aim) | Self::Hold(aim) | Self::Drag { from: aim, .. } => Some(aim),
            _ => None,
        }
    }
}
