//! What tells a page or an element from others on another day, when no earlier screen is at hand.

use crate::{Element, Node, Screen, element::Role};

/// A title may follow a banner or a status line, but not much else.
const HEADINGS: usize = 2;

impl Screen {
    /// The first texts of the window in front that are no controls. Those outside lists come first.
    pub fn headings(&self) -> Vec<&str> {
        let front = self.tree().front();
        let window = self.tree().windows.iter().position(|w| front.is_some_and(|f| std::ptr::eq(w, f)));
        let (listed, fixed): (Vec<&Element>, Vec<_>) = (self.elements().iter())
            .filter(|e| Some(self.layout[e.place].window) == window && e.role == Role::Text)
            .filter(|e| !e.texts.is_empty())
            .partition(|e| self.layout[e.place].list.is_some());
        let texts = if fixed.is_empty() { listed } else { fixed };
        texts.into_iter().take(HEADINGS).map(Element::label).collect()
    }

    /// Whether it is one of several like it in a list, and so may be anywhere in that list.
    pub fn is_row(&self, element: &Element) -> bool {
        let list = self.layout[element.place].list;
        let alike = |other: &Element| {
            (&other.id, &other.class, other.role) == (&element.id, &element.class, element.role)
                && other.place != element.place
                && self.layout[other.place].list == list
        };
        list.is_some() && self.elements().iter().any(alike)
    }

    /// The other texts of the item that it is part of, as a coupon's name is to its button.
    pub fn beside(&self, element: &Element) -> Vec<&str> {
        let twins = self.lookalikes(element);
        if twins.len() < 2 && self.layout[element.place].list.is_none() {
            return Vec::new();
        }
        self.context(element, if twins.len() < 2 { &[] } else { &twins }).into_iter().collect()
    }

    /// The nodes that were folded into it, and its own.
    pub fn nodes_of(&self, element: &Element) -> impl Iterator<Item = &Node> {
        let own = self.tree().nodes().find(|node| node.handle == element.handle);
        own.into_iter().flat_map(Node::walk)
    }
}
