//! The real gateway, between an in-process chat and a watched phone.

use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use std::{convert::Infallible, path::Path, sync::Arc, time::Duration};
use tapline_agent::{Agent, Library};
use tapline_base::{Clock, Desktop, Part};
use tapline_channels::{Abilities, Channel, ChannelError, Chat, Inbox, Incoming, Outgoing, Sender};
use tapline_gateway::{Access, Gateway, GatewayEvent, Outcome, Setup};
use tapline_model::Model;
use tapline_phone::{
    Ability, Action, Adjusted, Adjustment, App, Device, FileEntry, Intent, Phone, PhoneError,
};
use tapline_screen::{Picture, Tree};
use tapline_sim::SimPhone;
use tapline_steps::{Event, Executor};
use tapline_storage::DataFolder;
use tempfile::TempDir;
use tokio::sync::{mpsc, watch};

const OWNER: &str = "owner";

pub struct Rig {
    pub gateway: Gateway,
    pub phone: Arc<Watched>,
    inbox: Arc<dyn Inbox>,
    approvals: mpsc::UnboundedReceiver<String>,
    clock: Clock,
    sent: u32,
    _data: TempDir,
}

pub struct Ran {
    pub outcome: Outcome,
    /// Without the time that questions were open.
    pub took: Duration,
    /// The screen before each step, and the last.
    pub screens: Vec<Tree>,
    /// From each change of the screen until its step ended. `None` if the step ended first.
    pub waits: Vec<Option<Duration>>,
}

impl Rig {
    pub fn new(
        phone: Watched,
        model: Option<Arc<dyn Model>>,
        library: Arc<Library>,
        verdicts: Option<&Path>,
    ) -> Self {
        let (data, clock, phone) = (tempfile::tempdir().unwrap(), phone.clock.clone(), Arc::new(phone));
        let gateway = Gateway::open(Setup {
            folder: DataFolder::open(data.path()).unwrap(),
            clock: clock.clone(),
            host: Arc::new(Desktop),
            executor: Executor::new(phone.clone(), clock.clone(), Default::default()),
            agent: Arc::new(Agent::new(model, Default::default()).with_library(library)),
            settings: Default::default(),
        })
        .unwrap();
        verdicts.inspect(|file| gateway.executor().keep_verdicts_in(file.to_path_buf()));
        let (buttons, approvals) = mpsc::unbounded_channel();
        let access = Access::Listed { owners: vec![OWNER.into()], groups: Vec::new() };
        let inbox = gateway.attach("chat", Arc::new(OwnersChat(buttons)), access);
        gateway.recover();
        Self { gateway, phone, inbox, approvals, clock, sent: 0, _data: data }
    }

    /// The owner allows whatever is asked.
    pub async fn order(&mut self, text: &str) -> Ran {
        let (mut live, mut began, mut asked) = (self.gateway.subscribe(), self.clock.uptime(), None);
        let mut ends = Vec::new();
        self.say(text).await;
        let outcome = loop {
            tokio::select! {
                Some(button) = self.approvals.recv() => self.say(&button).await,
                event = live.recv() => match event.unwrap() {
                    GatewayEvent::Asked { .. } => asked = Some(self.clock.uptime()),
                    GatewayEvent::QuestionClosed { .. } => began += self.clock.since(asked.take().unwrap()),
                    GatewayEvent::Step { event: Event::Done { .. }, .. } => ends.push(self.clock.uptime()),
                    GatewayEvent::Ended { outcome, .. } => break outcome,
                    _ => {}
                },
            }
        };
        let seen = self.phone.seen.lock();
        let last_acts =
            ends.iter().filter_map(|end| Some((end, seen.acts.iter().rfind(|act| act.at < *end)?)));
        let waits =
            last_acts.filter_map(|(end, act)| Some(end.checked_sub(act.drawn.filter(|at| *at > act.at)?)));
        let screens = seen.acts.iter().filter_map(|act| act.on.clone()).chain([seen.tree.clone()]);
        Ran { outcome, took: self.clock.since(began), screens: screens.collect(), waits: waits.collect() }
    }

    async fn say(&mut self, text: &str) {
        self.sent += 1;
        let message = Incoming {
            id: self.sent.to_string(),
            chat: Chat::direct(OWNER),
            sender: Sender { id: OWNER.into(), name: OWNER.into(), lang: None },
            sent_at: self.clock.now(),
            text: text.into(),
            quoted: String::new(),
            attachments: Vec::new(),
            anchor: self.sent.to_string(),
        };
        self.inbox.deliver(vec![message], None).await.unwrap();
    }
}

/// Hands on the first button of each message.
struct OwnersChat(mpsc::UnboundedSender<String>);

#[async_trait]
impl Channel for OwnersChat {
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
        for part in piece.parts {
            if let Part::Choices(choices) = part {
                self.0.send(choices[0].reply.clone()).ok();
            }
        }
        Ok(piece.key.into())
    }
}

pub struct Watched {
    inner: Arc<dyn Phone>,
    sim: Option<SimPhone>,
    clock: Clock,
    /// A pop-up comes with the action of this number, from 1.
    pub pop_up_at: Option<usize>,
    /// It then takes the steps that a peer would, and so sees the screens that a peer would.
    pub lacks_direct_actions: bool,
    pub seen: Mutex<Seen>,
}

#[derive(Default)]
pub struct Seen {
    tree: Tree,
    pub acts: Vec<Act>,
}

pub struct Act {
    pub at: Duration,
    drawn: Option<Duration>,
    /// `None` for the Enter that ends a step of typing.
    on: Option<Tree>,
}

impl Watched {
    pub fn new(inner: Arc<dyn Phone>, clock: &Clock) -> Self {
        Self {
            inner,
            sim: None,
            clock: clock.clone(),
            pop_up_at: None,
            lacks_direct_actions: false,
            seen: Mutex::default(),
        }
    }

    pub fn simulated(sim: &SimPhone, clock: &Clock) -> Self {
        Self { sim: Some(sim.clone()), ..Self::new(Arc::new(sim.clone()), clock) }
    }
}

#[async_trait]
impl Phone for Watched {
    /// A recording can do less than the phone that it was made on, and would shorten the prompt.
    async fn device(&self) -> Result<Device, PhoneError> {
        let mut device = self.inner.device().await?;
        device.abilities.extend([Ability::Screenshot, Ability::Clipboard, Ability::Files, Ability::Direct]);
        device.abilities.retain(|ability| *ability != Ability::Direct || !self.lacks_direct_actions);
        Ok(device)
    }

    async fn tree(&self) -> Result<Tree, PhoneError> {
        self.inner.tree().await.inspect(|tree| self.seen.lock().tree = tree.clone())
    }

    async fn act(&self, action: &Action) -> Result<(), PhoneError> {
        let at = self.clock.uptime();
        self.inner.act(action).await?;
        let mut seen = self.seen.lock();
        let follows_typing = *action == Action::Key(tapline_phone::Key::Enter)
            && seen.acts.last().is_some_and(|last| at - last.at < Duration::from_secs(1));
        let on = (!follows_typing).then(|| seen.tree.clone());
        seen.acts.push(Act { at, drawn: self.sim.as_ref().and_then(SimPhone::drawn_at), on });
        if let Some(sim) = self.sim.as_ref().filter(|_| self.pop_up_at == Some(seen.acts.len())) {
            sim.show("system.popup");
        }
        Ok(())
    }

    async fn screenshot(&self) -> Result<Picture, PhoneError> {
        self.inner.screenshot().await
    }

    async fn apps(&self) -> Result<Vec<App>, PhoneError> {
        self.inner.apps().await
    }

    async fn handler(&self, intent: &Intent) -> Result<Option<String>, PhoneError> {
        self.inner.handler(intent).await
    }

    async fn adjust(&self, adjustment: Adjustment) -> Result<Adjusted, PhoneError> {
        self.inner.adjust(adjustment).await
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        self.inner.changes()
    }

    fn animates(&self) -> bool {
        self.inner.animates()
    }

    async fn wake(&self) -> Result<(), PhoneError> {
        self.inner.wake().await
    }

    async fn start_from_home(&self) -> Result<(), PhoneError> {
        self.inner.start_from_home().await
    }

    async fn list_files(&self, folder: &str) -> Result<Vec<FileEntry>, PhoneError> {
        self.inner.list_files(folder).await
    }

    async fn read_file(&self, path: &str, limit: u64) -> Result<Bytes, PhoneError> {
        self.inner.read_file(path, limit).await
    }

    async fn save_download(&self, name: &str, content: Bytes) -> Result<String, PhoneError> {
        self.inner.save_download(name, content).await
    }
}
