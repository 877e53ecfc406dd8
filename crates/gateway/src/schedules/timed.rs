//! Schedules that go by the clock: which runs are due, and which were missed.

use super::{Firing, MARK, Schedule, Scheduler, is_run_of, push_bounded};
use crate::{
    events::GatewayEvent,
    outbox::Outbox,
    queue::{START_WITHIN, TaskQueue},
    task::ScheduleId,
    text::{excerpt, plain},
};
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use tapline_base::{Choice, Part, words};
use tapline_channels::Purpose;
use tapline_times::{Timetable, When, moment_words};

/// A clock that jumps by years passes a million runs of the shortest interval.
const MAX_COUNTED: usize = 1000;
const FAR_BEHIND: SignedDuration = SignedDuration::from_hours(24);

pub(crate) struct TimerPlan {
    /// When something is next due.
    pub next: Option<Timestamp>,
    /// The schedules that have no run left.
    pub finished: Vec<ScheduleId>,
}

impl Scheduler {
    /// Fires what is due, and reports what was missed.
    pub fn fire_due(&mut self, queue: &mut TaskQueue, outbox: &mut Outbox) -> TimerPlan {
        for job in queue.take_missed_runs() {
            if let Some(schedule) = job.scheduled.and_then(|run| self.list.get(run.schedule).ok()) {
                self.log_missed(&schedule, job.sent_at);
                self.report_missed(&schedule, job.sent_at, 0, outbox);
            }
        }
        let now = self.services.clock.now();
        let zone = self.services.clock.zone();
        let mut coming = Vec::new();
        let mut finished = Vec::new();
        for schedule in self.active_schedules() {
            let When::Clock(timetable) = &schedule.when else { continue };
            self.check_clock(&schedule, now, outbox);
            let has_told = self.watch_log(schedule.id).has_ended;
            if !has_told {
                self.catch_up(&schedule, timetable, now, queue, outbox);
            }
            match timetable.after(now, &zone).next().filter(|_| !has_told) {
                Some((_, at)) => coming.push(at),
                None if queue.jobs().any(|job| is_run_of(job, schedule.id)) => {}
                None => finished.push(schedule.id),
            }
        }
        for job in queue.waiting_jobs().filter(|job| job.scheduled.is_some()) {
            let missed_at = job.sent_at.checked_add(START_WITHIN + SignedDuration::from_secs(1));
            coming.extend(missed_at);
        }
        TimerPlan { next: coming.into_iter().min(), finished }
    }

    /// Runs are known by their local time, so none happens twice when the clock or zone goes back.
    fn catch_up(
        &mut self,
        schedule: &Schedule,
        timetable: &Timetable,
        now: Timestamp,
        queue: &mut TaskQueue,
        outbox: &mut Outbox,
    ) {
        let zone = self.services.clock.zone();
        let since = self.services.memory_lost_at().unwrap_or_default().max(schedule.since);
        let mut log = self.log(schedule.id);
        let log_zone = self.log_zone(schedule);
        let passed = timetable.between(since, now, &zone).map(|(_, at)| (log_zone.to_datetime(at), at));
        let mut not_run = passed.take_while(|(name, _)| !log.ran.contains(name)).peekable();
        // One that was reported when the clock was wrong still runs when its time really comes.
        let due = not_run.next_if(|(_, at)| now.duration_since(*at) <= START_WITHIN);
        let mut missed = not_run.take_while(|(name, _)| !log.missed.contains(name));
        let last_missed = missed.next();
        let earlier = last_missed.map_or(0, |_| missed.take(MAX_COUNTED).count());
        if let Some((name, at)) = last_missed {
            push_bounded(&mut log.missed, name);
            self.report_missed(schedule, at, earlier, outbox);
        }
        if let Some((name, at)) = due {
            push_bounded(&mut log.ran, name);
            self.fire(schedule, Firing::at(at), queue, outbox);
        }
        if due.or(last_missed).is_some() {
            self.save_log(schedule.id, &log);
            self.services.events.publish(GatewayEvent::SchedulesChanged);
        }
    }

    /// The zone in which the log names a schedule's runs. An interval's are named in UTC, so that
    /// they go on when the zone goes back.
    fn log_zone(&self, schedule: &Schedule) -> TimeZone {
        if schedule.when.is_interval() { TimeZone::UTC } else { self.services.clock.zone() }
    }

    /// The local times of the runs that were reported as missed, as far back as the log goes.
    pub fn missed_runs(&self, schedule: &Schedule) -> Vec<DateTime> {
        let log_zone = self.log_zone(schedule);
        let zone = self.services.clock.zone();
        let local = |name| log_zone.to_timestamp(name).map_or(name, |at| zone.to_datetime(at));
        self.log(schedule.id).missed.into_iter().map(local).collect()
    }

    /// For a run that was queued and never started.
    fn log_missed(&self, schedule: &Schedule, due: Timestamp) {
        let mut log = self.log(schedule.id);
        push_bounded(&mut log.missed, self.log_zone(schedule).to_datetime(due));
        self.save_log(schedule.id, &log);
    }

    /// Nothing is due before a schedule was set. Only the owner knows which of the two times is wrong.
    fn check_clock(&self, schedule: &Schedule, now: Timestamp, outbox: &mut Outbox) {
        let is_behind = now.duration_until(schedule.since) > FAR_BEHIND;
        let mut log = self.log(schedule.id);
        if log.clock_behind == is_behind {
            return;
        }
        log.clock_behind = is_behind;
        self.save_log(schedule.id, &log);
        if is_behind {
            let id = schedule.id;
            let zone = self.services.clock.zone();
            let now = moment_words(zone.to_datetime(now));
            let set = moment_words(zone.to_datetime(schedule.since));
            let why = words!(
                "{MARK} Schedule #{id} waits: it was set on {set}, but the phone's clock now says {now}. Put the clock right; if it is right, cancel this schedule and set it again.",
                "{MARK} 定时任务 #{id} 暂停等待：它设置于 {set}，而手机时钟现在是 {now}。请校准时钟；如果时钟无误，请取消后重新设置。";
                set, now
            );
            outbox.say_about(&schedule.origin, schedule.lang, &why, &schedule.task);
        }
    }

    fn report_missed(&mut self, schedule: &Schedule, due: Timestamp, earlier: usize, outbox: &mut Outbox) {
        let Schedule { id, lang, .. } = *schedule;
        // A watch's next check makes up for it.
        if schedule.watch.is_some() {
            return;
        }
        let minutes = START_WITHIN.as_mins();
        let now = self.services.local_time();
        let due = moment_words(now.time_zone().to_datetime(due));
        let mut said = words!(
            "{MARK} Schedule #{id} was due {due} and could not start within {minutes} minutes, so it did not run.",
            "{MARK} 定时任务 #{id} 本应在 {due} 执行，但 {minutes} 分钟内未能开始，因此没有执行。";
            due
        );
        if earlier > 0 {
            let earlier = format!("{earlier}{}", if earlier == MAX_COUNTED { "+" } else { "" });
            said = said.then(&words!("Earlier runs missed too: {earlier}.", "此前还错过了 {earlier} 次。"));
        }
        let mut parts = vec![plain(&said, lang), excerpt(&schedule.task)];
        if schedule.needs_phone() && schedule.info(&now).next.is_some() {
            let reply = format!("/schedules run {id}");
            let label = words!("Run it now", "现在执行").get(lang).to_owned();
            parts.push(plain(&words!("To run it now: {reply}", "现在执行：{reply}"), lang));
            parts.push(Part::Choices(vec![Choice::new(label, reply)]));
            self.last_mentioned = Some(id);
        }
        outbox.post_as(Purpose::Result { success: false, task: None }, &schedule.origin, parts);
    }
}
