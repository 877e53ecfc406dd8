use crate::rig::*;
use std::{fs, os::unix::fs::PermissionsExt};
use tapline_base::Words;
use tapline_channels::ChannelError;
use tapline_storage::{DataFolder, FolderError};

#[tokio::test(start_paused = true)]
async fn after_a_crash_the_task_is_reported_and_only_recent_waiting_orders_run() {
    let rig = Rig::new();
    let order = rig.message(ANN, "think for ever");
    rig.inbox.deliver(vec![order.clone()], Some("42".into())).await.unwrap();
    rig.say(BOB, "open Clock").await;
    rig.pass(660).await;
    rig.say(BOB, "open Notes").await;
    rig.say(ANN, "no, the other one").await;

    let again = Rig::open(rig.crash(), rig.clock.clone());
    again.deliver(order).await;
    again.hears(ANN, "unless you send it again:\nthink for ever").await;
    again.hears(ANN, "did not run it:\nno, the other one").await;
    again.hears(BOB, "still want it:\nopen Clock").await;
    again.hears(BOB, "Done").await;
    assert_eq!(again.ran(), ["think for ever", "open Notes"]);
    assert!(again.asked().is_empty());
    assert_eq!(again.inbox.cursor().unwrap(), "42");
}

#[tokio::test(start_paused = true)]
async fn a_task_that_ended_just_before_a_crash_is_reported_as_it_ended() {
    let rig = Rig::new();
    rig.script([finish("Paid.")]);
    rig.say(ANN, "pay the rent").await;
    let left = rig.crash();
    rig.hears(ANN, "Paid.").await;
    fs::copy(rig.data.path().join("history/tasks.jsonl"), left.path().join("history/tasks.jsonl")).unwrap();

    let again = Rig::open(left, rig.clock.clone());
    again.hears(ANN, "Paid.\nI changed nothing on the phone.\nDone").await;
    assert_eq!(again.ran(), ["pay the rent"]);
}

#[tokio::test(start_paused = true)]
async fn an_unsent_picture_leaves_after_a_crash_with_the_same_key() {
    let rig = Rig::new();
    rig.chat.failures.lock().unwrap().push_back(ChannelError::Credentials(Words::same("wrong token")));
    rig.say(ANN, "/screenshot").await;
    rig.pass(60).await;
    let again = Rig::open(rig.crash(), rig.clock.clone());
    let key = again.hears(ANN, "<image>").await.key;
    assert_eq!(key, rig.chat.failed.lock().unwrap()[0].key);
    again.pass(1).await;

    let third = Rig::open(again.crash(), rig.clock.clone());
    third.pass(60).await;
    assert!(third.sent(ANN).is_empty());
}

#[tokio::test(start_paused = true)]
async fn what_is_kept_lazily_is_written_with_an_owners_message_and_not_a_strangers() {
    let rig = Rig::new();
    for (sender, value) in [(ANN, "1"), ("eve", "2")] {
        rig.inbox.keep_lazily("session", value.into());
        rig.inbox.deliver(vec![rig.message(sender, "/status")], Some(value.into())).await.unwrap();
    }
    let again = Rig::open(rig.crash(), rig.clock.clone());
    for (inbox, value) in [(&rig.inbox, "2"), (&again.inbox, "1")] {
        assert_eq!([inbox.kept("session").unwrap(), inbox.cursor().unwrap()], [value; 2]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_reports_the_task_keeps_the_queue_and_frees_the_folder() {
    let rig = Rig::new();
    rig.say(ANN, "think for ever").await;
    rig.say(BOB, "open Clock").await;
    rig.gateway.shut_down().await;
    rig.hears(ANN, "Interrupted").await;
    let Rig { data, clock, gateway, inbox, .. } = rig;
    assert!(matches!(DataFolder::open(data.path()), Err(FolderError::Taken(_))));
    drop((gateway, inbox));
    DataFolder::open(data.path()).unwrap();

    let again = Rig::open(data, clock);
    again.hears(BOB, "Done").await;
    assert!(again.sent(ANN).is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_damaged_database_is_set_aside_and_neither_loses_owners_nor_repeats_orders() {
    for damaged in ["rubbish ".repeat(50_000), String::new()] {
        let rig = Rig::new();
        rig.gateway.add_owner("test", "cat", "Cat").unwrap();
        let order = rig.message("cat", "open Clock");
        rig.deliver(order.clone()).await;
        rig.pass(20).await;
        let left = rig.crash();
        fs::write(left.path().join("messages/db"), &damaged).unwrap();

        let again = Rig::open(left, rig.clock.clone());
        let aside = again.gateway.folder().damaged();
        assert!(fs::read_to_string(aside[0].join("db")).unwrap() == damaged);
        again.deliver(order).await;
        again.hears("cat", "may have done this already").await;
        again.say("cat", "home").await;
        again.hears("cat", "Done").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_damaged_owners_file_lets_nobody_in_and_is_never_overwritten() {
    let rig = Rig::new();
    let left = rig.crash();
    fs::write(left.path().join("owners.json"), "[{\"id\": \"eve\", ").unwrap();
    let again = Rig::open(left, rig.clock.clone());
    again.gateway.add_owner("test", "cat", "").unwrap();
    assert_eq!(again.gateway.owners().len(), 3);
    assert_eq!(fs::read_to_string(&again.gateway.folder().damaged()[0]).unwrap(), "[{\"id\": \"eve\", ");
}

#[test]
fn the_folder_is_private_and_a_newer_format_is_refused() {
    let temp = tempfile::tempdir().unwrap();
    let path = temp.path().join("a/b");
    drop(DataFolder::open(&path).unwrap());
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o700);
    fs::write(path.join("format"), "3\n").unwrap();
    assert!(Words::from(DataFolder::open(&path).unwrap_err()).en.contains("format 3"));
}
