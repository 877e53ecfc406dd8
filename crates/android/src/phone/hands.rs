//! Chooses between the accessibility service and Shizuku, and keeps the floating button out of the
//! way of both.

use super::{service, service::Service, shizuku::Shizuku, strokes};
use crate::{Bridge, Fault, Op, Setup, facts::Watcher};
use serde_json::json;
use std::time::Duration;
use tapline_base::words;
use tapline_phone::{Action, AndroidSettings, Control, Phone, PhoneError, ShellPhone};
use tapline_screen::{Picture, Point, Tree};
use tokio::sync::{Mutex, MutexGuard, watch};

const WAKE: Op = Op::new("wake", "act");
const STEP_ASIDE: Op = Op::new("step_aside", "main");
const COME_BACK: Op = Op::new("come_back", "main");
/// A change to a window takes a few frames to reach the display and the routing of touches.
const WINDOW_UPDATE: Duration = Duration::from_millis(100);
const WAKE_LIMIT: Duration = Duration::from_secs(6);

pub(super) struct Hands {
    pub bridge: Bridge,
    pub facts: Watcher,
    pub settings: watch::Receiver<AndroidSettings>,
    service: Service,
    shell: ShellPhone,
    woken: watch::Receiver<()>,
    /// Held by whoever has asked the floating button to step aside.
    aside: Mutex<()>,
}

impl Hands {
    pub fn new(bridge: &Bridge, setup: &Setup, settings: watch::Receiver<AndroidSettings>) -> Self {
        Self {
            bridge: bridge.clone(),
            facts: Watcher::new(bridge),
            service: Service::new(bridge, setup.sdk, settings.clone()),
            settings,
            shell: ShellPhone::new(Shizuku(bridge.clone()), bridge.clock().clone()),
            woken: bridge.ticks("woken"),
            aside: Mutex::default(),
        }
    }

    pub fn uses_shizuku(&self) -> bool {
        self.settings.borrow().control == Control::Shizuku
    }

    pub fn changes(&self) -> Option<watch::Receiver<()>> {
        (!self.uses_shizuku()).then(|| self.service.changes.clone())
    }

    pub async fn tree(&self) -> Result<Tree, PhoneError> {
        if self.uses_shizuku() { self.shell.tree().await } else { Ok(self.service.tree().await?) }
    }

    pub async fn screenshot(&self) -> Result<Picture, PhoneError> {
        let _aside = self.step_aside(None).await?;
        if self.uses_shizuku() {
            return self.shell.screenshot().await;
        }
        match self.service.screenshot().await {
            Err(Fault::Unsupported) => self.shell.screenshot().await.map_err(|error| {
                needs_shizuku(
                    error,
                    words!(
                        "Before Android 11, screenshots need Shizuku.",
                        "Android 11 之前，截图需要 Shizuku。"
                    ),
                )
            }),
            taken => Ok(taken?),
        }
    }

    pub async fn act(&self, action: &Action) -> Result<(), PhoneError> {
        let _aside = match self.touches(action) {
            Some(at) => Some(self.step_aside(Some(at)).await?),
            None => None,
        };
        if self.uses_shizuku() {
            return self.shell.act(action).await;
        }
        match (self.service.act(action).await, action) {
            (Ok(true), _) => Ok(()),
            (Ok(false), _) => Err(service::refused(action)),
            (Err(Fault::NoApp), Action::Launch { package }) => Err(PhoneError::not_installed(package)),
            (Err(Fault::NoApp), Action::OpenUrl { url }) => Err(PhoneError::nothing_opens(url)),
            (Err(Fault::Unsupported), Action::Key(_)) => self.shell.act(action).await.map_err(|error| {
                let why = words!(
                    "On this version of Android that key needs Shizuku. Tap the app's own button instead.",
                    "在此 Android 版本上，该按键需要 Shizuku。请改为点击应用自己的按钮。"
                );
                needs_shizuku(error, why)
            }),
            (Err(fault), _) => Err(fault.into()),
        }
    }

    pub async fn wake(&self) -> Result<(), PhoneError> {
        let facts = self.facts.now().await?;
        if !facts.accessibility && !self.uses_shizuku() {
            return Err(Fault::ServiceOff.into());
        } else if facts.pin {
            return Err(PhoneError::Locked);
        } else if facts.is_open() {
            return Ok(());
        } else if self.uses_shizuku() {
            return self.shell.wake().await;
        }
        let mut woken = self.woken.clone();
        woken.mark_unchanged();
        self.bridge.ask::<()>(WAKE, json!({})).await?;
        self.bridge.clock().timeout(WAKE_LIMIT, woken.changed()).await.ok();
        match self.facts.now().await? {
            facts if facts.pin => Err(PhoneError::Locked),
            facts if facts.is_open() => Ok(()),
            _ => Err(PhoneError::Unreachable(words!(
                "I could not wake the screen or clear its lock. In Tapline's app info, allow it to show on the lock screen and to open windows from the background.",
                "无法点亮屏幕或解除锁屏。请在 Tapline 的应用信息中允许“锁屏显示”和“后台弹出界面”。"
            ))),
        }
    }

    /// Where a finger comes down. The shell has no other way to a node than to touch it.
    fn touches(&self, action: &Action) -> Option<Point> {
        let node = action.node().filter(|_| self.uses_shizuku());
        node.map(|node| node.at).or_else(|| strokes::of(action).first().map(|stroke| stroke.from))
    }

    /// For a touch at a point, or else for a screenshot.
    async fn step_aside(&self, at: Option<Point>) -> Result<Aside<'_>, Fault> {
        let aside = Aside { bridge: &self.bridge, _turn: self.aside.lock().await };
        match self.bridge.ask(STEP_ASIDE, json!({"at": at})).await {
            Ok(true) => self.bridge.clock().sleep(WINDOW_UPDATE).await,
            // Without the service there is no button.
            Ok(false) | Err(Fault::ServiceOff) => {}
            Err(fault) => return Err(fault),
        }
        Ok(aside)
    }
}

struct Aside<'a> {
    bridge: &'a Bridge,
    _turn: MutexGuard<'a, ()>,
}

impl Drop for Aside<'_> {
    fn drop(&mut self) {
        self.bridge.tell(COME_BACK, json!({}));
    }
}

/// Where Shizuku only fills a gap, its absence must not end the task.
fn needs_shizuku(error: PhoneError, why: tapline_base::Words) -> PhoneError {
    if matches!(error, PhoneError::Unreachable(_)) { PhoneError::Failed(why) } else { error }
}
