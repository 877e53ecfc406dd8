mod input;

use crate::rig::*;
use serde_json::json;
use std::path::Path;

const EVE: &str = "eve";

fn is_owner(rig: &Rig, id: &str) -> bool {
    rig.gateway.owners().iter().any(|owner| owner.id == id)
}

#[tokio::test(start_paused = true)]
async fn a_code_pairs_once_in_a_direct_chat_and_the_others_are_told() {
    let rig = Rig::new();
    let code = rig.gateway.new_pairing_code().code;
    rig.say_in(GROUP, EVE, &format!("/pair {code}")).await;
    rig.say("cat", &format!("／PAIR  {}-{} ", code[..4].to_lowercase(), &code[4..])).await;
    rig.say(EVE, &format!("/pair {code}")).await;
    rig.hears("cat", "Paired").await;
    rig.hears(ANN, "new owner:\nCAT (test cat)").await;
    rig.hears(EVE, "wrong, used or expired").await;
    assert!(is_owner(&rig, "cat") && !is_owner(&rig, EVE));
}

#[tokio::test(start_paused = true)]
async fn codes_expire_and_guesses_are_limited() {
    let rig = Rig::new();
    let pair = || format!("/pair {}", rig.gateway.new_pairing_code().code);
    let late = pair();
    rig.pass(601).await;
    rig.say(EVE, &late).await;

    let right = pair();
    for _ in 0..50 {
        rig.say(EVE, "/pair 22222222").await;
    }
    rig.say(EVE, &right).await;
    rig.say("cat", &right).await;
    assert!(is_owner(&rig, "cat"), "one guesser does not lock the others out");

    let right = pair();
    for guesser in 0..20 {
        rig.say(&guesser.to_string(), "/pair 22222222").await;
    }
    rig.say(EVE, &right).await;
    assert!(!is_owner(&rig, EVE));
}

fn bytes_in(folder: &Path) -> Vec<u8> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { bytes_in(&path) } else { std::fs::read(path).unwrap() })
        .collect()
}

#[tokio::test(start_paused = true)]
async fn a_flood_from_strangers_does_nothing_and_leaves_the_disk_alone() {
    let rig = Rig::new();
    rig.inbox.deliver(Vec::new(), Some("start".into())).await.unwrap();
    let before = bytes_in(rig.data.path());
    for number in 0..10_000 {
        let text = ["open Settings", "/stop", "/screenshot", "/pair 22222222"][number % 4];
        rig.inbox
            .deliver(vec![rig.message(&number.to_string(), text)], Some(number.to_string()))
            .await
            .unwrap();
    }
    rig.pass(10).await;
    assert!(bytes_in(rig.data.path()) == before && rig.ran().is_empty());
    assert_eq!(rig.inbox.cursor().unwrap(), "9999");
    assert_eq!(rig.chat.sent.lock().unwrap().len(), 20, "only a few wrong codes are answered");

    rig.pass(3600).await;
    rig.say(EVE, "/pair 22222222").await;
    rig.pass(10).await;
    assert!(rig.sent(EVE).is_empty());
    rig.gateway.new_pairing_code();
    rig.say(EVE, "/pair 22222222").await;
    rig.hears(EVE, "wrong, used or expired").await;
}

#[tokio::test(start_paused = true)]
async fn in_a_listed_group_only_owners_count_and_private_things_go_direct() {
    let rig = Rig::new();
    rig.say_in("unlisted", ANN, "open Clock").await;
    rig.say_in(GROUP, EVE, "open Clock").await;
    rig.script([("ask_user", json!({"question": "Which?"})), finish("Red it is.")]);
    rig.say_in(GROUP, ANN, "pick a colour").await;
    rig.hears(ANN, "Which?").await;
    rig.say(ANN, "red").await;
    rig.hears(GROUP, "Red it is.").await;
    rig.say_in(GROUP, BOB, "screenshot").await;
    rig.hears(BOB, "<image>").await;
    assert!(
        rig.sent(GROUP).iter().all(|sent| !sent.text.contains("<image>") && !sent.text.contains("Which?"))
    );
    assert_eq!(rig.ran(), ["pick a colour", "screenshot"]);
    assert!(rig.sent("unlisted").is_empty());
}

#[tokio::test(start_paused = true)]
async fn what_the_agent_typed_is_no_order() {
    let rig = Rig::new();
    rig.script([
        open("Contacts"),
        ("input_text", json!({"text": "open Clock", "into": "Search"})),
        finish("Typed."),
    ]);
    rig.say(ANN, "search my contacts").await;
    rig.hears(ANN, "Typed.").await;
    rig.say(ANN, "Open clock").await;
    rig.hears(ANN, "I typed the same words").await;
    assert_eq!(rig.ran().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_removed_owner_takes_their_tasks_along() {
    let rig = Rig::new();
    rig.gateway.add_owner("test", EVE, "Eve").unwrap();
    rig.say(EVE, "think for ever").await;
    rig.say(EVE, "/later open Clock").await;
    rig.say(ANN, "home").await;
    rig.gateway.remove_owner("test", EVE).unwrap();
    rig.say(EVE, "open Notes").await;
    rig.hears(ANN, "Done").await;
    rig.pass(10).await;
    assert_eq!(rig.ran(), ["think for ever", "home"]);
    assert!(rig.gateway.remove_owner("test", ANN).unwrap_err().en.contains("config file"));
}
