//! The phone that Tapline itself runs on.

mod direct;
mod driver;
mod files;
mod gestures;
mod own_windows;
mod senses;
mod service;
mod sharing;
mod shizuku;
mod tree;
mod typing;

pub(crate) use driver::{Driver, screenshots_need_shizuku};
pub(crate) use service::OwnWindows;
pub(crate) use shizuku::Shizuku;

use crate::{
    AndroidHost, Bridge, Op, Power, Setup,
    grants::{self, Grant},
};
use async_trait::async_trait;
use bytes::Bytes;
use serde_json::json;
use sharing::PhoneSharing;
use std::{path::Path, sync::Arc};
use tapline_base::{Secret, Words};
use tapline_phone::{
    Ability, Action, Adjusted, Adjustment, AndroidSettings, App, Device, FileEntry, Intent, Key, NodeRef,
    Notification, Phone, PhoneError, Senses, Signal, Visit, VisitHandle,
};
use tapline_screen::{Picture, Tree};
use tokio::sync::{broadcast, watch};

const SIZE: Op = Op::new("size", "system");
const APPS: Op = Op::new("apps", "apps");
const APP_VERSION: Op = Op::new("app_version", "apps");

pub struct AndroidPhone {
    setup: Setup,
    driver: Arc<Driver>,
    sharing: PhoneSharing,
    senses: senses::Senses,
}

impl AndroidPhone {
    pub fn new(
        bridge: &Bridge,
        power: &Power,
        host: &Arc<AndroidHost>,
        setup: &Setup,
        settings: watch::Receiver<AndroidSettings>,
    ) -> Self {
        let driver = Arc::new(Driver::new(bridge, setup, settings));
        let sharing = PhoneSharing::new(driver.clone(), host.clone(), power.clone(), setup.package.clone());
        Self { setup: setup.clone(), driver, sharing, senses: senses::Senses::new(bridge, &setup.package) }
    }

    pub(crate) fn driver(&self) -> &Driver {
        &self.driver
    }

    /// Without the permission, Android shows only our own files, as if there were no others.
    async fn check_files_allowed(&self) -> Result<(), PhoneError> {
        let allowed = grants::granted(&self.driver.bridge).await?.contains(&Grant::Files);
        if allowed { Ok(()) } else { Err(files::not_allowed()) }
    }

    async fn in_storage<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Path) -> Result<T, PhoneError> + Send + 'static,
    ) -> Result<T, PhoneError> {
        let root = self.setup.storage.clone();
        let done = tokio::task::spawn_blocking(move || work(&root)).await;
        done.map_err(|error| PhoneError::Failed(Words::same(error.to_string())))?
    }
}

#[async_trait]
impl Phone for AndroidPhone {
    async fn device(&self) -> Result<Device, PhoneError> {
        let Setup { maker, model, android, sdk, touch, tv, .. } = &self.setup;
        let bridge = &self.driver.bridge;
        let facts = self.driver.facts_if_usable().await?;
        let display = self.driver.settings.borrow().display;
        let screenshots = *sdk >= 30 || grants::granted(bridge).await?.contains(&Grant::Shizuku);
        let abilities = [
            (Ability::Touch, *touch),
            (Ability::Screenshot, screenshots),
            (Ability::Clipboard, facts.accessibility),
            (Ability::Remote, *tv),
            (Ability::Files, true),
            (Ability::Direct, !*tv),
            (Ability::Notifications, !*tv),
            (Ability::Sms, !*tv),
            (Ability::Senses, true),
        ];
        Ok(Device {
            name: format!("{maker} {model}"),
            android: android.clone(),
            size: bridge.ask(SIZE, json!({"display": display})).await?,
            locale: facts.locale,
            abilities: abilities.into_iter().filter_map(|(ability, has)| has.then_some(ability)).collect(),
            hides_protected_buttons: *sdk >= 34 && facts.accessibility,
        })
    }

    async fn tree(&self) -> Result<Tree, PhoneError> {
        let mut tree = self.driver.tree(OwnWindows::Skip).await?;
        own_windows::mark(&mut tree, &self.setup.package);
        Ok(tree)
    }

    async fn screenshot(&self) -> Result<Picture, PhoneError> {
        self.driver.screenshot().await
    }

    async fn live_screenshot(&self) -> Result<Picture, PhoneError> {
        self.driver.screenshot_with_button().await
    }

    async fn act(&self, action: &Action) -> Result<(), PhoneError> {
        // Its owner may lock the phone at any moment, and the agent must never try a PIN.
        let harmless =
            matches!(action, Action::Key(Key::Lock | Key::Power | Key::VolumeUp | Key::VolumeDown));
        if !harmless && self.is_locked().await == Ok(true) {
            return Err(PhoneError::Locked);
        }
        self.sharing.note(action);
        self.driver.act(action).await
    }

    async fn type_secret(&self, field: Option<&NodeRef>, secret: &Secret) -> Result<(), PhoneError> {
        if self.is_locked().await? {
            return Err(PhoneError::Locked);
        }
        self.driver.type_secret(field, secret).await
    }

    async fn apps(&self) -> Result<Vec<App>, PhoneError> {
        let mut apps: Vec<App> = self.driver.bridge.ask(APPS, json!({})).await?;
        apps.retain(|app| app.package != self.setup.package);
        apps.sort_by(|a, b| a.package.cmp(&b.package));
        apps.dedup_by(|a, b| a.package == b.package);
        Ok(apps)
    }

    async fn handler(&self, intent: &Intent) -> Result<Option<String>, PhoneError> {
        self.driver.handler(intent).await
    }

    async fn adjust(&self, adjustment: Adjustment) -> Result<Adjusted, PhoneError> {
        self.driver.adjust(adjustment).await
    }

    async fn app_version(&self, package: &str) -> Option<String> {
        self.driver.bridge.ask(APP_VERSION, json!({"package": package})).await.ok()?
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        self.driver.changes()
    }

    async fn admit(&self, visit: &Visit) -> Result<VisitHandle, PhoneError> {
        self.sharing.admit(visit).await
    }

    async fn is_locked(&self) -> Result<bool, PhoneError> {
        Ok(self.driver.facts.now().await?.pin)
    }

    fn wait_minutes(&self) -> u8 {
        self.driver.settings.borrow().wait_minutes
    }

    async fn show_pin_pad(&self) -> Result<(), PhoneError> {
        self.driver.show_pin_pad().await
    }

    async fn press_pin_key(&self, key: NodeRef) -> Result<(), PhoneError> {
        self.sharing.note_own_touch();
        self.driver.act(&Action::Click(key)).await
    }

    async fn wake(&self) -> Result<(), PhoneError> {
        self.driver.wake().await
    }

    async fn list_files(&self, folder: &str) -> Result<Vec<FileEntry>, PhoneError> {
        self.check_files_allowed().await?;
        let folder = folder.to_owned();
        self.in_storage(move |root| files::list(root, &folder)).await
    }

    async fn read_file(&self, path: &str, limit: u64) -> Result<Bytes, PhoneError> {
        let path = path.to_owned();
        match self.in_storage(move |root| files::read(root, &path, limit)).await {
            Err(error) => self.check_files_allowed().await.and(Err(error)),
            read => read,
        }
    }

    async fn save_download(&self, name: &str, content: Bytes) -> Result<String, PhoneError> {
        let name = name.to_owned();
        self.in_storage(move |root| files::save(root, &name, &content)).await
    }

    async fn notifications(&self) -> Result<Vec<Notification>, PhoneError> {
        self.senses.notifications().await
    }

    async fn reply(&self, key: &str, text: &str) -> Result<(), PhoneError> {
        self.senses.reply(key, text).await
    }

    async fn send_sms(&self, number: &str, text: &str) -> Result<(), PhoneError> {
        self.senses.send_sms(number, text).await
    }

    async fn senses(&self, with_sensors: bool) -> Result<Senses, PhoneError> {
        self.senses.read(with_sensors).await
    }

    fn signals(&self) -> Option<broadcast::Receiver<Signal>> {
        Some(self.senses.signals.subscribe())
    }
}
