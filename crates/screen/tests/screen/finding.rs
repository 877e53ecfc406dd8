use super::*;

fn buttons(labels: &[&str]) -> Screen {
    screen(labels.iter().zip(0..).map(|(label, i)| button(label, [0, i * 100, 900, i * 100 + 100])).collect())
}

#[test]
fn the_closest_match_wins_and_a_tie_is_refused() {
    let screen = buttons(&[
        "Wi‑Fi",
        "Wi-Fi calling",
        "OK",
        "ok",
        "Booking",
        "深色模式",
        "Open file",
        "Open link",
        "[Ad] a|b",
    ]);
    for (text, found) in [
        (" ＷＩ-ＦＩ ", Ok(1)),
        ("calling", Ok(2)),
        ("OK", Ok(3)),
        ("Ok", Err(FindError::Several(vec![3, 4]))),
        ("Book", Err(FindError::Nothing)),
        ("深色", Ok(6)),
        ("Open", Err(FindError::Several(vec![7, 8]))),
        ("8 Open link", Ok(8)),
        ("7 Open link", Err(FindError::Nothing)),
        ("Open li…", Ok(8)),
        ("(Ad) a/b", Ok(9)),
        ("[ad] a|b", Ok(9)),
        ("", Err(FindError::Nothing)),
        ("…", Err(FindError::Nothing)),
    ] {
        assert_eq!(number(&screen, text), found, "{text}");
    }
}

#[test]
fn a_label_beats_another_rows_summary() {
    let summary = |words, top| vec![text(words, [600, top + 40, 1000, top + 110])];
    let screen = screen(vec![
        row("Devices", 0, true, summary("Bluetooth", 0)),
        row("Bluetooth", 200, true, summary("Paired", 200)),
    ]);
    for (text, n) in [("bluetooth", 2), ("Paired", 2), ("Devices | Bluetooth", 1)] {
        assert_eq!(number(&screen, text), Ok(n), "{text}");
    }
}

#[test]
fn a_state_can_be_asked_for() {
    let with = |on| {
        let summary = text("Saves power", [520, 40, 880, 110]);
        screen(vec![row("Dark mode", 0, true, vec![summary, switch(0, on, false)])])
    };
    assert!(with(true).shows("Dark mode [on]") && with(true).shows("dark mode | Saves power [on]"));
    assert!(!with(false).shows("Dark mode [on]") && with(false).shows("Dark mode"));
}

#[test]
fn a_field_is_found_by_hint_or_caption() {
    let screen = screen(vec![
        text("Name", [0, 0, 200, 100]),
        field("", "Ann", [220, 0, 1000, 100]),
        text("Email", [0, 150, 200, 200]),
        field("you@example.com", "", [0, 210, 1000, 310]),
        button("Send", [0, 400, 200, 500]),
    ]);
    let into = |label: &str| screen.find(&Selector::Field(label.into())).map(|field| field.n);
    assert_eq!(screen.element(2).unwrap().line, "Name [field] Ann");
    assert_eq!(
        [into("name"), into("Email"), into("you@example.com"), into("Send")],
        [Ok(2), Ok(4), Ok(4), Err(FindError::Nothing)]
    );
    assert_eq!(number(&screen, "Name"), Ok(2));
}

#[test]
fn an_id_matches_with_or_without_its_package() {
    let screen = screen(vec![
        Node { id: "app:id/add".into(), ..button("", [0, 0, 99, 99]) },
        button("x", [0, 200, 99, 299]),
    ]);
    let by = |id: &str| screen.find(&Selector::Id(id.into())).map(|element| element.n);
    assert_eq!([by("app:id/add"), by("add"), by("#add")], [Ok(1), Ok(1), Ok(1)]);
    assert_eq!([by(""), by("other:id/add")], [Err(FindError::Nothing), Err(FindError::Nothing)]);
    assert!(screen.element(0).is_none() && screen.element(3).is_none());
}

#[test]
fn a_text_does_not_match_its_opposite() {
    let screen = buttons(&["Do not archive", "取消关注", "Not connected", "Archive of photos, not videos"]);
    assert_eq!(number(&screen, "Archive"), Ok(4));
    assert!(!screen.shows("关注") && !screen.shows("Connected") && screen.shows("not connected"));
}
