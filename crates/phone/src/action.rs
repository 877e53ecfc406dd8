use crate::Intent;
use serde::{Deserialize, Serialize};
use tapline_screen::Point;

/// One thing done to the phone. Points are the screen's pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// `count` taps in quick succession.
    Tap {
        at: Point,
        count: u8,
    },
    LongPress {
        at: Point,
        ms: u32,
    },
    /// The finger rests for `hold_ms` first (a drag), moves for `ms`, and rests for `hover_ms`
    /// before it lifts.
    Swipe {
        from: Point,
        to: Point,
        ms: u32,
        hold_ms: u32,
        hover_ms: u32,
    },
    /// A node's own click, for a device with no touch screen.
    Click(NodeRef),
    /// A node's own scroll by one page, for a device with no touch screen.
    Scroll {
        node: NodeRef,
        forward: bool,
    },
    /// Focuses a field and replaces its whole text. With no field, types at the input focus.
    SetText {
        field: Option<NodeRef>,
        text: String,
    },
    /// Selects a range of a field's text, counted in characters.
    Select {
        field: NodeRef,
        start: usize,
        end: usize,
    },
    /// Copies a field's selection.
    Copy(NodeRef),
    Paste(NodeRef),
    Key(Key),
    Launch {
        package: String,
    },
    OpenUrl {
        url: String,
    },
    Start(Intent),
}

impl Action {
    /// The app that it brings to the front, if that is known.
    pub fn package(&self) -> Option<&str> {
        match self {
            Self::Launch { package } | Self::Start(Intent { package: Some(package), .. }) => Some(package),
            _ => None,
        }
    }

    pub fn opens_app(&self) -> bool {
        matches!(self, Self::Launch { .. } | Self::OpenUrl { .. } | Self::Start(_))
    }

    /// The node that it is aimed at, if it is not aimed at a point.
    pub fn node(&self) -> Option<&NodeRef> {
        match self {
            Self::Click(node) | Self::Copy(node) | Self::Paste(node) => Some(node),
            Self::Scroll { node, .. } | Self::Select { field: node, .. } => Some(node),
            Self::SetText { field, .. } => field.as_ref(),
            _ => None,
        }
    }
}

/// A node of the latest tree, and a free point on it for back ends that cannot address nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NodeRef {
    pub generation: u64,
    pub handle: u32,
    pub at: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Back,
    Home,
    Recents,
    Enter,
    Notifications,
    CloseNotifications,
    Lock,
    VolumeUp,
    VolumeDown,
    Up,
    Down,
    Left,
    Right,
    Select,
    Menu,
    Power,
}
