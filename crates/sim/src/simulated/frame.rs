//! One moment of the display, three ways: the tree, the paint and what can be touched. All come
//! from the same views, so they cannot disagree.

use super::{state::Control, world::World};
use tapline_screen::{Node, Point, Rect, Tree, Window, WindowKind};

#[derive(Clone, Default)]
pub struct Frame {
    pub tree: Tree,
    /// From the back to the front, each with the area that it may cover.
    pub paints: Vec<(Rect, Paint)>,
    pub targets: Vec<Target>,
    /// The front window. A tap outside it is not for its page.
    pub window: Rect,
    /// The part that scrolls, and how far it can.
    pub list: Rect,
    pub list_range: i32,
    handles: u32,
}

#[derive(Clone)]
pub struct Target {
    pub handle: u32,
    /// Where it would lie if nothing cut it off, and the part that shows, which may be none.
    pub whole: Rect,
    pub shown: Rect,
    pub identity: String,
    pub control: Control,
}

/// Colours are `0xRRGGBB`.
#[derive(Clone)]
pub enum Paint {
    Shape {
        area: Rect,
        radius: i32,
        colour: u32,
    },
    Gradient {
        area: Rect,
        top: u32,
        bottom: u32,
    },
    /// Darkens all that is behind.
    Shade,
    /// One line, cut to fit.
    Text {
        area: Rect,
        text: String,
        pen: TextStyle,
    },
    Icon {
        centre: Point,
        name: String,
        size: i32,
        colour: u32,
    },
}

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub size: i32,
    pub colour: u32,
    pub bold: bool,
    pub centred: bool,
}

#[derive(Default)]
pub struct View {
    pub node: Node,
    pub paints: Vec<Paint>,
    pub control: Option<Control>,
    pub children: Vec<View>,
}

impl TextStyle {
    pub fn new(size: i32, colour: u32) -> Self {
        Self { size, colour, bold: false, centred: false }
    }

    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub fn centred(self) -> Self {
        Self { centred: true, ..self }
    }
}

impl View {
    /// A class with no package is one of `android.widget`.
    pub fn new(class: &str, id: &str, bounds: Rect) -> Self {
        let class = if class.contains('.') { class.into() } else { format!("android.widget.{class}") };
        Self { node: Node { class, id: id.into(), bounds, ..Node::default() }, ..Self::default() }
    }

    pub fn label(id: &str, bounds: Rect, text: &str, pen: TextStyle) -> Self {
        Self::new("TextView", id, bounds).with(|node| node.text = text.into()).write(bounds, text, pen)
    }

    pub fn with(mut self, change: impl FnOnce(&mut Node)) -> Self {
        change(&mut self.node);
        self
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = View>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn paint(mut self, paint: Paint) -> Self {
        self.paints.push(paint);
        self
    }

    pub fn shape(self, area: Rect, radius: i32, colour: u32) -> Self {
        self.paint(Paint::Shape { area, radius, colour })
    }

    pub fn write(self, area: Rect, text: &str, pen: TextStyle) -> Self {
        self.paint(Paint::Text { area, text: text.into(), pen })
    }

    pub fn icon(self, centre: Point, name: &str, size: i32, colour: u32) -> Self {
        self.paint(Paint::Icon { centre, name: name.into(), size, colour })
    }
}

impl Frame {
    pub fn add_window(&mut self, world: &World, package: &str, kind: WindowKind, view: View) -> &mut Window {
        let bounds = view.node.bounds;
        let root = self.flatten(world, view, bounds);
        let index = self.tree.windows.len();
        self.tree.windows.push(Window { package: package.into(), kind, bounds, root, ..Window::default() });
        &mut self.tree.windows[index]
    }

    /// As on Android, a node is cut to its parent, and one with nothing left is not in the tree.
    fn flatten(&mut self, world: &World, view: View, clip: Rect) -> Option<Node> {
        let View { node, paints, control, children } = view;
        let (whole, shown) = (node.bounds, node.bounds.intersection(clip));
        self.handles += 1;
        let handle = self.handles;
        if let Some(control) = control {
            let (identity, shown) = (control.identity(world), shown.unwrap_or_default());
            self.targets.push(Target { handle, whole, shown, identity, control });
        }
        let bounds = shown?;
        self.paints.extend(paints.into_iter().map(|paint| (bounds, paint)));
        let children = children.into_iter().filter_map(|child| self.flatten(world, child, bounds)).collect();
        Some(Node { handle, bounds, children, ..node })
    }

    pub fn target_at(&self, point: Point) -> Option<&Target> {
        self.targets.iter().rfind(|target| target.shown.contains(point))
    }

    pub fn target(&self, identity: &str) -> Option<&Target> {
        self.targets.iter().find(|target| target.identity == identity)
    }

    /// The root of the topmost app's window.
    pub fn app_root(&mut self) -> Option<&mut Option<Node>> {
        let window = self.tree.windows.iter_mut().rfind(|window| window.kind == WindowKind::App)?;
        Some(&mut window.root)
    }
}

pub fn inset(area: Rect, sides: i32, ends: i32) -> Rect {
    Rect::new(area.left + sides, area.top + ends, area.right - sides, area.bottom - ends)
}

pub fn square(centre: Point, side: i32) -> Rect {
    inset(Rect::new(centre.x, centre.y, centre.x, centre.y), -side / 2, -side / 2)
}

/// A band across `area`, `from` its top.
pub fn band(area: Rect, from: i32, height: i32) -> Rect {
    Rect { top: area.top + from, bottom: area.top + from + height, ..area }
}
