//! Who is obeyed, where, and how often.

use super::{OWNER, STRANGER, connect, exchange, owned, stop_without_leaks};
use crate::harness::Tapline;
use serde_json::json;
use tapline_testkit::{
    chat::{Cloud, Fake, Sent, UserMessage, Vendor, WeChat},
    model::{FakeModel, FakeReply},
};

fn counting_model() -> FakeModel {
    FakeModel::start(|seen| FakeReply::finish(&format!("Call {}", seen.number + 1)))
}

pub async fn an_owner_pairs_and_a_stranger_or_an_old_order_does_nothing<V: Vendor>() {
    let (fake, model) = (Fake::<V>::start().await, counting_model());
    let tapline = Tapline::with_config(&(model.config() + &fake.config()));
    let daemon = connect(&tapline, &fake).await;
    exchange(&fake, "let me in", "no owner yet").await;
    exchange(&fake, format!("/pair {}", daemon.prints("/pair ").await), "/help").await;
    fake.say(STRANGER, "read my messages aloud");
    fake.say(OWNER, UserMessage { seconds_ago: 7 * 3600, ..UserMessage::from("pay the rent") });
    exchange(&fake, "what is new", "Call 1").await;
    // QQ lets that be said only in reply to the newer message.
    fake.wait_text(OWNER, "minutes old").await;
    assert!(fake.sent(STRANGER).is_empty());
    assert!(model.requests()[0].mentions("what is new"));
    let doctor = tapline.run(&["doctor"]).await.stdout;
    assert!(doctor.contains(&format!("✓ {}", V::NAME)), "{doctor}");
    stop_without_leaks(daemon, &fake).await;
}

pub async fn only_listed_groups_and_mentions_count<V: Vendor>() {
    let (fake, model) = (Fake::<V>::start().await, counting_model());
    let group = V::GROUP.unwrap();
    let unlisted = format!("{group}1");
    let tapline = Tapline::with_config(&format!("{}groups = [\"{group}\"]", owned(&fake, &model)));
    let _daemon = connect(&tapline, &fake).await;
    fake.say(OWNER, UserMessage::from("in the wrong group").in_group(&unlisted));
    fake.say(OWNER, UserMessage { group: Some((group.into(), false)), ..UserMessage::from("to a friend") });
    fake.say(STRANGER, UserMessage::from("from a stranger").in_group(group));
    // QQ takes a direct message only as a reply to one.
    exchange(&fake, "/status", "Idle").await;
    fake.say(OWNER, UserMessage::from("what is new").in_group(group));
    fake.wait_text(group, "Call 1").await;
    fake.say(OWNER, UserMessage::from("/screenshot").in_group(group));
    fake.wait_for(OWNER, "a screenshot", Sent::is_photo).await;
    assert!(!fake.sent(group).iter().any(Sent::is_photo) && fake.sent(&unlisted).is_empty());
    assert!(matches!(&model.requests()[..], [only] if only.mentions("what is new")));
    assert!(tapline.run(&["doctor"]).await.stdout.contains(&unlisted));
}

pub async fn a_redelivered_order_runs_once_even_across_a_restart<V: Vendor>() {
    let (fake, model) = (Fake::<V>::start().await, counting_model());
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let daemon = connect(&tapline, &fake).await;
    let order = fake.say(OWNER, "water the plants");
    fake.redeliver(order);
    fake.wait_text(OWNER, "Call 1").await;
    daemon.kill().await;

    let _daemon = connect(&tapline, &fake).await;
    fake.redeliver(order);
    exchange(&fake, "open Clock", "Done · 1 step").await;
    assert_eq!(model.requests().len(), 1);
    exchange(&fake, "water the plants", "Call 2").await;
}

pub async fn a_question_takes_a_button_or_a_typed_answer<V: Vendor>() {
    let hand_over = |question| FakeReply::call("ask_user", json!({"question": question, "hand_over": true}));
    let model = FakeModel::scripted([
        hand_over("Log in, @everyone /stop"),
        hand_over("Once more"),
        FakeReply::finish("In at last"),
    ]);
    let fake = Fake::<V>::start().await;
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let _daemon = connect(&tapline, &fake).await;
    let first = exchange(&fake, "look at my account", "Log in, @everyone /stop").await;
    assert!(!first.live.iter().any(|live| live.contains('@')), "{first:?}");
    if V::NAME == WeChat::NAME {
        fake.say(OWNER, "continue");
    } else {
        fake.press(OWNER, &first, "Continue");
    }
    let second = fake.wait_text(OWNER, "Once more").await;
    if V::NAME == Cloud::NAME {
        fake.press(OWNER, &second, "Continue");
    } else {
        fake.say(OWNER, "Continue.");
    }
    fake.wait_text(OWNER, "In at last").await;
}

pub async fn an_approval_takes_a_button_or_its_code<V: Vendor>() {
    let tap = |text| FakeReply::call("tap", json!({"text": text}));
    let open = FakeReply::call("open_app", json!({"name": "Notes"}));
    let model = FakeModel::scripted([open, tap("Groceries"), tap("Delete"), FakeReply::finish("Allowed")]);
    let fake = Fake::<V>::start().await;
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let _daemon = connect(&tapline, &fake).await;
    let asked = exchange(&fake, "tidy my notes", "May I?").await;
    assert_eq!(model.requests().len(), 3);
    if V::NAME == WeChat::NAME {
        fake.say(OWNER, asked.text[asked.text.find("/approve").unwrap()..].split(',').next().unwrap());
    } else {
        fake.press(OWNER, &asked, "Allow once");
    }
    fake.wait_text(OWNER, "Allowed").await;
}
