//! A task asks for a shared phone when it first needs the screen, so one that needs none never waits.

use crate::{Lease, StepError};
use std::sync::Arc;
use tapline_base::Words;
use tapline_phone::{Visit, VisitHandle};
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

    /// Whether the first look at the screen would have to wait for a PIN.
    pub async fn is_locked_out(&self) -> bool {
        self.admission.visit.is_some() && self.executor.phone.is_locked().await
    }

    /// The screen, for a caller that can do without it and so must not wait for a PIN.
    pub async fn screen_if_unlocked(&mut self) -> Option<Arc<Screen>> {
        if self.is_locked_out().await { None } else { self.screen().await.ok() }
    }

    pub(crate) async fn wait_for_admission(&mut self) -> Result<(), StepError> {
        if let Some(visit) = self.admission.visit.take() {
            let began = self.clock().uptime();
            let answer = self.executor.phone.admit(&visit).await;
            self.admission.answer = Some(answer.map_err(|error| error.words()));
            self.waited += self.clock().since(began);
        }
        match &self.admission.answer {
            Some(Err(why)) => Err(StepError::Unreachable(why.clone())),
            _ => Ok(()),
        }
    }
}
