//! Trees that do not say what a person sees.

use super::*;
use tapline_screen::read_dump;

fn of_class(class: &str, node: Node) -> Node {
    Node { class: class.into(), ..node }
}

fn web_page(nodes: Vec<Node>) -> Node {
    of_class("android.webkit.WebView", group(WHOLE, nodes))
}

fn lines(screen: &Screen) -> Vec<&str> {
    screen.elements().iter().map(|element| &*element.line).collect()
}

fn messages(composer: Node) -> Screen {
    let avatar = |left, top| of_class("ImageView", group([left, top, left + 110, top + 110], vec![]));
    let item = |top, nodes| group([0, top, 1080, top + 200], nodes);
    let items = vec![
        item(300, vec![text("Yesterday", [440, 300, 640, 350])]),
        item(500, vec![avatar(20, 500), text("Lunch?", [160, 500, 400, 600])]),
        item(700, vec![text("Yes", [760, 700, 920, 800]), avatar(950, 700)]),
        item(900, vec![text("A long one", [160, 900, 920, 1100]), avatar(950, 900)]),
    ];
    let list = Node { scrollable: true, ..group([0, 250, 1080, 2200], items) };
    screen(vec![text("Mom", [100, 100, 300, 200]), list, composer])
}

#[test]
fn a_chat_shows_who_said_what() {
    let composer = [100, 2220, 900, 2350];
    let chat = messages(field("", "", composer));
    assert_eq!(
        lines(&chat)[..6],
        ["Mom", "[scroll]", "Yesterday", "Lunch? [received]", "Yes [sent]", "A long one [sent]"]
    );
    assert!(messages(field("رسالة", "", composer)).text().contains("Lunch? [sent]"));
    for no_chat in [field("Search", "", composer), button("OK", composer)] {
        assert!(!messages(no_chat).text().contains("[sent]"));
    }
}

#[test]
fn the_chosen_tab_shows_however_the_app_marks_it() {
    let place = |index: i32| [index * 220, 300, index * 220 + 200, 400];
    let others = || [button("Popular", place(1)), button("Oldest", place(2))];
    let dot = Node { selected: true, ..group([0, 390, 200, 400], vec![]) };
    for chosen in [
        Node { focusable: true, ..text("Latest", place(0)) },
        Node { selected: true, ..group(place(0), vec![text("Latest", [20, 320, 180, 380])]) },
        Node { clickable: true, ..group(place(0), vec![text("Latest", [20, 320, 180, 380]), dot]) },
    ] {
        let tabs = screen([chosen].into_iter().chain(others()).collect());
        assert_eq!(lines(&tabs), ["Latest [selected]", "Popular", "Oldest"]);
    }
    let labelled = screen([text("Sort by", place(0))].into_iter().chain(others()).collect());
    assert!(!labelled.text().contains("selected"));
}

#[test]
fn a_long_text_keeps_its_end_and_can_be_named_as_shown() {
    let video = format!("{} - 42K views - 1 month ago - play video", "A very long title ".repeat(30));
    let shown = screen(vec![Node { description: "Video".into(), ..button(&video, [0, 0, 1080, 600]) }]);
    let cut = lines(&shown)[0].split(" | ").next().unwrap();
    assert!(
        cut.starts_with("A very") && cut.contains("… ") && cut.contains("1 month ago") && cut.len() < 150,
        "{cut}"
    );
    assert_eq!(number(&shown, cut), Ok(1));
}

#[test]
fn a_suggestion_takes_a_line_for_each_thing_that_it_can_do() {
    let parts = vec![button("shirts", [100, 300, 900, 400]), button("delete", [900, 300, 1080, 400])];
    let shown = screen(vec![Node { children: parts, ..text("shirts delete", [0, 300, 1080, 400]) }]);
    assert_eq!(lines(&shown), ["shirts", "shirts delete"]);
    assert_eq!((number(&shown, "shirts"), number(&shown, "delete")), (Ok(1), Ok(2)));
}

#[test]
fn an_empty_web_page_says_so_and_one_with_two_buttons_is_no_canvas() {
    let empty = screen(vec![web_page(vec![web_page(vec![])])]);
    assert!(
        empty.text().starts_with("1 [web page") && empty.text().contains("gives no text"),
        "{}",
        empty.text()
    );
    assert!(empty.lacks_readable_text() && empty.elements().len() == 1);
    let plain =
        screen(vec![web_page(vec![button("Yes", [0, 0, 200, 90]), button("No", [0, 100, 200, 190])])]);
    assert!(!plain.lacks_readable_text() && !plain.text().contains("gives no text"));
}

#[test]
fn a_drawing_is_not_named_after_what_is_drawn_in_it() {
    for own_text in ["", "7"] {
        let drawing =
            Node { children: vec![text("7", [500, 500, 540, 560])], ..button(own_text, [0, 200, 900, 1000]) };
        let shown = screen(vec![web_page(vec![text("Click the circle", [0, 0, 900, 90]), drawing])]);
        assert_eq!(lines(&shown), ["Click the circle", "[drawing top]", "\"7\""]);
        assert!(shown.lacks_readable_text());
    }
}

#[test]
fn a_field_takes_only_a_near_text_as_its_caption() {
    let input = || field("", "", [700, 400, 1040, 530]);
    for (caption, is_taken) in [
        ([700, 330, 900, 390], true),
        ([300, 430, 500, 490], true),
        ([700, 250, 900, 300], false),
        ([0, 450, 100, 490], false),
    ] {
        let shown = screen(vec![text("Name", caption), input()]);
        assert_eq!(lines(&shown)[1] == "Name [field]", is_taken, "{caption:?}");
    }
}

#[test]
fn a_field_is_not_named_after_its_own_content() {
    let input = field("", "2011", [500, 400, 1040, 530]);
    let cell = Node { text: input.text.clone(), ..group([480, 390, 1060, 540], vec![input]) };
    let shown = screen(vec![text("Year", [300, 430, 460, 490]), cell]);
    assert!(lines(&shown).contains(&"Year [field] 2011"), "{}", shown.text());
}

#[test]
fn dumps_are_read_as_phones_print_them() {
    let node = |text: &str| {
        format!("<hierarchy rotation=\"0\"><node text=\"{text}\" bounds=\"[0,0][90,90]\"/></hierarchy>")
    };
    let head = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>";
    for printed in [
        format!("{head}{}UI hierchary dumped to: /dev/tty\r\n", node("a 😀")),
        format!(
            "java.io.FileNotFoundException: x\n\tat Theme.<clinit>(Theme.java:1)\n{head}{}",
            node("a 😀")
        ),
        node("a&#0;&#55357;&#56832;"),
        node("a\u{1b}&#xD83D;&#x1F600;&#xFFFF;"),
        format!("{head}<displays><display id=\"0\"><window>{}</window></display></displays>", node("a 😀")),
    ] {
        assert_eq!(Screen::new(read_dump(printed.as_bytes()).unwrap()).text(), "1 a 😀", "{printed}");
    }
}
