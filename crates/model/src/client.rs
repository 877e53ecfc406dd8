//! A [`Model`] behind HTTP: retries, and what it learns about its server.

use crate::{
    Content, Failure, Model, ModelError, ModelSettings, Reply, Request, Vision,
    dialect::{Extra, Prompt},
    fault::{Asked, Cause, Fault, Refusal},
    line::Line,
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
    let line = Line::new(settings, net, clock)?;
    let settings = ModelSettings { name: settings.name.trim().into(), ..settings.clone() };
    Ok(Arc::new(Client { line, settings, learnt: Mutex::default() }))
}

struct Client {
    line: Line,
    settings: ModelSettings,
    learnt: Mutex<Learnt>,
}

#[derive(Default)]
struct Learnt {
    images: Images,
    unwanted: Vec<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Images {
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
            && matches!(self.learnt.lock().images, Images::Untried | Images::Taken)
    }

    async fn ask(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let prompt = Prompt::new(request, &self.settings, &self.line.endpoint, self.takes_images());
        let asked = Asked {
            model: self.name(),
            with_images: prompt.contents().any(|content| matches!(content, Content::Image { .. })),
            with_history: prompt.messages.len() > 1,
        };
        match self.persist(&prompt, asked).await {
            Ok(reply) => {
                let images = &mut self.learnt.lock().images;
                *images = match *images {
                    _ if asked.with_images => Images::Taken,
                    Images::Suspected => Images::Refused,
                    known => known,
                };
                Ok(reply::tidy(reply, &prompt))
            }
            Err(fault) => Err(ModelError {
                kind: self.judge(&fault, asked),
                why: self.line.explain(&fault, self.name()),
            }),
        }
    }
}

impl Client {
    async fn persist(&self, prompt: &Prompt<'_>, asked: Asked<'_>) -> Result<Reply, Fault> {
        let (clock, deadline) = (&self.line.clock, self.line.deadline());
        let (mut backoff, mut retries) = (Backoff::new(Duration::from_secs(1), Duration::from_secs(4)), 0);
        loop {
            let fault = match self.attempt(prompt, asked, deadline).await {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            if fault.refusal().is_some_and(|refusal| self.drop_extra(refusal)) {
                continue;
            }
            let wait = backoff.next_wait().max(fault.refusal().and_then(|r| r.wait).unwrap_or_default());
            if !fault.may_pass()
                || retries == RETRIES
                || wait > LONGEST_WAIT
                || clock.uptime() + wait >= deadline
            {
                return Err(fault);
            }
            tracing::warn!(?wait, "asking the model again: {}", self.line.explain(&fault, self.name()));
            clock.sleep(wait).await;
            retries += 1;
        }
    }

    async fn attempt(
        &self,
        prompt: &Prompt<'_>,
        asked: Asked<'_>,
        deadline: Duration,
    ) -> Result<Reply, Fault> {
        let dialect = self.line.endpoint.dialect;
        let (url, mut body) = dialect.request(prompt);
        body.retain(|field, _| !self.learnt.lock().unwanted.contains(&field.as_str()));
        patch(&mut body, &self.settings.extra_body);
        let body = Value::Object(body).to_string().into();
        let mut reader = dialect.reader();
        let complete = self.line.post(url, body, asked, deadline, reader.as_mut()).await?;
        reader.finish(complete, prompt)
    }

    /// Stops sending an optional field that the server complains of. False if there is none.
    fn drop_extra(&self, refusal: &Refusal) -> bool {
        let unwanted = &mut self.learnt.lock().unwanted;
        let blamed = |extra: &&Extra| refusal.mentions(extra.clues) && !unwanted.contains(&extra.field);
        let extra = self.line.endpoint.dialect.extras().iter().find(blamed);
        extra
            .filter(|_| matches!(refusal.status, 400 | 422))
            .map(|extra| unwanted.push(extra.field))
            .is_some()
    }

    fn judge(&self, fault: &Fault, asked: Asked) -> Failure {
        let images = &mut self.learnt.lock().images;
        if *images == Images::Suspected {
            *images = Images::Untried;
        }
        let Some(refusal) = fault.refusal() else { return Failure::Final };
        let may_go_without = asked.with_images && self.settings.vision == Vision::Auto;
        *images = match (refusal.cause, *images) {
            // A server that took images before minds their number or size.
            (Cause::Context | Cause::Signature, _) | (Cause::Images, Images::Taken) => {
                return Failure::History;
            }
            (Cause::Images, _) if may_go_without => Images::Refused,
            (Cause::Other, Images::Untried) if may_go_without => Images::Suspected,
            _ => return Failure::Final,
        };
        Failure::Images
    }
}

/// JSON Merge Patch (RFC 7396): tables merge, and `null` removes.
fn patch(body: &mut Map<String, Value>, extra: &Map<String, Value>) {
    for (key, value) in extra {
        match (body.get_mut(key), value) {
            (Some(Value::Object(ours)), Value::Object(theirs)) => patch(ours, theirs),
            (_, Value::Null) => drop(body.shift_remove(key)),
            _ => drop(body.insert(key.clone(), value.clone())),
        }
    }
}
