//! What the app's WebView shows: the console, signed in, with the device's own page added.

use crate::{
    AndroidPhone, Bridge, Op, Setup,
    facts::FactsWatcher,
    grants::{self, Grant},
    makers,
    pin::PinSetup,
    self_test::{CheckResult, SelfTest, report},
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;
use tapline_base::{Lang, Words};
use tapline_daemon::Daemon;
use tapline_phone::{AndroidSettings, Phone};
use tapline_web::{
    Console, ConsoleSettings, Extension,
    axum::{
        Json, Router,
        extract::State,
        routing::{get, post},
    },
    http::{ApiError, Body},
};
use tokio::sync::{mpsc, watch};

const CONSOLE: Op = Op::new("console", "main");
const SHARE: Op = Op::new("share", "main");
/// The extension, its page and its topic of news.
const DEVICE: &str = "device";

/// The app has been opened, perhaps on a page such as `/#chat`.
#[derive(Deserialize)]
pub(crate) struct OpenedEvent {
    page: String,
}

#[derive(Clone)]
pub(crate) struct DevicePage {
    pub bridge: Bridge,
    pub facts: FactsWatcher,
    pub phone: Arc<AndroidPhone>,
    pub pin: PinSetup,
    pub self_test: SelfTest,
    pub setup: Setup,
    pub settings: watch::Receiver<AndroidSettings>,
}

impl DevicePage {
    pub fn extension(&self, daemon: &Daemon) -> Extension {
        let routes = Router::new()
            .route("/api/device", get(read_state).post(ask_for_grant))
            .route("/api/device/test", post(async |State(page): State<Self>| page.self_test.start()))
            .route("/api/device/share", post(share_report))
            .route("/api/device/downloads", post(save_download))
            .merge(self.pin.routes(daemon.gateway().executor()));
        Extension { name: DEVICE, routes: routes.with_state(self.clone()) }
    }

    pub async fn serve(&self, daemon: &Daemon, console: &Console, wanted: &mut mpsc::Receiver<OpenedEvent>) {
        let mut changes = self.facts.changes();
        let mut test_progress = self.self_test.progress.subscribe();
        let mut pin_changes = self.pin.problem.subscribe();
        loop {
            tokio::select! {
                Some(OpenedEvent { page }) = wanted.recv() => self.open(daemon, console, &page).await,
                Ok(()) = changes.changed() => console.announce(DEVICE, &()),
                Ok(()) = test_progress.changed() => console.announce(DEVICE, &()),
                Ok(()) = pin_changes.changed() => console.announce(DEVICE, &()),
                else => return,
            }
        }
    }

    async fn open(&self, daemon: &Daemon, console: &Console, page: &str) {
        // If another app holds the port, the setting could not even be changed without a console.
        if console.port().is_err() {
            console.configure(&ConsoleSettings { port: 0, ..daemon.settings().console.clone() });
        }
        let can_work = self.phone.driver().facts_if_usable().await.is_ok();
        let page = page.split_once('#').map_or(if can_work { "" } else { DEVICE }, |(_, name)| name);
        match console.sign_in_link() {
            Ok(link) => self.bridge.tell(CONSOLE, json!({"url": format!("{link}#{page}")})),
            Err(why) => show_problem(&self.bridge, &why, Lang::of_locale(&self.setup.locale), None),
        }
    }

    async fn report(&self) -> String {
        let settings = self.settings.borrow().clone();
        let results = self.self_test.progress.borrow().results.clone();
        report::write(&self.bridge, &self.setup, &settings, &results).await
    }
}

async fn read_state(State(page): State<DevicePage>) -> Result<Json<Value>, ApiError> {
    let granted = grants::granted(&page.bridge).await.map_err(Words::from)?;
    let facts = page.facts.now().await.map_err(Words::from)?;
    let report = page.report().await;
    let maker = makers::find(&page.setup.maker);
    let test = page.self_test.progress.borrow().clone();
    Ok(Json(json!({
        "granted": granted,
        "connected": facts.accessibility,
        "uses_shizuku": page.phone.driver().uses_shizuku(),
        "restores_accessibility": page.settings.borrow().restore_accessibility,
        "autostart": maker.map(|maker| maker.autostart.instructions),
        "pop_ups": maker.and_then(|maker| maker.pop_ups.as_ref()).map(|setting| setting.instructions),
        "sdk": page.setup.sdk,
        "testing": test.running,
        "checks": test.results.iter().map(describe_check).collect::<Vec<_>>(),
        "report": report,
    })))
}

fn describe_check(result: &CheckResult) -> Value {
    let CheckResult { name, status, time, advice } = result;
    json!({"name": [name.en, name.zh], "status": status, "ms": time.as_millis(), "advice": [advice.en, advice.zh]})
}

#[derive(Deserialize)]
struct GrantRequest {
    grant: Grant,
}

async fn ask_for_grant(
    State(page): State<DevicePage>,
    Body(request): Body<GrantRequest>,
) -> Result<(), ApiError> {
    Ok(grants::ask_for(&page.bridge, request.grant, &page.setup).await?)
}

async fn share_report(State(page): State<DevicePage>) -> Result<(), ApiError> {
    let text = page.report().await;
    Ok(page.bridge.ask(SHARE, json!({"text": text})).await.map_err(Words::from)?)
}

#[derive(Deserialize)]
struct TextFile {
    name: String,
    text: String,
}

/// A WebView cannot download a file that the page has made itself.
async fn save_download(
    State(page): State<DevicePage>,
    Body(file): Body<TextFile>,
) -> Result<Json<Value>, ApiError> {
    let saved = page.phone.save_download(&file.name, file.text.into()).await;
    Ok(Json(json!({"path": saved.map_err(|error| error.words())?})))
}

/// With a report, the app offers to share it.
pub(crate) fn show_problem(bridge: &Bridge, why: &Words, lang: Lang, report: Option<&str>) {
    let mut args = json!({"problem": why.get(lang)});
    if let Some(report) = report {
        args["report"] = json!(report);
    }
    bridge.tell(CONSOLE, args);
}
