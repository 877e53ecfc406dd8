//! Paths, keys and the delivery of answers.

use super::{
    Dialect, FakeModel, FakeReply, Quirks, Seen, anthropic, chat, gemini,
    reply::{Completion, Delivery, NumberedCall, WireReply},
    responses,
    rules::OWN_CALL,
};
use axum::{
    Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, Method, Uri},
    response::Response,
    serve::ListenerExt,
};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use std::{
    convert::Infallible,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
    time::Duration,
};
use tokio::sync::{oneshot, watch};

type Decide = Box<dyn FnMut(&Seen) -> FakeReply + Send>;
type Refusal = (u16, String);

pub struct Server {
    quirks: Quirks,
    decide: Mutex<Decide>,
    pub opine: Mutex<Decide>,
    pub opinions: Mutex<Vec<Seen>>,
    pub accepted: watch::Sender<Vec<Seen>>,
    pub refused: watch::Sender<Vec<String>>,
}

impl Server {
    pub fn new(quirks: Quirks, decide: Decide) -> Self {
        let opine: Decide = Box::new(|_| FakeReply::say("harmless"));
        Self {
            quirks,
            decide: decide.into(),
            opine: opine.into(),
            opinions: Mutex::default(),
            accepted: Default::default(),
            refused: Default::default(),
        }
    }

    pub fn run(self: Arc<Self>, listener: std::net::TcpListener, stopped: oneshot::Receiver<()>) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
        runtime.block_on(async {
            listener.set_nonblocking(true).expect("a non-blocking socket");
            let listener = tokio::net::TcpListener::from_std(listener).expect("a listener");
            let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
            let app = Router::new().fallback(handle).layer(DefaultBodyLimit::max(32 << 20)).with_state(self);
            tokio::select! {
                _ = axum::serve(listener, app) => {}
                _ = stopped => {}
            }
        });
    }

    /// The part of the path after the version, if the key is right.
    fn admit<'a>(&self, dialect: Dialect, uri: &'a Uri, headers: &HeaderMap) -> Result<&'a str, Refusal> {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let (version, key) = match dialect {
            Dialect::Anthropic if header("anthropic-version").is_empty() => {
                return Err((400, "anthropic-version: header is required".into()));
            }
            Dialect::Anthropic => ("/v1", header("x-api-key")),
            Dialect::Gemini => ("/v1beta", header("x-goog-api-key")),
            _ => ("/v1", header("authorization").strip_prefix("Bearer ").unwrap_or_default()),
        };
        let workspace = header("anthropic-workspace-id");
        if self.quirks.workspace.is_some_and(|wanted| wanted != workspace) {
            return Err((
                400,
                format!("anthropic-workspace-id must be a valid workspace ID, not '{workspace}'."),
            ));
        }
        let path =
            uri.path().strip_prefix(self.quirks.path.unwrap_or(version)).ok_or_else(|| unknown(uri))?;
        match dialect {
            _ if key == FakeModel::KEY || self.quirks.keyless => Ok(path),
            Dialect::Gemini => Err((400, "API key not valid. Please pass a valid API key.".into())),
            _ => Err((401, format!("Incorrect API key provided: {key}."))),
        }
    }

    fn read(&self, dialect: Dialect, path: &str, uri: &Uri, body: &[u8]) -> Result<Seen, Refusal> {
        let body: Value = serde_json::from_slice(body).map_err(|error| (400, error.to_string()))?;
        let (name, streamed) = match (path, path.strip_prefix("/models/").and_then(|p| p.split_once(':'))) {
            ("/chat/completions" | "/responses" | "/messages", _) => {
                (body["model"].as_str().unwrap_or_default(), body["stream"] == true)
            }
            (_, Some((name, "generateContent"))) => (name, false),
            (_, Some((name, "streamGenerateContent"))) if uri.query() == Some("alt=sse") => (name, true),
            _ => return Err(unknown(uri)),
        };
        if name != self.quirks.name.unwrap_or(FakeModel::NAME) && name != FakeModel::FASTER_NAME {
            return Err((404, format!("The model `{name}` does not exist.")));
        }
        let mut seen = Seen { dialect, streamed, number: self.accepted.borrow().len(), ..Seen::default() };
        let read = match dialect {
            Dialect::Chat => chat::read,
            Dialect::Responses => responses::read,
            Dialect::Anthropic => anthropic::read,
            Dialect::Gemini => gemini::read,
        };
        read(&body, &mut seen).map_err(|why| (400, why))?;
        seen.body = body;
        if self.quirks.drops_tools {
            seen.tools.clear();
        }
        if self.quirks.text_only && seen.images > 0 {
            return Err((400, "This model does not support image input.".into()));
        }
        if self.quirks.context.is_some_and(|limit| seen.tokens() > limit) {
            let why = match dialect {
                Dialect::Chat => "This model's maximum context length has been exceeded.",
                Dialect::Responses => "Your input exceeds the context window of this model.",
                Dialect::Anthropic => "prompt is too long",
                Dialect::Gemini => "The input token count exceeds the maximum number of tokens allowed.",
            };
            return Err((400, why.into()));
        }
        Ok(seen)
    }

    async fn answer(&self, seen: Seen) -> Result<Response, Refusal> {
        let earlier = self.accepted.borrow().last().filter(|last| seen.continues(last)).map(Seen::tokens);
        let decided = {
            let decide = if seen.asks_for_opinion() { &self.opine } else { &self.decide };
            let mut decide = decide.lock().expect("panics are caught");
            catch_unwind(AssertUnwindSafe(|| decide(&seen)))
        };
        if seen.asks_for_opinion() {
            self.opinions.lock().expect("nothing panics with it").push(seen.clone());
        } else {
            self.accepted.send_modify(|all| all.push(seen.clone()));
        }
        let answer = decided.map_err(|panic| {
            let why = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            (400, format!("the fake model panicked: {}", why.unwrap_or_default()))
        })?;
        if let Some(gate) = &answer.gate {
            gate.opened().await;
        }
        tokio::time::sleep(answer.delay).await;
        let kind = if seen.streamed { "text/event-stream" } else { JSON };
        let mut response = match &answer.delivery {
            Delivery::Error(status, message) => error(seen.dialect, *status, message),
            Delivery::Verbatim(status, body) => {
                respond(*status, "text/plain", in_awkward_chunks(body.clone().into()))
            }
            Delivery::Endless => {
                let filler = Bytes::from(format!(": {}\n\n", "still thinking ".repeat(4000)));
                respond(200, kind, Body::from_stream(stream::repeat(Ok::<_, Infallible>(filler))))
            }
            Delivery::Trickle => {
                let pings = stream::repeat(": ping\n\n").then(async |ping| {
                    tokio::time::sleep(Duration::from_millis(50)).await;
                    Ok::<_, Infallible>(ping)
                });
                respond(200, kind, Body::from_stream(pings))
            }
            Delivery::Stalled => {
                let mut body = write(&answer, &seen, 0).into_bytes();
                body.truncate(body.len() / 2);
                let half = stream::iter([Ok::<_, Infallible>(body)]);
                respond(200, kind, Body::from_stream(half.chain(stream::pending())))
            }
            Delivery::Whole | Delivery::Interrupted => {
                let mut body = write(&answer, &seen, earlier.unwrap_or(0)).into_bytes();
                if matches!(answer.delivery, Delivery::Interrupted) {
                    body.truncate(body.len() / 2);
                }
                respond(200, kind, in_awkward_chunks(body))
            }
        };
        for (name, value) in &answer.headers {
            let name: axum::http::HeaderName = name.parse().expect("a header's name");
            response.headers_mut().insert(name, value.parse().expect("a header's value"));
        }
        Ok(response)
    }
}

const JSON: &str = "application/json";

async fn handle(
    State(server): State<Arc<Server>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let dialect = match uri.path() {
        path if path.ends_with("/responses") => Dialect::Responses,
        path if path.ends_with("/messages") || headers.contains_key("anthropic-version") => {
            Dialect::Anthropic
        }
        path if path.starts_with("/v1beta") || path.ends_with("Content") => Dialect::Gemini,
        _ => Dialect::Chat,
    };
    let served = async {
        match (method, server.admit(dialect, &uri, &headers)?) {
            (Method::GET, "/models") => Ok(respond(200, JSON, models(dialect).to_string().into())),
            (Method::POST, _) if headers.get("content-type").is_none_or(|kind| kind != JSON) => {
                Err((415, "expected application/json".into()))
            }
            (Method::POST, path) => server.answer(server.read(dialect, path, &uri, &body)?).await,
            _ => Err(unknown(&uri)),
        }
    };
    served.await.unwrap_or_else(|(status, why)| {
        server.refused.send_modify(|all| all.push(why.clone()));
        error(dialect, status, &why)
    })
}

fn unknown(uri: &Uri) -> Refusal {
    (404, format!("Unknown path {}", uri.path()))
}

fn models(dialect: Dialect) -> Value {
    match dialect {
        Dialect::Gemini => json!({"models": [
            {"name": format!("models/{}", FakeModel::NAME), "supportedGenerationMethods": ["generateContent"]},
            {"name": "models/embedder", "supportedGenerationMethods": ["embedContent"]},
        ]}),
        _ => json!({"data": [{"id": FakeModel::NAME}]}),
    }
}

fn write(answer: &FakeReply, seen: &Seen, cached: u64) -> String {
    let calls = Vec::from_iter(answer.calls.iter().enumerate().map(|(at, (name, arguments))| NumberedCall {
        id: format!("{OWN_CALL}{}_{at}", seen.number),
        name: name.clone(),
        arguments: arguments.clone(),
    }));
    let bytes = answer.text.len() + calls.iter().map(|c| c.name.len() + c.arguments.len()).sum::<usize>();
    let (input, output) = answer.usage.unwrap_or((seen.tokens(), bytes as u64 / 4 + 1));
    let (text, cut_off) = (answer.text.clone(), answer.cut_off);
    let completion = Completion { text, calls, cut_off, input, cached: cached.min(input), output };
    let (WireReply { whole, events }, gap, end) = match seen.dialect {
        Dialect::Chat => (chat::write(&completion, seen), "\n\n", "data: [DONE]\n\n"),
        Dialect::Responses => (responses::write(&completion, seen), "\n\n", ""),
        Dialect::Anthropic => (anthropic::write(&completion, seen), "\n\n", ""),
        Dialect::Gemini => (gemini::write(&completion, seen), "\r\n\r\n", ""),
    };
    if !seen.streamed {
        return whole.to_string();
    }
    let framed = events.iter().map(|event| match event["type"].as_str() {
        Some(kind) => format!("event: {kind}\ndata: {event}{gap}"),
        None => format!("data: {event}{gap}"),
    });
    framed.collect::<String>() + end
}

/// Chunks end inside every character of several bytes, between CR and LF, and every so often.
fn in_awkward_chunks(body: Vec<u8>) -> Body {
    let awkward = body.split_inclusive(|byte| *byte >= 0xc0 || *byte == b'\r');
    let pieces = Vec::from_iter(awkward.flat_map(|run| run.chunks(97)).map(Bytes::copy_from_slice));
    Body::from_stream(stream::iter(pieces).map(Ok::<_, Infallible>))
}

fn error(dialect: Dialect, status: u16, message: &str) -> Response {
    let body = match dialect {
        Dialect::Anthropic => json!({"type": "error", "error": {"type": "error", "message": message}}),
        Dialect::Gemini => json!({"error": {"code": status, "message": message, "status": "UNKNOWN"}}),
        _ => json!({"error": {"message": message, "type": "error", "param": null, "code": null}}),
    };
    respond(status, JSON, body.to_string().into())
}

fn respond(status: u16, kind: &str, body: Body) -> Response {
    Response::builder().status(status).header("content-type", kind).body(body).expect("a valid status")
}
