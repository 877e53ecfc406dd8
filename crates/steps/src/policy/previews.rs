//! Hides what Android's own windows show of a hidden app: its card in Recents, its widgets, and its
//! notifications in the shade and on the lock screen.

use super::hide::{Hidden, folded_start, is_named};
use tapline_screen::{Node, SYSTEM_UI, Tree, Window, WindowKind};

/// In a launcher, what is smaller than this part of the screen is an icon, and shows nothing.
const SMALLEST_CARD: i64 = 16;

/// A folded text that gives an app away: its label, or the words of one of its notifications.
pub struct AppSign {
    text: String,
    package: String,
}

impl AppSign {
    pub fn new(text: &str, package: &str) -> Option<Self> {
        let text = folded_start(text);
        (!text.is_empty()).then(|| Self { text, package: package.to_owned() })
    }
}

pub fn shows_notifications(window: &Window) -> bool {
    (window.kind == WindowKind::System || window.package == SYSTEM_UI) && !window.is_strip()
}

fn shows_previews(window: &Window) -> bool {
    shows_notifications(window) || window.is_launcher()
}

pub fn hide(tree: &mut Tree, signs: &[&AppSign], hides: impl Fn(&str) -> Option<Hidden>) {
    for window in tree.windows.iter_mut().filter(|window| shows_previews(window)) {
        let whole = window.bounds.area();
        let smallest = if shows_notifications(window) { 0 } else { whole / SMALLEST_CARD };
        let mut pending: Vec<&mut Node> = window.root.iter_mut().collect();
        while let Some(node) = pending.pop() {
            let fits = (smallest..whole * 9 / 10).contains(&node.bounds.area());
            let is_card = fits && node.clickable && !node.walk().any(|inner| inner.scrollable);
            match is_card.then(|| hidden_app_in(node, signs, &hides)).flatten() {
                Some(hidden) => *node = hidden.note(node.bounds, node.handle),
                None => pending.extend(&mut node.children),
            }
        }
    }
}

fn hidden_app_in(card: &Node, signs: &[&AppSign], hides: impl Fn(&str) -> Option<Hidden>) -> Option<Hidden> {
    let texts = card.walk().flat_map(|node| [&node.text, &node.description]);
    texts.filter(|text| !text.is_empty()).find_map(|text| {
        let text = folded_start(text);
        signs.iter().filter(|sign| is_named(&text, &sign.text)).find_map(|sign| hides(&sign.package))
    })
}
