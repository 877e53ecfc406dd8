//! The handle that the rest of Tapline holds: opening, channels, commands and shutting down.

mod hands;
mod records;
mod tasks;

pub use hands::Secrecy;

use crate::{
    approvals::{AllowedRecipients, Approvals},
    audit::AuditLog,
    channels::{Access, Channels},
    chats::Chats,
    commands::{self, CommandCall, Commands},
    events::GatewayEvent,
    facts::Facts,
    hands::{Hands, LatePin},
    history::History,
    inbox::{self, ChannelInbox, Router},
    outbox::{Outbox, Spool},
    owners::Owners,
    pairing::Pairing,
    queue::TaskQueue,
    schedules::{ScheduleList, Scheduler},
    seen::SeenMessages,
    services::Services,
    settings::GatewaySettings,
    state::{Shared, State},
    usage::UsageMeter,
    voice_notes::VoiceNotes,
    workers::{lock, recovery, runner, sender, timer},
};
use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::{Mutex, MutexGuard, RwLock};
use std::{
    sync::{Arc, Weak},
    time::Duration,
};
use tapline_agent::Agent;
use tapline_base::{Clock, Host, Part, Words, words};
use tapline_channels::{Channel, Inbox};
use tapline_steps::{Executor, RememberTool, ScheduleTool};
use tapline_storage::{DataFolder, Store};
use tapline_voice::Speech;
use tokio::sync::{broadcast, watch};

/// How long a shutdown waits for last messages to leave. The rest leave after the next start.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
/// A phone that is not locked again by then is locked at the next start.
const LOCKING_GRACE: Duration = Duration::from_secs(10);
const UNTOLD_DAMAGE: &str = "untold-damage";

pub struct Setup {
    pub folder: DataFolder,
    pub clock: Clock,
    pub host: Arc<dyn Host>,
    pub executor: Arc<Executor>,
    pub agent: Arc<Agent>,
    pub settings: GatewaySettings,
}

#[derive(Clone)]
pub struct Gateway {
    router: Arc<Router>,
}

type CommandFn = dyn Fn(Gateway, CommandCall) -> BoxFuture<'static, Result<Vec<Part>, Words>> + Send + Sync;

/// A chat command that another crate adds.
#[derive(Clone)]
pub struct Command {
    name: &'static str,
    help: Words,
    run: Arc<CommandFn>,
}

impl Command {
    /// `name` is in lower case, without its slash. What `run` returns goes to the caller's direct
    /// chat, even if they asked in a group.
    pub fn new<F>(
        name: &'static str,
        help: Words,
        run: impl Fn(Gateway, CommandCall) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Vec<Part>, Words>> + Send + 'static,
    {
        Self { name, help, run: Arc::new(move |gateway, call| run(gateway, call).boxed()) }
    }
}

impl Gateway {
    /// [`open`](Gateway::open) does this. Settings that name these tools can be checked before it.
    pub fn add_tools(executor: &Executor) {
        executor.add::<ScheduleTool>();
        executor.add::<RememberTool>();
    }

    /// Attach the channels next, then call [`recover`](Gateway::recover), then let them listen.
    pub fn open(setup: Setup) -> Result<Self, Words> {
        Self::add_tools(&setup.executor);
        let shared = assemble(setup)?;
        lock::set_up(&shared);
        inbox::load_bot_names(&shared);
        let commands = Commands::built_in(&shared);
        let gateway = Self { router: Arc::new(Router { shared, commands }) };
        gateway.store_damage_reports();
        Ok(gateway)
    }

    /// Takes up what the last process left: sends what was unsent, reports what was cut off, and
    /// runs what was waiting. A process that only does one job leaves all that alone.
    pub fn recover(&self) {
        recovery::recover(self.shared());
        commands::recover(self.shared());
        self.router.recover_voice_notes();
        timer::start(self.shared());
        self.report_damage();
    }

    /// Tells the owners of the files that were set aside, since on a phone nobody reads the log.
    pub fn report_damage(&self) {
        let untold = self.store_damage_reports();
        let mut state = self.state();
        for news in &untold {
            state.outbox.tell_owners(news);
        }
        self.shared().services.store.remove(UNTOLD_DAMAGE);
    }

    /// A command that works alone has no chats, so it leaves the news to the next gateway.
    fn store_damage_reports(&self) -> Vec<Words> {
        let _state = self.state();
        let store = &self.shared().services.store;
        let mut untold: Vec<Words> = store.get(UNTOLD_DAMAGE).unwrap_or_default();
        untold.extend(self.folder().take_damage_reports());
        if !untold.is_empty() {
            store.put(UNTOLD_DAMAGE, &untold);
        }
        untold
    }

    /// Applies from the next task on.
    pub fn configure(&self, agent: Arc<Agent>, settings: GatewaySettings) {
        *self.shared().agent.write() = agent;
        *self.shared().services.settings.write() = settings;
    }

    /// The service that transcribes voice notes, or why there is none.
    pub fn set_speech(&self, speech: Result<Arc<Speech>, Words>) {
        self.state().voice_notes.speech = speech;
    }

    /// Adds a channel, or replaces the one of that name, and returns the inbox for it to fill.
    /// Whoever it no longer lists loses their tasks, but keeps their schedules and facts.
    pub fn attach(&self, name: &str, channel: Arc<dyn Channel>, access: Access) -> Arc<dyn Inbox> {
        let shared = self.shared();
        shared.channels.attach(name, channel, access);
        shared.owners.follow_list(name).unwrap_or_else(|why| tracing::warn!("{why}"));
        self.state().outbox.retry_channel(name);
        shared.stop_tasks_of_non_owners();
        shared.schedules.wake_timer();
        Arc::new(ChannelInbox::new(self.router.clone(), name))
    }

    /// Its unsent messages wait for it to return.
    pub fn detach(&self, name: &str) {
        self.shared().channels.detach(name);
        self.shared().stop_tasks_of_non_owners();
    }

    /// The last group of this channel in which an owner was ignored because it is not listed.
    pub fn unlisted_group(&self, channel: &str) -> Option<String> {
        self.shared().channels.unlisted_group(channel)
    }

    pub fn has_command(&self, name: &str) -> bool {
        self.router.commands.has(name)
    }

    /// Replaces any command of the same name.
    pub fn add_command(&self, command: Command) {
        let Command { name, help, run } = command;
        // Weak, since the router holds the command.
        let router = Arc::downgrade(&self.router);
        let run_with_gateway = move |call| match router.upgrade() {
            Some(router) => run(Self { router }, call),
            None => std::future::ready(Err(shutting_down())).boxed(),
        };
        self.router.commands.add(name, help, Arc::new(run_with_gateway));
    }

    pub fn subscribe(&self) -> broadcast::Receiver<GatewayEvent> {
        self.shared().services.events.subscribe()
    }

    pub fn folder(&self) -> &DataFolder {
        &self.shared().services.folder
    }

    pub fn executor(&self) -> &Arc<Executor> {
        &self.shared().executor
    }

    /// Ends the running task and says so. Waiting orders stay on disk.
    pub async fn shut_down(&self) {
        let shared = self.shared();
        {
            let mut state = self.state();
            state.queue.close();
            state.outbox.close();
            state.scheduler.close();
        }
        shared.services.end_workers(SHUTDOWN_GRACE).await;
        shared.services.clock.timeout(LOCKING_GRACE, shared.executor.finish_locking()).await.ok();
        // Channels and commands may hold this gateway, which would then hold its folder for ever.
        shared.channels.detach_all();
        self.router.commands.clear();
        self.state().queue.unload();
        shared.services.events.close_all_handles();
        shared.flush_or_warn().await;
    }

    fn shared(&self) -> &Arc<Shared> {
        &self.router.shared
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.shared().state.lock()
    }
}

/// Loads the parts. The outbox and the queue are handed the way to start their workers, so that
/// they need not know them.
fn assemble(setup: Setup) -> Result<Arc<Shared>, Words> {
    let Setup { folder, clock, host, executor, agent, settings } = setup;
    let history = History::open(&folder)?;
    let store = Store::open(&folder, history.last_at_work())?;
    let services = Services::new(clock.clone(), host, store, folder.clone(), settings);
    let channels = Arc::new(Channels::default());
    let owners = Arc::new(Owners::load(services.clone(), channels.clone())?);
    let schedules = Arc::new(ScheduleList::load(services.clone())?);
    let facts = Facts::load(&folder)?;
    let recipients = AllowedRecipients::load(&folder)?;
    let spool = Arc::new(Spool::new(folder.subfolder("outbox")?));
    let audit = AuditLog::open(&folder, clock)?;
    Ok(Arc::new_cyclic(|shared| {
        let start_sender = Box::new(worker_starter(shared, sender::start));
        let start_runner = Box::new(worker_starter(shared, runner::start));
        let state = State {
            seen: SeenMessages::load(&services.store),
            chats: Chats::new(services.clone()),
            pairing: Pairing::default(),
            usage: UsageMeter::new(services.clone()),
            voice_notes: VoiceNotes::new(services.clone()),
            outbox: Outbox::new(
                services.clone(),
                channels.clone(),
                owners.clone(),
                spool.clone(),
                start_sender,
            ),
            queue: TaskQueue::new(services.clone(), start_runner),
            approvals: Approvals::new(services.clone(), channels.clone()),
            hands: Hands::new(services.clone(), channels.clone()),
            late_pin: LatePin::default(),
            scheduler: Scheduler::new(services.clone(), owners.clone(), schedules.clone()),
            program_steps: watch::Sender::default(),
            program_questions: Vec::new(),
        };
        Shared {
            services,
            executor,
            agent: RwLock::new(agent),
            history,
            audit,
            channels,
            owners,
            facts,
            recipients,
            schedules,
            spool,
            state: Mutex::new(state),
            flush_turn: Arc::default(),
        }
    }))
}

fn worker_starter<A, B>(shared: &Weak<Shared>, start: fn(Arc<Shared>, A, B)) -> impl Fn(A, B) + use<A, B> {
    let shared = shared.clone();
    move |work, signal| {
        if let Some(shared) = shared.upgrade() {
            start(shared, work, signal);
        }
    }
}

fn shutting_down() -> Words {
    words!("Tapline is shutting down.", "Tapline 正在关闭。")
}
