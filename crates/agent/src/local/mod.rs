//! A small model on the phone or the LAN, for simple orders in words that the router does not
//! know. It only names one of the router's actions; code checks that against the order, and the
//! router against the phone.

mod check;

use crate::{
    Report, Task, router,
    session::{Session, TaskError},
};
use check::ACTIONS;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};
use tapline_base::{Clock, Secret, Words, words};
use tapline_model::{Content, Model, ModelSettings, Provider, Reply, Request, Turn};
use tapline_steps::{Event, Tokens};

const NO_ACTION: &str = "other";
/// A server that is down must not delay every order.
const SKIP_SECONDS: u64 = 300;
const PROMPT: &str = "Name the one phone action that the order asks for, or other. Examples:
run Maps -> open
切换到相机 -> open
choose OK -> tap
previous page -> back
exit to the desktop -> home
switch the display off -> lock
task switcher -> recents
drop the shade -> notifications
raise the sound -> volume_up
声音太大了 -> volume_down
move the page down -> scroll_down
move the page up -> scroll_up
snap the screen -> screenshot
describe the screen -> read_screen
book a taxi -> other
close Maps -> other";

/// The `[local_model]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Local model", "本地模型"]))]
pub struct LocalModelSettings {
    #[schemars(extend(
        "label" = ["Base URL", "接口地址"],
        "help" = [
            "An OpenAI-compatible server on the phone or LAN, tried first on simple orders. Empty means none.",
            "手机或局域网中兼容 OpenAI 的服务，简单指令会先交给它。留空表示不使用。"
        ]
    ))]
    pub base_url: String,
    #[schemars(extend(
        "label" = ["API key", "API 密钥"],
        "help" = ["A local server usually needs none.", "本地服务通常不需要。"]
    ))]
    pub api_key: Secret,
    #[schemars(extend(
        "label" = ["Model name", "模型名称"],
        "help" = ["llama.cpp takes any; Ollama needs the model's.", "llama.cpp 可随意填写；Ollama 须填模型名。"]
    ))]
    pub name: String,
    #[schemars(range(min = 1, max = 600), extend(
        "label" = ["Time limit (seconds)", "超时（秒）"],
        "help" = ["After this the order goes to the main model.", "超时后改用主模型。"]
    ))]
    pub timeout_seconds: u32,
}

impl Default for LocalModelSettings {
    fn default() -> Self {
        Self {
            base_url: String::new(),
            api_key: Secret::default(),
            name: "local".into(),
            timeout_seconds: 15,
        }
    }
}

impl LocalModelSettings {
    /// How to reach it, with its answers held to one action. `None` if there is no local model.
    pub fn model(&self) -> Option<ModelSettings> {
        let mut actions: Vec<_> = ACTIONS.iter().map(|action| action.name).chain([NO_ACTION]).collect();
        actions.dedup();
        let schema = json!({
            "type": "object",
            "properties": {"action": {"type": "string", "enum": actions}},
            "required": ["action"],
            "additionalProperties": false,
        });
        let format = json!({"type": "json_schema", "json_schema": {"name": "order", "strict": true, "schema": schema}});
        (!self.base_url.trim().is_empty()).then(|| ModelSettings {
            provider: Provider::Openai,
            base_url: self.base_url.clone(),
            api_key: self.api_key.clone(),
            name: self.name.clone(),
            stream: false,
            temperature: Some(0.0),
            max_tokens: Some(24),
            extra_body: [("response_format".to_owned(), format)].into_iter().collect(),
            timeout_seconds: self.timeout_seconds,
            ..ModelSettings::default()
        })
    }
}

pub struct LocalModel {
    model: Arc<dyn Model>,
    timeout: Duration,
    /// In seconds of uptime.
    skipped_until: AtomicU64,
}

impl LocalModel {
    pub fn new(model: Arc<dyn Model>, settings: &LocalModelSettings) -> Self {
        let timeout = Duration::from_secs(settings.timeout_seconds.into());
        Self { model, timeout, skipped_until: AtomicU64::new(0) }
    }

    /// The action that the model names, unchecked, and its reply as received.
    pub async fn choose(&self, order: &str, clock: &Clock) -> Result<(String, Value), Words> {
        let turns = [Turn::User(vec![Content::Text(format!("{order} ->"))])];
        let asked = self.model.ask(Request { system: PROMPT, tools: &[], turns: &turns });
        let slow = |_| {
            words!(
                "The local model did not answer in time (timeout_seconds under [local_model]).",
                "本地模型未及时回答（[local_model] 中的 timeout_seconds）。"
            )
        };
        let Reply { text, raw, .. } =
            clock.timeout(self.timeout, asked).await.map_err(slow)?.map_err(|error| error.why)?;
        // Any other field is skipped without being kept, however large it is.
        #[derive(Deserialize)]
        struct Choice {
            action: String,
        }
        let Choice { action } = serde_json::from_str(&text).map_err(|_| {
            words!(
                "The local server did not keep to the JSON schema that it was given in response_format.",
                "本地服务没有按 response_format 中的 JSON Schema 回答。"
            )
        })?;
        Ok((action, raw))
    }

    /// `None` leaves the task to the next solver, with nothing done.
    pub(crate) async fn solve(
        &self,
        task: &Task,
        session: &mut Session<'_>,
    ) -> Result<Option<Report>, TaskError> {
        let clock = session.lease.clock().clone();
        let began = clock.uptime();
        if began.as_secs() < self.skipped_until.load(Ordering::Relaxed)
            || !task.images.is_empty()
            || !task.quoted.is_empty()
        {
            return Ok(None);
        }
        // The check comes first, so that an order which no answer could settle loses no time.
        let mut candidates = Vec::new();
        for action in ACTIONS {
            for order in action.readings(&task.text) {
                if router::takes(&order, session).await? {
                    candidates.push((action.name, order));
                    break;
                }
            }
        }
        if candidates.is_empty() {
            return Ok(None);
        }
        let (chosen, reply) = match self.choose(&task.text, &clock).await {
            Ok(answer) => answer,
            Err(why) => {
                tracing::warn!("passing over the local model for {SKIP_SECONDS} s: {why}");
                self.skipped_until.store(clock.uptime().as_secs() + SKIP_SECONDS, Ordering::Relaxed);
                return Ok(None);
            }
        };
        // Its tokens cost nothing, so they count against no cap.
        let ms = clock.since(began).as_millis() as u64;
        session.lease.emit(&Event::Decided { reply, usage: Tokens::default(), ms });
        let Some((_, text)) = candidates.into_iter().find(|(name, _)| *name == chosen) else {
            return Ok(None);
        };
        router::solve(&Task { text, ..task.clone() }, session).await
    }
}
