//! The reader as the daemon holds it: loaded at first use, and gone from memory soon after the last.

use crate::{Download, Engine, Progress, ReaderSettings, WEIGHTS};
use parking_lot::Mutex;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};
use tapline_base::{Clock, Words, words};
use tapline_net::Route;
use tapline_screen::{Label, Picture, Rect};
use tokio::task::AbortHandle;

/// Longer than a model usually thinks. Loading again is quick, but the last picture goes too.
const IDLE_AFTER: Duration = Duration::from_secs(20);
const FOLDER_NAME: &str = "reader";

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Off,
    /// Its weights are not there.
    Missing,
    Downloading(Progress),
    Ready,
}

pub struct Reader {
    clock: Clock,
    data_folder: PathBuf,
    settings: Mutex<ReaderSettings>,
    engine: Arc<Mutex<Option<Engine>>>,
    unloading: Mutex<Option<AbortHandle>>,
    progress: Mutex<Option<Progress>>,
    offer: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

impl Reader {
    pub fn new(settings: ReaderSettings, data_folder: &Path, clock: Clock) -> Self {
        Self {
            clock,
            data_folder: data_folder.to_owned(),
            settings: Mutex::new(settings),
            engine: Arc::default(),
            unloading: Mutex::default(),
            progress: Mutex::default(),
            offer: Mutex::default(),
        }
    }

    pub fn configure(&self, settings: ReaderSettings) {
        *self.settings.lock() = settings;
    }

    /// Where the weights are, or will be.
    pub fn folder(&self) -> PathBuf {
        match self.settings.lock().folder.trim() {
            "" => self.data_folder.join(FOLDER_NAME),
            named => named.into(),
        }
    }

    pub fn state(&self) -> State {
        let folder = self.folder();
        if !self.settings.lock().enabled {
            State::Off
        } else if WEIGHTS.iter().all(|file| file.is_in(&folder)) {
            State::Ready
        } else {
            self.progress.lock().map_or(State::Missing, State::Downloading)
        }
    }

    /// Its state in a sentence, with the way to make it ready.
    pub fn describe(&self) -> Words {
        match self.state() {
            State::Off => words!(
                "The text reader is switched off under [reader] in the settings.",
                "文字识别已在设置的 [reader] 中关闭。"
            ),
            State::Missing if self.settings.lock().folder.trim().is_empty() => words!(
                "The text reader is not downloaded yet. Send /reader, or run `tapline reader`, to fetch it (31 MB).",
                "还没有下载文字识别模型。发送 /reader 或运行 `tapline reader` 即可下载（31 MB）。"
            ),
            State::Missing => {
                let folder = self.folder().display().to_string();
                let [first, second] = WEIGHTS.map(|file| file.name);
                words!(
                    "The text reader needs {first} and {second} in {folder}. Check folder under [reader], or send /reader or run `tapline reader` to fetch them.",
                    "文字识别需要 {folder} 中有 {first} 和 {second}。请检查 [reader] 中的 folder，或者发送 /reader、运行 `tapline reader` 来下载。"
                )
            }
            State::Downloading(progress) => {
                let percent = progress.percent();
                words!("The text reader is downloading: {percent}%.", "正在下载文字识别模型：{percent}%。")
            }
            State::Ready => words!(
                "The text reader is ready, for apps that tell Android nothing.",
                "文字识别已就绪，可用于不提供界面内容的应用。"
            ),
        }
    }

    /// `offer` runs the first time that a screen needs the weights and they are not there.
    pub fn when_first_missed(&self, offer: impl FnOnce() + Send + 'static) {
        *self.offer.lock() = Some(Box::new(offer));
    }

    pub fn note_missed(&self) {
        let offer = self.offer.lock().take();
        offer.into_iter().for_each(|offer| offer());
    }

    /// Fetches the weights that are missing or damaged.
    pub async fn download(&self, route: &Route, report: impl Fn(Progress) + Sync) -> Result<(), Words> {
        let hub_url = self.settings.lock().hub_url.clone();
        let download = Download { hub_url: &hub_url, folder: &self.folder(), route, clock: &self.clock };
        let note = |progress| {
            *self.progress.lock() = Some(progress);
            report(progress);
        };
        if self.state() == State::Missing {
            note(Progress::default());
        }
        let outcome = download.run(&WEIGHTS, note).await;
        *self.progress.lock() = None;
        outcome
    }

    /// See [`Engine::read`].
    pub async fn read(&self, picture: Picture, wanted: Rect) -> Result<Vec<Label>, Words> {
        if self.state() != State::Ready {
            return Err(self.describe());
        }
        let engine = self.engine.clone();
        let folder = self.folder();
        let reading = tokio::task::spawn_blocking(move || {
            let mut engine = engine.lock();
            match &mut *engine {
                Some(loaded) => loaded.read(&picture, wanted),
                None => engine.insert(Engine::load(&folder)?).read(&picture, wanted),
            }
        });
        // Before the wait, since a task that is stopped never comes back here.
        self.unload_when_idle();
        reading.await.map_err(crate::network::failed)?
    }

    pub fn is_loaded(&self) -> bool {
        self.engine.try_lock().is_none_or(|engine| engine.is_some())
    }

    fn unload_when_idle(&self) {
        let idle = self.clock.sleep(IDLE_AFTER);
        let engine = self.engine.clone();
        let unloading = tokio::spawn(async move {
            idle.await;
            tokio::task::spawn_blocking(move || drop(engine.lock().take()));
        });
        if let Some(earlier) = self.unloading.lock().replace(unloading.abort_handle()) {
            earlier.abort();
        }
    }
}
