use crate::rig::{Rig, scan, text};
use serde_json::json;
use tapline_channels::{ConnectionState, ScanStep};
use tapline_testkit::chat::{Fake, Fault, Feishu, Vendor};

#[tokio::test]
async fn rich_text_keeps_its_links_pictures_and_other_peoples_names() {
    let fake = Fake::<Feishu>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say_modified(7, "", |payload| {
        let line = json!([
            {"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": "发给"}, {"tag": "at", "user_id": "@_user_10"},
            {"tag": "a", "text": "：这个", "href": "https://a.test"}, {"tag": "img", "image_key": "0"},
        ]);
        let message = &mut payload["event"]["message"];
        message["message_type"] = "post".into();
        message["content"] = json!({"zh_cn": {"title": "", "content": [line]}}).to_string().into();
        message["mentions"] = json!([
            {"key": "@_user_1", "id": {"open_id": "ou_bot"}, "name": "Tapline"},
            {"key": "@_user_10", "id": {"open_id": "ou_ann"}, "name": "小安@_user_1"},
        ]);
    });
    let heard = rig.hear().await;
    assert_eq!(
        (heard.text.as_str(), heard.attachments.len()),
        ("发给@小安@_user_1：这个 (https://a.test)", 1)
    );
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

#[tokio::test]
async fn a_scan_that_gives_half_of_the_credentials_fails() {
    for answer in [r#"{"client_secret": "secret"}"#, r#"{"client_id": "cli_1", "client_secret": ""}"#] {
        let fake = Fake::<Feishu>::start().await;
        let mut scan = scan(&fake).await;
        fake.inject_fault("registration", Fault::Json(answer));
        assert!(scan.poll(None).await.is_err(), "{answer}");
    }
}

#[tokio::test]
async fn what_an_owner_quotes_is_fetched_and_a_stranger_spends_no_call() {
    let fake = Fake::<Feishu>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(8, "12 Elm Street");
    let first = rig.hear().await;
    let card = rig.reply(&first, text("Which one")).await.unwrap();
    for (user, parent, quoted) in [
        (7, first.id.as_str(), "12 Elm Street"),
        (7, &card, "Which one"),
        (7, "om_recalled", "(a quoted message that could not be read)"),
        (666, &first.id, ""),
    ] {
        fake.say_modified(user, "go there", |payload| {
            payload["event"]["message"]["parent_id"] = parent.into()
        });
        let heard = rig.hear().await;
        assert_eq!((heard.text.as_str(), heard.quoted.as_str()), ("go there", quoted));
    }
    assert_eq!(fake.calls("GET /open-apis/im"), 3);
}

#[tokio::test]
async fn a_lark_app_is_found_at_lark() {
    let fake = Fake::<Feishu>::start().await;
    fake.move_to_lark();
    let mut rig = Rig::start(&fake.config().replace(fake.url(), &format!("{}/feishu.cn", fake.url())));
    fake.say(7, "hi");
    let heard = rig.hear().await;
    rig.reply(&heard, text("hello")).await.unwrap();
    assert_eq!(fake.calls("POST /larksuite.com/open-apis/im/v1/messages"), 1);
}

#[tokio::test]
async fn an_app_that_is_published_while_connected_learns_its_name() {
    let fake = Fake::<Feishu>::start().await;
    fake.publish(false);
    let mut rig = Rig::connect(&fake).await;
    rig.state(|state| matches!(state, ConnectionState::Connected { account } if account.starts_with("cli_")))
        .await;
    fake.publish(true);
    fake.say(7, "hi");
    rig.state(|state| matches!(state, ConnectionState::Connected { account } if account == "Tapline")).await;
}

#[tokio::test]
async fn a_spent_monthly_quota_shows_as_the_links_state() {
    let fake = Fake::<Feishu>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(7, "hi");
    let heard = rig.hear().await;
    fake.inject_fault("/im/", Fault::Json(r#"{"code":99991403}"#));
    assert!(rig.reply(&heard, text("hello")).await.is_err());
    rig.state(|state| matches!(state, ConnectionState::Retrying { why } if why.en.contains("for the month")))
        .await;
}
