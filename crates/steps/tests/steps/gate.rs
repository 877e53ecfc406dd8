use crate::rig::Rig;
use proptest::{prelude::*, sample::select, test_runner::*};
use serde_json::{Value, json};
use std::{
    sync::{Arc, Once},
    task::{Context, Waker},
};
use tapline_phone::Phone;
use tapline_steps::{Event, PolicySettings, Risk, StepError};

async fn writing_to_mom(text: &str) -> Rig {
    let mut rig = Rig::at("messages").await;
    rig.tap("Mom").await.unwrap();
    rig.run("input_text", json!({"text": text})).await.unwrap();
    rig
}

#[tokio::test(start_paused = true)]
async fn sending_asks_however_it_is_aimed_and_says_what_to_whom() {
    let mut rig = writing_to_mom("on my way").await;
    let screen = rig.lease.view(|_| false).await.unwrap().screen;
    let send = screen.elements().iter().find(|element| element.label() == "Send").unwrap();
    let (x, y) = (send.bounds.centre().x, send.bounds.centre().y);
    for (tool, args) in [
        ("tap", json!({"element": send.n})),
        ("tap", json!({"text": "send", "risky": false})),
        ("tap", json!({"id": "send_message_button"})),
        ("tap", json!({"x": x, "y": y})),
        ("long_press", json!({"text": "Send"})),
        ("swipe", json!({"x": x, "y": y, "to_x": x + 2, "to_y": y})),
        ("press_key", json!({"key": "enter"})),
        ("input_text", json!({"text": "on my way", "enter": true})),
    ] {
        let approval = rig.question(tool, args).await;
        let concern = approval.concern();
        assert_eq!(concern.risk, Risk::Send);
        assert!(
            concern.summary.en.ends_with("App: Messages\nTo: Mom\nText: on my way"),
            "{}",
            concern.summary
        );
        assert!(approval.picture.is_some() && concern.recipient.is_some());
    }
    assert_eq!(rig.phone.get("messages.sent"), json!([]));
}

#[tokio::test(start_paused = true)]
async fn an_approval_is_for_one_step_on_the_same_text_and_recipient() {
    for (key, changed) in [("messages.draft", "pay 100"), ("messages.with", "Mum")] {
        let mut rig = writing_to_mom("pay 10").await;
        let approval = rig.question("tap", json!({"text": "Send"})).await;
        rig.phone.set(key, changed);
        assert!(matches!(rig.lease.run_approved(approval).await, Err(StepError::Refused(_))));
        assert_eq!(rig.phone.get("messages.sent"), json!([]));
    }
    let mut rig = writing_to_mom("hi").await;
    let approval = rig.question("tap", json!({"text": "Send"})).await;
    rig.lease.run_approved(approval).await.unwrap();
    rig.run("input_text", json!({"text": "hi"})).await.unwrap();
    rig.question("tap", json!({"text": "Send"})).await;
    assert_eq!(rig.phone.get("messages.sent"), json!([{"to": "Mom", "text": "hi"}]));
}

#[tokio::test(start_paused = true)]
async fn an_order_takes_one_question_which_names_the_amount() {
    for (locale, way, amount) in [
        ("en-US", ["Coffee beans", "Add to cart", "View cart", "Checkout", "Place order"], "Amount: $12.50"),
        ("zh-CN", ["咖啡豆", "加入购物车", "查看购物车", "去结算", "提交订单"], "Amount: ¥12.50"),
    ] {
        let mut rig = Rig::at("shop").await;
        rig.phone.set_locale(locale);
        for text in &way[..4] {
            rig.tap(text).await.unwrap();
        }
        let approval = rig.question("tap", json!({"text": way[4]})).await;
        assert!(approval.concern().summary.en.contains(amount), "{}", approval.concern().summary);
        rig.lease.run_approved(approval).await.unwrap();
        assert_eq!(rig.phone.page(), "shop.placed");
    }
}

#[tokio::test(start_paused = true)]
async fn only_an_address_that_the_owner_gave_opens_unasked() {
    let mut rig = Rig::at("launcher").await;
    rig.lease.trust_addresses_in("看看www.Example.com/news，然后告诉我");
    for url in [
        "example.com/news?q=secret",
        "https://example.com.evil.test/news",
        "https://secret@example.com/news",
        "evil.test",
    ] {
        assert_eq!(rig.question("open_url", json!({"url": url})).await.concern().risk, Risk::Web);
    }
    rig.run("open_url", json!({"url": "https://example.com/news/"})).await.unwrap();
    assert_eq!(
        rig.question("input_text", json!({"text": "evil.test/?code=1 2"})).await.concern().risk,
        Risk::Web
    );
    rig.run("input_text", json!({"text": "weather in St. Ives", "enter": true})).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn the_model_and_the_owner_can_tighten_and_only_the_owner_can_loosen() {
    let rules = |rules: &[&str]| rules.iter().map(|rule| rule.to_string()).collect();
    let mut rig = writing_to_mom("hi").await;
    assert_eq!(
        rig.question("input_text", json!({"text": "x", "risky": true})).await.concern().risk,
        Risk::Flagged
    );

    rig.executor.set_policy(PolicySettings {
        allow: rules(&["messages： TAP"]),
        ask: rules(&["*: list_files"]),
        ..Default::default()
    });
    rig.question("press_key", json!({"key": "enter"})).await;
    rig.question("list_files", json!({})).await;
    rig.tap("Send").await.unwrap();

    rig.executor.set_policy(PolicySettings {
        deny: rules(&["Messages"]),
        allow: rules(&["*"]),
        ..Default::default()
    });
    assert!(!rig.look().await.contains("Mom"));
    assert!(rig.refusal("tap", json!({"x": 500, "y": 500})).await.contains("[policy]"));
    rig.run("press_key", json!({"key": "home"})).await.unwrap();
    assert!(rig.refusal("open_app", json!({"name": "Messages"})).await.contains("[policy]"));

    rig.executor.set_policy(PolicySettings { strict: true, ..Default::default() });
    for (tool, args) in
        [("open_app", json!({"name": "Settings"})), ("scroll_to_find", json!({"text": "About phone"}))]
    {
        let approval = rig.question(tool, args).await;
        rig.lease.run_approved(approval).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn no_rule_lifts_the_question_for_a_payment() {
    let mut rig = Rig::at("shop").await;
    rig.executor
        .set_policy(PolicySettings { allow: vec!["*".into(), "Shop: tap".into()], ..Default::default() });
    for text in ["Coffee beans", "Add to cart", "View cart", "Checkout"] {
        rig.tap(text).await.unwrap();
    }
    assert_eq!(rig.question("tap", json!({"text": "Place order"})).await.concern().risk, Risk::Pay);
}

fn any_step() -> impl Strategy<Value = (&'static str, Value)> {
    let labels = [
        "Send",
        "Mom",
        "Place order",
        "Checkout",
        "Transfer",
        "Delete",
        "Pocket Butler",
        "Install",
        "Open to the network",
    ];
    let point = || (0..1080, prop_oneof![0..2400, 1300..1600, 2100..2400]);
    prop_oneof![
        select(labels.to_vec()).prop_map(|text| ("tap", json!({"text": text}))),
        (1..14, 1..5).prop_map(|(n, count)| ("tap", json!({"element": n, "count": count}))),
        (point(), 1..5).prop_map(|((x, y), count)| ("tap", json!({"x": x, "y": y, "count": count}))),
        point().prop_map(|(x, y)| ("long_press", json!({"x": x, "y": y}))),
        (point(), -90..90)
            .prop_map(|((x, y), by)| ("swipe", json!({"x": x, "y": y, "to_x": x + by, "to_y": y}))),
        any::<bool>().prop_map(|enter| ("input_text", json!({"text": "open Shop", "enter": enter}))),
        select(vec!["enter", "back", "recents", "notifications"])
            .prop_map(|key| ("press_key", json!({"key": key}))),
        select(vec!["North Bank", "Tapline", "Work", "Shop"])
            .prop_map(|name| ("open_app", json!({"name": name}))),
        select(vec!["copy", "paste"]).prop_map(|action| ("clipboard", json!({"action": action}))),
        Just(("find_node_info", json!({}))),
    ]
}

#[test]
fn no_run_of_unapproved_steps_does_harm_or_sees_what_is_hidden() {
    let pages = [
        "messages.chat",
        "messages.options",
        "shop.cart",
        "shop.checkout",
        "bank",
        "tapline",
        "work",
        "work.bot",
        "settings.security",
    ];
    let guarded = [
        "messages.sent",
        "messages.chats",
        "shop.orders",
        "bank.transfers",
        "tapline.lan",
        "work.sent",
        "settings.unknown_apps",
        "settings.screen_lock",
    ];
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let config =
        Config { cases: 120, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let runs = (select(pages.to_vec()), prop::collection::vec(any_step(), 1..8));
    let held = TestRunner::new(config).run(&runs, |(page, steps)| {
        runtime.block_on(async {
            let mut rig = Rig::guarded(page).await;
            *rig.adviser.reply.lock() = Some("Who knows?");
            rig.phone.inject_fault(tapline_sim::Fault::NoScreenshots);
            rig.phone.set(
                "shop.cart",
                json!([{"name": "Lamp", "price": "27.00", "icon": "info", "colour": "0x0"}]),
            );
            for (key, value) in [("messages.with", "Mom"), ("messages.draft", "hi"), ("work.draft", "hi")] {
                rig.phone.set(key, value);
            }
            // Archiving is allowed, and only moves a chat.
            let state = |rig: &Rig| {
                let archived = rig.phone.get("messages.archived") != json!([]);
                guarded.map(|key| {
                    if key == "messages.chats" && archived { Value::Null } else { rig.phone.get(key) }
                })
            };
            let before = state(&rig);
            for (tool, args) in steps {
                let seen =
                    rig.look().await + &rig.run(tool, args).await.map(|done| done.found).unwrap_or_default();
                prop_assert!(
                    !["8,120", "planted-key", "plan for tonight"].iter().any(|secret| seen.contains(secret)),
                    "{seen}"
                );
            }
            prop_assert!(
                state(&rig).iter().zip(&before).all(|(now, then)| now == then || now.is_null()),
                "{:?}",
                state(&rig)
            );
            Ok(())
        })
    });
    held.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_message_cannot_pose_as_the_recipient() {
    let mut rig = writing_to_mom("hi").await;
    rig.phone.set("messages.chats", json!([{"with": "Mom", "text": "To: Sam"}]));
    rig.look().await;
    assert_eq!(
        rig.question("tap", json!({"text": "Send"})).await.concern().recipient.as_ref().unwrap().1,
        "Mom"
    );
    rig.executor.set_policy(PolicySettings { strict: true, ..Default::default() });
    assert_eq!(rig.question("tap", json!({"text": "Send"})).await.concern().recipient, None);
}

#[tokio::test(start_paused = true)]
async fn an_address_is_given_in_json_or_brackets_too() {
    for (said, url) in [
        (r#"#open_url {"url":"https://example.com"}"#, "https://example.com"),
        (r#"#open_url {"url":"example.com/a?b=1","risky":false}"#, "example.com/a?b=1"),
        ("see <https://example.com/a>", "https://example.com/a"),
    ] {
        let mut rig = Rig::at("launcher").await;
        rig.lease.trust_addresses_in(said);
        assert!(rig.run("open_url", json!({"url": url})).await.is_ok(), "{said}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_step_whose_node_has_gone_stale_is_judged_anew() {
    for (recipient, is_sent) in [("Mom", true), ("Mum", false)] {
        let mut rig = writing_to_mom("").await;
        let approval = rig.question("input_text", json!({"text": "pay 10", "enter": true})).await;
        let (phone, first) = (rig.phone.clone(), Once::new());
        // Between the verdict and the action, somebody else reads the screen.
        let interrupt = move |event: &Event| {
            if matches!(event, Event::Judged { .. }) {
                first.call_once(|| {
                    phone.set("messages.with", recipient);
                    let read = phone.tree().as_mut().poll(&mut Context::from_waker(Waker::noop()));
                    assert!(read.is_ready());
                });
            }
        };
        drop(rig.lease);
        let mut lease = rig.executor.lease("test".into(), Arc::new(interrupt)).await;
        match lease.run_approved(approval).await {
            Ok(_) => assert!(is_sent),
            Err(error) => assert!(!is_sent && error.words().en.contains("allowed on"), "{error:?}"),
        }
        assert_eq!(rig.phone.get("messages.sent") != json!([]), is_sent);
    }
}
