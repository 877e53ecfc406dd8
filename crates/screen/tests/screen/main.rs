mod dumps;
mod finding;
mod lines;
mod misleading;
mod pictures;
mod pixels;
mod properties;
mod recognising;
mod recorded;
mod touching;
mod windows;

use tapline_screen::{Element, FindError, Node, Rect, Screen, Selector, Size, Tree, Window, WindowKind};

const SIZE: Size = Size { width: 1080, height: 2400 };
const WHOLE: [i32; 4] = [0, 0, 1080, 2400];

fn group(bounds: [i32; 4], children: Vec<Node>) -> Node {
    Node { bounds: bounds.into(), children, ..Node::default() }
}

fn text(text: &str, bounds: [i32; 4]) -> Node {
    Node { text: text.into(), ..group(bounds, vec![]) }
}

fn button(label: &str, bounds: [i32; 4]) -> Node {
    Node { clickable: true, ..text(label, bounds) }
}

fn field(hint: &str, value: &str, bounds: [i32; 4]) -> Node {
    Node { editable: true, hint: hint.into(), ..button(value, bounds) }
}

/// A line across the screen: its title, then `more`.
fn row(title: &str, top: i32, clickable: bool, mut more: Vec<Node>) -> Node {
    more.insert(0, text(title, [40, top + 40, 500, top + 110]));
    Node { clickable, ..group([0, top, 1080, top + 150], more) }
}

/// At the right end of the [`row`] with the same `top`.
fn switch(top: i32, on: bool, clickable: bool) -> Node {
    Node { checked: Some(on), clickable, ..group([900, top + 20, 1040, top + 130], vec![]) }
}

fn list(rows: Vec<Node>) -> Node {
    Node { scrollable: true, ..group(WHOLE, rows) }
}

fn window(kind: WindowKind, root: Node) -> Window {
    Window { package: "app".into(), kind, bounds: root.bounds, root: Some(root), ..Window::default() }
}

fn tree(nodes: Vec<Node>) -> Tree {
    Tree { size: SIZE, windows: vec![window(WindowKind::App, group(WHOLE, nodes))], ..Tree::default() }
}

fn screen(nodes: Vec<Node>) -> Screen {
    Screen::new(tree(nodes))
}

fn number(screen: &Screen, text: &str) -> Result<u32, FindError> {
    screen.find(&Selector::Text(text.into())).map(|element| element.n)
}

#[track_caller]
fn named<'a>(screen: &'a Screen, text: &str) -> &'a Element {
    screen
        .find(&Selector::Text(text.into()))
        .unwrap_or_else(|miss| panic!("{text}: {miss:?}\n{}", screen.text()))
}

fn taps_within(screen: &Screen, element: &Element, area: [i32; 4]) -> bool {
    screen.tap_point(element).is_some_and(|point| Rect::from(area).contains(point))
}
