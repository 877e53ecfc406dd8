//! Scripts and routines, from the command line and from a chat.

use crate::harness::Tapline;
use serde_json::json;
use std::fs;
use tapline_testkit::{
    chat::FakeTelegram,
    model::{FakeModel, FakeReply},
};

const OWNER: i64 = 7;

#[tokio::test]
async fn a_script_s_exit_code_tells_how_it_went() {
    let tapline = Tapline::new();
    let file = tapline.home().join("script.txt");
    let in_utf16 =
        "\u{feff}#launch Clock\r\n#expect \"Alarm\"".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, code, said) in [
        (in_utf16, 0, "ran to its end"),
        (Vec::from("#launch Nothing"), 1, "line 1"),
        ("#home\n#tpa 1,1".into(), 2, "Line 2"),
        ("open Clock".into(), 2, "Line 1"),
        (b"#type \xc4\xe3\xba\xc3".into(), 2, "UTF-8"),
    ] {
        fs::write(&file, content).unwrap();
        let ended = tapline.run(&["script", file.to_str().unwrap()]).await.expect_code(code);
        assert!(ended.stdout.contains(said) || ended.stderr.contains(said), "{ended:?}");
    }
    tapline.run(&["script", "missing.txt"]).await.expect_code(2);
}

#[tokio::test]
async fn a_chat_runs_scripts_and_manages_routines_that_outlive_a_restart() {
    let model = FakeModel::start(|seen| match seen.turn {
        0 => FakeReply::call("open_app", json!({"name": "Clock"})),
        1 => FakeReply::tap(seen.element("06:30")),
        _ => FakeReply::call("finish", json!({"summary": "It is on.", "success": true, "reusable": "steps"})),
    });
    let telegram = FakeTelegram::start().await;
    let tapline =
        Tapline::with_config(&format!("{}{}owners = [{OWNER}]\n", model.config(), telegram.config()));
    tapline.run(&["do", "wake me for the gym"]).await.expect_code(0);
    fs::create_dir(tapline.data.join("scripts")).unwrap();
    fs::write(tapline.data.join("scripts/Morning.txt"), "#launch Notes\n#home").unwrap();
    let daemon = tapline.start().await;
    for (said, answer) in [
        ("Wake me for the gym, please", "Done by a routine"),
        ("/routines", "/forget NAME"),
        ("/routines gym", "state=on"),
        ("/forget gym", "Forgotten"),
        ("/routines", "No routines yet"),
        ("/run evening", "Morning"),
        ("/run morning", "ran to its end: 2 steps"),
        ("#back", "ran to its end: 1 step"),
    ] {
        telegram.say(OWNER, said);
        telegram.wait_text(OWNER, answer).await;
    }
    assert_eq!(model.requests().len(), 3);
    daemon.stop().await;
}

#[tokio::test]
async fn what_was_typed_before_a_restart_is_no_order_after_it() {
    let telegram = FakeTelegram::start().await;
    let tapline = Tapline::with_config(&format!("{}owners = [{OWNER}]\n", telegram.config()));
    tapline.run(&["do", "#launch Contacts\n#type open Clock"]).await.expect_code(0);
    let _daemon = tapline.start().await;
    telegram.say(OWNER, "open Clock");
    telegram.wait_text(OWNER, "I typed the same words").await;
}
