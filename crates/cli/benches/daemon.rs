//! `cargo bench -p tapline --bench daemon`: the real binary on Linux, with the simulated phone and
//! fake vendors.
#![expect(clippy::disallowed_methods, clippy::unwrap_used, reason = "a benchmark in real time")]

#[path = "../tests/e2e/harness.rs"]
#[expect(dead_code, reason = "shared with the tests")]
mod harness;

use harness::{Process, Tapline};
use jiff::Timestamp;
use std::{
    fs,
    time::{Duration, Instant},
};
use tapline_gateway::Moment;
use tapline_steps::Event;
use tapline_testkit::chat::{
    Cloud, DingTalk, Discord, Fake, FakeTelegram, Feishu, Qq, Telegram, Vendor, WeChat,
};

const OWNER: i64 = 7;
const ORDERS: usize = 100;
const STARTS: usize = 20;
const IDLE: Duration = Duration::from_secs(10);
/// Long enough for every vendor's heartbeat.
const LONG_IDLE: Duration = Duration::from_secs(120);

#[tokio::main]
async fn main() {
    let telegram = FakeTelegram::start().await;
    let tapline = Tapline::with_config(&format!("{}owners = [{OWNER}]\n", telegram.config()));
    let daemon = tapline.start().await;
    telegram.wait_taken().await;
    idle("new", &daemon, IDLE).await;

    let (mut sent_at, mut last) = (Vec::new(), 0);
    for order in ["open Settings", "home", "open Clock", "back"].into_iter().cycle().take(ORDERS) {
        telegram.wait_taken().await;
        sent_at.push(Timestamp::now());
        telegram.say(OWNER, order);
        last = telegram
            .wait_for(OWNER, "a result", |sent| sent.id > last && sent.text.contains("\nDone"))
            .await
            .id;
    }
    let events = fs::read_to_string(tapline.data.join("history/events.jsonl")).unwrap();
    let moments = events.lines().map(|line| serde_json::from_str::<Moment>(line).unwrap());
    let acted = moments.filter(|moment| matches!(moment.event, Event::Resolved { .. }));
    let waits = acted.zip(sent_at).map(|(moment, sent)| moment.at.duration_since(sent).unsigned_abs());
    report("message to first action (target 20 ms)", waits.collect());
    idle("after the orders", &daemon, IDLE).await;
    daemon.stop().await;

    let mut starts = Vec::new();
    for _ in 0..STARTS {
        let began = Instant::now();
        let daemon = tapline.start().await;
        starts.push(began.elapsed());
        daemon.kill().await;
    }
    report("start to ready (target 50 ms)", starts);
    all_seven().await;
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

async fn use_once<V: Vendor>(fake: &Fake<V>) {
    fake.wait_link(0).await;
    fake.say(OWNER, "home");
    fake.wait_for(OWNER, "a result", |sent| sent.text.contains(" · ")).await;
}

async fn all_seven() {
    let mut config = String::new();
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
        use_once(&telegram),
        use_once(&discord),
        use_once(&feishu),
        use_once(&dingtalk),
        use_once(&qq),
        use_once(&wechat),
        use_once(&cloud)
    );
    idle("all seven connected and used once", &daemon, LONG_IDLE).await;
    assert!(!daemon.stop().await.stderr.contains("chat link failed"));
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |percent: usize| times[(times.len() - 1) * percent / 100];
    println!("{what}: least {:.1?}, median {:.1?}, p99 {:.1?}", at(0), at(50), at(99));
}

/// A number from a `/proc` status file.
fn field(status: &str, name: &str) -> u64 {
    let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

async fn idle(when: &str, daemon: &Process, length: Duration) {
    let folder = format!("/proc/{}", daemon.pid());
    let wakes = |of_sled: bool| -> u64 {
        let threads = fs::read_dir(format!("{folder}/task")).unwrap().flatten();
        let statuses = threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
        let chosen = statuses.filter(|status| status.starts_with("Name:\tsled") == of_sled);
        chosen.map(|status| field(&status, "voluntary_ctxt_switches:")).sum()
    };
    // Threads that did blocking work linger for ten seconds.
    tokio::time::sleep(IDLE + Duration::from_secs(2)).await;
    let before = [false, true].map(wakes);
    tokio::time::sleep(length).await;
    let [ours, sled] = [0, 1].map(|kind| wakes(kind == 1).saturating_sub(before[kind]));
    let status = fs::read_to_string(format!("{folder}/status")).unwrap();
    let [all, own] = ["VmRSS:", "RssAnon:"].map(|name| field(&status, name) as f64 / 1024.0);
    println!("idle, {when}: {all:.1} MiB resident (target 12), {own:.1} not from files");
    println!("  wake-ups in {length:?}: {ours}, and {sled} in sled's pool, which Android does not have");
}
