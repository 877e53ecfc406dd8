//! What a channel offers besides plain sends, each where its vendor has it.

use crate::rig::{Rig, for_vendors, piece, text};
use tapline_base::{Choice, ChoiceStyle, Image, Part};
use tapline_channels::{ChannelError, Incoming, Outgoing};
use tapline_testkit::chat::{Fake, FakeTelegram, Fault, Media, UserMessage, Vendor};

async fn ordered<V: Vendor>(said: UserMessage) -> (Fake<V>, Rig, Incoming) {
    let fake = Fake::<V>::start().await;
    let mut rig = match V::GROUP {
        Some(group) => Rig::start(&format!("{}groups = ['{group}']", fake.config())),
        None => Rig::start(&fake.config()),
    };
    fake.wait_link(0).await;
    fake.say(7, said);
    let order = rig.hear().await;
    (fake, rig, order)
}

fn picture(byte: u8) -> Part {
    Part::Image(Image { jpeg: vec![byte; 9].into(), width: 1, height: 1 })
}

fn keys(labels: &[&str]) -> Part {
    Part::Choices(
        labels.iter().map(|label| Choice::new(*label, *label).with_style(ChoiceStyle::Key)).collect(),
    )
}

#[tokio::test]
async fn a_silent_message_makes_no_sound_where_the_channel_says_so() {
    async fn check<V: Vendor>() {
        let (fake, rig, order) = ordered::<V>("hi".into()).await;
        let parts = text("quiet");
        rig.channel
            .send(Outgoing { silent: true, anchor: &order.anchor, number: 2, ..piece(&order.chat, &parts) })
            .await
            .unwrap();
        rig.reply(&order, text("loud")).await.unwrap();
        let can = ["telegram", "discord"].contains(&V::NAME);
        assert_eq!(rig.channel.abilities(&order.chat).silent, can);
        assert_eq!(fake.sounds(7), if can { 1 } else { 2 }, "{}", V::NAME);
    }
    for_vendors!(check);
}

#[tokio::test]
async fn a_picture_and_its_words_are_one_message() {
    async fn check<V: Vendor>() {
        let (fake, rig, order) = ordered::<V>("hi".into()).await;
        rig.reply(&order, vec![Part::Text("2*3*4".into()), picture(1)]).await.unwrap();
        let sent = fake.sent(7);
        assert_eq!(sent.len(), if V::NAME == "wechat" { 2 } else { 1 }, "{sent:?}");
        assert_eq!(sent[0].text, "2*3*4");
        assert_eq!(sent.last().unwrap().media, Some(Media::Photo(vec![1; 9])));
    }
    for_vendors!(check);
}

#[tokio::test]
async fn words_too_long_for_a_caption_or_beside_a_refused_picture_still_arrive() {
    let (fake, rig, order): (FakeTelegram, _, _) = ordered("hi".into()).await;
    rig.reply(&order, vec![Part::Text("a".repeat(1025)), picture(1)]).await.unwrap();
    assert_eq!(fake.sent(7).len(), 2);
    fake.inject_fault("sendPhoto", Fault::Page(413));
    let refused = rig.reply(&order, vec![Part::Text("Sent".into()), picture(1)]).await;
    assert!(matches!(refused, Err(ChannelError::Rejected(_))));
    assert_eq!(fake.sent(7)[2].text, "Sent");
}

#[tokio::test]
async fn allow_and_deny_look_different_and_work_in_a_group() {
    async fn check<V: Vendor>() {
        let group = V::GROUP.unwrap();
        let (fake, mut rig, order) = ordered::<V>(UserMessage::from("hi").in_group(group)).await;
        let choices = vec![
            Choice::new("Allow", "yes").with_style(ChoiceStyle::Allow),
            Choice::new("Deny", "no").with_style(ChoiceStyle::Deny),
            Choice::new("Later", "later"),
        ];
        rig.reply(&order, vec![Part::Text("May I?".into()), Part::Choices(choices)]).await.unwrap();
        let asked = fake.sent(group).remove(0);
        let styles: std::collections::HashSet<_> = asked.buttons.iter().map(|button| &button.style).collect();
        assert_eq!(styles.len(), 3, "{asked:?}");
        fake.press(7, &asked, "Deny");
        let press = rig.hear().await;
        assert_eq!((press.text.as_str(), press.sender.id.as_str()), ("no", "7"));
        assert_eq!(press.chat, order.chat, "{}", V::NAME);
    }
    for_vendors!(check: Telegram, Discord, Feishu, DingTalk, Qq);
}

#[tokio::test]
async fn a_picture_and_its_keys_are_replaced_in_place_and_a_press_leaves_them() {
    async fn check<V: Vendor>() {
        let (fake, mut rig, order) = ordered::<V>("hi".into()).await;
        assert!(rig.channel.abilities(&order.chat).edit_picture);
        let id =
            rig.reply(&order, vec![picture(1), Part::Text("One".into()), keys(&["1", "2"])]).await.unwrap();
        fake.press(7, &fake.sent(7)[0], "2");
        assert_eq!(rig.hear().await.text, "2");
        // The press has been dealt with once the next message is in.
        fake.say(7, "next");
        rig.hear().await;
        assert_eq!(fake.sent(7)[0].buttons.len(), 2);
        let parts = [picture(2), Part::Text("Two".into()), keys(&["3"])];
        rig.channel.edit(&id, piece(&order.chat, &parts)).await.unwrap();
        let [only] = &fake.sent(7)[..] else { panic!("{:?}", fake.sent(7)) };
        assert_eq!((only.text.as_str(), only.buttons[0].label.as_str()), ("Two", "3"));
        assert_eq!(only.media, Some(Media::Photo(vec![2; 9])));
    }
    for_vendors!(check: Telegram, Discord, Feishu);
}

#[tokio::test]
async fn an_owners_message_is_deleted_where_the_channel_says_so() {
    async fn check<V: Vendor>() {
        let (fake, rig, order) = ordered::<V>("hunter2".into()).await;
        let can = V::NAME == "telegram";
        assert_eq!(rig.channel.abilities(&order.chat).delete_incoming, can);
        assert_eq!(rig.channel.delete_incoming(&order.chat, &order.id).await.is_ok(), can);
        assert_eq!(fake.is_deleted(0), can);
    }
    for_vendors!(check);
}

#[tokio::test]
async fn replies_and_presses_stay_in_their_thread() {
    async fn check<V: Vendor>() {
        let group = V::GROUP.unwrap();
        let said = UserMessage { thread: Some(7001), ..UserMessage::from("hi").in_group(group) };
        let (fake, mut rig, order) = ordered::<V>(said).await;
        assert_eq!((order.chat.id.as_str(), order.quoted.as_str()), (group, ""));
        rig.reply(&order, vec![Part::Text("Which?".into()), keys(&["1"])]).await.unwrap();
        let sent = fake.sent(group).remove(0);
        assert_eq!(sent.thread, Some(7001));
        fake.press(7, &sent, "1");
        assert_eq!(rig.hear().await.chat, order.chat);
    }
    for_vendors!(check: Telegram, Discord, Feishu);
}
