//! Decides which nodes make one element.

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
    for (place, node) in nodes.iter().enumerate() {
        let host = layout[place].parent.and_then(|parent| {
            let is_host = roles[parent] != Role::Text && visible(parent);
            if is_host { Some(parent) } else { hosts[parent] }
        });
        hosts.push(host);
        if let Some(host) = host.filter(|_| visible(place) && !stands_alone(place)) {
            contents[host].texts += usize::from(own_texts(node).next().is_some());
            contents[host].switches += usize::from(node.is_on().is_some());
        }
    }

    let mut elements: Vec<Element> = Vec::new();
    let mut owners: Vec<Option<usize>> = vec![None; nodes.len()];
    for (place, node) in nodes.iter().enumerate().filter(|(place, _)| visible(*place)) {
        if roles[place] == Role::Text && own_texts(node).next().is_none() && !node.is_progress() {
            continue;
        }
        let takes_it = |host: &usize| {
            let Contents { texts, switches } = contents[*host];
            let is_row = roles[*host] == Role::Control && !layout[*host].large && texts <= MAX_TEXTS;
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
                elements.push(element(tree, layout, node, place));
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
            let bare = control.role == Role::Control && control.texts.is_empty() && !control.editable;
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
        if outer.role == Role::List || outer.editable || outer.checked.is_some() {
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
