//! One step at a time from `/debug.html`, under the same lease and rules as any other.

use crate::{
    Console, chat,
    http::{ApiError, Body, Reply},
    step::stoppable,
};
use axum::{Extension, Json, Router, extract::State, http::StatusCode, routing::post};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::{sync::Arc, time::Duration};
use tapline_base::words;
use tapline_gateway::Origin;
use tapline_screen::Screen;
use tapline_steps::{Approval, Lease, Step, StepError, StepOutput};

const APPROVE_WITHIN: Duration = Duration::from_secs(300);

/// What lasts from one request to the next.
#[derive(Default)]
struct Bench {
    /// The screen last shown, and the number of that reading.
    shown: Option<(u32, Arc<Screen>)>,
    /// The step that waits for the owner: its number, and until when.
    waiting: Option<(u32, Duration, Box<Approval>)>,
}

impl Bench {
    /// A new step, which ends the wait of any other.
    fn begin(&mut self, lease: &mut Lease, reading: Option<u32>) {
        self.shown.take_if(|(last, _)| Some(*last) != reading);
        self.waiting = None;
        self.recall(lease);
    }

    fn recall(&self, lease: &mut Lease) {
        if let Some((_, screen)) = &self.shown {
            lease.use_numbers_of(screen);
        }
    }
}

type Shared = Extension<Arc<Mutex<Bench>>>;

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/by-hand/look", post(look))
        .route("/api/by-hand/run", post(run))
        .route("/api/by-hand/approve", post(approve))
        .layer(Shared::default())
}

fn lease(console: &Console) -> Result<Lease, ApiError> {
    let (_, audit) = console.gateway().audit_alone(Origin::door(chat::NAME));
    console.gateway().executor().try_lease("the console".into(), audit).map_err(|holder| {
        let why = words!(
            "The phone is busy with {holder}. Wait, or stop it.",
            "手机正忙（{holder}），请稍候或先停止它。"
        );
        ApiError::new(StatusCode::CONFLICT, why)
    })
}

async fn view(lease: &mut Lease, bench: &Shared) -> Result<Value, StepError> {
    let (screen, reading) = (lease.view(|_| false).await?.screen, rand::random::<u32>());
    let view = json!({"text": screen.text(), "reading": reading});
    bench.lock().shown = Some((reading, screen));
    Ok(view)
}

async fn look(State(console): State<Console>, bench: Shared) -> Reply {
    let view = view(&mut lease(&console)?, &bench).await;
    view.map(Json).map_err(|halt| ApiError::new(StatusCode::SERVICE_UNAVAILABLE, halt.words().clone()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    tool: String,
    #[serde(default)]
    args: Map<String, Value>,
    /// Elements' numbers count only if this is the last reading.
    reading: Option<u32>,
}

async fn run(State(console): State<Console>, bench: Shared, Body(run): Body<Run>) -> Reply {
    let step = Step { tool: run.tool, args: run.args };
    console.gateway().executor().check(&step)?;
    let mut lease = lease(&console)?;
    bench.lock().begin(&mut lease, run.reading);
    let outcome = stoppable(console.gateway(), lease.run(&step)).await;
    report(&console, &mut lease, &bench, outcome).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Consent {
    approval: u32,
}

async fn approve(State(console): State<Console>, bench: Shared, Body(consent): Body<Consent>) -> Reply {
    let (mut lease, now) = (lease(&console)?, console.clock().uptime());
    let waiting =
        bench.lock().waiting.take_if(|(number, until, _)| *number == consent.approval && now < *until);
    let gone = || words!("That question has ended. Run the step again.", "该请求已失效，请重新运行这一步。");
    let (.., approval) = waiting.ok_or_else(|| ApiError::new(StatusCode::CONFLICT, gone()))?;
    bench.lock().recall(&mut lease);
    let outcome = stoppable(console.gateway(), lease.run_approved(*approval)).await;
    report(&console, &mut lease, &bench, outcome).await
}

async fn report(
    console: &Console,
    lease: &mut Lease,
    bench: &Shared,
    outcome: Result<StepOutput, StepError>,
) -> Reply {
    let mut answer = match outcome {
        Ok(StepOutput { doing, changed, found, for_owner, .. }) => {
            let sent = for_owner.inspect(|part| console.0.chat.show(part)).is_some();
            json!({"done": true, "said": doing, "changed": changed, "found": found, "sent": sent})
        }
        // A browser may be far from the phone.
        Err(StepError::NeedsApproval(approval)) if approval.on_phone_only => {
            let why = words!(
                "This step can be approved only on the phone itself, so give it as a task.",
                "这一步只能在手机上批准，请改为以任务的方式下达。"
            );
            json!({"done": false, "said": why})
        }
        Err(StepError::NeedsApproval(approval)) => {
            let number: u32 = rand::random();
            let question = json!({"done": false, "said": approval.concern().summary, "approval": number});
            bench.lock().waiting = Some((number, console.clock().uptime() + APPROVE_WITHIN, approval));
            return Ok(Json(question));
        }
        Err(halt) => json!({"done": false, "said": halt.words()}),
    };
    answer["view"] = view(lease, bench).await.unwrap_or_default();
    Ok(Json(answer))
}
