//! Tasks that start by themselves: at a time, on a notification, or on low battery. What the owner
//! set is in a plain file. What has been done is in the database, in one write with its task.

mod edits;
mod timer;
mod tool;
mod triggers;

pub(crate) use edits::command;
pub(crate) use tool::{Giver, ScheduleTool};

use crate::{Gateway, Happening, Order, Origin, commands::Typed, gateway::Desk};
use jiff::{Timestamp, ZonedDateTime, civil::DateTime};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};
use tapline_agent::{Library, Shelf};
use tapline_base::{Lang, Part, Words, words};
use tapline_channels::Purpose;
use tapline_steps::{Concern, Risk};
use tapline_storage::DataFolder;
use tapline_times::{When, moment_words};
use tokio::sync::watch;

const FILE: &str = "schedules.json";
const MOST_APPROVED: usize = 50;

pub type ScheduleId = u32;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Schedule {
    id: ScheduleId,
    /// Always a direct chat: results bring screenshots and other people's messages.
    origin: Origin,
    lang: Lang,
    when: When,
    /// Empty for a trigger that only forwards.
    task: String,
    /// Nothing earlier is due.
    since: Timestamp,
    approved: Vec<Concern>,
}

/// What one schedule has dealt with lately.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Marks {
    ran: VecDeque<DateTime>,
    missed: VecDeque<DateTime>,
    /// Digests of notifications' messages.
    heard: VecDeque<u64>,
    battery_low: bool,
    /// The owner has been told that the clock is before the day on which it was set.
    clock_behind: bool,
}

pub(crate) struct Schedules {
    book: Vec<Schedule>,
    /// Wakes the timer and the triggers.
    changed: watch::Sender<()>,
    /// The one that "it" means in its owner's next message.
    topic: Option<ScheduleId>,
    fired: BTreeMap<ScheduleId, triggers::Fired>,
    /// Until then, a notification may be the echo of a triggered task.
    echoes_until: Duration,
    /// The approvals that the running task has used up.
    used: Vec<Concern>,
}

/// Why a task started that nobody has just asked for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Cause {
    pub schedule: ScheduleId,
    /// What the owner allows in this run is allowed in later ones.
    pub learning: bool,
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
    pub next_date: Option<jiff::civil::Date>,
    pub approved: Vec<Words>,
}

impl Cause {
    /// What its task says before the answer.
    pub fn heading(self, lang: Lang, task: &str) -> Part {
        let (id, task) = (self.schedule, tapline_base::text::cut(task, 80));
        Part::Untrusted(
            words!("{MARK} Schedule #{id}: {task}", "{MARK} 定时任务 #{id}：{task}").get(lang).to_owned(),
        )
    }
}

impl Schedules {
    pub fn load(folder: &DataFolder) -> Result<Self, Words> {
        let (changed, topic, fired, echoes_until, used) = Default::default();
        Ok(Self { book: folder.read_list(FILE)?, changed, topic, fired, echoes_until, used })
    }

    pub fn wake(&self) {
        self.changed.send_replace(());
    }
}

impl Schedule {
    fn info(&self, now: &ZonedDateTime) -> ScheduleInfo {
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

    /// Such as "3. Monday to Friday at 08:55: clock in", and when it runs next.
    fn words(&self, now: &ZonedDateTime) -> Words {
        let (info, id) = (self.info(now), self.id);
        let what = described(&info.when, &self.task);
        let mut said = words!("#{id} {what}", "#{id} {what}"; what);
        if let Some(next) = info.next {
            said = words!("{said}\nNext: {next}.", "{said}\n下次：{next}。"; said, next);
        }
        for step in info.approved {
            said = words!("{said}\nApproved ahead: {step}", "{said}\n已预先批准：{step}"; said, step);
        }
        said
    }

    fn needs_phone(&self) -> bool {
        !self.task.is_empty() && tapline_times::reminder(&self.task).is_none()
    }
}

fn described(when: &Words, task: &str) -> Words {
    let task = if task.is_empty() { words!("tell you", "告诉你") } else { Words::same(task) };
    words!("{when}: {task}", "{when}：{task}"; when, task)
}

fn remember<T>(ring: &mut VecDeque<T>, item: T) {
    const MOST: usize = 256;
    ring.push_back(item);
    ring.drain(..ring.len().saturating_sub(MOST));
}

fn marks_key(id: ScheduleId) -> String {
    format!("schedule/{id}")
}

impl Gateway {
    /// A schedule's task as the agent gets it: `/run NAME` stands for that script as it is now.
    pub(crate) fn spell_out(&self, task: &str) -> Result<String, Words> {
        match Typed::parse(task) {
            None => Ok(task.to_owned()),
            Some(Typed { name, rest }) if name == "run" => {
                let library = Library::new(self.folder().path());
                library.read(Shelf::Scripts, &library.find(Shelf::Scripts, rest)?)
            }
            Some(_) => Err(words!(
                "Of the chat commands, only /run can be scheduled. Say the task in words.",
                "聊天命令中只有 /run 可以定时执行，请用文字描述任务。"
            )),
        }
    }

    pub fn schedules(&self) -> Vec<ScheduleInfo> {
        let desk = self.desk();
        desk.schedules.book.iter().map(|schedule| schedule.info(&desk.local_time())).collect()
    }
}

impl Desk<'_> {
    pub fn start_schedules(&self) {
        let (gateway, changed) = (self.gateway, self.schedules.changed.subscribe());
        gateway.spawn(timer::run(gateway.clone(), changed.clone()));
        if let Some(signals) = gateway.executor().signals() {
            gateway.spawn(triggers::run(gateway.clone(), signals, changed));
        }
    }

    fn local_time(&self) -> ZonedDateTime {
        self.clock().now().to_zoned_datetime(self.clock().zone())
    }

    fn schedule(&self, id: ScheduleId) -> Result<&Schedule, Words> {
        let found = self.schedules.book.iter().find(|schedule| schedule.id == id);
        found.ok_or_else(|| {
            words!(
                "There is no schedule #{id}. /schedules lists them.",
                "没有定时任务 #{id}。发送 /schedules 查看列表。"
            )
        })
    }

    /// Numbers are not used again, so that an old button cannot cancel a new schedule.
    fn next_schedule_id(&mut self) -> ScheduleId {
        let in_use = self.schedules.book.iter().map(|schedule| schedule.id);
        let id = in_use.chain(self.store.get("last-schedule")).max().unwrap_or(0) + 1;
        self.store.put("last-schedule", &id);
        id
    }

    /// After an error nothing has changed.
    fn change_book(&mut self, change: impl FnOnce(&mut Vec<Schedule>)) -> Result<(), Words> {
        let mut book = self.schedules.book.clone();
        change(&mut book);
        self.gateway.folder().write_list(FILE, &book)?;
        self.schedules.book = book;
        self.schedules.wake();
        self.announce(Happening::SchedulesChanged);
        Ok(())
    }

    fn change_schedule(&mut self, id: ScheduleId, change: impl FnMut(&mut Schedule)) -> Result<(), Words> {
        self.change_book(|book| {
            book.iter_mut().find(|schedule| schedule.id == id).into_iter().for_each(change)
        })
    }

    fn remove_schedule(&mut self, id: ScheduleId) -> Result<(), Words> {
        self.change_book(|book| book.retain(|schedule| schedule.id != id))?;
        self.store.remove(marks_key(id));
        self.schedules.fired.remove(&id);
        self.stop_caused_by(id);
        Ok(())
    }

    /// A removed owner's schedules go with them.
    pub fn drop_schedules(&mut self, of: impl Fn(&Self, &Origin) -> bool) {
        let theirs = self.schedules.book.iter().filter(|schedule| of(self, &schedule.origin));
        for id in theirs.map(|schedule| schedule.id).collect::<Vec<_>>() {
            self.remove_schedule(id).unwrap_or_else(|why| tracing::warn!("{why}"));
        }
    }

    fn marks(&self, id: ScheduleId) -> Marks {
        self.store.get(&marks_key(id)).unwrap_or_default()
    }

    /// `event` is what set a trigger off. It reaches the task as data.
    fn set_off(&mut self, schedule: &Schedule, due: Timestamp, event: String, learning: bool) {
        let Schedule { id, origin, lang, task, .. } = schedule;
        if let Some(about) = tapline_times::reminder(task) {
            let heading = words!("{MARK} Reminder:", "{MARK} 提醒：").get(*lang).to_owned();
            return self.post_as(
                Purpose::Result { success: true },
                origin,
                vec![Part::Text(heading), Part::Untrusted(about.to_owned())],
            );
        }
        let order = Order { text: task.clone(), lang: *lang, origin: origin.clone(), first: true };
        let heading = words!("{MARK} Schedule #{id}:", "{MARK} 定时任务 #{id}：");
        if !origin.owner.as_ref().is_some_and(|owner| self.obeys(&origin.address, owner)) {
            let why = words!(
                "It did not run, because this chat was switched off.",
                "该聊天渠道已关闭，因此没有执行。"
            );
            return self.say_about(origin, *lang, &heading.then(&why), task);
        }
        if let Err(why) = self.enqueue_caused(order, due, event, Cause { schedule: *id, learning }) {
            self.say_about(origin, *lang, &heading.then(&why), task);
        }
        self.schedules.wake();
    }

    pub fn caused_task_ended(&mut self) {
        self.schedules.used.clear();
        self.schedules.echoes_until = self.clock().uptime() + triggers::ECHO;
        self.schedules.wake();
    }

    /// A step is allowed as often in one run as it was when the owner approved it.
    pub fn use_approval(&mut self, cause: Cause, concern: &Concern) -> bool {
        let times = |all: &[Concern]| all.iter().filter(|one| *one == concern).count();
        let given = self.schedule(cause.schedule).map_or(0, |schedule| times(&schedule.approved));
        let left = !cause.learning && times(&self.schedules.used) < given;
        self.schedules.used.extend(left.then(|| concern.clone()));
        left
    }

    /// Notes what the owner has just allowed, if this run is for that. What may be money is asked every time.
    pub fn learn_approval(&mut self, cause: Cause, concern: &Concern) {
        if cause.learning && !matches!(concern.risk, Risk::Pay | Risk::Unsure) {
            let learnt = self.change_schedule(cause.schedule, |schedule| {
                schedule.approved.push(concern.clone());
                schedule.approved.truncate(MOST_APPROVED);
            });
            learnt.unwrap_or_else(|why| tracing::warn!("{why}"));
        }
    }
}

/// Opens whatever a schedule sends. If that comes back as a notification, no trigger takes it.
const MARK: char = '⚑';
