//! All of an answer arrives, within the vendor's limits.

use super::{OWNER, connect, exchange, owned, stop_without_leaks};
use crate::{channels::outages::Skipping, harness::Tapline};
use serde_json::json;
use tapline_testkit::{
    chat::{Cloud, Fake, FakeTelegram, Fault, Media, Vendor},
    model::{FakeModel, FakeReply, Gate},
};

pub async fn a_long_reply_arrives_whole_and_in_order<V: Vendor>() {
    let code: String = (0..130).map(|line| format!("let a{line:03} = *b* < c_d;\n")).collect();
    let model = FakeModel::scripted([FakeReply::finish(&format!(
        "ab{}\n```\n{code}```\n**The end**",
        "的".repeat(3000)
    ))]);
    let fake = Fake::<V>::start().await;
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let daemon = connect(&tapline, &fake).await;
    exchange(&fake, format!("a{}", "的".repeat(3000)), "The end").await;
    let shown: String = fake.sent(OWNER).into_iter().flat_map(|sent| [sent.text, "\n".into()]).collect();
    assert_eq!(shown.matches('的').count(), 3000);
    let lines: Vec<_> = shown.lines().filter(|line| line.starts_with("let ")).collect();
    assert_eq!(lines, code.lines().collect::<Vec<_>>());
    stop_without_leaks(daemon, &fake).await;
}

pub async fn quick_replies_keep_to_the_vendors_rate<V: Vendor>() {
    let (fake, model) = (Fake::<V>::start().await, FakeModel::scripted([]));
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let _daemon = connect(&tapline, &fake).await;
    fake.enforce_rate();
    for _ in 0..V::RATE.0.min(5) + 1 {
        exchange(&fake, "/status", "Idle").await;
    }
    assert_eq!(fake.too_fast(), 0);
}

pub async fn a_dead_token_and_a_rate_limit_lose_nothing<V: Vendor>() {
    let (fake, model) = (Fake::<V>::start().await, FakeModel::scripted([]));
    let daemon = Skipping::start(&owned(&fake, &model));
    daemon.reach(&fake).await;
    fake.expire_token();
    fake.say(OWNER, "/screenshot");
    fake.wait_for(OWNER, "a screenshot", |sent| sent.is_photo()).await;
    fake.throttle_next();
    daemon.hurry(exchange(&fake, "/status", "Idle")).await;
}

/// Thirty steps, each slow enough to be worth a progress message.
pub async fn a_long_task_leaves_room_for_its_question_and_result<V: Vendor>() {
    let gates: Vec<_> = (0..30).map(|_| Gate::default()).collect();
    let apps = ["Clock", "Notes", "Settings", "Contacts", "Messages"].into_iter().cycle();
    let steps = gates.iter().zip(apps).enumerate().map(|(step, (gate, app))| {
        let open = FakeReply::call("open_app", json!({"name": app}));
        open.and("find_node_info", json!({"text": format!("row {step}")})).held_by(gate)
    });
    let end = [
        FakeReply::call("ask_user", json!({"question": "Go on?", "hand_over": true})),
        FakeReply::finish("All done"),
    ];
    let (model, fake) = (FakeModel::scripted(steps.chain(end).collect::<Vec<_>>()), Fake::<V>::start().await);
    let daemon = Skipping::start(&owned(&fake, &model));
    daemon.reach(&fake).await;
    fake.say(OWNER, "look around");
    for (step, gate) in gates.iter().enumerate() {
        model.wait_for(step + 1).await;
        daemon.skip(10).await;
        gate.open();
    }
    let question = fake.wait_text(OWNER, "Go on?").await;
    fake.wait_for(OWNER, "a screenshot", |sent| sent.is_photo()).await;
    let is_for_program = V::NAME == Cloud::NAME;
    assert!(
        is_for_program || fake.sent(OWNER).iter().all(|sent| sent.id >= question.id || sent.silent),
        "progress made a sound"
    );
    daemon.reach(&fake).await;
    match question.buttons.first() {
        Some(button) => fake.press(OWNER, &question, &button.label),
        None => drop(fake.say(OWNER, "continue")),
    }
    fake.wait_text(OWNER, "All done").await;
}

pub async fn progress_is_one_message<V: Vendor>() {
    let gate = Gate::default();
    let model = FakeModel::scripted([
        FakeReply::call("open_app", json!({"name": "Clock"})).held_by(&gate),
        FakeReply::hang(),
    ]);
    let fake = Fake::<V>::start().await;
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let _daemon = connect(&tapline, &fake).await;
    let working = exchange(&fake, "look at the time", "Working").await;
    gate.open();
    assert_eq!(fake.wait_text(OWNER, "Step 1").await.id, working.id);
}

pub async fn typing_shows_while_a_task_works_and_not_while_it_asks<V: Vendor>() {
    let gate = Gate::default();
    let model =
        FakeModel::scripted([FakeReply::call("ask_user", json!({"question": "Which?"})).held_by(&gate)]);
    let fake = Fake::<V>::start().await;
    let daemon = Skipping::start(&owned(&fake, &model));
    daemon.reach(&fake).await;
    fake.say(OWNER, "look around");
    daemon.hurry(fake.wait_typing(OWNER, 2)).await;
    gate.open();
    daemon.hurry(fake.wait_text(OWNER, "Which?")).await;
    let shown = fake.typing(OWNER);
    for _ in 0..6 {
        daemon.skip(10).await;
    }
    // One may have been on its way.
    assert!(fake.typing(OWNER) <= shown + 1);
}

#[tokio::test]
async fn telegrams_menu_lists_the_commands_and_is_set_once() {
    let (fake, model) = (FakeTelegram::start().await, FakeModel::scripted([]));
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let daemon = connect(&tapline, &fake).await;
    let help = exchange(&fake, "/help", "/stop").await.text;
    let menu: Vec<_> = fake.menu("de").iter().map(|(name, line)| format!("/{name} – {line}")).collect();
    assert_eq!(menu, help.lines().filter(|line| line.starts_with('/')).collect::<Vec<_>>());
    assert_eq!(fake.menu("zh")[0].1, "结束任务并清空队列");
    daemon.stop().await;
    let _daemon = connect(&tapline, &fake).await;
    assert_eq!(fake.calls("SetMyCommands"), 2);
}

#[tokio::test]
async fn a_piece_that_alone_never_gets_through_is_given_up_but_an_outage_loses_nothing() {
    let (fake, model) = (FakeTelegram::start().await, FakeModel::scripted([]));
    let daemon = Skipping::start(&owned(&fake, &model));
    daemon.reach(&fake).await;
    fake.inject_fault("sendPhoto", Fault::Page(403));
    fake.say(OWNER, "/screenshot");
    fake.wait_fault().await;
    fake.say(OWNER, "/status");
    daemon.hurry_by(10, fake.wait_text(OWNER, "refused part of my message")).await;
    daemon.hurry(fake.wait_text(OWNER, "Idle")).await;

    fake.say(OWNER, "/screenshot");
    fake.wait_taken().await;
    fake.inject_fault("", Fault::Page(403));
    for _ in 0..120 {
        daemon.skip(30).await;
    }
    fake.recover();
    daemon.hurry_by(5, fake.wait_for(OWNER, "a screenshot", |sent| sent.is_photo())).await;

    let before = fake.sent(OWNER).last().unwrap().id;
    fake.inject_fault("sendMessage", Fault::Page(503));
    fake.say(OWNER, "/usage");
    for _ in 0..120 {
        daemon.skip(30).await;
    }
    fake.recover();
    daemon.hurry_by(5, fake.wait_text_after(OWNER, before, "Today")).await;
}

pub async fn what_is_past_the_quota_waits_for_the_owner<V: Vendor>() {
    let quota = if V::NAME == "qq" { 4 } else { 10 };
    let notes =
        (1..quota + 2).fold(send_note(0), |batch, at| batch.and("send_file", json!({"path": note(at)})));
    let (fake, model) =
        (Fake::<V>::start().await, FakeModel::scripted([notes, FakeReply::finish("All sent")]));
    let daemon = Skipping::start(&owned(&fake, &model));
    (0..quota + 2).for_each(|at| daemon.phone.put_file(&note(at), "note").unwrap());
    daemon.reach(&fake).await;
    let result = daemon.hurry(exchange(&fake, "send me my notes", "All sent")).await;
    assert!(result.text.contains("Send /status"), "{result:?}");
    daemon.hurry(fake.wait_for(OWNER, "the last reply allowed", |sent| sent.id == quota)).await;
    fake.say(OWNER, "/status");
    let last = Some(Media::File(format!("{}.txt", quota + 1), b"note".into()));
    daemon.hurry(fake.wait_for(OWNER, "the last note", |sent| sent.media == last)).await;
    assert_eq!(fake.sent(OWNER).iter().filter(|sent| sent.media.is_some()).count(), quota + 2);
}

fn note(number: usize) -> String {
    format!("Download/{number}.txt")
}

fn send_note(number: usize) -> FakeReply {
    FakeReply::call("send_file", json!({"path": note(number)}))
}
