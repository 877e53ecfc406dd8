use crate::rig::{Rig, scan, text};
use serde_json::json;
use tapline_base::{File, Part};
use tapline_channels::{ChannelError, ConnectionState, Outgoing, ScanStep};
use tapline_testkit::chat::{Fake, Media, Qq, UserMessage, Vendor};

#[tokio::test]
async fn refusals_lead_to_plainer_text_until_the_replies_are_spent() {
    let fake = Fake::<Qq>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say_modified(7, "from nobody", |event| event["d"]["author"] = json!(null));
    fake.say(7, "hi<faceType=1,faceId=\"14\",ext=\"e30=\">");
    let heard = rig.hear().await;
    assert_eq!(heard.text, "hi");
    fake.refuse_markdown();
    for said in ["see example.com/a, 1.5", "two", "three", "four"] {
        rig.reply(&heard, text(said)).await.unwrap();
    }
    assert!(matches!(rig.reply(&heard, text("five")).await, Err(ChannelError::UntilOwnerWrites(_))));
    let parts = text("one again, after a timeout");
    rig.channel
        .send(Outgoing { anchor: &heard.anchor, ..crate::rig::piece(&heard.chat, &parts) })
        .await
        .unwrap();
    let shown: Vec<_> = fake.sent(7).into_iter().map(|sent| sent.text).collect();
    assert_eq!(shown, ["see example.com/a, 1.5", "two", "three", "four"]);
}

#[tokio::test]
async fn a_large_file_goes_in_parts_and_a_very_long_reply_as_a_file() {
    let fake = Fake::<Qq>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(7, "hi");
    let (heard, content) =
        (rig.hear().await, (0..5_300_000u32).map(|at| (at % 251) as u8).collect::<Vec<_>>());
    let (file, long) =
        (File { name: "报告.pdf".into(), content: content.clone().into() }, "word ".repeat(3000) + "end");
    rig.reply(&heard, vec![Part::Markdown(long.clone()), Part::File(file)]).await.unwrap();
    let media: Vec<_> = fake.sent(7).into_iter().map(|sent| sent.media).collect();
    assert_eq!(
        media,
        [
            None,
            Some(Media::File("whole-reply.txt".into(), long.into())),
            Some(Media::File("报告.pdf".into(), content))
        ]
    );
}

#[tokio::test]
async fn the_half_hourly_drop_resumes_even_with_a_dead_token() {
    let fake = Fake::<Qq>::start().await;
    let mut rig = Rig::connect(&fake).await;
    rig.state(|state| matches!(state, ConnectionState::Connected { .. })).await;
    fake.expire_token();
    fake.close_socket(4009);
    rig.state(|state| matches!(state, ConnectionState::Retrying { .. })).await;
    fake.say(7, "meanwhile");
    assert_eq!((rig.hear().await.text.as_str(), fake.calls("IDENTIFY")), ("meanwhile", 1));
}

#[tokio::test]
async fn scanning_gives_the_bot_and_its_owner() {
    let fake = Fake::<Qq>::start().await;
    let mut scan = scan(&fake).await;
    fake.scan(7);
    let Ok(ScanStep::Done(saved)) = scan.poll(None).await else { panic!("not done") };
    assert_eq!(json!(saved.settings), json!({"app_id": "102000001", "app_secret": Qq::SECRET}));
    assert_eq!(saved.owner.as_deref(), Some("7"));
}

#[tokio::test]
async fn a_mention_counts_in_a_group_that_passes_on_every_message() {
    let fake = Fake::<Qq>::start().await;
    let mut rig = Rig::connect(&fake).await;
    for (words, is_you) in [("<@ANN> for Ann", false), ("<@BOT> for the bot", true)] {
        fake.say_modified(
            7,
            UserMessage { group: Some(("GROUP1".into(), false)), ..words.into() },
            |event| {
                event["d"]["mentions"] = json!([{"id": &words[2..5], "is_you": is_you}]);
            },
        );
    }
    assert_eq!(rig.hear().await.text, "for the bot");
}

#[tokio::test]
async fn failures_that_qq_calls_passing_are_retried() {
    let fake = Fake::<Qq>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(7, "hi");
    let heard = rig.hear().await;
    for code in [50_055_002, 40_054_006, 40_034_004, 850_027] {
        fake.fail_next(code);
        assert!(matches!(rig.reply(&heard, text("a")).await, Err(ChannelError::Transient { .. })), "{code}");
    }
}

#[tokio::test]
async fn a_link_that_cannot_be_sent_unchanged_goes_in_a_file() {
    let fake = Fake::<Qq>::start().await;
    let mut rig = Rig::connect(&fake).await;
    fake.say(7, "hi");
    fake.refuse_hidden_links();
    let heard = rig.hear().await;
    rig.reply(&heard, text("see example.com")).await.unwrap();
    assert_eq!(fake.sent(7)[0].media, Some(Media::File("reply.txt".into(), b"see example.com".into())));
}

#[tokio::test]
async fn the_gateways_address_is_kept_and_its_limit_waited_out() {
    let fake = Fake::<Qq>::start().await;
    let rig = Rig::connect(&fake).await;
    fake.send_frame(json!({"op": 9, "d": false}));
    fake.wait_link(1).await;
    rig.channel.check().await.unwrap();
    assert_eq!(fake.calls("GET /gateway"), 1);

    let _second = Rig::start(&fake.config());
    fake.wait_link(2).await;
    let mut third = Rig::start(&fake.config());
    third
        .state(|state| matches!(state, ConnectionState::Retrying { why } if why.en.contains("slow down")))
        .await;
}
