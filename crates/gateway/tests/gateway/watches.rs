use crate::{
    rig::*,
    schedules::{DAY, HOUR, rig_at},
};
use serde_json::{Value, json};
use std::sync::Arc;
use tapline_agent::{Agent, Library};
use tapline_gateway::GatewaySettings;

/// Set at half past eight, on a gateway that learns routines.
async fn watching(order: &str, settings: GatewaySettings) -> Rig {
    let (rig, _) = rig_at("2027-01-15T08:30");
    let agent =
        Agent::new(Some(rig.model.clone()), Default::default()).with_library(Library::new(rig.data.path()));
    rig.gateway.configure(Arc::new(agent), settings);
    rig.schedule(order).await;
    rig.chat.sent.lock().unwrap().clear();
    rig
}

fn verdict(summary: &str) -> (&'static str, Value) {
    ("finish", json!({"summary": summary, "success": true, "reusable": "then_read"}))
}

fn first_check(summary: &str) -> [(&'static str, Value); 3] {
    [open("Shop"), ("tap", json!({"text": "Running shoes"})), verdict(summary)]
}

fn set_price(rig: &Rig, price: &str) {
    let mut products = rig.phone.get("shop.products");
    products[1]["price"] = price.into();
    rig.phone.set("shop.products", products);
}

const UNDER_50: &str = "every hour, tell me when Running shoes in Shop cost under $50";

#[tokio::test(start_paused = true)]
async fn a_day_of_no_news_costs_no_message_and_no_further_model_call() {
    let rig = watching(UNDER_50, GatewaySettings::default()).await;
    rig.script(first_check("NO\n$64.00\nThey cost $64."));
    rig.pass(DAY).await;
    assert_eq!(
        (rig.sent(ANN).len(), rig.asked().len(), rig.ran().len()),
        (0, 3, 25),
        "{:#?}",
        rig.gateway.history().tasks(3)
    );

    set_price(&rig, "55.00");
    rig.script([verdict("NO\n$55.00\nThey cost $55.")]);
    rig.pass(3 * HOUR).await;
    assert_eq!((rig.sent(ANN).len(), rig.asked().len()), (0, 4));
    assert!(rig.asked()[3].contains("Quoted: \"$64.00\""));

    set_price(&rig, "45.00");
    rig.script([verdict("YES\n$45.00\nThe shoes are now $45.")]);
    rig.pass(DAY).await;
    let [news] = &rig.sent(ANN)[..] else { panic!("{:#?}", rig.sent(ANN)) };
    assert!(!news.silent && news.text.ends_with("The shoes are now $45.\nThis watch has ended."), "{news:?}");
    assert!(rig.gateway.schedules().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_goes_on_tells_of_each_value_once_and_answers_when_asked() {
    let rig =
        watching("every hour, tell me whenever Running shoes in Shop cost under $70", Default::default())
            .await;
    rig.script(first_check("YES\n$64.00\nNow $64."));
    rig.pass(5 * HOUR).await;
    set_price(&rig, "60.00");
    rig.script([verdict("YES\n$60.00\nNow $60.")]);
    rig.pass(5 * HOUR).await;
    assert_eq!(rig.sent(ANN).len(), 2, "{:#?}", rig.sent(ANN));
    rig.say(ANN, "run schedule 1").await;
    rig.hears(ANN, "No change: $60.00").await;
}

#[tokio::test(start_paused = true)]
async fn a_value_that_is_not_on_the_screen_is_a_failure_which_is_told_once() {
    let rig = watching(UNDER_50, GatewaySettings::default()).await;
    rig.script((0..8).map(|_| verdict("YES\n$12.34\nThey are cheap.")));
    rig.pass(8 * HOUR).await;
    let [told] = &rig.sent(ANN)[..] else { panic!("{:#?}", rig.sent(ANN)) };
    assert!(told.text.contains("3 checks failed") && told.text.contains("could not see"), "{told:?}");
    assert_eq!(rig.gateway.schedules().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_condition_of_time_is_always_judged_but_only_within_a_tenth_of_the_days_tokens() {
    let settings = GatewaySettings { daily_tokens: 6000, ..Default::default() };
    let rig =
        watching("every hour, tell me when Running shoes in Shop still cost $64 at 11 pm", settings).await;
    rig.script(first_check("NO\n$64.00\nNot yet."));
    rig.script((0..20).map(|_| verdict("NO\n$64.00\nNot yet.")));
    rig.pass(12 * HOUR).await;
    let [told] = &rig.sent(ANN)[..] else { panic!("{:#?}", rig.sent(ANN)) };
    assert!(told.text.contains("600 tokens for today") && rig.asked().len() == 6, "{told:?}");
}

#[tokio::test(start_paused = true)]
async fn a_model_sets_a_watch_which_asks_nothing_and_says_when_its_time_is_up() {
    let (rig, _) = rig_at("2027-01-15T08:30");
    let watch =
        json!({"when": "every day at 9:00 until tomorrow", "task": "the parcel has come", "watch": "once"});
    rig.script([("schedule", watch), finish("I will.")]);
    rig.say(ANN, "tell me when it comes").await;
    assert!(rig.allows(ANN).await.contains("until there is news"));
    rig.takes(ANN, "Scheduled").await;
    rig.chat.sent.lock().unwrap().clear();
    rig.script((0..2).map(|_| ("ask_user", json!({"question": "Which parcel?"}))));
    rig.pass(3 * DAY).await;
    let [told] = &rig.sent(ANN)[..] else { panic!("{:#?}", rig.sent(ANN)) };
    assert!(told.text.contains("reached its end date") && rig.gateway.schedules().is_empty(), "{told:?}");
}

#[tokio::test(start_paused = true)]
async fn a_watch_in_chinese_is_as_quiet_and_as_cheap() {
    let rig = watching("每小时，Shop 里的 Running shoes 低于 50 美元时告诉我", Default::default()).await;
    rig.script(first_check("否\n$64.00\n现在是 64 美元。"));
    rig.pass(DAY).await;
    assert_eq!((rig.sent(ANN).len(), rig.asked().len()), (0, 3));
    set_price(&rig, "45.00");
    rig.script([verdict("是\n$45.00\n降到 45 美元了。")]);
    rig.pass(2 * HOUR).await;
    let [news] = &rig.sent(ANN)[..] else { panic!("{:#?}", rig.sent(ANN)) };
    assert!(news.text.contains("降到 45 美元了。\n已停止检查。"), "{news:?}");
}

#[tokio::test(start_paused = true)]
async fn a_new_task_decides_anew_whether_and_how_it_watches() {
    let rig = watching("every hour, tell me when the shoes are under $50", Default::default()).await;
    for (task, when) in [
        ("tell me whenever their price changes", "on the hour, even after there is news"),
        ("open Clock", "on the hour"),
        ("tell me when they are back", "on the hour, until there is news"),
    ] {
        rig.say(ANN, &format!("/schedules task 1 {task}")).await;
        rig.takes(ANN, &format!("{when}: {task}")).await;
    }
}
