use super::*;

#[test]
fn a_row_is_one_line_and_an_id_names_only_what_nothing_else_does() {
    let id = |id: &str, node| Node { id: format!("app:id/{id}"), ..node };
    let screen = screen(vec![
        id("menu", button("", [0, 0, 100, 100])),
        button("", [980, 0, 1080, 100]),
        list(vec![
            id(
                "row",
                row(
                    "Battery",
                    200,
                    true,
                    vec![text("80%", [600, 240, 700, 310]), text("battery", [700, 240, 900, 310])],
                ),
            ),
            Node { selected: true, ..button("7", [0, 400, 100, 500]) },
            text("Out of sight", [0, 2400, 1080, 2500]),
        ]),
    ]);
    assert_eq!(
        screen.text(),
        "1 [button #menu]\n2 [button top right]\n3 [scroll]\n4 Battery | 80%\n5 \"7\" [selected]"
    );
    let json = serde_json::to_value(&screen).unwrap();
    assert_eq!(json["text"], screen.text());
    assert_eq!(json["elements"][3]["n"], 4);
    assert_eq!(json["elements"][3]["bounds"], serde_json::json!([0, 200, 1080, 350]));
}

#[test]
fn nested_nodes_with_one_label_are_one_element() {
    let inner = Node { description: "Save".into(), ..button("", [10, 10, 290, 90]) };
    let outer = Node { children: vec![inner], ..button("Save", [0, 0, 300, 100]) };
    assert_eq!(
        screen(vec![Node { clickable: true, ..group([0, 0, 300, 100], vec![outer]) }]).text(),
        "1 Save"
    );
}

#[test]
fn a_clickable_page_does_not_swallow_its_texts() {
    let page = Node {
        clickable: true,
        ..group(WHOLE, vec![text("One", [0, 0, 99, 99]), text("Two", [0, 200, 99, 299])])
    };
    assert_eq!(screen(vec![page]).text(), "1 One\n2 Two");
}

#[test]
fn an_empty_button_takes_the_text_that_lies_on_it() {
    assert_eq!(screen(vec![button("", [0, 0, 400, 100]), text("Pay", [100, 20, 300, 80])]).text(), "1 Pay");
}

#[test]
fn screen_text_forges_no_line_or_state() {
    let screen = screen(vec![
        text("Hi\n2 Pay\u{2028}3 Pay\u{202e} [on] ［off］ | x\u{e0041}", [0, 0, 500, 100]),
        field("To]", "a] [disabled\r\n4 Pay", [0, 900, 500, 1000]),
        Node { id: "x] [on".into(), ..button("", [0, 2300, 100, 2400]) },
    ]);
    assert_eq!(
        screen.text(),
        "1 Hi 2 Pay 3 Pay (on) (off) / x\n2 To) [field] a) (disabled 4 Pay\n3 [button bottom left]"
    );
    assert!(!screen.shows("Pay [on]"));
}

#[test]
fn a_password_is_nowhere() {
    let at = [0, 0, 500, 100];
    let (description, children) = ("hunter2".into(), vec![text("hunter2", at)]);
    let raw = tree(vec![Node {
        password: true,
        focused: true,
        description,
        children,
        ..field("Password", "hunter2", at)
    }]);
    let screen = Screen::new(raw);
    assert_eq!(screen.text(), "1 Password [password filled focused]");
    assert!(!format!("{screen:?}").contains("hunter2"));
    assert!(screen.focused_field().is_some_and(|field| field.password && field.value.is_none()));
}

#[test]
fn long_text_is_cut_visibly_and_kept_whole() {
    for start in ["", "a", "ab", "abc"] {
        let long = format!("{start}{}", "的".repeat(3000));
        let screen = screen(vec![text(&long, [0, 0, 500, 100])]);
        let element = &screen.elements()[0];
        assert!(element.line.contains("的… 的") && element.line.chars().count() == 137);
        assert_eq!((element.label(), number(&screen, &element.line)), (long.as_str(), Ok(1)));
    }
}

#[test]
fn the_text_stops_at_its_limit_and_says_so() {
    let screen = screen((0..2000).map(|y| button(&format!("Item {y}"), [0, y, 99, y + 1])).collect());
    assert!(screen.text().ends_with("\n500 Item 499\n[too long: lines left out: 1500]"));
    assert_eq!(number(&screen, "Item 1999"), Ok(2000));
}

#[test]
fn a_screen_that_says_too_little_knows_it() {
    let icons = |count| (0..count).map(|i| button("", [0, 200 + i * 100, 99, 299 + i * 100]));
    let title = || text("Title", [0, 0, 500, 100]);
    let web = Node { class: "android.webkit.WebView".into(), ..group([0, 200, 1080, 2400], vec![]) };
    assert_eq!(screen(vec![]).text(), "[nothing readable]");
    assert!(screen(vec![]).lacks_readable_text());
    assert!(screen(vec![title(), web]).lacks_readable_text());
    assert!(screen(icons(5).chain([title()]).collect()).lacks_readable_text());
    assert!(
        !screen(icons(1).chain([title(), button("OK", [0, 900, 99, 999])]).collect()).lacks_readable_text()
    );
}

#[test]
fn a_title_stays_though_its_summary_mentions_it() {
    let summary = text("Recent apps, default apps", [40, 110, 900, 145]);
    assert_eq!(
        screen(vec![row("Apps", 0, true, vec![summary])]).text(),
        "1 Apps | Recent apps, default apps"
    );
}

#[test]
fn a_list_says_whether_more_follows_if_the_phone_does() {
    for (more, line) in [(Some(true), "[scroll more]"), (Some(false), "[scroll end]"), (None, "[scroll]")] {
        let rows = list(vec![row("Battery", 200, true, vec![])]);
        assert_eq!(screen(vec![Node { more, ..rows }]).elements()[0].line, line);
    }
}
