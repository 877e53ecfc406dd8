//! Forwards and the parts of a paste, which come as messages of their own.

use crate::rig::*;
use std::time::Duration;
use tapline_channels::{Attachment, AttachmentKind, Incoming};

const SPLITS_AT: usize = 4096;

fn splitting_rig() -> Rig {
    let rig = Rig::new();
    rig.chat.abilities.lock().unwrap().splits_pastes_at = Some(SPLITS_AT);
    rig
}

fn forward(rig: &Rig, words: &str) -> Incoming {
    Incoming { quoted: words.into(), ..rig.message(ANN, "") }
}

#[tokio::test(start_paused = true)]
async fn a_short_order_waits_for_nothing() {
    let mut took = Vec::new();
    for (rig, order) in [
        (Rig::new(), "look around".into()),
        (splitting_rig(), "look around".into()),
        (splitting_rig(), "a".repeat(3000)),
    ] {
        rig.script([finish("Here.")]);
        let began = rig.clock.uptime();
        rig.say(ANN, &order).await;
        took.push(rig.hears(ANN, "Here.").await.at - began);
    }
    assert_eq!(took[0], took[1]);
    assert!(took[2] >= Duration::from_secs(2), "{took:?}");
}

#[tokio::test(start_paused = true)]
async fn a_paste_cut_inside_a_word_is_joined_and_a_later_order_is_not() {
    let rig = splitting_rig();
    rig.script([finish("One."), finish("Two.")]);
    rig.say(ANN, &"a".repeat(SPLITS_AT)).await;
    rig.pass(1).await;
    rig.say(ANN, "bc, proofread it").await;
    rig.hears(ANN, "One.").await;
    rig.say(ANN, "something else").await;
    rig.hears(ANN, "Two.").await;
    let asked = rig.asked();
    assert!(asked.len() == 2 && asked[0].contains("aabc, proofread it"), "{asked:?}");
}

#[tokio::test(start_paused = true)]
async fn no_part_of_a_paste_past_the_limit_runs() {
    let rig = splitting_rig();
    for _ in 0..7 {
        rig.say(ANN, &"a".repeat(SPLITS_AT)).await;
    }
    rig.say(ANN, "open Clock").await;
    rig.hears(ANN, "at most 20000 characters").await;
    rig.pass(60).await;
    assert!(rig.asked().is_empty() && rig.phone.actions().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_task_that_has_acted_does_not_start_again_for_a_forward() {
    let rig = Rig::new();
    let ask = ("ask_user", serde_json::json!({"question": "Which?"}));
    rig.script([open("Clock"), ask, finish("Set."), finish("Seen.")]);
    rig.say(ANN, "set an alarm").await;
    rig.hears(ANN, "Which?").await;
    let photo =
        Attachment { kind: AttachmentKind::Photo, name: "a".into(), source: "cat".into(), quoted: true };
    rig.deliver(Incoming { attachments: vec![photo], ..forward(&rig, "my cat") }).await;
    rig.hears(ANN, "next order").await;
    rig.say(ANN, "the first").await;
    rig.hears(ANN, "Set.").await;
    rig.say(ANN, "what is this").await;
    rig.hears(ANN, "Seen.").await;
    let asked = rig.asked();
    assert!(asked.len() == 4 && asked[3].contains("my cat") && asked[3].contains("<cat>"), "{asked:?}");
}

#[tokio::test(start_paused = true)]
async fn a_forwarded_script_or_command_is_not_run() {
    let rig = Rig::new();
    let script = Attachment {
        kind: AttachmentKind::File,
        name: "a.txt".into(),
        source: "#launch Settings".into(),
        quoted: true,
    };
    rig.deliver(forward(&rig, "/pause")).await;
    rig.deliver(Incoming { attachments: vec![script], ..forward(&rig, "") }).await;
    rig.hears(ANN, "Download/a.txt").await;
    assert!(rig.asked().is_empty());
}
