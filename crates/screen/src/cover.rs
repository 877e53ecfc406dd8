//! What is drawn over what within one window. A tree tells the order of drawing at best, and never
//! what is opaque, so that is inferred: only something with content covers anything.

use crate::{Element, Node, Rect, element::Role, layout::Layout, screen::MAX_LINES};

/// A screen has a sheet or two. The limit keeps the work linear.
const MAX_PANELS: usize = 64;
const PANEL_NAMES: [&str; 5] = ["sheet", "dialog", "drawer", "popup", "modal"];

#[derive(Clone, Debug, Default)]
pub struct Layers {
    /// By place: its turn in the drawing of its window.
    turns: Vec<usize>,
    /// By place: whether Android said so, or only the tree's order does.
    is_certain: Vec<bool>,
    /// The places of sheets, cards and bars, which hide what is under their blank parts too.
    panels: Vec<usize>,
}

impl Layers {
    pub fn of(layout: &Layout, nodes: &[&Node], elements: &[Element]) -> Self {
        let is_certain = nodes.iter().map(|node| node.drawing_order > 0).collect();
        Self { turns: turns(layout, nodes), is_certain, panels: panels(layout, nodes, elements) }
    }

    /// Whether `over` is drawn after `under`, and neither is a part of the other.
    pub fn is_later(&self, layout: &Layout, over: usize, under: usize) -> bool {
        layout[over].window == layout[under].window
            && self.turns[over] > self.turns[under]
            && !layout.holds(under, over)
            && !layout.holds(over, under)
    }

    /// Whether `over` is on top where both are.
    fn lies_over(&self, layout: &Layout, over: usize, under: usize) -> bool {
        self.is_later(layout, over, under) && (self.is_certain[over] || !may_be_pinned(layout, under, over))
    }

    /// The parts of the screen where a panel hides the element.
    pub fn panels_over(&self, layout: &Layout, element: &Element) -> impl Iterator<Item = Rect> {
        let over = self.panels.iter().filter(move |panel| {
            let rect = layout[**panel].rect;
            // Some apps lay a card's button under its texts.
            let is_its_face = element.role == Role::Control && element.bounds.encloses(rect);
            rect.overlaps(element.bounds) && !is_its_face && self.lies_over(layout, **panel, element.place)
        });
        over.map(|panel| layout[*panel].rect)
    }

    /// Whether a control with a name lies over an element. An empty layer may well be transparent.
    pub fn control_covers(&self, layout: &Layout, over: &Element, under: &Element) -> bool {
        over.role == Role::Control
            && !over.texts.is_empty()
            && over.bounds.overlaps(under.bounds)
            && (under.role == Role::Control || !over.texts.iter().any(|text| under.texts.contains(text)))
            && !layout[over.place].large
            && self.lies_over(layout, over.place, under.place)
    }

    /// All that hides a part of the element in its own window.
    pub fn over(&self, layout: &Layout, elements: &[Element], element: &Element) -> Vec<Rect> {
        let controls =
            elements.iter().take(MAX_LINES).filter(|over| self.control_covers(layout, over, element));
        controls.map(|over| over.bounds).chain(self.panels_over(layout, element)).collect()
    }
}

/// Android lists siblings by position, so a toolbar or a strip of filters comes before the page
/// that scrolls under it.
fn may_be_pinned(layout: &Layout, bar: usize, page: usize) -> bool {
    let is_in_strip = layout[bar].list.is_some_and(|list| !layout[list].large && !layout.holds(list, page));
    let root = layout.ancestors(bar).last().map_or(layout[bar].rect, |root| layout[root].rect);
    let is_at_top = layout[bar].rect.centre().y.saturating_sub(root.top) < root.height() / 6;
    let scrolls =
        layout[page].list.is_some() || layout[page].large && layout[page].rect.top <= layout[bar].rect.top;
    let shares_list = layout[bar].list.is_some() && layout[bar].list == layout[page].list;
    layout[page].list.is_some() && is_in_strip || is_at_top && (scrolls || shares_list)
}

/// Parents are drawn before their children, and siblings in their drawing order.
fn turns(layout: &Layout, nodes: &[&Node]) -> Vec<usize> {
    let mut turns: Vec<usize> = (0..nodes.len()).collect();
    for parent in 0..nodes.len() {
        let within = |child: usize| (child < layout[parent].end).then_some(child);
        let mut children: Vec<_> =
            std::iter::successors(within(parent + 1), |child| within(layout[*child].end)).collect();
        if children.iter().all(|child| nodes[*child].drawing_order > 0) {
            children.sort_by_key(|child| nodes[*child].drawing_order);
        }
        let mut next = turns[parent] + 1;
        for child in children {
            turns[child] = next;
            next += layout[child].end - child;
        }
    }
    turns
}

/// A group that holds several things, and is filled by them, takes touches, or is named as a sheet.
/// One that only holds a floating button or two is a transparent frame.
fn panels(layout: &Layout, nodes: &[&Node], elements: &[Element]) -> Vec<usize> {
    let mut content = vec![(0_usize, 0_i64); nodes.len()];
    let has_content = |element: &&Element| {
        element.role != Role::List && !element.texts.is_empty() && !layout[element.place].large
    };
    for element in elements.iter().filter(has_content) {
        content[element.place] = (1, element.bounds.area());
    }
    for place in (0..nodes.len()).rev() {
        if let Some(parent) = layout[place].parent {
            let (count, area) = content[place];
            content[parent] = (content[parent].0 + count, content[parent].1.saturating_add(area));
        }
    }
    let is_panel = |place: &usize| {
        let (node, spot) = (nodes[*place], layout[*place]);
        let (count, filled) = content[*place];
        let Some(parent) = spot.parent.filter(|_| count > 1) else { return false };
        let name = format!("{} {}", node.class, node.id).to_lowercase();
        let fills_parent = spot.rect.encloses(layout[parent].rect);
        let is_named = !fills_parent && PANEL_NAMES.iter().any(|kind| name.contains(kind));
        let is_filled = filled >= spot.rect.area() / 2;
        // A list's rows lie beside each other, and its other parts are covered with it.
        spot.list != Some(parent) && (is_named || is_filled || node.clickable && !fills_parent)
    };
    (0..nodes.len()).rev().filter(is_panel).take(MAX_PANELS).collect()
}
