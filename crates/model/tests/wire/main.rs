//! The client against the fake server, over real sockets.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod compatible;
mod conversations;
mod failures;
mod probe;
mod setup;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};
use std::{
    sync::{Arc, Mutex},
    time::Duration,
};
use tapline_base::{Clock, TimeSource};
use tapline_model::{
    CallResult, Content, Model, ModelError, ModelSettings, Reply, Request, ToolSpec, Turn, connect,
};
use tapline_net::NetSettings;
use tapline_testkit::model::{Dialect, FakeModel};

/// Every dialect, streamed and not.
fn ways() -> impl Iterator<Item = (Dialect, Value)> {
    Dialect::ALL.into_iter().flat_map(|dialect| {
        [true, false].map(|stream| (dialect, json!({"provider": dialect.provider(), "stream": stream})))
    })
}

fn settings(fake: &FakeModel, changes: &Value) -> ModelSettings {
    let mut all = json!({"base_url": fake.url(), "api_key": FakeModel::KEY, "name": FakeModel::NAME});
    all.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    serde_json::from_value(all).unwrap()
}

/// A clock that stands still. Waits of whole seconds up to two minutes end at once and are noted;
/// the others are time limits, which never run out.
#[derive(Clone, Default)]
struct Waits(Arc<Mutex<Vec<u64>>>);

impl TimeSource for Waits {
    fn uptime(&self) -> Duration {
        Duration::ZERO
    }

    fn now(&self) -> Timestamp {
        "2027-01-15T08:00:00Z".parse().unwrap()
    }

    fn zone(&self) -> TimeZone {
        TimeZone::UTC
    }

    fn sleep_until(&self, uptime: Duration) -> BoxFuture<'static, ()> {
        if !(1..=120).contains(&uptime.as_secs()) {
            return Box::pin(std::future::pending());
        }
        self.0.lock().unwrap().push(uptime.as_secs());
        Box::pin(async {})
    }
}

/// A conversation that grows as a task's does.
struct Task {
    model: Arc<dyn Model>,
    waits: Waits,
    turns: Vec<Turn>,
}

impl Task {
    fn new(fake: &FakeModel, changes: &Value) -> Self {
        let waits = Waits::default();
        Self { waits: waits.clone(), ..Self::with_clock(fake, changes, Clock::new(waits)) }
    }

    fn with_clock(fake: &FakeModel, changes: &Value, clock: Clock) -> Self {
        let model = connect(&settings(fake, changes), &NetSettings::default(), clock).unwrap();
        Self {
            model,
            waits: Waits::default(),
            turns: vec![Turn::User(vec![text("打开 Wi-Fi"), text("1 Settings")])],
        }
    }

    async fn ask(&mut self) -> Result<Reply, ModelError> {
        let tools = ["tap", "press_key"].map(|name| ToolSpec {
            name: name.into(),
            description: "Does it.".into(),
            parameters: json!({"type": "object", "properties": {"element": {"type": "integer"}}}),
        });
        let reply =
            self.model.ask(Request { system: "Drive the phone.", tools: &tools, turns: &self.turns }).await?;
        self.turns.push(Turn::Assistant(reply.clone()));
        Ok(reply)
    }

    /// Answers each call of `reply`; the last gets `content`.
    fn answer(&mut self, reply: &Reply, content: Vec<Content>) {
        let mut results = Vec::from_iter(reply.calls.iter().map(|call| CallResult {
            id: call.id.clone(),
            name: call.name.clone(),
            content: Vec::new(),
            failed: call.arguments.is_err(),
        }));
        results.last_mut().unwrap().content = content;
        self.turns.push(Turn::Results(results));
    }

    fn say(&mut self, content: Content) {
        self.turns.push(Turn::User(vec![content]));
    }

    fn waited(&self) -> Vec<u64> {
        self.waits.0.lock().unwrap().clone()
    }
}

fn text(text: &str) -> Content {
    Content::Text(text.into())
}

const JPEG: &[u8] = b"\xff\xd8\xff a screenshot";

fn screenshot() -> Content {
    Content::Image { mime: "image/jpeg", data: Bytes::from_static(JPEG) }
}

/// `[[name, arguments], …]`, with `null` for arguments that could not be read.
fn calls(reply: &Reply) -> Value {
    reply.calls.iter().map(|call| json!([call.name, call.arguments.as_ref().ok()])).collect()
}
