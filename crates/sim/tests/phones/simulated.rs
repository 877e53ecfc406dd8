use crate::hand::{Hand, element, launch, ms, swipe, tap};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use tapline_base::Clock;
use tapline_phone::{Action, Key, NodeRef, Phone, PhoneError};
use tapline_screen::{Point, Rect};
use tapline_sim::{
    Fault, SimPhone,
    conformance::{self, Typing},
};

#[tokio::test(start_paused = true)]
async fn it_conforms() {
    let hand = Hand::in_app("Contacts").await;
    conformance::check(&hand.phone, &hand.clock, Typing::AnyText).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn the_suite_notices_a_broken_promise() {
    let hand = Hand::in_app("Contacts").await;
    hand.phone.inject_fault(Fault::ScreenshotInterval(ms(1000)));
    assert!(conformance::check(&hand.phone, &hand.clock, Typing::AnyText).await.is_err());
    hand.phone.behave();
    let broken = conformance::check(&hand.phone, &hand.clock, Typing::PlainAscii).await.unwrap_err();
    assert!(broken.to_string().contains("must be refused"), "{broken}");
}

#[tokio::test(start_paused = true)]
async fn state_screen_and_files_outlast_the_process() {
    let (data, clock) = (tempfile::tempdir().unwrap(), Clock::virtual_time());
    let open = || SimPhone::open(clock.clone(), data.path());
    let hand = Hand::on(open().unwrap(), clock.clone());
    hand.tap_all(&["Settings", "Network & internet", "Wi-Fi"]).await;
    let path = hand.phone.save_download("../a.txt", "hi".into()).await.unwrap();
    let again = open().unwrap();
    assert_eq!((again.page().as_str(), again.get("settings.wifi")), ("settings.network", json!(true)));
    assert_eq!((path.as_str(), again.read_file(&path, 2).await.unwrap()), ("Download/_a.txt", "hi".into()));
    for content in ["{", r#"{"format": 2, "content": {}}"#] {
        std::fs::write(data.path().join("sim.json"), content).unwrap();
        assert!(open().err().unwrap().en.contains("sim.json"));
    }
}

#[tokio::test(start_paused = true)]
async fn the_manuals_app_can_be_added_as_data() {
    let hand = Hand::new();
    let manual = include_str!("../../../../docs/phones.md");
    let app = manual.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
    hand.phone.install(app).unwrap();
    hand.tap("To-do").await;
    hand.fill(0, "Clock in").await;
    hand.press(Key::Enter).await;
    hand.tap("Clock in").await;
    assert_eq!(hand.phone.get("todo.tasks")[1], json!({"name": "Clock in", "done": true}));
    assert!(hand.phone.install(&app.replace("set =", "sett =")).unwrap_err().en.contains("sett"));
    assert!(
        hand.phone.install(&app.replace("is =", "go = 'nowhere', is =")).unwrap_err().en.contains("nowhere")
    );
}

#[tokio::test(start_paused = true)]
async fn a_node_is_followed_when_its_list_shifts_and_stale_under_a_pop_up() {
    let hand = Hand::in_app("Notes").await;
    let click = async || {
        let screen = hand.look().await;
        let row = element(&screen, "Groceries");
        Action::Click(NodeRef {
            generation: screen.tree().generation,
            handle: row.handle,
            at: row.bounds.centre(),
        })
    };
    let action = click().await;
    assert!(hand.phone.show("system.popup"));
    assert_eq!(hand.phone.act(&action).await, Err(PhoneError::Stale));
    hand.tap("Not now").await;
    let action = click().await;
    hand.phone.set("notes.notes", json!([{"title": "Newer"}, {"title": "Groceries"}]));
    hand.phone.act(&action).await.unwrap();
    assert_eq!(hand.phone.get("notes.title"), "Groceries");
}

#[tokio::test(start_paused = true)]
async fn waking_clears_a_swipe_lock_but_not_a_pin() {
    let hand = Hand::in_app("Clock").await;
    assert!(!hand.press(Key::Lock).await.shows("Gym"));
    hand.phone.wake().await.unwrap();
    hand.phone.inject_fault(Fault::PinLock);
    assert_eq!(hand.phone.wake().await, Err(PhoneError::Locked));
    assert_eq!(hand.phone.act(&launch("com.example.shop")).await, Err(PhoneError::Locked));
    hand.phone.unlock();
    assert!(hand.look().await.shows("Gym"));
}

#[tokio::test(start_paused = true)]
async fn a_task_finds_apps_on_their_first_page_unless_they_stay_open() {
    for (fault, page) in [(None, "settings.main"), (Some(Fault::AppsStayOpen), "settings.battery")] {
        let hand = Hand::in_app("Settings").await;
        fault.into_iter().for_each(|fault| hand.phone.inject_fault(fault));
        hand.tap("Battery").await;
        hand.phone.start_from_home().await.unwrap();
        hand.act(launch("com.android.settings")).await;
        assert_eq!(hand.phone.page(), page);
    }
}

#[tokio::test(start_paused = true)]
async fn screenshots_follow_the_screen_and_wait_their_turn() {
    let hand = Hand::in_app("Settings").await;
    let light = hand.phone.screenshot().await.unwrap();
    hand.phone.set("settings.dark", true);
    let (dark, took) = hand.timed(hand.phone.screenshot()).await;
    assert!(light.rgba[0] > 200 && dark.unwrap().rgba[0] < 50 && took > ms(333));
    hand.phone.inject_fault(Fault::NoScreenshots);
    assert!(hand.phone.screenshot().await.is_err() && hand.phone.tree().await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn nothing_runs_while_it_is_idle() {
    let hand = Hand::in_app("Settings").await;
    assert_eq!(tokio::runtime::Handle::current().metrics().num_alive_tasks(), 0);
    assert_eq!(hand.phone.page(), "settings.main");
}

fn any_action() -> impl Strategy<Value = Action> {
    let point = || prop_oneof![9 => (0..1080, 0..1300), 3 => (0..1080, 2000..2400), 1 => any::<(i32, i32)>()];
    let keys =
        [Key::Back, Key::Home, Key::Recents, Key::Enter, Key::Notifications, Key::Down, Key::Up, Key::Select];
    prop_oneof![
        8 => (point(), 0..3_u8).prop_map(|((x, y), count)| Action::Tap { at: Point { x, y }, count }),
        1 => point().prop_map(|(x, y)| Action::LongPress { at: Point { x, y }, ms: 800 }),
        2 => (point(), point()).prop_map(|(from, to)| swipe(from, to)),
        2 => ".{0,80}".prop_map(|text| Action::SetText { field: None, text }),
        3 => proptest::sample::select(keys.to_vec()).prop_map(Action::Key),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_run_of_actions_breaks_it(app in 0..10, actions in proptest::collection::vec(any_action(), 25)) {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            let phone = SimPhone::new(Clock::system()).instant();
            phone.act(&tap(Point { x: 135 + app % 4 * 270, y: 500 + app / 4 * 290 })).await.unwrap();
            for action in actions {
                let result = phone.act(&action).await;
                assert!(result.is_ok() || result == Err(PhoneError::no_field()), "{result:?}");
                let tree = phone.tree().await.unwrap();
                assert!(tree.nodes().all(|node| Rect::from(tree.size).intersection(node.bounds) == Some(node.bounds)));
            }
            phone.screenshot().await.unwrap();
        });
    }
}
