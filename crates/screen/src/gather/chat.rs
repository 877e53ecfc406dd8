//! Who said what in a chat. Few apps put that in the tree, but all of them show it by the side
//! that a message keeps to.

use crate::{
    Element, Node, Rect,
    element::{Role, Sender},
    layout::Layout,
};
use tapline_base::Pattern;

static WRITES_MESSAGES: Pattern =
    Pattern::new(r"(?i)message|chat|compos|\bsend\b|消息|訊息|短信|发送|發送|聊天");
static SEARCHES: Pattern = Pattern::new(r"(?i)search|搜索|搜尋");
static TIME: Pattern = Pattern::new(r"(?i)^(?:[上下]午)?\s*\d{1,2}:\d\d\W*(?:[ap]m)?$");

pub fn mark_senders(elements: &mut [Element], layout: &Layout, nodes: &[&Node]) {
    let Some(composer) = elements.iter().rfind(|element| element.takes_text()).cloned() else { return };
    let describes = |pattern: &Pattern, element: &Element| {
        pattern.is_match(element.short_id()) || element.texts.iter().any(|text| pattern.is_match(text))
    };
    let is_form = elements.iter().filter(|element| element.editable).count() > 1;
    if is_form || composer.password || describes(&SEARCHES, &composer) {
        return;
    }
    let mut beside_composer = elements.iter().filter(|element| element.bounds.is_level_with(composer.bounds));
    let is_surely_chat = beside_composer.any(|element| describes(&WRITES_MESSAGES, element));

    let window = layout[composer.place].window;
    let page = layout[layout.ancestors(composer.place).last().unwrap_or(composer.place)].rect;
    let below_title = page.top.saturating_add(page.height() / 8);
    let extents = item_extents(layout, nodes);
    let mut sides = Vec::new();
    for (index, element) in elements.iter().enumerate() {
        let spot = layout[element.place];
        let is_above = spot.window == window && element.bounds.centre().y < composer.bounds.top;
        let has_words = element.texts.iter().any(|text| !TIME.is_match(text));
        let is_button = element.class.ends_with("Button") || element.checked.is_some();
        if !is_above || !has_words || is_button || element.role == Role::List {
            continue;
        }
        let own = element.print.unwrap_or(element.bounds);
        let side = match spot.list {
            // A row of suggested replies, or a page that scrolls together with its field.
            Some(list)
                if layout[list].rect.height() < page.height() / 8 || layout.holds(list, composer.place) =>
            {
                None
            }
            Some(list) => side_of(extents[element.place].unwrap_or(own), layout[list].rect),
            // A short chat does not scroll.
            None if is_surely_chat && element.role == Role::Text && own.top > below_title => {
                side_of(own, page)
            }
            None => None,
        };
        sides.extend(side.map(|side| (index, side)));
    }
    // Any list keeps to the left, so that alone does not make a chat.
    let own_side = if composer.label().contains(is_right_to_left) { Side::Left } else { Side::Right };
    let has_list = sides.iter().any(|(index, _)| layout[elements[*index].place].list.is_some());
    let has_own = sides.iter().any(|(_, side)| *side == own_side);
    if !(has_own || (is_surely_chat && has_list)) {
        return;
    }
    for (index, side) in sides {
        if !has_list || layout[elements[index].place].list.is_some() {
            elements[index].sender = Some(if side == own_side { Sender::Owner } else { Sender::Other });
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// A date in the middle, or a row that spans the list, has none.
fn side_of(message: Rect, list: Rect) -> Option<Side> {
    let left = message.left.saturating_sub(list.left);
    let right = list.right.saturating_sub(message.right);
    let is_off_centre = left.abs_diff(right) > list.width().unsigned_abs() / 25;
    let is_at_edge = left.min(right) < list.width() / 4;
    (is_off_centre && is_at_edge).then_some(if left < right { Side::Left } else { Side::Right })
}

/// For each place, the box around all that its list item shows. A long message fills the middle of
/// its row, and only the avatar beside it tells the side.
fn item_extents(layout: &Layout, nodes: &[&Node]) -> Vec<Option<Rect>> {
    let mut items: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
    let mut extents: Vec<Option<Rect>> = vec![None; nodes.len()];
    for (place, spot) in layout.spots.iter().enumerate() {
        let item = match spot.parent {
            Some(parent) if spot.parent == spot.list => layout[parent].has_items.then_some(place),
            Some(parent) => items[parent],
            None => None,
        };
        items.push(item);
        let node = nodes[place];
        let shows = !node.text.is_empty() || !node.description.is_empty() || node.class.contains("Image");
        if let Some(item) = item
            && shows
            && node.children.is_empty()
            && !spot.rect.is_empty()
            && !TIME.is_match(&node.text)
        {
            extents[item] = Some(extents[item].map_or(spot.rect, |extent| extent.union(spot.rect)));
        }
    }
    items.iter().map(|item| extents[(*item)?]).collect()
}

/// Hebrew and Arabic, in which the whole chat is mirrored.
fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{6ff}')
}
