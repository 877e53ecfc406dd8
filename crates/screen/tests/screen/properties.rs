use super::*;
use proptest::{prelude::*, test_runner::RngSeed};
use tapline_screen::{Frame, Marks, Picture, Point, read_dump, render_screenshot};

fn any_node() -> impl Strategy<Value = Node> {
    let edge = || prop_oneof![30 => -100..2500_i32, 1 => Just(i32::MIN), 1 => Just(i32::MAX)];
    let words =
        || prop_oneof![Just(String::new()), "(OK|on|7)", "[a1 \\[\\]|\n\r\u{85}\u{2028}\u{200b}的…]{0,9}"];
    let leaf = ([edge(), edge(), edge(), edge()], words(), words(), any::<[u8; 7]>()).prop_map(
        |(at, text, description, dice)| {
            let [clickable, editable, scrollable, checkable, on, focused, password] =
                [0, 1, 2, 3, 4, 5, 6].map(|i| dice[i] < [110, 20, 30, 40, 128, 20, 10][i]);
            let bounds =
                Rect::new(at[0].min(at[2]) / 2, at[1].min(at[3]), at[0].max(at[2]), at[1].max(at[3]));
            let checked = checkable.then_some(on);
            Node {
                bounds,
                text,
                description,
                clickable,
                editable,
                scrollable,
                checked,
                focused,
                password,
                ..Node::default()
            }
        },
    );
    leaf.clone().prop_recursive(4, 40, 5, move |inner| {
        (leaf.clone(), prop::collection::vec(inner, 0..5))
            .prop_map(|(node, children)| Node { children, ..node })
    })
}

fn any_screen() -> impl Strategy<Value = Screen> {
    prop::collection::vec(any_node(), 0..5).prop_map(screen)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_element_is_one_line_with_at_most_our_own_brackets(screen in any_screen()) {
        let lines: Vec<&str> = screen.text().split(['\n', '\r', '\u{85}', '\u{2028}']).collect();
        prop_assert_eq!(lines.len(), screen.elements().len().max(1));
        for (line, element) in lines.iter().zip(screen.elements()) {
            prop_assert_eq!(*line, format!("{} {}", element.n, element.line));
            prop_assert!(line.matches('[').count() <= 1 && !element.line.is_empty());
            prop_assert_eq!(line.split(['[', ']']).nth(1).is_some_and(|marks| marks.split(' ').any(|mark| mark == "on")), element.checked == Some(true));
            prop_assert!(screen.shows(&element.line), "{}", line);
        }
    }

    #[test]
    fn a_controls_tap_point_hits_it_and_an_unchanged_screen_keeps_it(screen in any_screen()) {
        for element in screen.elements() {
            prop_assert_eq!(screen.same_as(&screen, element), Some(element));
            if let Some(point) = screen.tap_point(element) {
                prop_assert!(element.bounds.contains(point));
                if element.clickable && !element.scrollable {
                    prop_assert_eq!(screen.element_at(point), Some(element));
                }
            }
        }
    }

    #[test]
    fn a_button_is_never_taken_for_another_rows(before in prop::collection::vec("[A-E]", 1..6), after in prop::collection::vec("[A-E]", 0..6)) {
        let [before, after] = [before, after].map(|names| recognising::people(&names.iter().map(String::as_str).collect::<Vec<_>>()));
        let owner = |screen: &Screen, button: &Element| screen.element(button.n - 1).map(|row| row.texts.clone());
        for button in before.elements().iter().filter(|element| element.label() == "Delete") {
            if let Some(same) = after.same_as(&before, button) {
                prop_assert_eq!(owner(&after, same), owner(&before, button));
            }
        }
    }

    #[test]
    fn a_frames_points_survive_the_way_to_the_screen_and_back(width in 1..4000_u32, height in 1..4000_u32, x in 0..720, y in 0..1280) {
        let (size, point) = (Size { width, height }, Point { x, y });
        let frame = Frame::picture(size);
        prop_assert_eq!(frame.to_frame(frame.to_screen(point)), point);
        prop_assert_eq!(Rect::from(size).contains(frame.to_screen(point)), Rect::from(frame.size()).contains(point));
    }

    #[test]
    fn any_screen_can_be_marked(nodes in prop::collection::vec(any_node(), 0..4), side in 1..120_u32) {
        let screen = Screen::new(Tree { size: Size { width: side, height: side }, ..tree(nodes) });
        let picture = Picture { size: Size { width: 9, height: 9 }, rgba: vec![0; 324].into() };
        prop_assert_eq!(render_screenshot(&picture, &screen, Marks::Numbers, &[]).map(|image| image.width), Ok(side));
    }

    #[test]
    fn a_damaged_dump_is_read_or_refused(at in 0..dumps::DUMP.len(), bytes in prop::collection::vec(any::<u8>(), 1..4)) {
        let (start, end) = dumps::DUMP.as_bytes().split_at(at);
        match read_dump(&[start, &bytes, end].concat()) {
            Ok(tree) => prop_assert!(!Screen::new(tree).text().is_empty()),
            Err(error) => prop_assert!(error.en.contains("cannot be read")),
        }
    }
}
