//! Set-up by QR code. The daemon does the waiting, since on a phone the page is out of sight
//! while its owner is in the chat app.

use crate::{
    Console,
    http::{ApiError, Body, Reply},
    qr::Qr,
};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{get, post},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;
use tapline_base::{Words, words};
use tapline_channels::{ChannelSettings, Scan, ScanStep, Scanned};
use tapline_config::Changes;
use tokio::sync::{mpsc, watch};

const TIME_LIMIT: Duration = Duration::from_secs(600);

/// The one code that is open. Dropping it ends the wait.
pub(crate) struct OpenScan {
    stage: watch::Receiver<Stage>,
    digits: mpsc::Sender<String>,
}

#[derive(Clone, Serialize)]
#[serde(tag = "stage", rename_all = "snake_case")]
enum Stage {
    Waiting,
    Digits {
        wrong: bool,
    },
    /// `owned` if the vendor said who scanned.
    Done {
        owned: bool,
    },
    Failed {
        why: Words,
    },
}

#[derive(Deserialize)]
struct Typed {
    digits: String,
}

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/settings/{section}/scan", post(start))
        .route("/api/scan", get(stage).post(type_digits).delete(cancel))
}

/// Takes the section as a form holds it, for its addresses and proxy, and saves it once scanned.
async fn start(
    State(console): State<Console>,
    Path(section): Path<String>,
    Body(changes): Body<Changes>,
) -> Reply {
    let settings = console.draft_settings(changes.clone()).await?;
    let (Ok(channels), Ok(network)) = (
        serde_json::from_value::<ChannelSettings>(json!({&section: settings[&section]})),
        serde_json::from_value(settings["network"].clone()),
    ) else {
        return Err(StatusCode::NOT_FOUND.into());
    };
    let scan = channels.scan(&section, &network, console.clock().clone()).await;
    let scan = scan.map_err(ApiError::of(StatusCode::BAD_GATEWAY))?;
    let shown = json!({"url": scan.url(), "qr": Qr::of(scan.url())});
    let (stage_sender, stage) = watch::channel(Stage::Waiting);
    let (digits, typed) = mpsc::channel(1);
    *console.0.scan.lock() = Some(OpenScan { stage, digits });
    let worker = ScanWorker { console: console.clone(), section, stage_sender };
    console.spawn(async move { worker.run(scan, typed, changes).await });
    Ok(Json(shown))
}

async fn stage(State(console): State<Console>) -> Reply {
    let stage = console.0.scan.lock().as_ref().map(|open| open.stage.borrow().clone());
    Ok(Json(json!(stage.unwrap_or_else(|| Stage::Failed { why: code_expired() }))))
}

async fn type_digits(State(console): State<Console>, Body(typed): Body<Typed>) -> Reply {
    let taken = console.0.scan.lock().as_ref().is_some_and(|open| open.digits.try_send(typed.digits).is_ok());
    if taken { Ok(Json(Value::Null)) } else { Err(ApiError::new(StatusCode::CONFLICT, code_expired())) }
}

async fn cancel(State(console): State<Console>) {
    console.0.scan.lock().take();
}

fn code_expired() -> Words {
    words!("This QR code is no longer in use. Get a new one.", "这个二维码已失效，请重新获取。")
}

struct ScanWorker {
    console: Console,
    section: String,
    stage_sender: watch::Sender<Stage>,
}

impl ScanWorker {
    async fn run(&self, scan: Box<dyn Scan>, typed: mpsc::Receiver<String>, changes: Changes) {
        let _awake = self.console.host().stay_awake();
        let scanned = tokio::select! {
            () = self.stage_sender.closed() => return,
            scanned = self.console.clock().timeout(TIME_LIMIT, self.wait(scan, typed)) => scanned,
        };
        let saved = async { self.save(scanned.map_err(|_| code_expired())??, changes).await };
        self.set_stage(saved.await.unwrap_or_else(|why| Stage::Failed { why }));
    }

    async fn wait(
        &self,
        mut scan: Box<dyn Scan>,
        mut typed: mpsc::Receiver<String>,
    ) -> Result<Scanned, Words> {
        let mut digits = None;
        let mut wrong = false;
        loop {
            match scan.poll(digits.take().as_deref()).await? {
                ScanStep::Waiting => {}
                ScanStep::NeedsDigits => {
                    self.set_stage(Stage::Digits { wrong });
                    digits = Some(typed.recv().await.ok_or_else(code_expired)?);
                    wrong = true;
                    self.set_stage(Stage::Waiting);
                }
                ScanStep::Done(scanned) => return Ok(scanned),
            }
        }
    }

    async fn save(&self, scanned: Scanned, mut changes: Changes) -> Result<Stage, Words> {
        changes.entry(self.section.clone()).or_default().extend(scanned.settings);
        self.console.save_settings(changes).await.map_err(|error| error.why)?;
        if let Some(owner) = &scanned.owner {
            self.console.gateway().add_owner(&self.section, owner, "")?;
        }
        Ok(Stage::Done { owned: scanned.owner.is_some() })
    }

    fn set_stage(&self, stage: Stage) {
        self.stage_sender.send_replace(stage);
        self.console.announce("scan", &());
    }
}
