//! What the owners have set. It is a plain file, which outlasts a damaged database.

use crate::{events::GatewayEvent, origin::Origin, services::Services, task::ScheduleId};
use jiff::{Timestamp, ZonedDateTime, civil::Date};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Lang, Words, words};
use tapline_steps::Concern;
use tapline_storage::SavedList;
use tapline_times::{When, moment_words};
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
}

/// A schedule as the owner sees it.
#[derive(Clone, Debug, Serialize)]
pub struct ScheduleInfo {
    pub id: ScheduleId,
    pub origin: Origin,
    pub when: Words,
    /// Empty for a trigger that only forwards.
    pub task: String,
    /// `None` for a trigger.
    pub next: Option<Words>,
    pub next_date: Option<Date>,
    pub approved: Vec<Words>,
}

impl Schedule {
    pub fn info(&self, now: &ZonedDateTime) -> ScheduleInfo {
        let mut when = self.when.clone();
        let next = match &mut when {
            When::Clock(timetable) => {
                timetable.forget_dates_before(now.date());
                timetable.after(now.timestamp().max(self.since), now.time_zone()).next()
            }
            _ => None,
        };
        ScheduleInfo {
            id: self.id,
            origin: self.origin.clone(),
            when: when.words(),
            task: self.task.clone(),
            next: next.map(|(local, _)| moment_words(local)),
            next_date: next.map(|(local, _)| local.date()),
            approved: self.approved.iter().map(|concern| concern.summary.clone()).collect(),
        }
    }

    /// Such as "Monday to Friday at 08:55: clock in".
    pub fn summary(&self) -> Words {
        summary(&self.when.words(), &self.task)
    }

    /// Its number and summary, when it runs next, and what it may do unasked.
    pub fn details(&self, now: &ZonedDateTime) -> Words {
        let id = self.id;
        let info = self.info(now);
        let what = summary(&info.when, &self.task);
        let mut said = words!("#{id} {what}", "#{id} {what}"; what);
        if let Some(next) = info.next {
            said = words!("{said}\nNext: {next}.", "{said}\n下次：{next}。"; said, next);
        }
        for step in info.approved {
            said = words!("{said}\nApproved ahead: {step}", "{said}\n已预先批准：{step}"; said, step);
        }
        said
    }

    pub fn needs_phone(&self) -> bool {
        !self.task.is_empty() && tapline_times::reminder(&self.task).is_none()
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
