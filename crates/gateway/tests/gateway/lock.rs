//! Getting past the lock with a stored PIN, and locking again.

mod waiting;

use crate::{
    rig::*,
    schedules::{DAY, HOUR, rig_at, runs},
};
use serde_json::json;
use std::{path::Path, sync::Arc, time::Duration};
use tapline_base::{Lang, Words};
use tapline_gateway::{Order, Origin};
use tapline_phone::{Action, Key, Phone};
use tapline_sim::{Fault, PinPad, PinTries};
use tapline_steps::StoredPin;
use tempfile::TempDir;

const PIN: &str = "73914628";
const HELD: &str = "hold this task for 10 min";

fn lock(rig: &Rig) {
    rig.phone.set_pin(PIN);
    rig.phone.inject_fault(Fault::PinLock);
}

async fn prove(rig: &Rig, pin: &str) -> Result<(), Words> {
    let mut lease = rig.gateway.executor().lease("the owner".into(), Arc::new(|_| {})).await;
    lease.prove_and_store_pin(&pin.into()).await
}

/// It leaves the phone locked, after one right try.
async fn store_pin(rig: &Rig) {
    lock(rig);
    rig.phone.unlock();
    prove(rig, PIN).await.unwrap();
    rig.pass(5).await;
    assert!(!is_locked(rig).await, "the owner is watching");
    lock(rig);
}

async fn with_stored_pin() -> Rig {
    let rig = Rig::new();
    store_pin(&rig).await;
    rig
}

async fn is_locked(rig: &Rig) -> bool {
    rig.phone.is_locked().await.unwrap()
}

fn tries(rig: &Rig) -> (usize, usize) {
    let PinTries { right, wrong, .. } = rig.phone.pin_tries();
    (right, wrong)
}

/// Tapline starts again on the same phone, from what a crash left.
async fn restart(rig: Rig, left: TempDir, meanwhile: impl FnOnce(&Rig)) -> Rig {
    rig.gateway.shut_down().await;
    meanwhile(&rig);
    Rig::open_on(rig.phone.clone(), left, rig.clock.clone())
}

fn assert_no_file_holds_the_pin(folder: &Path) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            assert_no_file_holds_the_pin(&path);
        } else {
            assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains(PIN), "{path:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_allowed_schedule_runs_behind_any_kind_of_pad_and_locks_again() {
    for pad in [PinPad::Plain, PinPad::Scrambled, PinPad::AutoConfirm] {
        let (rig, _) = rig_at("2027-01-15T08:00");
        rig.phone.set_pin_pad(pad);
        store_pin(&rig).await;
        assert!(rig.schedule("every day at 8:55, open Clock").await.contains("/schedules unlock 1"));
        rig.pass(HOUR + HOUR / 2).await;
        assert!(rig.takes(ANN, "I waited 10 min").await.contains("secret 1234"));
        assert_eq!(tries(&rig), (1, 0), "it was not allowed yet");

        rig.say(ANN, "/schedules unlock 1").await;
        rig.takes(ANN, "It may unlock the phone.").await;
        rig.phone.leave_on_pin_pad("00");
        rig.pass(2 * DAY).await;
        assert_eq!(runs(&rig, "open Clock"), ["Fri 15 08:55", "Sat 16 08:55", "Sun 17 08:55"]);
        assert_eq!(rig.takes(ANN, "Schedule #1").await.matches("Done ·").count(), 2);
        assert_eq!(tries(&rig), (3, 0), "{pad:?}");
        assert!(is_locked(&rig).await);
        rig.phone.unlock();
        assert_eq!(rig.phone.page(), "clock.main");
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_unlocks_only_while_allowed_and_a_new_task_needs_new_leave() {
    let rig = with_stored_pin().await;
    rig.schedule("every hour, tell me when the parcel arrives").await;
    rig.script([open("Shop")]);
    rig.pass(HOUR + 60).await;
    assert_eq!((rig.ran().len(), tries(&rig)), (2, (1, 0)));
    rig.say(ANN, "/schedules 允许解锁 1").await;
    rig.pass(HOUR).await;
    assert_eq!(tries(&rig), (2, 0));
    for undo in ["/schedules nounlock 1", "/schedules task 1 tell me when it rains"] {
        rig.say(ANN, "/schedules unlock 1").await;
        assert_eq!(rig.gateway.schedules()[0].unlocks, Some(true));
        rig.say(ANN, undo).await;
        assert_eq!(rig.gateway.schedules()[0].unlocks, Some(false), "{undo}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_pin_is_in_no_file_message_or_model_request() {
    let rig = with_stored_pin().await;
    rig.script([open("Clock"), finish("It is open.")]);
    let mut looks = Vec::new();
    rig.say(ANN, "show the timepiece").await;
    while rig.phone.pin_tries().right < 2 {
        looks.push(rig.gateway.executor().screen().await.is_ok_and(|screen| screen.shows("Enter your PIN")));
        rig.clock.sleep(Duration::from_millis(50)).await;
    }
    assert!(looks.len() > 10 && !looks.contains(&true), "nobody can watch the keys");
    let chat = rig.takes(ANN, "It is open.").await;
    let asked = rig.asked().concat();
    assert!(!chat.contains(PIN) && !asked.contains(PIN) && !asked.contains("Enter your PIN"), "{asked}");
    rig.gateway.shut_down().await;
    assert!(rig.gateway.audit_export().contains("unlock {}"));
    assert_no_file_holds_the_pin(rig.data.path());
}

#[tokio::test(start_paused = true)]
async fn a_stale_pin_is_tried_exactly_once_across_restarts() {
    let rig = with_stored_pin().await;
    rig.phone.set_pin("1111");
    rig.say(ANN, "open Clock").await;
    rig.hears(ANN, "I have forgotten the stored PIN").await;
    rig.hears(ANN, HELD).await;
    rig.say(ANN, "open Notes").await;
    rig.pass(HOUR).await;
    let left = rig.crash();
    let rig = restart(rig, left, |rig| {
        rig.phone.unlock();
        rig.phone.inject_fault(Fault::PinLock);
    })
    .await;
    rig.say(ANN, "open Clock").await;
    rig.hears(ANN, HELD).await;
    assert_eq!((tries(&rig), rig.gateway.executor().stored_pin()), ((1, 1), StoredPin::Failed));

    rig.say(ANN, "/stop").await;
    rig.phone.unlock();
    prove(&rig, "１１ １１").await.unwrap();
    rig.phone.inject_fault(Fault::PinLock);
    rig.say(ANN, "open Clock").await;
    rig.hears(ANN, "Done ·").await;
}

#[tokio::test(start_paused = true)]
async fn a_crash_amid_the_digits_counts_as_a_failure_but_a_stop_or_a_failed_read_does_not() {
    let rig = with_stored_pin().await;
    let before = rig.phone.pin_tries().keys;
    rig.say(ANN, "open Clock").await;
    while rig.phone.pin_tries().keys == before {
        rig.clock.sleep(Duration::from_millis(10)).await;
    }
    let left = rig.crash();
    rig.phone.inject_fault(Fault::FailingReads(Duration::from_secs(1)));
    rig.say(ANN, "/stop").await;
    rig.pass(10).await;
    assert_eq!((tries(&rig), rig.gateway.executor().stored_pin()), ((2, 0), StoredPin::Ready));
    assert!(is_locked(&rig).await && rig.phone.actions().iter().all(|action| !action.opens_app()));

    let rig = restart(rig, left, |_| {}).await;
    rig.say(ANN, "open Clock").await;
    rig.hears(ANN, HELD).await;
    assert_eq!((tries(&rig), rig.gateway.executor().stored_pin()), ((2, 0), StoredPin::Failed));
}

#[tokio::test(start_paused = true)]
async fn a_wrong_pin_is_not_stored_and_no_pin_goes_to_another_pad() {
    let rig = Rig::new();
    assert!(prove(&rig, PIN).await.unwrap_err().en.contains("did not ask for a PIN"));
    lock(&rig);
    rig.phone.unlock();
    assert!(prove(&rig, "hunter2").await.unwrap_err().en.contains("4 to 16 digits"));
    assert!(prove(&rig, "0000").await.unwrap_err().en.contains("did not unlock"));
    assert_eq!((tries(&rig), rig.gateway.executor().stored_pin()), ((0, 1), StoredPin::None));

    for (pad, why) in
        [(PinPad::SimCard, "a SIM card"), (PinPad::App, "or an app"), (PinPad::Missing, "no PIN pad")]
    {
        let rig = with_stored_pin().await;
        let before = rig.phone.pin_tries();
        rig.phone.set_pin_pad(pad);
        rig.say(ANN, "open Clock").await;
        assert!(rig.takes(ANN, HELD).await.contains(why), "{pad:?}");
        assert_eq!((rig.phone.pin_tries(), rig.gateway.executor().stored_pin()), (before, StoredPin::Ready));
    }
}

#[tokio::test(start_paused = true)]
async fn it_locks_again_after_a_failure_a_stop_and_a_crash() {
    let rig = with_stored_pin().await;
    rig.say(ANN, "open Nonesuch").await;
    rig.script([("finish", json!({"summary": "There is none.", "success": false}))]);
    rig.takes(ANN, "Not done").await;
    assert!(is_locked(&rig).await && tries(&rig) == (2, 0));

    rig.say(ANN, "think for ever").await;
    rig.pass(20).await;
    assert!(!is_locked(&rig).await);
    let left = rig.crash();
    rig.say(ANN, "/stop").await;
    rig.takes(ANN, "Stopped").await;
    assert!(is_locked(&rig).await);

    // As the crash left it, with the accessibility service not yet back.
    let rig = restart(rig, left, |rig| {
        rig.phone.unlock();
        rig.phone.inject_fault(Fault::Unreachable);
    })
    .await;
    rig.pass(5).await;
    rig.phone.unlock();
    rig.phone.behave();
    rig.pass(2).await;
    assert_eq!(rig.phone.page(), "system.lock");
    assert_eq!(rig.gateway.executor().stored_pin(), StoredPin::Ready);
}

#[tokio::test(start_paused = true)]
async fn it_is_locked_while_a_question_is_open_and_unlocked_for_the_answer() {
    let rig = with_stored_pin().await;
    rig.script([("open_app", json!({"name": "Clock", "risky": true})), finish("It is open.")]);
    rig.say(ANN, "show the timepiece").await;
    rig.hears(ANN, "/approve ").await;
    rig.pass(3).await;
    assert!(is_locked(&rig).await);
    rig.allows(ANN).await;
    rig.takes(ANN, "It is open.").await;
    assert!(is_locked(&rig).await && tries(&rig) == (3, 0));
    rig.phone.unlock();
    assert_eq!(rig.phone.page(), "clock.main");
}

#[tokio::test(start_paused = true)]
async fn a_phone_that_was_open_stays_open_and_one_that_a_person_locks_stays_locked() {
    let rig = with_stored_pin().await;
    rig.phone.unlock();
    rig.say(ANN, "open Clock").await;
    rig.takes(ANN, "Done ·").await;
    assert!(!is_locked(&rig).await);

    rig.script([open("Notes")]);
    rig.say(ANN, "show my jottings").await;
    rig.pass(2).await;
    rig.phone.by_hand(&Action::Key(Key::Lock)).unwrap();
    rig.hears(ANN, "locked with a PIN").await;
    assert_eq!(tries(&rig), (1, 0));
}

#[tokio::test(start_paused = true)]
async fn a_cloud_server_cannot_unlock_by_way_of_an_owners_schedule() {
    let rig = with_stored_pin().await;
    rig.schedule("every Monday at 3:00, open Clock").await;
    for (is_allowed, edits) in [(false, ["unlock 1", "run 1"]), (true, ["time 1 9:30", "also 1 tomorrow"])] {
        if is_allowed {
            rig.say(ANN, "/schedules unlock 1").await;
        }
        rig.chat.abilities.lock().unwrap().is_program = true;
        for edit in edits {
            rig.say(BOB, &format!("/schedules {edit}")).await;
            rig.takes(BOB, "Only an owner").await;
        }
        rig.chat.abilities.lock().unwrap().is_program = false;
    }
    assert_eq!(tries(&rig), (1, 0));
    rig.say(ANN, "/schedules nounlock 1").await;
    rig.say(ANN, "/schedules run 1").await;
    rig.takes(ANN, "Schedule #1").await;
    assert_eq!(tries(&rig), (2, 0));
}

#[tokio::test(start_paused = true)]
async fn an_order_that_needs_neither_model_nor_screen_leaves_the_phone_locked() {
    let rig = with_stored_pin().await;
    rig.switch_on_senses();
    for order in ["turn on the torch", "lock", "#direct action=volume value=40\n#senses\n#read_notifications"]
    {
        rig.say(ANN, order).await;
        rig.takes(ANN, "Done ·").await;
    }
    assert_eq!((tries(&rig), rig.asked().len()), ((1, 0), 0));
}

#[tokio::test(start_paused = true)]
async fn no_trigger_program_voice_or_cloud_server_unlocks() {
    let rig = with_stored_pin().await;
    rig.switch_on_senses();
    rig.schedule("when I get a Shop notification, open Shop").await;
    rig.say(ANN, "/schedules unlock 1").await;
    rig.takes(ANN, "A trigger never unlocks").await;
    rig.phone.notify("com.example.shop", "Deals", "one");
    assert!(!rig.takes(ANN, HELD).await.contains("secret 1234"));

    let order = |origin| Order { text: "open Clock".into(), lang: Lang::En, origin, first: false };
    rig.gateway.submit(order(Origin::program())).unwrap();
    rig.gateway.submit_spoken(order(Origin::direct("test", BOB))).unwrap();
    rig.takes(BOB, HELD).await;
    rig.chat.abilities.lock().unwrap().is_program = true;
    rig.say(BOB, "open Notes").await;
    rig.takes(BOB, HELD).await;
    assert_eq!(rig.gateway.activity().waiting.len(), 4);
    assert!(!rig.gateway.executor().wants_pin());

    // Nor does one slip in while an owner's order has the phone open.
    rig.chat.abilities.lock().unwrap().is_program = false;
    rig.say(ANN, "open Contacts").await;
    rig.takes(ANN, "Done ·").await;
    rig.pass(HOUR).await;
    let launches = rig.phone.actions().iter().filter(|action| action.opens_app()).count();
    assert_eq!((tries(&rig), launches), ((2, 0), 1));
}
