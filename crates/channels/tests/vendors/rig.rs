use async_trait::async_trait;
use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
    time::Duration,
};
use tapline_base::{Clock, Desktop, Host, Part, Words};
use tapline_channels::{
    Channel, ChannelError, ChannelSettings, Chat, ConnectionState, Inbox, Incoming, Outgoing, Purpose, Scan,
    supervise,
};
use tapline_testkit::chat::{Fake, Vendor};
use tokio::sync::{mpsc, watch};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Memory {
    heard: mpsc::UnboundedSender<Incoming>,
    seen: Mutex<HashSet<String>>,
    kept: Mutex<HashMap<String, String>>,
}

#[async_trait]
impl Inbox for Memory {
    async fn deliver(&self, batch: Vec<Incoming>, cursor: Option<String>) -> Result<(), Words> {
        let new = batch.into_iter().filter(|incoming| self.seen.lock().unwrap().insert(incoming.id.clone()));
        new.for_each(|incoming| drop(self.heard.send(incoming)));
        self.keep("", cursor.or(self.cursor())).await
    }

    fn cursor(&self) -> Option<String> {
        self.kept("")
    }

    async fn keep(&self, key: &str, value: Option<String>) -> Result<(), Words> {
        let mut kept = self.kept.lock().unwrap();
        kept.remove(key);
        kept.extend(value.map(|value| (key.to_owned(), value)));
        Ok(())
    }

    fn kept(&self, key: &str) -> Option<String> {
        self.kept.lock().unwrap().get(key).cloned()
    }

    fn owners(&self) -> Vec<String> {
        vec!["7".into()]
    }

    fn connected(&self, _: &str) {}
}

/// One supervised channel.
pub struct Rig {
    pub channel: Arc<dyn Channel>,
    heard: mpsc::UnboundedReceiver<Incoming>,
    state: watch::Receiver<ConnectionState>,
    /// The anchor of each reply so far.
    replies: Mutex<Vec<String>>,
}

pub fn settings(config: &str) -> ChannelSettings {
    let file = config::File::from_str(config, config::FileFormat::Toml);
    config::Config::builder().add_source(file).build().unwrap().try_deserialize().unwrap()
}

/// Starts set-up by QR code with the fake's addresses, and none of its credentials.
pub async fn scan<V: Vendor>(fake: &Fake<V>) -> Box<dyn Scan> {
    let config = fake.config();
    let addresses: Vec<_> =
        config.lines().filter(|line| line.starts_with('[') || line.contains("_url")).collect();
    let scan =
        settings(&addresses.join("\n")).scan(V::NAME, &Default::default(), Clock::system()).await.unwrap();
    assert!(scan.url().starts_with(fake.url()));
    scan
}

impl Rig {
    pub async fn connect<V: Vendor>(fake: &Fake<V>) -> Self {
        let rig = Self::start(&fake.config());
        fake.wait_link(0).await;
        rig
    }

    pub fn start(config: &str) -> Self {
        let channel = settings(config).enabled(&Default::default())[0].build(Clock::system()).unwrap();
        Self::supervise(channel, Clock::system(), Arc::new(Desktop))
    }

    pub fn supervise(channel: Arc<dyn Channel>, clock: Clock, host: Arc<dyn Host>) -> Self {
        let ((hear, heard), (tell, state)) =
            (mpsc::unbounded_channel(), watch::channel(ConnectionState::Connecting));
        let inbox = Arc::new(Memory { heard: hear, seen: Mutex::default(), kept: Mutex::default() });
        tokio::spawn(supervise(channel.clone(), inbox, clock, host, tell));
        Self { channel, heard, state, replies: Mutex::default() }
    }

    pub async fn hear(&mut self) -> Incoming {
        let heard = Clock::system().timeout(PATIENCE, self.heard.recv()).await;
        heard.ok().flatten().unwrap_or_else(|| panic!("nothing came; the link is {:?}", self.state.borrow()))
    }

    pub async fn state(&mut self, wanted: impl Fn(&ConnectionState) -> bool) -> ConnectionState {
        let _ = Clock::system().timeout(PATIENCE, self.state.wait_for(&wanted)).await;
        let state = self.state.borrow().clone();
        assert!(wanted(&state), "{state:?}");
        state
    }

    /// Answers `to`; returns the last piece's id.
    pub async fn reply(&self, to: &Incoming, parts: Vec<Part>) -> Result<String, ChannelError> {
        let mut id = String::new();
        for parts in self.channel.split(parts) {
            let number =
                1 + self.replies.lock().unwrap().iter().filter(|anchor| **anchor == to.anchor).count() as u32;
            let key = format!("{}-{}", to.id, self.replies.lock().unwrap().len());
            id = self
                .channel
                .send(Outgoing { key: &key, anchor: &to.anchor, number, ..piece(&to.chat, &parts) })
                .await?;
            self.replies.lock().unwrap().push(to.anchor.clone());
        }
        Ok(id)
    }
}

/// Runs a generic test for each of these vendors at once.
macro_rules! for_vendors {
    ($test:ident) => {
        crate::rig::for_vendors!($test: Telegram, Discord, Feishu, DingTalk, Qq, WeChat)
    };
    ($test:ident: $($vendor:ident),+) => {
        tokio::join!($($test::<tapline_testkit::chat::$vendor>()),+)
    };
}
pub(crate) use for_vendors;

pub fn piece<'a>(chat: &'a Chat, parts: &'a [Part]) -> Outgoing<'a> {
    Outgoing { chat, parts, key: "key", anchor: "", number: 1, purpose: Purpose::Remark, silent: false }
}

pub fn text(words: &str) -> Vec<Part> {
    vec![Part::Text(words.into())]
}
