//! Chooses between the accessibility service and Shizuku, and keeps the floating button out of the
//! way of both.

use super::{
    gestures,
    service::{self, OwnWindows, Service},
    shizuku::Shizuku,
};
use crate::{
    Bridge, HostError, Op, Setup,
    facts::{Facts, FactsWatcher},
};
use serde_json::json;
use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};
use tapline_base::{Secret, Words, words};
use tapline_phone::{Action, AndroidSettings, AppArea, Control, NodeRef, Phone, PhoneError, ShellPhone};
use tapline_screen::{Picture, Point, Tree};
use tokio::sync::{Mutex, MutexGuard, watch};

const WAKE: Op = Op::new("wake", "act");
const HIDE_BUTTON: Op = Op::new("hide_button", "main");
const RESTORE_BUTTON: Op = Op::new("restore_button", "main");
/// A change to a window takes a few frames to reach the display and the routing of touches.
const WINDOW_UPDATE: Duration = Duration::from_millis(100);
/// The pad may close with the activity that raised it, so that stays for as long as a PIN may take.
const PAD_SHOWN_MS: u32 = 30_000;
const WAKE_SHOWN_MS: u32 = 4000;
const WAKE_LIMIT: Duration = Duration::from_secs(6);

pub(crate) struct Driver {
    pub bridge: Bridge,
    pub facts: FactsWatcher,
    pub settings: watch::Receiver<AndroidSettings>,
    service: Service,
    shell: ShellPhone,
    /// The latest tree came from the service.
    service_answered: AtomicBool,
    app_area: watch::Sender<AppArea>,
    woken: watch::Receiver<()>,
    /// Held by whoever has hidden the floating button.
    button_lock: Mutex<()>,
}

impl Driver {
    pub fn new(bridge: &Bridge, setup: &Setup, settings: watch::Receiver<AndroidSettings>) -> Self {
        Self {
            bridge: bridge.clone(),
            facts: FactsWatcher::new(bridge),
            service: Service::new(bridge, setup.sdk, settings.clone()),
            settings,
            shell: ShellPhone::new(Shizuku(bridge.clone()), bridge.clock().clone()),
            service_answered: AtomicBool::default(),
            app_area: watch::Sender::default(),
            woken: bridge.ticks("woken"),
            button_lock: Mutex::default(),
        }
    }

    pub fn uses_shizuku(&self) -> bool {
        self.settings.borrow().control == Control::Shizuku
    }

    /// Fails if neither the service nor Shizuku is there to drive the phone.
    pub async fn facts_if_usable(&self) -> Result<Facts, HostError> {
        let facts = self.facts.now().await?;
        if facts.accessibility || self.uses_shizuku() { Ok(facts) } else { Err(HostError::ServiceOff) }
    }

    pub fn changes(&self) -> Option<watch::Receiver<()>> {
        self.reads_through_service().then(|| self.service.changes.clone())
    }

    /// Even in Shizuku mode the service reads whenever it is on, because each `uiautomator dump`
    /// unbinds every accessibility service, TalkBack and our Stop button included.
    pub async fn tree(&self, own_windows: OwnWindows) -> Result<Tree, PhoneError> {
        let read = self.service.tree(own_windows).await;
        let needs_shell = self.uses_shizuku() && matches!(read, Err(HostError::ServiceOff));
        self.service_answered.store(!needs_shell, Ordering::Relaxed);
        let tree = if needs_shell { self.shell.tree().await? } else { read? };
        self.app_area.send_replace(AppArea::of(&tree));
        Ok(tree)
    }

    pub fn reads_through_service(&self) -> bool {
        !self.uses_shizuku() || self.service_answered.load(Ordering::Relaxed)
    }

    pub async fn screenshot(&self) -> Result<Picture, PhoneError> {
        let _hidden = self.hide_button(None).await?;
        self.screenshot_with_button().await
    }

    pub async fn screenshot_with_button(&self) -> Result<Picture, PhoneError> {
        let picture = self.capture().await?;
        self.app_area.borrow().refuse_if_black(picture)
    }

    async fn capture(&self) -> Result<Picture, PhoneError> {
        if self.uses_shizuku() {
            return self.shell.screenshot().await;
        }
        match self.service.screenshot().await {
            Err(HostError::Unsupported) => self
                .shell
                .screenshot()
                .await
                .map_err(|error| needs_shizuku(error, screenshots_need_shizuku())),
            taken => Ok(taken?),
        }
    }

    pub async fn act(&self, action: &Action) -> Result<(), PhoneError> {
        let _hidden = match self.touches(action) {
            Some(at) => Some(self.hide_button(Some(at)).await?),
            None => None,
        };
        if self.goes_through_shell(action) {
            return self.shell.act(action).await;
        }
        match (self.service.act(action).await, action) {
            (Ok(true), _) => Ok(()),
            (Ok(false), _) => Err(service::refused(action)),
            (Err(HostError::NoApp), Action::Launch { package }) => Err(PhoneError::not_installed(package)),
            (Err(HostError::NoApp), Action::OpenUrl { url }) => Err(PhoneError::nothing_opens(url)),
            (Err(HostError::NoApp), Action::Start(_)) => Err(PhoneError::no_handler()),
            (Err(HostError::Unsupported), Action::Key(_)) => self.shell.act(action).await.map_err(|error| {
                let why = words!(
                    "On this version of Android that key needs Shizuku. Tap the app's own button instead.",
                    "在此 Android 版本上，该按键需要 Shizuku。请改为点击应用自己的按钮。"
                );
                needs_shizuku(error, why)
            }),
            (Err(error), _) => Err(error.into()),
        }
    }

    pub async fn type_secret(&self, field: Option<&NodeRef>, secret: &Secret) -> Result<(), PhoneError> {
        if !self.reads_through_service() {
            return self.shell.type_secret(field, secret).await;
        }
        match self.service.set_secret(field, secret).await {
            Ok(true) => Ok(()),
            // An exception's message may quote what it was given.
            Ok(false) | Err(HostError::Threw(_)) => Err(PhoneError::secret_refused()),
            Err(error) => Err(error.into()),
        }
    }

    /// A node belongs to whichever back end read it, and typing through the shell takes a dump.
    fn goes_through_shell(&self, action: &Action) -> bool {
        let needs_tree = action.node().is_some() || matches!(action, Action::SetText { .. });
        if needs_tree { !self.reads_through_service() } else { self.uses_shizuku() }
    }

    pub async fn wake(&self) -> Result<(), PhoneError> {
        let facts = self.facts_if_usable().await?;
        if facts.pin {
            return Err(PhoneError::Locked);
        } else if facts.is_open() {
            return Ok(());
        } else if self.uses_shizuku() {
            return self.shell.wake().await;
        }
        let mut woken = self.woken.clone();
        woken.mark_unchanged();
        self.bridge.ask::<()>(WAKE, json!({"longest_ms": WAKE_SHOWN_MS})).await?;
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

    pub async fn show_pin_pad(&self) -> Result<(), PhoneError> {
        let facts = self.facts.now().await?;
        if facts.in_call {
            Err(PhoneError::Failed(super::sharing::in_a_call()))
        } else if self.uses_shizuku() {
            self.shell.show_pin_pad().await
        } else if facts.accessibility {
            Ok(self.bridge.ask(WAKE, json!({"longest_ms": PAD_SHOWN_MS})).await?)
        } else {
            Err(HostError::ServiceOff.into())
        }
    }

    /// Where a finger comes down. The shell has no other way to a node than to touch it.
    fn touches(&self, action: &Action) -> Option<Point> {
        let node = action.node().filter(|_| self.goes_through_shell(action));
        node.map(|node| node.at).or_else(|| gestures::strokes(action).first().map(|stroke| stroke.from))
    }

    /// For a touch at a point, or else for a screenshot.
    async fn hide_button(&self, at: Option<Point>) -> Result<HiddenButton<'_>, HostError> {
        let hidden = HiddenButton { bridge: &self.bridge, _turn: self.button_lock.lock().await };
        match self.bridge.ask(HIDE_BUTTON, json!({"at": at})).await {
            Ok(true) => self.bridge.clock().sleep(WINDOW_UPDATE).await,
            // Without the service there is no button.
            Ok(false) | Err(HostError::ServiceOff) => {}
            Err(error) => return Err(error),
        }
        Ok(hidden)
    }
}

struct HiddenButton<'a> {
    bridge: &'a Bridge,
    _turn: MutexGuard<'a, ()>,
}

impl Drop for HiddenButton<'_> {
    fn drop(&mut self) {
        self.bridge.tell(RESTORE_BUTTON, json!({}));
    }
}

pub(crate) fn screenshots_need_shizuku() -> Words {
    words!("Before Android 11, screenshots need Shizuku.", "Android 11 之前，截图需要 Shizuku。")
}

/// Where Shizuku only fills a gap, its absence must not end the task.
fn needs_shizuku(error: PhoneError, why: Words) -> PhoneError {
    if matches!(error, PhoneError::Unreachable(_)) { PhoneError::Failed(why) } else { error }
}
