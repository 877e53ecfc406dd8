//! A control that the rules are unsure of, and the words around it that bear on what it does.

use crate::policy::{
    control::is_wordless,
    scene::{Scene, is_short_button},
};
use ring::digest::{Context, SHA256};
use tapline_base::{Pattern, text::fold};
use tapline_screen::{Element, Point, Rect, Screen};

/// Of a long page, so many of the nearest texts go along with a control.
const NEAREST_TEXTS: usize = 12;
/// Of a digest. Nobody can make a second screen that shares so many.
const KEY_BYTES: usize = 16;

static CLOCK: Pattern = Pattern::new(r"\b\d{1,2}:\d\d(?::\d\d)?\b");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Tap,
    Hold,
    SwipeLeft,
    SwipeRight,
    Drag,
    Enter,
}

#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub gesture: Gesture,
    /// `None` for a bare point.
    pub element: Option<&'a Element>,
    pub at: Point,
}

/// Stands for an app, a control, a gesture and the words that bear on them.
pub type ControlKey = String;

impl<'a> Control<'a> {
    /// A list, or a view that fills much of the screen, says nothing of the point that is touched.
    pub fn at(gesture: Gesture, element: Option<&'a Element>, at: Point) -> Self {
        Self { gesture, element: element.filter(|element| !element.scrollable), at }
    }

    pub fn tap_on(element: &'a Element) -> Self {
        Self::at(Gesture::Tap, Some(element), element.bounds.centre())
    }

    /// Whether only the place that is touched tells what it is, as on a canvas.
    pub fn is_bare_point(&self, scene: &Scene) -> bool {
        let is_canvas = |element: &Element| {
            !element.editable && element.bounds.area() > Rect::from(scene.screen.tree().size).area() / 4
        };
        self.element.is_none_or(is_canvas)
    }

    pub fn needs_picture(&self, scene: &Scene) -> bool {
        self.is_bare_point(scene)
            || self.element.is_some_and(|element| !element.editable && is_wordless(element))
    }

    /// The page's title and the texts near it, in reading order. A list's other rows do not count,
    /// so a row keeps its verdict while the list changes.
    pub fn surroundings<'s>(&self, scene: &Scene<'s>) -> Vec<&'s Element> {
        let centre = self.element.map_or(self.at, |element| element.bounds.centre());
        let is_in_dialog = scene.is_dialog();
        let bears = |other: &&Element| {
            let is_itself = self.element.is_some_and(|element| element.n == other.n);
            let is_its_row = other.bounds.contains(centre);
            let is_text = !other.clickable || other.editable;
            let is_message = is_in_dialog && !is_short_button(other) && !scene.is_list_row(other);
            !is_itself && !other.texts.is_empty() && (is_text || is_its_row || is_message)
        };
        let mut texts: Vec<&Element> = scene.elements.iter().copied().filter(bears).collect();
        let title = texts.first().map(|title| title.n);
        let charge = scene.charge();
        texts.sort_by_key(|text| {
            let states_charge =
                charge.is_some_and(|charge| text.texts.iter().any(|own| own.contains(charge)));
            let always_counts = Some(text.n) == title || states_charge;
            (!always_counts, text.bounds.centre().y.abs_diff(centre.y))
        });
        texts.truncate(NEAREST_TEXTS);
        texts.sort_by_key(|text| text.n);
        texts
    }

    /// Whether it is at the same place on a newer screen, with the same words around it.
    pub fn is_still_there(&self, scene: &Scene, newer: &Screen) -> bool {
        if newer.tree().fingerprint() == scene.screen.tree().fingerprint() {
            return true;
        }
        let is_key = self.gesture == Gesture::Enter;
        let Some(now) = Scene::at(newer, (!is_key).then_some(self.at)) else { return false };
        let element = match self.element {
            Some(field) if is_key => newer.same_as(scene.screen, field),
            None if is_key => now.focused_control(),
            _ => newer.element_at(self.at),
        };
        Control::at(self.gesture, element, self.at).key(&now, &[]) == self.key(scene, &[])
    }

    /// `picture` is what a bare point is judged on.
    pub fn key(&self, scene: &Scene, picture: &[u8]) -> ControlKey {
        let mut parts = vec![scene.window.package.clone(), format!("{:?}", self.gesture)];
        if let Some(element) = self.element {
            parts.extend([element.id.clone(), element.class.clone(), format!("{:?}", element.checked)]);
            parts.push(steady_words(element));
        }
        if self.is_bare_point(scene) {
            parts.push(format!("{:?}", self.at));
        } else if let Some(icon) = self.element.filter(|_| self.needs_picture(scene)) {
            // A microphone turns into Send once the box beside it holds text.
            parts.push(format!("{:?} {}", icon.bounds, scene.drafts().count()));
        }
        let mut around: Vec<_> = self.surroundings(scene).into_iter().map(steady_words).collect();
        around.sort();
        let mut digest = Context::new(&SHA256);
        for part in parts.iter().chain(&around) {
            digest.update(&(part.len() as u64).to_le_bytes());
            digest.update(part.as_bytes());
        }
        if self.is_bare_point(scene) {
            digest.update(picture);
        }
        hex::encode(&digest.finish().as_ref()[..KEY_BYTES])
    }
}

/// A clock changes by itself. Any other number may be an amount or a count.
fn steady_words(element: &Element) -> String {
    CLOCK.replace_all(&fold(&element.texts.join("\n")), "0:00").into_owned()
}
