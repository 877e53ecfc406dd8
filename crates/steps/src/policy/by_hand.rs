//! The owner's own hand is asked nothing, but cannot do from afar what they keep for the phone.

use super::{Risk, Ruling, Verdict, ruling::rule_on, scene::Scene};
use crate::{Event, Lease, StepError, lease::PlannedActions};
use tapline_base::words;

impl Lease {
    /// `asks` says that an `ask` rule or `strict` covers the move.
    pub(super) fn judge_risk_by_hand(
        &mut self,
        planned: &PlannedActions,
        scene: Option<&Scene<'_>>,
        asks: bool,
    ) -> Result<(), StepError> {
        let mut risks = match rule_on(&planned.actions, planned.target.as_ref(), scene, &[]).ruling {
            Ruling::Go => vec![],
            Ruling::Ask(risk) => vec![risk],
            // No model gives a second opinion, so beside a price it may be the button that pays.
            Ruling::Unsure if scene.is_some_and(Scene::shows_price) => vec![Risk::Unsure, Risk::Pay],
            Ruling::Unsure => vec![Risk::Unsure],
        };
        risks.extend(asks.then_some(Risk::Rule));
        let on_phone = self.executor.policy.lock().settings.on_phone.clone();
        let kept = risks.iter().copied().find(|risk| on_phone.contains(risk));
        let verdict = if kept.is_some() { Verdict::Denied } else { Verdict::Allowed };
        let risk = kept.or(risks.first().copied());
        self.emit(&Event::Judged { step: self.current.step.clone(), verdict, risk });
        let Some(risk) = kept else { return Ok(()) };
        let only_there = words!("That can be done only on the phone itself.", "这一步只能在手机上操作。");
        Err(StepError::Refused(risk.words().then(&only_there)))
    }
}
