//! Tasks that start by themselves: at a time, on a notification, or on a change of the battery or
//! the network. That a schedule has fired is stored in one write with the task that it starts.

mod list;
mod timed;
mod triggers;
mod watches;

pub use list::ScheduleInfo;
pub(crate) use list::{Schedule, ScheduleList};
pub(crate) use timed::TimerPlan;
pub(crate) use watches::WatchLog;

use crate::{
    outbox::Outbox,
    owners::Owners,
    queue::{Job, SCHEDULE_MARK as MARK, ScheduledRun, TaskQueue},
    services::Services,
    task::{Order, ScheduleId},
    text::plain,
};
use jiff::{Timestamp, civil::DateTime};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Duration,
};
use tapline_base::{Part, words};
use tapline_channels::Purpose;
use tapline_steps::Concern;

const LAST_ID: &str = "last-schedule";
/// For this long after a schedule's task, a notification may be that task's own doing.
const ECHO: Duration = Duration::from_secs(30);

/// What one schedule has dealt with lately.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct RunLog {
    ran: VecDeque<DateTime>,
    missed: VecDeque<DateTime>,
    /// Digests of notifications' messages.
    #[serde(rename = "heard")]
    notifications: VecDeque<u64>,
    battery_low: bool,
    /// The owner has been told that the clock is before the day on which it was set.
    clock_behind: bool,
    watch: WatchLog,
}

/// One reason to run a schedule.
pub(crate) struct Firing {
    pub due: Timestamp,
    /// What set a trigger off. It reaches the task as data.
    pub event: String,
    pub learns_approvals: bool,
    /// The owner asked for this run, so even a watch with no news answers.
    pub by_hand: bool,
}

impl Firing {
    pub fn at(due: Timestamp) -> Self {
        Self { due, event: String::new(), learns_approvals: false, by_hand: false }
    }
}

pub(crate) struct Scheduler {
    services: Arc<Services>,
    owners: Arc<Owners>,
    list: Arc<ScheduleList>,
    /// The one that "it" means in its owner's next message.
    pub last_mentioned: Option<ScheduleId>,
    recent_firings: BTreeMap<ScheduleId, triggers::RecentFirings>,
    /// Until then, a notification may be the echo of a schedule's task.
    echoes_until: Duration,
    /// Those that the runs under way have used up.
    used_approvals: Vec<(ScheduleId, Concern)>,
    /// `None` while it is not known.
    is_charging: Option<bool>,
    is_on_wifi: Option<bool>,
    closing: bool,
}

impl Scheduler {
    pub fn new(services: Arc<Services>, owners: Arc<Owners>, list: Arc<ScheduleList>) -> Self {
        Self {
            services,
            owners,
            list,
            last_mentioned: None,
            recent_firings: BTreeMap::new(),
            echoes_until: Duration::ZERO,
            used_approvals: Vec::new(),
            is_charging: None,
            is_on_wifi: None,
            closing: false,
        }
    }

    /// Queues the schedule's task, or sends its reminder.
    pub fn fire(&mut self, schedule: &Schedule, firing: Firing, queue: &mut TaskQueue, outbox: &mut Outbox) {
        let Schedule { id, origin, lang, task, .. } = schedule;
        if let Some(about) = tapline_times::reminder(task).filter(|_| schedule.watch.is_none()) {
            let heading = plain(&words!("{MARK} Reminder:", "{MARK} 提醒："), *lang);
            let parts = vec![heading, Part::Untrusted(about.to_owned())];
            return outbox.post_as(Purpose::Result { success: true, task: None }, origin, parts);
        }
        let queued = if self.owners.obeys(origin) {
            let order = Order { text: task.clone(), lang: *lang, origin: origin.clone(), first: true };
            let mut job = Job::new(self.services.next_id(), order, firing.due);
            job.quoted = firing.event;
            let quiet = schedule.watch.is_some() && !firing.by_hand;
            job.scheduled = Some(ScheduledRun {
                schedule: *id,
                learns_approvals: firing.learns_approvals,
                quiet,
                by_hand: firing.by_hand,
            });
            queue.add(job, outbox)
        } else {
            Err(words!(
                "It did not run, because this chat was switched off.",
                "该聊天渠道已关闭，因此没有执行。"
            ))
        };
        match queued {
            // The timer must know when the run becomes a missed one.
            Ok(()) => self.list.wake_timer(),
            Err(why) => {
                let heading = words!("{MARK} Schedule #{id}:", "{MARK} 定时任务 #{id}：");
                outbox.say_about(origin, *lang, &heading.then(&why), task);
            }
        }
    }

    /// Those of someone who is not listed as an owner rest, and are kept: the list may be mistyped.
    fn active_schedules(&self) -> Vec<Schedule> {
        let is_active = |schedule: &&Schedule| !schedule.paused && !self.owners.rejects(&schedule.origin);
        self.list.all().iter().filter(is_active).cloned().collect()
    }

    pub fn run_ended(&mut self, id: ScheduleId) {
        self.used_approvals.retain(|(schedule, _)| *schedule != id);
        self.echoes_until = self.services.clock.uptime() + ECHO;
        self.list.wake_timer();
    }

    /// A step is allowed as often in one run as it was when the owner approved it ahead.
    pub fn use_approval(&mut self, run: ScheduledRun, concern: &Concern) -> bool {
        let approved = self.list.get(run.schedule).map(|schedule| schedule.approved).unwrap_or_default();
        let given = approved.iter().filter(|one| *one == concern).count();
        let this = (run.schedule, concern.clone());
        let used = self.used_approvals.iter().filter(|one| **one == this).count();
        let is_left = !run.learns_approvals && used < given;
        if is_left {
            self.used_approvals.push(this);
        }
        is_left
    }

    /// Numbers are not used again, so that an old button cannot cancel a new schedule.
    pub fn next_id(&mut self) -> ScheduleId {
        let highest_in_use = self.list.all().iter().map(|schedule| schedule.id).max();
        let last_given = self.services.store.get(LAST_ID);
        let id = highest_in_use.max(last_given).unwrap_or(0) + 1;
        self.services.store.put(LAST_ID, &id);
        id
    }

    /// Drops what was kept for a schedule that has been removed, and stops its tasks.
    pub fn forget(&mut self, id: ScheduleId, queue: &mut TaskQueue, outbox: &mut Outbox) {
        self.services.store.remove(log_key(id));
        self.recent_firings.remove(&id);
        queue.stop(|job| is_run_of(job, id), outbox);
    }

    pub fn is_closing(&self) -> bool {
        self.closing
    }

    pub fn close(&mut self) {
        self.closing = true;
        self.list.wake_timer();
    }

    fn log(&self, id: ScheduleId) -> RunLog {
        self.services.store.get(&log_key(id)).unwrap_or_default()
    }

    fn save_log(&self, id: ScheduleId, log: &RunLog) {
        self.services.store.put(log_key(id), log);
    }
}

fn is_run_of(job: &Job, schedule: ScheduleId) -> bool {
    job.scheduled.is_some_and(|run| run.schedule == schedule)
}

fn log_key(id: ScheduleId) -> String {
    format!("schedule/{id}")
}

fn push_bounded<T>(recent: &mut VecDeque<T>, item: T) {
    const LIMIT: usize = 256;
    recent.push_back(item);
    recent.drain(..recent.len().saturating_sub(LIMIT));
}
