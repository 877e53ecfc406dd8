//! The one place that wires everything up, reloads it and shuts it down. Phone and desktop start
//! the same daemon: all that differs between them is in the [`Platform`]. It knows no simulator.

mod car;
mod console;
mod doctor;
mod library;
mod model_health;
mod reader;
mod running_channels;
mod settings;
mod sockets;
mod voice;

pub use doctor::{Finding, Health};
pub use settings::Settings;
pub use tapline_web::{self as web, ChannelStatus};

use parking_lot::{Mutex, MutexGuard};
use running_channels::RunningChannels;
use serde::Serialize;
use settings::Parts;
use std::sync::Arc;
use tapline_agent::Library;
use tapline_base::{Clock, Host, Words};
use tapline_channels::CloudChat;
use tapline_config::Source;
use tapline_gateway::{Activity, Gateway, Setup};
use tapline_model::Model;
use tapline_ocr::Reader;
use tapline_phone::{Device, Phone};
use tapline_steps::Executor;
use tapline_storage::DataFolder;
use tokio::sync::watch;

pub struct Platform {
    pub phone: Arc<dyn Phone>,
    pub clock: Clock,
    pub host: Arc<dyn Host>,
    pub folder: DataFolder,
    pub config: Source,
}

#[derive(Clone)]
pub struct Daemon(Arc<Shared>);

struct Shared {
    clock: Clock,
    host: Arc<dyn Host>,
    config: Source,
    gateway: Gateway,
    library: Arc<Library>,
    reader: Arc<Reader>,
    api: web::api::Api,
    wiring: Mutex<Wiring>,
    reloads: watch::Sender<()>,
}

/// All that follows the settings.
struct Wiring {
    settings: Arc<Settings>,
    model: Option<Arc<model_health::MonitoredModel>>,
    channels: RunningChannels,
    car: Option<tapline_car::Car>,
    audio: Option<Arc<dyn tapline_voice::Audio>>,
    can_wake: bool,
    console: Option<web::Console>,
    serving: bool,
}

impl Wiring {
    fn configure_listeners(&self, api: &web::api::Api) {
        self.console.iter().for_each(|console| console.configure(&self.settings.console));
        api.configure(&self.settings.api, self.console.as_ref());
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub channels: Vec<ChannelStatus>,
    /// The model's name, if one is set.
    pub model: Option<String>,
    pub phone: Result<Device, Words>,
    pub activity: Activity,
}

impl Daemon {
    /// Ready for tasks that are submitted to it, with no channel listening yet. Attach any local
    /// channels, then call [`serve`](Daemon::serve). Needs a tokio runtime.
    pub fn open(platform: Platform) -> Result<Self, Words> {
        let Platform { phone, clock, host, folder, config } = platform;
        config.remove_unfinished_copies();
        let settings: Settings = config.load(&*host)?;
        let executor = Executor::new(phone, clock.clone(), settings.tools.clone());
        Gateway::add_tools(&executor);
        let Parts { model, agent, channels, speech } = settings.build(&config, &clock, &executor, None)?;
        let library = Library::new(folder.path());
        let reader = Arc::new(Reader::new(settings.reader.clone(), folder.path(), clock.clone()));
        executor.set_reader(reader.clone());
        executor.set_policy(settings.policy.clone());
        executor.keep_verdicts_in(folder.path().join("verdicts.json"));
        executor.remember_typed_in(folder.path().join("typed.json"));
        let gateway = Gateway::open(Setup {
            folder,
            clock: clock.clone(),
            host: host.clone(),
            executor,
            agent: Arc::new(agent.with_library(library.clone())),
            settings: settings.gateway.clone(),
        })?;
        gateway.set_speech(speech);
        let mut running = RunningChannels::default();
        running.replace(channels, None);
        let wiring = Mutex::new(Wiring {
            settings: Arc::new(settings),
            model,
            channels: running,
            car: None,
            audio: None,
            can_wake: false,
            console: None,
            serving: false,
        });
        let reloads = watch::Sender::default();
        let api = web::api::Api::new(gateway.clone(), clock.clone(), host.clone());
        let daemon =
            Self(Arc::new(Shared { clock, host, config, gateway, library, reader, api, wiring, reloads }));
        daemon.configure_car(&mut daemon.wiring());
        Ok(daemon)
    }

    /// Takes up what the last process left, and connects the channels.
    pub fn serve(&self) {
        let mut wiring = self.wiring();
        if !std::mem::replace(&mut wiring.serving, true) {
            self.gateway().add_command(doctor::command(self.clone()));
            self.gateway().add_command(reader::command(self.clone()));
            self.offer_reader_when_missed();
            library::commands(self.library())
                .into_iter()
                .for_each(|command| self.gateway().add_command(command));
            let library = self.library().clone();
            tokio::task::spawn_blocking(move || library.warm_up());
            wiring.car.iter().for_each(tapline_car::Car::stop_if_left_moving);
            wiring.channels.attach(self.gateway());
            self.gateway().recover();
            wiring.channels.listen(&self.0.clock, &self.0.host);
            wiring.configure_listeners(self.api());
        }
    }

    pub fn start(platform: Platform) -> Result<Self, Words> {
        Self::open(platform).inspect(Self::serve)
    }

    /// Reads the config again and restarts only what changed. After an error nothing has changed.
    pub fn reload(&self) -> Result<(), Words> {
        let Shared { clock, host, config, gateway, .. } = &*self.0;
        let mut wiring = self.wiring();
        let settings: Settings = config.load(&**host)?;
        let Parts { model, agent, channels, speech } =
            settings.build(config, clock, gateway.executor(), Some(&wiring))?;
        gateway.executor().configure(settings.tools.clone());
        self.reader().configure(settings.reader.clone());
        gateway.executor().set_policy(settings.policy.clone());
        gateway.configure(Arc::new(agent.with_library(self.library().clone())), settings.gateway.clone());
        gateway.set_speech(speech);
        let other_car = settings.car != wiring.settings.car;
        (wiring.settings, wiring.model) = (Arc::new(settings), model);
        if other_car {
            self.configure_car(&mut wiring);
        }
        wiring.channels.replace(channels, Some(gateway));
        if wiring.serving {
            wiring.channels.attach(gateway);
            wiring.channels.listen(clock, host);
            wiring.configure_listeners(self.api());
        }
        self.0.reloads.send_replace(());
        Ok(())
    }

    /// Ticks after each reload that succeeded.
    pub fn reloads(&self) -> watch::Receiver<()> {
        self.0.reloads.subscribe()
    }

    /// Whether the daemon would take `text` as its config file, so that nothing is half saved.
    pub fn check_config(&self, text: &str) -> Result<Settings, Words> {
        let settings: Settings = self.config().parse(text, &*self.0.host)?;
        self.check_settings(&settings, self.config())?;
        Ok(settings)
    }

    fn check_settings(&self, settings: &Settings, config: &Source) -> Result<(), Words> {
        settings.build(config, self.clock(), self.gateway().executor(), Some(&self.wiring())).map(drop)
    }

    /// The data folder is free again once every handle is dropped too.
    pub async fn shut_down(&self) {
        let parked = self.stop_car();
        self.api().shut_down().await;
        let console = self.wiring().console.take();
        if let Some(console) = console {
            console.shut_down().await;
        }
        let channels = std::mem::take(&mut self.wiring().channels);
        channels.close().await;
        self.gateway().shut_down().await;
        parked.await;
    }

    /// Tasks, owners, pairing, history and live events.
    pub fn gateway(&self) -> &Gateway {
        &self.0.gateway
    }

    /// The phone, for other programs.
    pub fn api(&self) -> &web::api::Api {
        &self.0.api
    }

    /// Saved scripts and routines.
    pub fn library(&self) -> &Arc<Library> {
        &self.0.library
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.wiring().settings.clone()
    }

    pub fn config(&self) -> &Source {
        &self.0.config
    }

    pub fn clock(&self) -> &Clock {
        &self.0.clock
    }

    pub fn host(&self) -> &Arc<dyn Host> {
        &self.0.host
    }

    pub fn channels(&self) -> Vec<ChannelStatus> {
        self.wiring().channels.status()
    }

    /// Whether a pairing code could be sent on any channel.
    pub fn can_pair(&self) -> bool {
        self.wiring().channels.built().iter().any(|built| built.plan.pairs)
    }

    /// The chat with the cloud server, if one is set. Ask again after a reload.
    pub fn cloud_chat(&self) -> Option<CloudChat> {
        self.wiring().channels.cloud_chat()
    }

    /// Asks the phone, but no server; [`doctor`](Daemon::doctor) does that.
    pub async fn status(&self) -> Status {
        let phone = self.gateway().executor().device().await;
        let model = self.wiring().model.as_ref().map(|model| model.name().to_owned());
        Status { channels: self.channels(), model, phone, activity: self.gateway().activity() }
    }

    fn wiring(&self) -> MutexGuard<'_, Wiring> {
        self.0.wiring.lock()
    }
}
