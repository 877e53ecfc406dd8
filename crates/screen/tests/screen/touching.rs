use super::*;
use tapline_screen::Point;

const SWITCH: [i32; 4] = [900, 20, 1040, 130];

#[test]
fn a_line_with_a_switch_flips_it_however_the_row_is_built() {
    for (row_clicks, switch_clicks, lines, by_text) in [
        (true, false, "1 Wi-Fi [on]", 1),
        (false, false, "1 Wi-Fi [on]", 1),
        (false, true, "1 Wi-Fi\n2 Wi-Fi [on]", 2),
        // This row may open a page, so its words do not flip the switch.
        (true, true, "1 Wi-Fi\n2 Wi-Fi [on]", 1),
    ] {
        let screen = screen(vec![row("Wi-Fi", 0, row_clicks, vec![switch(0, true, switch_clicks)])]);
        assert_eq!((screen.text(), number(&screen, "Wi-Fi")), (lines, Ok(by_text)));
        let switch = named(&screen, "Wi-Fi [on]");
        assert_eq!(screen.switch_of(named(&screen, "Wi-Fi")), Some(switch));
        for element in screen.elements() {
            assert_eq!(taps_within(&screen, element, SWITCH), element == switch, "{lines}");
        }
    }
}

#[test]
fn a_switch_that_gives_its_state_as_a_word_is_a_switch() {
    let switch =
        Node { class: "android.widget.Switch".into(), description: "关闭".into(), ..group(SWITCH, vec![]) };
    let screen = screen(vec![row("飞行模式", 0, false, vec![switch])]);
    assert_eq!(screen.text(), "1 飞行模式 | 关闭 [off]");
}

#[test]
fn a_row_is_tapped_beside_its_own_button_and_a_floating_one() {
    let rows = list(vec![row("Ann", 0, true, vec![button("Call", [400, 0, 700, 150])])]);
    let screen = screen(vec![rows, button("Add", [0, 0, 400, 200])]);
    assert!(taps_within(&screen, named(&screen, "Ann"), [700, 0, 1080, 150]));
    assert_eq!(screen.element_at(Point { x: 540, y: 75 }).map(Element::label), Some("Call"));
    assert_eq!(screen.element_at(Point { x: 100, y: 75 }).map(Element::label), Some("Add"));
}

#[test]
fn what_has_scrolled_under_a_bar_cannot_be_tapped() {
    let rows = list(vec![text("Terms", [0, 2250, 200, 2300]), button("Like", [400, 2250, 600, 2350])]);
    let screen = screen(vec![rows, button("Buy now", [0, 2200, 1080, 2400])]);
    assert_eq!(screen.tap_point(named(&screen, "Like")), None);
    assert_eq!(screen.tap_point(named(&screen, "Terms")), None);
    assert!(taps_within(&screen, named(&screen, "Buy now"), [0, 2200, 1080, 2400]));
}

#[test]
fn the_keyboard_covers_and_its_keys_are_not_listed() {
    let mut tree = tree(vec![button("Half", [0, 1400, 1080, 1700]), button("Under", [0, 2000, 1080, 2100])]);
    let keys = (0..26).map(|i| button("k", [i * 40, 2000, i * 40 + 40, 2100])).collect();
    tree.windows.push(window(WindowKind::Keyboard, group([0, 1500, 1080, 2400], keys)));
    let screen = Screen::new(tree);
    assert_eq!(screen.text(), "1 Half\n2 Under [covered]\n[keyboard open]");
    assert!(taps_within(&screen, named(&screen, "Half"), [0, 1400, 1080, 1500]));
    assert_eq!(screen.tap_point(named(&screen, "Under")), None);
    assert_eq!(screen.element_at(Point { x: 500, y: 2050 }), None);
}

#[test]
fn a_row_that_claims_to_do_nothing_can_be_tapped() {
    let screen = screen(vec![list(vec![row("深色模式", 300, false, vec![])])]);
    let row = named(&screen, "深色模式");
    assert!(taps_within(&screen, row, [0, 300, 1080, 450]));
    assert_eq!(screen.element_at(screen.tap_point(row).unwrap()), Some(row));
}

#[test]
fn a_strip_pinned_in_a_page_stays_on_top() {
    let strip =
        Node { scrollable: true, ..group([0, 0, 1080, 200], vec![button("Filters", [50, 50, 250, 150])]) };
    let screen = screen(vec![list(vec![strip, button("Shirt", [0, 0, 540, 800])])]);
    assert!(taps_within(&screen, named(&screen, "Filters"), [50, 50, 250, 150]));
    assert!(!taps_within(&screen, named(&screen, "Shirt"), [50, 50, 250, 150]));
}

#[test]
fn a_control_filled_by_another_is_one_with_it() {
    let at = [0, 0, 1080, 600];
    let screen = screen(vec![Node { children: vec![button("Expand", at)], ..button("Video player", at) }]);
    assert_eq!(screen.text(), "1 Expand | Video player");
    assert!(taps_within(&screen, named(&screen, "Video player"), at));
}

fn page_under(layer: Node) -> Screen {
    let page =
        group(WHOLE, vec![button("Share", [40, 600, 300, 700]), button("Details", [40, 2000, 300, 2100])]);
    screen(vec![page, layer])
}

#[test]
fn a_sheet_in_the_same_window_covers_what_lies_under_its_rows_and_between_them() {
    for delete_at in [1980, 2200] {
        let rows = vec![row("Rename trip", 1700, true, vec![]), row("Delete trip", delete_at, true, vec![])];
        let screen =
            page_under(Node { id: "app:id/bottom_sheet".into(), ..group([0, 1650, 1080, 2400], rows) });
        assert_eq!(screen.text(), "1 Share\n2 Details [covered]\n3 Rename trip\n4 Delete trip");
        assert_eq!(screen.tap_point(named(&screen, "Details")), None);
        let hit = screen.element_at(Point { x: 100, y: 2050 }).map(Element::label);
        assert_eq!(hit, (delete_at == 1980).then_some("Delete trip"));
    }
}

#[test]
fn an_empty_layer_covers_nothing() {
    let frame =
        group(WHOLE, vec![button("Add", [900, 2200, 1040, 2340]), button("Help", [900, 400, 1040, 540])]);
    for layer in [group(WHOLE, vec![]), button("", WHOLE), frame] {
        let screen = page_under(layer);
        assert!(!screen.text().contains("covered"), "{}", screen.text());
        assert!(taps_within(&screen, named(&screen, "Details"), [40, 2000, 300, 2100]));
    }
}

#[test]
fn the_order_of_drawing_beats_the_order_of_the_tree() {
    let sheet = Node { drawing_order: 2, ..row("Delete trip", 1980, true, vec![]) };
    let screen = screen(vec![sheet, Node { drawing_order: 1, ..button("Details", [40, 2000, 300, 2100]) }]);
    assert_eq!(screen.text(), "1 Delete trip\n2 Details [covered]");
}
