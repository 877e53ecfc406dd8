//! "Done" needs evidence.

use crate::rig::*;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tapline_phone::{Action, Key};
use tapline_sim::Fault;
use tapline_steps::{Event, StepRecap, StepStatus};

const SALE: &str = r#"
name = "sale"
package = "com.example.sale"
label = "Sale"
icon = "chat"
colour = 0x1a8fd1

[state]
left = ""
count = "0"
note = ""

[pages.main]
title = "Sale"
body = [
  { text = "{left}" },
  { text = "Quantity {count}" },
  { is = "field", text = "Search", bind = "note" },
  { is = "button", text = "More" },
]
"#;

pub fn at_sale() -> Rig {
    let rig = Rig::new();
    rig.phone.install(SALE).unwrap();
    assert!(rig.phone.show("sale"));
    rig
}

/// Sets one of the app's values again and again, as the app itself would.
fn keep_setting(rig: &Rig, key: &'static str, every_ms: u64, value: fn(u64) -> Value) {
    let (phone, clock) = (rig.phone.clone(), rig.clock.clone());
    tokio::spawn(async move {
        for tick in 0.. {
            if phone.get(key) != value(tick) {
                phone.set(key, value(tick));
            }
            clock.sleep(Duration::from_millis(every_ms)).await;
        }
    });
}

#[tokio::test(start_paused = true)]
async fn words_without_a_call_are_asked_about_once_and_are_never_done() {
    for words in ["Sorry, I could not do that", "The list is open. I'll tap Next.", "好了", "tap(3)"] {
        for second in [words, ""] {
            let mut rig = Rig::new();
            rig.replies([prose(words), prose(second)]);
            let report = rig.order("do the thing").await;
            assert_eq!((report.success, claim(&report), rig.sent().len()), (false, words, 2));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_the_steps_do_not_bear_out_gets_a_caveat() {
    let to_network = || vec![open("Settings"), tap("Network & internet")];
    let wifi = |state| ("tap", json!({"text": "Wi-Fi", "state": state}));
    for (steps, caveat) in [
        (vec![("get_screen_info", json!({}))], "I changed nothing on the phone."),
        (vec![open("Settings")], "I only moved between screens, and changed nothing on the phone."),
        (to_network(), "As far as the screen shows, I only opened pages and changed nothing."),
        (
            vec![open("Settings"), ("swipe", json!({"x": 300, "y": 900, "to_x": 300, "to_y": 400}))],
            "As far as the screen shows, I only opened pages and changed nothing.",
        ),
        ([to_network(), vec![tap("Nowhere")]].concat(), "My last action failed."),
        ([to_network(), vec![wifi("on")]].concat(), ""),
    ] {
        let mut rig = Rig::new();
        rig.replies([calls(steps), calls([finish("Wi-Fi is now on")])]);
        let report = rig.order("turn on wifi").await;
        assert_eq!(report.summary, format!("Wi-Fi is now on\n{caveat}").trim_end());
        assert!(format!("{:?}", report.answer).contains(caveat));
    }
}

#[tokio::test(start_paused = true)]
async fn a_wait_does_not_hide_a_dead_tap_from_the_model() {
    let mut rig = at_sale();
    rig.phone.set("sale.left", "Soon");
    keep_setting(&rig, "sale.left", 5000, |tick| json!(if tick == 0 { "Soon" } else { "Ready" }));
    let wait = ("wait", json!({"until": "Ready"}));
    rig.replies([calls([tap("More"), wait, finish_if("Ready")]), calls([finish("seen")])]);
    let report = rig.order("use this page").await;
    assert!(rig.sent()[1].text.contains("the last action changed nothing"));
    assert!(report.summary.contains("my actions changed nothing"), "{}", report.summary);
}

#[tokio::test(start_paused = true)]
async fn a_countdown_beside_a_dead_button_is_no_progress() {
    let countdowns: [fn(u64) -> Value; 3] = [
        |tick| json!(format!("Ends in {}:{:02}", (3599 - tick) / 60, (3599 - tick) % 60)),
        |tick| json!(format!("{} left", 900 - tick)),
        |tick| json!(format!("Offer {}", char::from(b'A' + (tick % 26) as u8))),
    ];
    for countdown in countdowns {
        for every_ms in [400, 1000] {
            let mut rig = at_sale();
            keep_setting(&rig, "sale.left", every_ms, countdown);
            rig.replies([calls([tap("More")])]);
            let report = rig.order("use this page").await;
            assert!(report.summary.contains("nothing changed"), "{}", report.summary);
            assert!(rig.sent().len() <= 9, "{} rounds", rig.sent().len());
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_number_that_each_tap_changes_is_progress() {
    let mut rig = at_sale();
    let phone = rig.phone.clone();
    rig.sink = Arc::new(move |event| {
        if let Event::Resolved { .. } = event {
            phone.set("sale.count", format!("7:{:02}", phone.actions().len()));
        }
    });
    rig.model(|call, _| Ok(calls([if call < 12 { tap("More") } else { finish("set") }])));
    assert_eq!(rig.order("use this page").await.summary, "set");
}

#[tokio::test(start_paused = true)]
async fn text_that_a_field_drops_is_typed_once_more_and_never_submitted() {
    let mut rig = at_sale();
    keep_setting(&rig, "sale.note", 20, |_| json!("hel"));
    let typing = ("input_text", json!({"text": "hello", "enter": true}));
    rig.replies([calls([typing, tap("More")]), calls([finish("seen")])]);
    rig.order("use this page").await;
    assert!(matches!(rig.phone.actions()[..], [Action::SetText { .. }, Action::SetText { .. }]));
    assert!(rig.sent()[1].text.contains("It holds \"hel\"") && rig.sent()[1].text.contains("Not run"));
}

#[tokio::test(start_paused = true)]
async fn text_that_a_field_formats_is_typed_once() {
    let mut rig = at_sale();
    keep_setting(&rig, "sale.note", 20, |_| json!("(555) 123-4567"));
    rig.replies([
        calls([("input_text", json!({"text": "5551234567", "enter": true}))]),
        calls([finish("ok")]),
    ]);
    rig.order("use this page").await;
    assert!(matches!(rig.phone.actions()[..], [Action::SetText { .. }, Action::Key(Key::Enter)]));
}

#[tokio::test(start_paused = true)]
async fn a_step_that_is_stopped_half_way_is_recorded() {
    let mut rig = Rig::new();
    let events = Arc::new(Mutex::new(Vec::new()));
    let log = events.clone();
    rig.sink = Arc::new(move |event| log.lock().push(event.clone()));
    rig.phone.inject_fault(Fault::SlowAnimations(Duration::from_secs(2)));
    assert!(rig.clock.timeout(Duration::from_secs(1), rig.order("open Clock")).await.is_err());
    let steps = StepRecap::all(events.lock().iter());
    assert!(matches!(&steps[..], [step] if step.status == StepStatus::Uncertain), "{steps:?}");
}

#[tokio::test(start_paused = true)]
async fn every_tool_is_described() {
    let tools = Rig::new().executor.registered();
    for tool in tools.into_iter().chain(tapline_agent::optional_tools()) {
        assert!(tool.description.split(' ').count() >= 4, "{}", tool.name);
    }
}
