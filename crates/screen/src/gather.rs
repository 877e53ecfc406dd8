//! Decides which nodes make one element.

mod chat;
mod choices;

use crate::{Element, Node, Rect, Tree, element::Role, layout::Layout, line::is_legible};

/// A control with more texts than this is a panel, and its texts get lines of their own.
const MAX_TEXTS: usize = 10;
/// Nothing more is joined to an element with this many texts, each of which is compared with all.
const MAX_JOINED: usize = 40;
/// How many elements to either side count as neighbours. It keeps the work linear.
const NEARBY: usize = 8;

/// The elements in reading order, still without numbers and lines.
pub fn gather(tree: &Tree, layout: &Layout, nodes: &[&Node]) -> Vec<Element> {
    let mut elements = fold_into_controls(tree, layout, nodes);
    name_bare_controls(&mut elements, layout);
    join_texts(&mut elements, tree, layout);
    join_coinciding(&mut elements, layout);
    drop_wrappers(&mut elements, layout);
    drop_joined_labels(&mut elements, layout);
    choices::mark_chosen(&mut elements, layout, nodes);
    chat::mark_senders(&mut elements, layout, nodes);
    elements
}

fn own_texts(node: &Node) -> impl Iterator<Item = &String> {
    let field = node.editable || node.password;
    let first = if field || node.text.is_empty() { &node.hint } else { &node.text };
    // A switch's state only repeats "on" or "off".
    let state = node.is_on().is_none().then_some(&node.state);
    [first, &node.description].into_iter().chain(state).filter(|text| is_legible(text))
}

fn role(node: &Node, large: bool) -> Role {
    match () {
        () if node.editable || node.password || node.is_on().is_some() => Role::Control,
        () if node.scrollable && !node.is_slider() && !node.class.ends_with("Spinner") => Role::List,
        // On a TV, the focus is all that marks a tile as a control.
        () if node.takes_touches()
            || (node.focused && !large && node.bounds.width().min(node.bounds.height()) > 2) =>
        {
            Role::Control
        }
        () => Role::Text,
    }
}

fn element(tree: &Tree, layout: &Layout, node: &Node, place: usize) -> Element {
    let spot = layout[place];
    let mut element = Element {
        bounds: spot.rect,
        handle: node.handle,
        package: tree.windows[spot.window].package.clone(),
        id: node.id.clone(),
        class: node.class.clone(),
        value: (node.editable && !node.password).then(|| node.text.clone()),
        checked: node.is_on(),
        clickable: node.clickable,
        editable: node.editable || node.password,
        password: node.password,
        scrollable: node.scrollable,
        disabled: node.disabled,
        focused: node.focused,
        selected: node.selected,
        place,
        aim: spot.rect,
        role: role(node, spot.large),
        ..Element::default()
    };
    element.add_texts(own_texts(node).map(|text| text.trim().to_owned()));
    element
}

/// What lies in a control and takes no touches itself.
#[derive(Clone, Copy, Default)]
struct Contents {
    texts: usize,
    switches: usize,
    text_area: i64,
    tallest_text: i32,
}

impl Contents {
    /// Whether they are only a few marks on a control of these bounds, and not its label.
    fn are_scattered_in(self, bounds: Rect) -> bool {
        self.texts > 0 && self.text_area < bounds.area() / 20 && self.tallest_text < bounds.height() / 5
    }
}

/// A row's texts go on its line, and so does a switch that only the row can flip.
fn fold_into_controls(tree: &Tree, layout: &Layout, nodes: &[&Node]) -> Vec<Element> {
    let visible = |place: usize| !layout[place].rect.is_empty();
    let roles: Vec<Role> =
        nodes.iter().zip(&layout.spots).map(|(node, spot)| role(node, spot.large)).collect();
    let stands_alone = |place: usize| match nodes[place].is_on() {
        Some(_) => nodes[place].takes_touches(),
        None => roles[place] != Role::Text,
    };
    let mut hosts: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
    let mut contents = vec![Contents::default(); nodes.len()];
    let mut in_web_view = vec![false; nodes.len()];
    for (place, node) in nodes.iter().enumerate() {
        in_web_view[place] =
            layout[place].parent.is_some_and(|parent| in_web_view[parent] || nodes[parent].is_web_view());
        let host = layout[place].parent.and_then(|parent| {
            let is_host = roles[parent] != Role::Text && visible(parent);
            if is_host { Some(parent) } else { hosts[parent] }
        });
        hosts.push(host);
        if let Some(host) = host.filter(|_| visible(place) && !stands_alone(place)) {
            if own_texts(node).next().is_some() {
                let held = &mut contents[host];
                held.texts += 1;
                held.text_area = held.text_area.saturating_add(layout[place].rect.area());
                held.tallest_text = held.tallest_text.max(layout[place].rect.height());
            }
            contents[host].switches += usize::from(node.is_on().is_some());
        }
    }

    // A page's SVG or canvas has no class of its own.
    let is_drawing = |place: usize| {
        let node = nodes[place];
        let is_plain = in_web_view[place] && !node.is_web_view() && !node.editable && node.is_on().is_none();
        let is_whole_page = layout[place].rect.area() > tree.area().area() / 5 * 3;
        is_plain
            && !is_whole_page
            && roles[place] == Role::Control
            && contents[place].are_scattered_in(layout[place].rect)
    };

    let mut elements: Vec<Element> = Vec::new();
    let mut owners: Vec<Option<usize>> = vec![None; nodes.len()];
    for (place, node) in nodes.iter().enumerate().filter(|(place, _)| visible(*place)) {
        let is_empty_page = node.is_web_view() && node.children.is_empty();
        if roles[place] == Role::Text
            && own_texts(node).next().is_none()
            && !node.is_progress()
            && !is_empty_page
        {
            // A tab's chosen state may sit on its icon or its underline.
            if let Some(host) = hosts[place]
                .filter(|host| node.selected && roles[*host] == Role::Control && !layout[*host].large)
                && let Some(owner) = owners[host]
            {
                elements[owner].selected = true;
            }
            continue;
        }
        let takes_it = |host: &usize| {
            let Contents { texts, switches, .. } = contents[*host];
            let is_row = roles[*host] == Role::Control
                && !layout[*host].large
                && texts <= MAX_TEXTS
                && !is_drawing(*host);
            let one_state = nodes[*host].is_on().is_none_or(|on| node.is_on() == Some(on)) && switches == 1;
            is_row && layout[*host].rect.overlaps(layout[place].rect) && (node.is_on().is_none() || one_state)
        };
        let host = hosts[place].filter(|_| !stands_alone(place) && !node.is_progress()).filter(takes_it);
        let owner = host.and_then(|host| owners[host]);
        match owner.map(|owner| &mut elements[owner]).filter(|row| row.bounds.overlaps(layout[place].rect)) {
            Some(row) => {
                row.add_texts(own_texts(node).map(|text| text.trim().to_owned()));
                row.selected |= node.selected;
                row.print =
                    Some(row.print.map_or(layout[place].rect, |print| print.union(layout[place].rect)));
                if node.is_on().is_some() {
                    (row.checked, row.aim) = (node.is_on(), layout[place].rect);
                    row.disabled |= node.disabled;
                }
                owners[place] = owner;
            }
            None => {
                owners[place] = Some(elements.len());
                let mut element = element(tree, layout, node, place);
                if is_drawing(place) {
                    element.is_drawing = true;
                    // A browser makes up a name from the texts inside.
                    let inside = || node.walk().skip(1).take(4 * NEARBY).flat_map(own_texts);
                    element.texts.retain(|name| !is_joined_from(name, inside()));
                }
                elements.push(element);
            }
        }
    }
    elements
}

/// Some apps lay an empty button over or under its text, not around it.
fn name_bare_controls(elements: &mut Vec<Element>, layout: &Layout) {
    let mut taken = vec![false; elements.len()];
    for index in 0..elements.len() {
        let text = &elements[index];
        if text.role != Role::Text || text.texts.is_empty() {
            continue;
        }
        let lies_on = |other: &usize| {
            let (control, spot) = (&elements[*other], layout[elements[*other].place]);
            let together = (spot.window, spot.list) == (layout[text.place].window, layout[text.place].list);
            let bare = control.role == Role::Control
                && control.texts.is_empty()
                && !control.editable
                && !control.is_drawing;
            bare && together
                && !spot.large
                && !layout.holds(control.place, text.place)
                && control.bounds.encloses(text.bounds)
        };
        let under =
            nearby(index, elements.len()).filter(lies_on).min_by_key(|other| elements[*other].bounds.area());
        if let Some(under) = under {
            (elements[under].texts, taken[index]) = (text.texts.clone(), true);
        }
    }
    remove(elements, &taken);
}

/// Joins texts that nothing marks as belonging together: the status bar's, a title and its summary
/// in a list, and nested nodes that repeat each other.
fn join_texts(elements: &mut Vec<Element>, tree: &Tree, layout: &Layout) {
    elements.dedup_by(|next, first| {
        let (a, b) = (layout[first.place], layout[next.place]);
        let both_text = [&first, &next].iter().all(|e| e.role == Role::Text && !e.texts.is_empty());
        if !both_text || a.window != b.window || first.texts.len() >= MAX_JOINED {
            return false;
        }
        let gap = b.rect.top.saturating_sub(a.rect.bottom);
        let summary = a.list.is_some()
            && (a.parent, a.rect.left) == (b.parent, b.rect.left)
            && a.parent.is_some_and(|parent| Some(parent) != a.list && layout[parent].end == parent + 3)
            && (0..a.rect.height() / 2).contains(&gap);
        let setting = (first.short_id(), next.short_id()) == ("title", "summary")
            && gap < a.rect.height()
            && b.rect.bottom > a.rect.top
            && next.place - first.place <= 2;
        let repeats = layout.holds(first.place, next.place)
            && !a.large
            && a.rect.encloses(b.rect)
            && first.texts == next.texts;
        let joins = summary || setting || repeats || tree.windows[a.window].is_status_bar();
        if joins {
            first.bounds = first.bounds.union(next.bounds);
            first.add_texts(std::mem::take(&mut next.texts));
        }
        joins
    });
}

/// A control that is filled by the one in it can never be touched, so it only lends its texts.
fn join_coinciding(elements: &mut Vec<Element>, layout: &Layout) {
    elements.dedup_by(|inner, outer| {
        let joins = (outer.role, inner.role, outer.bounds) == (Role::Control, Role::Control, inner.bounds)
            && layout.holds(outer.place, inner.place)
            && !outer.editable
            && outer.checked.is_none()
            && outer.texts.len() < MAX_JOINED;
        if joins {
            std::mem::swap(inner, outer);
            outer.add_texts(std::mem::take(&mut inner.texts));
            outer.print = outer.print.into_iter().chain(inner.print).reduce(Rect::union);
            outer.focused |= inner.focused;
            outer.selected |= inner.selected;
        }
        joins
    });
}

/// Drops a control that adds nothing to those in it: it has the same label, or it has none and is
/// a backdrop or mostly filled by them.
fn drop_wrappers(elements: &mut Vec<Element>, layout: &Layout) {
    let mut dropped = vec![false; elements.len()];
    for (index, outer) in elements.iter().enumerate() {
        if outer.role == Role::List || outer.editable || outer.checked.is_some() || outer.is_drawing {
            continue;
        }
        let inner = || {
            let below =
                elements[index + 1..].iter().take_while(|inner| layout.holds(outer.place, inner.place));
            below.take(4 * NEARBY).filter(|inner| outer.bounds.contains(inner.bounds.centre()))
        };
        dropped[index] = if outer.texts.is_empty() {
            let filled = inner().map(|inner| inner.bounds.area()).fold(0, i64::saturating_add);
            let is_panel = layout[outer.place].large || inner().any(|inner| inner.role == Role::Text);
            filled > 0 && !outer.focused && (is_panel || filled >= outer.bounds.area() / 2)
        } else {
            !outer.focused && inner().any(|inner| stands_for(inner, outer))
        };
    }
    remove(elements, &dropped);
}

/// A web page names a row after all that is in it: "shirts delete" holds "shirts" and "delete". That
/// adds nothing to the first control, but tells what the second acts on, so it becomes its label.
fn drop_joined_labels(elements: &mut Vec<Element>, layout: &Layout) {
    let mut dropped = vec![false; elements.len()];
    for index in 0..elements.len().saturating_sub(2) {
        let [row, first, second] = &mut elements[index..index + 3] else { continue };
        let is_part = |part: &Element| {
            part.role == Role::Control && !part.editable && layout.holds(row.place, part.place)
        };
        if row.role == Role::Text
            && is_part(first)
            && is_part(second)
            && first.bounds.is_level_with(second.bounds)
            && second.bounds.width() < first.bounds.width() / 2
            && let [joined] = &row.texts[..]
            && is_joined_from(joined, first.texts.iter().chain(&second.texts))
        {
            second.texts.insert(0, joined.clone());
            dropped[index] = true;
        }
    }
    remove(elements, &dropped);
}

fn is_joined_from<'a>(whole: &str, parts: impl Iterator<Item = &'a String>) -> bool {
    let is_print = |letter: &char| !letter.is_whitespace();
    whole.chars().filter(is_print).eq(parts.flat_map(|part| part.chars()).filter(is_print))
}

fn stands_for(inner: &Element, outer: &Element) -> bool {
    // A switch, or an icon such as a search bar's microphone, may share its row's label and yet
    // do something else.
    let same_job = inner.bounds.area() >= outer.bounds.area() / 8
        && (inner.checked.is_none() || outer.role == Role::Text);
    inner.role == Role::Control
        && same_job
        && outer.texts.iter().all(|text| inner.texts.contains(text))
        && outer.print.is_none_or(|print| inner.bounds.encloses(print))
}

pub fn nearby(index: usize, count: usize) -> std::ops::Range<usize> {
    index.saturating_sub(NEARBY)..count.min(index + NEARBY + 1)
}

pub fn remove(elements: &mut Vec<Element>, marked: &[bool]) {
    let mut marked = marked.iter();
    elements.retain(|_| marked.next() != Some(&true));
}
