//! The daemon's memory, its wake-ups, and how soon it acts.

use crate::{
    Targets, Times,
    harness::{Process, Tapline},
};
use jiff::Timestamp;
use serde_json::json;
use std::{fs, time::Duration};
use tapline_gateway::Moment;
use tapline_steps::Event;
use tapline_testkit::{
    chat::{Cloud, DingTalk, Discord, Fake, Feishu, Qq, Telegram, Vendor, WeChat},
    model::{Answer, FakeModel},
};
use tokio::time::sleep;

const OWNER: i64 = 7;
const IDLE_MB: f64 = 12.0;
const SCREENSHOTS: usize = 24;
/// Past the daemon's own wait before it gives memory back.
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
    targets.at_most("idle when new, MB", megabytes(&daemon, "VmRSS:"), IDLE_MB);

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
    targets.at_most("wake-ups in 10 idle seconds", wake_ups(&daemon, Duration::from_secs(10)).await, 0.0);
    targets.at_most("idle after the orders, MB", megabytes(&daemon, "VmRSS:"), IDLE_MB);
    daemon.stop().await;
}

pub async fn with_all_seven(targets: &mut Targets) {
    let model = FakeModel::start(|seen| match seen.turn {
        SCREENSHOTS => Answer::finish("Seen."),
        0 => Answer::call("open_app", json!({"name": "Contacts"})),
        turn => Answer::call("input_text", json!({"text": format!("Person {turn}")})),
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
    println!("all seven, straight after an order on each, MB: {:.1}", megabytes(&daemon, "VmRSS:"));
    order(&telegram, "look for everyone I know").await;
    assert_eq!(model.requests().len(), SCREENSHOTS + 1);
    targets.at_most("peak in a task with screenshots, MB", megabytes(&daemon, "VmHWM:"), 32.0);

    // The most of many looks, since some systems take cold pages back unasked.
    let most_resident = async {
        let mut most = 0_f64;
        // The progress line is edited once more, at the vendor's pace.
        sleep(PAUSE).await;
        for _ in 0..LONG_IDLE.div_duration_f32(PAUSE) as usize {
            sleep(PAUSE).await;
            most = most.max(megabytes(&daemon, "VmRSS:"));
        }
        most
    };
    let (most, wakes) = tokio::join!(most_resident, wake_ups(&daemon, LONG_IDLE));
    targets.at_most("all seven idle after that, at most, MB", most, IDLE_MB);
    println!("  of which not from files: {:.1}", megabytes(&daemon, "RssAnon:"));
    println!("  thread switches in {LONG_IDLE:?}: {wakes}");
    assert!(!daemon.stop().await.stderr.contains("chat link failed"));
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
    let mut moments = events.lines().map(|line| serde_json::from_str::<Moment>(line).unwrap());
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

async fn wake_ups(daemon: &Process, length: Duration) -> f64 {
    let so_far = || -> f64 {
        let threads = fs::read_dir(format!("/proc/{}/task", daemon.pid())).unwrap().flatten();
        let statuses = threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
        statuses.map(|status| field(&status, "voluntary_ctxt_switches:")).sum()
    };
    sleep(LINGERING).await;
    let before = so_far();
    sleep(length).await;
    so_far() - before
}
