//! One question for one deed: an approval also covers the confirmation that the app asks for on
//! the very next screen, unless that screen says something new.

use super::{
    Risk, harmless, language,
    scene::{PRICE, Scene, is_short_button, price_on, prices_in},
};
use std::{collections::HashSet, time::Duration};
use tapline_base::{
    Pattern,
    text::{fold, is_han},
};
use tapline_screen::{Element, Rect};

/// Long enough for a model to think once, and for a payment page to load.
const COVERS_FOR: Duration = Duration::from_secs(120);

static WIDER_SCOPE: Pattern = Pattern::new(
    r"\b(?:all|every\w*|entire|whole|both|also|too|others?|account|contacts|history|folder|trash|bin|subscri\w+|recurring|monthly|yearly|annual\w*|per (?:week|month|year))\b
      |全部|所有|双方|同时|一并|其他|账[号户]|清空|连续|自动续|每[周月年]",
);
/// These say what becomes of the thing, and widen nothing.
static AFTERMATH: Pattern = Pattern::new(
    r"\b(?:to|in|into|from) (?:the |your )?(?:trash|bin|contacts|account)\b|\b(?:all )?(?:of )?your (?:synced )?devices|\d+ ?(?:days?\b|天|日)",
);
static NUMBER: Pattern = Pattern::new(
    r"\d+|\b(?:two|three|four|five|six|seven|eight|nine|ten)\b|[两三四五六七八九十][个条张项封]",
);
/// Text in quotes, an address, and whom something goes to.
static NAMED: Pattern =
    Pattern::new(r#"["“「]([^"”」]+)["”」]|(\S+@\w[\w.]*\w)|[给向]([^\s?？,，。转付支发吗]+)"#);
/// A user name has no capital to tell it by.
static GOES_TO: Pattern = Pattern::new(r"\bto @?([\w.]*\w)");
/// What dialogs say of any deed. Any other word with a capital is taken for a name.
static STOCK_WORD: Pattern = Pattern::new(
    r"^(?:a|an|the|this|that|these|it|its|you|your|i|we|to|for|from|of|in|on|with|and|or|is|are|do|will|be|can|cannot|not|no|yes|ok|okay|sure|want|once|please|now|anyway
      |confirm\w*|continue|proceed|review|complete|submit|place|cancel|warning|attention|undone|permanently|forever|selected|move|trash|bin|summary|details|total|amount|due
      |delet\w+|remov\w+|discard|erase|pay\w*|buy|purchase|order|transfer|send|post|call|(?:un)?install|allow|sign|log|out|method|card
      |items?|messages?|e?mails?|notes?|files?|photos?|contact|chat|conversation|app|[a-z])$",
);

/// A step that the owner approved, and the screen that they saw it on.
pub struct LastApproval {
    package: String,
    risk: Risk,
    at: Duration,
    /// Folded: its label, and all that the screen said of it.
    label: String,
    shown: String,
    amount: Option<String>,
    addressee: Option<String>,
    controls: HashSet<(Vec<String>, String, Rect)>,
    fingerprint: u64,
}

impl LastApproval {
    pub fn new(risk: Risk, scene: &Scene, control: Option<&Element>, now: Duration) -> Self {
        // A list's other rows name other things and other people.
        let is_about_it = |element: &&&Element| {
            let is_its_row = control.is_some_and(|control| element.bounds.is_level_with(control.bounds));
            let is_chosen = element.selected || element.checked == Some(true);
            let is_row = element.clickable && !element.editable && scene.is_list_row(element);
            !is_row || is_its_row || is_chosen
        };
        let shown: Vec<_> =
            scene.elements.iter().filter(is_about_it).flat_map(|element| element.texts_and_value()).collect();
        let on_it = control.and_then(price_on);
        Self {
            package: scene.window.package.clone(),
            risk,
            at: now,
            label: fold(control.map_or("", Element::label)),
            shown: fold(&shown.join("\n")),
            amount: on_it.or(scene.amount(control.map(|control| control.bounds))).map(str::to_owned),
            addressee: scene.addressee(),
            controls: scene.elements.iter().map(|element| identity(element)).collect(),
            fingerprint: scene.screen.tree().fingerprint(),
        }
    }

    pub fn covers(&self, risk: Risk, scene: &Scene, button: &Element, now: Duration) -> bool {
        let is_known_deed =
            !matches!(risk, Risk::Unsure | Risk::Flagged | Risk::Rule | Risk::Web | Risk::Leak);
        is_known_deed
            && (risk, &scene.window.package) == (self.risk, &self.package)
            && now.saturating_sub(self.at) <= COVERS_FOR
            && scene.screen.tree().fingerprint() != self.fingerprint
            && !self.controls.contains(&identity(button))
            && self.is_confirmation(scene, button)
            && !self.says_something_new(scene, button)
    }

    /// The next row's Delete, or the next mail's, is another deed, wherever it has moved to.
    fn is_confirmation(&self, scene: &Scene, button: &Element) -> bool {
        let new_texts = || self.new_elements(scene).flat_map(|element| &element.texts);
        let asks = new_texts().any(|text| text.contains(['?', '？']));
        let offers_no = self.new_elements(scene).any(|other| {
            other.clickable
                && harmless::declines(other.label())
                && !other.bounds.is_in_toolbar_of(scene.screen.tree().size.into())
        });
        let says_confirm = fold(button.label()) != self.label
            && ["confirm", "确认", "确定"]
                .iter()
                .any(|word| new_texts().any(|text| fold(text).contains(word)));
        let pays_the_same = self.risk == Risk::Pay
            && self.amount.is_some()
            && scene.shows_price()
            && fold(button.label()) != self.label;
        let has_twin = scene.elements.iter().any(|other| {
            other.n != button.n
                && other.clickable
                && (&other.texts, &other.id) == (&button.texts, &button.id)
                && !self.controls.contains(&identity(other))
        });
        !has_twin && (asks || offers_no || says_confirm || pays_the_same)
    }

    fn says_something_new(&self, scene: &Scene, button: &Element) -> bool {
        if scene.addressee().is_some_and(|to| Some(&to) != self.addressee.as_ref() && !self.has_shown(&to)) {
            return true;
        }
        let about_it = |element: &&Element| {
            element.n == button.n || !is_short_button(element) || element.checked.is_some()
        };
        // A box that is not ticked adds nothing to the deed.
        let elements =
            self.new_elements(scene).filter(about_it).filter(|element| element.checked != Some(false));
        let texts: Vec<_> = elements.flat_map(Element::texts_and_value).collect();
        let charged = price_on(button).or(scene.amount(Some(button.bounds)));
        let is_other_amount = match (charged, &self.amount) {
            (Some(charged), Some(approved)) => charged != approved,
            _ => texts.iter().flat_map(|text| prices_in(text)).any(|price| !self.has_shown(price)),
        };
        is_other_amount || texts.iter().any(|text| self.is_new_text(text, scene))
    }

    fn is_new_text(&self, text: &str, scene: &Scene) -> bool {
        let text = PRICE.replace_all(text, " ");
        let folded = fold(&text);
        let folded = AFTERMATH.replace_all(&folded, " ");
        let widens = WIDER_SCOPE.find_iter(&folded).any(|word| !self.label.contains(word.as_str()));
        let shown_numbers: HashSet<_> = NUMBER.find_iter(&self.shown).map(|number| number.as_str()).collect();
        let counts = NUMBER
            .find_iter(&folded)
            .any(|number| number.as_str() != "1" && !shown_numbers.contains(number.as_str()));
        let mut named = NAMED.captures_iter(&text).filter_map(|found| found.iter().skip(1).flatten().next());
        let names = named.any(|name| !self.has_shown(name.as_str()));
        let is_new_name = |word: &str| {
            word.starts_with(char::is_uppercase) && !STOCK_WORD.is_match(&fold(word)) && !self.has_shown(word)
        };
        // The rules cannot tell a wider scope in a language that they do not read.
        let words = || text.split(|c: char| !c.is_alphabetic() || is_han(c)).filter(|word| !word.is_empty());
        let is_stock = !text.contains(is_han)
            && words().all(|word| STOCK_WORD.is_match(&fold(word)) || self.has_shown(word));
        let is_unread = !is_stock
            && !self.has_shown(&text)
            && !language::is_read(&text, scene.texts().chain([&*self.shown]));
        let has_recipient = matches!(self.risk, Risk::Pay | Risk::Send | Risk::Call);
        let is_new_recipient = |name: &str| !STOCK_WORD.is_match(name) && !self.has_shown(name);
        let redirects = has_recipient && GOES_TO.captures_iter(&folded).any(|to| is_new_recipient(&to[1]));
        widens || counts || names || redirects || words().any(is_new_name) || is_unread
    }

    /// As a whole word, so that "Al" is not found in "Alice".
    fn has_shown(&self, text: &str) -> bool {
        let text = fold(text);
        let in_word = |c: char| c.is_alphanumeric() && !is_han(c);
        self.shown.match_indices(&text).any(|(at, _)| {
            !self.shown[..at].ends_with(in_word) && !self.shown[at + text.len()..].starts_with(in_word)
        })
    }

    /// A dialog may be drawn within the page's own window.
    fn new_elements<'a>(&self, scene: &Scene<'a>) -> impl Iterator<Item = &'a Element> {
        scene.elements.iter().copied().filter(|element| !self.controls.contains(&identity(element)))
    }
}

fn identity(element: &Element) -> (Vec<String>, String, Rect) {
    (element.texts_and_value().map(str::to_owned).collect(), element.id.clone(), element.bounds)
}
