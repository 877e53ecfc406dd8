//! What a task did and on which screens, kept in memory until it ends.

use crate::{not_learnable::NotLearnable, screen_parts::is_menu, step_kinds::swipes_vertically};
use std::sync::Arc;
use tapline_base::text::fold;
use tapline_screen::{Element, Screen};
use tapline_steps::Step;

/// A longer task is not learned.
const MAX_STEPS: usize = 80;

#[derive(Clone)]
pub struct TracedStep {
    /// With its arguments as the tool read them.
    pub step: Step,
    pub before: Arc<Screen>,
    /// On `before`.
    pub element: Option<Element>,
    pub after: Arc<Screen>,
    pub changed: Option<bool>,
}

#[derive(Default)]
pub struct Trace {
    steps: Vec<TracedStep>,
    discarded: Option<NotLearnable>,
    owner_took_part: bool,
    opened: Option<String>,
}

impl Trace {
    /// Whether the task took a correction, an answer or a helping hand.
    pub fn owner_took_part(&self) -> bool {
        self.owner_took_part
    }

    /// Nothing of this task will be learned.
    pub fn discard(&mut self, why: NotLearnable) {
        self.steps = Vec::new();
        self.discarded.get_or_insert(why);
        self.owner_took_part |= matches!(why, NotLearnable::OwnerTookPart);
    }

    pub fn push(&mut self, traced: TracedStep) {
        self.opened = traced.opens_app().then(|| traced.after.package().to_owned());
        if self.steps.len() == MAX_STEPS {
            self.discard(NotLearnable::Long);
        }
        if self.discarded.is_none() {
            self.steps.push(traced);
        }
    }

    pub fn forget_opened_app(&mut self) {
        self.opened = None;
    }

    pub fn steps(&self) -> Result<&[TracedStep], NotLearnable> {
        self.discarded.map_or(Ok(&self.steps), Err)
    }

    /// The app that the last step opened, if it did.
    pub fn just_opened(&self) -> Option<String> {
        self.opened.clone()
    }
}

impl TracedStep {
    pub fn is_key(&self, key: &str) -> bool {
        self.step.tool == "press_key" && self.step.args.get("key").is_some_and(|pressed| pressed == key)
    }

    pub fn label(&self) -> &str {
        self.element.as_ref().map_or("", Element::label)
    }

    pub fn direct_job(&self) -> Option<String> {
        self.step.text("action").filter(|_| self.step.tool == "direct")
    }

    /// It opened an app, or the page that its label names.
    pub fn only_moves(&self) -> bool {
        let label = fold(self.label());
        let is_named = |screen: &Screen| screen.headings().iter().any(|heading| fold(heading) == label);
        let opens_settings = self.direct_job().is_some_and(|job| job == "settings" || job == "app_info");
        self.opens_app()
            || opens_settings
            || self.step.tool == "tap" && is_named(&self.after) && !is_named(&self.before)
    }

    /// It swiped a list up or down. In Recents, which is the launcher's, that closes an app.
    pub fn only_scrolls(&self) -> bool {
        let in_list = |element: &Element| {
            let mut lists = self.before.elements().iter().filter(|list| list.scrollable);
            !element.class.ends_with("Picker")
                && lists.any(|list| list.bounds.contains(element.bounds.centre()))
        };
        swipes_vertically(&self.step)
            && !self.before.tree().is_home()
            && self.element.as_ref().is_some_and(in_list)
    }

    /// Its target is a row of a list, which an app's icon is not.
    pub fn is_on_row(&self) -> bool {
        self.element.as_ref().is_some_and(|element| self.before.is_row(element)) && !self.opens_app()
    }

    /// Such as a contact, a chat or a product, as opposed to the row of a menu.
    pub fn is_on_content_row(&self) -> bool {
        self.is_on_row() && !is_menu(&self.before)
    }

    /// By name, or by its icon.
    pub fn opens_app(&self) -> bool {
        let taps_icon =
            self.step.tool == "tap" && self.before.tree().is_home() && !self.after.tree().is_home();
        self.step.tool == "open_app" || taps_icon
    }
}
