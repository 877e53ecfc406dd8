//! What tells a page or an element from others on another day, when no earlier screen is at hand.

use crate::{Element, Node, Screen, element::Role};

/// A title may follow a banner or a status line, but not much else.
const HEADINGS: usize = 2;
/// So many texts from pixels, one below the other, make a list.
const FEWEST_ROWS: usize = 3;

impl Screen {
    /// What may be the title of the window in front: the first texts of its upper part that are no
    /// controls. What scrolls counts only if nothing else does, and never below a search box.
    pub fn headings(&self) -> Vec<&str> {
        let Some(front) = self.tree().front() else { return Vec::new() };
        let upper_part = front.bounds.top.saturating_add(self.tree().area().height() / 3);
        let shown = (self.elements().iter())
            .filter(|e| std::ptr::eq(self.window_of(e), front))
            .filter(|e| e.bounds.top < upper_part);
        // Pixels do not tell a title from a button, nor what scrolls, so only the place does.
        let is_text = |e: &&Element| match e.is_from_pixels() {
            true => !e.editable && self.is_in_toolbar(e),
            false => e.role == Role::Text && !e.texts.is_empty(),
        };
        let mut texts: Vec<_> =
            shown.clone().filter(is_text).filter(|e| self.layout[e.place].list.is_none()).collect();
        if texts.is_empty() {
            texts = shown.take_while(|e| !e.editable).filter(is_text).collect();
        }
        texts.into_iter().take(HEADINGS).map(Element::label).collect()
    }

    /// Whether it is one of several like it in a list, and so may be anywhere in that list.
    pub fn is_row(&self, element: &Element) -> bool {
        if element.is_from_pixels() {
            let in_column = |other: &&Element| {
                !self.is_in_toolbar(other)
                    && (other.bounds.left - element.bounds.left).abs() < element.bounds.height() / 2
            };
            return !element.editable
                && !self.is_in_toolbar(element)
                && self.elements().iter().filter(in_column).count() >= FEWEST_ROWS;
        }
        let list = self.layout[element.place].list;
        let alike = |other: &Element| {
            (&other.id, &other.class, other.role) == (&element.id, &element.class, element.role)
                && other.bounds.width() == element.bounds.width()
                && other.bounds.top != element.bounds.top
                && self.layout[other.place].list == list
        };
        list.is_some() && self.elements().iter().any(alike)
    }

    /// Whether it is part of the app itself, and so not what someone saved in it or wrote on a page.
    pub fn is_fixed_control(&self, element: &Element) -> bool {
        let may_be_content = self.layout[element.place].list.is_some() || self.is_in_toolbar(element);
        let is_widget = element.editable || element.class.ends_with("Button");
        (is_widget || element.clickable && !may_be_content)
            && !element.is_from_pixels()
            && !self.is_in_web_view(element)
            && !self.is_row(element)
    }

    fn is_in_toolbar(&self, element: &Element) -> bool {
        element.bounds.is_in_toolbar_of(self.window_of(element).bounds)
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
