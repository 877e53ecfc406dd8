use crate::*;

const TOP: [i32; 4] = [0, 0, 1080, 1190];
const BOTTOM: [i32; 4] = [0, 1210, 1080, 2400];

/// A window with one field, which has that window's focus.
fn app(package: &str, bounds: [i32; 4]) -> Window {
    let field = Node { editable: true, focused: true, ..text(package, bounds) };
    Window { package: package.into(), ..window(WindowKind::App, field) }
}

fn focused(window: Window) -> Window {
    Window { focused: true, ..window }
}

fn shown(windows: Vec<Window>) -> Screen {
    Screen::new(Tree { size: SIZE, windows, ..Tree::default() })
}

#[test]
fn a_floating_video_is_not_the_app_in_front() {
    let video = Window { picture_in_picture: true, ..app("player", [600, 1800, 1000, 2100]) };
    assert_eq!(shown(vec![focused(app("notes", WHOLE)), video.clone()]).package(), "notes");
    assert_eq!(shown(vec![app("notes", WHOLE), video]).package(), "notes");
}

#[test]
fn in_split_screen_text_goes_to_the_half_with_the_focus() {
    let screen = shown(vec![focused(app("chat", TOP)), app("notes", BOTTOM)]);
    assert_eq!(screen.package(), "chat");
    assert_eq!(screen.tree().input_window().unwrap().package, "chat");
    assert_eq!(screen.focused_field().unwrap().package, "chat");

    let fieldless = Window { root: None, ..focused(app("chat", TOP)) };
    assert!(shown(vec![fieldless, app("notes", BOTTOM)]).focused_field().is_none());
}

#[test]
fn a_pop_up_is_in_front_and_the_window_under_it_takes_the_input() {
    let screen = shown(vec![focused(app("notes", WHOLE)), app("autofill", TOP)]);
    assert_eq!(screen.package(), "autofill");
    assert_eq!(screen.tree().input_window().unwrap().package, "notes");
}

#[test]
fn the_assistant_is_in_front_once_it_has_the_focus() {
    let assistant = Window { kind: WindowKind::System, ..app("assistant", WHOLE) };
    assert_eq!(shown(vec![app("notes", WHOLE), focused(assistant)]).package(), "assistant");
}
