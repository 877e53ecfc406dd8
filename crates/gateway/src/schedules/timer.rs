//! One sleep until the next thing is due, and none at all while nothing is.

use super::{
    MARK, Schedule, marks_key, remember,
    when::{Times, Timetable, When, moment_words},
};
use crate::{Gateway, gateway::Desk, outbox::excerpt};
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use std::time::Duration;
use tapline_base::{Choice, Part, words};
use tapline_channels::Purpose;
use tokio::sync::watch;

const LATE: SignedDuration = SignedDuration::from_mins(10);
/// Well within [`LATE`], so that a wall clock or zone that moves during a sleep loses no run.
const LONGEST_SLEEP: Duration = Duration::from_secs(5 * 60);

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
        for schedule in self.schedules.book.schedules.clone() {
            let When::Clock(timetable) = &schedule.when else { continue };
            self.catch_up(&schedule, timetable, now, &zone);
            let coming = timetable.after(now, &zone).next();
            next.extend(coming.map(|(_, at)| at));
            let today = zone.to_datetime(now).date();
            let tidied =
                if coming.is_none() && !self.caused_tasks().any(|(cause, _)| cause.schedule == schedule.id) {
                    self.remove_schedule(schedule.id)
                } else if timetable.extra.iter().chain(&timetable.skipped).any(|date| *date < today) {
                    self.change_timetable(schedule.id, |timetable| {
                        timetable.extra.retain(|date| *date >= today);
                        timetable.skipped.retain(|date| *date >= today);
                    })
                } else {
                    Ok(())
                };
            tidied.unwrap_or_else(|why| tracing::warn!("{why}"));
        }
        let waiting = self.caused_tasks().filter_map(|(_, due)| due);
        next.extend(waiting.flat_map(|due| due.checked_add(LATE + SignedDuration::from_secs(1))));
        next.into_iter().min()
    }

    /// Runs are known by their local time, so none happens twice when the clock or zone goes back.
    fn catch_up(&mut self, schedule: &Schedule, timetable: &Timetable, now: Timestamp, zone: &TimeZone) {
        let since = self.store.get::<Timestamp>("memory-lost").unwrap_or_default().max(schedule.since);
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
        let earlier = last_missed.map_or(0, |_| missed.count());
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
            said = said.then(&words!("Earlier runs missed too: {earlier}.", "此前还错过了 {earlier} 次。"));
        }
        let mut parts = vec![Part::Text(said.get(lang).to_owned()), excerpt(&schedule.task)];
        let now = self.local_time();
        if schedule.needs_phone() && schedule.info(&now).next.is_some() {
            let reply = format!("/schedules run {id}");
            parts
                .push(Part::Text(words!("To run it now: {reply}", "现在执行：{reply}").get(lang).to_owned()));
            parts.push(Part::Choices(vec![Choice {
                label: words!("Run it now", "现在执行").get(lang).into(),
                reply,
            }]));
            self.schedules.topic = Some(id);
        }
        self.post_as(Purpose::Result { success: false }, &schedule.origin, parts);
    }
}
