//! Messages as people send them: forwards, cards, quoted photos, long pastes and threads.

use super::{OWNER, exchange, outages::Skipping, owned};
use serde_json::json;
use tapline_testkit::{
    chat::{Fake, SharedItem, UserMessage, Vendor},
    model::{FakeModel, FakeReply},
};

async fn start<V: Vendor>(model: &FakeModel) -> (Fake<V>, Skipping) {
    let fake = Fake::<V>::start().await;
    let groups = V::GROUP.map(|group| format!("groups = ['{group}']")).unwrap_or_default();
    let daemon = Skipping::start(&(owned(&fake, model) + &groups));
    daemon.reach(&fake).await;
    (fake, daemon)
}

pub async fn a_forward_goes_with_the_order_before_or_after_it<V: Vendor>() {
    let model =
        FakeModel::scripted([FakeReply::finish("First"), FakeReply::hang(), FakeReply::finish("Second")]);
    let (fake, daemon) = start::<V>(&model).await;
    exchange(&fake, SharedItem::Forward("open Clock".into()), "next order").await;
    assert!(daemon.phone.actions().is_empty() && model.requests().is_empty());
    exchange(&fake, "translate this", "First").await;
    assert!(model.requests()[0].mentions("open Clock"));

    // The order does not wait for what may follow it.
    fake.say(OWNER, "summarise this");
    model.wait_for(2).await;
    exchange(&fake, SharedItem::Forward("the rent is due".into()), "Second").await;
    let last = &model.requests()[2];
    assert!(last.mentions("summarise this") && last.mentions("the rent is due"));
    assert_eq!(fake.sent(OWNER).iter().filter(|sent| sent.text.contains("next order")).count(), 1);
}

pub async fn a_location_or_contact_is_data_and_can_answer_a_question<V: Vendor>() {
    let ask = FakeReply::call("ask_user", json!({"question": "Where to?"}));
    let model = FakeModel::scripted([ask, FakeReply::finish("Invited")]);
    let (fake, _daemon) = start::<V>(&model).await;
    exchange(&fake, SharedItem::Contact, "next order").await;
    exchange(&fake, "invite her", "Where to?").await;
    exchange(&fake, SharedItem::Location, "Invited").await;
    assert!(model.requests()[0].mentions("Ann") && model.requests()[1].mentions("Elm Cafe"));
}

pub async fn a_quoted_photo_reaches_the_model<V: Vendor>() {
    let model = FakeModel::scripted([FakeReply::finish("A cat")]);
    let (fake, _daemon) = start::<V>(&model).await;
    let photo = b"\xff\xd8 a photo".to_vec();
    let said = UserMessage { text: "what is this".into(), ..SharedItem::QuotedPhoto(photo.clone()).into() };
    exchange(&fake, said, "A cat").await;
    assert!(model.requests()[0].newest_images.contains(&photo));
}

pub async fn a_split_paste_is_one_task<V: Vendor>() {
    let model = FakeModel::start(|seen| {
        if seen.mentions("the first half") && seen.mentions("the second half") {
            FakeReply::finish("Whole")
        } else {
            FakeReply::hang()
        }
    });
    let (fake, _daemon) = start::<V>(&model).await;
    let length = if ["discord", "wechat"].contains(&V::NAME) { 380 } else { 800 };
    fake.say(OWNER, format!("proofread the first half {}", "word ".repeat(length)));
    exchange(&fake, "and the second half", "Whole").await;
    assert!(!fake.sent(OWNER).iter().any(|sent| sent.text.contains("Noted") || sent.text.contains("Queued")));
}

pub async fn the_answer_goes_to_the_thread_of_its_order<V: Vendor>() {
    let model = FakeModel::start(|seen| FakeReply::finish(&format!("Call {}", seen.number + 1)));
    let (fake, _daemon) = start::<V>(&model).await;
    let group = V::GROUP.unwrap();
    let threads = [Some(7001), None, Some(7002)];
    for thread in threads {
        fake.say(OWNER, UserMessage { thread, ..UserMessage::from("what is new").in_group(group) });
    }
    for (number, thread) in threads.into_iter().enumerate() {
        assert_eq!(fake.wait_text(group, &format!("Call {}", number + 1)).await.thread, thread);
    }
}
