//! Recognises an element on a later screen. Handles do not help: lists reuse their views.

use crate::{Element, Screen, element::Role};
use std::collections::BTreeSet;

type Context<'a> = BTreeSet<&'a str>;

impl Screen {
    /// The element of `earlier` on this screen, even if it has moved. `None` if it has gone or
    /// changed, or cannot be told from another.
    pub fn same_as(&self, earlier: &Screen, element: &Element) -> Option<&Element> {
        let element = earlier.element(element.n).filter(|own| own.place == element.place)?;
        let (before, now) = (earlier.lookalikes(element), self.lookalikes(element));
        if let ([_], [only]) = (&before[..], &now[..]) {
            let steady = |screen: &'_ Screen, element| -> BTreeSet<String> {
                let texts = screen.context(element, &[], false).into_iter();
                texts.filter(|text| !ticks(text)).map(str::to_owned).collect()
            };
            let (was, is) = (steady(earlier, element), steady(self, only));
            // Things may come and go around it, but none may take another's place.
            return (was.is_subset(&is) || is.is_subset(&was)).then_some(*only);
        }
        let context = earlier.context(element, &before, true);
        let (before, now) = (earlier.in_context(&before, &context), self.in_context(&now, &context));
        let unmoved = before.iter().map(|e| e.bounds).eq(now.iter().map(|e| e.bounds));
        let index = before.iter().position(|other| other.n == element.n)?;
        let told_apart = before.len() == 1 && now.len() == 1 && !context.is_empty();
        (told_apart || unmoved).then(|| now[index])
    }

    /// A field stays itself whatever is typed into it.
    fn lookalikes(&self, of: &Element) -> Vec<&Element> {
        let alike = |e: &&Element| {
            (&e.texts, &e.id, &e.class, &e.package) == (&of.texts, &of.id, &of.class, &of.package)
                && (e.checked, e.editable, e.password) == (of.checked, of.editable, of.password)
        };
        self.elements().iter().filter(alike).collect()
    }

    fn in_context<'a>(&self, twins: &[&'a Element], context: &Context) -> Vec<&'a Element> {
        twins.iter().copied().filter(|twin| self.context(twin, twins, true) == *context).collect()
    }

    /// The texts that say what the element is about: those of its row, card or dialog, or in a
    /// flat layout those level with it.
    fn context(&self, element: &Element, twins: &[&Element], with_controls: bool) -> Context<'_> {
        let (layout, spot) = (&self.layout, self.layout[element.place]);
        if element.role == Role::List {
            return Context::new();
        }
        let is_row = |above: &usize| {
            let holds_twin = twins.iter().any(|twin| twin.n != element.n && layout.holds(*above, twin.place));
            Some(*above) != spot.list && !layout[*above].large && !holds_twin
        };
        let row = layout.ancestors(element.place).take_while(is_row).last().unwrap_or(element.place);
        let texts_of = |belongs: &dyn Fn(&Element) -> bool| -> Context {
            let others =
                self.elements().iter().filter(|other| other.texts != element.texts && belongs(other));
            others.flat_map(|other| &other.texts).map(String::as_str).collect()
        };
        let in_row = texts_of(&|other| layout.holds(row, other.place));
        if !in_row.is_empty() {
            return in_row;
        }
        texts_of(&|other| {
            let there = layout[other.place];
            (there.window, there.list, there.large) == (spot.window, spot.list, false)
                && other.bounds.is_level_with(element.bounds)
                && (with_controls || other.role == Role::Text)
        })
    }
}

/// A clock, a counter or a percentage, which changes without making its neighbours other things.
fn ticks(text: &str) -> bool {
    let bare = text.chars().all(|c| c.is_ascii_digit() || ":./% ".contains(c));
    bare || (text.contains(|c: char| c.is_ascii_digit()) && (text.contains("second") || text.contains('秒')))
}
