//! The handle that every route holds.

use crate::chat::{self, Conversation};
use crate::{
    Backend, ConsoleSettings, assets, http, listening::Listening, live::LiveEvent, routes, sign_in,
    sign_in::SignIn,
};
use axum::{Router, middleware};
use parking_lot::Mutex;
use std::sync::Arc;
use tapline_base::{Clock, Host, Lang, Part, Words};
use tapline_channels::{Inbox, Incoming};
use tapline_config::Source;
use tapline_gateway::{Access, Address, Gateway, Origin};
use tokio::sync::broadcast;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// A page that falls this far behind reconnects and starts afresh.
const NEWS_BACKLOG: usize = 64;

pub struct Setup {
    pub backend: Arc<dyn Backend>,
    pub gateway: Gateway,
    pub clock: Clock,
    pub host: Arc<dyn Host>,
    pub config: Source,
    pub extensions: Vec<Extension>,
}

/// Routes from an upper crate. They are behind the sign-in like all others.
pub struct Extension {
    /// Pages that name this in their `needs` are shown only where the extension is.
    pub name: &'static str,
    pub routes: Router<Console>,
}

#[derive(Clone)]
pub struct Console(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub setup: Setup,
    pub sign_in: SignIn,
    pub chat: Arc<Conversation>,
    pub inbox: Arc<dyn Inbox>,
    pub saving: Mutex<()>,
    pub listening: Mutex<Listening>,
    pub scan: Mutex<Option<routes::scan::OpenScan>>,
    pub news: broadcast::Sender<LiveEvent>,
    pub workers: TaskTracker,
    pub closed: CancellationToken,
}

impl Console {
    /// It listens from the first [`configure`](Console::configure) on.
    pub fn new(setup: Setup) -> Result<Self, Words> {
        let news = broadcast::Sender::new(NEWS_BACKLOG);
        let chat = Arc::new(Conversation::open(&setup, news.clone())?);
        Ok(Self(Arc::new(Shared {
            sign_in: SignIn::new(&setup)?,
            inbox: setup.gateway.attach(chat::NAME, chat.clone(), Access::Local),
            chat,
            saving: Mutex::default(),
            listening: Mutex::default(),
            scan: Mutex::default(),
            news,
            workers: TaskTracker::new(),
            closed: CancellationToken::new(),
            setup,
        })))
    }

    /// Takes up new settings, its own or any others. It never calls the [`Backend`].
    pub fn configure(&self, settings: &ConsoleSettings) {
        let new_token = self.use_token(&settings.token);
        self.listen_as_set(settings, new_token);
        self.announce("status", &());
        self.announce("settings", &());
    }

    pub async fn shut_down(&self) {
        self.0.closed.cancel();
        self.stop_listening();
        self.0.workers.close();
        self.0.workers.wait().await;
    }

    pub fn backend(&self) -> &dyn Backend {
        &*self.0.setup.backend
    }

    pub fn gateway(&self) -> &Gateway {
        &self.0.setup.gateway
    }

    pub fn clock(&self) -> &Clock {
        &self.0.setup.clock
    }

    pub fn host(&self) -> &Arc<dyn Host> {
        &self.0.setup.host
    }

    pub fn config(&self) -> &Source {
        &self.0.setup.config
    }

    /// Shows an order that was not typed in the chat, and returns the origin that brings its answer there.
    pub fn record_order(&self, text: &str, lang: Lang) -> Origin {
        let Incoming { chat, sender, .. } = self.0.chat.record_incoming(text.to_owned(), lang);
        Origin::owner(Address { channel: chat::NAME.into(), chat }, &sender.id)
    }

    /// What the buttons of the open questions send. Any other question's buttons are dead.
    pub(crate) fn open_replies(&self) -> Vec<String> {
        let mut replies = self.backend().api().open_replies();
        for part in self.gateway().activity().question.into_iter().flatten() {
            if let Part::Choices(choices) = part {
                replies.extend(choices.into_iter().map(|choice| choice.reply));
            }
        }
        replies
    }

    /// Starts work that a shutdown ends.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.0.workers.spawn(self.0.closed.clone().run_until_cancelled_owned(work));
    }

    pub(crate) fn router(&self) -> Router {
        let extensions = self.0.setup.extensions.iter().map(|extension| extension.routes.clone());
        let private = extensions.fold(routes::all(), Router::merge);
        let private = private.layer(middleware::from_fn_with_state(self.clone(), sign_in::require));
        // A browser sends no key for a page's own files, and they hold nothing of the owner's.
        let all = private.merge(sign_in::public_routes()).fallback(assets::serve);
        http::guarded(all.with_state(self.clone()))
    }
}
