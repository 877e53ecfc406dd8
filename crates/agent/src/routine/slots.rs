//! Which words of a request were values, and so may differ next time.

use super::{
    Unfit, cues,
    prune::{Stride, only_moves},
    vet,
    wording::Phrase,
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
    pub fn of(request: &Phrase, strides: &[Stride]) -> Result<Self, Unfit> {
        let mut values = Self::default();
        for (index, Stride { print, .. }) in strides.iter().enumerate() {
            if let Some(text) = vet::typed(print).filter(|text| !text.is_empty()) {
                if !request.has(&text) {
                    return Err(Unfit::OwnText);
                }
                if !steers(&text, &strides[index + 1..]) && !is_opened(&text, strides) {
                    values.add(request, &text, None);
                }
            }
        }
        // A row that opens a page of its own name is a contact, a chat or a product. The rows of a
        // menu are too, but what follows them is particular to each.
        for Stride { print, .. } in strides {
            let is_row = print.element.as_ref().is_some_and(|element| print.before.is_row(element));
            if is_row && only_moves(print) && !print.opens_app() && !vet::is_menu(print) {
                values.add(request, print.label(), Some("name"));
            }
        }
        Ok(values)
    }

    fn add(&mut self, request: &Phrase, text: &str, kind: Option<&str>) {
        let [place] = &request.places(text)[..] else { return };
        let kind = kind.unwrap_or(cues::kind_of(text));
        let taken = self.0.iter().any(|other| other.place.start < place.end && place.start < other.place.end);
        // An order opens with its verb.
        if taken
            || place.start == 0
            || !cues::is_value(kind, request.typed(place.clone()), request.is_quoted(place))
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
fn is_opened(text: &str, strides: &[Stride]) -> bool {
    let opening =
        strides.iter().filter(|Stride { print, .. }| print.opens_app() || print.step.tool == "open_url");
    let mut names = opening.flat_map(|Stride { print, .. }| {
        print.step.args.values().filter_map(|value| value.as_str()).chain([print.label()])
    });
    names.any(|name| name.split(['.', '/', '=']).any(|part| Phrase::new(part).has(text)))
}

/// Whether a later step was chosen because of this value, in a way that another would not repeat.
fn steers(text: &str, later: &[Stride]) -> bool {
    let value = fold(text);
    later.iter().map(|stride| &stride.print).filter(|print| vet::typed(print).is_none()).any(|print| {
        let (label, Some(element)) = (fold(print.label()), &print.element) else { return false };
        let is_choice = print.before.switch_of(element).is_some() || print.before.is_row(element);
        let mentions = |text: &&str| fold(text).contains(&value);
        match label == value {
            true => vet::is_menu(print) || element.checked.is_some(),
            false => {
                is_choice
                    || label.contains(&value)
                    || print.before.beside(element).iter().any(mentions)
                    || cues::is_among(&label, cues::HALVES_OF_THE_DAY)
            }
        }
    })
}
