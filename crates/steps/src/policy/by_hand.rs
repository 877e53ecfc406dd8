//! The owner's own hand is asked nothing, but cannot do from afar what they keep for the phone.

use super::{Risk, Ruling, Verdict, ruling::rule_on, scene::Scene};
use crate::{Lease, StepError, lease::PlannedActions};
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
        let kept = risks.iter().copied().find(|risk| self.executor.asks_on_phone(*risk));
        let verdict = if kept.is_some() { Verdict::Denied } else { Verdict::Allowed };
        self.record_verdict(verdict, kept.or(risks.first().copied()));
        let Some(risk) = kept else { return Ok(()) };
        let only_there = words!("That can be done only on the phone itself.", "这一步只能在手机上操作。");
        Err(StepError::Refused(risk.words().then(&only_there)))
    }
}
