//! How many messages and sounds everyday jobs cost.

use super::{OWNER, outages::Skipping, owned};
use serde_json::json;
use tapline_testkit::{
    chat::{Fake, Qq, Sent, Vendor, WeChat},
    model::{FakeModel, FakeReply},
};

fn open(app: &str) -> FakeReply {
    FakeReply::call("open_app", json!({"name": app}))
}

fn tap(text: &str) -> FakeReply {
    FakeReply::call("tap", json!({"text": text}))
}

/// Gives an order, allows its one question, and returns all that was sent up to its result.
async fn job<V: Vendor>(daemon: &Skipping, fake: &Fake<V>, order: &str, result: &str) -> Vec<Sent> {
    let before = fake.after(0).len();
    fake.say(OWNER, order);
    let asked = fake.wait_text_after(OWNER, before, "May I?").await;
    if V::NAME == WeChat::NAME {
        let command = &asked.text[asked.text.find("/approve").unwrap()..];
        fake.say(
            OWNER,
            command.split_whitespace().take(2).collect::<Vec<_>>().join(" ").trim_end_matches(','),
        );
    } else {
        let with_buttons =
            fake.wait_for(OWNER, "buttons", |sent| sent.id > before && !sent.buttons.is_empty()).await;
        fake.press(OWNER, &with_buttons, "Allow once");
    }
    fake.wait_text_after(OWNER, asked.id, result).await;
    // Whatever would follow the result has its turn.
    for _ in 0..5 {
        daemon.skip(5).await;
    }
    fake.after(before)
}

pub async fn a_text_a_deletion_a_schedule_and_a_watch_sound_only_to_ask_and_answer<V: Vendor>() {
    let typing = FakeReply::call("input_text", json!({"text": "I am late", "enter": true}));
    let text = [open("Messages"), tap("Mom"), typing, FakeReply::finish("I told Mom that you are late.")];
    let deletion = [open("Notes"), tap("Groceries"), tap("Delete"), FakeReply::finish("The note is gone.")];
    let model = FakeModel::scripted(text.into_iter().chain(deletion).collect::<Vec<_>>());
    let fake = Fake::<V>::start().await;
    let daemon = Skipping::start(&owned(&fake, &model));
    daemon.reach(&fake).await;
    for (order, result) in [
        ("let my mother know that I am late", "I told Mom"),
        ("get rid of my shopping note", "is gone"),
        ("every weekday at 8:55, open Clock", "Scheduled"),
        ("every hour, tell me when running shoes in Shop are under $50", "Scheduled"),
    ] {
        let sent = job(&daemon, &fake, order, result).await;
        let sounds = sent.iter().filter(|sent| !sent.silent).count();
        // These two cannot put a question, its picture and its buttons into one message.
        let has_picture_apart = [Qq::NAME, WeChat::NAME].contains(&V::NAME) && result != "Scheduled";
        let expected = 2 + usize::from(has_picture_apart);
        // On a slow machine there is also one silent message of progress.
        assert!(sounds == expected && sent.len() <= 3, "{order}: {sent:#?}");
    }
}
