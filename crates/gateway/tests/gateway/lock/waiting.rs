//! With no PIN stored: tasks that wait, and a PIN that the owner sends.

use super::*;

async fn send(rig: &Rig, pin: &str) -> Result<(), String> {
    rig.gateway.executor().send_pin(&pin.into()).await.map_err(|error| error.words().en.clone())
}

#[tokio::test(start_paused = true)]
async fn orders_that_need_no_screen_pass_those_that_wait_which_keep_their_order() {
    let rig = Rig::new();
    lock(&rig);
    for order in ["open Clock", "open Notes", "open Contacts"] {
        rig.say(ANN, order).await;
        rig.takes(ANN, HELD).await;
    }
    rig.script([finish("It is four.")]);
    rig.say(ANN, "what is two and two").await;
    rig.takes(ANN, "It is four.").await;
    rig.say(ANN, "/status").await;
    assert!(rig.takes(ANN, "waiting for the phone to be unlocked").await.contains("3. open Contacts"));
    let waiting = rig.gateway.activity().waiting;
    assert!(rig.gateway.cancel(waiting[1].0));
    rig.takes(ANN, "I stopped this task").await;

    rig.phone.unlock();
    rig.pass(20).await;
    assert_eq!(rig.ran(), ["what is two and two", "open Notes", "open Clock", "open Contacts"]);
    assert_eq!(rig.phone.page(), "contacts.main", "the owner unlocked it, so it stays open");
}

#[tokio::test(start_paused = true)]
async fn a_task_that_waits_ends_at_its_limit_and_at_a_stop_but_outlasts_a_shutdown() {
    let rig = Rig::new();
    lock(&rig);
    rig.say(ANN, "open Clock").await;
    rig.pass(595).await;
    rig.say(ANN, "open Notes").await;
    assert!(rig.ran().is_empty());
    rig.takes(ANN, "I waited 10 min").await;
    rig.say(ANN, "/stop").await;
    assert!(rig.takes(ANN, "I stopped this task").await.contains("open Notes"));
    rig.say(ANN, "open Contacts").await;
    rig.takes(ANN, HELD).await;
    rig.gateway.shut_down().await;
    let left = rig.crash();
    let rig = restart(rig, left, |_| {}).await;
    rig.phone.unlock();
    assert!(!rig.takes(ANN, "Done").await.contains("interrupted"));
    assert_eq!(rig.phone.page(), "contacts.main");
}

#[tokio::test(start_paused = true)]
async fn a_pin_that_is_sent_serves_the_tasks_that_wait_and_is_not_kept() {
    let rig = Rig::new();
    lock(&rig);
    assert!(!rig.gateway.executor().wants_pin());
    for order in ["open Clock", "open Notes"] {
        rig.say(ANN, order).await;
        rig.takes(ANN, "secret 1234").await;
    }
    assert!(rig.gateway.executor().wants_pin());
    send(&rig, PIN).await.unwrap();
    rig.pass(30).await;
    assert_eq!(rig.takes(ANN, "Done ·").await.matches("Done ·").count(), 2);
    assert!(is_locked(&rig).await && tries(&rig).1 == 0);
    rig.say(ANN, "open Contacts").await;
    rig.hears(ANN, HELD).await;
    rig.gateway.shut_down().await;
    assert_no_file_holds_the_pin(rig.data.path());
}

#[tokio::test(start_paused = true)]
async fn after_two_wrong_pins_none_is_taken_until_someone_unlocks_by_hand() {
    let rig = Rig::new();
    lock(&rig);
    assert!(send(&rig, "12").await.unwrap_err().contains("did not try"));
    assert!(send(&rig, "1111").await.unwrap_err().contains("one more"));
    assert!(send(&rig, "2222").await.unwrap_err().contains("by hand"));
    let left = rig.crash();
    let rig = restart(rig, left, |_| {}).await;
    rig.pass(DAY).await;
    assert!(send(&rig, PIN).await.unwrap_err().contains("by hand"));
    assert_eq!(tries(&rig), (0, 2));

    rig.phone.unlock();
    rig.pass(1).await;
    lock(&rig);
    send(&rig, PIN).await.unwrap();
    rig.pass(1).await;
    assert!(is_locked(&rig).await && tries(&rig) == (1, 2));
}

#[tokio::test(start_paused = true)]
async fn with_a_record_that_is_damaged_or_cannot_be_written_no_pin_is_tried() {
    let rig = with_stored_pin().await;
    let left = rig.crash();
    std::fs::write(left.path().join("screen-lock.json"), "{").unwrap();
    let file = rig.data.path().join("screen-lock.json");
    std::fs::remove_file(&file).unwrap();
    std::fs::create_dir(&file).unwrap();
    let before = rig.phone.pin_tries();
    rig.say(ANN, "open Clock").await;
    assert!(rig.takes(ANN, HELD).await.contains("Cannot write"));

    let rig = restart(rig, left, |_| {}).await;
    assert!(send(&rig, PIN).await.unwrap_err().contains("by hand"));
    assert_eq!((rig.phone.pin_tries(), rig.gateway.executor().stored_pin()), (before, StoredPin::Failed));
}
