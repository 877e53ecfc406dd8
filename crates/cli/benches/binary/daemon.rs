//! The daemon's memory, its wake-ups, and how soon it acts.

use crate::{
    Targets, Times,
    harness::{Process, Tapline},
};
use jiff::Timestamp;
use serde_json::json;
use std::{fs, time::Duration};
use tapline_gateway::TimelineEntry;
use tapline_steps::Event;
use tapline_testkit::{
    chat::{Cloud, DingTalk, Discord, Fake, Feishu, Qq, Telegram, Vendor, WeChat},
    model::{FakeModel, FakeReply},
};
use tokio::time::sleep;

const OWNER: i64 = 7;
/// Of `RssAnon`. The rest of the resident size is the binary's own pages, which the system can drop.
const IDLE_MB: f64 = 6.5;
const SCREENSHOTS: usize = 24;
/// Long enough for the processor to have gone idle.
const PAUSE: Duration = Duration::from_secs(3);
/// Threads that did blocking work linger for ten seconds.
const LINGERING: Duration = Duration::from_secs(12);
/// Long enough for every vendor's heartbeat.
const LONG_IDLE: Duration = Duration::from_secs(120);

pub async fn with_telegram(targets: &mut Targets) {
    let mut config = String::new();
    let telegram = vendor::<Telegram>(&mut config).await;
    let tapline = Tapline::with_config(&config);
    let daemon = tapline.start().await;
    sleep(PAUSE).await;
    idle_memory(targets, &daemon, "idle when new");

    for (how, orders, pause) in [("in a row", 100, Duration::ZERO), ("after idling", 10, PAUSE)] {
        let mut waits = Vec::new();
        for text in ["open Settings", "home", "open Clock", "back"].into_iter().cycle().take(orders) {
            sleep(pause).await;
            telegram.wait_taken().await;
            let sent_at = Timestamp::now();
            order(&telegram, text).await;
            waits.push(last_action(&tapline).duration_since(sent_at).unsigned_abs());
        }
        targets.at_most(&format!("message to first action {how}, p99, ms"), Times(waits).ms(99), 20.0);
    }
    let wakes = wake_ups(&daemon, Duration::from_secs(10)).await;
    targets.at_most("wake-ups in 10 idle seconds", wakes, 0.0);
    idle_memory(targets, &daemon, "idle after the orders");
    daemon.stop().await;
}

pub async fn with_all_seven(targets: &mut Targets) {
    let model = FakeModel::start(|seen| match seen.turn {
        SCREENSHOTS => FakeReply::finish("Seen."),
        0 => FakeReply::call("open_app", json!({"name": "Contacts"})),
        turn => FakeReply::call("input_text", json!({"text": format!("Person {turn}")})),
    });
    let mut config = model.config() + "vision = 'always'\n";
    let telegram = vendor::<Telegram>(&mut config).await;
    let discord = vendor::<Discord>(&mut config).await;
    let feishu = vendor::<Feishu>(&mut config).await;
    let dingtalk = vendor::<DingTalk>(&mut config).await;
    let qq = vendor::<Qq>(&mut config).await;
    let wechat = vendor::<WeChat>(&mut config).await;
    let cloud = vendor::<Cloud>(&mut config).await;
    let tapline = Tapline::with_config(&config);
    let daemon = tapline.start().await;
    tokio::join!(
        order(&telegram, "home"),
        order(&discord, "home"),
        order(&feishu, "home"),
        order(&dingtalk, "home"),
        order(&qq, "home"),
        order(&wechat, "home"),
        order(&cloud, "home")
    );
    order(&telegram, "look for everyone I know").await;
    assert_eq!(model.requests().len(), SCREENSHOTS + 1);
    targets.at_most("peak in a task with screenshots, MB", megabytes(&daemon, "VmHWM:"), 32.0);

    let wakes = wake_ups(&daemon, LONG_IDLE).await;
    idle_memory(targets, &daemon, "all seven idle after that");
    println!("  thread switches in {LONG_IDLE:?}: {wakes}");
    assert!(!daemon.stop().await.stderr.contains("chat link failed"));
}

fn idle_memory(targets: &mut Targets, daemon: &Process, when: &str) {
    targets.at_most(&format!("{when}, RssAnon, MB"), megabytes(daemon, "RssAnon:"), IDLE_MB);
    println!("  whole resident size: {:.1}", megabytes(daemon, "VmRSS:"));
}

async fn vendor<V: Vendor>(config: &mut String) -> Fake<V> {
    let fake = Fake::start().await;
    *config += &fake.config();
    *config += &if V::NAME == Cloud::NAME {
        "accept_tasks = true\n".into()
    } else {
        format!("owners = [{OWNER}]\n")
    };
    fake
}

async fn order<V: Vendor>(fake: &Fake<V>, text: &str) {
    fake.wait_link(0).await;
    let last = fake.sent(OWNER).last().map(|sent| sent.id);
    fake.say(OWNER, text);
    fake.wait_for(OWNER, "a result", |sent| Some(sent.id) > last && sent.text.contains("Done · ")).await;
}

fn last_action(tapline: &Tapline) -> Timestamp {
    let events = fs::read_to_string(tapline.data.join("history/events.jsonl")).unwrap();
    let mut moments = events.lines().map(|line| serde_json::from_str::<TimelineEntry>(line).unwrap());
    moments.rfind(|moment| matches!(moment.event, Event::Resolved { .. })).unwrap().at
}

/// A number from a `/proc` status file.
fn field(status: &str, name: &str) -> f64 {
    let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

fn megabytes(daemon: &Process, name: &str) -> f64 {
    field(&fs::read_to_string(format!("/proc/{}/status", daemon.pid())).unwrap(), name) * 1024.0 / 1e6
}

/// Leaves out sled's pool, which polls on Linux and does not exist on Android.
async fn wake_ups(daemon: &Process, length: Duration) -> f64 {
    let so_far = || -> f64 {
        let threads = fs::read_dir(format!("/proc/{}/task", daemon.pid())).unwrap().flatten();
        let statuses = threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
        let ours = statuses.filter(|status| !status.contains("Name:\tsled"));
        ours.map(|status| field(&status, "voluntary_ctxt_switches:")).sum()
    };
    sleep(LINGERING).await;
    let before = so_far();
    sleep(length).await;
    so_far() - before
}
