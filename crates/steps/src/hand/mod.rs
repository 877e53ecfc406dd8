//! The owner's own hand, from a chat or the console: its moves, and the rules that they keep.

mod aim;
mod moves;
mod plan;
mod secrets;
mod sight;
mod typing;

pub use moves::{Aim, Direction, DragEnd, Move};
pub(crate) use secrets::{Secrets, is_masked};
pub(crate) use sight::LatestSight;
pub use sight::{LiveView, Sight};

use crate::{
    Approval, Concern, Executor, Lease, Sink, Step, StepError, StepOutput,
    lease::{CurrentStep, PlannedActions},
};
use serde_json::json;
use std::{
    collections::BTreeSet,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};
use tapline_base::{Secret, words};
use tapline_phone::{Action, REACTION};
use tapline_screen::Screen;
use tokio::sync::OwnedMutexGuard;

/// An older move has had its effect.
const SETTLED_AFTER: Duration = Duration::from_secs(2);

struct SentMove {
    action: Action,
    before: Arc<Screen>,
    at: Duration,
    /// The move before it had not settled, so a change from `before` may be that one's effect.
    overlaps: bool,
}

/// What a lease holds while an owner drives with it.
pub(crate) struct Hand {
    _steps: OwnedMutexGuard<()>,
    unsettled: Option<SentMove>,
    events_before: Sink,
    /// The uptime at its start, less what the lease had waited by then. All of it is a wait for a person.
    waiting_since: Duration,
    /// What the owner opens for their own eyes is not opened to a task.
    private_apps_before: BTreeSet<String>,
}

/// When a move counts as made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MoveEnd {
    /// Once the screen holds still, for a caller that then sends one picture.
    Settled,
    /// Once the phone has it, for a caller that shows the live picture.
    Sent,
}

impl Executor {
    /// A lease to drive with. If a task has the phone, it comes between two of that task's steps.
    pub async fn lease_for_hand(self: &Arc<Self>, events: Sink) -> Lease {
        let mut lease = self
            .try_lease("the owner's hand".into(), events.clone())
            .unwrap_or_else(|_| Lease::new(self.clone(), None, events.clone()));
        lease.begin_hand(events).await;
        lease
    }
}

impl Lease {
    /// Whether it was taken while another lease had the phone.
    pub fn is_borrowed(&self) -> bool {
        self.turn.is_none()
    }

    /// Until [`end_hand`](Self::end_hand), nothing else acts, and events go to `events`.
    pub async fn begin_hand(&mut self, events: Sink) {
        let steps = self.executor.step_lock.mutex.clone().lock_owned().await;
        self.executor.step_lock.has_tapped.store(false, Ordering::Relaxed);
        self.executor.step_lock.is_driven.send_replace(true);
        self.hand = Some(Hand {
            _steps: steps,
            unsettled: None,
            waiting_since: self.clock().uptime().saturating_sub(self.waited),
            events_before: std::mem::replace(&mut self.events, events),
            private_apps_before: self.executor.policy.lock().allowed_private_apps.clone(),
        });
    }

    pub fn end_hand(&mut self) {
        let Some(hand) = self.hand.take() else { return };
        self.executor.step_lock.is_driven.send_replace(false);
        self.events = hand.events_before;
        self.waited = self.clock().since(hand.waiting_since);
        self.executor.policy.lock().allowed_private_apps.retain(|app| hand.private_apps_before.contains(app));
        self.forget_screen();
    }

    /// Makes a move that the owner chose on `seen`. Only a private app can need an approval.
    pub async fn make_move(
        &mut self,
        wanted: &Move,
        seen: &Sight,
        end: MoveEnd,
    ) -> Result<StepOutput, StepError> {
        match wanted {
            // Whether it is a PIN depends on what they were shown, not on how the phone is now.
            Move::Secret(pin) if seen.is_locked => {
                self.unlock_with(pin).await?;
                self.pass_pin_on();
                Ok(StepOutput { doing: words!("unlock the phone", "解锁手机"), ..StepOutput::default() })
            }
            _ => self.run_move(wanted, seen, end, None).await,
        }
    }

    /// The same move again, once the owner has allowed what it asked.
    pub async fn make_approved_move(
        &mut self,
        wanted: &Move,
        seen: &Sight,
        end: MoveEnd,
        approval: &Approval,
    ) -> Result<StepOutput, StepError> {
        self.run_move(wanted, seen, end, Some(approval.concern().clone())).await
    }

    async fn run_move(
        &mut self,
        wanted: &Move,
        seen: &Sight,
        end: MoveEnd,
        approved: Option<Concern>,
    ) -> Result<StepOutput, StepError> {
        let began = self.clock().uptime();
        // Its arguments stay out: words that name nothing on the screen may be a password.
        let step = Step::new(wanted.tool(), json!({"by_hand": true}));
        self.current = CurrentStep { step, approved, ..CurrentStep::default() };
        let outcome = self.judge_and_move(wanted, seen, end).await;
        if *wanted != Move::Look || self.current.approved.is_some() {
            self.record_outcome(&outcome, began);
        }
        outcome
    }

    async fn judge_and_move(
        &mut self,
        wanted: &Move,
        seen: &Sight,
        end: MoveEnd,
    ) -> Result<StepOutput, StepError> {
        let looked = || StepOutput { doing: words!("look", "查看屏幕"), ..StepOutput::default() };
        if *wanted == Move::Look {
            self.forget_screen();
            return self.judge_reading().await.map(|()| looked());
        }
        let undisturbed = self.executor.undisturbed();
        let now = self.sight_now(seen, wanted).await?;
        if now.is_private() && !matches!(wanted, Move::Key(_) | Move::Open(_)) {
            return self.judge_reading().await.map(|()| looked());
        }
        match wanted {
            Move::Secret(secret) if secret.is_empty() => {
                return Err(words!("The secret is empty.", "密码为空。").into());
            }
            Move::Secret(secret) => return self.type_secret(secret, seen, end).await,
            // Only a secret's way leads into a password field.
            Move::Type(text) if text.is_empty() && seen.text_field().is_some_and(|field| field.password) => {
                return self.type_secret(&Secret::default(), seen, end).await;
            }
            _ => {}
        }
        let planned = self.plan_move(wanted, seen, &now).await?;
        self.judge_move(&planned, &now.screen).await?;
        for action in &planned.actions {
            self.executor.phone.act(action).await?;
        }
        drop(undisturbed);
        if let Some(action) = planned.actions.last() {
            self.end_move(action.clone(), now.screen.clone(), end).await;
        }
        Ok(StepOutput { doing: planned.doing, ..StepOutput::default() })
    }

    async fn end_move(&mut self, action: Action, before: Arc<Screen>, end: MoveEnd) {
        let at = self.clock().uptime();
        if let Some(hand) = &mut self.hand {
            let overlaps = hand.unsettled.as_ref().is_some_and(|earlier| at < earlier.at + SETTLED_AFTER);
            hand.unsettled = Some(SentMove { action, before, at, overlaps });
        }
        if end == MoveEnd::Settled {
            self.settle_last_move().await;
        }
    }

    /// Waits until the last move has had its effect, for whatever must not see the screen from before it.
    pub async fn settle_last_move(&mut self) {
        let sent = self.hand.as_mut().and_then(|hand| hand.unsettled.take());
        if let Some(sent) = sent.filter(|sent| self.clock().since(sent.at) < SETTLED_AFTER) {
            if sent.overlaps {
                self.clock().sleep_until(sent.at + REACTION).await;
            }
            // The move is made, whatever becomes of this read.
            self.executor.settler().wait_after(&sent.action, sent.before.tree()).await.ok();
        }
    }

    /// Passes the gate, and records that the phone is about to be acted on.
    async fn judge_move(&mut self, planned: &PlannedActions, screen: &Screen) -> Result<(), StepError> {
        self.current.step.args.insert("did".into(), planned.doing.en.clone().into());
        self.current.target.clone_from(&planned.target);
        self.judge(planned, screen).await?;
        self.announce(&planned.doing);
        self.current.has_acted = true;
        self.screens.latest = None;
        self.executor.step_lock.moves.fetch_add(1, Ordering::Relaxed);
        let taps = matches!(planned.actions[..], [Action::Tap { .. } | Action::Click(_)]);
        self.executor.step_lock.has_tapped.store(taps, Ordering::Relaxed);
        self.executor.latest_sight.forget();
        Ok(())
    }
}
