//! A model server on loopback that speaks four dialects, streamed and not, and refuses what the
//! real ones refuse. A closure decides each [`FakeReply`] from what was [`Seen`]:
//!
//! ```text
//! let model = FakeModel::start(|seen| match seen.turn {
//!     0 => FakeReply::tap(seen.element("Settings")),
//!     _ => FakeReply::finish("Opened."),
//! });
//! std::fs::write(config, model.config())?;
//! ```
//!
//! It runs on a thread of its own, so a test may block while it serves.
#![expect(clippy::disallowed_methods, reason = "a fake server lives in real time")]

mod anthropic;
mod chat;
mod gemini;
mod reply;
mod responses;
mod rules;
mod seen;
mod server;

pub use reply::{FakeReply, Gate};
pub use seen::{Seen, SeenTool};

use server::Server;
use std::{net::SocketAddr, sync::Arc, time::Duration};
use tokio::sync::oneshot;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Chat,
    Responses,
    Anthropic,
    Gemini,
}

impl Dialect {
    pub const ALL: [Self; 4] = [Self::Chat, Self::Responses, Self::Anthropic, Self::Gemini];

    /// Its name as `[model] provider`.
    pub fn provider(self) -> &'static str {
        match self {
            Self::Chat => "openai",
            Self::Responses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
        }
    }
}

/// Ways in which real servers differ.
#[derive(Clone, Debug, Default)]
pub struct Quirks {
    /// Refuses any request that holds an image.
    pub text_only: bool,
    /// Ignores the tools without a word, as llama.cpp does with some chat templates.
    pub drops_tools: bool,
    /// Wants this `anthropic-workspace-id` header.
    pub workspace: Option<&'static str>,
    /// Answers to this name, in place of [`FakeModel::NAME`].
    pub name: Option<&'static str>,
    /// Wants no key.
    pub keyless: bool,
    /// Refuses requests of more tokens than this.
    pub context: Option<u64>,
    /// Serves under this path in place of `/v1` and `/v1beta`.
    pub path: Option<&'static str>,
}

pub struct FakeModel {
    address: SocketAddr,
    server: Arc<Server>,
    _stop: oneshot::Sender<()>,
}

impl FakeModel {
    pub const KEY: &str = "sk-fake-0123456789abcdef";
    pub const NAME: &str = "fake-model";
    /// A second model at the same address.
    pub const FASTER_NAME: &str = "fake-model-mini";

    /// If `decide` panics, the request is refused with the panic's message.
    pub fn start(decide: impl FnMut(&Seen) -> FakeReply + Send + 'static) -> Self {
        Self::start_with(Quirks::default(), decide)
    }

    /// Gives these answers in order, and refuses any further request.
    pub fn scripted(answers: impl IntoIterator<Item = FakeReply>) -> Self {
        let mut answers = Vec::from_iter(answers).into_iter();
        Self::start(move |_| answers.next().expect("the script has no more answers"))
    }

    pub fn start_with(quirks: Quirks, decide: impl FnMut(&Seen) -> FakeReply + Send + 'static) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("a free port");
        let address = listener.local_addr().expect("a bound address");
        let server = Arc::new(Server::new(quirks, Box::new(decide)));
        let (stop, stopped) = oneshot::channel();
        std::thread::spawn({
            let server = server.clone();
            move || server.run(listener, stopped)
        });
        Self { address, server, _stop: stop }
    }

    /// `http://127.0.0.1:PORT`, which as a base URL suits every dialect.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A `[model]` section for chat completions. More of its keys may be appended.
    pub fn config(&self) -> String {
        self.config_for(Dialect::Chat)
    }

    pub fn config_for(&self, dialect: Dialect) -> String {
        let (provider, url, key, name) = (dialect.provider(), self.url(), Self::KEY, Self::NAME);
        format!("[model]\nprovider = {provider:?}\nbase_url = {url:?}\napi_key = {key:?}\nname = {name:?}\n")
    }

    /// Requests for a second opinion never reach the script or closure. Without this, each gets
    /// the reply `harmless`.
    pub fn answer_opinions(&self, decide: impl FnMut(&Seen) -> FakeReply + Send + 'static) {
        *self.server.opine.lock().expect("panics are caught") = Box::new(decide);
    }

    /// The requests for a second opinion, in order.
    pub fn opinions(&self) -> Vec<Seen> {
        self.server.opinions.lock().expect("nothing panics with it").clone()
    }

    /// Every other request that was well-formed, in order.
    pub fn requests(&self) -> Vec<Seen> {
        self.server.accepted.borrow().clone()
    }

    /// For long runs, which would otherwise keep every request.
    pub fn forget_requests(&self) {
        self.server.accepted.send_modify(Vec::clear);
        self.server.opinions.lock().expect("nothing panics with it").clear();
    }

    /// Why each of the others was refused, and each panic of the closure.
    pub fn refusals(&self) -> Vec<String> {
        self.server.refused.borrow().clone()
    }

    /// Waits until `count` requests have come, and returns the last of them.
    pub async fn wait_for(&self, count: usize) -> Seen {
        let mut accepted = self.server.accepted.subscribe();
        let enough = accepted.wait_for(|all| all.len() >= count);
        match tokio::time::timeout(Duration::from_secs(60), enough).await {
            Ok(Ok(all)) => all[count - 1].clone(),
            _ => panic!("request {count} never reached the model; it refused {:?}", self.refusals()),
        }
    }
}
