//! The daemon's doors: its config file, an owner's chat and the control API. No port is opened.

use crate::{Parser, folder, paused_runtime, phones, taken, text};
use async_trait::async_trait;
use std::{convert::Infallible, sync::Arc, time::Duration};
use tapline_base::{Clock, Desktop, Lang};
use tapline_channels::{Abilities, Channel, ChannelError, Chat, Inbox, Incoming, Outgoing, Sender};
use tapline_config::Source;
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
        runtime.block_on(async {
            let answer = daemon.api().answer(call).await;
            let why = answer.body["error"]["message"].as_str().unwrap_or_default();
            assert!(answer.status < 300 || (answer.status != 500 && !why.is_empty()), "{answer:?}");
            // A task that it started would keep the phone from the next input.
            daemon.gateway().stop();
            daemon.clock().sleep(Duration::from_secs(1)).await;
            answer.status < 300
        })
    })
}

struct Rig {
    daemon: Daemon,
    runtime: Runtime,
    _data: TempDir,
}

impl Rig {
    fn new() -> Self {
        let (runtime, data) = (paused_runtime(), folder());
        let daemon = runtime.block_on(async {
            let clock = Clock::virtual_time();
            Daemon::open(Platform {
                phone: phones::still(&clock),
                clock,
                host: Arc::new(Desktop),
                folder: DataFolder::open(data.path())?,
                config: Source::new(data.path().join("channels.toml"), []),
            })
        });
        Self { daemon: daemon.expect("a daemon"), runtime, _data: data }
    }

    /// A closure that named the fields would capture only those, and let the folder go.
    fn parts(&self) -> (&Runtime, &Daemon) {
        (&self.runtime, &self.daemon)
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
