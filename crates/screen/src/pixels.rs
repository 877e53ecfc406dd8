//! Windows that say too little, and the text read from their pixels, as nodes of the tree.

use crate::{Element, Node, Picture, Rect, Screen, Size, Tree, Window, WindowKind};
use tapline_base::Pattern;

static MESSAGE_BOX_HINT: Pattern = Pattern::new(
    r"(?i)^(?:(?:type|write|enter)(?: a| your)? message|[请請]?[输輸]入(?:消息|訊息|信息|聊天内容))[.…]*$",
);

/// The class of such nodes.
const CLASS: &str = "tapline.TextFromPixels";
/// With fewer texts on it, a drawing says too little.
const FEWEST_TEXTS: usize = 3;
/// A longer text is a sentence, and no button. A Chinese character has three.
const BUTTON_BYTES: usize = 24;
/// The ends of the class names of views that show nothing if they are empty, or no text.
const NOT_DRAWINGS: [&str; 8] =
    ["Layout", "ViewGroup", "RecyclerView", "ListView", "GridView", "ScrollView", "Pager", "ImageView"];

/// What is known of a screen's pixels. Only a screen with [unread areas](Tree::unread_areas) has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pixels {
    /// Counts up whenever the picture changes.
    pub version: u64,
    /// The tree's fingerprint as the phone gave it.
    pub source: u64,
    pub shows_a_page: bool,
    /// Until its text has been read. It hides nothing, so no [`Screen`] keeps it.
    pub picture: Option<Picture>,
    pub text: PixelText,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PixelText {
    NotRead,
    /// The reader has not been downloaded.
    NeedsReader,
    Read,
}

/// A text in a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub bounds: Rect,
    pub text: String,
}

/// A field that the tree does not know, told by the text that was typed into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedField {
    pub bounds: Rect,
    pub text: String,
    pub hint: String,
}

impl Tree {
    /// The screen of which only a picture is known.
    pub fn of_labels(size: Size, labels: Vec<Label>) -> Self {
        let mut tree = Self::of_size(size);
        let text = PixelText::Read;
        tree.pixels = Some(Pixels { version: 0, source: 0, shows_a_page: true, picture: None, text });
        tree.add_labels(0, labels, None);
        tree
    }

    /// One window that says nothing.
    pub fn of_size(size: Size) -> Self {
        let root = Node { bounds: size.into(), ..Node::default() };
        let window = Window { bounds: size.into(), root: Some(root), ..Window::default() };
        Self { size, windows: vec![window], ..Self::default() }
    }

    /// The apps' windows, or large parts of them, of which the tree says too little: each with the
    /// window's index. A window that Android hides is not among them.
    pub fn unread_areas(&self) -> Vec<(usize, Rect)> {
        let apps = self.windows.iter().enumerate().filter(|(_, window)| window.kind == WindowKind::App);
        let apps = apps.filter(|(_, window)| !window.picture_in_picture);
        let unread = apps.filter_map(|(index, window)| Some((index, window.unread_area(self.area())?)));
        unread.filter_map(|(index, area)| Some((index, self.clear_of_bars(area)?))).collect()
    }

    /// Where the status bar is on a phone whose tree has no window for it, as in a dump.
    pub(crate) fn status_strip(&self) -> Rect {
        let area = self.area();
        let is_known = self.windows.iter().any(Window::is_status_bar);
        let bottom = if is_known || area.width() > area.height() { 0 } else { area.height() / 26 };
        Rect { bottom, ..area }
    }

    fn clear_of_bars(&self, area: Rect) -> Option<Rect> {
        let mut free = Rect { top: self.status_strip().bottom, ..self.area() };
        for window in &self.windows {
            if window.is_status_bar() {
                free.top = free.top.max(window.bounds.bottom);
            } else if window.kind == WindowKind::Keyboard && window.bounds.width() >= area.width() {
                free.bottom = free.bottom.min(window.bounds.top);
            }
        }
        area.intersection(free)
    }

    /// Those of `labels` that belong to this window, and that the tree does not have already.
    pub fn labels_of(&self, window: usize, area: Rect, labels: &[Label]) -> Vec<Label> {
        let above = self.windows[window + 1..].iter().filter(|other| other.kind != WindowKind::Overlay);
        let nodes = self.windows[window..].iter().flat_map(Window::nodes);
        let known = nodes.filter(|node| node.editable || node.password || node.names_a_part_of(area));
        let taken: Vec<Rect> = above.map(|other| other.bounds).chain(known.map(|node| node.bounds)).collect();
        let is_new = |label: &&Label| {
            let middle = label.bounds.centre();
            area.contains(middle) && !taken.iter().any(|rect| rect.contains(middle))
        };
        labels.iter().filter(is_new).cloned().collect()
    }

    /// Makes nodes of `labels`. One that lies on a control without a name becomes its name. The
    /// others are put in rows, so that they are hidden, and told from their twins, as a list's are.
    pub fn add_labels(&mut self, window: usize, labels: Vec<Label>, field: Option<TypedField>) {
        let mut handle = self.nodes().map(|node| node.handle).max().unwrap_or(0);
        let mut node = |bounds| {
            handle = handle.wrapping_add(1);
            Node { handle, class: CLASS.into(), bounds, ..Node::default() }
        };
        let Some(Window { root: Some(root), bounds: area, .. }) = self.windows.get_mut(window) else {
            return;
        };
        let mut loose = Vec::new();
        // What has no letter or digit is an icon, or a part of one.
        for Label { bounds, text } in
            labels.into_iter().filter(|label| label.text.contains(char::is_alphanumeric))
        {
            match root.control_under(bounds, *area) {
                Some(control) => control.children.push(Node { text, ..node(bounds) }),
                None => loose.push(Node { clickable: is_like_a_button(&text), text, ..node(bounds) }),
            }
        }
        for children in rows(loose, *area) {
            let around = children.iter().map(|child| child.bounds).reduce(Rect::union).unwrap_or_default();
            root.children
                .push(Node { children, ..node(Rect { left: area.left, right: area.right, ..around }) });
        }
        if let Some(TypedField { bounds, text, hint }) = field {
            let below =
                root.children.iter().position(|row| row.is_from_pixels() && row.bounds.bottom > bounds.top);
            let field = Node { text, hint, editable: true, focused: true, ..node(bounds) };
            root.children.insert(below.unwrap_or(root.children.len()), field);
        }
    }

    /// The fingerprint that it had before any pixels, or their text, were added.
    pub fn fingerprint_of_source(&self) -> u64 {
        self.pixels.as_ref().map_or_else(|| self.fingerprint(), |pixels| pixels.source)
    }

    pub fn is_read_from_pixels(&self) -> bool {
        self.pixels.as_ref().is_some_and(|pixels| pixels.text == PixelText::Read)
    }

    /// What a model is told about the pixels, as a line of the screen's text.
    pub(crate) fn note_on_pixels(&self) -> Option<&'static str> {
        match self.pixels.as_ref()?.text {
            PixelText::NotRead => None,
            PixelText::NeedsReader => Some("[its text is unreadable until the owner sends /reader]\n"),
            PixelText::Read => {
                Some("[read from pixels: no icons or empty fields; tap where one is, then type]\n")
            }
        }
    }
}

impl Window {
    fn unread_area(&self, display: Rect) -> Option<Rect> {
        let root = self.root.as_ref()?;
        let texts: Vec<Rect> =
            root.walk().filter(|node| node.names_a_part_of(display)).map(|node| node.bounds).collect();
        let is_bare_control =
            |node: &&Node| node.clickable && node.walk().take(50).all(|inner| !inner.has_text());
        let bare_controls = root.walk().filter(is_bare_control).count();
        let says_nothing = !root.walk().any(|node| node.editable || node.password || !node.text.is_empty());
        if (says_nothing && texts.is_empty()) || bare_controls > 3 * texts.len().max(1) {
            return Some(self.bounds);
        }
        let is_drawing = |node: &&Node| {
            let is_plain_view =
                node.children.is_empty() && !NOT_DRAWINGS.iter().any(|end| node.class.ends_with(end));
            let draws = (is_plain_view || node.is_web_view()) && !node.editable && node.text.is_empty();
            let texts_on_it = || texts.iter().filter(|text| node.bounds.contains(text.centre())).count();
            draws && node.bounds.area() > display.area() / 3 && texts_on_it() < FEWEST_TEXTS
        };
        root.walk().filter(is_drawing).map(|node| node.bounds).reduce(Rect::union)?.intersection(self.bounds)
    }
}

impl Node {
    pub fn is_from_pixels(&self) -> bool {
        self.class == CLASS
    }

    fn has_text(&self) -> bool {
        !self.text.is_empty() || !self.description.is_empty() || !self.hint.is_empty()
    }

    /// A name such as "Game view" for all of `area` says nothing of what is in it.
    fn names_a_part_of(&self, area: Rect) -> bool {
        self.has_text()
            && !self.bounds.is_empty()
            && (!self.text.is_empty() || self.bounds.area() < area.area() / 3)
    }

    /// The innermost row or button under `label`.
    fn control_under(&mut self, label: Rect, window: Rect) -> Option<&mut Self> {
        let fits = |node: &Self| {
            node.clickable && node.bounds.contains(label.centre()) && node.bounds.area() < window.area() / 5
        };
        let handle = self.walk().filter(|node| fits(node)).min_by_key(|node| node.bounds.area())?.handle;
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            if node.handle == handle && fits(node) {
                return Some(node);
            }
            pending.extend(&mut node.children);
        }
        None
    }
}

impl Element {
    pub fn is_from_pixels(&self) -> bool {
        self.class == CLASS
    }

    /// A field, or the words by which alone pixels show an empty message box.
    pub fn takes_text(&self) -> bool {
        self.editable || self.is_from_pixels() && MESSAGE_BOX_HINT.is_match(self.label())
    }
}

impl Screen {
    /// The texts that were read from pixels and are not hidden.
    pub fn pixel_labels(&self) -> Vec<Label> {
        let read =
            self.tree().nodes().filter(|node| node.is_from_pixels() && !node.editable && node.has_text());
        read.map(|node| Label { bounds: node.bounds, text: node.text.clone() }).collect()
    }
}

fn is_like_a_button(text: &str) -> bool {
    text.len() <= BUTTON_BYTES && !text.ends_with(['?', '？', '.', '。', ':', '：'])
}

/// Parts texts in reading order at their widest gap, until each part is close together and no
/// taller than a list's row.
fn rows(mut nodes: Vec<Node>, window: Rect) -> Vec<Vec<Node>> {
    let Some(first) = nodes.first().map(|node| node.bounds) else { return Vec::new() };
    let mut bottom = first.bottom;
    let mut widest = (0, 0);
    for (index, node) in nodes.iter().enumerate().skip(1) {
        widest = widest.max((node.bounds.top - bottom, index));
        bottom = bottom.max(node.bounds.bottom);
    }
    let (gap, index) = widest;
    let line = nodes[index].bounds.height().min(window.width() / 20);
    let is_one_row = gap < line * 5 / 4 && bottom - first.top < window.height().max(window.width()) / 8;
    if gap <= 0 || is_one_row {
        return vec![nodes];
    }
    let below = nodes.split_off(index);
    let mut parts = rows(nodes, window);
    parts.extend(rows(below, window));
    parts
}
