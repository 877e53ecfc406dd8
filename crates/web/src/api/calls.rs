//! Looking at the screen, and one step at a time.

use super::{
    Api,
    approvals::CallContext,
    attachment, busy,
    catalog::{APPROVAL, ELEMENT},
    conflict, forbidden,
    reads::Name,
    request::{Args, Wait},
};
use crate::{
    http::{ApiError, Reply, lang_of},
    step::{GatewaySupervisor, stoppable},
};
use axum::{
    Extension, Json,
    extract::Path,
    http::{HeaderMap, StatusCode},
};
use serde_json::{Value, json};
use std::sync::Arc;
use tapline_base::{Lang, Part, Words};
use tapline_gateway::Origin;
use tapline_screen::Screen;
use tapline_steps::{Lease, Step, StepError, StepOutput};

pub type CallOutcome = Result<(StatusCode, Json<Value>), ApiError>;

/// Works beside a task too, and does not wake the phone.
pub async fn screen(Extension(api): Extension<Api>) -> Reply {
    let executor = api.0.gateway.executor();
    let lease = api.private_app_access().and_then(|access| {
        let mut lease = api.lease("a program's look".into(), Arc::new(|_| {})).ok()?;
        lease.restore_private_app_access(access);
        Some(lease)
    });
    // What the owner let a task see is not thereby a program's to see.
    let is_anothers = || lease.is_none() && executor.shows_private_app();
    let before = is_anothers();
    let screen = executor.screen().await.map_err(unreachable)?;
    if before || is_anothers() {
        return Err(busy("a task in a private app"));
    }
    Ok(Json(api.show(screen, true)))
}

pub async fn run(
    Extension(api): Extension<Api>,
    Path(tool): Path<String>,
    wait: Wait,
    headers: HeaderMap,
    mut args: Args,
) -> CallOutcome {
    let info = api.tool(&tool)?;
    let lang = lang_of(&headers);
    let takes_element = info.parameters["properties"].get(ELEMENT).is_some();
    let name = args.0.get(ELEMENT).filter(|_| takes_element).map(Name::parse).transpose()?;
    args.check(&info.parameters)?;
    let token = args.0.shift_remove(APPROVAL);
    let asked = Step { tool, args: args.0 };
    let mut step = asked.clone();
    step.args.extend(name.map(|name| (ELEMENT.to_owned(), name.n.into())));
    api.0.gateway.executor().check(&step)?;
    let holder = format!("a program's {}", step.tool);
    if let Some(token) = token.as_ref().and_then(Value::as_str) {
        return api.run_approved(token, &asked, wait, holder, lang).await;
    }

    let (task, events) = api.0.gateway.audit_without_task(Origin::program());
    let mut lease = api.lease(holder, events.clone())?;
    lease.restore_private_app_access(api.private_app_access().unwrap_or_default());
    let mut shown = None;
    if let Some(name) = name {
        match api.screen_of(name, &mut lease).await {
            Ok(screen) => lease.use_numbers_of(shown.insert(screen)),
            Err(error) => return Err(api.with_screen(error, &mut lease).await),
        }
    }
    match stoppable(&api.0.gateway, lease.run(&step)).await {
        Err(StepError::NeedsApproval(approval)) => {
            let gateway = api.0.gateway.clone();
            let supervisor = GatewaySupervisor { gateway, task, origin: Origin::program(), lang };
            api.seek_approval(asked, *approval, CallContext { shown, events, supervisor }, lease)
        }
        outcome => api.report(&step, outcome, &mut lease, lang).await,
    }
}

impl Api {
    pub(super) async fn report(
        &self,
        step: &Step,
        outcome: Result<StepOutput, StepError>,
        lease: &mut Lease,
        lang: Lang,
    ) -> CallOutcome {
        let done = match outcome {
            Ok(done) => done,
            Err(error) => return Err(self.with_screen(step_error(error), lease).await),
        };
        let wants_picture =
            |screen: &Screen| done.wants_picture || (done.changed.is_some() && screen.lacks_readable_text());
        // The step is done, whether or not the screen can be read after it.
        let (screen, picture) = self.look(lease, wants_picture).await.unzip();
        let picture = match picture.flatten() {
            Some(Err(why)) if done.wants_picture => return Err(conflict("refused", why)),
            picture => picture.and_then(Result::ok).map(Part::Image),
        };
        let anew = done.changed.is_some() || step.tool == "get_screen_info";
        let screen = screen.map(|screen| self.show(screen, anew));
        let found = match screen.as_ref().filter(|_| step.tool == "find_node_info") {
            Some(screen) => with_names(&done.found, &screen["generation"]),
            None => done.found,
        };
        let mut answer = json!({
            "done": true,
            "did": done.doing.get(lang),
            "acted": done.changed.is_some(),
            "changed": done.changed == Some(true),
            "found": found,
        });
        answer["screen"] = screen.into();
        answer["attachments"] = picture.iter().chain(&done.for_owner).filter_map(attachment).collect();
        Ok((StatusCode::OK, Json(answer)))
    }

    async fn with_screen(&self, error: ApiError, lease: &mut Lease) -> ApiError {
        if error.status != StatusCode::CONFLICT {
            return error;
        }
        match self.look(lease, |_| false).await {
            Some((screen, _)) => error.with("screen", self.show(screen, false)),
            None => error,
        }
    }

    /// A step that had no need of the screen, such as reading notifications, does not light it.
    async fn look(
        &self,
        lease: &mut Lease,
        wants_picture: impl FnOnce(&Screen) -> bool,
    ) -> Option<(Arc<Screen>, Option<Result<tapline_base::Image, Words>>)> {
        if lease.has_read_screen() {
            lease.view(wants_picture).await.ok().map(|view| (view.screen, view.picture))
        } else {
            lease.executor().screen().await.ok().map(|screen| (screen, None))
        }
    }
}

fn with_names(found: &str, generation: &Value) -> String {
    let named =
        |line: &str| line.strip_prefix("element ").map_or(line.into(), |rest| format!("{generation}-{rest}"));
    found.lines().map(named).collect::<Vec<_>>().join("\n")
}

pub fn step_error(error: StepError) -> ApiError {
    match error {
        StepError::Unreachable(why) => unreachable(why),
        StepError::NeedsHandover(why) => conflict("needs_person", why),
        StepError::Refused(why) => conflict("refused", why),
        StepError::NeedsApproval(_) | StepError::NotApproved(..) => {
            forbidden("not_approved", error.words().clone())
        }
    }
}

fn unreachable(why: Words) -> ApiError {
    ApiError::new(StatusCode::SERVICE_UNAVAILABLE, why).with("code", "phone_unreachable")
}
