//! Schedules that a notification or the battery sets off. The phone reports both unasked.

use super::{MARK, Schedule, marks_key, remember};
use crate::{Gateway, gateway::Desk};
use jiff::Timestamp;
use std::{
    collections::VecDeque,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};
use tapline_base::{Part, Words, text::fold, words};
use tapline_phone::{Battery, Message, Notification, Signal};
use tapline_steps::Signals;
use tapline_times::When;
use tokio::sync::watch;

/// For this long after a schedule's task, a notification may be that task's own doing.
pub(super) const ECHO: Duration = Duration::from_secs(30);
const HOUR: Duration = Duration::from_secs(3600);
const TASKS_AN_HOUR: usize = 12;
const MESSAGES_AN_HOUR: usize = 60;
/// The battery must recover by this much before it counts as low anew.
const RECOVERY_PERCENT: u8 = 5;

/// When a trigger fired in the last hour, and whether that started a task.
#[derive(Default)]
pub(super) struct Fired(VecDeque<(Duration, bool)>);

pub(super) async fn run(gateway: Gateway, mut signals: Signals, mut changed: watch::Receiver<()>) {
    let listen = async {
        while let Some(signal) = signals.next().await {
            gateway.desk().hear_signal(&signal);
        }
    };
    let closed = async { while !gateway.desk().closing && changed.changed().await.is_ok() {} };
    tokio::select! {
        () = listen => {}
        () = closed => {}
    }
}

impl Desk<'_> {
    fn hear_signal(&mut self, signal: &Signal) {
        for schedule in self.schedules.book.clone() {
            match (signal, &schedule.when) {
                (Signal::Battery(battery), When::Battery { below }) => {
                    self.hear_battery(&schedule, *battery, *below)
                }
                (Signal::Notification(posted), When::Notification { .. }) => {
                    self.hear_notification(&schedule, posted)
                }
                _ => {}
            }
        }
    }

    fn hear_battery(&mut self, schedule: &Schedule, Battery { percent, charging }: Battery, below: u8) {
        let mut marks = self.marks(schedule.id);
        let low = match marks.battery_low {
            true => percent < below.saturating_add(RECOVERY_PERCENT),
            false => percent < below && !charging,
        };
        if std::mem::replace(&mut marks.battery_low, low) != low {
            self.store.put(marks_key(schedule.id), &marks);
            if low {
                self.fire(schedule, &words!("The battery is at {percent}%.", "电量剩余 {percent}%。"), false);
            }
        }
    }

    fn hear_notification(&mut self, schedule: &Schedule, posted: &Notification) {
        let mut marks = self.marks(schedule.id);
        let mut lines = Vec::new();
        for message in matching(schedule, posted, self.clock().now()) {
            let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one((&posted.key, &message));
            if !marks.heard.contains(&digest) {
                remember(&mut marks.heard, digest);
                let in_a_group = message.sender != posted.title;
                lines.push(if in_a_group {
                    format!("{}: {}", message.sender, message.text)
                } else {
                    message.text
                });
            }
        }
        if !lines.is_empty() {
            self.store.put(marks_key(schedule.id), &marks);
            let news = Words::same(format!("{} · {}\n{}", posted.app, posted.title, lines.join("\n")));
            let may_be_echo = self.clock().uptime() < self.schedules.echoes_until
                || self.caused_tasks().any(|(_, waiting)| waiting.is_none());
            self.fire(schedule, &news, may_be_echo);
        }
    }

    /// Whatever may not start a task is forwarded instead, so that nothing loops and nothing is lost.
    fn fire(&mut self, schedule: &Schedule, news: &Words, may_be_echo: bool) {
        let (id, lang, now) = (schedule.id, schedule.lang, self.clock().uptime());
        let Fired(fired) = self.schedules.fired.entry(id).or_default();
        fired.retain(|(at, _)| now.saturating_sub(*at) < HOUR);
        if fired.len() >= MESSAGES_AN_HOUR {
            return;
        }
        let too_often = fired.iter().filter(|(_, ran)| *ran).count() >= TASKS_AN_HOUR;
        let runs = !schedule.task.is_empty() && !may_be_echo && !too_often;
        fired.push_back((now, runs));
        let last = fired.len() == MESSAGES_AN_HOUR;
        if runs {
            self.set_off(schedule, self.clock().now(), news.get(lang).to_owned(), false);
        }
        if !runs || !schedule.needs_phone() {
            let heading = match (runs || schedule.task.is_empty(), too_often) {
                (true, _) => words!("{MARK} Trigger #{id}:", "{MARK} 触发器 #{id}："),
                (false, true) => words!(
                    "{MARK} Trigger #{id} has run {TASKS_AN_HOUR} times in an hour, so I only forward this:",
                    "{MARK} 触发器 #{id} 一小时内已执行 {TASKS_AN_HOUR} 次，这条只作转发："
                ),
                (false, false) => words!(
                    "{MARK} Trigger #{id} did not run, as a schedule's own task may have caused this:",
                    "{MARK} 触发器 #{id} 没有执行，因为这条通知可能是定时任务自己引起的："
                ),
            };
            let parts =
                vec![Part::Text(heading.get(lang).to_owned()), Part::Untrusted(news.get(lang).to_owned())];
            self.post(&schedule.origin, parts);
        }
        if last {
            let resting = words!(
                "{MARK} Trigger #{id} has fired {MESSAGES_AN_HOUR} times in an hour, which is its limit. Further notifications stay on the phone for now.",
                "{MARK} 触发器 #{id} 一小时内已触发 {MESSAGES_AN_HOUR} 次，达到上限。之后的通知暂时只留在手机上。"
            );
            self.say(&schedule.origin, lang, &resting);
        }
    }
}

/// The messages that are other people's, newer than the trigger, and what it waits for.
fn matching(schedule: &Schedule, posted: &Notification, now: Timestamp) -> Vec<Message> {
    let When::Notification { from, package, containing } = &schedule.when else { return Vec::new() };
    let mut messages = posted.messages.clone();
    // One that was set while the clock was ahead must not wait for that time to come.
    let since = if schedule.since <= now { schedule.since.as_second() } else { 0 };
    messages.retain(|message| !message.sender.is_empty() && message.at >= since);
    if posted.messages.is_empty() {
        messages.push(Message { sender: posted.title.clone(), text: posted.text.clone(), at: posted.at });
    }
    let (from, containing) = (fold(from), fold(containing));
    messages.retain(|message| {
        let is_from = match package.is_empty() {
            true => {
                from.is_empty()
                    || [&message.sender, &posted.title, &posted.app].iter().any(|name| fold(name) == from)
            }
            false => posted.package == *package,
        };
        let said = fold(&format!("{} {}", posted.title, message.text));
        is_from && !posted.ongoing && said.contains(&containing) && !said.contains(MARK)
    });
    messages
}
