use crate::rig::*;
use serde_json::json;
use std::{fs, time::Duration};
use tapline_base::{Part, Words};
use tapline_channels::{Abilities, ChannelError};
use tapline_gateway::Origin;

fn fail(rig: &Rig, failures: impl IntoIterator<Item = ChannelError>) {
    rig.chat.failures.lock().unwrap().extend(failures);
}

#[tokio::test(start_paused = true)]
async fn a_failed_send_is_repeated_with_its_key_and_number_and_keeps_its_place() {
    let rig = Rig::new();
    rig.chat.abilities.lock().unwrap().pace = Duration::from_secs(2);
    let busy = |after| ChannelError::Transient { why: Words::same("busy"), after };
    fail(&rig, [busy(None), busy(Some(Duration::from_secs(30)))]);
    rig.inbox.deliver(vec![rig.message(ANN, "/status"), rig.message(ANN, "/usage")], None).await.unwrap();
    let (second, first) = (rig.hears(ANN, "Today").await, rig.hears(ANN, "Idle").await);
    let failed = rig.chat.failed.lock().unwrap().clone();
    assert!(failed.iter().all(|tried| (&tried.key, tried.number) == (&first.key, 1)));
    assert!(first.at >= failed[1].at + Duration::from_secs(30));
    assert!(second.at >= first.at + Duration::from_secs(2) && second.number == 2);
}

#[tokio::test(start_paused = true)]
async fn under_a_quota_progress_leaves_room_for_the_question_and_the_result() {
    for quota in [4, 10] {
        let rig = Rig::new();
        *rig.chat.abilities.lock().unwrap() =
            Abilities { reply_quota: Some(quota), silent: true, ..Abilities::default() };
        let tour = || ["Clock", "Notes", "Settings", "Contacts", "Messages"].map(open);
        rig.script(tour());
        rig.script([("ask_user", json!({"question": "Go on?", "hand_over": true}))]);
        rig.script([open("Clock"), open("Settings"), finish("The end.")]);
        rig.say(ANN, "look around").await;
        rig.hears(ANN, "Go on?").await;
        let answer = rig.message(ANN, "continue");
        rig.deliver(answer.clone()).await;
        assert_eq!(rig.hears(ANN, "The end.").await.anchor, answer.anchor);
        assert!(rig.sent(ANN).iter().any(|sent| sent.text.starts_with("Step ")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_is_too_late_waits_for_the_owners_next_message() {
    let rig = Rig::new();
    fail(&rig, [ChannelError::UntilOwnerWrites(Words::same("too late"))]);
    rig.say(ANN, "open Clock").await;
    rig.pass(24 * 3600).await;
    assert!(rig.sent(ANN).is_empty() && rig.chat.failed.lock().unwrap().len() == 1);
    let next = rig.message(ANN, "/status");
    rig.deliver(next.clone()).await;
    let result = rig.hears(ANN, "Done").await;
    assert_eq!((result.anchor, result.number), (next.anchor, 1));
}

#[tokio::test(start_paused = true)]
async fn a_refused_message_is_owned_up_to_once_and_blocks_nothing() {
    let rig = Rig::new();
    let refusal = || ChannelError::Rejected(Words::same("too large"));
    fail(&rig, [refusal()]);
    rig.say(ANN, "/screenshot").await;
    rig.hears(ANN, "refused part of my message:\ntoo large").await;
    fail(&rig, [refusal(), refusal()]);
    rig.say(BOB, "/usage").await;
    rig.say(BOB, "/status").await;
    rig.pass(60).await;
    assert!(matches!(&rig.sent(BOB)[..], [only] if only.text.contains("Idle")));
    assert_eq!(fs::read_dir(rig.data.path().join("outbox")).unwrap().count(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_question_that_was_held_back_is_not_answered_by_the_message_that_lets_it_out() {
    let rig = Rig::new();
    rig.script([("ask_user", json!({"question": "Which?"})), finish("Red.")]);
    rig.say(ANN, "pick a colour").await;
    rig.pass(1).await;
    fail(&rig, [ChannelError::UntilOwnerWrites(Words::same("too late"))]);
    rig.pass(60).await;
    rig.say(ANN, "still there?").await;
    rig.hears(ANN, "Which?").await;
    assert!(rig.gateway.activity().question.is_some());
    rig.say(ANN, "red").await;
    rig.hears(ANN, "Red.").await;
}

#[tokio::test(start_paused = true)]
async fn a_retry_keeps_its_old_anchor_only_where_the_vendor_knows_repeats_by_it() {
    for knows_repeats_by_number in [true, false] {
        let rig = Rig::new();
        rig.chat.abilities.lock().unwrap().knows_repeats_by_number = knows_repeats_by_number;
        fail(&rig, [ChannelError::Transient { why: Words::same("no answer"), after: None }]);
        let (first, second) = (rig.message(ANN, "/status"), rig.message(ANN, "/usage"));
        rig.deliver(first.clone()).await;
        rig.clock.sleep(Duration::from_millis(100)).await;
        rig.deliver(second.clone()).await;
        let (retried, next) = (rig.hears(ANN, "Idle").await, rig.hears(ANN, "Today").await);
        let (anchor, next_number) = if knows_repeats_by_number { (&first, 1) } else { (&second, 2) };
        assert_eq!((&retried.anchor, retried.number), (&anchor.anchor, 1));
        assert_eq!((next.anchor, next.number), (second.anchor, next_number));
    }
}

#[tokio::test(start_paused = true)]
async fn replies_to_commands_go_ahead_of_a_backlog_and_keep_their_order() {
    let rig = Rig::new();
    rig.chat.abilities.lock().unwrap().pace = Duration::from_secs(1);
    rig.say(ANN, "think for ever").await;
    for number in 0..50 {
        rig.gateway.post(&Origin::direct("test", ANN), vec![Part::Text(format!("News {number}."))]);
    }
    rig.say(ANN, "/usage").await;
    rig.say(ANN, "/stop").await;
    rig.hears(ANN, "News 49.").await;
    let sent = rig.sent(ANN);
    assert!(sent[1].text.starts_with("Today") && sent[2].text.contains("I stopped this task"), "{sent:#?}");
    let news: Vec<_> = sent.iter().filter_map(|sent| sent.text.strip_prefix("News ")).collect();
    assert_eq!(news, (0..50).map(|number| format!("{number}.")).collect::<Vec<_>>());
}

#[tokio::test(start_paused = true)]
async fn a_reply_whose_file_is_damaged_or_gone_is_reported_and_what_is_left_is_kept() {
    for left_of_it in [Some("[{\"ima"), None] {
        let rig = Rig::new();
        rig.chat.failures.lock().unwrap().push_back(ChannelError::Credentials(Words::same("wrong token")));
        rig.say(ANN, "/screenshot").await;
        rig.pass(60).await;
        let left = rig.crash();
        let file = fs::read_dir(left.path().join("outbox")).unwrap().next().unwrap().unwrap().path();
        match left_of_it {
            Some(rubbish) => fs::write(&file, rubbish).unwrap(),
            None => fs::remove_file(&file).unwrap(),
        }

        let again = Rig::open(left, rig.clock.clone());
        again.hears(ANN, "was damaged on the disk").await;
        again.say(ANN, "/status").await;
        again.hears(ANN, "Idle").await;
        assert_eq!(again.sent(ANN).len(), 2);
        assert_eq!(fs::read_to_string(file.with_extension("damaged")).ok().as_deref(), left_of_it);
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_answer_is_whole_after_a_kill_between_its_end_and_the_next_flush() {
    let rig = Rig::new();
    let answer = format!("{}The end.", "All work and no play. ".repeat(300));
    rig.script([open("Clock"), finish(&answer)]);
    let mut events = rig.gateway.subscribe();
    rig.say(ANN, "read it all").await;
    let before_the_end = rig.crash();
    // A second name keeps the copy of the answer, which the flush after the end deletes.
    let task = rig.gateway.activity().running.unwrap().0;
    let copy = format!("outbox/{task}.json");
    fs::write(rig.data.path().join(&copy), "").unwrap();
    fs::hard_link(rig.data.path().join(&copy), before_the_end.path().join(&copy)).unwrap();
    while !matches!(events.recv().await, Ok(tapline_gateway::GatewayEvent::Ended { .. })) {}
    let history = "history/tasks.jsonl";
    fs::copy(rig.data.path().join(history), before_the_end.path().join(history)).unwrap();

    let again = Rig::open(before_the_end, rig.clock.clone());
    assert!(again.hears(ANN, "Done").await.text.contains(&answer));
    again.pass(5).await;
    assert_eq!(fs::read_dir(again.data.path().join("outbox")).unwrap().count(), 0);
}
