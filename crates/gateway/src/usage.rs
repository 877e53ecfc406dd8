//! Tokens and steps, today and in all, and the daily cap.

use crate::{services::Services, task::Spent};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Words, words};
use tapline_steps::{Event, Tokens};

const KEY: &str = "usage";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Today, in the phone's time zone.
    pub date: Date,
    pub today: Spent,
    pub ever: Spent,
}

pub(crate) struct UsageMeter {
    services: Arc<Services>,
}

impl UsageMeter {
    pub fn new(services: Arc<Services>) -> Self {
        Self { services }
    }

    pub fn read(&self) -> Usage {
        let date = self.services.local_time().date();
        let usage: Usage = self.services.store.get(KEY).unwrap_or_default();
        if usage.date == date { usage } else { Usage { date, today: Spent::default(), ..usage } }
    }

    pub fn count(&mut self, event: &Event) {
        if matches!(event, Event::Decided { .. } | Event::Opinion { .. } | Event::Done { .. }) {
            let mut usage = self.read();
            usage.today.count(event);
            usage.ever.count(event);
            self.services.store.put(KEY, &usage);
        }
    }

    /// For a model call that is no part of a task.
    pub fn count_call(&mut self, usage: &tapline_model::Usage) {
        let usage = Tokens { input: usage.input, cached: usage.cached, output: usage.output };
        self.count(&Event::Decided { reply: Default::default(), usage, ms: 0 });
    }

    pub fn is_used_up(&self) -> bool {
        self.tokens_left_today() == Some(0)
    }

    /// `None` if there is no cap.
    pub fn tokens_left_today(&self) -> Option<u64> {
        let cap = self.daily_cap();
        (cap > 0).then(|| cap.saturating_sub(self.read().today.tokens()))
    }

    /// The answer to `/usage`.
    pub fn report(&self) -> Words {
        let usage = self.read();
        let today = describe(usage.today);
        let ever = describe(usage.ever);
        let cap = self.daily_cap();
        let left = match self.tokens_left_today() {
            Some(left) => {
                words!("{left} of today's {cap} tokens are left.", "今日上限 {cap} token，还剩 {left}。")
            }
            None => words!("There is no daily cap.", "未设每日上限。"),
        };
        words!("Today: {today}\nIn all: {ever}\n{left}", "今天：{today}\n累计：{ever}\n{left}"; today, ever, left)
    }

    fn daily_cap(&self) -> u64 {
        self.services.settings.read().daily_tokens
    }
}

fn describe(spent: Spent) -> Words {
    let tokens = spent.tokens();
    let Spent { steps, model_calls, cached, .. } = spent;
    words!(
        "{tokens} tokens ({cached} cached); model calls: {model_calls}; steps: {steps}",
        "{tokens} token（其中缓存 {cached}），调用模型 {model_calls} 次，共 {steps} 步"
    )
}
