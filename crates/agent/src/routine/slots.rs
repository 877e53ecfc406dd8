//! Which words of a request were values, and so may differ next time.

use super::{checks, prune::PathStep};
use crate::{
    not_learnable::NotLearnable,
    wording::{Phrase, keywords},
};
use std::ops::Range;
use tapline_base::text::fold;

#[derive(Default)]
pub struct Values(Vec<Value>);

struct Value {
    slot: String,
    text: String,
    place: Range<usize>,
}

impl Values {
    /// A value that cannot safely vary stays a fixed part of the wording.
    pub fn of(request: &Phrase, path: &[PathStep]) -> Result<Self, NotLearnable> {
        let mut values = Self::default();
        for (index, PathStep { traced, .. }) in path.iter().enumerate() {
            if let Some(text) = checks::typed(traced).filter(|text| !text.is_empty()) {
                if !request.has(&text) {
                    return Err(NotLearnable::OwnText);
                }
                if !affects_later_step(&text, &path[index + 1..]) && !is_opened(&text, path) {
                    values.add(request, &text, None);
                }
            }
        }
        // A row that opens a page of its own name is a contact, a chat or a product. The rows of a
        // menu are too, but what follows them is particular to each.
        for PathStep { traced, .. } in path {
            let is_row = traced.element.as_ref().is_some_and(|element| traced.before.is_row(element));
            if is_row && traced.only_moves() && !traced.opens_app() && !checks::is_menu(traced) {
                values.add(request, traced.label(), Some("name"));
            }
        }
        Ok(values)
    }

    fn add(&mut self, request: &Phrase, text: &str, kind: Option<&str>) {
        let [place] = &request.places(text)[..] else { return };
        let kind = kind.unwrap_or(keywords::kind_of(text));
        let taken = self.0.iter().any(|other| other.place.start < place.end && place.start < other.place.end);
        // An order opens with its verb.
        if taken
            || place.start == 0
            || !keywords::is_value(kind, request.typed(place.clone()), request.is_quoted(place))
        {
            return;
        }
        let slot = match self.0.iter().filter(|other| other.slot.starts_with(kind)).count() {
            0 => kind.to_owned(),
            earlier => format!("{kind}{}", earlier + 1),
        };
        self.0.push(Value { slot, text: text.into(), place: place.clone() });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_slot(&self, text: &str) -> bool {
        self.0.iter().any(|value| text == format!("{{{}}}", value.slot))
    }

    pub fn wording(&self, request: &Phrase) -> String {
        let slots = self.0.iter().map(|value| (value.place.clone(), &*value.slot));
        request.with_slots(slots.collect()).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The slot if all of `text` is its value, or else `text`.
    pub fn whole(&self, text: &str) -> String {
        let value = self.0.iter().find(|value| fold(&value.text) == fold(text));
        value.map_or_else(|| text.into(), |value| format!("{{{}}}", value.slot))
    }

    /// With a slot wherever it holds a value, as in "Results for {text}".
    pub fn slotted(&self, text: &str) -> String {
        let text = Phrase::new(text);
        let places =
            self.0.iter().flat_map(|value| text.places(&value.text).into_iter().map(|at| (at, &*value.slot)));
        text.with_slots(places.collect())
    }
}

/// Whether it also names an app or an address that was opened. Those steps take no slot.
fn is_opened(text: &str, path: &[PathStep]) -> bool {
    let opening =
        path.iter().filter(|PathStep { traced, .. }| traced.opens_app() || traced.step.tool == "open_url");
    let mut names = opening.flat_map(|PathStep { traced, .. }| {
        traced.step.args.values().filter_map(|value| value.as_str()).chain([traced.label()])
    });
    names.any(|name| name.split(['.', '/', '=']).any(|part| Phrase::new(part).has(text)))
}

/// Whether a later step was chosen because of this value, in a way that another would not repeat.
fn affects_later_step(text: &str, later: &[PathStep]) -> bool {
    let value = fold(text);
    later.iter().map(|kept| &kept.traced).filter(|traced| checks::typed(traced).is_none()).any(|traced| {
        let (label, Some(element)) = (fold(traced.label()), &traced.element) else { return false };
        let is_choice = traced.before.switch_of(element).is_some() || traced.before.is_row(element);
        let mentions = |text: &&str| fold(text).contains(&value);
        match label == value {
            true => checks::is_menu(traced) || element.checked.is_some(),
            false => {
                is_choice
                    || label.contains(&value)
                    || traced.before.beside(element).iter().any(mentions)
                    || keywords::is_among(&label, keywords::HALVES_OF_THE_DAY)
            }
        }
    })
}
