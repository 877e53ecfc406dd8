//! What a task's steps did to the phone. The owner hears it where it casts doubt on a model's word.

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
    /// It changed something, or may have.
    Changed,
}

impl Effect {
    /// Of a step that ran and is not just a look. `readable` is false for a screen such as a game's,
    /// whose changes do not show in its tree.
    pub fn of(step: &Step, output: &StepOutput, readable: bool) -> Self {
        let key = step.text("key").unwrap_or_default().to_lowercase();
        let moves = matches!(&*step.tool, "open_app" | "scroll_to_find") || matches!(&*key, "back" | "home");
        // A form that is only filled in has changed nothing yet.
        let job = step.text("action").unwrap_or_default().to_lowercase();
        let only_opens =
            matches!(&*job, "settings" | "app_info") || output.changed.is_some() && !output.verified;
        let moves = moves || step.tool == "direct" && only_opens;
        let never_shows = step.tool == "clipboard" || key.starts_with("volume");
        match output.changed {
            _ if moves => Self::Moved,
            // A switch that was already as wanted.
            None if step.tool == "tap" => Self::Nothing,
            Some(false) if readable && !output.verified && !never_shows => Self::NoneVisible,
            _ => Self::Changed,
        }
    }
}

#[derive(Default)]
pub struct Effects {
    greatest: Effect,
    last: Effect,
    changes: usize,
    /// Of those changes, the ones that scrolled a list, or opened an app or the page that they name.
    navigations: usize,
}

impl Effects {
    pub fn add(&mut self, effect: Effect) {
        self.greatest = self.greatest.max(effect);
        self.changes += usize::from(effect == Effect::Changed);
        // Going back after a dead tap does not mend it.
        if effect != Effect::Moved {
            self.last = effect;
        }
    }

    pub fn note_navigation(&mut self) {
        self.navigations += 1;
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
            _ if self.changes == self.navigations => Some(words!(
                "As far as the screen shows, I only opened pages and changed nothing.",
                "从屏幕上看，我只打开了页面，没有改动任何内容。"
            )),
            _ => None,
        }
    }
}
