use crate::rig::{Rig, scan, text};
use serde_json::json;
use tapline_channels::ScanStep;
use tapline_testkit::chat::{Fake, Feishu, Vendor};

#[tokio::test]
async fn rich_text_keeps_its_links_pictures_and_other_peoples_names() {
    let fake = Fake::<Feishu>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say_reshaped(7, |payload| {
        let line = json!([
            {"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": "发给"}, {"tag": "at", "user_id": "@_user_10"},
            {"tag": "a", "text": "：这个", "href": "https://a.test"}, {"tag": "img", "image_key": "0"},
        ]);
        let message = &mut payload["event"]["message"];
        message["message_type"] = "post".into();
        message["content"] = json!({"zh_cn": {"title": "", "content": [line]}}).to_string().into();
        message["mentions"] = json!([
            {"key": "@_user_1", "id": {"open_id": "ou_bot"}, "name": "Tapline"},
            {"key": "@_user_10", "id": {"open_id": "ou_ann"}, "name": "小安"},
        ]);
    });
    let heard = rig.hear().await;
    assert_eq!((heard.text.as_str(), heard.attachments.len()), ("发给@小安：这个 (https://a.test)", 1));
    fake.wait_taken().await;

    fake.refuse_cards();
    rig.reply(&heard, text("好了")).await.unwrap();
    assert_eq!((fake.sent(7)[0].text.as_str(), fake.calls("bot/v3/info")), ("好了", 1));
}

#[tokio::test]
async fn scanning_gives_the_app_and_its_owner() {
    let fake = Fake::<Feishu>::start().await;
    let mut scan = scan(&fake).await;
    assert!(matches!(scan.poll(None).await, Ok(ScanStep::Waiting)));
    fake.scan(7);
    let Ok(ScanStep::Done(saved)) = scan.poll(None).await else { panic!("not done") };
    assert_eq!(
        json!(saved.settings),
        json!({"app_id": "cli_0123456789abcdef", "app_secret": Feishu::SECRET, "lark": false})
    );
    assert_eq!(saved.owner.as_deref(), Some("7"));
}
