//! A step that waits for the owner, and the check that it is still the same when it runs.

use super::{JudgedControl, Risk};
use crate::{Event, Executor, Lease, Step, StepError, StepOutput};
use serde::{Deserialize, Serialize};
use tapline_base::{Image, Words, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allowed,
    Asked,
    Approved,
    Denied,
}

/// Why a step should wait, and exactly what it would do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Concern {
    pub risk: Risk,
    /// One fact a line: action, app, recipient, text, amount. It is untrusted text.
    pub summary: Words,
    /// For a message in a messenger: its package, and whom it goes to.
    pub recipient: Option<(String, String)>,
    /// All else that must stay the same until the step runs.
    pub unchanged: String,
}

impl Concern {
    /// One that is bound to nothing but its summary.
    pub(crate) fn new(risk: Risk, summary: Words) -> Self {
        Self { risk, summary, recipient: None, unchanged: String::new() }
    }
}

/// A step that has done nothing yet. If the owner agrees, hand this to [`Lease::run_approved`],
/// which uses it up.
#[derive(Debug, PartialEq, Eq)]
pub struct Approval {
    step: Step,
    concern: Concern,
    /// What the page says that it is about. Pages change by themselves, so this binds nothing.
    pub page: String,
    /// The screen, with the target marked.
    pub picture: Option<Image>,
    /// The owner has said that a chat cannot approve this risk.
    pub on_phone_only: bool,
    /// The window's text, from which to answer the owner's questions about it.
    pub screen_text: String,
    /// The control, if nothing could judge it and the owner may call it harmless for good.
    pub unjudged: Option<JudgedControl>,
    /// It is asked only because there is no model to give a second opinion.
    pub lacks_model: bool,
}

impl Approval {
    pub fn step(&self) -> &Step {
        &self.step
    }

    pub fn concern(&self) -> &Concern {
        &self.concern
    }

    /// Why the owner is asked.
    pub fn reason(&self) -> Words {
        let reason = self.concern.risk.words();
        if !self.lacks_model {
            return reason;
        }
        reason.then(&words!("Setting a model ends most such questions.", "设置模型后，这类询问大多会消失。"))
    }
}

impl Executor {
    /// Whether this risk may be approved only by hand on the phone.
    pub fn asks_on_phone(&self, risk: Risk) -> bool {
        self.policy.lock().settings.on_phone.contains(&risk)
    }
}

impl Lease {
    pub(super) fn record_verdict(&self, verdict: Verdict, risk: Option<Risk>) {
        self.emit(&Event::Judged { step: self.current.step.clone(), verdict, risk });
    }

    /// Aims and judges the step anew, and runs it only if that gives the same concern.
    pub async fn run_approved(&mut self, approval: Approval) -> Result<StepOutput, StepError> {
        self.forget_screen();
        self.run_with_approval(&approval.step, Some(approval.concern)).await
    }

    /// For a tool that does harm without touching the screen. It passes only once approved, and no
    /// rule lifts that.
    pub fn require_approval(&mut self, concern: Concern) -> Result<(), StepError> {
        let risk = Some(concern.risk);
        self.trust.has_met_risk |= concern.risk != Risk::Rule;
        match &self.current.approved {
            Some(approved) if *approved == concern => {
                self.record_verdict(Verdict::Approved, risk);
                Ok(())
            }
            // Running it again from its start would repeat what it has done.
            approved if approved.is_some() || self.current.has_acted => {
                self.record_verdict(Verdict::Denied, risk);
                Err(StepError::Refused(words!(
                    "The screen is no longer what this step was allowed on, so it was not carried out.",
                    "屏幕内容与获得允许时不同，因此没有执行这一步。"
                )))
            }
            _ => {
                self.record_verdict(Verdict::Asked, risk);
                let on_phone_only = self.executor.asks_on_phone(concern.risk);
                Err(StepError::NeedsApproval(Box::new(Approval {
                    step: self.current.step.clone(),
                    concern,
                    page: String::new(),
                    picture: None,
                    on_phone_only,
                    screen_text: String::new(),
                    unjudged: None,
                    lacks_model: false,
                })))
            }
        }
    }
}
