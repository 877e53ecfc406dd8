use crate::rig::*;
use futures_util::future::BoxFuture;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde_json::json;
use std::{
    sync::{Arc, Mutex},
    time::Duration,
};
use tapline_agent::{Library, ScriptKind};
use tapline_base::{Clock, TimeSource};
use tapline_gateway::Access;
use tapline_sim::Fault;

pub const HOUR: u64 = 3600;
pub const DAY: u64 = 24 * HOUR;
const NEW_YORK: &str = "EST5EDT,M3.2.0,M11.1.0";

/// A wall clock that can be set, as a phone's can. It counts sleeps.
#[derive(Clone)]
pub struct Wall(Clock, Arc<Mutex<(SignedDuration, TimeZone, usize)>>);

impl TimeSource for Wall {
    fn uptime(&self) -> Duration {
        self.0.uptime()
    }

    fn now(&self) -> Timestamp {
        self.0.now() + self.1.lock().unwrap().0
    }

    fn zone(&self) -> TimeZone {
        self.1.lock().unwrap().1.clone()
    }

    fn sleep_until(&self, uptime: Duration) -> BoxFuture<'static, ()> {
        self.1.lock().unwrap().2 += 1;
        self.0.sleep_until(uptime)
    }
}

impl Wall {
    fn set(&self, local: &str) {
        let time = self.zone().to_timestamp(local.parse().unwrap()).unwrap();
        self.1.lock().unwrap().0 = time.duration_since(self.0.now());
    }
}

/// In New York. 15 January 2027 is a Friday.
pub fn rig_at(local: &str) -> (Rig, Wall) {
    let state = (SignedDuration::ZERO, TimeZone::posix(NEW_YORK).unwrap(), 0);
    let wall = Wall(Clock::virtual_time(), Arc::new(Mutex::new(state)));
    wall.set(local);
    (Rig::open(tempfile::tempdir().unwrap(), Clock::new(wall.clone())), wall)
}

/// The local times at which this task has started.
pub fn runs(rig: &Rig, task: &str) -> Vec<String> {
    let records =
        rig.gateway.history().tasks(usize::MAX).into_iter().rev().filter(|record| record.text == task);
    records
        .map(|record| rig.clock.zone().to_datetime(record.started).strftime("%a %d %R").to_string())
        .collect()
}

/// Tapline is killed, and starts again at that time.
pub async fn restarted(rig: Rig, wall: &Wall, local: &str) -> Rig {
    let left = rig.crash();
    rig.gateway.shut_down().await;
    wall.set(local);
    Rig::open(left, rig.clock.clone())
}

#[tokio::test(start_paused = true)]
async fn a_weekday_schedule_needs_no_model_and_takes_skips_and_extra_dates() {
    let (rig, _) = rig_at("2027-01-15T08:00");
    rig.phone.inject_fault(Fault::PinLock);
    rig.say(ANN, "Every weekday at 8:55, open Clock").await;
    assert!(rig.gateway.schedules().is_empty());
    assert!(rig.allows(ANN).await.contains("Monday to Friday at 08:55: open Clock"));
    let confirmed = rig.takes(ANN, "Scheduled").await;
    assert!(
        confirmed.contains("Next: Fri 15 Jan 2027 at 08:55") && confirmed.contains("has a PIN"),
        "{confirmed}"
    );
    rig.phone.unlock();

    rig.say(ANN, "skip Monday").await;
    rig.takes(ANN, "not Mon 18 Jan 2027").await;
    rig.say(ANN, "明天也执行").await;
    rig.takes(ANN, "另加 2027年1月16日").await;
    rig.say(ANN, "Run it now!").await;
    let result = rig.takes(ANN, "Schedule #1: open Clock").await;
    assert!(result.contains("<image>"), "{result}");
    rig.pass(5 * DAY).await;
    assert_eq!(runs(&rig, "open Clock"), ["Fri 15 08:00", "Fri 15 08:55", "Sat 16 08:55", "Tue 19 08:55"]);
    assert!(rig.asked().is_empty());
    assert!(rig.sent(ANN).iter().all(|sent| !sent.text.contains("did not run")));

    rig.say(ANN, "/schedules").await;
    rig.hears(ANN, "#1 Monday to Friday at 08:55: open Clock\nNext: Wed 20 Jan").await;
    rig.say(ANN, "/schedules cancel 1").await;
    rig.pass(3 * DAY).await;
    assert_eq!(runs(&rig, "open Clock").len(), 4);
}

#[tokio::test(start_paused = true)]
async fn on_a_phone_with_no_pin_a_confirmation_adds_only_the_time_zone() {
    let (rig, _) = rig_at("2027-01-15T08:00");
    let confirmed = rig.schedule("every day at 8:55, open Clock").await;
    assert!(
        confirmed.contains("Next: Fri 15 Jan 2027 at 08:55.\nTime zone: UTC-05:00.\nDone ·"),
        "{confirmed}"
    );
}

#[tokio::test(start_paused = true)]
async fn daylight_saving_neither_loses_nor_doubles_a_run() {
    let (rig, _) = rig_at("2027-03-13T00:00");
    rig.schedule("every day at 2:30 go home").await;
    rig.pass(3 * DAY).await;
    assert_eq!(runs(&rig, "go home"), ["Sat 13 02:30", "Sun 14 03:30", "Mon 15 02:30"]);

    let (rig, _) = rig_at("2027-11-06T00:00");
    rig.schedule("every day at 1:30 go home").await;
    rig.pass(3 * DAY).await;
    assert_eq!(runs(&rig, "go home"), ["Sat 06 01:30", "Sun 07 01:30", "Mon 08 01:30"]);
}

#[tokio::test(start_paused = true)]
async fn a_moved_clock_or_zone_is_noticed_and_repeats_nothing() {
    let (rig, wall) = rig_at("2027-01-15T01:00");
    rig.schedule("every day at 9:00 go home").await;
    wall.set("2027-01-15T08:59");
    rig.pass(600).await;
    assert_eq!(runs(&rig, "go home").len(), 1);

    wall.set("2027-01-15T08:00");
    rig.pass(2 * HOUR).await;
    wall.1.lock().unwrap().1 = TimeZone::posix("PST8").unwrap();
    rig.pass(4 * HOUR).await;
    assert_eq!(runs(&rig, "go home").len(), 1, "9:00 came twice more on the same day");

    wall.set("2027-01-18T12:00");
    rig.pass(600).await;
    rig.hears(ANN, "was due Mon 18 Jan 2027 at 09:00").await;
    rig.hears(ANN, "Earlier runs missed too: 2.").await;
    wall.set("1970-01-01T08:00");
    rig.pass(2 * HOUR).await;
    wall.set("2027-01-15T12:00");
    rig.pass(3 * DAY).await;
    assert_eq!(runs(&rig, "go home")[1..], ["Sat 16 09:00", "Sun 17 09:00", "Mon 18 09:00"]);
}

#[tokio::test(start_paused = true)]
async fn years_ahead_and_back_cost_one_message_each_and_no_run_or_date() {
    let (rig, wall) = rig_at("2027-01-15T10:01");
    rig.schedule("every day at 9:00 go home").await;
    rig.schedule("every Sunday every 5 minutes, remind me to stretch").await;
    rig.schedule("tomorrow at 12:00 open Clock").await;
    rig.say(ANN, "/schedules skip 1 2027-01-17").await;
    rig.takes(ANN, "not Sun 17 Jan").await;

    wall.set("2047-01-15T10:01");
    rig.pass(HOUR).await;
    let told = rig.takes(ANN, "Earlier runs missed too: 1000+.").await;
    assert!(
        told.matches("did not run").count() == 3 && told.contains("#3 was due Sat 16 Jan 2027"),
        "{told}"
    );
    rig.say(ANN, "/schedules cancel 2").await;

    wall.set("2027-01-15T12:00");
    rig.pass(3 * DAY).await;
    assert_eq!(runs(&rig, "go home"), ["Sat 16 09:00", "Mon 18 09:00"]);
    rig.say(ANN, "/schedules").await;
    assert!(!rig.takes(ANN, "Next: Tue 19 Jan").await.contains("not Sun"));
}

#[tokio::test(start_paused = true)]
async fn a_schedule_that_was_set_years_ahead_says_once_why_it_waits() {
    let (rig, wall) = rig_at("2032-01-15T10:00");
    rig.schedule("every day at 9:00 go home").await;
    wall.set("2027-01-15T10:00");
    rig.pass(2 * DAY).await;
    assert_eq!(
        rig.takes(ANN, "the phone's clock now says Fri 15 Jan 2027").await.matches("waits").count(),
        1
    );
    rig.say(ANN, "/schedules").await;
    rig.hears(ANN, "Next: Fri 16 Jan 2032").await;
}

#[tokio::test(start_paused = true)]
async fn a_database_that_was_lost_years_ahead_holds_nothing_up_once_the_clock_is_back() {
    let (rig, wall) = rig_at("2027-01-15T08:00");
    rig.schedule("every day at 9:00 go home").await;
    let left = rig.crash();
    rig.gateway.shut_down().await;
    std::fs::write(left.path().join("messages/db"), "").unwrap();
    wall.set("2032-01-15T08:00");
    let rig = Rig::open(left, rig.clock.clone());
    rig.hears(ANN, "was damaged").await;
    wall.set("2027-01-15T08:30");
    rig.say(ANN, "open Clock").await;
    rig.pass(HOUR).await;
    assert_eq!(rig.ran()[1..], ["open Clock", "go home"]);
}

#[tokio::test(start_paused = true)]
async fn a_restart_runs_what_is_just_due_once_and_reports_what_is_late() {
    let (rig, wall) = rig_at("2027-01-15T08:00");
    rig.schedule("every day at 9:00 go home").await;
    let rig = restarted(rig, &wall, "2027-01-15T09:04").await;
    rig.takes(ANN, "Schedule #1: go home").await;
    let rig = restarted(rig, &wall, "2027-01-15T09:06").await;
    rig.pass(60).await;
    let rig = restarted(rig, &wall, "2027-01-16T09:11").await;
    rig.takes(ANN, "could not start within 10 minutes").await;
    let rig = restarted(rig, &wall, "2027-01-16T09:30").await;
    rig.pass(60).await;
    assert!(rig.sent(ANN).is_empty());
    assert_eq!(runs(&rig, "go home"), ["Fri 15 09:04"]);
}

#[tokio::test(start_paused = true)]
async fn it_heads_the_queue_but_does_not_wait_over_ten_minutes() {
    let (rig, _) = rig_at("2027-01-15T08:00");
    rig.schedule("in 5 minutes, go home").await;
    rig.schedule("in 12 minutes, open Clock").await;
    rig.say(ANN, "/pause").await;
    rig.say(ANN, "open Settings").await;
    rig.pass(15 * 60).await;
    rig.hears(ANN, "Schedule #1 was due Fri 15 Jan 2027 at 08:05").await;
    rig.say(ANN, "/resume").await;
    rig.pass(60).await;
    assert_eq!(rig.ran()[2..], ["open Clock", "open Settings"]);
    assert!(rig.gateway.schedules().is_empty(), "a single time goes once it is over");
}

#[tokio::test(start_paused = true)]
async fn an_idle_gateway_sleeps_only_while_a_time_is_set() {
    let (rig, wall) = rig_at("2027-01-15T08:00");
    let sleeps_in_an_hour = async || {
        rig.pass(60).await;
        wall.1.lock().unwrap().2 = 0;
        wall.0.sleep(Duration::from_secs(HOUR)).await;
        wall.1.lock().unwrap().2
    };
    rig.schedule("when the battery is low, tell me").await;
    assert_eq!(sleeps_in_an_hour().await, 0);
    rig.schedule("tomorrow at 9:00 remind me to stretch").await;
    assert_eq!(sleeps_in_an_hour().await, 12);
    rig.pass(DAY).await;
    rig.hears(ANN, "Reminder:\nstretch").await;
    assert_eq!(sleeps_in_an_hour().await, 0);
}

#[tokio::test(start_paused = true)]
async fn steps_can_be_approved_ahead_exactly_and_money_never() {
    let (rig, _) = rig_at("2027-01-15T08:00");
    rig.switch_on_senses();
    let pay = "name = 'stall'\npackage = 'org.stall'\nlabel = 'Stall'\n[pages.main]\nbody = [{ is = 'button', text = 'Pay $5.00' }]";
    rig.phone.install(pay).unwrap();
    rig.schedule("every day at 9:00 do my morning errand").await;
    let sms = |text| ("send_sms", json!({"number": "5550100", "text": text}));
    let errand = || [sms("hi"), open("Stall"), ("tap", json!({"text": "Pay $5.00"})), finish("did it")];
    let sent = || rig.phone.get("messages.sent").as_array().unwrap().len();

    rig.script(errand());
    rig.say(ANN, "/schedules approve 1").await;
    assert!(rig.allows(ANN).await.contains("Text: hi"));
    assert!(rig.allows(ANN).await.contains("$5.00"));
    rig.takes(ANN, "did it").await;

    rig.script(errand());
    rig.pass(HOUR).await;
    assert!(rig.allows(ANN).await.contains("$5.00"), "the first question is about the money");
    rig.takes(ANN, "did it").await;
    assert_eq!(sent(), 2);

    for (steps, more) in [(vec![sms("hi!")], 0), (vec![sms("hi"), sms("hi")], 1)] {
        let before = sent();
        rig.script(steps);
        rig.pass(DAY + 600).await;
        rig.takes(ANN, "none came").await;
        assert_eq!(sent(), before + more);
    }
    rig.script([sms("hi")]);
    rig.say(ANN, "text them").await;
    rig.takes(ANN, "/approve").await;
    assert_eq!(sent(), 3, "it holds for that schedule alone");
}

#[tokio::test(start_paused = true)]
async fn a_model_schedules_only_what_the_owner_approves() {
    let (rig, _) = rig_at("2027-01-15T08:00");
    Library::new(rig.data.path()).save(ScriptKind::Scripts, "punch", "#launch Clock").unwrap();
    let set = |when, task| ("schedule", json!({"when": when, "task": task}));
    rig.script([set("fortnightly", "x"), set("today at 07:00", "x"), set("in 5 minutes", "/run nothing")]);
    rig.script([set("every Mon-Fri at 08:55", "/run punch"), finish("set")]);
    rig.say(ANN, "punch in for me on work mornings").await;
    assert!(rig.allows(ANN).await.contains("Monday to Friday at 08:55: /run punch"));
    rig.takes(ANN, "Scheduled: #1").await;
    let told = rig.asked().pop().unwrap();
    assert!(told.contains("cannot read that as a time") && told.contains("has passed"), "{told}");
    rig.pass(HOUR).await;
    assert_eq!(rig.phone.page(), "clock.main");

    rig.script([("schedule", json!({"edit": "cancel 1"}))]);
    rig.say(ANN, "no more punching in").await;
    rig.takes(ANN, "Cancel: #1").await;
    rig.say(ANN, "/deny").await;
    rig.pass(5).await;
    assert_eq!(rig.gateway.schedules().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_unclear_edit_asks_which() {
    let (rig, _) = rig_at("2027-01-15T10:00");
    rig.schedule("every day at 9:00 go home").await;
    rig.schedule("every day at 18:00 go back").await;
    rig.say(ANN, "skip tomorrow").await;
    rig.hears(ANN, "/schedules skip 2 2027-01-16").await;
    rig.say(ANN, "/schedules skip 1 today").await;
    rig.hears(ANN, "has passed").await;
}

#[tokio::test(start_paused = true)]
async fn a_mistyped_list_of_owners_erases_nothing_and_runs_nothing() {
    let (rig, _) = rig_at("2027-01-15T10:00");
    rig.schedule("every day at 9:00 go home").await;
    rig.schedule("tomorrow at 12:00 open Clock").await;
    rig.say(ANN, "/remember my cat is Tom").await;
    let list = |id: &str| {
        rig.gateway.attach(
            "test",
            rig.chat.clone(),
            Access::Listed { owners: vec![id.into()], groups: vec![] },
        )
    };
    rig.gateway.detach("test");
    list("anne");
    rig.pass(2 * DAY).await;
    assert_eq!(rig.gateway.schedules().len(), 2);
    assert!(runs(&rig, "go home").is_empty());

    list(ANN);
    rig.takes(ANN, "#2 was due Sat 16 Jan 2027").await;
    rig.say(ANN, "/remember").await;
    rig.hears(ANN, "1. my cat is Tom").await;
    rig.pass(DAY).await;
    assert_eq!(runs(&rig, "go home"), ["Mon 18 09:00"]);
}

#[tokio::test(start_paused = true)]
async fn an_owner_who_is_removed_takes_their_schedules_and_facts_along() {
    let (rig, _) = rig_at("2027-01-15T10:00");
    rig.gateway.add_owner("test", "cat", "Cat").unwrap();
    rig.say("cat", "every day at 9:00 go home").await;
    rig.allows("cat").await;
    rig.say("cat", "/remember I like fish").await;
    rig.takes("cat", "Scheduled").await;
    rig.gateway.remove_owner("test", "cat").unwrap();
    assert!(rig.gateway.schedules().is_empty());
    assert!(!std::fs::read_to_string(rig.data.path().join("facts.json")).unwrap().contains("fish"));
}

#[tokio::test(start_paused = true)]
async fn skipping_the_only_run_says_that_it_is_cancelled() {
    let (rig, _) = rig_at("2027-01-15T08:00");
    rig.say(ANN, "Remind me to call Ann tomorrow at 9").await;
    rig.allows(ANN).await;
    rig.takes(ANN, "Scheduled").await;
    rig.say(ANN, "skip tomorrow").await;
    rig.takes(ANN, "only run, so I cancelled #1").await;
    rig.pass(1).await;
    assert!(rig.gateway.schedules().is_empty());
}
