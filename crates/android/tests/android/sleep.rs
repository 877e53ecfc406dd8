use crate::rig::Rig;
use futures_util::future::BoxFuture;
use jiff::{Timestamp, tz::TimeZone};
use serde_json::json;
use std::{
    sync::{Arc, Mutex},
    time::Duration,
};
use tapline_base::{Clock, TimeSource};

/// As on a phone: time spent in deep sleep counts, but tokio's timers do not notice it.
#[derive(Clone)]
pub struct DeepSleepClock {
    awake: Clock,
    slept: Arc<Mutex<Duration>>,
}

impl DeepSleepClock {
    pub fn new() -> Self {
        Self { awake: Clock::virtual_time(), slept: Arc::default() }
    }

    pub fn sleep_deeply(&self, seconds: u64) {
        *self.slept.lock().unwrap() += Duration::from_secs(seconds);
    }
}

impl TimeSource for DeepSleepClock {
    fn uptime(&self) -> Duration {
        self.awake.uptime() + *self.slept.lock().unwrap()
    }

    fn now(&self) -> Timestamp {
        self.awake.now() + *self.slept.lock().unwrap()
    }

    fn zone(&self) -> TimeZone {
        self.awake.zone()
    }

    fn sleep_until(&self, uptime: Duration) -> BoxFuture<'static, ()> {
        self.awake.sleep(uptime.saturating_sub(self.uptime()))
    }
}

/// What the host was last told: `[processor, screen, alarm]` in seconds.
async fn power(rig: &Rig) -> [u64; 3] {
    rig.pass(0.01).await;
    let told = rig.asked("power").pop().unwrap();
    ["cpu_ms", "screen_ms", "alarm_ms"].map(|key| told[key].as_u64().unwrap().div_ceil(1000))
}

#[tokio::test(start_paused = true)]
async fn a_timer_sets_the_alarm_and_ends_when_it_rings_after_deep_sleep() {
    let sleeper = DeepSleepClock::new();
    let rig = Rig::on(Clock::new(sleeper.clone()), 36);
    let [heartbeat, later] =
        [40, 3600].map(|seconds| tokio::spawn(rig.clock.sleep(Duration::from_secs(seconds))));
    assert_eq!(power(&rig).await, [0, 0, 40]);
    sleeper.sleep_deeply(40);
    rig.report("alarm", json!({}));
    assert_eq!(power(&rig).await, [0, 0, 300], "the watchdog comes before the later timer");
    assert!(heartbeat.is_finished() && !later.is_finished());
}

#[tokio::test(start_paused = true)]
async fn a_days_heartbeats_hold_the_processor_for_minutes() {
    const BEATS: u64 = 86_400 / 41;
    let sleeper = DeepSleepClock::new();
    let rig = Rig::on(Clock::new(sleeper.clone()), 36);
    let clock = rig.clock.clone();
    tokio::spawn(async move {
        loop {
            clock.sleep(Duration::from_secs(41)).await;
        }
    });
    for _ in 0..BEATS {
        rig.pass(0.01).await;
        sleeper.sleep_deeply(41);
        rig.report("alarm", json!({}));
    }
    assert_eq!(power(&rig).await, [0, 0, 41]);
    let releases = rig.asked("alarm_handled");
    let held_ms: u64 = releases.iter().map(|release| release["release_after_ms"].as_u64().unwrap()).sum();
    assert_eq!(releases.len() as u64, BEATS);
    assert!(held_ms < 4 * 60_000, "{held_ms}");
}

#[tokio::test(start_paused = true)]
async fn a_timer_too_near_for_an_alarm_keeps_the_processor_on() {
    let rig = Rig::new(36);
    tokio::spawn(rig.clock.sleep(Duration::from_secs(2)));
    assert_eq!(power(&rig).await, [5, 0, 5]);
    rig.pass(2.0).await;
    assert_eq!(power(&rig).await, [0, 0, 300]);
}

#[tokio::test(start_paused = true)]
async fn locks_are_held_and_renewed_only_while_needed() {
    let rig = Rig::new(36);
    let (first, second, screen) =
        (rig.power.keep_cpu_on(), rig.power.keep_cpu_on(), rig.power.keep_screen_on());
    assert_eq!(power(&rig).await, [600, 600, 300]);
    let told = rig.asked("power").len();
    for _ in 0..400 {
        rig.clock.sleep(Duration::from_secs(1)).await;
    }
    assert_eq!(rig.asked("power").len(), told + 1, "one renewal, and no word of the timers");
    drop((first, screen));
    assert_eq!(power(&rig).await, [600, 0, 300]);
    drop(second);
    assert_eq!(power(&rig).await, [0, 0, 300]);
}
