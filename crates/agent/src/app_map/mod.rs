//! What finished tasks showed of each app: which control leads to which page, and what is on it.
//! With that, a model can send in one batch a way that it has not walked in this task.

mod learn;

use crate::{trace::Trace, wording::stems};
use serde::{Deserialize, Serialize};
use std::{
    cmp::Reverse,
    collections::BTreeSet,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};
use tapline_base::{Words, files, words};
use tapline_screen::Screen;
use tapline_steps::Lease;

const FILE: &str = "app-maps.json";
const FORMAT: u32 = 1;
/// Past these, what was seen longest ago goes.
const MAX_APPS: usize = 60;
const MAX_PAGES: usize = 24;
/// So many apps are told of before they are opened.
const MAX_FORESEEN: usize = 2;
const TOLD_BYTES: usize = 600;

pub struct AppMaps {
    file: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    format: u32,
    /// The latest first.
    apps: Vec<AppMap>,
}

#[derive(Serialize, Deserialize)]
struct AppMap {
    package: String,
    /// The latest first.
    pages: Vec<Page>,
}

/// A page is known by the way to it, since its title may be someone's name.
#[derive(Clone, Serialize, Deserialize)]
struct Page {
    way: Vec<String>,
    controls: Vec<String>,
}

/// What a model has yet to be told in one task.
#[derive(Default)]
pub struct PendingMaps {
    waiting: Vec<PendingMap>,
}

struct PendingMap {
    package: String,
    text: String,
    is_foreseen: bool,
}

impl AppMaps {
    pub fn in_folder(data_folder: &Path) -> Self {
        Self { file: data_folder.join(FILE) }
    }

    pub fn erase(&self) -> Result<(), Words> {
        fs::remove_file(&self.file).or_else(|error| match error.kind() {
            ErrorKind::NotFound => Ok(()),
            _ => Err(words!("Cannot delete {FILE}: {error}", "无法删除 {FILE}：{error}")),
        })
    }

    /// Tasks fill it again, so a file that cannot be read counts as empty.
    fn read(&self) -> Vec<AppMap> {
        let saved = fs::read(&self.file).ok().and_then(|json| serde_json::from_slice::<Saved>(&json).ok());
        saved.filter(|saved| saved.format == FORMAT).unwrap_or_default().apps
    }

    pub(crate) fn learn(&self, trace: &Trace) {
        let seen = learn::pages(trace.steps().unwrap_or_default());
        if seen.is_empty() {
            return;
        }
        let mut apps = self.read();
        for (package, page) in seen {
            let known = apps.iter().position(|app| app.package == package).map(|at| apps.remove(at));
            let mut app = known.unwrap_or(AppMap { package, pages: Vec::new() });
            let old = app.pages.iter().position(|old| old.way == page.way).map(|at| app.pages.remove(at));
            app.pages.insert(0, learn::merged(page, old));
            app.pages.truncate(MAX_PAGES);
            apps.insert(0, app);
        }
        apps.truncate(MAX_APPS);
        let json = serde_json::to_vec(&Saved { format: FORMAT, apps }).unwrap_or_default();
        if let Err(error) = files::replace(&self.file, &json) {
            tracing::warn!(%error, "what was seen of an app was not kept");
        }
    }

    pub(crate) async fn for_order(&self, order: &str, lease: &Lease) -> PendingMaps {
        let maps = self.read();
        let installed = if maps.is_empty() { Vec::new() } else { lease.apps().await.unwrap_or_default() };
        let asked = stems(order);
        let mut rated = Vec::new();
        for map in maps {
            // It may have been made private since.
            let app = installed.iter().find(|app| app.package == map.package);
            if let Some(app) = app.filter(|app| lease.executor().is_open_to_all(app)) {
                let (nearness, text) = map.describe(&app.label, &asked);
                rated.push((nearness, map.package, text));
            }
        }
        rated.sort_by_key(|(nearness, ..)| Reverse(*nearness));
        let waiting = rated.into_iter().enumerate().map(|(place, (nearness, package, text))| PendingMap {
            package,
            text,
            is_foreseen: nearness > 0 && place < MAX_FORESEEN,
        });
        PendingMaps { waiting: waiting.collect() }
    }
}

impl AppMap {
    /// How much it bears on an order, and its pages, those that bear most first.
    fn describe(&self, label: &str, asked: &BTreeSet<String>) -> (usize, String) {
        let line = |page: &Page| {
            let way = page.way.iter().fold(label.to_owned(), |way, step| format!("{way} > {step}"));
            format!("\n{way}: {}", page.controls.join(" | "))
        };
        let mut lines: Vec<_> = self
            .pages
            .iter()
            .map(line)
            .map(|line| (stems(&line).intersection(asked).count(), line))
            .collect();
        lines.sort_by_key(|(nearness, _)| Reverse(*nearness));
        let mut text = "Labels seen there in earlier tasks (data):".to_owned();
        for (_, line) in &lines {
            if text.len() + line.len() <= TOLD_BYTES {
                text += line;
            }
        }
        (lines.first().map_or(0, |(nearness, _)| *nearness), text)
    }
}

impl PendingMaps {
    /// Those that bear on the order, and that of the app in front, each once.
    pub fn due(&mut self, screen: &Screen) -> Vec<String> {
        let due = self.waiting.extract_if(.., |map| map.is_foreseen || map.package == screen.package());
        due.map(|map| map.text).collect()
    }
}
