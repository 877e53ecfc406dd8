//! Routines: scripts that the agent writes from finished tasks, and replays for the same request.

mod by_meaning;
mod checks;
mod learn;
mod prune;
mod replay;
mod slots;

pub use by_meaning::{ChosenRoutine, Offer, RunRoutine};
pub use learn::ReuseHint;
pub use replay::{PartialRun, Replay, replay};

use crate::{Library, Task, not_learnable::NotLearnable, start, trace::Trace};
use replay::Left;
use tapline_base::{Words, words};

/// Only a request that stands by itself can mean the same another time.
fn stands_alone(task: &Task) -> bool {
    task.images.is_empty() && task.quoted.is_empty() && start::from_home(task)
}

/// After the model's verdict: keeps, mends or drops a routine. Returns a note for the owner.
pub fn update_library(
    task: &Task,
    trace: &Trace,
    success: bool,
    hint: Option<ReuseHint>,
    ran: Option<PartialRun>,
    library: &Library,
) -> Option<Words> {
    let known = ran.as_ref().map_or(&[][..], |ran| &ran.dismissals);
    let learned = hint.filter(|_| success).map(|hint| match stands_alone(task) {
        true => learn::learn(task, trace.steps()?, &hint, known),
        false => Err(NotLearnable::NotAlone),
    });
    let facts = learn::facts_digest(&task.facts);
    let keep = |learned: learn::Learned| library.keep_routine(&learned.wording, &facts, &learned.body);
    let said = match (ran, learned) {
        (None, None) | (Some(PartialRun { left: Left::Check, .. }), _) => return None,
        (None, Some(Err(why))) => Ok(why.words()),
        (None, Some(Ok(learned))) => keep(learned).map(|()| {
            words!(
                "I have noted the steps for next time (/routines).",
                "已记下这些步骤，下次直接使用（/routines）。"
            )
        }),
        (Some(PartialRun { left: Left::Answer, .. }), _) if success => return None,
        (Some(ran), _) if ran.missed_value || !ran.corrections.is_empty() => return None,
        (Some(ran), Some(Ok(learned))) => {
            return library.retire_routine(&ran.name).and_then(|()| keep(learned)).err();
        }
        (Some(PartialRun { name, .. }), _) => library.retire_routine(&name).map(|()| {
            words!(
                "The routine “{name}” no longer fits, so I dropped it.",
                "例程“{name}”已不再适用，我已将它停用。"
            )
        }),
    };
    let (Ok(said) | Err(said)) = said;
    Some(said)
}
