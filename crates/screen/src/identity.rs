//! Recognises an element on a later screen. Handles do not help: lists reuse their views.

use crate::{Element, Rect, Screen, element::Role, screen::MAX_LINES};
use std::{borrow::Borrow, collections::BTreeSet, ops::Range};

type Context<'a> = BTreeSet<&'a str>;

impl Screen {
    /// The element of `earlier` on this screen, even if it has moved. `None` if it has gone or
    /// changed, or cannot be told from another.
    pub fn same_as(&self, earlier: &Screen, element: &Element) -> Option<&Element> {
        let element = earlier.element(element.n).filter(|own| own.place == element.place)?;
        let (before, now) = (earlier.lookalikes(element), self.lookalikes(element));
        let same = match (&before[..], &now[..]) {
            ([_], [only]) => {
                let (was, is) = (earlier.context(element, &[]), self.context(only, &[]));
                let (moved, listed) = (only.bounds != element.bounds, self.layout[only.place].list.is_some());
                // Things may come and go around it, but none may take another's place. In a list
                // that moved, what is missing may be all that told two items apart.
                let agrees = match moved {
                    true if listed || was.is_empty() != is.is_empty() => was == is,
                    true => one_holds_the_other(&was, &is),
                    false => one_holds_the_other(&steady(was), &steady(is)),
                };
                agrees.then_some(*only)
            }
            _ => {
                let context = earlier.context(element, &before);
                // Each twin's context may take a look at the whole screen. Among more of them than
                // are ever shown, only one that has stayed in its place is recognised.
                let at = (before.len().max(now.len()) > MAX_LINES).then_some(element.bounds);
                let (before, now) =
                    (earlier.in_context(&before, &context, at), self.in_context(&now, &context, at));
                let unmoved = before.iter().map(|e| e.bounds).eq(now.iter().map(|e| e.bounds));
                let told_apart = before.len() == 1 && now.len() == 1 && !context.is_empty();
                let index = before.iter().position(|other| other.n == element.n)?;
                (told_apart || unmoved).then(|| now[index])
            }
        };
        same.filter(|same| same.checked == element.checked)
    }

    /// A field stays itself whatever is typed into it.
    pub(crate) fn lookalikes(&self, of: &Element) -> Vec<&Element> {
        let alike = |e: &&Element| {
            (&e.texts, &e.id, &e.class, &e.package) == (&of.texts, &of.id, &of.class, &of.package)
                && (e.editable, e.password) == (of.editable, of.password)
        };
        self.elements().iter().filter(alike).collect()
    }

    fn in_context<'a>(&self, twins: &[&'a Element], context: &Context, at: Option<Rect>) -> Vec<&'a Element> {
        let there =
            twins.iter().copied().filter(|twin| at.is_none_or(|at| twin.bounds == at)).take(MAX_LINES);
        there.filter(|twin| self.context(twin, twins) == *context).collect()
    }

    /// The texts that say what the element is about: those of its row, card or dialog, or in a
    /// flat layout those level with it.
    pub(crate) fn context(&self, element: &Element, twins: &[&Element]) -> Context<'_> {
        let (layout, spot) = (&self.layout, self.layout[element.place]);
        if element.role == Role::List {
            return Context::new();
        }
        let in_item = spot.list.is_some_and(|list| layout[list].has_items);
        let is_row = |above: &usize| {
            let holds_twin = within(twins, *above..layout[*above].end).len() > 1;
            Some(*above) != spot.list && (in_item || !layout[*above].large) && !holds_twin
        };
        let row = layout.ancestors(element.place).take_while(is_row).last().unwrap_or(element.place);
        let in_row = other_texts(element, within(self.elements(), row..layout[row].end).iter());
        if !in_row.is_empty() {
            return in_row;
        }
        let level = self.elements().iter().filter(|other| {
            let there = &layout[other.place];
            other.bounds.is_level_with(element.bounds)
                && (there.window, there.list, there.large) == (spot.window, spot.list, false)
                && (!twins.is_empty() || other.role == Role::Text)
        });
        other_texts(element, level)
    }
}

/// Elements are in the order of their places.
fn within<E: Borrow<Element>>(elements: &[E], places: Range<usize>) -> &[E] {
    let before = |place| elements.partition_point(|element| element.borrow().place < place);
    &elements[before(places.start)..before(places.end)]
}

fn other_texts<'a>(than: &Element, elements: impl Iterator<Item = &'a Element>) -> Context<'a> {
    elements
        .filter(|other| other.texts != than.texts)
        .flat_map(|other| &other.texts)
        .map(String::as_str)
        .collect()
}

fn one_holds_the_other(a: &Context, b: &Context) -> bool {
    a.is_subset(b) || b.is_subset(a)
}

/// Without clocks, small counters and percentages, which change while their neighbours stay what
/// they are.
fn steady(mut context: Context) -> Context {
    context.retain(|text| {
        let longest_number = text.split(|c: char| !c.is_ascii_digit()).map(str::len).max().unwrap_or(0);
        let bare = text.chars().all(|c| c.is_ascii_digit() || ":./% ".contains(c));
        let ticks = bare || text.contains("second") || text.contains('秒');
        !(ticks && (1..=3).contains(&longest_number))
    });
    context
}
