//! Notices a model that gets nowhere: one dead button for ever, or two screens in turn.

use super::batch::Batch;
use crate::{
    self_changing::{SelfChanging, layout_hash},
    session::TaskError,
};
use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};
use tapline_base::words;
use tapline_screen::Screen;

const WARN_AT: u32 = 4;
const END_AT: u32 = 6;

#[derive(Default)]
pub struct StallDetector {
    seen: HashSet<u64>,
    /// The last new round, and all since.
    rounds: u32,
}

impl StallDetector {
    /// A warning for the model, if one is due.
    pub fn check(
        &mut self,
        last: &Batch,
        screen: &Screen,
        self_changing: &SelfChanging,
    ) -> Result<Option<String>, TaskError> {
        let mut round = DefaultHasher::new();
        // On a screen that stays as it is, one dead button is as good as another.
        let dead = last.changed == Some(false) && !screen.lacks_readable_text();
        if last.only_waited() {
            // A model may rightly wait while a download counts up.
            screen.app_elements().for_each(|element| element.line.hash(&mut round));
        } else if dead || last.failed && last.changed.is_none() {
            // Whatever label differs from the last round's, no step changed it.
            layout_hash(screen).hash(&mut round);
        } else {
            self_changing.steady_hash(screen).hash(&mut round);
        }
        dead.hash(&mut round);
        if !dead {
            last.steps.iter().for_each(|step| (&step.tool, &step.args).hash(&mut round));
        }
        self.rounds = if self.seen.insert(round.finish()) { 1 } else { self.rounds + 1 };
        let rounds = self.rounds;
        match rounds {
            ..WARN_AT => Ok(None),
            WARN_AT..END_AT => Ok(Some(format!(
                "Warning: {rounds} rounds of the same thing, and no progress. Try another way, or finish and say why not."
            ))),
            END_AT.. => Err(TaskError::Fatal(words!(
                "I stopped: for {rounds} rounds the same steps were repeated and nothing changed.",
                "连续 {rounds} 轮重复同样的操作却没有任何进展，我已停止。"
            ))),
        }
    }
}
