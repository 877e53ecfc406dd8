use crate::rig::*;
use serde_json::json;
use tapline_base::Part;
use tapline_phone::{Action, Key};

#[tokio::test(start_paused = true)]
async fn an_app_opens_however_the_order_is_typed() {
    for order in [
        "open Settings",
        "\u{feff}  OPEN   settings. \r\n",
        "Please open the Settings app, thanks!",
        "ｏｐｅｎ　Ｓｅｔｔｉｎｇｓ",
        "launch com.android.settings",
        "打开设置",
        "请帮我打开一下“设置”。",
    ] {
        let rig = Rig::new();
        let report = rig.order(order).await;
        assert!(report.success, "{order}: {}", report.summary);
        assert_eq!(rig.phone.page(), "settings.main", "{order}");
    }
}

#[tokio::test(start_paused = true)]
async fn simple_orders_work_the_phone_with_no_model() {
    let rig = Rig::new();
    for (order, page) in [
        ("open Settings", "settings.main"),
        ("tap Network & internet", "settings.network"),
        ("点击 wi-fi", "settings.network"),
        ("返回", "settings.main"),
        ("tap \"Search settings\"", "settings.search"),
        ("type “Dark, please.”", "settings.search"),
    ] {
        assert!(rig.order(order).await.success, "{order}");
        assert_eq!(rig.phone.page(), page, "{order}");
    }
    assert_eq!(rig.phone.get("settings.wifi"), json!(true));
    assert_eq!(rig.phone.get("settings.query"), json!("Dark, please."));
    rig.order("home").await;
    rig.phone.show("settings.main");
    assert!(!rig.order("What's on the screen?").await.summary.contains("Passwords"));
    rig.order("scroll down").await;
    assert!(rig.order("屏幕上有什么").await.summary.contains("Passwords"));
    rig.order("截图").await;
    assert!(matches!(rig.owner.told.lock()[..], [Part::Image(_)]));
    assert_eq!(rig.order("lock").await.summary, "Done: lock the screen.");
    assert_eq!(rig.phone.actions().pop(), Some(Action::Key(Key::Lock)));
}

#[tokio::test(start_paused = true)]
async fn anything_more_is_left_to_the_model() {
    for order in [
        "Open Settings and turn on Wi-Fi",
        "打开深色模式",
        "open Sett",
        "don't open Settings",
        "opensettings",
        "tap Settings twice",
        "tap Nowhere",
        "type hello",
        "type \"a\" and \"b\"",
        "go back to the shop",
        "lock the front door",
        "点外卖",
    ] {
        let rig = Rig::new();
        let report = rig.order(order).await;
        assert!(!report.success && report.summary.contains("[model]"), "{order}: {}", report.summary);
        assert_eq!(rig.phone.actions(), [], "{order}");
    }
}

#[test]
fn no_text_makes_it_panic() {
    use proptest::{prelude::*, test_runner::*};
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let rig = runtime.block_on(async { Rig::new() });
    let config =
        Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let orders = "(please |请|open |tap |type |输入|点)?[a-c 的“”\"İ.。]{0,6}( please|吧| app)?";
    let answered = TestRunner::new(config).run(&orders, |order| {
        prop_assert!(!runtime.block_on(rig.order(&order)).summary.is_empty());
        Ok(())
    });
    answered.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_tap_on_what_is_not_there_says_so() {
    let rig = Rig::new();
    rig.order("open Settings").await;
    let said = rig.order("tap Wi-Fi").await.summary;
    assert!(said.starts_with("Nothing on this screen is called “Wi-Fi”."), "{said}");
}
