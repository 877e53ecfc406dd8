use crate::rig::{OWN, Rig, app, window};
use serde_json::{Value, json};
use tapline_phone::{Action, Control, Key, NodeRef, Phone, PhoneError};
use tapline_screen::Point;

const FIELD: NodeRef = NodeRef { generation: 1, handle: 1, at: Point { x: 5, y: 5 } };

fn tap(x: i32, y: i32) -> Action {
    Action::Tap { at: Point { x, y }, count: 1 }
}

fn node(done: bool, text: &str) -> (&'static str, Value) {
    ("node", json!({"body": {"done": done, "text": text, "password": false, "focused": true}}))
}

/// Reads a screen whose root holds [`FIELD`].
async fn show_a_focused_field(rig: &Rig) {
    const EDITABLE_AND_FOCUSED: [u8; 2] = [1, 4];
    let root = [0; 46];
    let field = [&[0, 1], &EDITABLE_AND_FOCUSED, &root[4..]].concat();
    let bytes = String::from_utf8([&root[..], &field].concat()).unwrap();
    let mut window = app("reader");
    window["nodes"] = json!(2);
    let body = json!({"size": {"width": 100, "height": 200}, "windows": [window], "truncated": false});
    rig.device().replies.push(("tree", json!({"body": body, "bytes": bytes})));
    rig.phone.tree().await.unwrap();
}

fn ran() -> (&'static str, Value) {
    ("shell", json!({"body": {"status": 0, "errors": ""}}))
}

#[tokio::test(start_paused = true)]
async fn our_overlays_vanish_and_our_app_is_named_even_without_a_root() {
    let rig = Rig::new(36);
    let rootless = |kind: u8, title: &str| json!({"type": kind, "title": title, "bounds": [0, 0, 9, 9]});
    rig.device().windows =
        json!([window(OWN, 4, [0, 0, 9, 9]), rootless(4, OWN), rootless(1, "Tapline"), app("reader")]);
    let packages: Vec<_> =
        rig.phone.tree().await.unwrap().windows.into_iter().map(|window| window.package).collect();
    assert_eq!(packages, ["reader", OWN]);
}

#[tokio::test(start_paused = true)]
async fn windows_of_no_known_type_and_a_floating_video_leave_the_app_in_front() {
    let rig = Rig::new(36);
    let small = |package: &str, kind: i32| json!({"package": package, "type": kind, "bounds": [0, 0, 9, 9]});
    let mut video = small("player", 1);
    video["picture_in_picture"] = json!(true);
    rig.device().windows = json!([small("sidebar", -1), small("future", 300), video, app("reader")]);
    let tree = rig.phone.tree().await.unwrap();
    assert_eq!((tree.windows.len(), tree.front().unwrap().package.as_str()), (4, "reader"));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_tapped_on_a_pin_pad() {
    let rig = Rig::new(36);
    rig.set(json!({"pin": true}));
    assert_eq!(rig.phone.act(&tap(5, 5)).await, Err(PhoneError::Locked));
    assert!(rig.asked("gesture").is_empty());
}

#[tokio::test(start_paused = true)]
async fn the_status_bar_does_not_keep_a_screen_from_settling() {
    let rig = Rig::new(36);
    rig.device().windows = json!([{"id": 4, "type": 3, "bounds": [0, 0, 100, 6]}, app("reader")]);
    rig.phone.tree().await.unwrap();
    let changes = rig.phone.changes().unwrap();
    rig.report("screen_changed", json!({"window": 4, "content_only": true}));
    assert!(!changes.has_changed().unwrap());
    rig.report("screen_changed", json!({"window": 5, "content_only": true}));
    assert!(changes.has_changed().unwrap());
}

#[tokio::test(start_paused = true)]
async fn screenshots_keep_androids_pace_and_a_refused_one_is_tried_again() {
    for (sdk, interval) in [(30, 1000), (31, 333)] {
        let rig = Rig::new(sdk);
        rig.device().replies.push(("screenshot", json!({"error": "too_soon"})));
        rig.phone.screenshot().await.unwrap();
        rig.phone.screenshot().await.unwrap();
        assert!((2 * interval + 1..2 * interval + 50).contains(&rig.clock.uptime().as_millis()));
        rig.phone.live_screenshot().await.unwrap();
        assert_eq!(rig.asked("hide_button"), [json!({"at": null}), json!({"at": null})]);
    }
}

#[tokio::test(start_paused = true)]
async fn text_falls_back_on_the_keyboard_and_spares_the_clipboard() {
    let typing = Action::SetText { field: Some(FIELD), text: "13800138000".into() };
    for (sdk, set, committed) in
        [(33, node(true, "138 0013 8000"), 0), (33, node(true, ""), 1), (30, node(true, ""), 0)]
    {
        let rig = Rig::new(sdk);
        show_a_focused_field(&rig).await;
        rig.device().replies = vec![node(true, ""), set];
        assert_eq!(rig.phone.act(&typing).await, Ok(()));
        assert_eq!((rig.asked("commit_text").len(), rig.asked("clipboard").len()), (committed, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn an_app_with_no_tree_is_typed_into_unless_the_editor_is_a_password_or_another_apps() {
    let multi_line_web_password = 0x0002_00e1;
    let editors = [
        ("reader", 0x01, true),
        ("reader", 0x02, true),
        ("reader", 0x81, false),
        ("reader", 0x91, false),
        ("reader", 0x12, false),
        ("reader", multi_line_web_password, false),
        ("bank", 0x01, false),
    ];
    for (package, input_type, typed) in editors {
        let rig = Rig::new(33);
        rig.phone.tree().await.unwrap();
        rig.device().editor = json!({"package": package, "input_type": input_type, "ime_options": 0});
        rig.device().replies.push(("node", json!({"error": "stale"})));
        let outcome = rig.phone.act(&Action::SetText { field: None, text: "hello".into() }).await;
        assert_eq!(
            (outcome.is_ok(), rig.asked("commit_text").len()),
            (typed, typed.into()),
            "{input_type:x}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn enter_in_an_app_with_no_tree_is_the_editors_own_action() {
    let search = 3;
    for (ime_options, pressed) in [(search, true), (search | 0x4000_0000, false), (0, false)] {
        let rig = Rig::new(33);
        rig.phone.tree().await.unwrap();
        rig.device().editor["ime_options"] = json!(ime_options);
        rig.device().replies.push(("node", json!({"error": "stale"})));
        assert_eq!(rig.phone.act(&Action::Key(Key::Enter)).await.is_ok(), pressed);
        assert_eq!(rig.asked("editor_action").len(), usize::from(pressed));
    }
}

#[tokio::test(start_paused = true)]
async fn a_password_that_only_the_editor_admits_to_is_not_pasted_either() {
    let rig = Rig::new(36);
    show_a_focused_field(&rig).await;
    rig.device().editor["input_type"] = json!(0x81);
    rig.device().replies = vec![node(true, ""), node(false, "")];
    assert!(rig.phone.act(&Action::SetText { field: Some(FIELD), text: "guess".into() }).await.is_err());
    assert!(rig.asked("commit_text").is_empty() && rig.asked("clipboard").is_empty());
}

#[tokio::test(start_paused = true)]
async fn shizuku_mode_takes_no_dump_while_the_service_is_on() {
    let rig = Rig::new(36);
    rig.settings.send_modify(|settings| settings.control = Control::Shizuku);
    show_a_focused_field(&rig).await;
    rig.device().replies = vec![node(true, ""), node(true, "面条"), ran()];
    assert_eq!(rig.phone.act(&Action::SetText { field: None, text: "面条".into() }).await, Ok(()));
    assert_eq!(rig.phone.act(&tap(5, 7)).await, Ok(()));
    let commands: Vec<_> = rig.asked("shell").into_iter().map(|args| args["arguments"].clone()).collect();
    assert_eq!(commands, [json!(["input", "tap", "5", "7"])]);
    assert!(rig.phone.changes().is_some());
}

#[tokio::test(start_paused = true)]
async fn a_password_field_is_not_typed_into() {
    let rig = Rig::new(36);
    let password = json!({"body": {"done": true, "text": "", "password": true, "focused": true}});
    rig.device().replies.push(("node", password));
    assert!(rig.phone.act(&Action::SetText { field: None, text: "guess".into() }).await.is_err());
    assert_eq!(rig.asked("node").len(), 1);
}

#[tokio::test(start_paused = true)]
async fn shizuku_fills_an_old_androids_gaps_and_its_absence_ends_no_task() {
    let rig = Rig::new(28);
    rig.device().replies.push(("screenshot", json!({"error": "unsupported"})));
    for failed in
        [rig.phone.screenshot().await.unwrap_err(), rig.phone.act(&Action::Key(Key::Down)).await.unwrap_err()]
    {
        assert!(matches!(&failed, PhoneError::Failed(why) if why.en.contains("Shizuku")), "{failed}");
    }
    assert_eq!(rig.asked("shell")[0]["arguments"], json!(["screencap", "-p"]));
    rig.device().replies.push(ran());
    assert_eq!(rig.phone.act(&Action::Key(Key::Enter)).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn shizuku_mode_needs_no_accessibility_and_says_how_to_start_shizuku() {
    let rig = Rig::new(36);
    rig.set(json!({"accessibility": false}));
    assert!(rig.phone.wake().await.unwrap_err().words().en.contains("Settings → Accessibility"));
    rig.settings.send_modify(|settings| settings.control = Control::Shizuku);
    rig.device().replies = vec![("hide_button", json!({"error": "service_off"})), ran()];
    assert_eq!(rig.phone.act(&tap(5, 7)).await, Ok(()));
    assert_eq!(rig.asked("shell")[0]["arguments"], json!(["input", "tap", "5", "7"]));
    assert!(
        matches!(rig.phone.tree().await, Err(PhoneError::Unreachable(why)) if why.en.contains("Shizuku app"))
    );
}

#[tokio::test(start_paused = true)]
async fn shizuku_types_chinese_by_pasting() {
    let rig = Rig::new(36);
    rig.settings.send_modify(|settings| settings.control = Control::Shizuku);
    let said = |bytes: &str| ("shell", json!({"body": {"status": 0, "errors": ""}, "bytes": bytes}));
    let dump = r#"<hierarchy><node class="android.widget.EditText" focused="true" bounds="[0,0][9,9]"/></hierarchy>"#;
    rig.device().replies = vec![said("Physical size: 100x200"), said(dump), ran()];
    assert_eq!(rig.phone.act(&Action::SetText { field: None, text: "面条".into() }).await, Ok(()));
    assert_eq!(rig.asked("clipboard"), [json!({"text": "面条"})]);
    assert_eq!(rig.asked("shell").pop().unwrap()["arguments"], json!(["input", "keyevent", "KEYCODE_PASTE"]));
}

#[tokio::test(start_paused = true)]
async fn a_secret_goes_into_a_password_field_and_never_onto_the_clipboard() {
    let password =
        |done: bool| ("node", json!({"body": {"done": done, "text": "", "password": true, "focused": true}}));
    let threw = ("node", json!({"error": {"threw": "bad text hunter2"}}));
    for (sdk, set, is_typed, committed) in [
        (30, password(true), true, 0),
        (33, password(false), true, 1),
        (30, password(false), false, 0),
        (33, threw, false, 0),
    ] {
        let rig = Rig::new(sdk);
        show_a_focused_field(&rig).await;
        rig.device().editor["input_type"] = json!(0x81);
        rig.device().replies = vec![password(true), set];
        let typed = rig.phone.type_secret(Some(&FIELD), &"hunter2".into()).await;
        assert_eq!(typed, if is_typed { Ok(()) } else { Err(PhoneError::secret_refused()) });
        assert_eq!((rig.asked("commit_text").len(), rig.asked("clipboard").len()), (committed, 0));
    }
}
