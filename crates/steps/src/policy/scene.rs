//! The window that a step would touch, and what it tells of money, messages and recipients.

use super::apps;
use crate::target::Target;
use std::{collections::HashSet, sync::OnceLock};
use tapline_base::{Pattern, text::fold};
use tapline_screen::{Element, Node, Point, Rect, Screen, Window, WindowKind};

/// A sum with its currency before or after it. Thousands may be set off by spaces or apostrophes.
pub static PRICE: Pattern = Pattern::new(
    r"(?i)(?:(?:\b(?:r|us|hk|nt|ca?|au?|nz|mx|s))?\$|[€£¥￥₹₩₽₺₪₫฿₱₦₴৳]|\b(?:usd|eur|gbp|rmb|cny|chf|jpy|krw|inr|brl|cad|aud|hkd|twd|sgd|mxn|pln|sek|nok|dkk|aed|sar|rs|rp|ksh|kr)\.?)
      [ \u{a0}\u{202f}]?(?:\d{1,3}(?:(?: \d{3})+,\d\d\b|(?:[\u{a0}\u{202f}'’]\d{3})+[\d,.]*)|\d[\d,.]*)
      |(?:\b\d{1,3}(?:[ \u{a0}\u{202f}'’]\d{3})+(?:[.,]\d+)?|\d[\d,.]*)(?:[€₽₺₪₫฿₴đ]|[ \u{a0}\u{202f}][€₽₺₪₫฿₴]\B|[ \u{a0}\u{202f}]?(?:[元块円원]|zł|kč|грн|руб|บาท
      |(?:usd|eur|gbp|rmb|cny|chf|jpy|krw|inr|brl|cad|aud|hkd|twd|sgd|mxn|pln|sek|nok|dkk|czk|huf|aed|sar|vnd|kr|tl|lei|(?-i:Ft))\b))",
);
static BARE_AMOUNT: Pattern = Pattern::new(r"\d[\d,]*[.,]\d\d\b");
static CHARGE: Pattern = Pattern::new(
    r"(?i)\b(?:total|charged?|due|to pay|billed|amount|per month|a month)\b|合计|总计|实付|应付|需付|金额|连续包",
);
static NO_CHARGE: Pattern = Pattern::new(r"(?i)sav(?:ed|ings?)|discount|before tax|优惠|已省|已减");
static SEARCH_FIELD: Pattern =
    Pattern::new(r"search|query|\bfind\b|filter|url|omnibox|address ?bar|搜索|查找|查询|网址");
static MESSAGE_FIELD: Pattern =
    Pattern::new(r"messag|reply|comment|chat|compose|\bpost\b|tweet|say |消息|信息|短信|评论|回复|留言|说点");
static ADDRESSED: Pattern = Pattern::new(r"(?i)^(?:to|recipient|收件人|收款人|发送给|转账给) ?[:：] ?(.+)");
static NO_NAME: Pattern = Pattern::new(
    r"^(?:back|navigate up|close|new |compose|forward|share|select|send|返回|关闭|新|转发|分享|选择|发送)",
);

/// A window with no more elements than this is one question, and all of its text bears on it.
const DIALOG_ELEMENTS: usize = 14;
/// Shorter text is a label.
const SENTENCE_BYTES: usize = 16;

#[derive(Clone)]
pub struct Scene<'a> {
    pub screen: &'a Screen,
    pub window: &'a Window,
    pub elements: Vec<&'a Element>,
    /// The step types first, so a field that is empty now will not be.
    pub is_typed_in: bool,
    /// The installed apps' names, on a home screen only.
    pub app_labels: Vec<String>,
    /// The phone is set to a language that the rules do not read.
    pub is_foreign_locale: bool,
    /// Looked for once, since every control of the window asks for it.
    charge: OnceLock<Option<String>>,
}

impl<'a> Scene<'a> {
    /// The window under a point, or with none the one that takes the input.
    pub fn at(screen: &'a Screen, point: Option<Point>) -> Option<Self> {
        let windows = || screen.tree().windows.iter().rev();
        let window = match point {
            Some(point) => windows().find(|window| window.bounds.contains(point)),
            None => screen.focused_field().and_then(|field| {
                windows().find(|window| window.nodes().any(|node| node.handle == field.handle))
            }),
        };
        let window = window.or(screen.tree().input_window())?;
        let handles: HashSet<_> = window.nodes().map(|node| node.handle).collect();
        let elements = screen.elements().iter().filter(|element| handles.contains(&element.handle)).collect();
        Some(Self {
            screen,
            window,
            elements,
            is_typed_in: false,
            app_labels: Vec::new(),
            is_foreign_locale: false,
            charge: OnceLock::new(),
        })
    }

    /// The window that a step works: the one under its target, or for a key of the keyboard the one
    /// that takes the input.
    pub fn worked_by(&self, target: Option<&Target>) -> Option<Self> {
        Self::at(self.screen, target.map(|target| target.at).filter(|_| !self.is_keyboard()))
    }

    pub fn is_keyboard(&self) -> bool {
        self.window.kind == WindowKind::Keyboard
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.elements.iter().flat_map(|element| element.texts_and_value())
    }

    pub fn is_home(&self) -> bool {
        let tree = self.screen.tree();
        tree.is_home() && tree.foreground().is_some_and(|front| std::ptr::eq(front, self.window))
    }

    pub fn is_dialog(&self) -> bool {
        self.elements.len() <= DIALOG_ELEMENTS
    }

    /// Whether an element, or with none the window, is a page that anyone may have written.
    pub fn is_web_page(&self, element: Option<&Element>) -> bool {
        let in_browser = apps::is_browser(&self.window.package);
        match element {
            // A browser's own controls have ids of its package.
            Some(element) if in_browser => {
                !element.id.starts_with(&format!("{}:", self.window.package))
                    || self.screen.is_in_web_view(element)
            }
            Some(element) => self.screen.is_in_web_view(element),
            None => in_browser || self.window.nodes().any(Node::is_web_view),
        }
    }

    pub fn focused_field(&self) -> Option<&'a Element> {
        self.elements.iter().copied().rfind(|element| element.editable && element.focused)
    }

    pub fn focused_control(&self) -> Option<&'a Element> {
        self.elements.iter().copied().find(|element| element.focused && !element.scrollable)
    }

    /// All of a dialog's text, or on a page the sentences a little above the button.
    pub fn sentences_about(&self, button: &Element) -> impl Iterator<Item = &'a str> {
        let bears = move |other: &&&Element| {
            let is_above =
                (0..8 * button.bounds.height()).contains(&(button.bounds.bottom - other.bounds.top));
            let is_sentence = !other.clickable && other.label().len() >= SENTENCE_BYTES
                || other.label().ends_with(['?', '？']);
            other.n != button.n
                && !other.editable
                && if self.is_dialog() { !is_short_button(other) } else { is_above && is_sentence }
        };
        self.elements.iter().filter(bears).flat_map(|other| &other.texts).map(String::as_str)
    }

    pub fn shows_price(&self) -> bool {
        self.texts().any(|text| PRICE.is_match(text))
    }

    fn price_beside(&self, area: Rect) -> Option<&'a str> {
        let beside = self.elements.iter().filter(|element| is_beside(element.bounds, area));
        beside.flat_map(|element| element.texts_and_value()).find_map(price_in)
    }

    /// A sum that the screen says will be charged; its caption may be an element of its own.
    pub fn charge(&self) -> Option<&str> {
        self.charge.get_or_init(|| self.find_charge().map(str::to_owned)).as_deref()
    }

    fn find_charge(&self) -> Option<&'a str> {
        self.elements
            .iter()
            .rev()
            .filter(|element| {
                element.texts.iter().any(|text| CHARGE.is_match(text) && !NO_CHARGE.is_match(text))
            })
            .find_map(|caption| {
                let amount =
                    |text: &'a str| price_in(text).or_else(|| Some(BARE_AMOUNT.find(text)?.as_str()));
                caption.texts_and_value().find_map(amount).or_else(|| self.price_beside(caption.bounds))
            })
    }

    /// The charge, else the price on or by the control, else the only one there is.
    pub fn amount(&self, control: Option<Rect>) -> Option<&str> {
        let mut prices = self.texts().filter_map(price_in);
        let only = prices.next().filter(|first| prices.all(|other| other == *first));
        self.charge().or_else(|| self.price_beside(control?)).or(only)
    }

    /// The fields that hold text, search boxes aside.
    pub fn drafts(&self) -> impl Iterator<Item = &'a Element> {
        let filled = |field: &&Element| field.value.as_ref().is_some_and(|value| !value.trim().is_empty());
        self.elements.iter().copied().filter(filled).filter(|field| !is_search(field))
    }

    /// Whether Enter in this field could send what it holds.
    pub fn is_message_box(&self, field: &Element) -> bool {
        !is_search(field)
            && (MESSAGE_FIELD.is_match(&names_of(field))
                || apps::is_messenger(&self.window.package) && !self.is_in_toolbar(field))
    }

    /// Whom the window says it is addressed to. In a chat only a field can say so, since anyone
    /// can send a message that reads "To: Sam".
    pub fn addressee(&self) -> Option<String> {
        let in_chat = apps::is_messenger(&self.window.package);
        self.elements.iter().filter(|element| element.editable || !in_chat).find_map(|element| {
            let line = match &element.value {
                Some(value) => format!("{}: {value}", element.label().trim_end_matches([':', '：'])),
                None => element.label().to_owned(),
            };
            Some(ADDRESSED.captures(&line)?[1].to_owned())
        })
    }

    /// The addressee, or else whose name is at the window's top.
    pub fn recipient(&self) -> Option<String> {
        let is_icon =
            |element: &Element| element.class.contains("Image") || element.class.ends_with("Button");
        let named = |element: &&&Element| {
            self.is_in_toolbar(element) && !element.editable && !is_icon(element) && !element.texts.is_empty()
        };
        let title = || self.elements.iter().find(named).map(|title| title.label().to_owned());
        self.addressee().or_else(|| title().filter(|title| !NO_NAME.is_match(&fold(title))))
    }

    pub fn is_in_toolbar(&self, element: &Element) -> bool {
        element.bounds.is_in_toolbar_of(self.window.bounds)
    }
}

pub fn is_short_button(element: &Element) -> bool {
    element.clickable && element.texts.len() == 1 && element.label().len() < SENTENCE_BYTES
}

/// Level with it, or right above or below.
fn is_beside(a: Rect, b: Rect) -> bool {
    let reach = b.height() / 2;
    let near = Rect { top: b.top.saturating_sub(reach), bottom: b.bottom.saturating_add(reach), ..b };
    a.is_level_with(b) || a.overlaps(near)
}

pub fn is_search(field: &Element) -> bool {
    SEARCH_FIELD.is_match(&names_of(field)) && !MESSAGE_FIELD.is_match(&fold(field.label()))
}

pub fn price_in(text: &str) -> Option<&str> {
    prices_in(text).next()
}

pub fn prices_in(text: &str) -> impl Iterator<Item = &str> {
    PRICE.find_iter(text).map(|price| price.as_str().trim_end_matches(['.', ',']))
}

pub fn price_on(element: &Element) -> Option<&str> {
    element.texts.iter().find_map(|text| price_in(text))
}

/// An id as words: `btn_sendMessage` is "btn send message".
pub fn id_words(element: &Element) -> String {
    let name = element.id.rsplit('/').next().unwrap_or_default();
    let spaced = name.chars().flat_map(|c| [c.is_ascii_uppercase().then_some(' '), Some(c)]).flatten();
    fold(&spaced.map(|c| if c.is_ascii_alphabetic() { c } else { ' ' }).collect::<String>())
}

fn names_of(field: &Element) -> String {
    fold(&format!("{} {} {}", field.texts.join(" "), id_words(field), field.class))
}
