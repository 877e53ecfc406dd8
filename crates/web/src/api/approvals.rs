//! A risky step's token. It only names the step: the code that can say yes goes to the owner alone.

use super::{
    Api,
    calls::CallOutcome,
    forbidden,
    request::{HourlyLimit, Wait},
};
use crate::{
    http::{ApiError, new_token},
    step::{GatewaySupervisor, stoppable},
};
use axum::{Extension, Json, extract::Path, http::StatusCode};
use serde_json::{Value, json};
use std::{collections::VecDeque, sync::Arc, time::Duration};
use tapline_base::{Lang, words};
use tapline_screen::Screen;
use tapline_steps::{Approval, ApprovedStep, Consent, Lease, PrivateAppAccess, Sink, Step, StepError};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

const USE_WITHIN: Duration = Duration::from_secs(5 * 60);
/// A program has no task whose end could end its access to a private app.
const ACCESS_LASTS: Duration = Duration::from_secs(10 * 60);
/// Or a program could go on asking until the owner gave in.
const REFUSALS_AN_HOUR: usize = 10;
const MAX_PENDING: usize = 16;

#[derive(Default)]
pub struct Approvals {
    pending: VecDeque<PendingApproval>,
    refusals: HourlyLimit,
    /// With the uptime at which it ends.
    private_app_access: Option<(PrivateAppAccess, Duration)>,
}

/// All that the step needs to run later, under another lease.
pub struct CallContext {
    pub shown: Option<Arc<Screen>>,
    pub events: Sink,
    pub supervisor: GatewaySupervisor,
}

/// A step that the owner has allowed, until the program repeats its call.
struct GrantedStep {
    step: ApprovedStep,
    context: CallContext,
    expires: Duration,
}

struct PendingApproval {
    token: String,
    /// As the caller wrote it.
    asked: Step,
    /// The answer while the question is open.
    waiting: Value,
    consent: watch::Receiver<Option<Consent>>,
    granted: Option<GrantedStep>,
    withdrawn: CancellationToken,
}

impl Api {
    /// Asks in the background, and keeps the lease until the answer is in.
    pub(super) fn seek_approval(
        &self,
        asked: Step,
        approval: Approval,
        context: CallContext,
        mut lease: Lease,
    ) -> CallOutcome {
        let lang = context.supervisor.lang;
        let concern = approval.concern();
        let summary = concern.summary.get(lang);
        let why = approval.reason();
        self.reach_owner().map_err(|error| error.with("summary", summary))?;
        let mut approvals = self.0.approvals.lock();
        let too_many = words!(
            "The owner has not agreed to {REFUSALS_AN_HOUR} steps in the last hour, and is not asked again for now.",
            "过去一小时内已有 {REFUSALS_AN_HOUR} 个步骤未获主人同意，暂时不再询问。"
        );
        approvals.refusals.allow(REFUSALS_AN_HOUR, self.0.clock.uptime(), too_many)?;
        let token = new_token().expose().to_owned();
        let message = words!(
            "Nothing was done yet. {why} The owner has been asked. Repeat this same call with \"approval\": \"{token}\".",
            "尚未执行。{why}已询问主人。请加上 \"approval\": \"{token}\" 重复同一调用。";
            why
        );
        let waiting = json!({
            "done": false,
            "approval": token,
            "risk": concern.risk,
            "summary": summary,
            "message": message.get(lang),
        });
        let (answered, consent) = watch::channel(None);
        let withdrawn = CancellationToken::new();
        approvals.pending.truncate(MAX_PENDING - 1);
        approvals.pending.push_front(PendingApproval {
            token: token.clone(),
            asked,
            waiting: waiting.clone(),
            consent,
            granted: None,
            withdrawn: withdrawn.clone(),
        });
        let api = self.clone();
        self.spawn(async move {
            let asking = lease.ask_approval(approval, &context.supervisor);
            let outcome = withdrawn.run_until_cancelled(asking).await;
            drop(lease);
            let consent = match outcome {
                Some(Ok(step)) => {
                    let expires = api.0.clock.uptime() + USE_WITHIN;
                    api.grant(&token, GrantedStep { step, context, expires });
                    Consent::Given
                }
                Some(Err(StepError::NotApproved(consent, _))) => consent,
                Some(Err(_)) | None => Consent::Unanswered,
            };
            if consent != Consent::Given {
                api.0.approvals.lock().refusals.count(api.0.clock.uptime());
            }
            answered.send_replace(Some(consent));
        });
        Ok((StatusCode::ACCEPTED, Json(waiting)))
    }

    pub(super) async fn run_approved(
        &self,
        token: &str,
        asked: &Step,
        wait: Wait,
        holder: String,
        lang: Lang,
    ) -> CallOutcome {
        let (consent, waiting) = self.with_pending(token, |pending| {
            let other = words!(
                "This token is for another tool or other arguments. Repeat the call exactly.",
                "此令牌对应的是其他工具或其他参数，请原样重复那次调用。"
            );
            (pending.asked == *asked)
                .then(|| (pending.consent.clone(), pending.waiting.clone()))
                .ok_or_else(|| forbidden("wrong_approval", other))
        })?;
        match wait.until(&self.0.clock, consent, Option::is_some).await {
            None => return Ok((StatusCode::ACCEPTED, Json(waiting))),
            Some(Consent::Given) => {}
            Some(Consent::Unanswered) => {
                let why = words!("No approval came, so nothing was done.", "没有得到批准，因此没有执行。");
                return Err(forbidden("not_approved", why));
            }
            Some(Consent::Denied | Consent::Corrected) => {
                let why = words!(
                    "The owner said no. Do not try another way.",
                    "主人已拒绝，请不要换其他方式尝试。"
                );
                return Err(forbidden("denied", why));
            }
        }
        // A busy phone does not use the token up.
        let (mut lease, GrantedStep { step, context, .. }) = self.with_pending(token, |pending| {
            pending.granted.take_if(|granted| granted.expires <= self.0.clock.uptime());
            let events = pending.granted.as_ref().ok_or_else(spent)?.context.events.clone();
            let lease = self.lease(holder, events)?;
            Ok((lease, pending.granted.take().ok_or_else(spent)?))
        })?;
        let access = self.private_app_access().unwrap_or_default();
        lease.restore_private_app_access(access.clone());
        if let Some(shown) = &context.shown {
            lease.use_numbers_of(shown);
        }
        let outcome = stoppable(&self.0.gateway, lease.resume(step, &context.supervisor)).await;
        if lease.private_app_access() != access {
            let ends = self.0.clock.uptime() + ACCESS_LASTS;
            self.0.approvals.lock().private_app_access = Some((lease.private_app_access(), ends));
        }
        self.report(asked, outcome, &mut lease, lang).await
    }

    /// To read the private apps that the owner has lately allowed.
    pub(super) fn private_app_access(&self) -> Option<PrivateAppAccess> {
        let (access, ends) = self.0.approvals.lock().private_app_access.clone()?;
        (self.0.clock.uptime() < ends).then_some(access)
    }

    fn grant(&self, token: &str, granted: GrantedStep) {
        if let Some(pending) = self.0.approvals.lock().with_token(token) {
            pending.granted = Some(granted);
        }
    }

    fn with_pending<T>(
        &self,
        token: &str,
        work: impl FnOnce(&mut PendingApproval) -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        work(self.0.approvals.lock().with_token(token).ok_or_else(spent)?)
    }
}

impl Approvals {
    fn with_token(&mut self, token: &str) -> Option<&mut PendingApproval> {
        self.pending.iter_mut().find(|pending| pending.token == token)
    }
}

fn spent() -> ApiError {
    let why = words!(
        "This token is unknown, used or expired. Call without one to ask again.",
        "此令牌无效、已使用或已过期。如需再次询问，请不带令牌调用。"
    );
    forbidden("wrong_approval", why)
}

/// Closes the question, and frees the phone.
pub async fn withdraw(
    Extension(api): Extension<Api>,
    Path(token): Path<String>,
) -> Result<StatusCode, ApiError> {
    let mut pending = {
        let all = &mut api.0.approvals.lock().pending;
        let place = all.iter().position(|pending| pending.token == token);
        place.and_then(|place| all.remove(place)).ok_or(StatusCode::NOT_FOUND)?
    };
    pending.withdrawn.cancel();
    pending.consent.wait_for(Option::is_some).await.ok();
    Ok(StatusCode::NO_CONTENT)
}
