use async_trait::async_trait;
use bytes::Bytes;
use jiff::SignedDuration;
use serde_json::{Value, json};
use std::{
    collections::VecDeque,
    convert::Infallible,
    path::Path,
    sync::{Arc, Mutex},
    time::Duration,
};
use tapline_agent::Agent;
use tapline_base::{Clock, Host, Part, Secret, Words};
use tapline_channels::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Incoming, Outgoing, Sender,
};
use tapline_gateway::{Access, Gateway, GatewaySettings, Setup};
use tapline_model::{Content, Model, ModelError, Reply, Request, Turn, Usage};
use tapline_sim::SimPhone;
use tapline_steps::{Executor, ToolSettings};
use tapline_storage::DataFolder;
use tempfile::TempDir;
use tokio::sync::watch;

pub const ANN: &str = "ann";
pub const BOB: &str = "bob";
pub const GROUP: &str = "family";
/// How long the model takes to answer.
pub const THINKING: u64 = 3;

#[derive(Clone, Debug)]
pub struct Sent {
    pub chat: String,
    pub text: String,
    pub edits: Vec<String>,
    pub key: String,
    pub anchor: String,
    pub number: u32,
    pub silent: bool,
    pub at: Duration,
}

pub struct TestChat {
    clock: Clock,
    pub abilities: Mutex<Abilities>,
    pub sent: Mutex<Vec<Sent>>,
    /// Each fails one send, which is then kept in `failed`.
    pub failures: Mutex<VecDeque<ChannelError>>,
    pub failed: Mutex<Vec<Sent>>,
}

impl TestChat {
    pub fn new(clock: &Clock) -> Arc<Self> {
        let (sent, failures, failed) = Default::default();
        let abilities = Mutex::new(Abilities { edit: true, silent: true, ..Abilities::default() });
        Arc::new(Self { clock: clock.clone(), abilities, sent, failures, failed })
    }
}

fn plain(parts: &[Part]) -> String {
    let lines = parts.iter().map(|part| match part {
        Part::Text(text) | Part::Markdown(text) | Part::Untrusted(text) => text.as_str(),
        Part::Image(_) => "<image>",
        Part::File(_) => "<file>",
        Part::Choices(_) => "<choices>",
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[async_trait]
impl Channel for TestChat {
    fn abilities(&self, _: &Chat) -> Abilities {
        *self.abilities.lock().unwrap()
    }

    async fn check(&self) -> Result<String, ChannelError> {
        Ok("bot".into())
    }

    async fn listen(&self, _: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        std::future::pending().await
    }

    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        let is_image = |part: &Part| matches!(part, Part::Image(_));
        parts.chunk_by(|a, b| !is_image(a) && !is_image(b)).map(<[Part]>::to_vec).collect()
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let Outgoing { chat, parts, key, anchor, number, silent, .. } = piece;
        let (chat, text, at) = (chat.id.clone(), plain(parts), self.clock.uptime());
        let sent = Sent {
            chat,
            text,
            edits: Vec::new(),
            key: key.into(),
            anchor: anchor.into(),
            number,
            silent,
            at,
        };
        if let Some(failure) = self.failures.lock().unwrap().pop_front() {
            self.failed.lock().unwrap().push(sent);
            return Err(failure);
        }
        assert!(self.abilities(piece.chat).reply_quota.is_none_or(|quota| number <= quota), "over the quota");
        let mut all = self.sent.lock().unwrap();
        all.push(sent);
        Ok((all.len() - 1).to_string())
    }

    async fn edit(&self, id: &str, piece: Outgoing<'_>) -> Result<(), ChannelError> {
        self.sent.lock().unwrap()[id.parse::<usize>().unwrap()].edits.push(plain(piece.parts));
        Ok(())
    }

    async fn fetch(&self, attachment: &Attachment, _: usize) -> Result<Bytes, ChannelError> {
        Ok(attachment.source.clone().into())
    }
}

/// Gives its calls in order. Unlike [`tapline_model::Scripted`] it takes time, and hangs when it
/// has none left, so that an owner can write in the middle of a task.
pub struct TestModel {
    clock: Clock,
    calls: Mutex<VecDeque<(&'static str, Value)>>,
    /// All that each request said; an image shows as its bytes in angle brackets.
    pub asked: Mutex<Vec<String>>,
    /// Its reply to every request for a second opinion.
    pub opinion: Mutex<String>,
}

#[async_trait]
impl Model for TestModel {
    fn name(&self) -> &str {
        "scripted"
    }

    fn takes_images(&self) -> bool {
        true
    }

    async fn ask(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        if request.asks_for_opinion() {
            return Ok(Reply { text: self.opinion.lock().unwrap().clone(), ..Reply::default() });
        }
        let contents = request.turns.iter().flat_map(|turn| match turn {
            Turn::User(contents) => contents.clone(),
            Turn::Results(results) => results.iter().flat_map(|result| result.content.clone()).collect(),
            Turn::Assistant(_) => Vec::new(),
        });
        let said = contents.map(|content| match content {
            Content::Text(text) => text + "\n",
            Content::Image { data, .. } | Content::Photo { data, .. } => {
                format!("<{}>", String::from_utf8_lossy(&data[..data.len().min(20)]))
            }
        });
        self.asked.lock().unwrap().push(said.collect());
        self.clock.sleep(Duration::from_secs(THINKING)).await;
        let next = self.calls.lock().unwrap().pop_front();
        let Some(call) = next else { return std::future::pending().await };
        Ok(Reply { usage: Usage { input: 90, cached: 0, output: 10 }, ..Reply::calling([call]) })
    }
}

pub fn finish(summary: &str) -> (&'static str, Value) {
    ("finish", json!({"summary": summary, "success": true}))
}

pub fn open(app: &str) -> (&'static str, Value) {
    ("open_app", json!({"name": app}))
}

/// Turns digits into letters.
const SEAL_SHIFT: u8 = b'a' - b'0';

struct TestHost(watch::Sender<()>);

impl Host for TestHost {
    fn seal(&self, secret: &Secret) -> Result<String, Words> {
        Ok(secret.expose().bytes().map(|byte| char::from(byte + SEAL_SHIFT)).collect())
    }

    fn unseal(&self, stored: &str) -> Result<Secret, Words> {
        Ok(stored.bytes().map(|byte| char::from(byte - SEAL_SHIFT)).collect::<String>().into())
    }

    fn network_changes(&self) -> Option<watch::Receiver<()>> {
        Some(self.0.subscribe())
    }
}

pub struct Rig {
    pub gateway: Gateway,
    pub inbox: Arc<dyn Inbox>,
    pub chat: Arc<TestChat>,
    pub model: Arc<TestModel>,
    pub phone: SimPhone,
    pub clock: Clock,
    pub data: TempDir,
    /// Tells the gateway that the phone's network has changed.
    pub network: watch::Sender<()>,
}

impl Rig {
    /// Ann and Bob are owners, and [`GROUP`] is listed.
    pub fn new() -> Self {
        Self::open(tempfile::tempdir().unwrap(), Clock::virtual_time())
    }

    pub fn open(data: TempDir, clock: Clock) -> Self {
        Self::open_on(SimPhone::new(clock.clone()), data, clock)
    }

    pub fn open_on(phone: SimPhone, data: TempDir, clock: Clock) -> Self {
        let (calls, asked) = Default::default();
        let model = Arc::new(TestModel {
            clock: clock.clone(),
            calls,
            asked,
            opinion: Mutex::new("harmless".into()),
        });
        let chat = TestChat::new(&clock);
        let network = watch::Sender::default();
        let gateway = Gateway::open(Setup {
            folder: DataFolder::open(data.path()).unwrap(),
            clock: clock.clone(),
            host: Arc::new(TestHost(network.clone())),
            executor: Executor::new(Arc::new(phone.clone()), clock.clone(), Default::default()),
            agent: Arc::new(Agent::new(Some(model.clone()), Default::default())),
            settings: GatewaySettings::default(),
        })
        .unwrap();
        let access = Access::Listed { owners: vec![ANN.into(), BOB.into()], groups: vec![GROUP.into()] };
        let inbox = gateway.attach("test", chat.clone(), access);
        gateway.recover();
        Self { gateway, inbox, chat, model, phone, clock, data, network }
    }

    /// The data folder as a crash would leave it now. This gateway goes on with its own.
    pub fn crash(&self) -> TempDir {
        let left = tempfile::tempdir().unwrap();
        copy(self.data.path(), left.path());
        left
    }

    pub fn configure(&self, settings: GatewaySettings) {
        let agent = Agent::new(Some(self.model.clone()), Default::default());
        self.gateway.configure(Arc::new(agent), settings);
    }

    pub fn script(&self, calls: impl IntoIterator<Item = (&'static str, Value)>) {
        self.model.calls.lock().unwrap().extend(calls);
    }

    pub fn message(&self, from: &str, text: &str) -> Incoming {
        let id = rand::random::<u64>().to_string();
        Incoming {
            chat: Chat::direct(from),
            sender: Sender { id: from.into(), name: from.to_uppercase(), lang: None },
            sent_at: self.clock.now(),
            text: text.into(),
            quoted: String::new(),
            attachments: Vec::new(),
            anchor: id.clone(),
            id,
        }
    }

    pub fn aged(&self, minutes: i64, text: &str) -> Incoming {
        Incoming { sent_at: self.clock.now() - SignedDuration::from_mins(minutes), ..self.message(ANN, text) }
    }

    pub async fn deliver(&self, message: Incoming) {
        self.inbox.deliver(vec![message], None).await.unwrap();
    }

    pub async fn say(&self, from: &str, text: &str) {
        self.deliver(self.message(from, text)).await;
    }

    pub async fn say_in(&self, group: &str, from: &str, text: &str) {
        self.deliver(Incoming { chat: Chat::group(group), ..self.message(from, text) }).await;
    }

    pub async fn pass(&self, seconds: u64) {
        self.clock.sleep(Duration::from_secs(seconds)).await;
    }

    pub fn sent(&self, chat: &str) -> Vec<Sent> {
        self.chat.sent.lock().unwrap().iter().filter(|sent| sent.chat == chat).cloned().collect()
    }

    /// Waits up to a minute for a message that holds `text`.
    pub async fn hears(&self, chat: &str, text: &str) -> Sent {
        for _ in 0..600 {
            if let Some(sent) = self.sent(chat).into_iter().find(|sent| sent.text.contains(text)) {
                return sent;
            }
            self.clock.sleep(Duration::from_millis(100)).await;
        }
        panic!("{chat} never heard {text:?}: {:#?}", self.chat.sent.lock().unwrap());
    }

    /// Waits for a message that holds `text`, and returns all that was sent since the last call.
    pub async fn takes(&self, chat: &str, text: &str) -> String {
        self.hears(chat, text).await;
        self.pass(2).await;
        let mut sent = self.chat.sent.lock().unwrap();
        let theirs = sent.iter_mut().filter(|sent| sent.chat == chat);
        theirs.map(|sent| std::mem::take(&mut sent.text)).collect::<Vec<_>>().join("\n")
    }

    /// Allows the next question, and returns it.
    pub async fn allows(&self, chat: &str) -> String {
        let question = self.takes(chat, "/approve ").await;
        self.say(chat, &format!("/approve {}", &question.split_once("/approve ").unwrap().1[..6])).await;
        question
    }

    /// Sets a schedule as Ann, and returns its confirmation.
    pub async fn schedule(&self, order: &str) -> String {
        self.say(ANN, order).await;
        self.allows(ANN).await;
        self.takes(ANN, "<choices>").await
    }

    pub fn switch_on_senses(&self) {
        let (read_notifications, reply_to_notification, send_sms, senses) = (true, true, true, true);
        let tools = ToolSettings {
            read_notifications,
            reply_to_notification,
            send_sms,
            senses,
            ..Default::default()
        };
        self.gateway.executor().configure(tools);
    }

    pub fn asked(&self) -> Vec<String> {
        self.model.asked.lock().unwrap().clone()
    }

    /// The texts of the tasks that have run, in order.
    pub fn ran(&self) -> Vec<String> {
        self.gateway.history().tasks(usize::MAX).into_iter().rev().map(|task| task.text).collect()
    }
}

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().flatten() {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target)
        } else {
            drop(std::fs::copy(entry.path(), target))
        }
    }
}
