//! Pictures, files and voice, both ways.

use super::{OWNER, connect, exchange, outages::Skipping, owned, stop_without_leaks};
use crate::harness::Tapline;
use serde_json::json;
use tapline_testkit::{
    chat::{Fake, FakeTelegram, Media, Sent, UserMessage, Vendor},
    model::{FakeModel, FakeReply},
    speech::FakeSpeech,
};

const REPORT: &str = "Download/报告 1.pdf";

fn report() -> Media {
    Media::File("报告 1.pdf".into(), (0..70_000u32).map(|at| (at % 251) as u8).collect())
}

fn send_report() -> FakeReply {
    FakeReply::call("send_file", json!({"path": REPORT}))
}

pub async fn a_screenshot_and_a_file_arrive<V: Vendor>() {
    let (fake, model) =
        (Fake::<V>::start().await, FakeModel::scripted([send_report(), FakeReply::finish("Sent")]));
    let daemon = Skipping::start(&owned(&fake, &model));
    daemon.phone.put_file(REPORT, report().bytes().to_vec()).unwrap();
    daemon.reach(&fake).await;
    exchange(&fake, "send me the report", "Sent").await;
    fake.wait_for(OWNER, "the report", |sent| sent.media == Some(report())).await;
    fake.say(OWNER, "screenshot");
    let screenshot = fake.wait_for(OWNER, "a screenshot", Sent::is_photo).await;
    assert!(screenshot.media.unwrap().bytes().starts_with(b"\xff\xd8"));
}

pub async fn photos_reach_the_model_files_the_phone_and_voice_becomes_words<V: Vendor>() {
    let model = FakeModel::scripted([FakeReply::finish("A cat"), send_report(), FakeReply::finish("Sent")]);
    let (fake, speech) = (Fake::<V>::start().await, FakeSpeech::hearing("open Clock").await);
    let tapline = Tapline::with_config(&(speech.config() + &owned(&fake, &model)));
    let daemon = connect(&tapline, &fake).await;

    let photo = b"\xff\xd8 a photo".to_vec();
    exchange(
        &fake,
        UserMessage { text: "what is this".into(), ..Media::Photo(photo.clone()).into() },
        "A cat",
    )
    .await;
    assert!(model.requests()[0].newest_images.contains(&photo));

    exchange(&fake, report(), "Download/报告 1").await;
    fake.say(OWNER, "send it back");
    fake.wait_for(OWNER, "the report", |sent| sent.media == Some(report())).await;
    let last = fake.wait_text(OWNER, "Sent").await.id;

    let heard = exchange(&fake, Media::Voice(b"OggS".into(), "open Clock".into()), "I heard").await;
    assert!(heard.text.ends_with("open Clock"), "{heard:?}");
    fake.wait_for(OWNER, "its result", |sent| sent.id > last && sent.text.contains("\nDone · 1 step")).await;
    let vendor_transcribes = ["dingtalk", "qq", "wechat"].contains(&V::NAME);
    assert_eq!(speech.recordings(), Vec::from_iter((!vendor_transcribes).then(|| b"OggS".to_vec())));
    stop_without_leaks(daemon, &fake).await;
}

#[tokio::test]
async fn a_voice_note_that_cannot_be_heard_is_answered_with_the_reason() {
    let (fake, model, speech) =
        (FakeTelegram::start().await, FakeModel::scripted([]), FakeSpeech::hearing("").await);
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let daemon = connect(&tapline, &fake).await;
    let note = Media::Voice(b"OggS".into(), String::new());
    exchange(&fake, note.clone(), "[speech] base_url").await;
    tapline.write_config(&(speech.config() + &owned(&fake, &model)));
    daemon.signal("HUP").await;
    daemon.logs("config reloaded").await;
    exchange(&fake, note, "no words").await;
}
