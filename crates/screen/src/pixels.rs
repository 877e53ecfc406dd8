//! Text that was read from a screenshot, as nodes of the tree.

use crate::{Element, Node, Rect, Size, Tree, Window};

/// The class of such nodes.
const CLASS: &str = "tapline.TextFromPixels";

/// A text in a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub bounds: Rect,
    pub text: String,
}

impl Tree {
    /// The screen of which only a picture is known.
    pub fn of_labels(size: Size, labels: &[Label]) -> Self {
        let node = |(label, handle): (&Label, u32)| Node {
            handle,
            class: CLASS.into(),
            text: label.text.clone(),
            bounds: label.bounds,
            ..Node::default()
        };
        let root = Node {
            bounds: size.into(),
            children: labels.iter().zip(1..).map(node).collect(),
            ..Node::default()
        };
        let window = Window { bounds: size.into(), root: Some(root), ..Window::default() };
        Self { size, windows: vec![window], ..Self::default() }
    }
}

impl Element {
    pub fn is_from_pixels(&self) -> bool {
        self.class == CLASS
    }
}
