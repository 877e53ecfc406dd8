use crate::rig::Rig;
use serde_json::json;
use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, Part};
use tapline_sim::{Fault, SimPhone};
use tapline_steps::{Event, Executor, StepError, ToolSettings};

#[tokio::test(start_paused = true)]
async fn a_switch_is_tapped_only_if_needed() {
    let mut rig = Rig::at("settings.network").await;
    for (state, changed, is_on) in [("off", None, false), ("ON", Some(true), true), ("on", None, true)] {
        let done = rig.run("tap", json!({"text": "wi-fi", "state": state})).await.unwrap();
        assert_eq!((done.changed, rig.phone.get("settings.wifi")), (changed, json!(is_on)));
    }
    assert!(rig.refusal("tap", json!({"text": "HomeNet", "state": "on"})).await.contains("no on or off"));
}

#[tokio::test(start_paused = true)]
async fn a_dead_tap_says_so_and_is_not_repeated() {
    let mut rig = Rig::at("settings.main").await;
    rig.phone.inject_fault(Fault::DeadTaps(1));
    assert_eq!(rig.tap("Battery").await.unwrap().changed, Some(false));
    assert_eq!(rig.phone.actions().len(), 1);
    assert!(matches!(
        &rig.events.lock()[..],
        [Event::Judged { .. }, Event::Resolved { doing, .. }, Event::Done { ok: true, changed: Some(false), .. }] if doing.zh == "点按“Battery”"
    ));
}

#[tokio::test(start_paused = true)]
async fn arguments_are_read_as_models_write_them() {
    let mut rig = Rig::at("settings.main").await;
    let n = rig.look().await.lines().position(|line| line.contains("Battery")).unwrap() + 1;
    let filled =
        json!({"element": n.to_string(), "text": "", "id": null, "x": 0.0, "y": 0, "count": 0, "state": ""});
    rig.run("tap", filled).await.unwrap();
    assert_eq!(rig.phone.page(), "settings.battery");
    rig.run("press_key", json!({"key": " Back"})).await.unwrap();
    assert_eq!(rig.phone.page(), "settings.main");
}

#[tokio::test(start_paused = true)]
async fn an_unclear_step_is_refused_with_its_cause_and_does_nothing() {
    let mut rig = Rig::at("shop.main").await;
    rig.look().await;
    for (tool, args, cause) in [
        ("tap", json!({}), "Name the target"),
        ("tap", json!({"element": 999}), "no element 999"),
        ("tap", json!({"text": "T-shirt"}), "matches several"),
        ("tap", json!({"x": 5000, "y": 1}), "1080x2400"),
        ("tap", json!({"label": "Cart"}), "It takes: element, text"),
        ("tap", json!({"text": "Cart", "count": 99}), "at most 10"),
        ("tap", json!({"text": format!("a{}", "的".repeat(3000))}), "not on the screen"),
        ("swipe", json!({"x": 1, "y": 1}), "to_x"),
        ("press_key", json!({"key": "up"}), "Only a TV"),
        ("open_app", json!({"name": "Setings"}), "Near: Settings"),
        ("open_url", json!({"url": "tel:110"}), "Only http"),
        ("wait", json!({"ms": 999_999}), "at most"),
        ("fly", json!({}), "no tool"),
    ] {
        let why = rig.refusal(tool, args).await;
        assert!(why.contains(cause), "{why}");
    }
    assert_eq!(rig.phone.actions(), []);
}

#[tokio::test(start_paused = true)]
async fn a_point_is_refused_once_something_else_lies_there() {
    let mut rig = Rig::at("messages.main").await;
    let screen = rig.lease.view(|_| false).await.unwrap().screen;
    let at = screen.elements().iter().find(|element| element.label() == "Mom").unwrap().bounds.centre();
    rig.phone.set("messages.chats", json!([{"with": "A", "text": "1"}, {"with": "B", "text": "2"}]));
    assert!(rig.refusal("tap", json!({"x": at.x, "y": at.y})).await.contains("gone or changed"));
}

#[tokio::test(start_paused = true)]
async fn typed_text_arrives_exactly_and_is_remembered_as_ours() {
    let text = "周一：\"面条\"\nit's 👨‍👩‍👧 & $5";
    let mut rig = Rig::at("settings.rename").await;
    assert_eq!(rig.run("input_text", json!({"text": text})).await.unwrap().found, "");
    assert_eq!(rig.phone.get("settings.new_name"), json!(text));
    assert!(rig.executor.typed_lately(&format!("@bot {text} ")) && !rig.executor.typed_lately("周一"));
    rig.lease.clock().sleep(Duration::from_secs(3600)).await;
    assert!(!rig.executor.typed_lately(text));
}

#[tokio::test(start_paused = true)]
async fn part_of_a_field_is_copied_and_pasted() {
    let mut rig = Rig::at("settings.rename").await;
    rig.run("input_text", json!({"text": "你好 open Shop"})).await.unwrap();
    rig.run("clipboard", json!({"action": "copy", "text": "open Shop"})).await.unwrap();
    rig.run("input_text", json!({"text": ""})).await.unwrap();
    rig.run("clipboard", json!({"action": "paste"})).await.unwrap();
    assert_eq!(rig.phone.get("settings.new_name"), json!("open Shop"));
    assert!(rig.executor.typed_lately("open Shop"));
}

#[tokio::test(start_paused = true)]
async fn a_password_field_is_neither_typed_in_nor_copied() {
    let mut rig = Rig::at("mail").await;
    rig.phone.set("mail.password", "hunter2");
    rig.tap("Password").await.unwrap();
    for (tool, args) in [
        ("input_text", json!({"text": "x"})),
        ("clipboard", json!({"action": "copy"})),
        ("clipboard", json!({"action": "paste"})),
    ] {
        assert!(matches!(rig.run(tool, args).await, Err(StepError::NeedsHandover(_))));
    }
    assert!(!rig.run("find_node_info", json!({})).await.unwrap().found.contains("hunter2"));
}

#[tokio::test(start_paused = true)]
async fn scrolling_finds_text_either_way_or_says_that_it_did_not() {
    let mut rig = Rig::at("settings.main").await;
    for text in ["About phone", "Connected devices"] {
        assert_eq!(rig.run("scroll_to_find", json!({"text": text})).await.unwrap().changed, Some(true));
        assert!(rig.look().await.contains(text));
    }
    assert!(rig.refusal("scroll_to_find", json!({"text": "Teleport"})).await.contains("found no"));
}

#[tokio::test(start_paused = true)]
async fn waiting_ends_when_the_text_appears() {
    let mut rig = Rig::at("settings.main").await;
    let (phone, clock) = (rig.phone.clone(), rig.lease.clock().clone());
    tokio::spawn(async move {
        clock.sleep(Duration::from_secs(4)).await;
        phone.show("system.popup");
    });
    rig.run("wait", json!({"until": "Update available", "ms": 60_000})).await.unwrap();
    assert!(rig.lease.clock().uptime() < Duration::from_secs(5));
}

#[tokio::test(start_paused = true)]
async fn the_store_and_the_browser_get_their_text_whole() {
    let mut rig = Rig::at("launcher").await;
    rig.run("search_app_in_store", json!({"name": "Q&A 地图"})).await.unwrap();
    assert!(rig.phone.page().starts_with("store") && rig.look().await.contains("Q&A 地图"));
    assert!(rig.run("get_installed_apps", json!({})).await.unwrap().found.contains("Clock, Contacts"));
}

#[tokio::test(start_paused = true)]
async fn files_leave_only_the_shared_folders() {
    let mut rig = Rig::at("launcher").await;
    for path in ["Download/a.txt", "Private/b.txt"] {
        rig.phone.put_file(path, "content").unwrap();
    }
    assert!(
        rig.run("list_files", json!({"folder": "/sdcard/Download/"})).await.unwrap().found.contains("a.txt")
    );
    let sent = rig.run("send_file", json!({"path": "Download/a.txt"})).await.unwrap().for_owner;
    assert!(matches!(sent, Some(Part::File(file)) if file.name == "a.txt" && file.content == "content"));
    for path in [
        "Private/b.txt",
        "Download/../Private/b.txt",
        "Downloader/x",
        "/data/data/dev.tapline/files/channels.toml",
    ] {
        assert!(
            rig.refusal("send_file", json!({"path": path})).await.contains("Only these folders"),
            "{path}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn only_tools_that_are_on_and_supported_are_offered_or_run() {
    let mut rig = Rig::on(SimPhone::tv).await;
    rig.executor.configure(ToolSettings { off: vec![" Open_URL".into()], ..ToolSettings::default() });
    let offered = rig.executor.offered(&rig.executor.device().await.unwrap());
    assert!(offered.iter().all(|tool| !["swipe", "long_press", "open_url"].contains(&tool.name)));
    assert!(offered.iter().any(|tool| tool.parameters.to_string().contains("\"menu\"")));
    assert!(rig.refusal("open_url", json!({"url": "example.com"})).await.contains("switched off"));
    assert!(rig.refusal("long_press", json!({"x": 1, "y": 1})).await.contains("cannot do"));
    assert_eq!(rig.tap("Settings").await.unwrap().changed, Some(true), "a TV clicks the node");
}

#[tokio::test(start_paused = true)]
async fn what_was_typed_is_known_after_a_restart_for_the_rest_of_its_time() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("typed.json");
    std::fs::write(&file, "damaged").unwrap();
    let mut rig = Rig::at("settings.rename").await;
    rig.executor.remember_typed_in(file.clone());
    rig.run("input_text", json!({"text": "open Shop"})).await.unwrap();
    assert!(!std::fs::read_to_string(&file).unwrap().contains("Shop"));
    let clock = rig.lease.clock();
    for (minutes, known) in [(10, true), (6, false)] {
        clock.sleep(Duration::from_mins(minutes)).await;
        let rebooted = Clock::starting_at(clock.now(), clock.zone());
        let next = Executor::new(Arc::new(rig.phone.clone()), rebooted, Default::default());
        next.remember_typed_in(file.clone());
        assert_eq!((next.typed_lately("open Shop"), next.typed_lately("open Mail")), (known, false));
    }
}

#[tokio::test(start_paused = true)]
async fn a_game_is_waited_for_once() {
    let mut rig = Rig::at("launcher").await;
    let clock = rig.lease.clock().clone();
    rig.run("open_app", json!({"name": "Star Catch"})).await.unwrap();
    let opened = clock.uptime();
    rig.look().await;
    rig.executor.screen().await.unwrap();
    // Each look waits only for Android to allow its screenshot.
    assert!(clock.since(opened) < Duration::from_millis(700), "{:?}", clock.since(opened));
    let looked = clock.uptime();
    rig.run("tap", json!({"x": 540, "y": 600})).await.unwrap();
    assert!(clock.since(looked) < Duration::from_millis(2500), "{:?}", clock.since(looked));
    rig.run("press_key", json!({"key": "home"})).await.unwrap();
    assert!(rig.look().await.contains("Settings"));
}

#[tokio::test(start_paused = true)]
async fn in_chinese_a_latin_name_stands_apart() {
    for (locale, said) in [("en-US", "打开 Messages"), ("zh-CN", "打开信息")] {
        let mut rig = Rig::at("launcher").await;
        rig.phone.set_locale(locale);
        assert_eq!(rig.run("open_app", json!({"name": "Messages"})).await.unwrap().doing.zh, said);
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_says_that_more_follows_until_scrolling_ends() {
    let mut rig = Rig::at("settings").await;
    let mut pages = 0;
    while rig.look().await.contains("[scroll more]") {
        assert_eq!(rig.run("scroll_to_find", json!({})).await.unwrap().changed, Some(true));
        pages += 1;
    }
    assert!(pages > 0 && rig.look().await.contains("[scroll end]"));
    assert_eq!(rig.run("scroll_to_find", json!({})).await.unwrap().found, "That is the end.");
}
