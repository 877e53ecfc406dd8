//! Storing the owner's PIN. The Device page can only open the app's own dialog, or have the PIN
//! forgotten: no request carries one.

use crate::{Bridge, Op, local};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tapline_base::{Lang, Secret, Words, words};
use tapline_daemon::Daemon;
use tapline_steps::Executor;
use tapline_web::{
    axum::{Json, Router, extract::State, http::HeaderMap, routing::get},
    http::{ApiError, Body, lang_of},
};
use tokio::sync::watch;

const ASK_FOR_PIN: Op = Op::new("ask_for_pin", "main");
const BUSY_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) struct PinSetup {
    pub bridge: Bridge,
    /// Why the PIN that was entered last is not stored.
    pub problem: watch::Sender<Option<Words>>,
}

#[derive(Deserialize)]
struct PinEntered {
    pin: Secret,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    action: RequestedAction,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum RequestedAction {
    Enter,
    Forget,
}

type RouteState = State<(PinSetup, Arc<Executor>)>;

impl PinSetup {
    pub fn routes<S>(&self, executor: &Arc<Executor>) -> Router<S> {
        let routes = Router::new().route("/api/device/pin", get(read_state).post(carry_out));
        routes.with_state((self.clone(), executor.clone()))
    }

    pub async fn serve(&self, daemon: &Daemon) {
        let mut entered = self.bridge.queue("pin_entered");
        while let Some(PinEntered { pin }) = entered.recv().await {
            self.problem.send_replace(prove_and_store(daemon, &pin).await.err());
        }
    }

    async fn show_dialog(&self, lang: Lang) -> Result<(), Words> {
        let texts = json!({
            "title": words!("Let Tapline unlock this phone", "允许 Tapline 解锁这部手机").get(lang),
            "warning": warning().get(lang),
            "hint": words!("This phone's PIN", "本机的锁屏密码").get(lang),
            "confirm": words!("Test and store", "验证并保存").get(lang),
        });
        if self.bridge.ask(ASK_FOR_PIN, texts).await? {
            return Ok(());
        }
        Err(words!(
            "The PIN is entered only on the phone itself. Open Tapline there, and go to Device.",
            "锁屏密码只能在手机上输入。请在手机上打开 Tapline，进入“设备”页面。"
        ))
    }
}

async fn prove_and_store(daemon: &Daemon, pin: &Secret) -> Result<(), Words> {
    // The screen goes off on the way.
    let _awake = daemon.host().stay_awake();
    let gateway = daemon.gateway();
    let (_, audited) = gateway.audit_without_task(local::origin());
    let lease = gateway.executor().lease("the test of the PIN".into(), audited);
    let mut lease = daemon.clock().timeout(BUSY_LIMIT, lease).await.map_err(|_| {
        words!(
            "A task is using the phone. Try again when it has ended.",
            "有任务正在使用手机，请在它结束后重试。"
        )
    })?;
    lease.prove_and_store_pin(pin).await
}

async fn read_state(State((setup, executor)): RouteState) -> Json<Value> {
    Json(json!({"stored": executor.stored_pin(), "problem": *setup.problem.borrow()}))
}

async fn carry_out(
    State((setup, executor)): RouteState,
    headers: HeaderMap,
    Body(request): Body<Request>,
) -> Result<(), ApiError> {
    match request.action {
        RequestedAction::Enter => setup.show_dialog(lang_of(&headers)).await?,
        RequestedAction::Forget => executor.forget_pin()?,
    }
    setup.problem.send_replace(None);
    Ok(())
}

fn warning() -> Words {
    words!(
        "Tapline will enter this PIN for your orders and for the schedules that you allow, and lock the phone again afterwards.\n\n\
         • Whoever controls an owner's chat account or the console can then use this phone while it is locked.\n\
         • During a task the phone is open to anyone near it. After a crash it stays open until Tapline is back or the screen times out.\n\
         • The PIN stays encrypted on this phone. If it fails once, it is forgotten.\n\n\
         To test it, the phone now locks and unlocks itself. Do not touch it, and keep your face from its camera.",
        "Tapline 会在执行你的指令和你允许的定时任务时输入这个密码，结束后重新锁屏。\n\n\
         • 此后，能控制主人聊天账号或控制台的人，在锁屏时也能使用这部手机。\n\
         • 任务期间手机处于解锁状态，旁人可以操作。如果 Tapline 崩溃，手机会保持解锁，直到它重新启动或屏幕超时。\n\
         • 密码加密保存在本机，失败一次即被删除。\n\n\
         为了验证，手机现在会自动锁屏再解锁。请不要触摸屏幕，并避开人脸识别。"
    )
}
