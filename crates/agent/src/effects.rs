//! What a task's steps did to the phone. The owner hears it where it casts doubt on a model's word.

use crate::trace::TracedStep;
use tapline_base::{Words, words};
use tapline_steps::{Step, StepOutput};

/// In order of weight.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    #[default]
    Nothing,
    /// It opened an app, scrolled or went back.
    Moved,
    Failed,
    /// It acted, and the screen stayed as it was.
    NoneVisible,
    /// As far as the screen shows, it only opened the page that it names, or scrolled by a swipe.
    OpenedPage,
    /// It changed something, or may have.
    Changed,
}

impl Effect {
    /// Of a step that ran and is not just a look. `traced` is missing if its screens could not be read.
    pub fn of(step: &Step, output: &StepOutput, traced: Option<&TracedStep>) -> Self {
        let key = step.text("key").unwrap_or_default();
        let moves = matches!(&*step.tool, "open_app" | "scroll_to_find") || matches!(&*key, "back" | "home");
        // A form that is only filled in, or a choice of apps, has changed nothing yet.
        let only_opens = step.tool == "direct"
            && (traced.is_some_and(TracedStep::only_moves) || output.changed.is_some() && !output.verified);
        // "Pay" may lead to a page of that name too.
        let opens_page = output.approved_risk.is_none()
            && traced.is_some_and(|traced| traced.only_moves() || traced.only_scrolls());
        // A game's changes do not show in its tree.
        let would_show = traced.is_some_and(|traced| !traced.before.lacks_readable_text())
            && !(output.verified || step.tool == "clipboard" || key.starts_with("volume"));
        match output.changed {
            _ if moves || only_opens => Self::Moved,
            // A switch that was already as wanted.
            None if step.tool == "tap" => Self::Nothing,
            Some(false) if would_show => Self::NoneVisible,
            Some(true) if opens_page => Self::OpenedPage,
            _ => Self::Changed,
        }
    }
}

#[derive(Default)]
pub struct Effects {
    greatest: Effect,
    last: Effect,
}

impl Effects {
    pub fn add(&mut self, effect: Effect) {
        self.greatest = self.greatest.max(effect);
        // Going back after a dead tap does not mend it.
        if effect != Effect::Moved {
            self.last = effect;
        }
    }

    /// A sentence to follow the model's summary, unless the steps bear it out.
    pub fn caveat(&self, success: bool) -> Option<Words> {
        match (self.greatest, self.last) {
            (Effect::Nothing, _) => {
                Some(words!("I changed nothing on the phone.", "我没有改动手机上的任何内容。"))
            }
            (Effect::Moved, _) => Some(words!(
                "I only moved between screens, and changed nothing on the phone.",
                "我只切换了界面，没有改动手机上的任何内容。"
            )),
            (Effect::NoneVisible, _) => Some(words!(
                "As far as the screen shows, my actions changed nothing.",
                "从屏幕上看，我的操作没有带来任何变化。"
            )),
            _ if !success => None,
            (Effect::Failed, _) => Some(words!(
                "My actions failed, and nothing changed that I could see.",
                "我的操作失败了，没有看到任何变化。"
            )),
            (_, Effect::Failed) => Some(words!("My last action failed.", "我的最后一步操作失败了。")),
            (_, Effect::NoneVisible) => Some(words!(
                "My last action changed nothing on the screen.",
                "我的最后一步操作没有让屏幕发生变化。"
            )),
            (Effect::OpenedPage, _) => Some(words!(
                "As far as the screen shows, I only opened pages and changed nothing.",
                "从屏幕上看，我只打开了页面，没有改动任何内容。"
            )),
            _ => None,
        }
    }
}
