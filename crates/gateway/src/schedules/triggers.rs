//! Schedules that a notification, the battery or the network sets off.

use super::{Firing, MARK, Schedule, Scheduler, push_bounded};
use crate::{
    outbox::Outbox,
    queue::TaskQueue,
    text::{plain, untrusted},
};
use jiff::Timestamp;
use std::{
    collections::VecDeque,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};
use tapline_base::{Words, text::fold, words};
use tapline_phone::{Battery, Message, Network, Notification, Senses, Signal};
use tapline_times::When;

const HOUR: Duration = Duration::from_secs(3600);
const TASKS_AN_HOUR: usize = 12;
const MESSAGES_AN_HOUR: usize = 60;
/// The battery must recover by this much before it counts as low anew.
const RECOVERY_PERCENT: u8 = 5;

/// When a trigger fired in the last hour, and whether that started a task.
#[derive(Default)]
pub(super) struct RecentFirings(VecDeque<(Duration, bool)>);

impl Scheduler {
    /// Fires the triggers that this signal sets off.
    pub fn fire_triggers(&mut self, signal: &Signal, queue: &mut TaskQueue, outbox: &mut Outbox) {
        if let Signal::Battery(Battery { percent, charging }) = *signal
            && self.is_charging.replace(charging) == Some(false)
            && charging
        {
            let news = words!("Charging has started, at {percent}%.", "已开始充电，当前电量 {percent}%。");
            self.fire_all(&When::Charging, &news, queue, outbox);
        }
        for schedule in self.active_schedules() {
            let news = match (signal, &schedule.when) {
                (Signal::Battery(battery), When::Battery { below }) => {
                    self.battery_trigger_text(&schedule, *battery, *below)
                }
                (Signal::Notification(posted), When::Notification { .. }) => {
                    self.notification_trigger_text(&schedule, posted)
                }
                _ => None,
            };
            if let Some(news) = news {
                let may_be_echo = matches!(signal, Signal::Notification(_)) && self.may_hear_echoes(queue);
                self.run_or_forward(&schedule, &news, may_be_echo, queue, outbox);
            }
        }
    }

    /// Whether a trigger needs to know what the phone is connected to.
    pub fn wants_connections(&self) -> bool {
        self.active_schedules().iter().any(|schedule| matches!(schedule.when, When::Charging | When::Wifi))
    }

    /// Fires on joining Wi-Fi. The first reading only sets where things stand.
    pub fn note_connections(&mut self, senses: Option<Senses>, queue: &mut TaskQueue, outbox: &mut Outbox) {
        let battery = senses.as_ref().and_then(|senses| senses.battery);
        self.is_charging = self.is_charging.or(battery.map(|battery| battery.charging));
        let was_on_wifi = self.is_on_wifi;
        self.is_on_wifi = senses.map(|senses| senses.network == Network::Wifi);
        if was_on_wifi == Some(false) && self.is_on_wifi == Some(true) {
            let news = words!("The phone has joined a Wi-Fi network.", "手机已连上 Wi-Fi。");
            self.fire_all(&When::Wifi, &news, queue, outbox);
        }
    }

    fn fire_all(&mut self, when: &When, news: &Words, queue: &mut TaskQueue, outbox: &mut Outbox) {
        for schedule in self.active_schedules().iter().filter(|schedule| schedule.when == *when) {
            self.run_or_forward(schedule, news, false, queue, outbox);
        }
    }

    fn may_hear_echoes(&self, queue: &TaskQueue) -> bool {
        let is_running = queue.running().is_some_and(|running| running.job().scheduled.is_some());
        is_running || self.services.clock.uptime() < self.echoes_until
    }

    /// `None` unless the battery has just become low.
    fn battery_trigger_text(&self, schedule: &Schedule, battery: Battery, below: u8) -> Option<Words> {
        let Battery { percent, charging } = battery;
        let mut log = self.log(schedule.id);
        let is_low = if log.battery_low {
            percent < below.saturating_add(RECOVERY_PERCENT)
        } else {
            percent < below && !charging
        };
        if log.battery_low == is_low {
            return None;
        }
        log.battery_low = is_low;
        self.save_log(schedule.id, &log);
        is_low.then(|| words!("The battery is at {percent}%.", "电量剩余 {percent}%。"))
    }

    /// `None` unless the notification holds a matching message that is new.
    fn notification_trigger_text(&self, schedule: &Schedule, posted: &Notification) -> Option<Words> {
        let mut log = self.log(schedule.id);
        let mut lines = Vec::new();
        for message in matching(schedule, posted, self.services.clock.now()) {
            let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one((&posted.key, &message));
            if !log.notifications.contains(&digest) {
                push_bounded(&mut log.notifications, digest);
                let in_a_group = message.sender != posted.title;
                lines.push(if in_a_group {
                    format!("{}: {}", message.sender, message.text)
                } else {
                    message.text
                });
            }
        }
        if lines.is_empty() {
            return None;
        }
        self.save_log(schedule.id, &log);
        Some(Words::same(format!("{} · {}\n{}", posted.app, posted.title, lines.join("\n"))))
    }

    /// Whatever may not start a task is forwarded instead, so that nothing loops and nothing is lost.
    fn run_or_forward(
        &mut self,
        schedule: &Schedule,
        news: &Words,
        may_be_echo: bool,
        queue: &mut TaskQueue,
        outbox: &mut Outbox,
    ) {
        let Schedule { id, lang, .. } = *schedule;
        let now = self.services.clock.uptime();
        let RecentFirings(recent) = self.recent_firings.entry(id).or_default();
        recent.retain(|(at, _)| now.saturating_sub(*at) < HOUR);
        if recent.len() >= MESSAGES_AN_HOUR {
            return;
        }
        let too_often = recent.iter().filter(|(_, ran)| *ran).count() >= TASKS_AN_HOUR;
        let runs = !schedule.task.is_empty() && !may_be_echo && !too_often;
        recent.push_back((now, runs));
        let reached_limit = recent.len() == MESSAGES_AN_HOUR;
        if runs {
            let firing = Firing { event: news.get(lang).to_owned(), ..Firing::at(self.services.clock.now()) };
            self.fire(schedule, firing, queue, outbox);
        }
        if !runs || !schedule.needs_phone() {
            let heading = if runs || schedule.task.is_empty() {
                words!("{MARK} Trigger #{id}:", "{MARK} 触发器 #{id}：")
            } else if too_often {
                words!(
                    "{MARK} Trigger #{id} has run {TASKS_AN_HOUR} times in an hour, so I only forward this:",
                    "{MARK} 触发器 #{id} 一小时内已执行 {TASKS_AN_HOUR} 次，这条只作转发："
                )
            } else {
                words!(
                    "{MARK} Trigger #{id} did not run, as a schedule's own task may have caused this:",
                    "{MARK} 触发器 #{id} 没有执行，因为这条通知可能是定时任务自己引起的："
                )
            };
            outbox.post(&schedule.origin, vec![plain(&heading, lang), untrusted(news, lang)]);
        }
        if reached_limit {
            let resting = words!(
                "{MARK} Trigger #{id} has fired {MESSAGES_AN_HOUR} times in an hour, which is its limit. Further notifications stay on the phone for now.",
                "{MARK} 触发器 #{id} 一小时内已触发 {MESSAGES_AN_HOUR} 次，达到上限。之后的通知暂时只留在手机上。"
            );
            outbox.say(&schedule.origin, lang, &resting);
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
    let from = fold(from);
    let containing = fold(containing);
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
