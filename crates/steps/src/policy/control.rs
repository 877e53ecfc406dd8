//! The ruling on one control, by its words, its neighbours and its app.

use super::{
    Risk, apps, harmless,
    lexicon::{Meaning, When, consequence, meaning},
    ruling::Ruling,
    scene::{Scene, id_words, is_search, price_in, price_on},
};
use tapline_base::{Pattern, text::fold};
use tapline_screen::Element;

const PAY_BUTTON_TEXTS: usize = 3;

static BUTTON_ID: Pattern = Pattern::new(r"\b(?:btn|button|action|fab|toggle|ib)\b");
static WARNING: Pattern = Pattern::new(r"(?i)[?？]$|\bwill\b|be undone|将|无法恢复");
static COMMITS: Pattern = Pattern::new(r"^(?:confirm|submit|确认|提交)");
static GRANTS: Pattern = Pattern::new(
    r"permissions?$|\b(?:notification|files|usage|special app) access|over other apps|unknown apps|device admin|full control
      |权限|使用权|悬浮窗|上层",
);

impl Scene<'_> {
    /// `element` is what lies under the finger, if the tree knows.
    pub fn rule_on_touch(&self, element: Option<&Element>) -> Ruling {
        let Some(element) = element.filter(|element| !element.scrollable || element.clickable) else {
            return Ruling::Unsure;
        };
        if element.takes_text() {
            return Ruling::Go;
        }
        match self.known_risk(element) {
            Some(risk) => Ruling::Ask(risk),
            None if self.is_known_harmless(element) => Ruling::Go,
            None => Ruling::Unsure,
        }
    }

    /// Enter sends a message, and submits a form as its button would.
    pub fn rule_on_enter(&self, field: Option<&Element>) -> Ruling {
        let Some(field) = field else { return self.rule_on_enter_outside_fields() };
        if is_search(field) {
            return Ruling::Go;
        }
        let buttons = self
            .elements
            .iter()
            .filter(|element| element.clickable && !element.editable && element.texts.len() == 1);
        let submits = buttons
            .filter_map(|button| self.known_risk(button))
            .find(|risk| matches!(risk, Risk::Pay | Risk::Send | Risk::Security));
        submits.or(self.is_message_box(field).then_some(Risk::Send)).map_or(Ruling::Unsure, Ruling::Ask)
    }

    fn rule_on_enter_outside_fields(&self) -> Ruling {
        if let Some(focused) = self.focused_control() {
            return self.rule_on_touch(Some(focused));
        }
        // Some messengers show no tree at all, and there Enter sends.
        let has_no_tree = self.screen.lacks_readable_text() || self.screen.tree().is_read_from_pixels();
        if apps::is_messenger(&self.window.package) && has_no_tree {
            return Ruling::Ask(Risk::Send);
        }
        self.drafts().map(|draft| self.rule_on_enter(Some(draft))).fold(Ruling::Unsure, Ruling::stricter)
    }

    fn known_risk(&self, element: &Element) -> Option<Risk> {
        if harmless::declines(element.label()) || self.is_app_icon(element) {
            return None;
        }
        match self.label_meaning(element) {
            Meaning::Risky(risk) => self.unless_only_in_name(risk, element),
            _ if element.checked.is_some() => {
                let grants = self.texts().any(|text| GRANTS.is_match(&fold(text)));
                (grants && apps::is_system(&self.window.package)).then_some(Risk::Permission)
            }
            Meaning::Confirms => self.warned_of(element).or_else(|| self.charged_by(element)),
            Meaning::Unknown => self.risk_without_known_words(element),
        }
    }

    fn label_meaning(&self, element: &Element) -> Meaning {
        // A row's further texts describe it; only on a button with a price are they its label too.
        let priced = element.texts.len() <= PAY_BUTTON_TEXTS && price_on(element).is_some();
        let worded = element.texts.iter().filter(|text| text.contains(char::is_alphabetic));
        let meanings: Vec<_> = (worded.take(if priced { PAY_BUTTON_TEXTS } else { 1 }))
            .map(|label| meaning(label, |when| self.holds(when, element)))
            .collect();
        let pays = meanings.iter().find(|meaning| **meaning == Meaning::Risky(Risk::Pay));
        *pays.or(meanings.first()).unwrap_or(&Meaning::Unknown)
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

    /// An id is written in English whatever the app's language, and a store's price is its Buy.
    fn risk_without_known_words(&self, element: &Element) -> Option<Risk> {
        let only_a_price = matches!(&element.texts[..], [text] if price_in(text) == Some(text.trim()));
        if only_a_price && element.clickable && apps::is_store(&self.window.package) {
            return Some(Risk::Pay);
        }
        let id_tells = is_wordless(element) || BUTTON_ID.is_match(&id_words(element));
        self.unless_only_in_name(self.id_risk(element).filter(|_| id_tells)?, element)
    }

    /// What a question or warning says will happen if it is agreed to.
    fn warned_of(&self, button: &Element) -> Option<Risk> {
        self.sentences_about(button).filter(|text| WARNING.is_match(text)).find_map(consequence)
    }

    fn charged_by(&self, button: &Element) -> Option<Risk> {
        let confirms_charge = COMMITS.is_match(&fold(button.label())) && self.charge().is_some();
        (price_on(button).is_some() || confirms_charge).then_some(Risk::Pay)
    }

    /// The verb may stand anywhere in an id, as in `toolbar_delete_button`.
    fn id_risk(&self, element: &Element) -> Option<Risk> {
        let id = id_words(element);
        if id.split(' ').any(|word| matches!(word, "cancel" | "deny" | "not" | "dont")) {
            return None;
        }
        let mut starts = [0].into_iter().chain(id.match_indices(' ').map(|(at, _)| at + 1));
        starts.find_map(|start| match meaning(&id[start..], |when| self.holds(when, element)) {
            Meaning::Risky(risk) => Some(risk),
            _ => None,
        })
    }

    fn is_known_harmless(&self, element: &Element) -> bool {
        let label = element.label();
        if self.is_app_icon(element) {
            return true;
        }
        if is_wordless(element) || price_in(label).is_some() || self.id_risk(element).is_some() {
            return false;
        }
        if element.checked.is_some() || element.is_slider() {
            return harmless::is_everyday_setting(label);
        }
        let is_row = self.is_list_row(element);
        // A button's further texts are its label too, and may say more than the first.
        if !is_row && element.texts.iter().any(|text| fold(text) != fold(label)) {
            return false;
        }
        if harmless::declines(label) {
            // Under "Cancel this order?", Cancel may be the yes.
            let word = fold(label);
            let repeats_question = |text: &str| word.len() > 2 && fold(text).contains(&word);
            // Beside a sum, a button that says Close may close a position or an account.
            let may_close_deal = word == "close"
                && !element.class.contains("Image")
                && !self.is_in_toolbar(element)
                && self.shows_price();
            return !may_close_deal && !self.sentences_about(element).any(repeats_question);
        }
        if !is_row && self.warned_of(element).is_some() {
            return false;
        }
        harmless::is_slight_action(label)
            || harmless::names_a_page(label)
            || is_row && harmless::is_everyday_setting(label)
            || harmless::is_slight_in_plain_setting(label) && self.is_plain_setting(element)
            || self.only_navigates(element)
    }

    /// Nothing on the screen speaks of money or passwords, or warns of anything.
    fn is_plain_setting(&self, element: &Element) -> bool {
        !self.shows_price()
            && !self.elements.iter().any(|field| field.password)
            && !self
                .sentences_about(element)
                .any(|text| consequence(text).is_some() || WARNING.is_match(text))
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
            When::Writing => self.is_typed_in || self.drafts().next().is_some(),
            When::Switch => element.checked.is_some(),
            When::InStore => apps::is_store(&self.window.package),
            When::NotInBrowser => !apps::is_browser(&self.window.package),
        }
    }
}

/// It has no label, or only a symbol.
pub fn is_wordless(element: &Element) -> bool {
    !element.texts.iter().any(|text| text.contains(char::is_alphanumeric))
}
