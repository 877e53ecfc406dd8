//! A new time or task for a schedule, and following a script to its new name.

use super::expand_task;
use crate::{
    command_syntax::ParsedCommand,
    schedules::{Schedule, WatchLog},
    state::Shared,
    task::ScheduleId,
};
use jiff::ZonedDateTime;
use tapline_agent::{Library, Script, ScriptError, ScriptKind};
use tapline_base::{Words, text::is_invisible, words};
use tapline_steps::Risk;
use tapline_times::{Change, Tells, When, watch_in};

/// The owner must be shown all of it.
const TASK_CHARS: usize = 1000;

/// A task as it is stored, or what is wrong with it.
pub(super) fn checked_task(shared: &Shared, when: &When, task: &str) -> Result<String, Words> {
    let timed = when.is_timed();
    if !timed && tapline_times::only_forwards(task) {
        return Ok(String::new());
    }
    let task = task.trim().replace(is_invisible, "");
    if task.chars().count() > TASK_CHARS || timed && task.is_empty() {
        return Err(words!(
            "A schedule's task has 1 to {TASK_CHARS} characters.",
            "定时任务的内容须为 1 到 {TASK_CHARS} 个字符。"
        ));
    }
    let expanded = expand_task(&shared.services.folder, &task)?;
    if Script::is_meant(&expanded) {
        Script::checked(&expanded, &shared.executor).map_err(|mistakes| ScriptError::explain(&mistakes))?;
    }
    Ok(task)
}

pub(super) fn check_not_past(schedule: &Schedule, now: &ZonedDateTime) -> Result<(), Words> {
    if schedule.has_run_left(now) {
        return Ok(());
    }
    let when = schedule.when.words();
    Err(words!("That time has passed: {when}.", "这个时间已经过了：{when}。"; when))
}

/// The schedule as it would be after the change.
pub(super) fn changed(
    shared: &Shared,
    change: &Change,
    id: ScheduleId,
    now: &ZonedDateTime,
) -> Result<Schedule, Words> {
    let mut schedule = shared.schedules.get(id)?;
    match change {
        Change::Task(task) => {
            let task = checked_task(shared, &schedule.when, task)?;
            schedule.watch = watch_for(&schedule, &task);
            schedule.task = task;
        }
        Change::Time(time) => {
            let is_trigger = || {
                words!(
                    "Only a time can be changed, and only to another time. For a trigger, cancel this and set a new one.",
                    "只能把时间改为另一个时间。如涉及触发器，请取消后重新设置。"
                )
            };
            let When::Clock(old) = &schedule.when else { return Err(is_trigger()) };
            schedule.when = tapline_times::retime(old, time, now)?;
            if !schedule.when.is_timed() {
                return Err(is_trigger());
            }
            check_not_past(&schedule, now)?;
        }
    }
    Ok(schedule)
}

/// Whether the schedule is a watch with this new task. A model's watch has a bare condition as its task.
fn watch_for(old: &Schedule, task: &str) -> Option<Tells> {
    let may_watch = old.watch.is_some() || old.when.is_interval();
    let by_model = old.watch.filter(|_| watch_in(&old.task).is_none());
    watch_in(task).filter(|_| may_watch).or(by_model)
}

/// Waits for the disk. What was approved ahead or seen for one task does not hold for another.
pub(super) fn save(shared: &Shared, new: Schedule) -> Result<Words, Words> {
    let id = new.id;
    shared.state.lock().fire_due_schedules();
    let now = shared.services.local_time();
    let has_new_task = shared.schedules.get(id)?.task != new.task;
    shared.schedules.update(id, |schedule| {
        if has_new_task {
            schedule.approved.clear();
            schedule.unlocks = false;
            schedule.task = new.task;
            schedule.watch = new.watch;
        }
        schedule.when = new.when;
        schedule.since = now.timestamp();
    })?;
    if has_new_task {
        shared.state.lock().scheduler.save_watch_log(id, WatchLog::default());
    }
    let what = shared.schedules.get(id)?.details(&now);
    Ok(words!("Changed:\n{what}", "已修改：\n{what}"; what))
}

/// For a change in the owner's own words, which needs no further approval.
pub(crate) fn change_directly(shared: &Shared, change: &Change, id: ScheduleId) -> Result<Words, Words> {
    if shared.executor.asks_on_phone(Risk::Schedule) {
        return Err(words!(
            "Your settings have schedules approved on the phone. Cancel this one, and set a new one.",
            "你的设置要求在手机上批准定时任务。请取消后重新设置。"
        ));
    }
    save(shared, changed(shared, change, id, &shared.services.local_time())?)
}

/// The schedules whose task is `/run` with this saved script.
pub(crate) fn schedules_running(shared: &Shared, script: &str) -> Vec<Schedule> {
    let library = Library::new(shared.services.folder.path());
    let runs_it = |schedule: &&Schedule| {
        let command = ParsedCommand::parse(&schedule.task).filter(|command| command.name == "run");
        command.is_some_and(|run| {
            library.find(ScriptKind::Scripts, run.argument).is_ok_and(|found| found == script)
        })
    };
    shared.schedules.all().iter().filter(runs_it).cloned().collect()
}

/// Waits for the disk. The old script must still be there.
pub(crate) fn rename_script(shared: &Shared, old: &str, new: &str) -> Result<(), Words> {
    for schedule in schedules_running(shared, old) {
        shared.schedules.update(schedule.id, |schedule| schedule.task = format!("/run {new}"))?;
    }
    Ok(())
}
