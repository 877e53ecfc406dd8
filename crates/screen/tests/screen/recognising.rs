use super::*;

pub fn people(names: &[&str]) -> Screen {
    let person = |(name, i): (&&str, i32)| {
        row(name, i * 150, true, vec![button("Delete", [800, i * 150, 1000, i * 150 + 150])])
    };
    screen(vec![list(names.iter().zip(0..).map(person).collect())])
}

fn again(earlier: &Screen, n: u32, later: &Screen) -> Option<u32> {
    later.same_as(earlier, earlier.element(n).expect("a shown number")).map(|element| element.n)
}

#[test]
fn a_row_is_followed_when_another_takes_its_place() {
    let menu = |labels: &[&str]| {
        screen(labels.iter().zip(0..).map(|(label, i)| row(label, i * 150, true, vec![])).collect())
    };
    assert_eq!(again(&menu(&["Archive", "Delete"]), 1, &menu(&["Delete", "Archive"])), Some(2));
    assert_eq!(again(&menu(&["Archive", "Delete"]), 1, &menu(&["Delete"])), None);
}

#[test]
fn identical_buttons_are_told_apart_by_their_rows() {
    for (before, n, after, found) in [
        (&["Ann", "Bob"][..], 5, &["Cy", "Ann", "Bob"][..], Some(7)),
        (&["Ann", "Bob"], 5, &["Bob"], Some(3)),
        (&["Ann", "Bob"], 3, &["Bob"], None),
        (&["Ann"], 3, &["Bob"], None),
        (&["1001"], 3, &["1002"], None),
        (&["7:00", "8:00"], 3, &["8:00", "9:00"], None),
        (&["Ann", "Ann"], 5, &["Ann", "Ann"], Some(5)),
        (&["Ann", "Ann"], 3, &["Ann"], None),
        (&["Ann"], 3, &["Ann", "Ann"], None),
    ] {
        assert_eq!(again(&people(before), n, &people(after)), found, "{before:?} {after:?}");
    }
}

#[test]
fn a_tall_cards_button_is_not_the_next_cards() {
    let feed = |author, top: i32| {
        let actions = group(
            [0, top + 1500, 1080, top + 1600],
            vec![
                button("Like", [0, top + 1500, 200, top + 1600]),
                button("Share", [300, top + 1500, 500, top + 1600]),
            ],
        );
        let card = group([0, top, 1080, top + 1600], vec![text(author, [0, top, 500, top + 100]), actions]);
        screen(vec![Node { class: "RecyclerView".into(), ..list(vec![card]) }])
    };
    assert_eq!(again(&feed("Ann", 0), 3, &feed("Ann", 300)), Some(3));
    assert_eq!(again(&feed("Ann", 0), 3, &feed("Bob", 0)), None);
    assert_eq!(again(&feed("Ann", 0), 3, &feed("Bob", -400)), None);
}

#[test]
fn a_dialogs_button_belongs_to_its_question() {
    let dialog = |question| {
        screen(vec![group(
            [100, 900, 980, 1400],
            vec![text(question, [100, 900, 900, 1000]), button("OK", [700, 1300, 900, 1400])],
        )])
    };
    assert_eq!(again(&dialog("Pay $5?"), 2, &dialog("Pay $5?")), Some(2));
    assert_eq!(again(&dialog("Pay $5?"), 2, &dialog("Pay $500?")), None);
    assert_eq!(again(&dialog("4:59"), 2, &dialog("4:58")), Some(2), "a clock may tick");
}

#[test]
fn a_flipped_switch_has_changed_but_a_typed_field_has_not() {
    let with = |on, typed| {
        screen(vec![
            row("Wi-Fi", 0, true, vec![switch(0, on, false)]),
            field("Name", typed, [0, 900, 900, 1000]),
        ])
    };
    assert_eq!(again(&with(true, ""), 1, &with(false, "Ann")), None);
    assert_eq!(again(&with(true, ""), 2, &with(false, "Ann")), Some(2));
}

#[test]
fn among_more_twins_than_are_shown_one_is_known_only_in_its_place() {
    let crowd = |first: i32| {
        let person = |at: i32| {
            let name = text(&format!("Person {}", first + at), [0, at * 4, 500, at * 4 + 4]);
            group(
                [0, at * 4, 1080, at * 4 + 4],
                vec![name, button("Delete", [800, at * 4, 1000, at * 4 + 4])],
            )
        };
        screen((0..501).map(person).collect())
    };
    assert_eq!((again(&crowd(0), 4, &crowd(0)), again(&crowd(0), 4, &crowd(1))), (Some(4), None));
}
