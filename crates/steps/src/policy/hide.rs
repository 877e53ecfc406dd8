//! Takes out of a tree what the agent may neither see nor touch, and leaves a note in its place.

use super::apps;
use tapline_base::{
    Pattern,
    text::{cut, fold},
};
use tapline_screen::{Element, Node, Rect, Tree, Window, WindowKind};

pub const OWN_PACKAGE: &str = "dev.tapline";
pub const OWN_NAME: &str = "tapline";
/// How the title of each of the console's pages ends. A browser on the phone may be signed in to it.
const CONSOLE_TITLE: &str = " · Tapline";
/// No row is taller than this part of its window.
const ROW_PARTS: i32 = 3;
const LONGEST_NAME: usize = 200;

/// What only our messages say. It gives the conversation away whatever the bot is called there.
static OWN_WORDS: Pattern = Pattern::new(
    r"· ?\d+ ?(?:steps?|步) ?· ?[\d.]+ ?(?:s|秒) ?· ?\d+ ?token|/approve ?[2-9A-Z]{6}\b
      |(?m)^(?:May I\? (?:This |I cannot tell |The model thinks |Your settings ask )|可以吗？(?:这一步|这会|这个应用|我无法判断|模型认为|你的设置))",
);

static MANAGING: Pattern =
    Pattern::new(r"(?i)^(?:app info|force stop|uninstall|应用信息|应用详情|强行停止|结束运行|卸载)$");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    /// Tapline's windows, notifications and settings pages, and its conversation with the owner.
    Own,
    Denied,
    /// Until the owner allows it.
    Private,
}

impl Hidden {
    fn id(self) -> &'static str {
        match self {
            Self::Own => "dev.tapline:id/hidden_own",
            Self::Denied => "dev.tapline:id/hidden_denied",
            Self::Private => "dev.tapline:id/hidden_private",
        }
    }

    pub(super) fn note(self, bounds: Rect, handle: u32) -> Node {
        let text = match self {
            Self::Own => "(Hidden: off limits to you. Go back or elsewhere.)",
            Self::Denied => "(Hidden: the owner forbids this app.)",
            Self::Private => "(Hidden: a private app. get_screen_info asks the owner to show it.)",
        };
        Node { handle, id: self.id().into(), text: text.into(), bounds, clickable: true, ..Node::default() }
    }

    pub fn of(node: &Node) -> Option<Self> {
        [Self::Own, Self::Denied, Self::Private].into_iter().find(|hidden| hidden.id() == node.id)
    }

    /// Why all of a window is hidden, if it is.
    pub fn of_window(window: &Window) -> Option<Self> {
        window.root.as_ref().and_then(Self::of)
    }
}

/// Whether it is the note that stands in the place of something hidden.
pub fn is_hidden_note(element: &Element) -> bool {
    element.id.starts_with(OWN_PACKAGE)
}

/// `bot_names` are folded. `app` says whether a package's windows are hidden whole.
pub fn hide(tree: &mut Tree, bot_names: &[String], app: impl Fn(&str) -> Option<Hidden>) {
    tree.windows.retain(|window| window.package != OWN_PACKAGE || window.kind == WindowKind::App);
    for window in &mut tree.windows {
        let whole = if window.package == OWN_PACKAGE { Some(Hidden::Own) } else { app(&window.package) };
        if let Some(hidden) = whole.or_else(|| hide_own_parts(window, bot_names)) {
            let handle = window.root.as_ref().map_or(u32::MAX, |root| root.handle);
            (window.root, window.title) = (Some(hidden.note(window.bounds, handle)), String::new());
        }
    }
}

/// Hides the rows that name us, and says so if the whole window is about us.
fn hide_own_parts(window: &mut Window, bot_names: &[String]) -> Option<Hidden> {
    let (package, area, is_app) = (&window.package, window.bounds, window.kind == WindowKind::App);
    let root = window.root.as_mut()?;
    let manages_apps = apps::is_system(package);
    let has_field = root.walk().any(|node| node.editable);
    let is_ours = |text: &String| text.contains(['·', '/', '?', '？']) && OWN_WORDS.is_match(text);
    let says_ours = |node: &Node| !node.editable && (is_ours(&node.text) || is_ours(&node.description));
    let writes_below = root.walk().any(|node| node.editable && !node.bounds.is_in_toolbar_of(area));
    let is_console =
        |node: &Node| [&node.text, &node.description].iter().any(|text| text.ends_with(CONSOLE_TITLE));
    if is_app && (root.walk().any(is_console) || writes_below && root.walk().any(says_ours)) {
        return Some(Hidden::Own);
    }
    // A bot may be called "Phone" or "Home", which elsewhere means something else.
    let lists_chats = !is_app || apps::is_messenger(package) || apps::is_browser(package);
    let bot_names = if lists_chats || has_field && !manages_apps { bot_names } else { &[] };
    let names_us = |text: &str, node: &Node| {
        let text = folded_start(text);
        text == OWN_NAME
            || lists_chats && is_named(&text, OWN_NAME)
            || (manages_apps || !is_app) && text.contains(OWN_NAME)
            || bot_names.iter().any(|name| is_named(&text, name))
            || node.is_from_pixels() && is_misread_name(&text, bot_names)
    };
    let mentions_bot = |node: &Node| {
        let mut texts = [&node.text, &node.description].into_iter().filter(|text| !text.is_empty());
        says_ours(node) || !node.editable && texts.any(|text| names_us(text, node))
    };
    // Pixels show no field to tell a chat by. In a list of chats, our words stand under our name.
    let is_bubble = |row: &Node| {
        let has_name = row.children.iter().any(|text| mentions_bot(text) && !says_ours(text));
        row.is_from_pixels() && row.children.iter().any(says_ours) && !has_name
    };
    if root.children.iter().any(is_bubble) {
        return Some(Hidden::Own);
    }
    let about_one_app = manages_apps && root.walk().any(|node| MANAGING.is_match(&node.text));
    let is_title = |node: &Node, in_list: bool, in_row: bool| {
        let is_in_toolbar = !in_list && node.bounds.is_in_toolbar_of(area);
        let is_sentence = fold(&node.text) != OWN_NAME && node.text.contains(' ');
        is_app && (is_in_toolbar || manages_apps && (about_one_app || !in_row || is_sentence))
    };
    let mut search = Search {
        mentions_bot: &mentions_bot,
        is_title: &is_title,
        tallest_row: area.height() / ROW_PARTS,
        whole: false,
    };
    search.visit(root, false, false);
    search.whole.then_some(Hidden::Own)
}

/// Whether a notification's text is one of our messages, or leads with our name or a bot's.
pub fn mentions_bot(text: &str, bot_names: &[String]) -> bool {
    let start = folded_start(text);
    OWN_WORDS.is_match(text)
        || is_named(&start, OWN_NAME)
        || bot_names.iter().any(|name| is_named(&start, name))
}

/// As much of a text as a name could take up, in the form that names are compared in.
pub(super) fn folded_start(text: &str) -> String {
    fold(&cut(text, LONGEST_NAME))
}

/// The name by itself, or leading a summary such as "Name: last message" or "Name (3)".
pub(super) fn is_named(text: &str, name: &str) -> bool {
    text.trim_start_matches('@').strip_prefix(name).is_some_and(|rest| {
        let rest = rest.trim_start();
        rest.is_empty()
            || rest.starts_with(|c: char| !c.is_alphanumeric())
            || rest.starts_with("bot")
            || rest.starts_with("机器人")
    })
}

/// Hiding too much is the smaller harm, so one wrong letter still counts as the name.
fn is_misread_name(text: &str, bot_names: &[String]) -> bool {
    let mut names = bot_names.iter().map(String::as_str).chain([OWN_NAME]);
    names.any(|name| {
        name.chars().count() >= 5 && strsim::levenshtein(&text.replace(' ', ""), &name.replace(' ', "")) <= 1
    })
}

struct Search<'a> {
    mentions_bot: &'a dyn Fn(&Node) -> bool,
    is_title: &'a dyn Fn(&Node, bool, bool) -> bool,
    tallest_row: i32,
    whole: bool,
}

impl Search<'_> {
    /// True if something at or below `node` names us and its row is still to be hidden.
    fn visit(&mut self, node: &mut Node, in_list: bool, in_row: bool) -> bool {
        let fits = node.bounds.height() <= self.tallest_row;
        let is_row = fits && (node.clickable || node.long_clickable) && !node.is_from_pixels();
        let named = (self.mentions_bot)(node);
        self.whole |= named && (self.is_title)(node, in_list, in_row || is_row);
        let (list, mut pending) = (in_list || node.scrollable, named);
        for child in &mut node.children {
            if self.visit(child, list, in_row || is_row) {
                // With no row above it, the largest part that could be one goes.
                if !fits || node.scrollable {
                    *child = Hidden::Own.note(child.bounds, child.handle);
                } else {
                    pending = true;
                }
            }
        }
        // In a list a row is the list's own child; elsewhere it is the nearest thing to tap.
        if pending && (is_row && !in_list || !fits) {
            *node = Hidden::Own.note(node.bounds, node.handle);
            return false;
        }
        pending
    }
}
