//! Starts and stops the daemon, and all that runs beside it on a phone.

use crate::{
    AndroidHost, AndroidPhone, Bridge, Op, Power, Setup,
    device_page::{self, DevicePage},
    downtime, exits,
    facts::FactsWatcher,
    local::{self, LocalChat},
    logcat,
    pin::PinSetup,
    self_test::{SelfTest, report},
    status,
    voice::Assistant,
};
use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::json;
use std::{io, sync::Arc, thread, time::Duration};
use tapline_base::{Clock, Host, Lang, Notice, Words, words};
use tapline_channels::Channel;
use tapline_config::Source;
use tapline_daemon::{Daemon, Platform};
use tapline_gateway::Access;
use tapline_phone::AndroidSettings;
use tapline_storage::DataFolder;
use tapline_web::Console;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

const QUIT: Op = Op::new("quit", "system");
/// Long enough for the app, if it is what started us, to ask for the console.
const EXPLAIN_FOR: Duration = Duration::from_secs(3);

pub struct Core {
    bridge: Bridge,
    phone: Arc<AndroidPhone>,
    requests: Mutex<mpsc::Receiver<Vec<u8>>>,
    stopping: CancellationToken,
    thread: Mutex<Option<thread::JoinHandle<()>>>,
}

/// All that exists before the daemon does. Events are kept from the moment that it is made.
struct Components {
    setup: Setup,
    bridge: Bridge,
    power: Power,
    host: Arc<AndroidHost>,
    phone: Arc<AndroidPhone>,
    settings: watch::Sender<AndroidSettings>,
    local: Arc<LocalChat>,
    assistant: Assistant,
}

impl Core {
    /// Returns at once. What fails later is shown in the app and in a notification.
    pub fn start(setup: Setup) -> io::Result<Self> {
        logcat::start();
        exits::record_panics(&setup.failure_file);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let power = Power::new(Clock::system());
        let (bridge, requests) = Bridge::new(Clock::new(power.clone()));
        runtime.spawn(power.serve(&bridge));
        let host = Arc::new(AndroidHost::new(&bridge, &power, &setup));
        let settings = watch::Sender::default();
        let phone = Arc::new(AndroidPhone::new(&bridge, &power, &host, &setup, settings.subscribe()));
        let local = Arc::new(LocalChat::new(&bridge, &host));
        let console_wanted = bridge.queue("console_wanted");
        let components = Components {
            setup,
            bridge: bridge.clone(),
            power,
            host,
            phone: phone.clone(),
            settings,
            local,
            assistant: Assistant::new(&bridge),
        };
        let stopping = CancellationToken::new();
        let running = runtime.spawn(components.run(console_wanted, stopping.clone()));
        let ended = bridge.clone();
        let thread = thread::Builder::new().name("tapline-core".into()).spawn(move || {
            // After a panic the host starts another core, with its next alarm.
            if runtime.block_on(running).is_err() {
                ended.tell(QUIT, json!({}));
            }
            drop(runtime);
            Power::release_locks(&ended);
        })?;
        Ok(Self { bridge, phone, requests: Mutex::new(requests), stopping, thread: Mutex::new(Some(thread)) })
    }

    /// Blocks until the data folder is free.
    pub fn stop(&self) {
        self.stopping.cancel();
        if let Some(thread) = self.thread.lock().take() {
            thread.join().ok();
        }
        self.bridge.close();
    }

    pub fn push(&self, frame: Bytes) {
        self.bridge.push(frame);
    }

    /// Blocks until there is a request for the host. `None` once stopped.
    pub fn poll(&self) -> Option<Vec<u8>> {
        self.requests.lock().blocking_recv()
    }

    pub fn phone(&self) -> &AndroidPhone {
        &self.phone
    }
}

impl Components {
    async fn run(self, mut wanted: mpsc::Receiver<device_page::OpenedEvent>, stopping: CancellationToken) {
        let starting = self.power.keep_cpu_on();
        let page = DevicePage {
            bridge: self.bridge.clone(),
            facts: FactsWatcher::new(&self.bridge),
            phone: self.phone.clone(),
            pin: PinSetup { bridge: self.bridge.clone(), problem: watch::Sender::default() },
            self_test: SelfTest::default(),
            setup: self.setup.clone(),
            settings: self.settings.subscribe(),
        };
        let (daemon, console) = match self.open(&page) {
            Ok(opened) => opened,
            Err(why) => return self.report_failed_start(&why, wanted).await,
        };
        self.settings.send_replace(daemon.settings().android.clone());
        let gateway = daemon.gateway();
        let inbox = gateway.attach(local::NAME, self.local.clone(), Access::Notifications);
        daemon.serve();
        drop(starting);
        let (bridge, host) = (&self.bridge, &*self.host);
        let beside = async {
            tokio::join!(
                self.follow_settings(&daemon),
                self.local.listen(inbox),
                status::show(bridge, host, gateway, self.settings.subscribe(), self.setup.touch),
                status::alert(bridge, host, self.settings.subscribe()),
                downtime::watch(gateway.folder().clone(), bridge.clock().clone(), |news| gateway
                    .tell_owners(news)),
                page.serve(&daemon, &console, &mut wanted),
                page.pin.serve(&daemon),
                self.assistant.serve(&daemon),
                page.self_test.serve(bridge, &daemon, &self.phone, &self.setup),
                self.restore_accessibility(),
            )
        };
        stopping.run_until_cancelled(beside).await;
        daemon.shut_down().await;
    }

    fn open(&self, page: &DevicePage) -> Result<(Daemon, Console), Words> {
        let daemon = Daemon::open(Platform {
            phone: self.phone.clone(),
            clock: self.bridge.clock().clone(),
            host: self.host.clone(),
            folder: DataFolder::open(&self.setup.data)?,
            config: Source::new(self.setup.data.join("channels.toml"), []),
        })?;
        daemon.set_audio(self.assistant.audio.clone());
        let console = daemon.add_console(vec![page.extension(&daemon)])?;
        Ok((daemon, console))
    }

    async fn restore_accessibility(&self) {
        let settings = self.settings.borrow().clone();
        if let Err(error) = exits::restore_accessibility(&self.bridge, &settings).await {
            tracing::warn!(?error, "accessibility could not be switched back on");
        }
    }

    async fn follow_settings(&self, daemon: &Daemon) {
        let mut reloads = daemon.reloads();
        let mut known_channels = daemon.channels().len();
        let mut _awake = None;
        loop {
            let settings = daemon.settings().android.clone();
            _awake = settings.stay_awake.then(|| self.power.keep_cpu_on());
            self.settings.send_replace(settings);
            // Once tasks can come from afar, Stop and the alerts must be visible.
            let channels = daemon.channels().len();
            if channels > known_channels {
                self.host.ask_to_notify();
            }
            known_channels = channels;
            if reloads.changed().await.is_err() {
                return;
            }
        }
    }

    /// The cause may pass, as with a busy Keystore, so the host is left to start afresh.
    async fn report_failed_start(&self, why: &Words, mut wanted: mpsc::Receiver<device_page::OpenedEvent>) {
        tracing::error!("{why}");
        let failure = format!("failed start: {}", report::without_private_text(&why.en));
        exits::record_failure(&self.setup.failure_file, &failure);
        let lang = Lang::of_locale(&self.setup.locale);
        let title = words!("Tapline could not start", "Tapline 无法启动").get(lang).to_owned();
        let text = why.get(lang).to_owned();
        self.host.notify(&Notice { tag: "start".into(), title, text, page: "/".into(), ..Notice::default() });
        if let Ok(Some(_)) = self.bridge.clock().timeout(EXPLAIN_FOR, wanted.recv()).await {
            let report = report::write(&self.bridge, &self.setup, &AndroidSettings::default(), &[]).await;
            device_page::show_problem(&self.bridge, why, lang, Some(&report));
        }
        self.bridge.tell(QUIT, json!({}));
    }
}
