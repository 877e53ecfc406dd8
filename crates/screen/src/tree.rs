//! What Android's accessibility service knows of a display.

use crate::{Pixels, Rect, Size};
use serde::{Deserialize, Serialize};
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    rc::Rc,
};

/// The package of Android's status bar, notification shade and lock screen.
pub const SYSTEM_UI: &str = "com.android.systemui";
/// Stands for any password.
const TYPED: &str = "•";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Tree {
    /// Which read this is. A node's handle is good only within it.
    pub generation: u64,
    pub size: Size,
    /// From the bottom to the top.
    pub windows: Vec<Window>,
    /// The walk stopped at a limit of nodes, depth or time.
    pub truncated: bool,
    #[serde(skip)]
    pub pixels: Option<Pixels>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    pub package: String,
    pub kind: WindowKind,
    pub display: u32,
    pub title: String,
    pub bounds: Rect,
    /// Keys and typed text go here. A dump does not tell, so there no window has it.
    pub focused: bool,
    /// A small video window that floats over the app in use.
    pub picture_in_picture: bool,
    /// `None` while the app is busy or changing, and for as long as Android hides the window.
    pub root: Option<Node>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WindowKind {
    /// An activity or one of its dialogs.
    #[default]
    App,
    Keyboard,
    /// Status and navigation bars, the notification shade, the lock screen, the assistant, and
    /// any window that Android gives no type.
    System,
    Overlay,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// How the phone finds this node again; unique within its tree.
    pub handle: u32,
    pub class: String,
    /// The view's resource id, such as `com.android.settings:id/title`.
    pub id: String,
    /// Empty for a field that only shows its hint.
    pub text: String,
    pub description: String,
    pub hint: String,
    /// What a screen reader says of the state, such as "50%".
    pub state: String,
    pub bounds: Rect,
    /// Among its siblings, a higher one is drawn later, and so on top. 0 if it is not known.
    pub drawing_order: u16,
    pub clickable: bool,
    pub long_clickable: bool,
    pub editable: bool,
    pub scrollable: bool,
    /// Whether it can scroll further on. A dump does not tell.
    pub more: Option<bool>,
    /// `None` unless it can be checked.
    pub checked: Option<bool>,
    pub selected: bool,
    pub focusable: bool,
    pub focused: bool,
    pub disabled: bool,
    pub password: bool,
    pub children: Vec<Node>,
}

impl Tree {
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.windows.iter().flat_map(Window::nodes)
    }

    /// The topmost window of the app in use. In split screen that is the half with the focus.
    /// Picture-in-picture does not count, nor do the keyboard and toasts, which name their own packages.
    pub fn foreground(&self) -> Option<&Window> {
        let apps = || self.windows.iter().filter(|w| w.kind == WindowKind::App && !w.picture_in_picture);
        match apps().rfind(|window| window.focused) {
            // A pop-up over the focused window takes no focus itself.
            Some(focused) => apps().rfind(|window| window.focused || window.bounds.overlaps(focused.bounds)),
            None => apps().next_back(),
        }
    }

    /// The window that keys and typed text go to, which need not be the one on top.
    pub fn input_window(&self) -> Option<&Window> {
        self.focused_window().or_else(|| self.front())
    }

    pub(crate) fn focused_window(&self) -> Option<&Window> {
        self.windows.iter().rfind(|window| window.focused)
    }

    pub fn keyboard(&self) -> Option<&Window> {
        self.windows.iter().find(|window| window.kind == WindowKind::Keyboard)
    }

    pub fn is_home(&self) -> bool {
        self.foreground().is_some_and(Window::is_launcher)
    }

    /// Equal for two reads of a screen that did not change. The status bar does not count, since
    /// its clock and icons change by themselves. Not for storing: it differs between builds.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.size.hash(&mut hasher);
        self.pixels.as_ref().map(|pixels| pixels.version).hash(&mut hasher);
        for window in self.windows.iter().filter(|window| !window.is_status_bar()) {
            (&window.package, window.kind, window.display, &window.title, window.bounds).hash(&mut hasher);
            window.focused.hash(&mut hasher);
            for n in window.nodes() {
                let text = if n.password && !n.text.is_empty() { TYPED } else { &n.text };
                (&n.class, &n.id, text, &n.description, &n.hint, &n.state, n.bounds).hash(&mut hasher);
                let uses = [n.clickable, n.long_clickable, n.editable, n.scrollable, n.focusable];
                let states = [n.selected, n.focused, n.disabled, n.password];
                (uses, states, n.checked, n.children.len()).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// The window in front cannot be read, or has nothing in it.
    pub fn is_blank(&self) -> bool {
        !self.front().into_iter().flat_map(Window::nodes).any(|node| {
            !node.bounds.is_empty()
                && (node.is_control() || !node.text.is_empty() || !node.description.is_empty())
        })
    }

    pub fn shows_spinner(&self) -> bool {
        self.nodes().any(|node| node.is_spinner() && node.bounds.overlaps(self.area()))
    }

    /// What the person is looking at: the app in use, unless the notification shade, the lock
    /// screen or the assistant has taken its place.
    pub fn front(&self) -> Option<&Window> {
        let half = self.area().area() / 2;
        let is_panel = |window: &&Window| window.kind == WindowKind::System && window.bounds.area() > half;
        let focused_panel = self.focused_window().filter(is_panel);
        focused_panel.or_else(|| self.foreground()).or_else(|| self.windows.iter().rfind(is_panel))
    }

    /// The display, or where its size is unknown, what the windows cover.
    pub fn area(&self) -> Rect {
        match Rect::from(self.size) {
            unknown if unknown.is_empty() => self.windows.iter().map(|w| w.bounds).fold(unknown, Rect::union),
            area => area,
        }
    }
}

impl Window {
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.root.iter().flat_map(Node::walk)
    }

    /// Told by the package's name, so an unusual launcher is missed.
    pub fn is_launcher(&self) -> bool {
        self.package.contains("launcher") || self.package.ends_with(".home")
    }

    /// Whether it has the shape of the status bar or the navigation bar.
    pub fn is_strip(&self) -> bool {
        self.bounds.height() < self.bounds.width() / 6
    }

    pub(crate) fn is_status_bar(&self) -> bool {
        self.kind == WindowKind::System && self.bounds.top == 0 && self.is_strip()
    }
}

impl Node {
    /// This node and all below it, in reading order.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// Every text that it shows, or that a screen reader would say of it.
    pub fn texts(&self) -> [&String; 4] {
        [&self.text, &self.description, &self.hint, &self.state]
    }

    pub fn texts_mut(&mut self) -> [&mut String; 4] {
        [&mut self.text, &mut self.description, &mut self.hint, &mut self.state]
    }

    pub(crate) fn takes_touches(&self) -> bool {
        self.clickable || self.long_clickable || self.editable || self.password || self.is_slider()
    }

    pub(crate) fn is_control(&self) -> bool {
        self.takes_touches() || self.checked.is_some()
    }

    /// Some makers' switches do not claim to be checkable, and give their state as a word.
    pub(crate) fn is_on(&self) -> Option<bool> {
        let is_switch =
            || ["Switch", "CheckBox", "ToggleButton"].iter().any(|kind| self.class.ends_with(kind));
        let said =
            || [&self.state, &self.description, &self.text].into_iter().find_map(|text| state_word(text));
        self.checked.or_else(|| is_switch().then(said)?)
    }

    pub fn is_slider(&self) -> bool {
        is_slider_class(&self.class)
    }

    pub fn is_web_view(&self) -> bool {
        self.class.ends_with("WebView")
    }

    pub(crate) fn is_progress(&self) -> bool {
        self.class.ends_with("ProgressBar") || self.class.ends_with("ProgressIndicator")
    }

    /// Since Android 11 a bar states its percentage, or else "in progress". Dumps and older phones
    /// state nothing, so there only a round one counts.
    pub(crate) fn is_spinner(&self) -> bool {
        let counts = |text: &String| text.contains(char::is_numeric);
        self.is_progress()
            && ![&self.state, &self.text, &self.description].into_iter().any(counts)
            && (!self.state.is_empty() || self.bounds.width() / 2 < self.bounds.height())
    }

    /// Leaves of each password only the fact that something was typed.
    pub(crate) fn forget_passwords(&mut self) {
        let mut pending = vec![(self, Rc::<str>::from(""))];
        while let Some((node, mut secret)) = pending.pop() {
            let filled = node.password && !node.text.is_empty();
            if filled {
                secret = node.text.as_str().into();
            }
            if !secret.is_empty() {
                node.texts_mut().into_iter().filter(|text| text.contains(&*secret)).for_each(String::clear);
            }
            if filled {
                node.text.push_str(TYPED);
            }
            pending.extend(node.children.iter_mut().map(|child| (child, secret.clone())));
        }
    }
}

pub(crate) fn is_slider_class(class: &str) -> bool {
    ["SeekBar", "Slider", "RatingBar"].iter().any(|kind| class.ends_with(kind))
}

/// The state that a switch's text stands for, if it is no more than that.
pub(crate) fn state_word(text: &str) -> Option<bool> {
    let among = |words: [&str; 4]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let (on, off) = (among(["on", "开", "开启", "已开启"]), among(["off", "关", "关闭", "已关闭"]));
    (on || off).then_some(on)
}
