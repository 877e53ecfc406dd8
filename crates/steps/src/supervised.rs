//! The one way to run a step with a person in the loop: run, ask, return to the app, judge again,
//! run. Tasks, the control API and the debug page all come through here.

use crate::{
    Approval, Lease, Step, StepError, StepOutput, find_app,
    lease::{CurrentStep, PlannedActions},
    target::app_name,
};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::time::Duration;
use tapline_base::words;
use tapline_phone::Action;

/// The person who approves risky steps, and who may pause or correct the work.
#[async_trait]
pub trait Supervisor: Send + Sync {
    /// Asks, and returns only with the decision. The lease is held meanwhile, so nothing acts.
    async fn approve(&self, approval: &Approval) -> Consent;

    /// Returns at once unless the work is paused.
    async fn wait_while_paused(&self) {}

    /// How many of their messages about this work have not been read yet.
    fn unread_corrections(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    Given,
    Denied,
    /// They wrote something else, which waits among the corrections.
    Corrected,
    Unanswered,
}

/// A step that the supervisor has allowed. It runs once, through [`Lease::resume`].
#[derive(Debug)]
pub struct ApprovedStep {
    approval: Approval,
    /// The package of the app that was in front at the question.
    app: Option<String>,
    /// The supervisor knew of these when they allowed it.
    earlier_corrections: usize,
}

impl Lease {
    /// Runs a step, asking the supervisor first if it is risky.
    pub async fn run_supervised(
        &mut self,
        step: &Step,
        supervisor: &dyn Supervisor,
    ) -> Result<StepOutput, StepError> {
        self.wait_for_person(supervisor.wait_while_paused()).await;
        match self.run(step).await {
            Err(StepError::NeedsApproval(approval)) => {
                let approved = self.ask_approval(*approval, supervisor).await?;
                self.resume(approved, supervisor).await
            }
            outcome => outcome,
        }
    }

    /// The first half of an approval, for a caller that runs the step in a later request.
    pub async fn ask_approval(
        &mut self,
        approval: Approval,
        supervisor: &dyn Supervisor,
    ) -> Result<ApprovedStep, StepError> {
        let app = self.foreground_app().await;
        let earlier_corrections = supervisor.unread_corrections();
        let consent = self.wait_for_person(supervisor.approve(&approval)).await;
        if consent == Consent::Given {
            return Ok(ApprovedStep { approval, app, earlier_corrections });
        }
        // The work goes on after a correction, from where it was.
        if consent == Consent::Corrected {
            self.wait_for_person(supervisor.wait_while_paused()).await;
            self.return_to_app(app).await;
        }
        Err(StepError::NotApproved(consent, Box::new(approval)))
    }

    /// The second half: the step runs if the supervisor has not changed their mind, and if it
    /// would still do what they allowed.
    pub async fn resume(
        &mut self,
        approved: ApprovedStep,
        supervisor: &dyn Supervisor,
    ) -> Result<StepOutput, StepError> {
        let ApprovedStep { approval, app, earlier_corrections } = approved;
        self.wait_for_person(supervisor.wait_while_paused()).await;
        self.return_to_app(app).await;
        if supervisor.unread_corrections() > earlier_corrections {
            return Err(StepError::NotApproved(Consent::Corrected, Box::new(approval)));
        }
        let risk = approval.concern().risk;
        let output = self.run_approved(approval).await?;
        Ok(StepOutput { approved_risk: Some(risk), ..output })
    }

    /// Waits for something that is up to a person. The time counts towards [`Lease::time_waited`].
    /// A phone that this lease has unlocked is locked meanwhile.
    pub async fn wait_for_person<T>(&mut self, wait: impl Future<Output = T>) -> T {
        let began = self.clock().uptime();
        let result = self.locked_during(wait).await;
        self.waited += self.clock().since(began);
        result
    }

    /// How long people have kept this lease waiting, with answers, pauses or a locked phone.
    pub fn time_waited(&self) -> Duration {
        self.waited
    }

    /// The package of the topmost window that belongs to a launchable app. `None` too if no step
    /// has needed the screen, which a question alone should not turn on.
    pub async fn foreground_app(&mut self) -> Option<String> {
        if !self.has_read_screen() {
            return None;
        }
        let screen = self.screen_if_unlocked().await?;
        let apps = self.apps().await.ok()?;
        let mut packages = screen.tree().windows.iter().rev().map(|window| &window.package);
        packages.find(|package| apps.iter().any(|app| app.package == **package)).cloned()
    }

    /// Undoes the switch to a chat app on this very phone, in which the person may have answered.
    /// It is nobody's choice of step, so it asks nothing. If it fails, the next look shows that.
    pub async fn return_to_app(&mut self, package: Option<String>) {
        self.forget_screen();
        let Some(package) = package else { return };
        if self.executor.policy.lock().is_off_limits(&package) || self.screen_if_unlocked().await.is_none() {
            return;
        }
        if self.foreground_app().await.as_ref() == Some(&package) {
            return;
        }
        let step = Step::new("open_app", json!({"name": package}));
        let began = self.clock().uptime();
        self.current = CurrentStep { step, ..CurrentStep::default() };
        let outcome = self.launch_unjudged(package).await;
        self.record_outcome(&outcome, began);
    }

    async fn launch_unjudged(&mut self, package: String) -> Result<StepOutput, StepError> {
        let name = app_name(&find_app(&self.apps().await?, &package)?.label);
        let doing = words!("return to {name}", "回到{name}"; name);
        let before = self.screen().await?;
        self.act_on(PlannedActions::untargeted(doing, Action::Launch { package }), before).await
    }
}
