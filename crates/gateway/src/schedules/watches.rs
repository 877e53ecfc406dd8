//! What a watch remembers between its checks, and when it has something to say.

use super::Scheduler;
use crate::task::ScheduleId;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tapline_agent::{Check, Sighting};
use tapline_base::{Words, words};
use tapline_times::Tells;

/// So many checks in a row fail before the owner is told.
const FAILURES_TO_TELL: u32 = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WatchLog {
    pub seen: Option<Sighting>,
    /// It was to tell once, and has.
    pub has_ended: bool,
    was_met: bool,
    failures: u32,
    /// The day that `tokens` counts.
    day: Date,
    tokens: u64,
}

impl WatchLog {
    pub fn ended() -> Self {
        Self { has_ended: true, ..Self::default() }
    }

    pub fn tokens_on(&self, day: Date) -> u64 {
        if self.day == day { self.tokens } else { 0 }
    }

    /// Returns news if these tokens used up the day's allowance.
    pub fn count_tokens(&mut self, day: Date, tokens: u64, allowance: u64) -> Option<Words> {
        let before = self.tokens_on(day);
        self.day = day;
        self.tokens = before.saturating_add(tokens);
        (before < allowance && self.tokens >= allowance && !self.has_ended).then(|| {
            words!(
                "This watch has used its {allowance} tokens for today, and rests until midnight.",
                "这项监控今天的 {allowance} token 已用完，午夜后再继续。"
            )
        })
    }

    /// Returns news if there is any.
    pub fn add(&mut self, check: &Check, tells: Tells) -> Option<Words> {
        let is_failure = matches!(check, Check::Failed(_));
        self.failures = if is_failure { self.failures.saturating_add(1) } else { 0 };
        match check {
            Check::Unchanged => None,
            Check::Failed(why) => (self.failures == FAILURES_TO_TELL).then(|| {
                words!(
                    "The last {FAILURES_TO_TELL} checks failed. I keep trying, and will not say this again. {why}",
                    "最近 {FAILURES_TO_TELL} 次检查都失败了。我会继续尝试，但不再重复提醒。{why}";
                    why
                )
            }),
            Check::Judged { seen, is_met, sentence } => {
                let is_same = self.seen.as_ref().is_some_and(|last| last.value == seen.value);
                let is_news = *is_met && !(self.was_met && is_same);
                self.seen = Some(seen.clone());
                self.was_met = *is_met;
                self.has_ended = is_news && tells == Tells::Once;
                if self.has_ended {
                    return Some(words!("{sentence}\nThis watch has ended.", "{sentence}\n已停止检查。"));
                }
                is_news.then(|| Words::same(sentence.clone()))
            }
        }
    }
}

impl Scheduler {
    pub fn watch_log(&self, id: ScheduleId) -> WatchLog {
        self.log(id).watch
    }

    pub fn save_watch_log(&self, id: ScheduleId, watch: WatchLog) {
        if self.list.get(id).is_ok() {
            let mut log = self.log(id);
            log.watch = watch;
            self.save_log(id, &log);
        }
    }
}
