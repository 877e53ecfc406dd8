//! Steps and tokens, counted from events so that a stopped task still counts.

use crate::{Gateway, gateway::Desk};
use async_trait::async_trait;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Words, words};
use tapline_model::{Failure, Model, ModelError, Reply, Request};
use tapline_steps::{Event, Tokens};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub steps: u64,
    pub model_calls: u64,
    /// All tokens sent, the cached ones included.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl Spent {
    pub fn tokens(&self) -> u64 {
        self.input.saturating_add(self.output)
    }

    pub(crate) fn count(&mut self, event: &Event) {
        match event {
            Event::Decided { usage, .. } | Event::Opinion { usage, .. } => {
                self.model_calls += 1;
                self.input = self.input.saturating_add(usage.input);
                self.cached = self.cached.saturating_add(usage.cached);
                self.output = self.output.saturating_add(usage.output);
            }
            Event::Done { .. } => self.steps += 1,
            _ => {}
        }
    }

    fn words(&self) -> Words {
        let (tokens, Self { steps, model_calls, cached, .. }) = (self.tokens(), self);
        words!(
            "{tokens} tokens ({cached} cached); model calls: {model_calls}; steps: {steps}",
            "{tokens} token（其中缓存 {cached}），调用模型 {model_calls} 次，共 {steps} 步"
        )
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Today, in the phone's time zone.
    pub date: Date,
    pub today: Spent,
    pub ever: Spent,
}

impl Gateway {
    pub fn usage(&self) -> Usage {
        self.desk().usage()
    }

    /// For calls outside any task, such as a check of the model: they too count, and obey the cap.
    pub fn metered(&self, model: Arc<dyn Model>) -> impl Model + use<> {
        Metered { gateway: self.clone(), model }
    }
}

struct Metered {
    gateway: Gateway,
    model: Arc<dyn Model>,
}

#[async_trait]
impl Model for Metered {
    fn name(&self) -> &str {
        self.model.name()
    }

    fn takes_images(&self) -> bool {
        self.model.takes_images()
    }

    async fn ask(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        if self.gateway.desk().tokens_left_today() == Some(0) {
            let why = words!(
                "Today's tokens are used up, so the model was not called. Raise [gateway] daily_tokens, or wait until midnight.",
                "今日的 token 已用完，因此没有调用模型。请调高 [gateway] daily_tokens，或等到明天。"
            );
            return Err(ModelError { kind: Failure::Final, why });
        }
        let reply = self.model.ask(request).await?;
        let usage =
            Tokens { input: reply.usage.input, cached: reply.usage.cached, output: reply.usage.output };
        self.gateway.desk().count_usage(&Event::Decided { reply: Default::default(), usage, ms: 0 });
        self.gateway.flush_or_warn().await;
        Ok(reply)
    }
}

impl Desk<'_> {
    fn usage(&self) -> Usage {
        let date = self.clock().now().to_zoned_datetime(self.clock().zone()).date();
        let usage: Usage = self.store.get("usage").unwrap_or_default();
        if usage.date == date { usage } else { Usage { date, today: Spent::default(), ..usage } }
    }

    pub fn count_usage(&mut self, event: &Event) {
        if matches!(event, Event::Decided { .. } | Event::Opinion { .. } | Event::Done { .. }) {
            let mut usage = self.usage();
            usage.today.count(event);
            usage.ever.count(event);
            self.store.put("usage", &usage);
        }
    }

    pub fn tokens_left_today(&self) -> Option<u64> {
        let cap = self.settings.daily_tokens;
        (cap > 0).then(|| cap.saturating_sub(self.usage().today.tokens()))
    }

    pub fn usage_words(&self) -> Words {
        let (usage, cap) = (self.usage(), self.settings.daily_tokens);
        let (today, ever) = (usage.today.words(), usage.ever.words());
        let left = match self.tokens_left_today() {
            Some(left) => {
                words!("{left} of today's {cap} tokens are left.", "今日上限 {cap} token，还剩 {left}。")
            }
            None => words!("There is no daily cap.", "未设每日上限。"),
        };
        words!("Today: {today}\nIn all: {ever}\n{left}", "今天：{today}\n累计：{ever}\n{left}"; today, ever, left)
    }
}
