//! From a dump or a tree to all that is asked of a screen.

use crate::taken;
use tapline_screen::{Marks, Picture, Rect, Screen, Selector, Size, Tree, read_dump, render_screenshot};

pub fn dump(input: &[u8]) -> bool {
    taken(read_dump(input)).map(render).is_some()
}

pub fn render(tree: Tree) {
    let screen = Screen::new(tree);
    assert!(screen.text().len() < 64 << 10);
    for (line, n) in screen.text().lines().zip(1..) {
        assert!(line.starts_with(&format!("{n} ")) || line.starts_with('['), "a forged line: {line:?}");
        assert!(!line.contains(char::is_control));
    }
    let _ = (
        screen.headings(),
        screen.lacks_readable_text(),
        screen.tree().is_blank(),
        screen.tree().fingerprint(),
    );
    let elements = screen.elements();
    for element in elements.iter().step_by(elements.len() / 8 + 1) {
        assert!(!element.password || element.value.is_none());
        assert!(screen.tap_point(element).is_none_or(|point| element.bounds.contains(point)));
        assert!(screen.same_as(&screen, element).is_none_or(|same| same.n == element.n), "the wrong element");
        let _ = (screen.find(&Selector::Text(element.label().into())), screen.beside(element));
    }
    // Encoding a whole picture would leave the fuzzer no time for anything else.
    if Rect::from(screen.tree().size).area() < 10_000 {
        let picture = Picture { size: Size { width: 1, height: 2 }, rgba: vec![0; 8].into() };
        taken(render_screenshot(&picture, &screen, Marks::Numbers, &[]));
    }
}
