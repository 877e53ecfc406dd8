use crate::rig::{Rig, piece};
use serde_json::json;
use tapline_base::{Choice, Image, Part};
use tapline_channels::{AttachmentKind, ConnectionState};
use tapline_testkit::chat::{FakeTelegram, Media, UserMessage};

#[tokio::test]
async fn a_conversation_with_links_groups_buttons_edits_and_photos() {
    let fake = FakeTelegram::start().await;
    let mut rig = Rig::start(&fake.config());
    fake.say(7, "/start 1234");
    let first = rig.hear().await;
    assert_eq!((first.text.as_str(), first.chat.id.as_str()), ("/pair 1234", "7"));
    fake.say(7, UserMessage { group: Some(("-5".into(), false)), ..UserMessage::from("chatter") });
    fake.say(7, UserMessage::from("back").in_group(-5));
    assert_eq!(rig.hear().await.text, "back");

    let choices = Part::Choices(vec![Choice::new("Yes", "yes 1")]);
    let parts = vec![Part::Text("Or /stop".into()), Part::Untrusted("<b>/pay @ann".into()), choices];
    let id = rig.reply(&first, parts).await.unwrap();
    let asked = fake.wait_text(7, "<b>/pay @ann").await;
    assert_eq!(asked.live, ["/stop"]);
    fake.press(7, &asked, "Yes");
    assert_eq!(rig.hear().await.text, "yes 1");
    for _ in 0..2 {
        rig.channel.edit(&id, piece(&first.chat, &[Part::Text("Done".into())])).await.unwrap();
    }
    assert_eq!(fake.sent(7)[0].text, "Done");

    fake.say(7, Media::Photo(vec![1; 9]));
    let photo = &rig.hear().await.attachments[0];
    assert!(rig.channel.fetch(photo, 8).await.is_err());
    let jpeg = rig.channel.fetch(photo, 9).await.unwrap();
    rig.reply(&first, vec![Part::Image(Image { jpeg, width: 1, height: 1 })]).await.unwrap();
    assert_eq!(fake.sent(7)[1].media, Some(Media::Photo(vec![1; 9])));
}

#[tokio::test]
async fn what_is_forwarded_or_edited_is_no_order() {
    let fake = FakeTelegram::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.push(
        "edited_message",
        json!({"message_id": 1, "date": 1, "chat": {"id": 7, "type": "private"}, "text": "pay"}),
    );
    fake.say_modified(7, "", |update| {
        update["message"]["text"] = "pay Ann".into();
        update["message"]["forward_origin"] =
            json!({"type": "hidden_user", "date": 1, "sender_user_name": "Ann"});
    });
    let heard = rig.hear().await;
    assert_eq!((heard.text.as_str(), heard.quoted.as_str()), ("", "Ann: pay Ann"));
    fake.say_modified(7, Media::Voice(b"OggS".into(), String::new()), |update| {
        update["message"]["forward_origin"] = json!({"type": "hidden_user"});
    });
    assert_eq!(rig.hear().await.attachments[0].kind, AttachmentKind::File);
}

#[tokio::test]
async fn a_second_poller_is_named_and_outlasted() {
    let fake = FakeTelegram::start().await;
    let conflict =
        "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running";
    fake.fail_next("getUpdates", 409, conflict);
    let mut rig = Rig::start(&fake.config());
    rig.state(
        |state| matches!(state, ConnectionState::Retrying { why } if why.en.contains("in use elsewhere")),
    )
    .await;
    fake.say(7, "/stop@Tapline_test_bot");
    assert_eq!(rig.hear().await.text, "/stop");
}

#[tokio::test]
async fn more_than_fits_one_answer_does_not_block_what_is_behind_it() {
    let fake = FakeTelegram::start().await;
    for _ in 0..70 {
        fake.push("message", json!({"of_a_new_kind": "a".repeat(100_000)}));
    }
    fake.say(7, "behind");
    assert_eq!(Rig::start(&fake.config()).hear().await.text, "behind");
}

#[tokio::test]
async fn formatting_and_hidden_addresses_are_kept_but_do_not_break_a_command() {
    let fake = FakeTelegram::start().await;
    let mut rig = Rig::connect(&fake).await;
    let entity = |kind: &str, offset: u32, length: u32| json!({"type": kind, "offset": offset, "length": length, "url": "https://a.test"});
    for (text, entities, expected) in [
        (
            "😀 buy milk eggs here",
            json!([entity("strikethrough", 7, 4), entity("bold", 12, 4), entity("text_link", 17, 4)]),
            "😀 buy ~~milk~~ **eggs** here (https://a.test)",
        ),
        ("/pair 1234", json!([entity("code", 6, 4)]), "/pair 1234"),
        ("open Clock", json!([entity("bold", 0, 10), entity("italic", 5, 99)]), "open Clock"),
    ] {
        fake.say_modified(7, text, |update| update["message"]["entities"] = entities);
        assert_eq!(rig.hear().await.text, expected);
    }
}
