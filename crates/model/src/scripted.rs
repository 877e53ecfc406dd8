//! A stand-in that follows a script, in process: for the demo, benchmarks and tests on a paused clock.

use crate::{Call, Content, Model, ModelError, Reply, Request, Turn};
use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};

type Script = dyn FnMut(Request<'_>) -> Result<Reply, ModelError> + Send;

/// It answers "harmless" to every request for a second opinion, which the script never sees.
pub struct Scripted {
    sees: bool,
    script: Mutex<Box<Script>>,
}

impl Scripted {
    pub fn new(script: impl FnMut(Request<'_>) -> Result<Reply, ModelError> + Send + 'static) -> Self {
        Self { sees: true, script: Mutex::new(Box::new(script)) }
    }

    #[must_use]
    pub fn text_only(self) -> Self {
        Self { sees: false, ..self }
    }
}

#[async_trait]
impl Model for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn takes_images(&self) -> bool {
        self.sees
    }

    async fn ask(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        if request.asks_for_opinion() {
            return Ok(Reply { text: "harmless".into(), ..Reply::default() });
        }
        (self.script.lock())(request)
    }
}

impl Reply {
    /// A reply of these tool calls, each a name and a JSON object.
    pub fn calling<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let calls: Vec<_> = calls.into_iter().collect();
        let raw =
            calls.iter().map(|(name, arguments)| json!({"name": name, "arguments": arguments})).collect();
        let calls = calls.into_iter().enumerate().map(|(index, (name, arguments))| Call {
            id: format!("call_{index}"),
            name: name.to_owned(),
            arguments: serde_json::from_value(arguments).map_err(|error| error.to_string()),
        });
        Self { calls: calls.collect(), raw, ..Self::default() }
    }
}

impl Request<'_> {
    /// For stand-ins, which answer these apart from their scripts.
    pub fn asks_for_opinion(&self) -> bool {
        self.tools.is_empty() && self.system.starts_with("Second opinion")
    }

    /// What was added since the model last spoke.
    pub fn newest(&self) -> Vec<&Content> {
        let since =
            self.turns.iter().rposition(|turn| matches!(turn, Turn::Assistant(_))).map_or(0, |at| at + 1);
        let mut newest = Vec::new();
        for turn in &self.turns[since..] {
            match turn {
                Turn::User(content) => newest.extend(content),
                Turn::Results(results) => newest.extend(results.iter().flat_map(|result| &result.content)),
                Turn::Assistant(_) => {}
            }
        }
        newest
    }

    pub fn newest_text(&self) -> String {
        let texts = self.newest().into_iter().filter_map(|content| match content {
            Content::Text(text) => Some(&**text),
            Content::Image { .. } | Content::Photo { .. } => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}
