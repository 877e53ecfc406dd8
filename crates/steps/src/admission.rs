//! A task asks for a shared phone when it first needs the screen, so one that needs none never waits.

use crate::{Lease, StepError};
use std::sync::Arc;
use tapline_base::Words;
use tapline_phone::{PhoneError, Visit, VisitHandle};
use tapline_screen::Screen;

#[derive(Default)]
pub(crate) struct Admission {
    visit: Option<Visit>,
    /// A refusal is kept too: nobody is asked twice for one task.
    answer: Option<Result<VisitHandle, Words>>,
}

impl Lease {
    /// Says who is about to use the phone. Without this, it is used unannounced.
    pub fn set_visit(&mut self, visit: Visit) {
        self.admission.visit = Some(visit);
    }

    /// Whether the first look at the screen would have to wait for someone to unlock.
    pub async fn is_locked_out(&self) -> bool {
        self.admission.visit.is_some() && !self.can_unlock() && self.is_locked().await
    }

    /// The screen, for a caller that can do without it, and so is no reason to get past the lock.
    pub async fn screen_if_unlocked(&mut self) -> Option<Arc<Screen>> {
        if self.admission.visit.is_some() && self.is_locked().await { None } else { self.screen().await.ok() }
    }

    /// Waits until the phone can be spared, and gets its screen on and unlocked.
    pub(crate) async fn get_phone_ready(&mut self) -> Result<(), StepError> {
        if let Some(visit) = self.admission.visit.take() {
            let began = self.clock().uptime();
            self.admission.answer = Some(self.wait_for_admission(&visit).await);
            self.waited += self.clock().since(began);
        }
        if let Some(Err(why)) = &self.admission.answer {
            return Err(StepError::Unreachable(why.clone()));
        }
        let mut woken = self.executor.phone.wake().await;
        if woken == Err(PhoneError::Locked)
            && let Some(unlocked) = self.unlock_by_itself().await
        {
            unlocked.map_err(StepError::NeedsHandover)?;
            woken = self.executor.phone.wake().await;
        }
        self.lock.may_not_enter_pin |= woken.is_ok();
        Ok(woken?)
    }

    /// The PIN comes last, so that the phone does not stand open while a call is waited for.
    async fn wait_for_admission(&mut self, visit: &Visit) -> Result<VisitHandle, Words> {
        loop {
            self.wait_for_unlock(visit).await?;
            let handle = self.executor.phone.admit(visit).await?;
            if self.can_unlock()
                && self.is_locked().await
                && let Some(Err(why)) = self.unlock_by_itself().await
            {
                (visit.tell)(&why);
            } else {
                return Ok(handle);
            }
        }
    }
}
