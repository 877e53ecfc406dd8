//! One step at a time from `/debug.html`, under the same lease and rules as any other. A step runs
//! in a task of its own, so that it keeps the phone between the request that raises a question and
//! the one that answers it.

use crate::{
    Console,
    http::{ApiError, Body, Reply, lang_of},
    step::{GatewaySupervisor, stoppable},
};
use async_trait::async_trait;
use axum::{
    Extension, Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::sync::Arc;
use tapline_base::{Words, words};
use tapline_gateway::{Origin, TaskId};
use tapline_screen::Screen;
use tapline_steps::{Approval, Consent, Lease, Sink, Step, StepError, StepOutput, Supervisor};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

/// What lasts from one request to the next.
#[derive(Default)]
struct PageState {
    /// The screen last shown, and the number of that reading.
    shown: Option<(u32, Arc<Screen>)>,
    waiting: Option<WaitingStep>,
}

/// A step whose question is open.
struct WaitingStep {
    /// What the page names the question by.
    number: u32,
    task: TaskId,
    /// Ends with the page's answer.
    running: AbortOnDropHandle<Value>,
}

type SharedState = Extension<Arc<Mutex<PageState>>>;

/// Asks through the gateway like any caller, and has the page show the question.
struct PageSupervisor {
    gateway: GatewaySupervisor,
    questions: mpsc::Sender<Words>,
}

#[async_trait]
impl Supervisor for PageSupervisor {
    async fn approve(&self, approval: &Approval) -> Consent {
        // A browser may be far from the phone.
        if approval.on_phone_only {
            return Consent::Unanswered;
        }
        // In this order, the question is open before the page can answer it.
        let show = self.questions.send(approval.concern().summary.clone());
        futures_util::future::join(self.gateway.approve(approval), show).await.0
    }

    async fn wait_while_paused(&self) {
        self.gateway.wait_while_paused().await;
    }
}

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/by-hand/look", post(look))
        .route("/api/by-hand/run", post(run))
        .route("/api/by-hand/approve", post(approve))
        .route("/api/by-hand/deny", post(deny))
        .layer(SharedState::default())
}

async fn look(State(console): State<Console>, state: SharedState) -> Reply {
    let mut lease = lease(&console, Arc::new(|_| {}))?;
    let view = view(&mut lease, &state).await;
    view.map(Json).map_err(|error| ApiError::new(StatusCode::SERVICE_UNAVAILABLE, error.words().clone()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RunRequest {
    tool: String,
    #[serde(default)]
    args: Map<String, Value>,
    /// Elements' numbers count only if this is the last reading.
    reading: Option<u32>,
}

async fn run(
    State(console): State<Console>,
    state: SharedState,
    headers: HeaderMap,
    Body(request): Body<RunRequest>,
) -> Reply {
    let step = Step { tool: request.tool, args: request.args };
    let gateway = console.gateway().clone();
    gateway.executor().check(&step)?;
    refuse_while_paused(&console)?;
    withdraw_question(&state).await;

    let (task, events) = gateway.audit_without_task(Origin::debug_page());
    let mut lease = lease(&console, events)?;
    if let Some((reading, screen)) = &state.lock().shown
        && request.reading == Some(*reading)
    {
        lease.use_numbers_of(screen);
    }
    let (questions, mut asked) = mpsc::channel(1);
    let gateway = GatewaySupervisor { gateway, task, origin: Origin::debug_page(), lang: lang_of(&headers) };
    let supervisor = PageSupervisor { gateway, questions };
    let work = run_step(console, state.clone(), lease, step, supervisor);
    let running = AbortOnDropHandle::new(tokio::spawn(work));

    let Some(question) = asked.recv().await else { return outcome_of(running).await };
    let number: u32 = rand::random();
    state.lock().waiting = Some(WaitingStep { number, task, running });
    Ok(Json(json!({"done": false, "said": question, "approval": number})))
}

async fn run_step(
    console: Console,
    state: SharedState,
    mut lease: Lease,
    step: Step,
    supervisor: PageSupervisor,
) -> Value {
    let outcome = stoppable(console.gateway(), lease.run_supervised(&step, &supervisor)).await;
    let mut answer = match outcome {
        Ok(StepOutput { doing, changed, found, for_owner, .. }) => {
            let sent = for_owner.inspect(|part| console.0.chat.show(part)).is_some();
            json!({"done": true, "said": doing, "changed": changed, "found": found, "sent": sent})
        }
        Err(error) => json!({"done": false, "said": explain(&error)}),
    };
    answer["view"] = view(&mut lease, &state).await.unwrap_or_default();
    answer
}

fn explain(error: &StepError) -> Words {
    match error {
        StepError::NotApproved(_, approval) if approval.on_phone_only => words!(
            "This step can be approved only on the phone itself, so give it as a task.",
            "这一步只能在手机上批准，请改为以任务的方式下达。"
        ),
        StepError::NotApproved(..) => words!("Not allowed, so nothing was done.", "未获允许，因此没有执行。"),
        other => other.words().clone(),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AnswerRequest {
    approval: u32,
}

async fn approve(
    State(console): State<Console>,
    state: SharedState,
    Body(request): Body<AnswerRequest>,
) -> Reply {
    refuse_while_paused(&console)?;
    answer(&console, &state, request.approval, Consent::Given).await
}

async fn deny(
    State(console): State<Console>,
    state: SharedState,
    Body(request): Body<AnswerRequest>,
) -> Reply {
    answer(&console, &state, request.approval, Consent::Denied).await
}

async fn answer(console: &Console, state: &SharedState, number: u32, consent: Consent) -> Reply {
    let waiting = state.lock().waiting.take_if(|waiting| waiting.number == number);
    let Some(WaitingStep { task, running, .. }) = waiting else {
        let why = words!("That question has ended. Run the step again.", "该请求已失效，请重新运行这一步。");
        return Err(ApiError::new(StatusCode::CONFLICT, why));
    };
    // If the question has expired or was answered elsewhere, the outcome says what came of it.
    console.gateway().answer_from_debug_page(task, consent);
    outcome_of(running).await
}

async fn outcome_of(running: AbortOnDropHandle<Value>) -> Reply {
    running.await.map(Json).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR.into())
}

/// A new step ends the wait of any other, which then lets go of the phone.
async fn withdraw_question(state: &SharedState) {
    let waiting = state.lock().waiting.take();
    if let Some(WaitingStep { running, .. }) = waiting {
        running.abort();
        running.await.ok();
    }
}

fn refuse_while_paused(console: &Console) -> Result<(), ApiError> {
    if !console.gateway().activity().paused {
        return Ok(());
    }
    let why = words!("Tapline is paused. Send /resume first.", "Tapline 已暂停，请先发送 /resume。");
    Err(ApiError::new(StatusCode::CONFLICT, why))
}

fn lease(console: &Console, events: Sink) -> Result<Lease, ApiError> {
    let mut lease =
        console.gateway().executor().try_lease("the console".into(), events).map_err(|holder| {
            let why = words!(
                "The phone is busy with {holder}. Wait, or stop it.",
                "手机正忙（{holder}），请稍候或先停止它。"
            );
            ApiError::new(StatusCode::CONFLICT, why)
        })?;
    lease.set_owner_writes_steps(true);
    Ok(lease)
}

async fn view(lease: &mut Lease, state: &SharedState) -> Result<Value, StepError> {
    let screen = lease.view(|_| false).await?.screen;
    let reading: u32 = rand::random();
    let view = json!({"text": screen.text(), "reading": reading});
    state.lock().shown = Some((reading, screen));
    Ok(view)
}
