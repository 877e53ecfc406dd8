use async_trait::async_trait;
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};
use tapline_base::{Clock, Desktop, Part, Words};
use tapline_channels::{
    Channel, ChannelError, ChannelSettings, Chat, Inbox, Incoming, LinkState, Outgoing, supervise,
};
use tokio::sync::{mpsc, watch};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Memory {
    heard: mpsc::UnboundedSender<Incoming>,
    kept: Mutex<HashMap<String, String>>,
}

#[async_trait]
impl Inbox for Memory {
    async fn deliver(&self, batch: Vec<Incoming>, cursor: Option<String>) -> Result<(), Words> {
        batch.into_iter().for_each(|incoming| drop(self.heard.send(incoming)));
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

    fn connected(&self, _: &str) {}
}

/// One supervised channel.
pub struct Rig {
    pub channel: Arc<dyn Channel>,
    heard: mpsc::UnboundedReceiver<Incoming>,
    state: watch::Receiver<LinkState>,
}

impl Rig {
    pub fn start(config: &str) -> Self {
        let file = config::File::from_str(config, config::FileFormat::Toml);
        let settings: ChannelSettings =
            config::Config::builder().add_source(file).build().unwrap().try_deserialize().unwrap();
        let channel = settings.enabled(&Default::default())[0].build(Clock::system()).unwrap();
        let ((hear, heard), (tell, state)) =
            (mpsc::unbounded_channel(), watch::channel(LinkState::Connecting));
        let inbox = Arc::new(Memory { heard: hear, kept: Mutex::default() });
        tokio::spawn(supervise(channel.clone(), inbox, Clock::system(), Arc::new(Desktop), tell));
        Self { channel, heard, state }
    }

    pub async fn hear(&mut self) -> Incoming {
        let heard = Clock::system().timeout(PATIENCE, self.heard.recv()).await;
        heard.ok().flatten().unwrap_or_else(|| panic!("nothing came; the link is {:?}", self.state.borrow()))
    }

    pub async fn state(&mut self, wanted: impl Fn(&LinkState) -> bool) -> LinkState {
        let _ = Clock::system().timeout(PATIENCE, self.state.wait_for(&wanted)).await;
        let state = self.state.borrow().clone();
        assert!(wanted(&state), "{state:?}");
        state
    }

    /// Answers `to`; returns the last piece's id.
    pub async fn reply(&self, to: &Incoming, parts: Vec<Part>) -> Result<String, ChannelError> {
        let mut id = String::new();
        for parts in self.channel.split(parts) {
            id = self.channel.send(piece(&to.chat, &parts)).await?;
        }
        Ok(id)
    }
}

pub fn piece<'a>(chat: &'a Chat, parts: &'a [Part]) -> Outgoing<'a> {
    Outgoing { chat, parts, key: "key", anchor: "", number: 1 }
}
