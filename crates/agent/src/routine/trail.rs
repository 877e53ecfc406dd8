//! What a task did and on which screens, kept in memory until it ends.

use super::Unfit;
use crate::driver::{Driver, Stop};
use std::sync::Arc;
use tapline_screen::{Element, Screen};
use tapline_steps::{Step, StepOutput};

/// A longer task is not learned.
const MOST_PRINTS: usize = 80;

#[derive(Clone)]
pub struct Print {
    pub step: Step,
    pub before: Arc<Screen>,
    /// On `before`.
    pub element: Option<Element>,
    pub after: Arc<Screen>,
    pub changed: Option<bool>,
}

#[derive(Default)]
pub struct Trail {
    prints: Vec<Print>,
    spoiled: Option<Unfit>,
    opened: Option<String>,
}

impl Trail {
    /// Nothing of this task will be learned.
    pub fn spoil(&mut self, why: Unfit) {
        (self.prints, self.spoiled) = (Vec::new(), self.spoiled.or(Some(why)));
    }

    pub fn prints(&self) -> Result<&[Print], Unfit> {
        self.spoiled.map_or(Ok(&self.prints), Err)
    }

    /// The app that the last step opened, if it did.
    pub fn just_opened(&self) -> Option<String> {
        self.opened.clone()
    }
}

impl Print {
    pub fn is_key(&self, key: &str) -> bool {
        let pressed = self.step.args.get("key").and_then(|key| key.as_str());
        self.step.tool == "press_key"
            && pressed.is_some_and(|pressed| pressed.trim().eq_ignore_ascii_case(key))
    }

    pub fn label(&self) -> &str {
        self.element.as_ref().map_or("", Element::label)
    }

    /// By name, or by its icon.
    pub fn opens_app(&self) -> bool {
        let taps_icon =
            self.step.tool == "tap" && self.before.tree().is_home() && !self.after.tree().is_home();
        self.step.tool == "open_app" || taps_icon
    }
}

impl Driver<'_> {
    /// [`step`](Self::step), leaving a print.
    pub async fn traced(&mut self, step: &Step) -> Result<StepOutput, Stop> {
        let before = self.lease.screen_if_unlocked().await;
        let outcome = self.step(step).await;
        self.trail.opened = None;
        let done = match &outcome {
            Ok(done) => done,
            Err(Stop::Refused(_)) => return outcome,
            Err(_) => {
                self.trail.spoil(Unfit::OwnerTookPart);
                return outcome;
            }
        };
        let (before, element) = match self.lease.last_target() {
            Some((screen, element)) => (Some(screen.clone()), Some(element.clone())),
            None => (before, None),
        };
        let Some((before, after)) = before.zip(self.lease.screen_if_unlocked().await) else {
            self.trail.spoil(Unfit::Unseen);
            return outcome;
        };
        let print = Print { step: step.clone(), before, element, after, changed: done.changed };
        self.trail.opened = print.opens_app().then(|| print.after.package().to_owned());
        if self.lease.executor().shows_private_app() {
            self.trail.spoil(Unfit::Private);
        } else if self.trail.prints.len() == MOST_PRINTS {
            self.trail.spoil(Unfit::Long);
        } else if self.trail.spoiled.is_none() {
            self.trail.prints.push(print);
        }
        outcome
    }
}
