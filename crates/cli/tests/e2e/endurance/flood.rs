//! Strangers flood every channel that they can reach, and the owner's `/stop` comes behind them all.

use super::{
    crowd::{Chat, Crowd, OWNERS, until},
    dice,
    gauges::Gauges,
    install, setting,
};
use rand::{Rng, rngs::StdRng, seq::IndexedRandom};
use std::time::Duration;
use tapline_testkit::{
    chat::{Media, UserMessage},
    model::{FakeModel, FakeReply},
};
use tokio::time::{Instant, sleep};

const OWNER: i64 = OWNERS[0];
const MAX_HINTS: usize = 20;
/// For buffers that the first flood fills, and the hints' connections.
const MEMORY_SLACK_KIB: u64 = 3072;
/// What the owner's own task leaves in the history, the database and the log.
const BYTES_PER_TASK: u64 = 12 << 10;
/// Longer than any of these channels' pace, which would otherwise hold the answer back.
const QUIET: Duration = Duration::from_millis(600);

#[tokio::test]
async fn a_flood_of_strangers_leaves_no_trace_and_stop_gets_through() {
    let (size, mut dice) = (setting("FLOOD", 500), dice());
    let (crowd, model) = (Crowd::gather().await, FakeModel::start(|_| FakeReply::hang()));
    let tapline = install(&crowd, &model);
    let daemon = tapline.start().await;
    crowd.wait_linked().await;
    // A WeChat bot hears only its owner, and a cloud server is one.
    let open: Vec<_> = crowd.chats.iter().map(|chat| &**chat).filter(|chat| chat.group().is_some()).collect();

    let mut stop_behind = async |chat: &dyn Chat, size: usize| {
        let (before, asked) = (chat.after(0).len(), model.requests().len());
        let hears = |text| chat.after(before).iter().any(|sent| sent.text.contains(text));
        chat.say(OWNER, "think for ever".into());
        model.wait_for(asked + 1).await;
        sleep(QUIET).await;
        // The vendors share this thread, so the whole flood is waiting when the time starts.
        let lasts: Vec<_> = open.iter().map(|chat| flood(*chat, size / open.len(), &mut dice)).collect();
        let began = Instant::now();
        chat.say(OWNER, "/stop".into());
        until("the task to stop", || hears("I stopped this task")).await;
        let took = began.elapsed();
        for (chat, last) in open.iter().zip(lasts).filter(|(chat, _)| chat.name() != "telegram") {
            until("the flood to end", || last.is_none_or(|last| chat.has_passed(last))).await;
        }
        took
    };

    for chat in &open {
        println!("/stop on {} with no flood: {} ms", chat.name(), stop_behind(*chat, 0).await.as_millis());
    }
    let before = Gauges::read(&tapline, &daemon);
    println!("before: {before}");
    for chat in &open {
        let took = stop_behind(*chat, size).await.as_millis();
        println!("/stop on {} behind a flood of {size}: {took} ms", chat.name());
        println!("  then: {}", Gauges::read(&tapline, &daemon));
    }
    // An answer shows that its channel has worked off all that came before.
    for chat in &open {
        let heard = chat.after(0).len();
        chat.say(OWNER, "/status".into());
        until("the status", || chat.after(heard).iter().any(|sent| sent.text.contains("Idle"))).await;
    }
    let after = Gauges::read(&tapline, &daemon);
    let sent = open.iter().flat_map(|chat| chat.after(0));
    let hints = sent.filter(|sent| sent.chat != OWNER.to_string()).count();
    println!("after {} messages from strangers: {after}; {hints} sent to them", size * open.len());

    let owners_share = BYTES_PER_TASK * open.len() as u64;
    assert!((1..=MAX_HINTS).contains(&hints));
    assert!(after.memory_kib <= before.memory_kib + MEMORY_SLACK_KIB);
    assert!(after.disk_bytes <= before.disk_bytes + owners_share);
    assert!((after.log_bytes - before.log_bytes) as u64 <= owners_share, "{}", daemon.logged());
    assert_eq!(model.requests().len(), 2 * open.len(), "a stranger was obeyed");
    assert!(!tapline.data.join("owners.json").exists(), "a stranger was let in");
}

/// Returns the last message's number.
fn flood(chat: &dyn Chat, size: usize, dice: &mut StdRng) -> Option<usize> {
    let mut last = None;
    for _ in 0..size {
        let guess = format!("/pair {:08X}", dice.random::<u32>());
        let texts = ["hello", "open Settings", "/stop", "/status", &guess, &guess, &"spam ".repeat(200)];
        let said = UserMessage::from(*texts.choose(dice).unwrap());
        let said = match dice.random_range(0..10) {
            0..3 => said.in_group(chat.group().unwrap()),
            3 => UserMessage { media: Some(Media::Photo(b"\xff\xd8".to_vec())), ..said },
            _ => said,
        };
        last = Some(chat.say(dice.random_range(10_000..1_000_000), said));
    }
    last
}
