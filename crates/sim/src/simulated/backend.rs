//! The simulated phone as a [`Phone`]: time, events and faults around its world.

use super::{
    Fault, Inner, SimPhone,
    frame::Frame,
    layout::Stage,
    motion::{self, Motion, Transition},
    paint,
    world::{LAUNCHER, SYSTEM, World},
};
use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::MutexGuard;
use std::{sync::Arc, time::Duration};
use tapline_base::{Secret, words};
use tapline_phone::{
    Ability, Action, Adjusted, Adjustment, App, Device, FileEntry, Intent, Key, NodeRef, Notification, Phone,
    PhoneError, Senses, Signal, storage,
};
use tapline_screen::{Picture, Tree};
use tokio::sync::{broadcast, watch};

/// Android refuses screenshots that follow each other more closely.
const SCREENSHOT_INTERVAL: Duration = Duration::from_millis(334);
const ACTIONS_KEPT: usize = 1_000;

#[async_trait]
impl Phone for SimPhone {
    async fn device(&self) -> Result<Device, PhoneError> {
        let world = &self.reach()?.world;
        let (name, abilities) = match world.tv {
            true => ("Simulated TV", &[Ability::Remote, Ability::Screenshot][..]),
            false => (
                "Simulated phone",
                &[
                    Ability::Touch,
                    Ability::Screenshot,
                    Ability::Clipboard,
                    Ability::Files,
                    Ability::Direct,
                    Ability::Notifications,
                    Ability::Sms,
                    Ability::Senses,
                ][..],
            ),
        };
        let (locale, abilities) = (world.memory.locale.clone(), abilities.iter().copied().collect());
        Ok(Device {
            name: name.into(),
            android: "15".into(),
            size: world.size(),
            locale,
            abilities,
            hides_protected_buttons: world.get("system.hides_protected_buttons") == true,
        })
    }

    async fn tree(&self) -> Result<Tree, PhoneError> {
        let (mut inner, now) = (self.reach()?, self.clock.uptime());
        if inner.faults.at(now).any(|fault| matches!(fault, Fault::FailingReads(_))) {
            return Err(PhoneError::Failed(words!("The screen could not be read.", "无法读取屏幕。")));
        }
        let mut frame = inner.frame(now);
        frame.tree.generation = inner.read.tree.generation + 1;
        inner.read = frame;
        Ok(inner.read.tree.clone())
    }

    async fn screenshot(&self) -> Result<Picture, PhoneError> {
        let turn = self.reach()?.screenshot_turn(self.clock.uptime())?;
        if turn > self.clock.uptime() {
            self.clock.sleep_until(turn).await;
        }
        let frame = self.reach()?.frame(self.clock.uptime());
        paint::picture(&frame).map_err(PhoneError::Failed)
    }

    async fn act(&self, action: &Action) -> Result<(), PhoneError> {
        {
            let mut inner = self.reach()?;
            if inner.actions.len() == ACTIONS_KEPT {
                inner.actions.pop_front();
            }
            inner.actions.push_back((self.clock.uptime(), action.clone()));
            if matches!(action, Action::Tap { .. } | Action::Click(_)) && inner.faults.swallow_tap() {
                return Ok(());
            }
        }
        let typing = matches!(action, Action::SetText { .. } | Action::Paste(_));
        let length = if typing { motion::AFTER_TYPING } else { motion::AFTER_TAP };
        self.animate(length, |world, read| world.act(action, read))
    }

    async fn type_secret(&self, field: Option<&NodeRef>, secret: &Secret) -> Result<(), PhoneError> {
        self.reach()?.secrets.extend((!secret.is_empty()).then(|| secret.clone()));
        let typing = Action::SetText { field: field.copied(), text: secret.expose().to_owned() };
        self.animate(motion::AFTER_TYPING, |world, read| world.act(&typing, read))
    }

    async fn apps(&self) -> Result<Vec<App>, PhoneError> {
        let world = &self.reach()?.world;
        Ok(world
            .installed()
            .map(|app| App { label: world.pick(&app.label).into(), package: app.package.clone() })
            .collect())
    }

    async fn handler(&self, intent: &Intent) -> Result<Option<String>, PhoneError> {
        Ok(Some(self.reach()?.world.handler(intent)?.0.package.clone()))
    }

    async fn adjust(&self, adjustment: Adjustment) -> Result<Adjusted, PhoneError> {
        drop(self.reach()?);
        Ok(self.change(|world| world.adjust(adjustment)))
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        (!self.lock().faults.has(Fault::NoEvents)).then(|| self.changes.subscribe())
    }

    fn animates(&self) -> bool {
        let inner = self.lock();
        !inner.instant || inner.faults.at(self.clock.uptime()).any(|fault| fault.length().is_some())
    }

    async fn is_locked(&self) -> Result<bool, PhoneError> {
        Ok(self.reach()?.world.is_behind_pin())
    }

    async fn show_pin_pad(&self) -> Result<(), PhoneError> {
        drop(self.reach()?);
        self.change(World::show_pin_pad);
        Ok(())
    }

    async fn press_pin_key(&self, key: NodeRef) -> Result<(), PhoneError> {
        let read = self.reach()?.read.clone();
        self.change(|world| world.press_pin_key(key, &read))
    }

    async fn wake(&self) -> Result<(), PhoneError> {
        let locked = self.reach()?.world.memory.locked;
        if locked { self.change(World::wake) } else { Ok(()) }
    }

    async fn start_from_home(&self) -> Result<(), PhoneError> {
        let stay_open = self.reach()?.faults.has(Fault::AppsStayOpen);
        self.animate(motion::AFTER_TAP, |world, read| {
            world.act(&Action::Key(Key::Home), read)?;
            world.memory.stack.retain(|place| stay_open || place.app == LAUNCHER);
            Ok(())
        })
    }

    async fn list_files(&self, folder: &str) -> Result<Vec<FileEntry>, PhoneError> {
        self.reach()?.storage.list(folder)
    }

    async fn read_file(&self, path: &str, limit: u64) -> Result<Bytes, PhoneError> {
        self.reach()?.storage.read(path, limit)
    }

    async fn save_download(&self, name: &str, content: Bytes) -> Result<String, PhoneError> {
        let files = &mut self.reach()?.storage;
        let path = storage::free_download_path(name, &files.list(storage::DOWNLOADS)?);
        files.write(&path, content, self.clock.now().as_second())?;
        Ok(path)
    }

    async fn notifications(&self) -> Result<Vec<Notification>, PhoneError> {
        Ok(self.reach()?.world.notifications())
    }

    async fn reply(&self, key: &str, text: &str) -> Result<(), PhoneError> {
        drop(self.reach()?);
        self.change(|world| world.reply(key, text))
    }

    async fn send_sms(&self, number: &str, text: &str) -> Result<(), PhoneError> {
        drop(self.reach()?);
        self.change(|world| world.send_sms(number, text))
    }

    async fn senses(&self, with_sensors: bool) -> Result<Senses, PhoneError> {
        Ok(self.reach()?.world.senses(with_sensors))
    }

    fn signals(&self) -> Option<broadcast::Receiver<Signal>> {
        Some(self.signals.subscribe())
    }
}

impl SimPhone {
    fn reach(&self) -> Result<MutexGuard<'_, Inner>, PhoneError> {
        let inner = self.lock();
        if inner.faults.has(Fault::Unreachable) {
            let why = words!("The simulated phone is disconnected.", "模拟手机已断开连接。");
            return Err(PhoneError::Unreachable(why));
        }
        Ok(inner)
    }

    /// The world changes at once; the screen follows as slowly as a real one.
    fn animate(
        &self,
        usual: Duration,
        change: impl FnOnce(&mut World, &Frame) -> Result<(), PhoneError>,
    ) -> Result<(), PhoneError> {
        let (mut guard, began) = (self.reach()?, self.clock.uptime());
        let inner = &mut *guard;
        let (before, was, memory) = (inner.frame(began), inner.world.front(), inner.world.memory.clone());
        change(&mut inner.world, &inner.read)?;
        inner.world.ensure_focus();
        inner.save()?;
        let (world, front) = (&inner.world, inner.world.front());
        if inner.instant || world.memory == memory || world.frame(Stage::Drawn).tree == before.tree {
            self.changes.send_replace(());
            return Ok(());
        }
        let opened = !memory.stack.iter().any(|place| place.is_page(&front));
        let slow = inner.faults.at(began).find_map(|fault| match fault {
            Fault::SlowAnimations(length) => Some(length),
            _ => None,
        });
        let (transition, length) = match front.app.as_str() {
            LAUNCHER | SYSTEM if front.app != was.app => (Transition::Slide, usual),
            _ if front.app != was.app && (opened || was.app != SYSTEM) => {
                (Transition::Launch, motion::AFTER_LAUNCH)
            }
            _ if !front.is_page(&was) || front.scroll != was.scroll || slow.is_some() => {
                (Transition::Slide, usual)
            }
            _ => (Transition::Redraw, usual),
        };
        let loads_ms = world.page(&front).filter(|_| opened).map_or(0, |(_, page)| page.loads_ms);
        let loading = Duration::from_millis(loads_ms);
        let motion = Motion { began, length: slow.unwrap_or(length), loading, transition, before };
        self.report_after(motion.events());
        inner.motion = Some(motion);
        Ok(())
    }

    pub(super) fn report_after(&self, delays: Vec<Duration>) {
        if delays.is_empty() {
            return;
        }
        let (clock, changes, now) = (self.clock.clone(), self.changes.clone(), self.clock.uptime());
        tokio::spawn(async move {
            for delay in delays {
                clock.sleep_until(now.saturating_add(delay)).await;
                changes.send_replace(());
            }
        });
    }

    pub(super) fn report_while(&self, fault: Fault) {
        let (clock, changes, inner) = (self.clock.clone(), self.changes.clone(), Arc::downgrade(&self.inner));
        tokio::spawn(async move {
            while inner.upgrade().is_some_and(|inner| inner.lock().faults.has(fault)) {
                changes.send_replace(());
                clock.sleep(motion::TICK).await;
            }
        });
    }
}

impl Inner {
    fn frame(&self, now: Duration) -> Frame {
        let loading = self.faults.at(now).any(|fault| matches!(fault, Fault::Spinner(_)));
        let moving = self.motion.as_ref().and_then(|motion| motion.frame(&self.world, now));
        let mut frame =
            moving.unwrap_or_else(|| self.world.frame(if loading { Stage::Loading } else { Stage::Drawn }));
        for fault in self.faults.at(now) {
            match (fault, frame.app_root()) {
                (Fault::MissingTree(_), Some(root)) => *root = None,
                (Fault::EndlessAnimation, Some(Some(root))) => {
                    motion::shift(root, (now.as_millis() / motion::TICK.as_millis() % 7) as i32 * 8);
                }
                _ => {}
            }
        }
        frame
    }

    /// The uptime at which the next screenshot may be taken.
    fn screenshot_turn(&mut self, now: Duration) -> Result<Duration, PhoneError> {
        let failure = self.faults.at(now).find_map(|fault| match (fault, self.last_screenshot) {
            (Fault::NoScreenshots, _) => Some(words!("The screenshot timed out.", "截图超时。")),
            (Fault::ScreenshotInterval(gap), Some(last)) if now <= last + gap => {
                Some(words!("The last screenshot was too recent.", "距上次截图的间隔太短。"))
            }
            _ => None,
        });
        if let Some(why) = failure {
            return Err(PhoneError::Failed(why));
        }
        let earliest = self.last_screenshot.filter(|_| !self.instant).map(|last| last + SCREENSHOT_INTERVAL);
        Ok(*self.last_screenshot.insert(now.max(earliest.unwrap_or_default())))
    }
}
