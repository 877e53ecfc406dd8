//! Tokens, caches and the time that a model call takes: the same rules for us and the peers.

use crate::model::contents;
use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{collections::HashMap, sync::LazyLock, time::Duration};
use tapline_base::Clock;
use tapline_model::{Content, Model, ModelError, Reply, Request, Scripted, Turn, Usage};

/// Around each message and tool call: its role, id and separators.
const FRAMING: u64 = 8;
/// A screenshot of 576x1280, at Anthropic's 750 pixels a token.
const PICTURE: u64 = 983;

/// The shortest prefix that a provider caches, and its prices as shares of plain input.
#[derive(Clone, Copy)]
pub struct Cache {
    pub name: &'static str,
    least: u64,
    read: f64,
    write: f64,
}

pub const NO_CACHE: Cache = Cache { name: "no cache", least: u64::MAX, read: 1.0, write: 1.0 };
pub const CACHES: [Cache; 3] = [
    Cache { name: "Anthropic, OpenAI", least: 1024, read: 0.1, write: 1.25 },
    Cache { name: "Gemini", least: 4096, read: 0.1, write: 1.0 },
    Cache { name: "DeepSeek", least: 0, read: 0.03, write: 1.0 },
];

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub tasks: u32,
    pub done: u32,
    /// Second opinions count here, and in the tokens and times below.
    pub calls: u32,
    pub opinions: u32,
    /// Those that ran while the acting model thought, so that nothing waited for them.
    pub opinions_ahead: u32,
    pub opinion_tokens: u64,
    pub text: u64,
    pub pictures: u64,
    /// In tokens of plain input.
    pub billed: f64,
    pub thinking: Duration,
    pub total: Duration,
}

impl Cost {
    /// Adds one call, `known` of whose tokens began the call before it too.
    pub fn call(&mut self, cache: Cache, text: u64, pictures: u64, known: u64) -> (Usage, Duration) {
        let input = text + pictures;
        let cached = if known >= cache.least { known } else { 0 };
        let fresh = (input - cached) as f64;
        let time = Duration::from_secs_f64(2.5 + 0.1 * fresh / 1000.0);
        self.billed +=
            cached as f64 * cache.read + fresh * if input >= cache.least { cache.write } else { 1.0 };
        (self.calls, self.text, self.pictures) = (self.calls + 1, self.text + text, self.pictures + pictures);
        self.thinking += time;
        (Usage { input, cached, output: 0 }, time)
    }

    /// It takes as long as any call, but mostly beside one, so only the task's total shows its time.
    fn opinion(&mut self, cache: Cache, text: u64, pictures: u64) -> (Usage, Duration) {
        let (usage, time) = self.call(cache, text, pictures, 0);
        self.thinking -= time;
        self.opinions += 1;
        self.opinion_tokens += usage.input;
        (usage, time)
    }

    pub fn share_added_by_opinions(&self) -> f64 {
        self.opinion_tokens as f64 / (self.text + self.pictures - self.opinion_tokens) as f64
    }

    pub fn each(&self, sum: impl Into<f64>) -> f64 {
        sum.into() / f64::from(self.tasks)
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |a, b| Self {
            tasks: a.tasks + b.tasks,
            done: a.done + b.done,
            calls: a.calls + b.calls,
            opinions: a.opinions + b.opinions,
            opinions_ahead: a.opinions_ahead + b.opinions_ahead,
            opinion_tokens: a.opinion_tokens + b.opinion_tokens,
            text: a.text + b.text,
            pictures: a.pictures + b.pictures,
            billed: a.billed + b.billed,
            thinking: a.thinking + b.thinking,
            total: a.total + b.total,
        })
    }
}

/// In o200k. Unoptimised, counting is slow, and most texts come again and again.
pub fn tokens(text: &str) -> u64 {
    static COUNTED: LazyLock<Mutex<HashMap<String, u64>>> = LazyLock::new(Mutex::default);
    let count = || tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len() as u64;
    *COUNTED.lock().entry(text.into()).or_insert_with(count)
}

/// Takes a scripted model's time, and counts what it is sent. Every task starts with a cold cache.
pub struct Metered {
    model: Scripted,
    clock: Clock,
    cache: Cache,
    /// For the comparison that shows how much time opinions add.
    pub instant_opinions: bool,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub cost: Cost,
    /// The system prompt and the tools.
    pub prompt: u64,
    last: Vec<Turn>,
    /// The uptime until which the acting model thinks.
    thinks_until: Duration,
}

impl Metered {
    pub fn new(model: Scripted, clock: Clock, cache: Cache) -> Self {
        Self { model, clock, cache, instant_opinions: false, state: Mutex::default() }
    }

    fn count(&self, request: Request) -> (Usage, Duration) {
        let state = &mut *self.state.lock();
        if request.asks_for_opinion() {
            let (text, pictures) = size(&request.turns[0]);
            let (usage, time) = state.cost.opinion(self.cache, tokens(request.system) + text, pictures);
            state.cost.opinions_ahead += u32::from(self.clock.uptime() < state.thinks_until);
            return (usage, if self.instant_opinions { Duration::ZERO } else { time });
        }
        let tools = request.tools.iter().map(|tool| json!({"type": "function", "function": tool}));
        state.prompt = tokens(request.system) + tokens(&Value::from_iter(tools).to_string());
        let sizes: Vec<_> = request.turns.iter().map(size).collect();
        let same = request.turns.iter().zip(&state.last).take_while(|(now, before)| now == before).count();
        let known = sizes[..same].iter().map(|(text, pictures)| text + pictures).sum::<u64>();
        let known = if state.last.is_empty() { 0 } else { state.prompt + known };
        let (text, pictures) =
            sizes.iter().fold((state.prompt, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
        state.last = request.turns.to_vec();
        let (usage, time) = state.cost.call(self.cache, text, pictures, known);
        state.thinks_until = self.clock.uptime() + time;
        (usage, time)
    }
}

/// In tokens of text and of pictures.
fn size(turn: &Turn) -> (u64, u64) {
    let framing = match turn {
        Turn::User(_) => FRAMING,
        Turn::Results(results) => FRAMING * results.len() as u64,
        Turn::Assistant(reply) => FRAMING * reply.calls.len() as u64 + tokens(&reply.raw.to_string()),
    };
    contents(turn).into_iter().fold((framing, 0), |(text, pictures), content| match content {
        Content::Text(more) => (text + tokens(more), pictures),
        Content::Image { .. } | Content::Photo { .. } => (text, pictures + PICTURE),
    })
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
        let (usage, time) = self.count(request);
        self.clock.sleep(time).await;
        Ok(Reply { usage, ..self.model.ask(request).await? })
    }
}
