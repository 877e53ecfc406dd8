use crate::rig::{Rig, text};
use serde_json::json;
use tapline_channels::ConnectionState;
use tapline_testkit::chat::{Discord, Fake};

#[tokio::test]
async fn a_dropped_link_resumes_and_an_ended_session_reads_history() {
    let fake = Fake::<Discord>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(7, "one");
    let first = rig.hear().await;
    rig.reply(&first, text("ok")).await.unwrap();

    fake.send_frame(json!({"op": 7}));
    rig.state(|state| matches!(state, ConnectionState::Retrying { .. })).await;
    fake.say(7, "two");
    assert_eq!((rig.hear().await.text.as_str(), fake.calls("IDENTIFY")), ("two", 1));

    rig.state(|state| matches!(state, ConnectionState::Connected { .. })).await;
    fake.send_frame(json!({"op": 9, "d": false}));
    rig.state(|state| matches!(state, ConnectionState::Retrying { .. })).await;
    fake.say(7, "three");
    assert_eq!((rig.hear().await.text.as_str(), fake.calls("IDENTIFY")), ("three", 2));
}

#[tokio::test]
async fn a_resent_piece_shows_once() {
    let fake = Fake::<Discord>::start().await;
    let rig = Rig::connect(&fake).await;
    let chat = tapline_channels::Chat::direct("7");
    for _ in 0..2 {
        rig.channel.send(crate::rig::piece(&chat, &text("once"))).await.unwrap();
    }
    assert_eq!(fake.sent(7).len(), 1);
}

#[tokio::test]
async fn a_refused_intent_stops_the_channel() {
    let fake = Fake::<Discord>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.close_socket(4014);
    rig.state(|state| matches!(state, ConnectionState::Stopped { why } if why.en.contains("intents"))).await;
}

#[tokio::test]
async fn the_owners_history_is_read_past_its_first_page_and_nobody_elses() {
    let fake = Fake::<Discord>::start().await;
    fake.say(666, "a stranger's");
    for number in 0..120 {
        fake.say(7, number.to_string());
    }
    let mut rig = Rig::connect(&fake).await;
    for number in 0..120 {
        assert_eq!(rig.hear().await.text, number.to_string());
    }
    assert_eq!(fake.calls("GET /api/v10/channels"), 2);
}
