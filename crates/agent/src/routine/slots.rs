//! Which words of a request were values, and so may differ next time.

use super::{checks, prune::PathStep};
use crate::{
    not_learnable::NotLearnable,
    screen_parts::is_menu,
    script::Script,
    wording::{Phrase, SlotValue, Slots, Source, keywords},
};
use std::ops::Range;
use tapline_base::text::fold;

#[derive(Default)]
pub struct Values(Vec<Value>);

struct Value {
    slot: String,
    text: String,
    place: Range<usize>,
    /// Bare words that only the model could tell to be the text, so the wording spells them out.
    is_spelt_out: bool,
}

impl Values {
    /// A value that cannot safely vary stays a fixed part of the wording.
    pub fn of(request: &Phrase, path: &[PathStep]) -> Result<Self, NotLearnable> {
        let mut values = Self::default();
        for (index, PathStep { traced, .. }) in path.iter().enumerate() {
            let later = &path[index + 1..];
            for text in checks::entered(traced).into_iter().filter(|text| !text.is_empty()) {
                if !request.has(&text) {
                    return Err(NotLearnable::OwnText);
                }
                if !affects_later_step(&text, later) && !is_opened(&text, path) {
                    let is_label = later.iter().any(|kept| fold(kept.traced.label()) == fold(&text));
                    values.add(request, &text, None, !is_label);
                }
            }
        }
        // A row that opens a page of its own name is a contact, a chat or a product. The rows of a
        // menu are too, but what follows them is particular to each.
        for PathStep { traced, .. } in path {
            if traced.is_on_content_row() && traced.only_moves() {
                values.add(request, traced.label(), Some("name"), false);
            }
        }
        Ok(values)
    }

    /// Where a request has the values that a model gave a routine. `None` unless it has them all.
    pub fn given(request: &Phrase, slots: &Slots, script: &Script) -> Option<Self> {
        let mut values = Self::default();
        for SlotValue { name, text, .. } in slots {
            values.0.push(values.find(request, name, text, script.takes_any_text(name))?);
        }
        Some(values)
    }

    fn add(&mut self, request: &Phrase, text: &str, kind: Option<&str>, takes_any_text: bool) {
        let Some(place) = request.places(text).pop() else { return };
        let written = if request.is_quoted(&place) { text } else { &request.folded[place] };
        let kind = kind.unwrap_or(keywords::kind_of(written));
        let slot = match self.0.iter().filter(|other| other.slot.starts_with(kind)).count() {
            0 => kind.to_owned(),
            earlier => format!("{kind}{}", earlier + 1),
        };
        self.0.extend(self.find(request, &slot, text, takes_any_text));
    }

    fn find(&self, request: &Phrase, slot: &str, text: &str, takes_any_text: bool) -> Option<Value> {
        let [place] = &request.places(text)[..] else { return None };
        let taken = self.0.iter().any(|other| other.place.start < place.end && place.start < other.place.end);
        // An order opens with its verb.
        if taken || place.start == 0 {
            return None;
        }
        let is_free = SlotValue::read(slot, request, place.clone(), false)
            .is_some_and(|value| value.source == Source::Literal || !takes_any_text);
        let can_be_spelt =
            takes_any_text && !request.folded[place.clone()].contains('"') && !text.contains('\n');
        let value =
            Value { slot: slot.into(), text: text.into(), place: place.clone(), is_spelt_out: !is_free };
        (is_free || can_be_spelt && keywords::kind_of_slot(slot) == "text").then_some(value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_slot(&self, text: &str) -> bool {
        self.0.iter().any(|value| text == format!("{{{}}}", value.slot))
    }

    pub fn wording(&self, request: &Phrase) -> String {
        let written = |value: &Value| match value.is_spelt_out {
            true => format!("{}={}", value.slot, request.typed(value.place.clone())),
            false => value.slot.clone(),
        };
        let slots = self.0.iter().map(|value| (value.place.clone(), written(value)));
        request.with_slots(slots.collect()).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The slot if all of `text` is its value, or else `text`.
    pub fn whole(&self, text: &str) -> String {
        let value = self.0.iter().find(|value| Phrase::new(&value.text).folded == Phrase::new(text).folded);
        value.map_or_else(|| text.into(), |value| format!("{{{}}}", value.slot))
    }

    /// With a slot wherever it holds a value, as in "Results for {text}".
    pub fn slotted(&self, text: &str) -> String {
        let text = Phrase::new(text);
        let places = self
            .0
            .iter()
            .flat_map(|value| text.places(&value.text).into_iter().map(|at| (at, value.slot.clone())));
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
            true => is_menu(&traced.before) || element.checked.is_some(),
            false => {
                is_choice
                    || label.contains(&value)
                    || traced.before.beside(element).iter().any(mentions)
                    || keywords::is_among(&label, keywords::HALVES_OF_THE_DAY)
            }
        }
    })
}
