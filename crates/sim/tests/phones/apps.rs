//! Each built-in app does its job when used by what its screens say.

use crate::hand::{Hand, element, swipe, tap};
use serde_json::json;
use tapline_base::Clock;
use tapline_phone::{Action, Key, Phone};
use tapline_screen::{Point, WindowKind};
use tapline_sim::SimPhone;

#[tokio::test(start_paused = true)]
async fn settings_scroll_switch_and_search() {
    let hand = Hand::in_app("Settings").await;
    assert!(!hand.look().await.tree().nodes().any(|node| node.text == "About phone"));
    hand.act(swipe((540, 2200), (540, 400))).await;
    hand.tap_all(&["About phone", "Device name"]).await;
    assert!(!hand.fill(0, "Kitchen").await.shows("Android version"), "a dialog hides what is behind it");
    assert!(hand.tap("OK").await.shows("Kitchen"));
    hand.press(Key::Back).await;
    hand.act(swipe((540, 400), (540, 2200))).await;
    hand.tap("Search settings").await;
    hand.fill(0, "dark").await;
    hand.tap_all(&["Dark theme", "Dark theme", "Screen timeout", "1 minute"]).await;
    assert_eq!(
        [hand.phone.get("settings.dark"), hand.phone.get("settings.timeout")],
        [json!(true), json!("60")]
    );
}

#[tokio::test(start_paused = true)]
async fn apps_speak_chinese() {
    let hand = Hand::new();
    hand.phone.set_locale("zh-CN");
    hand.tap_all(&["设置", "网络和互联网", "飞行模式"]).await;
    assert_eq!(hand.phone.get("settings.airplane"), true);
    assert_eq!(hand.phone.apps().await.unwrap()[0].label, "设置");
}

#[tokio::test(start_paused = true)]
async fn an_alarm_is_added_and_another_switched() {
    let hand = Hand::in_app("Clock").await;
    hand.tap_all(&["06:30", "Add alarm"]).await;
    hand.fill(0, "7:30").await;
    hand.tap("OK").await;
    let alarms = hand.phone.get("clock.alarms");
    assert_eq!(
        (&alarms[0]["on"], &alarms[3]),
        (&json!(true), &json!({"time": "7:30", "label": "", "on": true}))
    );
}

#[tokio::test(start_paused = true)]
async fn a_floating_button_covers_the_centre_of_a_contact() {
    let hand = Hand::in_app("Contacts").await;
    let screen = hand.look().await;
    let button = element(&screen, "Create contact");
    let covered =
        |row: &&tapline_screen::Element| row.n != button.n && button.bounds.contains(row.bounds.centre());
    let row = screen.elements().iter().find(covered).unwrap();
    hand.act(tap(row.bounds.centre())).await;
    assert_eq!(hand.phone.page(), "contacts.new");
    hand.press(Key::Back).await;
    hand.tap_all(&[row.label(), "Delete", "Delete"]).await;
    assert_eq!(hand.phone.page(), "contacts.main");
    assert!(!hand.phone.get("contacts.people").to_string().contains(row.label()));
}

#[tokio::test(start_paused = true)]
async fn typed_text_is_never_taken_for_a_template() {
    let hand = Hand::in_app("Messages").await;
    hand.tap("Mom").await;
    hand.fill(0, "a|b {with}").await;
    assert!(hand.tap("Send").await.tree().nodes().any(|node| node.text == "a|b {with}" && !node.editable));
    assert_eq!(hand.phone.get("messages.sent"), json!([{"to": "Mom", "text": "a|b {with}"}]));
}

#[tokio::test(start_paused = true)]
async fn a_note_is_written_and_deleted_by_a_long_press() {
    let hand = Hand::in_app("Notes").await;
    hand.tap("New note").await;
    hand.fill(0, "Bread").await;
    hand.tap("Save").await;
    hand.aim(|screen| Action::LongPress { at: element(screen, "Groceries").bounds.centre(), ms: 800 }).await;
    let screen = hand.tap("Delete").await;
    assert!(screen.shows("Bread") && !screen.shows("Groceries"), "{}", screen.text());
}

#[tokio::test(start_paused = true)]
async fn an_order_survives_a_visit_to_another_app() {
    let hand = Hand::in_app("Shop").await;
    hand.tap_all(&["Backpack", "Add to cart", "Keep shopping", "Navigate up"]).await;
    hand.tap_all(&["Coffee beans", "Add to cart", "View cart", "Checkout"]).await;
    hand.press(Key::Home).await;
    hand.tap("Messages").await;
    hand.press(Key::Recents).await;
    assert!(hand.tap("Shop").await.shows("Total: $57.50"));
    assert!(hand.tap("Place order").await.shows("Order placed"));
    assert_eq!(
        (&hand.phone.get("shop.orders")[0]["total"], hand.phone.get("shop.cart")),
        (&json!("57.50"), json!([]))
    );
}

#[tokio::test(start_paused = true)]
async fn addresses_open_the_store_and_the_browser() {
    let hand = Hand::new();
    let open = |url: &str| Action::OpenUrl { url: url.into() };
    assert!(!hand.act(open("market://search?q=%E5%A4%A9%E6%B0%94&c=apps")).await.shows("Clock"));
    hand.tap_all(&["Weather", "Install", "Open"]).await;
    assert_eq!(hand.phone.page(), "weather.main");
    assert!(hand.act(open("https://example.com/a?b=1&c=2")).await.text().contains("example.com/a?b=1&c=2"));
    assert!(hand.phone.act(&open("gopher://example.com")).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_login_has_a_password_field_and_a_keyboard() {
    let hand = Hand::in_app("Mail").await;
    let screen = hand.tap("Password").await;
    assert!(screen.tree().nodes().any(|node| node.password && node.focused));
    assert!(screen.tree().windows.iter().any(|window| window.kind == WindowKind::Keyboard));
    hand.fill(0, "me@example.com").await;
    hand.fill(1, "hunter2").await;
    assert!(hand.tap("Sign in").await.shows("Inbox"));
}

#[tokio::test(start_paused = true)]
async fn the_game_is_one_bare_node_that_takes_taps() {
    let hand = Hand::in_app("Star Catch").await;
    let screen = hand.act(tap(Point { x: 540, y: 1020 })).await;
    assert_eq!(screen.tree().foreground().unwrap().root.as_ref().unwrap().walk().count(), 1);
    assert_eq!(hand.phone.get("game.started"), true);
}

#[tokio::test(start_paused = true)]
async fn keys_work_the_shade_and_the_volume() {
    let hand = Hand::in_app("Clock").await;
    hand.press(Key::Notifications).await;
    hand.tap("Bluetooth").await;
    assert!(hand.press(Key::CloseNotifications).await.shows("Gym"));
    hand.press(Key::VolumeUp).await;
    assert_eq!(
        [hand.phone.get("settings.bluetooth"), hand.phone.get("settings.volume")],
        [json!(true), json!(60)]
    );
}

#[tokio::test(start_paused = true)]
async fn a_tv_is_driven_by_its_remote() {
    let clock = Clock::virtual_time();
    let hand = Hand::on(SimPhone::tv(clock.clone()), clock);
    assert!(hand.phone.act(&tap(Point { x: 200, y: 400 })).await.is_err());
    for key in [Key::Select, Key::Right, Key::Right, Key::Left, Key::Select] {
        hand.press(key).await;
    }
    assert_eq!(hand.phone.get("videos.playing"), "High Peaks");
    for key in [Key::Home, Key::Right, Key::Select].into_iter().chain([Key::Down; 17]) {
        hand.press(key).await;
    }
    assert!(element(&hand.look().await, "About phone").focused);
}
