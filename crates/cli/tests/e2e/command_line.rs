use crate::harness::{Process, Tapline};
use serde_json::{Value, json};
use std::{os::unix::fs::PermissionsExt, process::Stdio};
use tapline_testkit::model::{FakeModel, FakeReply};

#[tokio::test]
async fn with_no_config_and_no_command_a_typed_order_is_done() {
    let tapline = Tapline::new();
    let mut command = tapline.command(&[]);
    command.stdin(Stdio::piped());
    let mut daemon = Process::spawn(command).ready().await;
    daemon.type_line("open Settings").await;
    daemon.prints("Done · 1 step").await;
    daemon.type_line("/screenshot").await;
    assert!(std::fs::read(daemon.prints("Saved: ").await).unwrap().starts_with(&[0xff, 0xd8]));
    daemon.stop().await;
}

#[tokio::test]
async fn do_works_alone_and_its_exit_code_tells_how_it_went() {
    let tapline = Tapline::new();
    let done = tapline.run(&["do", "open Settings", "--phone", "sim"]).await.expect_code(0);
    assert!(done.stdout.contains("Settings") && done.stderr.contains("Done · 1 step"), "{done:?}");
    assert!(tapline.run(&["screen"]).await.expect_code(0).stdout.contains("Display"));
    assert!(
        tapline
            .run(&["do", "open Settings and turn on Wi-Fi"])
            .await
            .expect_code(1)
            .stdout
            .contains("[model]")
    );
    assert!(tapline.run(&["doctor"]).await.expect_code(0).stdout.contains("✓ Phone"));
    tapline.run(&["pair"]).await.expect_code(1);
    for wrong in
        [&["do"][..], &["do", " "], &["--phone", "nokia"], &["do", "home", "--config", "missing.toml"]]
    {
        tapline.run(wrong).await.expect_code(2);
    }
    tapline.write_config("[model]\nnmae = 'x'");
    for command in [&["do", "home"][..], &["run"], &["doctor"]] {
        let why = tapline.run(command).await.expect_code(2).stderr;
        assert!(why.contains("channels.toml, line 2") && why.contains("`name`"), "{why}");
    }
}

#[tokio::test]
async fn commands_use_the_daemon_that_holds_the_folder_however_long_its_path() {
    let model = FakeModel::scripted([FakeReply::finish("From the daemon."), FakeReply::hang()]);
    let mut tapline = Tapline::with_config(&model.config());
    if cfg!(target_os = "linux") {
        tapline.data = tapline.home().join("long".repeat(50));
    }
    let daemon = tapline.start().await;
    assert_eq!(
        std::fs::metadata(tapline.data.join("daemon.sock")).unwrap().permissions().mode() & 0o777,
        0o600
    );
    tapline.write_config("");
    assert_eq!(
        tapline.run(&["do", "say something"]).await.expect_code(0).stdout,
        "From the daemon.\nI changed nothing on the phone.\n"
    );
    assert!(tapline.run(&["run"]).await.expect_code(2).stderr.contains("Another Tapline"));

    let hung = Process::spawn(tapline.command(&["do", "think for ever"]));
    model.wait_for(2).await;
    hung.kill().await;
    daemon.logs("task ended: Stopped").await;
    daemon.kill().await;
    tapline.run(&["do", "home"]).await.expect_code(0);
}

#[tokio::test]
async fn with_no_terminal_a_question_ends_the_task_at_once() {
    let model = FakeModel::scripted([FakeReply::call("ask_user", json!({"question": "Which \x1b[2Jone?"}))]);
    let ended = Tapline::with_config(&model.config()).run(&["do", "pick one"]).await.expect_code(1);
    assert!(
        ended.stderr.contains("Which \\u{1b}[2Jone?") && ended.stderr.contains("no terminal"),
        "{ended:?}"
    );
}

#[tokio::test]
async fn screen_shows_a_dump_as_text_or_json_and_touches_no_folder() {
    let tapline = Tapline::new();
    let dump = r#"<hierarchy rotation="0"><node package="a.b" bounds="[0,0][1080,2400]">
        <node class="android.widget.Button" text="Send" clickable="true" enabled="true" bounds="[10,20][300,120]"/>
        </node></hierarchy>"#;
    std::fs::write(tapline.home().join("dump.xml"), dump).unwrap();
    let text = tapline.run(&["screen", "--from", "dump.xml"]).await.expect_code(0).stdout;
    let json = tapline.run(&["screen", "--json", "--from", "dump.xml"]).await.expect_code(0).stdout;
    let json: Value = serde_json::from_str(&json).unwrap();
    assert!(text.lines().any(|line| line.starts_with('1') && line.contains("Send")), "{text}");
    assert_eq!(json["text"].as_str().unwrap().trim_end(), text.trim_end());
    assert_eq!(json["elements"][0]["bounds"], json!([10, 20, 300, 120]));
    assert!(tapline.run(&["screen", "--from", "none.xml"]).await.expect_code(2).stderr.contains("none.xml"));
    assert!(!tapline.data.exists());
}

#[test]
fn the_example_config_holds_the_defaults() {
    let example = include_str!("../../../../channels.toml.example");
    let settings = tapline_config::Source::default().parse(example, &tapline_base::Desktop);
    assert_eq!(settings, Ok(tapline_daemon::Settings::default()));
}

#[tokio::test]
async fn do_says_where_a_schedule_can_be_set() {
    let ended = Tapline::new().run(&["do", "Every weekday at 8:55, clock in"]).await.expect_code(1);
    assert!(ended.stdout.contains("in a chat or the console"), "{}", ended.stdout);
}
