#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

use proptest::prelude::*;
use tapline_screen::{Label, Node, Picture, Rect, Screen, Size, Thumbnail, Tree};

const SIZE: Size = Size { width: 1080, height: 2400 };

fn node(class: &str, text: &str, bounds: Rect) -> Node {
    Node { class: class.into(), text: text.into(), bounds, handle: bounds.top as u32 + 1, ..Node::default() }
}

fn tree_of(children: Vec<Node>) -> Tree {
    let mut tree = Tree::of_size(SIZE);
    tree.windows[0].root.as_mut().unwrap().children = children;
    tree
}

fn label(text: &str, top: i32) -> Label {
    Label { bounds: Rect::new(100, top, 500, top + 50), text: text.into() }
}

fn picture_with(marks: &[Rect]) -> Thumbnail {
    let mut rgba = vec![255; 1080 * 2400 * 4];
    for mark in marks {
        for y in mark.top..mark.bottom {
            rgba[(y * 1080 + mark.left) as usize * 4..(y * 1080 + mark.right) as usize * 4].fill(0);
        }
    }
    Thumbnail::new(&Picture { size: SIZE, rgba: rgba.into() }, &Tree::of_size(SIZE)).unwrap()
}

#[test]
fn only_a_drawing_or_a_silent_window_is_unread() {
    let title = || node("TextView", "Orders", Rect::new(0, 100, 1080, 200));
    let body = Rect::new(0, 300, 1080, 2000);
    assert_eq!(tree_of(vec![]).unread_areas().len(), 1);
    for class in ["android.view.SurfaceView", "android.webkit.WebView", "android.view.View"] {
        assert_eq!(tree_of(vec![title(), node(class, "", body)]).unread_areas(), [(0, body)], "{class}");
    }
    for class in [
        "androidx.recyclerview.widget.RecyclerView",
        "android.widget.FrameLayout",
        "android.widget.ImageView",
    ] {
        assert_eq!(tree_of(vec![title(), node(class, "", body)]).unread_areas(), [], "{class}");
    }
    let mut hidden_by_android = tree_of(vec![]);
    hidden_by_android.windows[0].root = None;
    assert_eq!(hidden_by_android.unread_areas(), []);
}

#[test]
fn a_label_names_its_control_and_repeats_neither_the_tree_nor_a_password() {
    let button = Node { clickable: true, ..node("View", "", Rect::new(0, 500, 1080, 700)) };
    let password = Node { password: true, ..node("EditText", "", Rect::new(0, 900, 1080, 1000)) };
    let mut tree = tree_of(vec![node("TextView", "Orders", Rect::new(0, 100, 1080, 200)), button, password]);
    let read = [
        label("0rders", 120),
        label("退款", 550),
        label("hunter2", 920),
        label("<", 1200),
        label("帮助", 1500),
    ];
    let labels = tree.labels_of(0, SIZE.into(), &read);
    tree.add_labels(0, labels, None);
    let screen = Screen::new(tree);
    assert_eq!(screen.text(), "1 Orders\n2 退款\n3 [password middle]\n4 帮助");
    assert_eq!(screen.elements()[1].bounds, Rect::new(0, 500, 1080, 700));
}

#[test]
fn a_cursor_the_clock_and_the_scroll_bar_are_no_change() {
    let plain = picture_with(&[]);
    for mark in [Rect::new(301, 900, 306, 960), Rect::new(60, 20, 200, 70), Rect::new(1068, 400, 1078, 900)] {
        assert!(plain.looks_like(&picture_with(&[mark])), "{mark:?}");
    }
    assert!(!plain.looks_like(&picture_with(&[Rect::new(300, 900, 324, 924)])));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_label_becomes_one_element_in_its_place(tops in proptest::collection::btree_set(0..2300, 0..40)) {
        let labels: Vec<Label> = tops.into_iter().map(|top| label(&format!("text {top}"), top)).collect();
        let screen = Screen::new(Tree::of_labels(SIZE, labels.clone()));
        let shown: Vec<Label> = screen.elements().iter().map(|element| Label { bounds: element.bounds, text: element.label().into() }).collect();
        prop_assert_eq!(shown, labels);
    }
}
