//! A [`Model`] behind HTTP: retries, and what it learns about its server.

use crate::{
    Coordinates, CoordinatesSetting, Failure, Model, ModelError, ModelSettings, Reply, Request, Vision,
    connection::Connection,
    dialect::{Dialect, Images, Prompt},
    error::{Cause, Refusal, RequestError, RequestFacts},
    reply,
};
use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, Words, words};
use tapline_net::{Backoff, NetSettings};

const RETRIES: u32 = 3;
/// If the server asks for a longer wait, the owner would rather hear of it.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// Checks the settings. Nothing is sent until the first question.
pub fn connect(settings: &ModelSettings, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Model>, Words> {
    if !settings.is_set() {
        return Err(words!(
            "No model is set. Give [model] a name, a base_url and an api_key.",
            "尚未设置模型。请在 [model] 中填写 name、base_url 和 api_key。"
        ));
    }
    let connection = Connection::new(settings, net, clock)?;
    if connection.endpoint.dialect == Dialect::AutoGlm && settings.vision == Vision::Never {
        return Err(words!(
            "AutoGLM-Phone works only from screenshots. Set [model] vision to auto, or use another model.",
            "AutoGLM-Phone 只能依据截图操作。请把 [model] vision 设为 auto，或改用其他模型。"
        ));
    }
    let settings = ModelSettings { name: settings.name.trim().into(), ..settings.clone() };
    Ok(Arc::new(Client { connection, settings, server: Mutex::default() }))
}

struct Client {
    connection: Connection,
    settings: ModelSettings,
    server: Mutex<ServerFacts>,
}

/// What the server's refusals have shown.
#[derive(Default)]
struct ServerFacts {
    screenshots: Screenshots,
    /// The hash of the owner's photos that it last refused. The rest of that task goes without them.
    refused_photos: Option<u64>,
    refused_fields: Vec<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Screenshots {
    #[default]
    Untried,
    Taken,
    /// The first request with one was refused for no clear reason. The next, without, will tell.
    Suspected,
    Refused,
}

#[async_trait]
impl Model for Client {
    fn name(&self) -> &str {
        &self.settings.name
    }

    fn takes_images(&self) -> bool {
        self.settings.vision != Vision::Never
            && matches!(self.server.lock().screenshots, Screenshots::Untried | Screenshots::Taken)
    }

    fn coordinates(&self) -> Coordinates {
        match self.settings.coordinates {
            CoordinatesSetting::Auto if self.needs_screenshots() => Coordinates::Thousandths,
            setting => setting.for_model(self.name()),
        }
    }

    fn needs_screenshots(&self) -> bool {
        self.connection.endpoint.dialect == Dialect::AutoGlm
    }

    async fn ask(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let photos = request.photos_hash();
        let mut images = Images::All;
        if !self.takes_images() {
            images = Images::None;
        } else if photos.is_some() && photos == self.server.lock().refused_photos {
            images = Images::ScreenshotsOnly;
        }
        let mut prompt = self.prompt(request, images);
        let mut result = self.send_with_retries(&prompt).await;
        // A photo may be too large or in a strange format, which says nothing about screenshots.
        if photos.is_some()
            && images == Images::All
            && self.settings.vision == Vision::Auto
            && let Some(refusal) = result.as_ref().err().and_then(RequestError::refusal)
            && (matches!(refusal.cause, Cause::Images | Cause::Other) || refusal.status == 413)
        {
            prompt = self.prompt(request, Images::ScreenshotsOnly);
            result = self.send_with_retries(&prompt).await;
            if result.is_ok() {
                tracing::warn!("the model's server refused a photo, so the task goes on without it");
                self.server.lock().refused_photos = photos;
            }
        }
        match result {
            Ok(reply) => {
                self.note_success(&prompt);
                Ok(reply::normalize(reply, &prompt))
            }
            Err(error) => Err(ModelError {
                kind: self.classify(&error, &prompt),
                why: self.connection.explain(&error, self.name()),
            }),
        }
    }
}

impl Client {
    fn prompt<'a>(&'a self, request: Request<'a>, images: Images) -> Prompt<'a> {
        Prompt::new(request, &self.settings, &self.connection.endpoint, images)
    }

    async fn send_with_retries(&self, prompt: &Prompt<'_>) -> Result<Reply, RequestError> {
        let clock = &self.connection.clock;
        let deadline = self.connection.deadline();
        let mut backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(4));
        let mut retries = 0;
        loop {
            let error = match self.send(prompt, deadline).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            if error.refusal().is_some_and(|refusal| self.drop_refused_field(refusal)) {
                continue;
            }
            let asked_wait = error.refusal().and_then(|refusal| refusal.wait).unwrap_or_default();
            let wait = backoff.next_wait().max(asked_wait);
            let has_time = wait <= LONGEST_WAIT && clock.uptime() + wait < deadline;
            if !error.is_transient() || retries == RETRIES || !has_time {
                return Err(error);
            }
            tracing::warn!(?wait, "asking the model again: {}", self.connection.explain(&error, self.name()));
            clock.sleep(wait).await;
            retries += 1;
        }
    }

    async fn send(&self, prompt: &Prompt<'_>, deadline: Duration) -> Result<Reply, RequestError> {
        let dialect = self.connection.endpoint.dialect;
        let (url, mut body) = dialect.request(prompt);
        body.retain(|field, _| !self.server.lock().refused_fields.contains(&field.as_str()));
        merge_patch(&mut body, &self.settings.extra_body);
        let body = Value::Object(body).to_string().into();
        let facts = RequestFacts {
            model: self.name(),
            with_images: prompt.has_images(),
            with_history: prompt.messages.len() > 1,
        };
        let mut reader = dialect.reader();
        let complete = self.connection.post(url, body, facts, deadline, reader.as_mut()).await?;
        reader.finish(complete, prompt)
    }

    /// Stops sending an optional field that the server complains of. False if there is none.
    fn drop_refused_field(&self, refusal: &Refusal) -> bool {
        if !matches!(refusal.status, 400 | 422) {
            return false;
        }
        let refused = &mut self.server.lock().refused_fields;
        for optional in self.connection.endpoint.dialect.optional_fields() {
            if refusal.mentions(optional.keywords) && !refused.contains(&optional.field) {
                refused.push(optional.field);
                return true;
            }
        }
        false
    }

    fn note_success(&self, prompt: &Prompt) {
        let screenshots = &mut self.server.lock().screenshots;
        if prompt.has_images() {
            *screenshots = Screenshots::Taken;
        } else if *screenshots == Screenshots::Suspected {
            *screenshots = refuse_screenshots();
        }
    }

    fn classify(&self, error: &RequestError, prompt: &Prompt) -> Failure {
        let screenshots = &mut self.server.lock().screenshots;
        if *screenshots == Screenshots::Suspected {
            *screenshots = Screenshots::Untried;
        }
        let Some(refusal) = error.refusal() else { return Failure::Final };
        let may_go_without =
            prompt.has_images() && self.settings.vision == Vision::Auto && !self.needs_screenshots();
        *screenshots = match (refusal.cause, *screenshots) {
            // A server that took images before minds their number or size.
            (Cause::Context | Cause::Signature, _) | (Cause::Images, Screenshots::Taken) => {
                return Failure::History;
            }
            (Cause::Images, _) if may_go_without => refuse_screenshots(),
            (Cause::Other, Screenshots::Untried) if may_go_without => Screenshots::Suspected,
            _ => return Failure::Final,
        };
        Failure::Images
    }
}

fn refuse_screenshots() -> Screenshots {
    tracing::warn!(
        "the model takes no images, so none is sent until its settings change or Tapline restarts"
    );
    Screenshots::Refused
}

/// JSON Merge Patch (RFC 7396): tables merge, and `null` removes.
fn merge_patch(body: &mut Map<String, Value>, extra: &Map<String, Value>) {
    for (key, value) in extra {
        match (body.get_mut(key), value) {
            (Some(Value::Object(ours)), Value::Object(theirs)) => merge_patch(ours, theirs),
            (_, Value::Null) => drop(body.shift_remove(key)),
            _ => drop(body.insert(key.clone(), value.clone())),
        }
    }
}
