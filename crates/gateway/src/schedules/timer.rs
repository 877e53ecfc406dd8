//! One sleep until the next thing is due, and none at all while nothing is.

use super::{MARK, Schedule, marks_key, remember};
use crate::{Gateway, gateway::Desk, outbox::excerpt};
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use std::time::Duration;
use tapline_base::{Choice, Part, words};
use tapline_channels::Purpose;
use tapline_times::{Times, Timetable, When, moment_words};
use tokio::sync::watch;

const LATE: SignedDuration = SignedDuration::from_mins(10);
/// Well within [`LATE`], so that a wall clock or zone that moves during a sleep loses no run.
const LONGEST_SLEEP: Duration = Duration::from_secs(5 * 60);
/// A clock that jumps by years passes a million runs of the shortest interval.
const MOST_COUNTED: usize = 1000;
const FAR_BEHIND: SignedDuration = SignedDuration::from_hours(24);

pub(super) async fn run(gateway: Gateway, mut changed: watch::Receiver<()>) {
    let clock = gateway.0.clock.clone();
    loop {
        changed.mark_unchanged();
        let next = {
            let mut desk = gateway.desk();
            if desk.closing {
                return;
            }
            desk.run_what_is_due()
        };
        match next.map(|at| clock.now().duration_until(at).try_into().unwrap_or(Duration::ZERO)) {
            Some(wait) => drop(clock.timeout(LONGEST_SLEEP.min(wait), changed.changed()).await),
            None => drop(changed.changed().await),
        }
    }
}

impl Desk<'_> {
    /// Returns when to look again.
    pub(super) fn run_what_is_due(&mut self) -> Option<Timestamp> {
        self.drop_late_tasks();
        let (now, zone) = (self.clock().now(), self.clock().zone());
        let mut next = Vec::new();
        for schedule in self.schedules.book.clone() {
            let When::Clock(timetable) = &schedule.when else { continue };
            self.note_clock_behind(&schedule, now);
            self.catch_up(&schedule, timetable, now, &zone);
            let coming = timetable.after(now, &zone).next();
            next.extend(coming.map(|(_, at)| at));
            if coming.is_none() && !self.caused_tasks().any(|(cause, _)| cause.schedule == schedule.id) {
                self.remove_schedule(schedule.id).unwrap_or_else(|why| tracing::warn!("{why}"));
            }
        }
        let waiting = self.caused_tasks().filter_map(|(_, due)| due);
        next.extend(waiting.flat_map(|due| due.checked_add(LATE + SignedDuration::from_secs(1))));
        next.into_iter().min()
    }

    /// Runs are known by their local time, so none happens twice when the clock or zone goes back.
    fn catch_up(&mut self, schedule: &Schedule, timetable: &Timetable, now: Timestamp, zone: &TimeZone) {
        let since = self.memory_lost_at().unwrap_or_default().max(schedule.since);
        let mut marks = self.marks(schedule.id);
        let passed = timetable.between(since, now, zone).map(|(local, at)| match timetable.times {
            Times::At(_) => (local, at),
            Times::EveryMinutes(_) => (TimeZone::UTC.to_datetime(at), at),
        });
        let mut open = passed.take_while(|(name, _)| !marks.ran.contains(name)).peekable();
        // One that was reported when the clock was wrong still runs when its time really comes.
        let due = open.next_if(|(_, at)| now.duration_since(*at) <= LATE);
        let mut missed = open.take_while(|(name, _)| !marks.missed.contains(name));
        let last_missed = missed.next();
        let earlier = last_missed.map_or(0, |_| missed.take(MOST_COUNTED).count());
        if let Some((name, at)) = last_missed {
            remember(&mut marks.missed, name);
            self.report_missed(schedule, at, earlier);
        }
        if let Some((name, at)) = due {
            remember(&mut marks.ran, name);
            self.set_off(schedule, at, String::new(), false);
        }
        if due.or(last_missed).is_some() {
            self.store.put(marks_key(schedule.id), &marks);
        }
    }

    /// Nothing is due before a schedule was set. Only the owner knows which of the two times is wrong.
    fn note_clock_behind(&mut self, schedule: &Schedule, now: Timestamp) {
        let (behind, mut marks) = (now.duration_until(schedule.since) > FAR_BEHIND, self.marks(schedule.id));
        if std::mem::replace(&mut marks.clock_behind, behind) == behind {
            return;
        }
        self.store.put(marks_key(schedule.id), &marks);
        if behind {
            let [now, set] =
                [now, schedule.since].map(|at| moment_words(self.clock().zone().to_datetime(at)));
            let id = schedule.id;
            let why = words!(
                "{MARK} Schedule #{id} waits: it was set on {set}, but the phone's clock now says {now}. Put the clock right; if it is right, cancel this schedule and set it again.",
                "{MARK} 定时任务 #{id} 暂停等待：它设置于 {set}，而手机时钟现在是 {now}。请校准时钟；如果时钟无误，请取消后重新设置。";
                set, now
            );
            self.say_about(&schedule.origin, schedule.lang, &why, &schedule.task);
        }
    }

    /// Reports the waiting tasks that may no longer start.
    pub fn drop_late_tasks(&mut self) {
        let now = self.clock().now();
        while let Some((cause, due)) = self.take_caused_task(|due| now.duration_since(due) > LATE) {
            if let Ok(schedule) = self.schedule(cause.schedule).cloned() {
                self.report_missed(&schedule, due, 0);
            }
            self.schedules.wake();
        }
    }

    fn report_missed(&mut self, schedule: &Schedule, due: Timestamp, earlier: usize) {
        let (id, minutes, lang) = (schedule.id, LATE.as_mins(), schedule.lang);
        let due = moment_words(self.clock().zone().to_datetime(due));
        let mut said = words!(
            "{MARK} Schedule #{id} was due {due} and could not start within {minutes} minutes, so it did not run.",
            "{MARK} 定时任务 #{id} 本应在 {due} 执行，但 {minutes} 分钟内未能开始，因此没有执行。";
            due
        );
        if earlier > 0 {
            let earlier = format!("{earlier}{}", if earlier == MOST_COUNTED { "+" } else { "" });
            said = said.then(&words!("Earlier runs missed too: {earlier}.", "此前还错过了 {earlier} 次。"));
        }
        let mut parts = vec![Part::Text(said.get(lang).to_owned()), excerpt(&schedule.task)];
        let now = self.local_time();
        if schedule.needs_phone() && schedule.info(&now).next.is_some() {
            let reply = format!("/schedules run {id}");
            parts
                .push(Part::Text(words!("To run it now: {reply}", "现在执行：{reply}").get(lang).to_owned()));
            parts.push(Part::Choices(vec![Choice::new(words!("Run it now", "现在执行").get(lang), reply)]));
            self.schedules.topic = Some(id);
        }
        self.post_as(Purpose::Result { success: false }, &schedule.origin, parts);
    }
}
