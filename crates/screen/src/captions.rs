//! Names a switch, field or slider after the text beside it.

use crate::{Element, Node, element::Role, gather::nearby, layout::Layout};

pub fn lend_captions(elements: &mut [Element], layout: &Layout, nodes: &[&Node]) {
    for index in 0..elements.len() {
        let control = &elements[index];
        let is_switch = control.checked.is_some();
        if !(is_switch || control.editable || nodes[control.place].is_slider()) {
            continue;
        }
        let candidates = elements[nearby(index, elements.len())].iter().filter(|other| {
            let is_row = layout.holds(other.place, control.place) && other.role == Role::Control;
            let is_text = other.role == Role::Text || (is_switch && other.role == Role::Control);
            (is_row || is_text)
                && other.checked.is_none()
                && !other.editable
                && !other.texts.is_empty()
                && !layout[other.place].large
                && layout[other.place].window == layout[control.place].window
        });
        let Some(caption) = caption(control, candidates, layout) else { continue };
        let (label, place) = (caption.label().to_owned(), caption.place);
        let control = &mut elements[index];
        if control.texts.iter().all(|text| is_state_word(text)) {
            control.texts.insert(0, label);
            control.caption = Some(place);
        } else if control.editable || control.texts.contains(&label) {
            control.caption = Some(place);
        }
    }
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

/// What older switches give as their text.
fn is_state_word(text: &str) -> bool {
    ["on", "off", "开", "关", "开启", "关闭"].iter().any(|word| text.eq_ignore_ascii_case(word))
}
