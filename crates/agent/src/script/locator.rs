//! Aiming by whole labels. A model that names part of a text sees what came of it; a routine does
//! not, so for it "Mom" is never "Mom (work)", nor a message that mentions her.

use super::StepOptions;
use crate::wording::Phrase;
use serde_json::Value;
use tapline_base::{Words, text::fold, words};
use tapline_screen::{Element, Screen, Selector};
use tapline_steps::Step;

#[derive(Clone, Debug, Default)]
pub struct Locator {
    pub label: Option<String>,
    pub id: Option<String>,
    pub beside: Option<String>,
    pub field: bool,
}

/// 07:45 and 7:45 AM are one label.
fn compared(label: &str) -> String {
    let label = fold(label);
    if label.contains(':') { Phrase::new(&label).folded } else { label }
}

impl Locator {
    /// `None` for a step that names no element.
    pub fn of(step: &Step, options: &StepOptions) -> Option<Self> {
        let text = |name| step.args.get(name).and_then(Value::as_str).map(str::to_owned);
        let (label, id, field) = match &*step.tool {
            "tap" | "long_press" => (text("text"), text("id"), false),
            "input_text" => (text("into"), None, true),
            _ => return None,
        };
        (label.is_some() || id.is_some()).then(|| Self { label, id, beside: options.beside.clone(), field })
    }

    /// All that fit equally well.
    pub fn candidates<'a>(&self, screen: &'a Screen) -> Vec<&'a Element> {
        let (label, beside) = (self.label.as_deref().map(compared), self.beside.as_deref().map(compared));
        let mut found: Vec<_> = (screen.elements().iter())
            .filter(|element| element.editable || element.is_from_pixels() || !self.field)
            .filter(|element| self.id.as_ref().is_none_or(|id| element.id == *id || element.short_id() == id))
            .filter(|element| label.as_ref().is_none_or(|label| compared(element.label()) == *label))
            .filter(|e| {
                beside.as_ref().is_none_or(|text| screen.beside(e).iter().any(|t| compared(t) == *text))
            })
            .collect();
        // A page's title often repeats the name of a tab or a button.
        if found.iter().any(|element| element.clickable) {
            found.retain(|element| element.clickable || element.checked.is_some());
        }
        // A switch and its caption are one thing, and so are nested nodes with one label.
        if let (Some(label), [_, _]) = (&self.label, &found[..])
            && let Ok(one) = screen.find(&Selector::Text(label.clone()))
            && found.iter().all(|element| element.label() == one.label())
            && found.contains(&one)
        {
            found = vec![one];
        }
        found
    }

    /// The one element that it names, if that can be touched.
    pub fn find<'a>(&self, screen: &'a Screen) -> Result<&'a Element, Words> {
        let name = self.label.as_ref().or(self.id.as_ref()).map_or("", |name| name);
        match self.candidates(screen)[..] {
            [only] if screen.tap_point(only).is_some() => Ok(only),
            [_] => Err(words!("“{name}” is covered.", "“{name}”被遮挡了。")),
            [] => Err(words!("“{name}” is not on the screen.", "屏幕上没有“{name}”。")),
            _ => Err(words!("Several things are called “{name}”.", "有多个元素都叫“{name}”。")),
        }
    }
}
