//! Offers the text reader in the console and when a screen first needs it, and downloads it at the
//! owner's word.

use crate::Daemon;
use serde_json::{Value, json};
use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};
use tapline_base::{Secret, Words, words};
use tapline_gateway::Command;
use tapline_net::Route;
use tapline_ocr::{Progress, Reader, State};
use tapline_web::{
    Console, Extension,
    axum::{self, Json, Router, extract, routing::get},
};

/// The console's news that the reader's state has changed. It carries the reason if a download failed.
const TOPIC: &str = "reader";
/// In per cent. More news would crowd out a page's other news.
const PROGRESS_STEP: u64 = 5;

pub(crate) fn command(daemon: Daemon) -> Command {
    let help =
        words!("download the text reader, for apps such as WeChat", "下载文字识别模型，用于微信等应用");
    Command::new("reader", help, move |gateway, call| {
        let daemon = daemon.clone();
        async move {
            match daemon.reader().state() {
                State::Off | State::Downloading(_) => {
                    return Ok(vec![call.part(&daemon.reader().describe())]);
                }
                State::Missing => {
                    let begun = words!(
                        "Downloading the text reader (31 MB). /reader shows how far it is.",
                        "正在下载文字识别模型（31 MB）。发送 /reader 可查看进度。"
                    );
                    gateway.post(&call.origin, vec![call.part(&begun)]);
                }
                State::Ready => {}
            }
            daemon.download_reader().await?;
            Ok(vec![call.part(&daemon.reader().describe())])
        }
    })
}

pub(crate) fn extension(daemon: &Daemon) -> Extension {
    let routes = Router::new().route("/api/reader", get(state).post(start_download));
    Extension { name: "reader", routes: routes.layer(axum::Extension(daemon.clone())) }
}

async fn state(axum::Extension(daemon): axum::Extension<Daemon>) -> Json<Value> {
    Json(match daemon.reader().state() {
        State::Downloading(progress) => json!({"state": "downloading", "percent": progress.percent()}),
        state => json!({"state": state}),
    })
}

/// The download goes on when the page is left.
async fn start_download(
    extract::State(console): extract::State<Console>,
    axum::Extension(daemon): axum::Extension<Daemon>,
) {
    if daemon.reader().state() == State::Missing {
        console.spawn(async move { drop(daemon.download_reader().await) });
    }
}

impl Daemon {
    pub fn reader(&self) -> &Arc<Reader> {
        &self.0.reader
    }

    /// Fetches the weights that are missing or damaged. The reader's state shows the progress.
    pub async fn download_reader(&self) -> Result<(), Words> {
        let route = Route::new(&self.settings().network, &Secret::default())?;
        let _awake = self.host().stay_awake();
        let announced = AtomicU64::new(u64::MAX);
        let report = |progress: Progress| {
            let step = progress.percent() / PROGRESS_STEP;
            if announced.swap(step, Ordering::Relaxed) != step {
                self.announce_reader(None);
            }
        };
        let outcome = self.reader().download(&route, report).await;
        self.announce_reader(outcome.as_ref().err());
        outcome
    }

    fn announce_reader(&self, fault: Option<&Words>) {
        if let Some(console) = self.console() {
            console.announce(TOPIC, &fault.map(|why| console.with_labels(why, None)));
        }
    }

    /// Once in a run, so that an owner who does not want it is left in peace.
    pub(crate) fn offer_reader_when_missed(&self) {
        let daemon = Arc::downgrade(&self.0);
        self.reader().when_first_missed(move || {
            let Some(daemon) = daemon.upgrade().map(Self) else { return };
            let need = words!(
                "The app on the screen tells Android nothing, so I must read its text from the picture.",
                "屏幕上的应用不提供界面内容，我需要从画面中识别文字。"
            );
            daemon.gateway().tell_owners(&need.then(&daemon.reader().describe()));
        });
    }
}
