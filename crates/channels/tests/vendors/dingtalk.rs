use crate::rig::{Rig, text};
use serde_json::json;
use tapline_channels::ConnectionState;
use tapline_testkit::chat::{DingTalk, Fake};

#[tokio::test]
async fn a_dead_webhook_falls_back_to_the_robot_api() {
    let fake = Fake::<DingTalk>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(7, "hi");
    let heard = rig.hear().await;
    rig.reply(&heard, text("early")).await.unwrap();
    assert_eq!(fake.calls("batchSend"), 0);
    fake.expire_webhooks();
    rig.reply(&heard, text("late")).await.unwrap();
    assert_eq!((fake.sent(7).len(), fake.calls("batchSend")), (2, 1));
}

#[tokio::test]
async fn a_routine_disconnect_moves_to_a_new_link() {
    let fake = Fake::<DingTalk>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.send_frame(json!({"type": "SYSTEM", "headers": {"topic": "disconnect"}, "data": "{}"}));
    fake.wait_link(1).await;
    fake.say(7, "still here");
    assert_eq!(rig.hear().await.text, "still here");
}

#[tokio::test]
async fn the_same_staff_id_in_another_organisation_is_nobody() {
    let fake = Fake::<DingTalk>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say_modified(7, "", |message| message["senderCorpId"] = "other".into());
    fake.wait_text(7, "inside its organisation").await;
    fake.say(7, "mine");
    assert_eq!(rig.hear().await.text, "mine");
}

#[tokio::test]
async fn the_robot_goes_by_the_name_in_its_settings() {
    let fake = Fake::<DingTalk>::start().await;
    let mut rig = Rig::start(&format!("{}bot_name = ' 小助手 '", fake.config()));
    rig.state(|state| matches!(state, ConnectionState::Connected { account } if account == "小助手")).await;
}
