//! A phone made of data. This file is what tests and the command line hold; `backend` is its [`Phone`].
//!
//! [`Phone`]: tapline_phone::Phone

mod app;
mod backend;
mod direct;
mod faults;
mod frame;
mod input;
mod layout;
mod motion;
mod paint;
mod pin_pad;
mod puzzle;
mod senses;
mod state;
mod storage;
mod widgets;
mod world;

pub use faults::Fault;
pub use pin_pad::{PinPad, PinTries};

use crate::saved;
use app::App;
use bytes::Bytes;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};
use tapline_base::{Clock, Secret, Words};
use tapline_phone::{Action, PhoneError, Signal};
use tokio::sync::{broadcast, watch};
use world::{PersistentState, SYSTEM, World};

macro_rules! apps {
    ($($name:literal),+) => { &[$(include_str!(concat!("../../apps/", $name, ".toml"))),+] };
}

const PHONE_APPS: &[&str] = apps![
    "system", "launcher", "settings", "clock", "contacts", "messages", "notes", "shop", "store", "browser",
    "mail", "game", "weather", "takeaway", "wechat", "market", "calendar", "maps", "music"
];
const TV_APPS: &[&str] = apps!["system", "tv-launcher", "tv-videos", "settings"];
const SIGNAL_BACKLOG: usize = 256;

/// Clones are the same phone.
#[derive(Clone)]
pub struct SimPhone {
    clock: Clock,
    inner: Arc<Mutex<Inner>>,
    changes: watch::Sender<()>,
    signals: broadcast::Sender<Signal>,
}

struct Inner {
    world: World,
    storage: storage::Storage,
    /// Where the memory is kept, and what was last kept there.
    file: Option<(PathBuf, PersistentState)>,
    instant: bool,
    faults: faults::Faults,
    motion: Option<motion::Motion>,
    /// The frame whose tree was handed out last.
    read: frame::Frame,
    last_screenshot: Option<Duration>,
    actions: VecDeque<(Duration, Action)>,
    /// Its apps hold them, but its file does not.
    secrets: Vec<Secret>,
}

impl SimPhone {
    /// A phone at Home, in English, that lives in memory.
    pub fn new(clock: Clock) -> Self {
        Self::with_apps(clock, PHONE_APPS, false)
    }

    /// A television: no touch screen, and a remote control.
    pub fn tv(clock: Clock) -> Self {
        Self::with_apps(clock, TV_APPS, true)
    }

    /// A phone that keeps its state, its screen and its files in `data_dir`.
    pub fn open(clock: Clock, data_dir: &Path) -> Result<Self, Words> {
        let (phone, path) = (Self::new(clock), data_dir.join("sim.json"));
        let mut inner = phone.lock();
        if let Some(memory) = saved::load(&path)? {
            inner.world.memory = memory;
        }
        inner.file = Some((path, inner.world.memory.clone()));
        inner.storage.path = Some(data_dir.join("sim-files.json"));
        drop(inner);
        Ok(phone)
    }

    fn with_apps(clock: Clock, sources: &[&str], tv: bool) -> Self {
        // A test shows that every built-in app parses.
        let apps = sources.iter().flat_map(|source| App::parse(source)).map(Arc::new).collect();
        let mut world = World {
            tv,
            zone: clock.zone(),
            apps,
            pin_lock: pin_pad::PinLock::default(),
            memory: PersistentState { locale: "en-US".into(), ..PersistentState::default() },
        };
        world.home();
        world.ensure_focus();
        let inner = Inner {
            world,
            storage: storage::Storage::default(),
            file: None,
            instant: false,
            faults: faults::Faults::default(),
            motion: None,
            read: frame::Frame::default(),
            last_screenshot: None,
            actions: VecDeque::new(),
            secrets: Vec::new(),
        };
        Self {
            clock,
            inner: Arc::new(Mutex::new(inner)),
            changes: watch::Sender::new(()),
            signals: broadcast::Sender::new(SIGNAL_BACKLOG),
        }
    }

    /// The same phone with no animation and so no waiting, for tests in real time.
    #[must_use]
    pub fn instant(self) -> Self {
        self.lock().instant = true;
        self
    }

    /// An app's state, such as `settings.wifi` or `notes.notes`. Null if there is no such key.
    pub fn get(&self, key: &str) -> Value {
        self.lock().world.get(key)
    }

    /// The screen follows at once, so this also shifts or reorders a list from outside.
    pub fn set(&self, key: &str, value: impl Into<Value>) {
        self.change(|world| drop(world.memory.state.insert(key.into(), value.into())));
    }

    /// Such as `zh-CN`.
    pub fn set_locale(&self, locale: &str) {
        self.change(|world| world.memory.locale = locale.into());
    }

    /// Adds an app, given as TOML, or replaces the one of the same name.
    pub fn install(&self, source: &str) -> Result<(), Words> {
        let app = App::parse(source)?;
        self.change(|world| {
            world.apps.retain(|other| other.name != app.name);
            world.apps.push(Arc::new(app));
        });
        Ok(())
    }

    /// Moves an app's icon to the first place, and so the others along.
    pub fn move_icon_first(&self, app: &str) {
        self.change(|world| world.apps.sort_by_key(|other| other.name != app));
    }

    /// The page in front, such as `settings.display`.
    pub fn page(&self) -> String {
        let front = self.lock().world.front();
        format!("{}.{}", front.app, front.page)
    }

    /// Puts a page in front, as a pop-up or a person would: `system.popup`, `shop.cart`. False if
    /// there is no such page.
    pub fn show(&self, page: &str) -> bool {
        let (app, page) = page.split_once('.').unwrap_or((page, app::FIRST_PAGE));
        self.change(|world| {
            world.page(&world::PageState::new(app, page)).is_some().then(|| world.go(app, page)).is_some()
        })
    }

    /// What a person holding the phone does. It takes no time, meets no fault, and is not among
    /// the [`actions`](Self::actions).
    pub fn by_hand(&self, action: &Action) -> Result<(), PhoneError> {
        let read = self.lock().read.clone();
        self.change(|world| world.act(action, &read))
    }

    /// The last 1,000 actions received, oldest first, without the returns to Home before a task.
    pub fn actions(&self) -> Vec<Action> {
        self.timed_actions().into_iter().map(|(_, action)| action).collect()
    }

    /// The same, each with the clock's uptime.
    pub fn timed_actions(&self) -> Vec<(Duration, Action)> {
        self.lock().actions.iter().cloned().collect()
    }

    /// The uptime of the last change that the latest action made, or will make, to the screen.
    pub fn drawn_at(&self) -> Option<Duration> {
        self.lock().motion.as_ref().map(|motion| motion.began + motion.length + motion.loading)
    }

    pub fn clipboard(&self) -> String {
        self.lock().world.memory.clipboard.clone()
    }

    /// Puts a file into shared storage, such as `DCIM/cat.jpg`.
    pub fn put_file(&self, path: &str, content: impl Into<Bytes>) -> Result<(), PhoneError> {
        self.lock().storage.write(path, content.into(), self.clock.now().as_second())
    }

    pub fn inject_fault(&self, fault: Fault) {
        self.lock().faults.add(fault, self.clock.uptime());
        self.change(|world| match fault {
            Fault::ProtectedDialog => world.go(SYSTEM, "protected"),
            Fault::SwipeLock | Fault::PinLock => {
                world.drop_keyboard();
                (world.memory.locked, world.memory.has_pin) = (true, fault == Fault::PinLock);
            }
            _ => {}
        });
        match fault {
            Fault::EndlessAnimation | Fault::EndlessEvents => self.report_while(fault),
            _ => self.report_after(fault.length().into_iter().collect()),
        }
    }

    /// Ends every fault but a lock or a dialog that is already up.
    pub fn behave(&self) {
        self.lock().faults = faults::Faults::default();
        self.change(|world| world.memory.has_pin &= world.memory.locked);
    }

    /// The owner enters the PIN.
    pub fn unlock(&self) {
        self.change(|world| (world.memory.locked, world.pin_lock.entered) = (false, None));
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock()
    }

    /// A change from outside, which shows at once.
    fn change<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let mut inner = self.lock();
        let result = change(&mut inner.world);
        inner.world.ensure_focus();
        if let Err(error) = inner.save() {
            tracing::warn!(%error, "the simulated phone's state was not saved");
        }
        self.changes.send_replace(());
        result
    }
}

impl Inner {
    fn save(&mut self) -> Result<(), PhoneError> {
        if let Some((path, kept)) = self.file.as_mut().filter(|(_, kept)| *kept != self.world.memory) {
            saved::store(path, &self.world.memory.without(&self.secrets)).map_err(PhoneError::Failed)?;
            kept.clone_from(&self.world.memory);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_app_parses() {
        for source in PHONE_APPS.iter().chain(TV_APPS) {
            App::parse(source).unwrap();
        }
    }
}
