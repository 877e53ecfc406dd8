//! What the fake is told to answer, apart from any dialect.

use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tokio::sync::watch;

#[derive(Clone, Debug, Default)]
pub struct FakeReply {
    pub(super) text: String,
    /// Names, and arguments as written.
    pub(super) calls: Vec<(String, String)>,
    pub(super) cut_off: bool,
    pub(super) usage: Option<(u64, u64)>,
    pub(super) delivery: Delivery,
    pub(super) headers: Vec<(String, String)>,
    pub(super) delay: Duration,
    pub(super) gate: Option<Gate>,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Delivery {
    #[default]
    Whole,
    Interrupted,
    Stalled,
    Endless,
    Trickle,
    Error(u16, String),
    Verbatim(u16, String),
}

impl FakeReply {
    pub fn call(name: &str, arguments: Value) -> Self {
        Self::default().and(name, arguments)
    }

    /// One more call in the same turn.
    #[must_use]
    pub fn and(mut self, name: &str, arguments: Value) -> Self {
        self.calls.push((name.into(), arguments.to_string()));
        self
    }

    pub fn tap(element: u32) -> Self {
        Self::call("tap", json!({"element": element}))
    }

    pub fn finish(summary: &str) -> Self {
        Self::call("finish", json!({"summary": summary, "success": true}))
    }

    /// Prose; [`and`](Self::and) adds calls to it.
    pub fn say(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A call whose arguments are sent as written, JSON or not.
    pub fn broken_call(name: &str, arguments: &str) -> Self {
        Self { calls: vec![(name.into(), arguments.into())], ..Self::default() }
    }

    /// An HTTP error in the dialect's own shape.
    pub fn error(status: u16, message: &str) -> Self {
        Self { delivery: Delivery::Error(status, message.into()), ..Self::default() }
    }

    /// Exactly this body, such as a proxy's page or a stream that a real server sent.
    pub fn verbatim(status: u16, body: &str) -> Self {
        Self { delivery: Delivery::Verbatim(status, body.into()), ..Self::default() }
    }

    /// No answer, ever.
    pub fn hang() -> Self {
        Self::default().held_by(&Gate::default())
    }

    /// A body that grows for as long as it is read.
    pub fn endless() -> Self {
        Self { delivery: Delivery::Endless, ..Self::default() }
    }

    /// A stream that stays alive for ever, and says nothing.
    pub fn trickle() -> Self {
        Self { delivery: Delivery::Trickle, ..Self::default() }
    }

    /// The token limit ended this answer.
    #[must_use]
    pub fn cut_off(self) -> Self {
        Self { cut_off: true, ..self }
    }

    /// Only the first half arrives.
    #[must_use]
    pub fn interrupted(self) -> Self {
        Self { delivery: Delivery::Interrupted, ..self }
    }

    /// The first half arrives, and then nothing, on a connection that stays open.
    #[must_use]
    pub fn stalled(self) -> Self {
        Self { delivery: Delivery::Stalled, ..self }
    }

    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Reports these token counts in place of its own estimate.
    #[must_use]
    pub fn usage(self, input: u64, output: u64) -> Self {
        Self { usage: Some((input, output)), ..self }
    }

    #[must_use]
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Sent only once the test opens the gate.
    #[must_use]
    pub fn held_by(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }
}

/// Holds answers back while a test does something in the middle of a task.
#[derive(Clone, Debug, Default)]
pub struct Gate(Arc<watch::Sender<bool>>);

impl Gate {
    pub fn open(&self) {
        self.0.send_replace(true);
    }

    pub(super) async fn opened(&self) {
        self.0.subscribe().wait_for(|open| *open).await.expect("the gate holds its own sender");
    }
}

/// An answer with ids and token counts, ready to be written in a dialect.
pub(super) struct Completion {
    pub text: String,
    pub calls: Vec<NumberedCall>,
    pub cut_off: bool,
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

pub(super) struct NumberedCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

/// One reply in both of its forms.
pub(super) struct WireReply {
    pub whole: Value,
    pub events: Vec<Value>,
}

/// Text in the small pieces in which a model writes it.
pub(super) fn split_into_deltas(text: &str) -> Vec<String> {
    let letters = Vec::from_iter(text.chars());
    letters.chunks(5.max(letters.len() / 20)).map(String::from_iter).collect()
}
