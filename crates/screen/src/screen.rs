use crate::{
    Element, Tree, Window, WindowKind, captions::attach_captions, cover::Layers, element::Role,
    gather::gather, layout::Layout, line::line, touch::is_hidden_by,
};
use serde::Serialize;
use std::fmt::Write;

pub(crate) const MAX_LINES: usize = 500;
const MAX_BYTES: usize = 40_000;

/// A tree as a model sees it.
#[derive(Clone, Debug, Serialize)]
pub struct Screen {
    text: String,
    elements: Vec<Element>,
    #[serde(skip)]
    tree: Tree,
    #[serde(skip)]
    pub(crate) layout: Layout,
    #[serde(skip)]
    pub(crate) layers: Layers,
}

impl Screen {
    pub fn new(mut tree: Tree) -> Self {
        tree.windows.iter_mut().flat_map(|window| &mut window.root).for_each(crate::Node::forget_passwords);
        tree.pixels.iter_mut().for_each(|pixels| pixels.picture = None);
        let (layout, nodes) = Layout::of(&tree);
        let mut elements = gather(&tree, &layout, &nodes);
        attach_captions(&mut elements, &layout, &nodes);
        let area = tree.area();
        let layers = Layers::of(&layout, &nodes, &elements);
        for index in 0..elements.len() {
            let element = &elements[index];
            let windows_above = &tree.windows[layout[element.place].window + 1..];
            let is_under_window = windows_above.iter().any(|window| window.bounds.encloses(element.bounds));
            let is_under_layer =
                index < MAX_LINES && is_hidden_by(element.bounds, layers.over(&layout, &elements, element));
            elements[index].covered = is_under_window || is_under_layer;
        }
        for (element, n) in elements.iter_mut().zip(1..) {
            element.n = n;
            element.line = line(element, nodes[element.place], area);
        }
        Self { text: text(&tree, &elements), elements, tree, layout, layers }
    }

    /// With no window, as when the display is off.
    pub fn blank() -> Self {
        Self::new(Tree::default())
    }

    /// One numbered line for each element, then any notes in brackets.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The tree that it was made from, less the passwords.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// All of them, even those past the text's limit.
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// The app in front. Empty if there is none.
    pub fn package(&self) -> &str {
        self.tree.front().map_or("", |window| &window.package)
    }

    /// Those of the app in front, and so without the keyboard, the status bar and its clock.
    pub fn app_elements(&self) -> impl Iterator<Item = &Element> {
        self.elements().iter().filter(|element| element.package == self.package())
    }

    pub fn element(&self, n: u32) -> Option<&Element> {
        self.elements.get(usize::try_from(n.checked_sub(1)?).ok()?)
    }

    pub(crate) fn window_of(&self, element: &Element) -> &Window {
        &self.tree.windows[self.layout[element.place].window]
    }

    /// The field that typed text goes to. Every window keeps a focus of its own, but only one
    /// takes the input.
    pub fn focused_field(&self) -> Option<&Element> {
        let is_known = self.tree.focused_window().is_some();
        let takes_input = |field: &Element| !is_known || self.window_of(field).focused;
        self.elements.iter().rfind(|field| field.editable && field.focused && takes_input(field))
    }

    /// Whether a screenshot should go along: the app names nothing, most of its controls have no
    /// name, or much of it is a canvas with nothing readable on it.
    pub fn lacks_readable_text(&self) -> bool {
        let in_app = |element: &&Element| {
            let window = self.window_of(element);
            window.kind != WindowKind::Keyboard && window.bounds.height() > window.bounds.width() / 6
        };
        let (named, unnamed): (Vec<&Element>, Vec<_>) = (self.elements.iter().filter(in_app))
            .filter(|element| element.role != Role::List && !self.layout[element.place].large)
            .partition(|element| !element.texts.is_empty() || element.editable);
        let is_bare_canvas = |node: &crate::Node| {
            let is_surface = ["SurfaceView", "TextureView"].iter().any(|kind| node.class.ends_with(kind));
            if !(is_surface || node.is_web_view()) || node.bounds.area() <= self.tree.area().area() / 2 {
                return false;
            }
            let on_it =
                Vec::from_iter(named.iter().filter(|element| node.bounds.encloses(element.bounds)).take(3));
            // Buttons over a video or a game say nothing of it, but a page may be no more than its buttons.
            let is_plain_page = node.is_web_view()
                && on_it.iter().any(|element| element.role == Role::Control)
                && !node.walk().any(|inner| {
                    inner.class.contains("Image") && inner.bounds.area() > node.bounds.area() / 4
                });
            on_it.len() < 3 && !is_plain_page
        };
        let reads_as_page = || self.elements.iter().any(|element| element.label().len() > 40);
        (named.len() <= unnamed.len() && !(unnamed.is_empty() && reads_as_page()))
            || self.elements.iter().any(|element| element.is_drawing)
            || self.tree.nodes().any(is_bare_canvas)
    }
}

fn text(tree: &Tree, elements: &[Element]) -> String {
    let mut text = String::new();
    for (index, element) in elements.iter().enumerate() {
        // Writing to a string cannot fail.
        if index == MAX_LINES || text.len() > MAX_BYTES {
            let _ = writeln!(text, "[too long: lines left out: {}]", elements.len() - index);
            break;
        }
        let _ = writeln!(text, "{} {}", element.n, element.line);
    }
    let notes = [
        (elements.is_empty(), "[nothing readable]\n"),
        (
            has_empty_web_page(tree, elements),
            "[the web page gives no text: it is still loading, or only a screenshot shows it]\n",
        ),
        (tree.truncated, "[only part of the screen was read]\n"),
        (tree.keyboard().is_some(), "[keyboard open]\n"),
    ];
    text.extend(notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)));
    text.extend(tree.note_on_pixels());
    text.pop();
    text
}

fn has_empty_web_page(tree: &Tree, elements: &[Element]) -> bool {
    let is_page = |element: &&Element| {
        element.class.ends_with("WebView") && element.bounds.area() > tree.area().area() / 5
    };
    let Some(page) = elements.iter().rfind(is_page) else { return false };
    // Text that was read from its pixels need not be its child.
    !elements.iter().any(|other| other.n != page.n && !is_page(&other) && page.bounds.encloses(other.bounds))
}
