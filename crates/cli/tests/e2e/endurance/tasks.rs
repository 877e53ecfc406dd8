//! Tasks without end, from all seven channels. The simulated phone runs without animation, which
//! saves only the waiting: every step is still aimed, judged, acted and recorded.

use super::{
    crowd::{Crowd, PATIENCE, breathe},
    dice,
    gauges::{Gauges, bytes_in},
    install, setting,
};
use crate::harness::Process;
use rand::{Rng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;
use std::{collections::BTreeMap, time::Duration};
use tapline_testkit::{
    chat::{Media, UserMessage},
    model::{FakeModel, FakeReply},
};
use tokio::time::{Instant, sleep};

const READINGS: usize = 10;
/// The limits of the history's three journals, each of two files.
const HISTORY_BYTES: u64 = 9 << 20;
const OTHER_BYTES: u64 = 4 << 20;
/// Caches and the ring of seen ids are full by then.
const WARM_AFTER: usize = 2_000;
const MEMORY_SLACK_KIB: u64 = 1024;
/// For the last replies to leave.
const REST: Duration = Duration::from_secs(6);
const MAX_OPEN_FILES: usize = 100;
const MOST_THREADS: u64 = 40;

#[tokio::test]
#[ignore = "takes minutes, since a short run could not fail; scripts/trials runs it"]
async fn tasks_in_a_row_leave_memory_flat_and_disk_bounded() {
    let size = setting("TASKS", 10_000);
    assert!(size >= 2 * WARM_AFTER, "TRIAL_TASKS must be at least {}", 2 * WARM_AFTER);
    let mut dice = dice();
    let mut crowd = Crowd::gather().await;
    let model = FakeModel::start(|seen| match seen.turn {
        0 => FakeReply::call("open_app", json!({"name": "Settings"})).and("tap", json!({"text": "Display"})),
        _ => FakeReply::finish(&format!("Dark theme is number {}.", seen.element("Dark theme"))),
    });
    let tapline = install(&crowd, &model);
    let daemon = Process::spawn(tapline.command(&["run", "--phone", "sim:instant"])).ready().await;
    crowd.wait_linked().await;
    println!("at first: {}", Gauges::read(&tapline, &daemon));

    let began = Instant::now();
    let mut kinds = BTreeMap::new();
    let mut warm = Vec::new();
    for so_far in (1..=READINGS).map(|reading| size * reading / READINGS) {
        let mut heard = Instant::now();
        while crowd.orders.len() < so_far || crowd.waiting().next().is_some() {
            crowd.order(so_far, |number| {
                let (kind, said) = order(number, &mut dice);
                *kinds.entry(kind).or_insert(0) += 1;
                said
            });
            breathe().await;
            if crowd.hear() > 0 {
                heard = Instant::now();
                model.forget_requests();
            }
            assert!(heard.elapsed() < PATIENCE, "{}", crowd.complaints());
        }
        let (now, history) = (Gauges::read(&tapline, &daemon), bytes_in(&tapline.data.join("history")));
        println!("after {so_far}: {now}; history and audit are {} KiB of the disk", history >> 10);
        assert!(history <= HISTORY_BYTES && now.disk_bytes <= history + OTHER_BYTES);
        assert!(now.open_files <= MAX_OPEN_FILES && now.threads <= MOST_THREADS);
        if so_far > WARM_AFTER {
            sleep(REST).await;
            let rested = Gauges::read(&tapline, &daemon).memory_kib;
            println!("  memory after a rest: {rested} KiB");
            warm.push(rested);
        }
    }
    let failed = crowd.orders.iter().filter(|order| order.ending != Some("Done")).count();
    println!("{size} tasks in {:.0?}, {failed} not done: {kinds:?}", began.elapsed());
    assert_eq!(failed, 0);
    let [first, .., last] = warm[..] else { panic!("too few readings of memory: {warm:?}") };
    assert!(last <= first + MEMORY_SLACK_KIB, "memory grew from {first} to {last} KiB");
    daemon.stop().await;
}

fn order(number: usize, dice: &mut StdRng) -> (&'static str, UserMessage) {
    let question = format!("where is dark theme, asks visitor {number}");
    match dice.random_range(0..100) {
        0..2 => ("screenshot", "screenshot".into()),
        2..5 => {
            ("model, with a photo", UserMessage { text: question, ..Media::Photo(vec![0xff; 50_000]).into() })
        }
        5..30 => ("model", question.into()),
        30..60 => ("script", "#launch Settings\n#tap \"Display\"\n#expect \"Dark theme\"\n#home".into()),
        _ => (
            "router",
            (*["open Clock", "open Notes", "home", "what is on screen"].choose(dice).unwrap()).into(),
        ),
    }
}
