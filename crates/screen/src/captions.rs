//! Names a switch, field or slider after the text beside it.

use crate::{
    Element, Node,
    element::Role,
    gather::{nearby, remove},
    layout::Layout,
    tree::state_word,
};

/// A longer text beside a field is an explanation, not its name.
const MAX_FIELD_CAPTION: usize = 40;
/// How far to its side a field's caption may be, in heights of that text.
const FIELD_GAP_IN_LINES: i64 = 10;

/// A switch that takes touches keeps a line of its own, because its row may open a page instead
/// of flipping it. One that does not is joined with its caption.
pub fn attach_captions(elements: &mut Vec<Element>, layout: &Layout, nodes: &[&Node]) {
    let mut joined = vec![false; elements.len()];
    for index in 0..elements.len() {
        let (control, node) = (&elements[index], nodes[elements[index].place]);
        let is_switch = node.is_on().is_some();
        if !(is_switch || control.editable || node.is_slider()) {
            continue;
        }
        let near = nearby(index, elements.len());
        let candidates = near.filter(|other| !joined[*other]).map(|other| &elements[other]).filter(|other| {
            let is_row = layout.holds(other.place, control.place);
            (other.role == Role::Text || (other.role == Role::Control && (is_row || is_switch)))
                && other.checked.is_none()
                && !other.editable
                // A web page's table cell takes the text of the field in it for its own name.
                && !(is_row && control.value.as_deref() == Some(other.label()))
                && other.label().contains(char::is_alphanumeric)
                && !layout[other.place].large
                && layout[other.place].window == layout[control.place].window
        });
        let Some(caption) = caption(control, candidates, layout).cloned() else { continue };
        let control = &mut elements[index];
        let unnamed = control.texts.iter().all(|text| is_switch && state_word(text).is_some());
        if unnamed || control.editable || control.texts.contains(&caption.texts[0]) {
            control.caption = Some(caption.place);
        }
        if !unnamed || (control.editable && caption.label().chars().count() > MAX_FIELD_CAPTION) {
            continue;
        }
        let own = std::mem::take(&mut control.texts);
        let joins = is_switch && !node.takes_touches() && caption.role == Role::Text;
        control.add_texts(caption.texts.into_iter().take(if joins { usize::MAX } else { 1 }).chain(own));
        if joins {
            control.bounds = control.bounds.union(caption.bounds);
            joined[elements.partition_point(|other| other.place < caption.place)] = true;
        }
    }
    remove(elements, &joined);
}

/// The first text of the control's row, or else the nearest one beside it or just above.
fn caption<'a>(
    control: &Element,
    candidates: impl Iterator<Item = &'a Element> + Clone,
    layout: &Layout,
) -> Option<&'a Element> {
    let at = control.bounds;
    let row = layout.ancestors(control.place).take(6).find_map(|above| {
        let first = candidates.clone().find(|other| layout.holds(above, other.place))?;
        Some((layout[above].rect, first))
    });
    if let Some((row, first)) = row
        && control.checked.is_some()
        && (layout.holds(first.place, control.place)
            || (row.height() / 3 <= at.height() && row.width() / 2 > row.height() && beside(first, control)))
    {
        return Some(first);
    }
    let distance = |other: &Element| {
        let (text, gap) = (other.bounds, |a: i32, b: i32| i64::from(a) - i64::from(b));
        let in_column = text.left < at.right && at.left < text.right;
        let (across, down) =
            (gap(at.left, text.right).max(gap(text.left, at.right)), gap(at.top, text.bottom));
        // A switch may be a row's width from its caption, but a field stands close to its own.
        let line_height = i64::from(text.height());
        if control.editable && (across > FIELD_GAP_IN_LINES * line_height || down > line_height * 5 / 4) {
            return None;
        }
        if text.is_level_with(at) && (control.checked.is_some() || text.left <= at.centre().x) {
            let off_centre = gap(text.centre().y, at.centre().y).abs();
            Some((other.role != Role::Text, 0, across.max(0) / 8 + off_centre))
        } else {
            (in_column && other.role == Role::Text && (0..at.height().into()).contains(&down))
                .then_some((false, 1, down))
        }
    };
    candidates
        .filter_map(|other| Some((distance(other)?, other)))
        .min_by_key(|(far, _)| *far)
        .map(|(_, other)| other)
}

fn beside(text: &Element, control: &Element) -> bool {
    let (text, at) = (text.bounds, control.bounds);
    (text.right <= at.centre().x || text.left >= at.centre().x)
        && text.bottom > at.top.saturating_sub(at.height() / 2)
}
