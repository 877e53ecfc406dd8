use crate::rig::Rig;
use serde_json::json;
use tapline_steps::Risk;

#[tokio::test(start_paused = true)]
async fn the_bots_conversation_is_off_limits_and_the_rest_of_its_app_is_not() {
    let mut rig = Rig::guarded("work").await;
    let list = rig.look().await;
    assert!(!list.contains("Butler") && !list.contains("tonight") && list.contains("Attendance"), "{list}");
    assert!(rig.refusal("tap", json!({"text": "Hidden"})).await.contains("off limits"));
    rig.tap("Attendance").await.unwrap();
    rig.tap("Clock in").await.unwrap();
    assert_eq!(rig.phone.get("work.clocked_in"), json!(true));

    rig.phone.show("work.bot");
    assert!(!rig.look().await.contains("tonight"));
    for (tool, args) in [
        ("input_text", json!({"text": "/pair"})),
        ("tap", json!({"x": 990, "y": 2270})),
        ("press_key", json!({"key": "enter"})),
    ] {
        assert!(rig.refusal(tool, args).await.contains("off limits"));
    }
    assert_eq!(rig.run("press_key", json!({"key": "back"})).await.unwrap().changed, Some(true));
}

#[tokio::test(start_paused = true)]
async fn a_renamed_bot_is_known_by_its_words() {
    let mut rig = Rig::guarded("work.bot").await;
    rig.phone.set("work.bot", "My nickname for it");
    assert!(rig.look().await.contains("tonight"));
    rig.phone.set("work.said", "Done · 3 steps · 4.2 s · 5120 tokens");
    assert!(!rig.look().await.contains("tonight"));
}

#[tokio::test(start_paused = true)]
async fn the_console_in_another_app_is_known_by_its_title() {
    let mut rig = Rig::guarded("work.bot").await;
    rig.phone.set("work.bot", "Settings · Tapline");
    assert!(!rig.look().await.contains("tonight"));
}

#[tokio::test(start_paused = true)]
async fn our_own_windows_notifications_and_settings_pages_are_off_limits() {
    let mut rig = Rig::guarded("tapline").await;
    assert!(!rig.look().await.contains("planted-key"));
    assert!(rig.refusal("open_app", json!({"name": "Tapline"})).await.contains("off limits"));

    let ours = |from: &str| json!({"from": from, "text": "May I?", "icon": "chat", "package": "dev.tapline"});
    let other = json!({"from": "Ann", "text": "Lunch?", "icon": "chat", "package": "x"});
    rig.phone.set("system.notifications", json!([ours("Tapline"), ours("Pocket Butler"), other]));
    rig.run("press_key", json!({"key": "notifications"})).await.unwrap();
    let shade = rig.look().await;
    assert!(!shade.contains("May I") && shade.contains("Lunch?"), "{shade}");

    rig.run("press_key", json!({"key": "close_notifications"})).await.unwrap();
    rig.phone.set("settings.app", "Tapline");
    rig.phone.show("settings.app");
    assert!(!rig.look().await.contains("Open"));
}

#[tokio::test(start_paused = true)]
async fn a_private_app_is_hidden_from_text_and_picture_until_allowed_for_this_lease() {
    let mut rig = Rig::guarded("launcher").await;
    assert_eq!(
        rig.question("open_app", json!({"name": "North Bank"})).await.concern().risk,
        Risk::PrivateApp
    );
    rig.phone.show("bank");
    assert!(!rig.look().await.contains("8,120"));
    let hidden = rig.executor.screenshot().await.unwrap();
    assert!(rig.refusal("tap", json!({"x": 540, "y": 2270})).await.contains("private"));

    let approval = rig.question("get_screen_info", json!({})).await;
    rig.lease.run_approved(approval).await.unwrap();
    assert!(rig.look().await.contains("8,120"));
    assert!(rig.executor.screenshot().await.unwrap().jpeg.len() > hidden.jpeg.len());
    assert_eq!(rig.question("tap", json!({"text": "Transfer"})).await.concern().risk, Risk::Pay);

    drop(rig.lease);
    assert_eq!(rig.executor.screenshot().await.unwrap(), hidden);
}

#[tokio::test(start_paused = true)]
async fn typing_and_keys_are_judged_in_the_window_that_takes_the_input() {
    use tapline_screen::{Node, Rect, Size, Tree, Window};
    let half = |package: &str, top, focused| {
        let bounds = Rect::new(0, top, 1080, top + 1200);
        let root = Node { handle: top as u32, text: "Hello".into(), bounds, ..Node::default() };
        Window { package: package.into(), bounds, focused, root: Some(root), ..Window::default() }
    };
    for bank_has_focus in [true, false] {
        let windows =
            vec![half("com.north.bank", 0, bank_has_focus), half("com.example.notes", 1200, !bank_has_focus)];
        let tree = Tree { size: Size { width: 1080, height: 2400 }, windows, ..Tree::default() };
        let folder = tempfile::tempdir().unwrap();
        let phone = std::sync::Arc::new(tapline_sim::RecordedPhone::showing(tree, folder.path()));
        let executor =
            tapline_steps::Executor::new(phone, tapline_base::Clock::virtual_time(), Default::default());
        let mut lease = executor.lease("test".into(), std::sync::Arc::new(|_| {})).await;
        let typed = lease.run(&tapline_steps::Step::new("input_text", json!({"text": "100"}))).await;
        assert_eq!(typed.is_err_and(|why| why.words().en.contains("private")), bank_has_focus);
    }
}

#[tokio::test(start_paused = true)]
async fn a_private_apps_card_and_notifications_are_hidden_and_its_icon_is_not() {
    let mut rig = Rig::guarded("bank").await;
    rig.run("press_key", json!({"key": "home"})).await.unwrap();
    assert!(rig.look().await.contains("North Bank"));
    rig.run("press_key", json!({"key": "recents"})).await.unwrap();
    let recents = rig.look().await;
    assert!(!recents.contains("North Bank") && recents.contains("a private app"), "{recents}");

    let named = json!({"from": "North Bank", "text": "Balance 8,120", "icon": "chat", "package": "x"});
    let unnamed = json!({"from": "Payment", "text": "You paid 77", "icon": "chat", "package": "com.paypal"});
    let other = json!({"from": "Ann", "text": "Lunch?", "icon": "chat", "package": "x"});
    rig.phone.set("system.notifications", json!([named, unnamed, other]));
    rig.run("press_key", json!({"key": "notifications"})).await.unwrap();
    let shade = rig.look().await;
    assert!(!shade.contains("8,120") && !shade.contains("You paid") && shade.contains("Lunch?"), "{shade}");
}

#[tokio::test(start_paused = true)]
async fn a_card_number_is_masked_in_text_and_black_in_the_picture() {
    let mut rig = Rig::guarded("work.bot").await;
    rig.phone.set("work.bot", "Ann");
    let mut pictures = Vec::new();
    for number in ["4111 1111 1111 1111", "4012 8888 8888 1881"] {
        rig.phone.set("work.said", format!("Use {number}"));
        let screen = rig.look().await;
        assert!(screen.contains(&format!("Use (card ending {})", &number[15..])), "{screen}");
        pictures.push(rig.executor.screenshot().await.unwrap());
    }
    assert!(pictures[0] == pictures[1]);
}
