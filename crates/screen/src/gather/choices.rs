//! Finds the chosen tab or option where its own node does not say so.

use crate::{Element, Node, element::Role, layout::Layout};

/// How far above its text a tab's own node may be.
const TAB_DEPTH: usize = 3;

pub fn mark_chosen(elements: &mut [Element], layout: &Layout, nodes: &[&Node]) {
    // A chosen tab takes no taps, so it is no element, and its text is one that has no state.
    for element in elements.iter_mut().filter(|element| element.role == Role::Text) {
        let height = element.bounds.height();
        let mut around = layout.ancestors(element.place).take(TAB_DEPTH);
        element.selected |=
            around.any(|above| nodes[above].selected && layout[above].rect.height() / 6 <= height);
    }
    for row in elements.chunk_by_mut(are_neighbours) {
        if row.len() < 3 || row.iter().any(|option| option.selected || option.checked.is_some()) {
            continue;
        }
        // Some apps show the choice only by taking no taps on it, though it still takes the focus.
        let mut inert = row.iter_mut().filter(|option| !option.clickable);
        if let (Some(only), None) = (inert.next(), inert.next()) {
            // A square one is an icon that does nothing just now, such as Back.
            let is_wide = only.bounds.width() / 5 > only.bounds.height() / 4;
            only.selected = nodes[only.place].focusable && !only.disabled && is_wide;
        }
    }
}

/// Whether they are of one kind, and stand side by side.
fn are_neighbours(first: &Element, second: &Element) -> bool {
    let (a, b) = (first.bounds, second.bounds);
    let gap = b.left.saturating_sub(a.right).max(a.left.saturating_sub(b.right));
    first.class == second.class
        && !first.texts.is_empty()
        && !second.texts.is_empty()
        && (a.top, a.bottom) == (b.top, b.bottom)
        && (0..a.height()).contains(&gap)
}
