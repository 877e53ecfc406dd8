use crate::rig::{Rig, scan, text};
use serde_json::json;
use tapline_channels::{ChannelError, ScanStep};
use tapline_testkit::chat::{Fake, Vendor, WeChat};

#[tokio::test]
async fn a_repeat_under_a_new_id_is_dropped_but_saying_it_twice_is_not() {
    let fake = Fake::<WeChat>::start().await;
    let mut rig = Rig::connect(&fake).await;
    for time in [1_000, 1_000, 2_000] {
        fake.say_modified(7, "", |message| message["create_time_ms"] = time.into());
    }
    let ids = [rig.hear().await.id, rig.hear().await.id];
    assert_eq!(ids, [u64::MAX, u64::MAX - 2].map(|id| id.to_string()));
}

#[tokio::test]
async fn a_refusal_inside_http_200_is_tried_once_more_and_then_held() {
    let fake = Fake::<WeChat>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(7, "hi");
    let heard = rig.hear().await;
    fake.throttle_next();
    assert!(matches!(
        rig.reply(&heard, text("a")).await,
        Err(ChannelError::Transient { after: Some(_), .. })
    ));
    fake.throttle_next();
    assert!(matches!(rig.reply(&heard, text("a")).await, Err(ChannelError::UntilOwnerWrites(_))));
}

#[tokio::test]
async fn scanning_asks_for_digits_until_they_are_right() {
    let fake = Fake::<WeChat>::start().await;
    let mut scan = scan(&fake).await;
    fake.scan(7);
    for digits in [None, Some("1234")] {
        assert!(matches!(scan.poll(digits).await, Ok(ScanStep::NeedsDigits)));
    }
    let Ok(ScanStep::Done(saved)) = scan.poll(Some(" ４７ １１")).await else { panic!("not done") };
    assert_eq!(json!(saved.settings), json!({"token": WeChat::SECRET, "api_url": fake.url()}));
    assert_eq!(saved.owner.as_deref(), Some("7"));
}

#[tokio::test]
async fn a_quote_by_id_alone_is_found_or_said_to_be_unreadable() {
    let fake = Fake::<WeChat>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(7, "12 Elm Street");
    let first = rig.hear().await;
    let ours = rig.reply(&first, text("Which one")).await.unwrap();
    for (id, quoted) in [
        (first.id.as_str(), "12 Elm Street"),
        (&ours, "Which one"),
        ("99", "(a quoted message that could not be read)"),
    ] {
        let quote = json!({"svr_id": id.parse::<u64>().unwrap()});
        fake.say_modified(7, format!("go to {id}"), |message| message["item_list"][0]["ref_msg"] = quote);
        assert_eq!(rig.hear().await.quoted, quoted);
    }
}
