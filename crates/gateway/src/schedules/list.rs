//! What the owners have set. It is a plain file, which outlasts a damaged database.

use crate::{events::GatewayEvent, origin::Origin, services::Services, task::ScheduleId};
use jiff::{Timestamp, ZonedDateTime, civil::Date};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Lang, Words, words};
use tapline_steps::{Concern, Unlocking};
use tapline_storage::SavedList;
use tapline_times::{Tells, When, moment_words};
use tokio::sync::watch;

const FILE: &str = "schedules.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Schedule {
    pub id: ScheduleId,
    /// Always a direct chat: results bring screenshots and other people's messages.
    pub origin: Origin,
    pub lang: Lang,
    pub when: When,
    /// Empty for a trigger that only forwards.
    pub task: String,
    /// Nothing earlier is due.
    pub since: Timestamp,
    pub approved: Vec<Concern>,
    #[serde(default)]
    pub paused: bool,
    /// Set for a watch, whose task is a condition to check.
    pub watch: Option<Tells>,
    /// The owner allows its runs to enter the stored PIN.
    #[serde(default)]
    pub unlocks: bool,
}

/// A schedule as the owner sees it.
#[derive(Clone, Debug, Serialize)]
pub struct ScheduleInfo {
    pub id: ScheduleId,
    pub origin: Origin,
    pub when: Words,
    /// Empty for a trigger that only forwards.
    pub task: String,
    /// `None` for a trigger, and while it is paused.
    pub next: Option<Words>,
    pub next_date: Option<Date>,
    /// No run is left if `next_date` is skipped.
    pub ends_that_date: bool,
    pub approved: Vec<Words>,
    pub paused: bool,
    /// It goes by the clock.
    pub timed: bool,
    /// Whether it may enter the stored PIN. `None` if it never could, or needs no screen.
    pub unlocks: Option<bool>,
}

impl Schedule {
    pub fn info(&self, now: &ZonedDateTime) -> ScheduleInfo {
        let mut when = self.when.clone();
        let (mut next, mut ends_that_date) = (None, false);
        if let When::Clock(timetable) = &mut when {
            timetable.forget_dates_before(now.date());
            let mut runs = timetable.after(now.timestamp().max(self.since), now.time_zone());
            next = runs.next().filter(|_| !self.paused);
            ends_that_date =
                next.is_some_and(|(first, _)| runs.all(|(later, _)| later.date() == first.date()));
        }
        ScheduleInfo {
            id: self.id,
            paused: self.paused,
            timed: when.is_timed(),
            unlocks: self.could_unlock().then_some(self.unlocks),
            origin: self.origin.clone(),
            when: self.with_watch(when.words()),
            task: self.task.clone(),
            next: next.map(|(local, _)| moment_words(local)),
            next_date: next.map(|(local, _)| local.date()),
            ends_that_date,
            approved: self.approved.iter().map(|concern| concern.summary.clone()).collect(),
        }
    }

    /// Such as "Monday to Friday at 08:55: clock in".
    pub fn summary(&self) -> Words {
        summary(&self.with_watch(self.when.words()), &self.task)
    }

    fn with_watch(&self, when: Words) -> Words {
        match self.watch {
            None => when,
            Some(Tells::Once) => {
                words!("{when}, until there is news", "{when} 检查，有结果就告诉你并停止"; when)
            }
            Some(Tells::EachTime) => {
                words!("{when}, even after there is news", "{when} 检查，每次有结果都告诉你"; when)
            }
        }
    }

    /// Its number and summary, when it runs next, and what it may do unasked.
    pub fn details(&self, now: &ZonedDateTime) -> Words {
        let id = self.id;
        let info = self.info(now);
        let what = summary(&info.when, &self.task);
        let mut said = words!("#{id} {what}", "#{id} {what}"; what);
        if self.paused {
            said = words!("{said}\nPaused.", "{said}\n已暂停。"; said);
        }
        if let Some(next) = info.next {
            said = words!("{said}\nNext: {next}.", "{said}\n下次：{next}。"; said, next);
        }
        if self.unlocks {
            said = words!("{said}\nIt may unlock the phone.", "{said}\n可以解锁手机。"; said);
        }
        for step in info.approved {
            said = words!("{said}\nApproved ahead: {step}", "{said}\n已预先批准：{step}"; said, step);
        }
        said
    }

    pub fn has_run_left(&self, now: &ZonedDateTime) -> bool {
        match &self.when {
            When::Clock(timetable) => timetable.after(now.timestamp(), now.time_zone()).next().is_some(),
            _ => true,
        }
    }

    /// Others can set a trigger off, so it must never be their way past the lock.
    pub fn could_unlock(&self) -> bool {
        self.when.is_timed() && (self.needs_phone() || self.watch.is_some())
    }

    pub fn unlocking(&self) -> Unlocking {
        match (self.could_unlock(), self.unlocks) {
            (false, _) => Unlocking::Never,
            (true, false) => Unlocking::WithSentPin,
            (true, true) => Unlocking::WithStoredPin,
        }
    }

    pub fn needs_phone(&self) -> bool {
        let is_digest = tapline_times::day_to_report(&self.task, Date::default()).is_some();
        !self.task.is_empty() && tapline_times::reminder(&self.task).is_none() && !is_digest
    }
}

fn summary(when: &Words, task: &str) -> Words {
    let task = if task.is_empty() { words!("tell you", "告诉你") } else { Words::same(task) };
    words!("{when}: {task}", "{when}：{task}"; when, task)
}

/// Every change waits for the disk. After an error nothing has changed.
pub(crate) struct ScheduleList {
    services: Arc<Services>,
    saved: SavedList<Schedule>,
    wake: watch::Sender<()>,
}

impl ScheduleList {
    pub fn load(services: Arc<Services>) -> Result<Self, Words> {
        let saved = SavedList::load(&services.folder, FILE)?;
        Ok(Self { services, saved, wake: watch::Sender::default() })
    }

    pub fn all(&self) -> Arc<Vec<Schedule>> {
        self.saved.items()
    }

    pub fn of(&self, owner: &Origin) -> Vec<Schedule> {
        let owner = owner.private();
        self.all().iter().filter(|schedule| schedule.origin == owner).cloned().collect()
    }

    pub fn get(&self, id: ScheduleId) -> Result<Schedule, Words> {
        let found = self.all().iter().find(|schedule| schedule.id == id).cloned();
        found.ok_or_else(|| {
            words!(
                "There is no schedule #{id}. /schedules lists them.",
                "没有定时任务 #{id}。发送 /schedules 查看列表。"
            )
        })
    }

    /// The answer to `/schedules`.
    pub fn describe(&self) -> Words {
        let now = self.services.local_time();
        let schedules = self.all();
        let each = schedules.iter().map(|schedule| schedule.details(&now));
        let joined = each.reduce(|all, next| words!("{all}\n\n{next}", "{all}\n\n{next}"; all, next));
        joined.unwrap_or_else(|| {
            words!(
                "There are no schedules. Say, for example: every weekday at 8:55, clock in.",
                "还没有定时任务。可以这样说：每个工作日 8:55 打卡。"
            )
        })
    }

    pub fn add(&self, schedule: Schedule) -> Result<(), Words> {
        self.saved.push(schedule)?;
        self.announce_change();
        Ok(())
    }

    pub fn update(&self, id: ScheduleId, change: impl FnOnce(&mut Schedule)) -> Result<(), Words> {
        self.saved.update(|all| {
            if let Some(schedule) = all.iter_mut().find(|schedule| schedule.id == id) {
                change(schedule);
            }
            Ok(())
        })?;
        self.announce_change();
        Ok(())
    }

    pub fn remove(&self, id: ScheduleId) -> Result<(), Words> {
        self.saved.remove_where(|schedule| schedule.id == id)?;
        self.announce_change();
        Ok(())
    }

    /// Makes the timer look again at what is due.
    pub fn wake_timer(&self) {
        self.wake.send_replace(());
    }

    pub fn wakeups(&self) -> watch::Receiver<()> {
        self.wake.subscribe()
    }

    fn announce_change(&self) {
        self.wake_timer();
        self.services.events.publish(GatewayEvent::SchedulesChanged);
    }
}
