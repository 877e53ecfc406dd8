//! The daemon's doors: its config file, an owner's chat and the control API. No port is opened.

use crate::{Parser, TOKEN, folder, paused_runtime, phones, taken, text};
use async_trait::async_trait;
use serde_json::json;
use std::{convert::Infallible, sync::Arc, time::Duration};
use tapline_base::{Clock, Desktop, Lang};
use tapline_channels::{Abilities, Channel, ChannelError, Chat, Inbox, Incoming, Outgoing, Sender};
use tapline_config::{Changes, Source};
use tapline_daemon::{Daemon, Platform, Settings, web::api::ApiRequest};
use tapline_gateway::{Access, says_stop};
use tapline_storage::DataFolder;
use tempfile::TempDir;
use tokio::{runtime::Runtime, sync::watch};

pub fn config() -> Parser {
    let home = folder();
    Box::new(move |input| {
        let source = Source::new(home.path().join("channels.toml"), []);
        std::fs::write(&source.file, input).expect("a file");
        taken(source.load::<Settings>(&Desktop)).is_some()
    })
}

/// An input is the changes of a console's form. They are written into the file's text, and not applied.
pub fn settings() -> Parser {
    let home = folder();
    let file = format!(
        "# Mine\nmodel.api_key = '{TOKEN}'\nconsole = {{ port = 1 }}\n\n[telegram] # Bot\nowners = [\n  7, # Ann\n  '8',\n]\n"
    );
    std::fs::write(home.path().join("channels.toml"), file).expect("a file");
    Box::new(move |input| {
        let Ok(changes) = serde_json::from_slice::<Changes>(input) else { return false };
        let source = Source::new(home.path().join("channels.toml"), []);
        let draft = source.draft::<Settings>(&changes, &Desktop).map_err(|error| error.why);
        let Some(draft) = taken(draft.inspect_err(|why| assert!(!why.en.contains(TOKEN)))) else {
            return false;
        };
        let (before, after) =
            (json!(source.load::<Settings>(&Desktop).expect("settings")), json!(draft.settings));
        for (section, keys) in before.as_object().expect("sections") {
            for (key, value) in keys.as_object().expect("keys") {
                let is_named = changes.get(section).is_some_and(|keys| keys.contains_key(key));
                assert!(is_named || after[section][key] == *value, "{section}.{key} changed unasked");
            }
        }
        true
    })
}

/// A command's name and the edits of `/schedules`, without the cost of storing a message.
pub fn command() -> Parser {
    let rig = Rig::new();
    Box::new(move |input| {
        let (said, (runtime, daemon)) = (text(input), rig.parts());
        taken(runtime.block_on(async { daemon.gateway().edit_schedule(&said) }));
        assert!(says_stop(&format!("/stop {said}")));
        assert_eq!(says_stop(&said), says_stop(&format!("\u{feff} {}\r\n", said.to_ascii_uppercase())));
        says_stop(&said)
    })
}

/// Each line is a message. What they leave behind, such as schedules, stays for later inputs.
pub fn chat() -> Parser {
    let (rig, answers, mut id) = (Rig::new(), watch::Sender::new(()), 0);
    let inbox = rig.runtime.block_on(async {
        let inbox = rig.daemon.gateway().attach("chat", Arc::new(Answers(answers.clone())), Access::Local);
        rig.daemon.serve();
        inbox
    });
    Box::new(move |input| {
        let (runtime, daemon) = rig.parts();
        let clock = daemon.clock();
        for line in text(input).lines().take(4).chain(["/stop"]) {
            id += 1;
            let mut answers = answers.subscribe();
            runtime.block_on(async {
                let message = Incoming {
                    id: id.to_string(),
                    chat: Chat::direct("ann"),
                    sender: Sender { id: "ann".into(), name: "Ann".into(), lang: None },
                    sent_at: clock.now(),
                    text: line.into(),
                    quoted: String::new(),
                    attachments: Vec::new(),
                    anchor: String::new(),
                };
                inbox.deliver(vec![message], None).await.expect("it is stored");
                let answered = clock.timeout(Duration::from_secs(3600), answers.changed()).await;
                assert!(answered.is_ok(), "every message gets an answer");
            });
        }
        true
    })
}

/// An input is a path on one line, and then the body if there is one.
pub fn api() -> Parser {
    let rig = Rig::new();
    Box::new(move |input| {
        let request = text(input);
        let (path, body) = request.split_once('\n').unwrap_or((&request, ""));
        let call = ApiRequest { path: path.into(), body: serde_json::from_str(body).ok(), lang: Lang::En };
        let (runtime, daemon) = rig.parts();
        let answer = runtime.block_on(daemon.api().answer(call));
        let why = answer.body["error"]["message"].as_str().unwrap_or_default();
        assert!(answer.status < 300 || (answer.status != 500 && !why.is_empty()), "{answer:?}");
        rig.stop_tasks();
        answer.status < 300
    })
}

pub struct Rig {
    pub daemon: Daemon,
    pub runtime: Runtime,
    _data: TempDir,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(&[])
    }

    pub fn with(environment: &[(&str, &str)]) -> Self {
        // Otherwise `/reader` would download from the real hub.
        let environment = environment.iter().chain(&[("TAPLINE_READER__ENABLED", "false")]);
        let environment = environment.map(|(name, value)| (name.to_string(), value.to_string()));
        let (runtime, data) = (paused_runtime(), folder());
        let daemon = runtime.block_on(async {
            let clock = Clock::virtual_time();
            Daemon::open(Platform {
                phone: phones::still(&clock),
                clock,
                host: Arc::new(Desktop),
                folder: DataFolder::open(data.path())?,
                config: Source::new(data.path().join("channels.toml"), environment),
            })
        });
        Self { daemon: daemon.expect("a daemon"), runtime, _data: data }
    }

    /// A closure that named the fields would capture only those, and let the folder go.
    pub fn parts(&self) -> (&Runtime, &Daemon) {
        (&self.runtime, &self.daemon)
    }

    /// A task that one input started would keep the phone from the next.
    pub fn stop_tasks(&self) {
        self.runtime.block_on(async {
            self.daemon.gateway().stop();
            self.daemon.clock().sleep(Duration::from_secs(1)).await;
        });
    }
}

struct Answers(watch::Sender<()>);

#[async_trait]
impl Channel for Answers {
    fn abilities(&self, _: &Chat) -> Abilities {
        Abilities::default()
    }

    async fn check(&self) -> Result<String, ChannelError> {
        Ok("bot".into())
    }

    async fn listen(&self, _: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        std::future::pending().await
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        self.0.send_replace(());
        Ok(piece.key.into())
    }
}
