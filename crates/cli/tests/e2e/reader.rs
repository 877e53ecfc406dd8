//! The text reader, as its owner meets it. `.ci/run reader` runs `with_weights`.

use crate::harness::Tapline;
use serde_json::{Value, json};
use std::fs;
use tapline_base::Clock;
use tapline_phone::Phone;
use tapline_sim::SimPhone;
use tapline_testkit::{chat::FakeTelegram, hub::FakeHub};

const OWNER: i64 = 7;

/// A page of the simulated phone, as a JPEG file.
async fn screenshot_of(page: &str) -> Vec<u8> {
    let phone = SimPhone::new(Clock::system()).instant();
    assert!(phone.show(page));
    let screen = tapline_screen::Screen::new(phone.tree().await.unwrap());
    let picture = phone.screenshot().await.unwrap();
    tapline_screen::render_screenshot(&picture, &screen, tapline_screen::Marks::None, &[])
        .unwrap()
        .jpeg
        .into()
}

#[tokio::test]
async fn a_picture_that_cannot_be_read_says_why() {
    let tapline = Tapline::new();
    let picture = screenshot_of("market.main").await;
    for (content, said) in [(&picture[..], "tapline reader"), (&picture[..40], "not a whole PNG or JPEG")] {
        fs::write(tapline.home().join("shot.jpg"), content).unwrap();
        let ended = tapline.run(&["screen", "--from", "shot.jpg"]).await.expect_code(2);
        assert!(ended.stderr.contains(said), "{ended:?}");
    }
}

#[tokio::test]
async fn the_reader_is_offered_at_first_need_and_a_failed_download_is_told() {
    let (hub, telegram) = (FakeHub::start().await, FakeTelegram::start().await);
    let config = format!("[reader]\nhub_url = \"{}\"\n{}owners = [{OWNER}]\n", hub.url(), telegram.config());
    let tapline = Tapline::with_config(&config);
    let _daemon = tapline.start().await;
    telegram.say(OWNER, "open 微信");
    telegram.wait_text(OWNER, "Send /reader").await;
    telegram.say(OWNER, "/reader");
    telegram.wait_text(OWNER, "404").await;
}

mod with_weights {
    use super::*;
    use std::path::Path;
    use tapline_testkit::{
        hub::real_weights,
        model::{FakeModel, FakeReply},
    };

    #[tokio::test]
    #[ignore = "needs the reader's weights"]
    async fn once_downloaded_it_reads_a_picture_and_a_recording() {
        let hub = FakeHub::start().await;
        for file in tapline_ocr::WEIGHTS {
            let content = fs::read(Path::new(&real_weights()).join(file.name)).unwrap();
            hub.put(&format!("{}/{}", file.folder, file.name), content);
        }
        let tapline = Tapline::with_config(&format!("[reader]\nhub_url = \"{}\"\n", hub.url()));
        let fetched = tapline.run(&["reader"]).await.expect_code(0);
        assert!(fetched.stderr.contains("100%") && fetched.stdout.contains("ready"), "{fetched:?}");

        let recording = tapline.home().join("recording");
        fs::create_dir(&recording).unwrap();
        fs::write(recording.join("1.jpg"), screenshot_of("market.main").await).unwrap();
        fs::write(recording.join("2.JPG"), screenshot_of("market.cart").await).unwrap();
        let shown = tapline.run(&["screen", "--from", "recording/1.jpg", "--json"]).await.expect_code(0);
        let shown: Value = serde_json::from_str(&shown.stdout).unwrap();
        let tab = shown["elements"]
            .as_array()
            .unwrap()
            .iter()
            .find(|element| element["texts"] == json!(["购物车"]));
        assert!(tab.unwrap_or_else(|| panic!("{shown}"))["bounds"][1].as_i64().unwrap() > 1000, "{shown}");

        let script = "#tap \"购物车\"\n#expect \"我的购物车\"";
        tapline.run(&["--phone", "recorded:recording", "do", script]).await.expect_code(0);
    }

    #[tokio::test]
    #[ignore = "needs the reader's weights"]
    async fn a_text_only_model_sends_a_message_in_a_messenger_with_no_tree_and_then_a_routine_does() {
        let model = FakeModel::start(|seen| match seen.turn {
            0 => FakeReply::call("open_app", json!({"name": "微信"})),
            1 => FakeReply::tap(seen.element("王小明")),
            2 => FakeReply::call(
                "input_text",
                json!({"element": seen.element("输入消息"), "text": "我六点到"}),
            ),
            3 => FakeReply::tap(seen.element("发送")),
            _ => FakeReply::call(
                "finish",
                json!({"summary": "已经告诉他了。", "success": true, "reusable": "steps"}),
            ),
        });
        let telegram = FakeTelegram::start().await;
        let tapline = Tapline::with_config(&format!(
            "[reader]\nfolder = {:?}\n{}vision = \"never\"\n{}owners = [{OWNER}]\n",
            real_weights(),
            model.config(),
            telegram.config()
        ));
        let daemon = tapline.start().await;
        let mut calls = Vec::new();
        let repeats = ["作业交了", "好", "明天见"].map(|text| ("王小明", text, "已按例程完成"));
        for (to, text, answer) in [("王小明", "我六点到", "已经告诉他了")].into_iter().chain(repeats)
        {
            telegram.say(OWNER, format!("在微信上告诉{to}“{text}”").as_str());
            let question = telegram.wait_text(OWNER, &format!("内容：{text}")).await;
            assert!(question.text.contains(&format!("对方：{to}")), "{}", question.text);
            telegram.press(OWNER, &question, &question.buttons[0].label);
            telegram.wait_text(OWNER, answer).await;
            calls.push(model.requests().len() + model.opinions().len());
            tapline.run(&["do", "#back\n#back"]).await.expect_code(0);
        }
        assert_eq!(calls, [calls[0]; 4], "a repeat needs no model, however the chat grows");
        assert!(
            model.requests().iter().all(|seen| !seen.mentions("手电筒，还有")),
            "the bot's conversation was seen"
        );
        tapline.run(&["do", "#launch 微信\n#tap \"王小明\"\n#expect \"作业交了\""]).await.expect_code(0);
        daemon.stop().await;
    }
}
