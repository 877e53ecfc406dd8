//! Setting and changing schedules. Each change writes the list's file, so it takes the state lock
//! only before and after that.

mod change;
mod tool;

pub(crate) use change::{change_directly, rename_script, schedules_running};
pub(crate) use tool::TaskScheduling;

use crate::{
    command_syntax::ParsedCommand,
    origin::Origin,
    schedules::{Firing, Schedule},
    state::Shared,
    task::ScheduleId,
};
use jiff::civil::Date;
use tapline_agent::{Library, ScriptKind};
use tapline_base::{Words, words};
use tapline_steps::StoredPin;
use tapline_storage::DataFolder;
use tapline_times::{Edit, When, date_words};

const MAX_DATES: usize = 100;

pub(crate) fn usage() -> Words {
    words!(
        "After /schedules, write: cancel 1, pause 1, resume 1, run 1, time 1 9:30, task 1 open Clock, skip 1 tomorrow, also 1 2027-03-06, approve 1, revoke 1, unlock 1 or nounlock 1.",
        "可在 /schedules 后面写：取消 1、暂停 1、恢复 1、执行 1、时间 1 9:30、任务 1 打开时钟、跳过 1 明天、另加 1 2027-03-06、批准 1、撤销 1、允许解锁 1、禁止解锁 1。"
    )
}

/// A schedule's task as the agent gets it: `/run NAME` stands for that script as it is now.
pub(crate) fn expand_task(folder: &DataFolder, task: &str) -> Result<String, Words> {
    match ParsedCommand::parse(task) {
        None => Ok(task.to_owned()),
        Some(command) if command.name == "run" => {
            let library = Library::new(folder.path());
            library.read(ScriptKind::Scripts, &library.find(ScriptKind::Scripts, command.argument)?)
        }
        Some(_) => Err(words!(
            "Of the chat commands, only /run can be scheduled. Say the task in words.",
            "聊天命令中只有 /run 可以定时执行，请用文字描述任务。"
        )),
    }
}

/// Whether the edit would change anything for this schedule.
pub(crate) fn applies(edit: Edit, schedule: &Schedule) -> bool {
    match (edit, &schedule.when) {
        (Edit::Skip(date), When::Clock(timetable)) => timetable.falls_on(date),
        (Edit::Also(date), When::Clock(timetable)) => !timetable.falls_on(date),
        (Edit::Skip(_) | Edit::Also(_), _) => false,
        (Edit::Run | Edit::Approve, _) => !schedule.task.is_empty(),
        (Edit::AllowUnlock, _) => schedule.could_unlock() && !schedule.unlocks,
        (Edit::ForbidUnlock, _) => schedule.unlocks,
        (Edit::Pause, _) => !schedule.paused,
        (Edit::Resume, _) => schedule.paused,
        (Edit::Cancel | Edit::Revoke, _) => true,
    }
}

/// A program must not have the phone unlocked, or choose when that happens. `edit` is `None` for
/// a new time or task.
pub(crate) fn check_editor(
    shared: &Shared,
    editor: &Origin,
    id: ScheduleId,
    edit: Option<Edit>,
) -> Result<(), Words> {
    let leads_to_unlocking = match edit {
        Some(Edit::AllowUnlock) => true,
        Some(Edit::Run | Edit::Approve) => shared.executor.stored_pin() == StoredPin::Ready,
        Some(Edit::Resume | Edit::Also(_)) | None => shared.schedules.get(id)?.unlocks,
        Some(Edit::Cancel | Edit::Revoke | Edit::ForbidUnlock | Edit::Pause | Edit::Skip(_)) => false,
    };
    if leads_to_unlocking && shared.channels.is_program(&editor.address) {
        return Err(words!(
            "Only an owner can do that, since it could unlock the phone.",
            "这可能导致手机被解锁，只有主人才能操作。"
        ));
    }
    Ok(())
}

/// Waits for the disk. Returns what to tell the owner.
pub(crate) fn apply(shared: &Shared, edit: Edit, id: ScheduleId) -> Result<Words, Words> {
    // An edit of dates forgets the past, so the past is settled first.
    shared.state.lock().fire_due_schedules();
    let schedule = shared.schedules.get(id)?;
    let now = shared.services.local_time();
    if edit == Edit::AllowUnlock && !schedule.when.is_timed() {
        return Err(words!(
            "A trigger never unlocks the phone, since other people can set it off.",
            "触发器可能被他人触发，因此永远不会解锁手机。"
        ));
    }
    if !applies(edit, &schedule) {
        let what = schedule.details(&now);
        return Err(words!("That would change nothing:\n{what}", "这不会带来任何变化：\n{what}"; what));
    }
    shared.state.lock().scheduler.last_mentioned = Some(id);
    let what = schedule.summary();
    match edit {
        Edit::Cancel => {
            shared.remove_schedule(id)?;
            return Ok(words!("Cancelled #{id} {what}", "已取消 #{id} {what}"; what));
        }
        Edit::Run => {
            fire(shared, &schedule, Firing::at(now.timestamp()));
            return Ok(words!("Running #{id} now. Its usual times stay.", "现在执行 #{id}，原定时间不变。"));
        }
        Edit::Approve => {
            shared.schedules.update(id, |schedule| schedule.approved.clear())?;
            fire(shared, &schedule, Firing { learns_approvals: true, ..Firing::at(now.timestamp()) });
            return Ok(words!(
                "Running #{id} now. Each step that you allow in this run is allowed in its later runs, except money.",
                "现在执行 #{id}。你在这次执行中批准的步骤，以后不再询问，涉及付款的除外。"
            ));
        }
        Edit::Revoke => shared.schedules.update(id, |schedule| schedule.approved.clear())?,
        Edit::AllowUnlock => {
            shared.schedules.update(id, |schedule| schedule.unlocks = true)?;
            if shared.executor.stored_pin() != StoredPin::Ready {
                let allowed = words!(
                    "#{id} may unlock the phone, but no PIN is stored yet.",
                    "#{id} 可以解锁手机，但还没有保存锁屏密码。"
                );
                return Ok(allowed.then(&where_to_store_pin()));
            }
        }
        Edit::ForbidUnlock => shared.schedules.update(id, |schedule| schedule.unlocks = false)?,
        Edit::Pause => {
            shared.schedules.update(id, |schedule| schedule.paused = true)?;
            return Ok(words!("Paused #{id} {what}", "已暂停 #{id} {what}"; what));
        }
        Edit::Resume => {
            // What fell into the pause is neither run nor reported as missed.
            let resumed = Schedule { paused: false, since: now.timestamp(), ..schedule.clone() };
            if !resumed.has_run_left(&now) {
                return Err(words!(
                    "Its time has passed, so it stays paused. Give it a new one first: /schedules time {id} tomorrow at 9:00",
                    "它的时间已经过了，因此仍保持暂停。请先改时间：/schedules 时间 {id} 明天 9:00"
                ));
            }
            shared.schedules.update(id, |schedule| {
                schedule.paused = false;
                schedule.since = now.timestamp();
            })?;
        }
        Edit::Skip(date) => set_date(shared, &schedule, date, false)?,
        Edit::Also(date) => set_date(shared, &schedule, date, true)?,
    }
    // The timer removes whatever has no run left, and may have done so by now.
    let has_run_left =
        |changed: &Schedule| !matches!(edit, Edit::Skip(_)) || changed.paused || changed.has_run_left(&now);
    let Some(changed) = shared.schedules.get(id).ok().filter(has_run_left) else {
        return Ok(words!(
            "That was its only run, so I cancelled #{id} {what}",
            "这是它唯一的一次执行，因此已取消 #{id} {what}";
            what
        ));
    };
    let what = changed.details(&now);
    Ok(words!("Changed:\n{what}", "已修改：\n{what}"; what))
}

fn where_to_store_pin() -> Words {
    words!(
        "Enter it on the phone: in the Tapline app, under Device.",
        "请在手机上打开 Tapline，在“设备”页面输入。"
    )
}

fn fire(shared: &Shared, schedule: &Schedule, firing: Firing) {
    let state = &mut *shared.state.lock();
    state.scheduler.fire(schedule, Firing { by_hand: true, ..firing }, &mut state.queue, &mut state.outbox);
}

/// Makes the schedule run on that date, or not.
fn set_date(shared: &Shared, schedule: &Schedule, date: Date, runs: bool) -> Result<(), Words> {
    let When::Clock(old) = &schedule.when else { return Ok(()) };
    let now = shared.services.local_time();
    let mut new = old.clone();
    new.forget_dates_before(now.date());
    let (undone, added) =
        if runs { (&mut new.skipped, &mut new.extra) } else { (&mut new.extra, &mut new.skipped) };
    if !undone.remove(&date) {
        added.insert(date);
    }
    if added.len() > MAX_DATES {
        return Err(words!(
            "A schedule may have at most {MAX_DATES} such dates.",
            "一个定时任务最多可设 {MAX_DATES} 个这样的日期。"
        ));
    }
    let with_date = if runs { &new } else { old };
    if with_date.moments_on(date, now.time_zone()).iter().all(|(_, at)| *at <= now.timestamp()) {
        let date = date_words(date);
        return Err(words!("Its time on {date} has passed.", "{date}的执行时间已经过了。"; date));
    }
    shared.schedules.update(schedule.id, |schedule| {
        schedule.when = When::Clock(new);
        schedule.since = now.timestamp();
    })
}
