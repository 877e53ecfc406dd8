//! What the simulated phone holds: its apps, their state, and the pages that are open.

use super::{
    app::{App, FIRST_PAGE, Page, Style},
    pin_pad::PinLock,
    state::map_texts,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc};
use tapline_base::{Lang, Secret};
use tapline_screen::Size;

pub const LAUNCHER: &str = "launcher";
pub const SYSTEM: &str = "system";

pub struct World {
    pub tv: bool,
    pub zone: jiff::tz::TimeZone,
    pub apps: Vec<Arc<App>>,
    pub memory: PersistentState,
    pub pin_lock: PinLock,
}

/// All that outlasts the process.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PersistentState {
    pub locale: String,
    /// The values that have been set; the others are still as their app's file has them.
    pub state: BTreeMap<String, Value>,
    /// Every open page of every app. The last is in front.
    pub stack: Vec<PageState>,
    pub keyboard: bool,
    pub selection: Option<(usize, usize)>,
    pub clipboard: String,
    pub locked: bool,
    pub has_pin: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PageState {
    pub app: String,
    pub page: String,
    pub scroll: i32,
    /// The identity of the control that has the input focus.
    pub focus: Option<String>,
}

impl PersistentState {
    /// With every text emptied that holds one of these.
    pub fn without(&self, secrets: &[Secret]) -> Self {
        let kept = |text: &str| {
            let holds_one = secrets.iter().any(|secret| text.contains(secret.expose()));
            if holds_one { String::new() } else { text.to_owned() }
        };
        let state = self.state.iter().map(|(key, value)| (key.clone(), map_texts(value, &kept))).collect();
        Self { state, clipboard: kept(&self.clipboard), ..self.clone() }
    }
}

impl PageState {
    pub fn new(app: &str, page: &str) -> Self {
        Self { app: app.into(), page: page.into(), ..Self::default() }
    }

    pub fn is_page(&self, other: &Self) -> bool {
        self.app == other.app && self.page == other.page
    }
}

impl World {
    pub fn size(&self) -> Size {
        if self.tv { Size { width: 1920, height: 1080 } } else { Size { width: 1080, height: 2400 } }
    }

    pub fn lang(&self) -> Lang {
        Lang::of_locale(&self.memory.locale)
    }

    pub fn app(&self, name: &str) -> Option<&Arc<App>> {
        self.apps.iter().find(|app| app.name == name)
    }

    pub fn page(&self, place: &PageState) -> Option<(&Arc<App>, &Page)> {
        let app = self.app(&place.app)?;
        Some((app, app.pages.get(&place.page)?))
    }

    pub fn installed(&self) -> impl Iterator<Item = &Arc<App>> {
        self.apps.iter().filter(|app| !app.label.is_empty() && self.holds(&app.when, &app.name, None))
    }

    /// The pages that can be seen or gone back to, from the front. A saved one whose app is no
    /// longer there is passed over, and Home lies behind them all.
    pub fn places(&self) -> impl Iterator<Item = PageState> {
        let lock = self.memory.locked.then(|| PageState::new(SYSTEM, "lock"));
        let open = self.memory.stack.iter().rev().filter(|place| self.page(place).is_some()).cloned();
        lock.into_iter().chain(open).chain([PageState::new(LAUNCHER, FIRST_PAGE)])
    }

    pub fn front(&self) -> PageState {
        self.places().next().unwrap_or_default()
    }

    pub fn change_front(&mut self, change: impl FnOnce(&mut PageState)) {
        let front = self.front();
        self.memory.stack.iter_mut().rfind(|place| **place == front).map(change);
    }

    pub fn go(&mut self, app: &str, page: &str) {
        // Android, too, forgets the oldest pages.
        const DEEPEST: usize = 100;
        self.drop_keyboard();
        if self.memory.stack.len() >= DEEPEST {
            self.memory.stack.remove(0);
        }
        self.memory.stack.push(PageState::new(app, page));
    }

    pub fn back(&mut self) {
        self.drop_keyboard();
        let front = self.front();
        if (front.app.as_str(), front.page.as_str()) != (LAUNCHER, FIRST_PAGE) {
            let index = self.memory.stack.iter().rposition(|place| *place == front);
            self.memory.stack.truncate(index.unwrap_or_default());
        }
    }

    /// An app that is open comes back as it was left.
    pub fn bring_up(&mut self, app: &str) {
        self.drop_keyboard();
        self.memory.stack.retain(|place| place.app != SYSTEM);
        self.memory.stack.sort_by_key(|place| place.app == app);
        if self.memory.stack.last().is_none_or(|place| place.app != app) {
            self.go(app, FIRST_PAGE);
        }
    }

    pub fn home(&mut self) {
        self.memory.stack.retain(|place| place.app != LAUNCHER || place.page == FIRST_PAGE);
        self.bring_up(LAUNCHER);
    }

    pub fn front_style(&self) -> Style {
        self.page(&self.front()).map(|(_, page)| page.style).unwrap_or_default()
    }

    pub fn drop_keyboard(&mut self) {
        self.memory.keyboard = false;
        self.memory.selection = None;
    }
}
