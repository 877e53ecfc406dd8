//! From a Telegram message to its answer.

use crate::harness::Tapline;
use std::path::Path;
use tapline_testkit::{
    chat::FakeTelegram,
    model::{FakeModel, FakeReply, Gate},
};

const OWNER: i64 = 7;
const STRANGER: i64 = 666;

fn owned(model: &FakeModel, telegram: &FakeTelegram) -> String {
    format!("{}{}owners = [{OWNER}]\n", model.config(), telegram.config())
}

#[tokio::test]
async fn an_owner_pairs_and_texts_a_task_and_a_stranger_does_nothing() {
    let model = FakeModel::start(|seen| match seen.turn {
        0 => FakeReply::tap(seen.element("Settings")),
        1 => FakeReply::tap(seen.element("Display")),
        _ => FakeReply::finish(&format!("Dark theme is number {}.", seen.element("Dark theme"))),
    });
    let telegram = FakeTelegram::start().await;
    let tapline = Tapline::with_config(&(model.config() + &telegram.config()));
    let daemon = tapline.start().await;
    let code = daemon.prints("/pair ").await;

    telegram.say(OWNER, "open Clock");
    telegram.wait_text(OWNER, "no owner yet").await;
    telegram.say(OWNER, format!("/pair {code}"));
    telegram.wait_text(OWNER, "Paired").await;
    telegram.say(STRANGER, "find where dark theme is");
    telegram.say(OWNER, "find the dark theme setting");
    let result = telegram.wait_text(OWNER, "Dark theme is number").await;
    assert!(result.text.contains("Done · 2 steps"), "{result:?}");
    assert!(tapline.run(&["screen"]).await.stdout.contains("Dark theme"));
    assert!(telegram.sent(STRANGER).is_empty());
    assert_eq!(model.requests().len(), 3);
    daemon.stop().await;

    let _daemon = tapline.start().await;
    let fresh = tapline.run(&["pair"]).await.expect_code(0).stdout;
    telegram.say(8, &fresh[fresh.find("/pair").unwrap()..]);
    telegram.wait_text(OWNER, "new owner").await;
}

#[tokio::test]
async fn stop_ends_a_hung_model_call() {
    let (model, telegram) = (FakeModel::scripted([FakeReply::hang()]), FakeTelegram::start().await);
    let tapline = Tapline::with_config(&owned(&model, &telegram));
    let _daemon = tapline.start().await;
    telegram.say(OWNER, "think for ever");
    model.wait_for(1).await;
    telegram.say(OWNER, "/stop");
    telegram.wait_text(OWNER, "I stopped this task").await;
    telegram.say(OWNER, "open Settings");
    telegram.wait_text(OWNER, "Done · 1 step").await;
}

#[tokio::test]
async fn a_task_cut_off_by_a_crash_is_reported_and_not_run_again() {
    let (model, telegram) = (FakeModel::scripted([FakeReply::hang()]), FakeTelegram::start().await);
    let tapline = Tapline::with_config(&owned(&model, &telegram));
    let daemon = tapline.start().await;
    let order = telegram.say(OWNER, "pay the rent");
    model.wait_for(1).await;
    telegram.say(OWNER, "/later open Clock");
    telegram.wait_text(OWNER, "number 1 in line").await;
    daemon.kill().await;

    telegram.redeliver(order);
    let _daemon = tapline.start().await;
    assert!(telegram.wait_text(OWNER, "was interrupted").await.text.contains("pay the rent"));
    telegram.wait_text(OWNER, "Done · 1 step").await;
    telegram.say(OWNER, "/status");
    telegram.wait_text(OWNER, "Idle").await;
    assert_eq!(model.requests().len(), 1);
}

fn holds(path: &Path, secret: &str) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), secret)),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).contains(secret),
    }
}

#[tokio::test]
async fn a_wrong_key_is_explained_and_no_key_or_forged_line_reaches_a_log() {
    const WRONG_KEY: &str = "sk-planted-9876543210";
    let (model, telegram) = (FakeModel::scripted([]), FakeTelegram::start().await);
    let mut tapline = Tapline::with_config(&owned(&model, &telegram));
    tapline.environment.push(("TAPLINE_MODEL__API_KEY".into(), WRONG_KEY.into()));
    let forged = format!("bad {}\nERROR forged \x1b[2J", FakeTelegram::TOKEN);
    telegram.fail_next("getUpdates", 400, &forged);
    telegram.fail_next("sendMessage", 429, &forged);
    let daemon = tapline.start().await;

    telegram.say(OWNER, format!("a{}\nERROR forged \x1b[2J, please do all of this", "的".repeat(3000)));
    telegram.wait_text(OWNER, "api_key").await;
    telegram.say(OWNER, "open Settings");
    telegram.wait_text(OWNER, "Done · 1 step").await;
    telegram.say(OWNER, "/doctor");
    telegram.wait_text(OWNER, "✗ Model").await;
    let doctor = tapline.run(&["doctor"]).await.expect_code(1);

    let ended = daemon.stop().await;
    assert!(ended.stderr.contains("chat link failed"), "{}", ended.stderr);
    assert!(!ended.stderr.contains("\nERROR forged") && !ended.stderr.contains('\x1b'));
    let everything = format!("{ended:?} {doctor:?} {:?}", telegram.sent(OWNER));
    for secret in [WRONG_KEY, FakeModel::KEY, FakeTelegram::TOKEN.split_once(':').unwrap().1] {
        assert!(!everything.contains(secret) && !holds(&tapline.data, secret), "{secret} in {everything}");
    }
}

#[tokio::test]
async fn a_reload_leaves_the_running_task_alone_and_a_wrong_config_changes_nothing() {
    let gate = Gate::default();
    let first = FakeModel::scripted([FakeReply::finish("From the first.").held_by(&gate)]);
    let second = FakeModel::scripted([FakeReply::finish("From the second.")]);
    let telegram = FakeTelegram::start().await;
    let tapline = Tapline::with_config(&owned(&first, &telegram));
    let daemon = tapline.start().await;
    telegram.say(OWNER, "say something");
    first.wait_for(1).await;

    tapline.write_config("[telegram]\ntokn = ''");
    daemon.signal("HUP").await;
    assert!(daemon.logs("config not reloaded").await.contains("line 2"));
    tapline.write_config(&owned(&second, &telegram).replace("[7]", "[7, 8]"));
    daemon.signal("HUP").await;
    daemon.logs("config reloaded").await;
    gate.open();
    telegram.wait_text(OWNER, "From the first.").await;
    telegram.say(8, "say something");
    telegram.wait_text(8, "From the second.").await;
}
