//! Runs one check of a watch, within its share of the day's tokens.

use super::requester::TaskRequester;
use crate::{
    queue::{Job, TaskReport},
    schedules::WatchLog,
    state::Shared,
    task::{Ending, ScheduleId},
    text::untrusted,
};
use std::sync::Arc;
use tapline_agent::{Agent, Check, Task};
use tapline_base::{Words, words};
use tapline_steps::Lease;
use tapline_times::Tells;

/// One watch may use the daily cap divided by this.
const SHARES_OF_CAP: u64 = 10;
const ALLOWANCE_WITHOUT_CAP: u64 = 200_000;

pub(super) struct WatchRun<'a> {
    shared: &'a Arc<Shared>,
    job: &'a Job,
    id: ScheduleId,
    tells: Tells,
}

impl<'a> WatchRun<'a> {
    /// `None` unless the job is a watch's check.
    pub fn of(shared: &'a Arc<Shared>, job: &'a Job) -> Option<Self> {
        let id = job.scheduled?.schedule;
        Some(Self { shared, job, id, tells: shared.schedules.get(id).ok()?.watch? })
    }

    /// The new log is to be stored together with the report.
    pub async fn check(&self, agent: &Agent, mut task: Task, lease: &mut Lease) -> (TaskReport, WatchLog) {
        let Self { shared, job, .. } = *self;
        let mut log = shared.state.lock().scheduler.watch_log(self.id);
        let today = shared.services.local_time().date();
        let allowance = match shared.services.settings.read().daily_tokens {
            0 => ALLOWANCE_WITHOUT_CAP,
            cap => cap.div_ceil(SHARES_OF_CAP),
        };
        if job.is_quiet() {
            let left = allowance.saturating_sub(log.tokens_on(today));
            if left == 0 {
                let resting =
                    words!("Not checked: its tokens for today are used up.", "未检查：今天的 token 已用完。");
                return (self.report(Ending::Failed, &resting, Vec::new()), log);
            }
            task.tokens_left_today = Some(task.tokens_left_today.map_or(left, |of_all| of_all.min(left)));
        }
        let is_timeless = !tapline_times::involves_time(&task.text);
        task.text = tapline_times::condition_of(&task.text).to_owned();
        let owner = TaskRequester { shared, job };
        let check = agent.check_watch(&task, log.seen.as_ref(), is_timeless, lease, &owner).await;

        let tokens = shared.state.lock().queue.running().map_or(0, |running| running.spent.tokens());
        let mut news = Vec::from_iter(log.add(&check, self.tells));
        news.extend(log.count_tokens(today, tokens, allowance));
        let last = log.seen.as_ref().map_or("", |seen| &seen.value);
        let (ending, summary) = match check {
            Check::Unchanged => (Ending::Done, words!("No change: {last}", "没有变化：{last}")),
            Check::Judged { sentence, .. } => (Ending::Done, Words::same(sentence)),
            Check::Failed(why) => (Ending::Failed, why),
        };
        if news.is_empty() && !job.is_quiet() {
            news.push(summary.clone());
        }
        (self.report(ending, &summary, news), log)
    }

    fn report(&self, ending: Ending, summary: &Words, news: Vec<Words>) -> TaskReport {
        let answer = news.iter().map(|line| untrusted(line, self.job.order.lang)).collect();
        TaskReport { answer, ..self.job.report(ending, summary) }
    }
}
