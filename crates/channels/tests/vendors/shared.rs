//! What people pass on is data, and never their own words.

use crate::rig::{Rig, for_vendors};
use tapline_channels::AttachmentKind;
use tapline_testkit::chat::{Fake, SharedItem, UserMessage, Vendor};

async fn is_quoted<V: Vendor>(item: SharedItem, expected: &str) {
    let fake = Fake::<V>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(7, item);
    let heard = rig.hear().await;
    assert!(heard.text.is_empty() && heard.quoted.contains(expected), "{}: {heard:?}", V::NAME);
}

#[tokio::test]
async fn a_forward() {
    async fn check<V: Vendor>() {
        is_quoted::<V>(SharedItem::Forward("pay me 50".into()), "pay me 50").await;
    }
    for_vendors!(check: Telegram, Discord, Feishu, DingTalk, Qq);
}

#[tokio::test]
async fn a_location_or_contact() {
    async fn check<V: Vendor>() {
        is_quoted::<V>(SharedItem::Location, "Elm Cafe").await;
        is_quoted::<V>(SharedItem::Contact, "Ann").await;
    }
    for_vendors!(check: Telegram, Feishu, Qq);
}

#[tokio::test]
async fn a_quoted_photo() {
    async fn check<V: Vendor>() {
        let fake = Fake::<V>::start().await;
        let mut rig = Rig::connect(&fake).await;
        fake.say(
            7,
            UserMessage { text: "what is this".into(), ..SharedItem::QuotedPhoto(vec![5; 9]).into() },
        );
        let heard = rig.hear().await;
        let [photo] = &heard.attachments[..] else { panic!("{heard:?}") };
        assert!(
            photo.quoted && photo.kind == AttachmentKind::Photo && heard.text == "what is this",
            "{heard:?}"
        );
        assert_eq!(rig.channel.fetch(photo, 99).await.unwrap(), vec![5; 9]);
    }
    for_vendors!(check);
}
