//! How the owner's hand and the live picture share the phone with whoever holds the lease.
//!
//! A lease holds the step lock only while it runs a step or reads the screen. The owner's hand
//! holds it from start to end, so a task stands still meanwhile and needs no pause of its own.

use crate::{Executor, Lease};
use parking_lot::Mutex;
use std::sync::{
    Arc, Weak,
    atomic::{AtomicBool, AtomicU64, Ordering},
};
use tokio::sync::{OwnedMutexGuard, watch};

#[derive(Default)]
pub(crate) struct StepLock {
    pub mutex: Arc<tokio::sync::Mutex<()>>,
    /// How many [`Undisturbed`] there are.
    pub undisturbed: watch::Sender<usize>,
    pub is_driven: watch::Sender<bool>,
    /// How many times an owner's hand has acted.
    pub moves: AtomicU64,
    /// The hand's last move was a tap, so the focus is where the owner put it.
    pub has_tapped: AtomicBool,
}

/// While one lives, the live picture leaves the phone alone. Its reads would make nodes stale,
/// and a touch would wait behind its screenshot.
pub(crate) struct Undisturbed(watch::Sender<usize>);

impl Drop for Undisturbed {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

/// Dropping the last reference frees the step lock.
#[derive(Default)]
pub(crate) struct StepGuard(Mutex<Option<(OwnedMutexGuard<()>, Option<Undisturbed>)>>);

impl StepGuard {
    pub fn release(&self) {
        self.0.lock().take();
    }
}

/// A lease's side of the step lock.
#[derive(Default)]
pub(crate) struct Stepping {
    guard: Weak<StepGuard>,
    /// [`StepLock::moves`] at its last step.
    moves_seen: Option<u64>,
    was_driven: bool,
    /// Its screen is read from pixels, so its steps need every screenshot that Android allows.
    pub needs_pixels: bool,
}

impl Executor {
    pub(crate) fn undisturbed(&self) -> Undisturbed {
        self.step_lock.undisturbed.send_modify(|count| *count += 1);
        Undisturbed(self.step_lock.undisturbed.clone())
    }
}

impl Lease {
    /// Returns at once unless an owner is driving by hand.
    pub async fn wait_for_hand(&mut self) {
        self.lock_steps().await;
    }

    /// Whether an owner's hand has acted on the phone since this was last asked.
    pub fn take_was_driven(&mut self) -> bool {
        std::mem::take(&mut self.stepping.was_driven)
    }

    /// A step and the reads within it share one guard.
    pub(crate) async fn lock_steps(&mut self) -> Arc<StepGuard> {
        if let Some(guard) = self.stepping.guard.upgrade() {
            return guard;
        }
        let guard = Arc::new(StepGuard::default());
        self.stepping.guard = Arc::downgrade(&guard);
        self.lock_steps_again(&guard).await;
        guard
    }

    pub(crate) async fn lock_steps_again(&mut self, guard: &StepGuard) {
        if self.hand.is_some() {
            return;
        }
        let began = self.clock().uptime();
        let locked = self.executor.step_lock.mutex.clone().lock_owned().await;
        self.waited += self.clock().since(began);
        // Without events, each read is a dump that takes seconds, and two cannot overlap.
        let reads_are_scarce = self.stepping.needs_pixels || self.executor.phone.changes().is_none();
        *guard.0.lock() = Some((locked, reads_are_scarce.then(|| self.executor.undisturbed())));
        let moves = self.executor.step_lock.moves.load(Ordering::Relaxed);
        if self.stepping.moves_seen.replace(moves).is_some_and(|seen| seen != moves) {
            self.stepping.was_driven = true;
            self.trust.last_approval = None;
            self.forget_screen();
        }
    }
}
