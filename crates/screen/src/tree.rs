//! What Android's accessibility service knows of a display.

use crate::{Rect, Size};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Tree {
    /// Which read this is. A node's handle is good only within it.
    pub generation: u64,
    pub size: Size,
    /// From the bottom to the top.
    pub windows: Vec<Window>,
    /// The walk stopped at a limit of nodes, depth or time.
    pub truncated: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    pub package: String,
    pub kind: WindowKind,
    pub display: u32,
    pub title: String,
    pub bounds: Rect,
    /// `None` while the app is busy or changing, and for as long as Android hides the window.
    pub root: Option<Node>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WindowKind {
    /// An activity or one of its dialogs.
    #[default]
    App,
    Keyboard,
    /// Status and navigation bars, the notification shade, the lock screen.
    System,
    Overlay,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// How the phone finds this node again; unique within its tree.
    pub handle: u32,
    pub class: String,
    /// The view's resource id, such as `com.android.settings:id/title`.
    pub id: String,
    /// Empty for a field that only shows its hint.
    pub text: String,
    pub description: String,
    pub hint: String,
    /// What a screen reader says of the state, such as "50%".
    pub state: String,
    pub bounds: Rect,
    pub clickable: bool,
    pub long_clickable: bool,
    pub editable: bool,
    pub scrollable: bool,
    /// `None` unless it can be checked.
    pub checked: Option<bool>,
    pub selected: bool,
    pub focusable: bool,
    pub focused: bool,
    pub disabled: bool,
    pub password: bool,
    pub children: Vec<Node>,
}

impl Tree {
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.windows.iter().flat_map(|window| &window.root).flat_map(Node::walk)
    }

    /// The topmost app's window. The keyboard and toasts name their own packages, so they do not count.
    pub fn foreground(&self) -> Option<&Window> {
        self.windows.iter().rfind(|window| window.kind == WindowKind::App)
    }
}

impl Node {
    /// This node and all below it, in reading order.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }
}
