//! The risk of touching one control, by its words, its neighbours and its app.

use super::{
    Risk, apps,
    lexicon::{Meaning, When, consequence, meaning},
    scene::{Scene, id_words, is_beside, is_search, price_in},
};
use crate::aim::FINGER;
use tapline_base::{Pattern, text::fold};
use tapline_screen::{Element, Point, Rect};

/// A window with no more elements than this is one question, and all of its text bears on it.
const DIALOG_ELEMENTS: usize = 14;
/// A row's further texts describe it, unless they are as short as a button's.
const BUTTON_CHARS: usize = 20;
const BUTTON_WORDS: usize = 3;

static ENTER_KEY: Pattern = Pattern::new(r"^(?:enter|return|send|go|done|回车|换行|发送|前往|完成)?$");
static PHONE_NUMBER: Pattern = Pattern::new(r"\d[\d ()-]{2,}\d$");
static GRANTS: Pattern = Pattern::new(
    r"permissions?$|\b(?:notification|files|usage|special app) access|over other apps|unknown apps|device admin|full control
      |权限|使用权|悬浮窗|上层",
);

impl Scene<'_> {
    /// `element` is what lies under the point, if the tree knows.
    pub fn touch_risk(&self, element: Option<&Element>, at: Point) -> Option<Risk> {
        let element = element.filter(|element| !element.scrollable || element.clickable);
        if self.is_keyboard() {
            let is_enter = ENTER_KEY.is_match(&fold(element.map_or("", Element::label)));
            let field = self
                .screen
                .focused_field()
                .filter(|field| is_enter && field.value.as_ref().is_some_and(|v| !v.is_empty()));
            return Scene::at(self.screen, None)?.enter_risk(Some(field?));
        }
        match element {
            Some(element) if element.editable => None,
            Some(element) if element.texts.iter().any(|text| text.contains(char::is_alphanumeric)) => {
                self.labelled(element)
            }
            _ => self.unlabelled(element, at),
        }
    }

    /// Enter sends a message, and submits a form as its button would.
    pub fn enter_risk(&self, field: Option<&Element>) -> Option<Risk> {
        let Some(field) = field else {
            let focused = self.elements.iter().find(|element| element.focused && !element.scrollable);
            return match focused {
                Some(focused) => self.touch_risk(Some(focused), focused.bounds.centre()),
                None => {
                    self.drafts().find_map(|draft| self.enter_risk(Some(draft))).or(self.unreadable_chat())
                }
            };
        };
        if is_search(field) {
            return None;
        }
        let buttons = self
            .elements
            .iter()
            .filter(|element| element.clickable && !element.editable && element.texts.len() == 1);
        let submits = buttons
            .filter_map(|button| self.labelled(button))
            .find(|risk| matches!(risk, Risk::Pay | Risk::Send | Risk::Security));
        submits.or(self.is_message_box(field).then_some(Risk::Send))
    }

    fn labelled(&self, element: &Element) -> Option<Risk> {
        let like_a_button = |text: &&String| {
            text.chars().count() <= BUTTON_CHARS
                && text.split(' ').count() <= BUTTON_WORDS
                && !text.contains([',', '，', '、', '。'])
        };
        // A price or a count may come before the words.
        let mut worded = element.texts.iter().filter(|text| text.contains(char::is_alphabetic));
        let labels = worded.next().into_iter().chain(worded.filter(like_a_button));
        let mut confirms = false;
        for label in labels {
            match meaning(label, |when| self.holds(when, element)) {
                Meaning::Declines if element.checked.is_none() => return None,
                Meaning::Risky(Risk::Delete) if self.is_keypad_key(element) => return None,
                Meaning::Risky(risk) => return Some(risk),
                Meaning::Confirms => confirms = true,
                Meaning::Declines | Meaning::Harmless => {}
            }
        }
        let package = &self.window.package;
        let only_a_price = matches!(&element.texts[..], [text] if price_in(text) == Some(text.trim()));
        let is_button = element.clickable && (element.class.ends_with(".Button") || apps::is_store(package));
        if confirms {
            self.proposal(element)
        } else if only_a_price && is_button {
            Some(Risk::Pay)
        } else if apps::is_system(package)
            && (element.checked.is_some() && self.says(&GRANTS) || element.id.contains("allow_"))
        {
            Some(Risk::Permission)
        } else {
            // A label in another language still has an English id.
            (id_words(element).split(' ').any(|word| word == "send") && self.drafts().next().is_some())
                .then_some(Risk::Send)
        }
    }

    /// What the window asks its reader to agree to.
    fn proposal(&self, button: &Element) -> Option<Risk> {
        let is_dialog = self.elements.len() <= DIALOG_ELEMENTS;
        let said = self.elements.iter().filter(|other| other.n != button.n && !other.editable);
        let asked = said.flat_map(|other| {
            let bears_on_it = move |text: &&String| {
                is_dialog && !(other.clickable && other.texts.len() == 1 && text.len() < 16)
                    || text.ends_with(['?', '？']) && is_beside_or_above(other, button)
            };
            other.texts.iter().filter(bears_on_it)
        });
        let priced = self.charge().is_some()
            || button.texts.iter().any(|text| price_in(text).is_some())
            || is_dialog && self.shows_price();
        asked.filter_map(|text| consequence(text)).next().or(priced.then_some(Risk::Pay))
    }

    fn unlabelled(&self, element: Option<&Element>, at: Point) -> Option<Risk> {
        if let Some(element) = element {
            let id = id_words(element);
            let starts = [0].into_iter().chain(id.match_indices(' ').map(|(at, _)| at + 1));
            for words in starts.map(|start| &id[start..]).filter(|words| !words.is_empty()) {
                match meaning(words, |when| self.holds(when, element)) {
                    Meaning::Declines => return None,
                    Meaning::Risky(Risk::Delete) if self.is_keypad_key(element) => return None,
                    Meaning::Risky(risk) => return Some(risk),
                    Meaning::Confirms => return self.proposal(element),
                    Meaning::Harmless => {}
                }
            }
        }
        let finger = Rect::new(at.x - FINGER, at.y - FINGER, at.x + FINGER, at.y + FINGER);
        let area = element
            .map(|element| element.bounds)
            .filter(|bounds| bounds.height() < 6 * FINGER)
            .unwrap_or(finger);
        let is_toggle = element.is_some_and(|element| element.checked.is_some());
        let dials = || self.texts().any(|text| text.len() > 2 && PHONE_NUMBER.is_match(text));
        if self.elements.iter().any(|field| field.password && field.bounds.is_level_with(area)) {
            Some(Risk::Reveal)
        } else if self.drafts().any(|draft| is_beside(draft.bounds, area)) {
            Some(Risk::Send)
        } else if !is_toggle && self.price_beside(area).is_some() {
            Some(Risk::Pay)
        } else if element.is_some() && apps::is_dialer(&self.window.package) && dials() {
            Some(Risk::Call)
        } else {
            None
        }
    }

    /// Some messengers show no tree at all, and there Enter may well send.
    fn unreadable_chat(&self) -> Option<Risk> {
        (apps::is_messenger(&self.window.package) && self.screen.says_too_little()).then_some(Risk::Send)
    }

    fn is_keypad_key(&self, element: &Element) -> bool {
        let is_digit =
            |key: &&&Element| key.label().len() == 1 && key.label().starts_with(|c: char| c.is_ascii_digit());
        let plain = matches!(&*fold(element.label()), "" | "delete" | "删除");
        plain
            && (id_words(element).contains("backspace")
                || self.elements.iter().filter(is_digit).count() >= 10)
    }

    fn holds(&self, when: When, element: &Element) -> bool {
        match when {
            When::Always => true,
            When::Priced => self.shows_price(),
            When::Writing => self.drafts().next().is_some(),
            When::Switch => element.checked.is_some(),
            When::InStore => apps::is_store(&self.window.package),
            When::NotInBrowser => !apps::is_browser(&self.window.package),
            When::Beside(words) => self.says(words),
        }
    }

    fn says(&self, words: &Pattern) -> bool {
        self.texts().any(|text| words.is_match(&fold(text)))
    }
}

/// A sheet's question stands a little above its buttons.
fn is_beside_or_above(text: &Element, button: &Element) -> bool {
    (0..8 * button.bounds.height()).contains(&(button.bounds.bottom - text.bounds.top))
}
