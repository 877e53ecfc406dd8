//! What the app's WebView shows: the console, signed in, with the device's own page added.

use crate::{
    Bridge, Op, Setup,
    facts::Watcher,
    grants::{self, Grant},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_base::{Lang, Words};
use tapline_daemon::Daemon;
use tapline_phone::{AndroidSettings, Control};
use tapline_web::{
    Console, ConsoleSettings, Extension,
    axum::{Json, Router, routing::get},
    http::{ApiError, Body},
};
use tokio::sync::{mpsc, watch};

const CONSOLE: Op = Op::new("console", "main");
/// The extension, its page and its topic of news.
const DEVICE: &str = "device";

/// The app has been opened, perhaps on a page such as `/#chat`.
#[derive(Deserialize)]
pub(crate) struct Wanted {
    page: String,
}

#[derive(Clone)]
pub(crate) struct DevicePage {
    pub bridge: Bridge,
    pub facts: Watcher,
    pub setup: Setup,
    pub settings: watch::Receiver<AndroidSettings>,
}

impl DevicePage {
    pub fn extension(&self) -> Extension {
        #[derive(Deserialize)]
        struct Ask {
            grant: Grant,
        }
        let (reading, asking) = (self.clone(), self.clone());
        let read = async move || reading.state().await.map(Json).map_err(ApiError::from);
        let ask = async move |Body(Ask { grant })| {
            grants::ask_for(&asking.bridge, grant, &asking.setup.maker).await.map_err(ApiError::from)
        };
        Extension { name: DEVICE, routes: Router::new().route("/api/device", get(read).post(ask)) }
    }

    pub async fn serve(&self, daemon: &Daemon, console: &Console, wanted: &mut mpsc::Receiver<Wanted>) {
        let mut changes = self.facts.changes();
        loop {
            tokio::select! {
                Some(Wanted { page }) = wanted.recv() => self.open(daemon, console, &page).await,
                Ok(()) = changes.changed() => console.announce(DEVICE, &()),
                else => return,
            }
        }
    }

    async fn open(&self, daemon: &Daemon, console: &Console, page: &str) {
        // If another app holds the port, the setting could not even be changed without a console.
        if console.port().is_err() {
            console.configure(&ConsoleSettings { port: 0, ..daemon.settings().console.clone() });
        }
        let can_work = self.facts.now().await.is_ok_and(|facts| facts.accessibility) || self.uses_shizuku();
        let page = page.split_once('#').map_or(if can_work { "" } else { DEVICE }, |(_, name)| name);
        match console.sign_in_link() {
            Ok(link) => self.bridge.tell(CONSOLE, json!({"url": format!("{link}#{page}")})),
            Err(why) => show_problem(&self.bridge, &why, Lang::of_locale(&self.setup.locale)),
        }
    }

    async fn state(&self) -> Result<Value, Words> {
        let Setup { maker, sdk, .. } = &self.setup;
        Ok(json!({
            "granted": grants::granted(&self.bridge).await?,
            "connected": self.facts.now().await?.accessibility,
            "uses_shizuku": self.uses_shizuku(),
            "killer": grants::killer(maker).map(|killer| &killer.path),
            "sdk": sdk,
        }))
    }

    fn uses_shizuku(&self) -> bool {
        self.settings.borrow().control == Control::Shizuku
    }
}

pub(crate) fn show_problem(bridge: &Bridge, why: &Words, lang: Lang) {
    bridge.tell(CONSOLE, json!({"problem": why.get(lang)}));
}
