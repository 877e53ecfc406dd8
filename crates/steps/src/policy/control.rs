//! The risk of touching one control, by its words, its neighbours and its app.

use super::{
    Risk, apps,
    lexicon::{Meaning, When, consequence, meaning},
    scene::{Scene, id_words, is_beside, is_search, price_in},
};
use crate::target::FINGER;
use tapline_base::{Pattern, text::fold};
use tapline_screen::{Element, Point, Rect};

/// A window with no more elements than this is one question, and all of its text bears on it.
const DIALOG_ELEMENTS: usize = 14;
const PAY_BUTTON_TEXTS: usize = 3;
/// Shorter text is a label.
const SENTENCE_BYTES: usize = 16;

static BUTTON_ID: Pattern = Pattern::new(r"\b(?:btn|button|action|fab|toggle|ib)\b");
static WARNING: Pattern =
    Pattern::new(r"(?i)[?？]$|\bwill\b|be undone|you owe|full control|for this call|将|无法恢复");
static ONWARD: Pattern = Pattern::new(r"^(?:next|done|下一步|完成)$");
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
        // A row's further texts describe it; only on a button with a price are they its label too.
        let priced = element.texts.len() <= PAY_BUTTON_TEXTS
            && element.texts.iter().any(|text| price_in(text).is_some());
        let worded = element.texts.iter().filter(|text| text.contains(char::is_alphabetic));
        let meanings: Vec<_> = (worded.take(if priced { PAY_BUTTON_TEXTS } else { 1 }))
            .map(|label| meaning(label, |when| self.holds(when, element)))
            .collect();
        let pays = meanings.iter().find(|meaning| **meaning == Meaning::Risky(Risk::Pay));
        match *pays.or(meanings.first()).unwrap_or(&Meaning::Unknown) {
            Meaning::Risky(risk) => self.unless_only_in_name(risk, element),
            _ if element.checked.is_some() => {
                (apps::is_system(&self.window.package) && self.says(&GRANTS)).then_some(Risk::Permission)
            }
            Meaning::Declines | Meaning::Harmless => None,
            Meaning::Confirms => self.proposal(element),
            Meaning::Unknown => self.by_place(element),
        }
    }

    /// A keypad's Delete, a to-do called "Pay rent" and a dialog's own title do no such thing.
    fn unless_only_in_name(&self, risk: Risk, element: &Element) -> Option<Risk> {
        let only_in_name = match risk {
            Risk::Delete if self.is_keypad_key(element) => true,
            Risk::Delete | Risk::Send | Risk::Call if element.checked.is_some() => true,
            Risk::Pay => element.class.ends_with("CheckBox"),
            _ => false,
        };
        let is_title = !element.clickable && element.label().ends_with(['?', '？']);
        (!only_in_name && !is_title).then_some(risk)
    }

    /// For a label that says nothing that we know, perhaps in another language.
    fn by_place(&self, element: &Element) -> Option<Risk> {
        let only_a_price = matches!(&element.texts[..], [text] if price_in(text) == Some(text.trim()));
        let is_button = element.class.ends_with("Button");
        if only_a_price && element.clickable && (is_button || apps::is_store(&self.window.package)) {
            return Some(Risk::Pay);
        }
        let id = id_words(element);
        if (BUTTON_ID.is_match(&id) || self.drafts().next().is_some())
            && let Meaning::Risky(risk) = self.id_meaning(element)
        {
            return self.unless_only_in_name(risk, element);
        }
        let ends_the_box = |draft: &Element| {
            draft.bounds.is_level_with(element.bounds)
                && element.bounds.left >= draft.bounds.centre().x
                && self.is_message_box(draft)
        };
        if element.clickable && self.drafts().any(ends_the_box) {
            return Some(Risk::Send);
        }
        // Under a question or a warning, any button that does not decline agrees.
        let warnings = self.bearing_on(element).filter(|text| WARNING.is_match(text));
        warnings.filter(|_| is_button && self.elements.len() <= DIALOG_ELEMENTS).find_map(consequence)
    }

    /// What the window asks its reader to agree to.
    fn proposal(&self, button: &Element) -> Option<Risk> {
        let commits = !ONWARD.is_match(&fold(button.label()));
        let priced = self.charge().is_some()
            || button.texts.iter().any(|text| price_in(text).is_some())
            || commits && self.elements.len() <= DIALOG_ELEMENTS && self.shows_price();
        self.bearing_on(button).find_map(consequence).or(priced.then_some(Risk::Pay))
    }

    /// All of a dialog's text, or on a page the sentences a little above the button.
    fn bearing_on(&self, button: &Element) -> impl Iterator<Item = &str> {
        let is_dialog = self.elements.len() <= DIALOG_ELEMENTS;
        let bears = move |other: &&&Element| {
            let is_another_button =
                other.clickable && other.texts.len() == 1 && other.label().len() < SENTENCE_BYTES;
            let is_above =
                (0..8 * button.bounds.height()).contains(&(button.bounds.bottom - other.bounds.top));
            let is_sentence = !other.clickable && other.label().len() >= SENTENCE_BYTES
                || other.label().ends_with(['?', '？']);
            other.n != button.n
                && !other.editable
                && if is_dialog { !is_another_button } else { is_above && is_sentence }
        };
        self.elements.iter().filter(bears).flat_map(|other| &other.texts).map(String::as_str)
    }

    /// The verb may stand anywhere in an id, as in `toolbar_delete_button`.
    fn id_meaning(&self, element: &Element) -> Meaning {
        let id = id_words(element);
        let starts = [0].into_iter().chain(id.match_indices(' ').map(|(at, _)| at + 1));
        let mut meanings = starts.map(|start| meaning(&id[start..], |when| self.holds(when, element)));
        meanings.find(|meaning| *meaning != Meaning::Unknown).unwrap_or(Meaning::Unknown)
    }

    fn unlabelled(&self, element: Option<&Element>, at: Point) -> Option<Risk> {
        if let Some(element) = element {
            match self.id_meaning(element) {
                Meaning::Declines => return None,
                Meaning::Risky(risk) => return self.unless_only_in_name(risk, element),
                Meaning::Confirms if element.id.to_lowercase().contains("clear") => return None,
                Meaning::Confirms if self.drafts().next().is_none() => return self.proposal(element),
                _ => {}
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
            When::InMessenger => apps::is_messenger(&self.window.package),
            When::Priced | When::BearsPrice => self.shows_price(),
            When::Writing => self.is_typed_in || self.drafts().next().is_some(),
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
