//! The handle that every door holds, and the one lock behind it.

use crate::{
    Command, GatewaySettings, Happening, History, Origin, Owner,
    approvals::{Pending, Standing},
    audit::AUDIT_BYTES,
    commands,
    inbox::ChannelInbox,
    knowledge::{self, Fact},
    outbox::Outbox,
    owners,
    pairing::Pairing,
    schedules::{ScheduleTool, Schedules},
    seen::Seen,
    tasks::{Ending, Tasks},
    voice_notes::VoiceNotes,
};
use std::{
    collections::BTreeMap,
    ops::{Deref, DerefMut},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};
use tapline_agent::Agent;
use tapline_base::{Clock, Host, Words};
use tapline_channels::{Channel, Inbox};
use tapline_steps::Executor;
use tapline_storage::{DataFolder, Journal, Store};
use tokio::sync::{broadcast, watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// A live view that falls this far behind skips ahead.
const LIVE_BACKLOG: usize = 64;
/// How long a shutdown waits for last messages to leave. The rest leave after the next start.
const FAREWELL: Duration = Duration::from_secs(2);

pub struct Setup {
    pub folder: DataFolder,
    pub clock: Clock,
    pub host: Arc<dyn Host>,
    pub executor: Arc<Executor>,
    pub agent: Arc<Agent>,
    pub settings: GatewaySettings,
}

/// Who may give orders on a channel.
#[derive(Clone, Debug)]
pub enum Access {
    /// A door such as the terminal or the console: whoever got in is an owner already.
    Local,
    /// These ids and those who paired, in direct chats and in these groups.
    Listed { owners: Vec<String>, groups: Vec<String> },
}

#[derive(Clone)]
pub struct Gateway(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub clock: Clock,
    pub host: Arc<dyn Host>,
    pub executor: Arc<Executor>,
    pub history: History,
    pub audit: Journal,
    pub live: broadcast::Sender<Happening>,
    pub paused: watch::Sender<bool>,
    /// Ticks at each `/stop`, for programs' steps, which are no tasks.
    pub stops: watch::Sender<()>,
    workers: TaskTracker,
    ended: CancellationToken,
    /// Flushes take turns here, since each would otherwise wait on a thread of its own.
    flushing: tokio::sync::Mutex<()>,
    state: Mutex<State>,
    /// Last, so that its lock outlives the database.
    pub folder: DataFolder,
}

pub(crate) struct State {
    pub store: Store,
    pub seen: Seen,
    pub settings: GatewaySettings,
    pub agent: Arc<Agent>,
    pub links: BTreeMap<String, Link>,
    pub paired: Vec<Owner>,
    pub pairing: Pairing,
    pub commands: Vec<Command>,
    pub commands_running: usize,
    pub tasks: Tasks,
    pub schedules: Schedules,
    pub facts: Vec<Fact>,
    pub approval: Option<Pending>,
    pub standing: Standing,
    pub voice_notes: VoiceNotes,
    pub outbox: Outbox,
    pub closing: bool,
}

pub(crate) struct Link {
    pub channel: Arc<dyn Channel>,
    pub access: Access,
    /// The last group in which an owner was ignored, since some chat apps show no group's id.
    pub unlisted_group: Option<String>,
}

/// The gateway's state, locked. All that is stored through one `Desk` is stored as a whole or
/// not at all, which is what keeps "seen", "started" and "answered" in step across a crash.
pub(crate) struct Desk<'a> {
    pub gateway: &'a Gateway,
    state: MutexGuard<'a, State>,
}

impl Gateway {
    /// Attach the channels next, then call [`recover`](Gateway::recover), then let them listen.
    pub fn open(setup: Setup) -> Result<Self, Words> {
        let Setup { folder, clock, host, executor, agent, settings } = setup;
        executor.add::<ScheduleTool>();
        let history = History::open(&folder)?;
        let store = Store::open(&folder, history.last_at_work())?;
        let state = State {
            seen: Seen::load(&store),
            store,
            settings,
            agent,
            links: BTreeMap::new(),
            paired: owners::load(&folder)?,
            pairing: Pairing::default(),
            commands: commands::built_in(),
            commands_running: 0,
            tasks: Tasks::default(),
            schedules: Schedules::load(&folder)?,
            facts: knowledge::load(&folder)?,
            approval: None,
            standing: Standing::load(&folder)?,
            voice_notes: VoiceNotes::default(),
            outbox: Outbox::new(folder.subfolder("outbox")?),
            closing: false,
        };
        let gateway = Self(Arc::new(Shared {
            clock,
            host,
            executor,
            history,
            audit: Journal::open(&folder, "audit", AUDIT_BYTES)?,
            live: broadcast::Sender::new(LIVE_BACKLOG),
            paused: watch::Sender::new(false),
            stops: watch::Sender::default(),
            workers: TaskTracker::new(),
            ended: CancellationToken::new(),
            flushing: Default::default(),
            state: Mutex::new(state),
            folder,
        }));
        gateway.desk().note_lost_memory();
        gateway.desk().recall_bot_names();
        gateway.keep_damage_news();
        Ok(gateway)
    }

    /// Takes up what the last process left: sends what was unsent, reports what was cut off, and
    /// runs what was waiting. A process that only does one job leaves all that alone.
    pub fn recover(&self) {
        let mut desk = self.desk();
        desk.recover_letters();
        desk.recover_tasks();
        desk.recover_voice_notes();
        desk.start_schedules();
        drop(desk);
        self.report_damage();
    }

    /// Applies from the next task on.
    pub fn configure(&self, agent: Arc<Agent>, settings: GatewaySettings) {
        let mut desk = self.desk();
        desk.agent = agent;
        desk.settings = settings;
    }

    /// Adds a channel, or replaces the one of that name, and returns the inbox for it to fill.
    pub fn attach(&self, name: &str, channel: Arc<dyn Channel>, access: Access) -> Arc<dyn Inbox> {
        let mut desk = self.desk();
        desk.links.insert(name.to_owned(), Link { channel, access, unlisted_group: None });
        desk.retry_letters(name);
        desk.forget_owners(|desk, Origin { address, owner }| {
            address.channel == name && !owner.as_ref().is_some_and(|owner| desk.obeys(address, owner))
        });
        desk.drop_disowned();
        Arc::new(ChannelInbox::new(self.clone(), name))
    }

    /// Its unsent messages wait for it to return.
    pub fn detach(&self, name: &str) {
        let mut desk = self.desk();
        desk.links.remove(name);
        desk.drop_disowned();
    }

    /// The last group of this channel in which an owner was ignored because it is not listed.
    pub fn unlisted_group(&self, channel: &str) -> Option<String> {
        self.desk().links.get(channel)?.unlisted_group.clone()
    }

    pub fn history(&self) -> &History {
        &self.0.history
    }

    pub fn folder(&self) -> &DataFolder {
        &self.0.folder
    }

    pub fn executor(&self) -> &Arc<Executor> {
        &self.0.executor
    }

    /// Ends the running task and says so. Waiting orders stay on disk.
    pub async fn shut_down(&self) {
        {
            let mut desk = self.desk();
            desk.closing = true;
            desk.end_running(Ending::Interrupted);
            desk.outbox.wake_all();
            desk.schedules.wake();
        }
        self.0.workers.close();
        self.0.clock.timeout(FAREWELL, self.0.workers.wait()).await.ok();
        self.0.ended.cancel();
        self.0.workers.wait().await;
        {
            // Channels and commands may hold this gateway, which would then hold its folder for ever.
            let mut desk = self.desk();
            desk.links.clear();
            desk.commands.clear();
            desk.tasks = Tasks::default();
        }
        self.flush_or_warn().await;
    }

    pub(crate) fn desk(&self) -> Desk<'_> {
        Desk { gateway: self, state: self.0.state.lock().unwrap_or_else(PoisonError::into_inner) }
    }

    pub(crate) async fn flush(&self) -> Result<(), Words> {
        let _turn = self.0.flushing.lock().await;
        let flushed = self.desk().store.flush();
        flushed.await
    }

    /// For what must go on with a full disk, such as telling the owner about it.
    pub(crate) async fn flush_or_warn(&self) {
        if let Err(why) = self.flush().await {
            tracing::warn!("{why}");
        }
    }

    /// Starts work that a shutdown ends.
    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.0.workers.spawn(self.0.ended.clone().run_until_cancelled_owned(work));
    }
}

impl Desk<'_> {
    pub fn clock(&self) -> &Clock {
        &self.gateway.0.clock
    }

    /// Ids rise, and follow the clock so that they stay unique if the database is ever lost.
    pub fn next_id(&mut self) -> u64 {
        let now = u64::try_from(self.clock().now().as_millisecond()).unwrap_or_default();
        self.store.next_id(now)
    }
}

impl Deref for Desk<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Desk<'_> {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}
