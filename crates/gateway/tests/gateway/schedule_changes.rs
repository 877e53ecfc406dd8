use crate::{
    rig::*,
    schedules::{DAY, HOUR, restarted, rig_at, runs},
};
use serde_json::json;
use std::collections::BTreeSet;
use tapline_agent::{Library, ScriptKind};

#[tokio::test(start_paused = true)]
async fn a_paused_schedule_neither_runs_nor_is_missed_and_takes_a_new_time_and_task() {
    let (rig, wall) = rig_at("2027-01-15T08:00");
    rig.schedule("every weekday at 8:55, open Clock").await;
    rig.say(ANN, "pause schedule 1").await;
    rig.takes(ANN, "Paused #1").await;
    let rig = restarted(rig, &wall, "2027-01-18T08:00").await;
    rig.pass(2 * HOUR).await;
    assert!(rig.sent(ANN).is_empty());

    rig.say(ANN, "Move schedule 1 to 9:30").await;
    rig.takes(ANN, "Monday to Friday at 09:30: open Clock\nPaused.").await;
    rig.say(ANN, "/schedules task 1 open Notes").await;
    rig.takes(ANN, "09:30: open Notes").await;
    rig.say(ANN, "/schedules time 1 today at 06:00").await;
    rig.takes(ANN, "That time has passed").await;
    rig.say(ANN, "恢复定时任务1").await;
    rig.takes(ANN, "下次：2027年1月19日").await;
    rig.pass(DAY).await;
    assert_eq!(rig.ran(), ["every weekday at 8:55, open Clock", "open Notes"]);
    assert_eq!(runs(&rig, "open Notes"), ["Tue 19 09:30"]);
    assert!(rig.asked().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_change_that_the_model_makes_waits_for_the_owner() {
    let (rig, _) = rig_at("2027-01-15T08:00");
    rig.schedule("every day at 9, open Clock").await;
    rig.script([("schedule", json!({"edit": "task 1 open Notes"})), finish("Changed it.")]);
    rig.say(ANN, "make the morning job open my notes").await;
    rig.hears(ANN, "Change #1 to every day at 09:00: open Notes").await;
    assert_eq!(rig.gateway.schedules()[0].task, "open Clock");
    rig.allows(ANN).await;
    rig.hears(ANN, "Changed it.").await;
    assert_eq!(rig.gateway.schedules()[0].task, "open Notes");
}

#[tokio::test(start_paused = true)]
async fn every_few_days_keeps_its_count_and_ends_on_its_last_day() {
    let (rig, _) = rig_at("2027-01-15T07:00");
    rig.schedule("every 3 days at 8:00 until January 21, open Clock").await;
    rig.schedule("every other Saturday at 8:00, open Notes").await;
    rig.pass(16 * DAY).await;
    assert_eq!(runs(&rig, "open Clock"), ["Fri 15 08:00", "Mon 18 08:00", "Thu 21 08:00"]);
    assert_eq!(runs(&rig, "open Notes"), ["Sat 16 08:00", "Sat 30 08:00"]);
    assert_eq!(rig.gateway.schedules().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_random_moment_stays_in_its_window_and_comes_once_a_day() {
    let (rig, _) = rig_at("2027-01-15T07:00");
    rig.schedule("every day between 8:40 and 8:55, open Clock").await;
    rig.pass(7 * DAY).await;
    let runs = runs(&rig, "open Clock");
    let days: BTreeSet<_> = runs.iter().map(|run| &run[..6]).collect();
    let times: BTreeSet<_> = runs.iter().map(|run| &run[7..]).collect();
    assert!(runs.len() == 7 && days.len() == 7 && times.len() > 2, "{runs:?}");
    assert!(times.iter().all(|time| ("08:40".."08:55").contains(time)), "{runs:?}");
}

#[tokio::test(start_paused = true)]
async fn a_schedule_follows_its_script_to_a_new_name() {
    let (rig, _) = rig_at("2027-01-15T07:00");
    let library = Library::new(rig.data.path());
    library.save(ScriptKind::Scripts, "Morning", "#launch Clock").unwrap();
    rig.schedule("every day at 8:00, /run morning").await;
    assert_eq!(rig.gateway.schedules_running("Morning").len(), 1);
    library.save(ScriptKind::Scripts, "Wake up", "#launch Clock").unwrap();
    rig.gateway.follow_script("Morning", "Wake up").unwrap();
    library.remove(ScriptKind::Scripts, "Morning").unwrap();
    rig.pass(2 * HOUR).await;
    assert!(rig.takes(ANN, "/run Wake up").await.contains("Done ·"));
}

#[tokio::test(start_paused = true)]
async fn charging_fires_each_time_it_starts_and_not_while_it_lasts() {
    let rig = Rig::new();
    rig.phone.set_battery(40, true);
    rig.schedule("when charging starts, tell me").await;
    for (percent, charging) in [(41, true), (41, false), (39, true), (40, true), (40, false), (38, true)] {
        rig.phone.set_battery(percent, charging);
        rig.pass(5).await;
    }
    let told = rig.takes(ANN, "Charging has started").await;
    assert!(
        told.matches("Trigger #1").count() == 2 && told.contains("39%") && told.contains("38%"),
        "{told}"
    );
}

#[tokio::test(start_paused = true)]
async fn joining_wifi_fires_once_for_each_join() {
    let rig = Rig::new();
    rig.schedule("when I join Wi-Fi, tell me").await;
    for on in [true, false, false, true, true] {
        rig.phone.set("settings.wifi", on);
        rig.network.send_replace(());
        rig.pass(5).await;
    }
    assert_eq!(rig.takes(ANN, "joined a Wi-Fi").await.matches("Trigger #1").count(), 2);
}
