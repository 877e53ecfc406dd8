//! Routines: scripts that the agent writes from finished tasks, and replays for the same request.

mod checks;
mod learn;
mod prune;
mod slots;

pub use learn::ReuseHint;

use crate::{
    Library, Report, Task,
    not_learnable::NotLearnable,
    phrase,
    script::{Dismissal, Outcome, ScriptRunner},
    session::{Session, TaskError},
    start,
    trace::Trace,
    wording::{Phrase, Wording, keywords},
};
use tapline_base::{Part, Words, text::fold, words};

/// So many steps are named in a reply.
const MAX_NAMED: usize = 12;

pub enum Replay {
    /// No routine fits, and nothing was done.
    None,
    Done(Report),
    /// The model goes on from the screen that the routine left.
    Partly(PartialRun),
}

pub struct PartialRun {
    name: String,
    dismissals: Vec<Dismissal>,
    /// The check that failed. `None` if only the answer is left to read.
    mismatch: Option<Words>,
    /// A value from the request named nothing on the screen, which is no fault of the routine's.
    missed_value: bool,
    pub done: Vec<Words>,
    pub corrections: Vec<String>,
}

/// Only a request that stands by itself can mean the same another time.
fn stands_alone(task: &Task) -> bool {
    task.images.is_empty() && task.quoted.is_empty() && start::from_home(task)
}

pub async fn replay(
    task: &Task,
    session: &mut Session<'_>,
    library: &Library,
    has_model: bool,
) -> Result<Replay, TaskError> {
    let Some(request) = Phrase::of_request(&task.text).filter(|_| stands_alone(task)) else {
        return Ok(Replay::None);
    };
    // In "text Mom many thanks", the thanks may be for her.
    let tail = task.text.split_once(phrase::strip_politeness(&task.text)).map_or("", |(_, tail)| tail);
    let may_belong =
        !tail.starts_with([',', '，']) && keywords::mentions(&Phrase::new(tail), "thanks thank 谢谢 吧");
    let fit = |wording: &Wording| wording.fit(&request).filter(|_| !(may_belong && wording.ends_in_slot()));
    let Some(name) = library.routine_for(|wording| fit(wording).is_some()) else {
        return Ok(Replay::None);
    };
    let script = match library.routine(&name, session.lease.executor()) {
        Ok(script) => script,
        Err(why) => {
            let said =
                words!("The routine “{name}” could not run.\n{why}", "例程“{name}”无法运行。\n{why}"; why);
            if !has_model {
                return Err(TaskError::Fatal(said));
            }
            session.notes.push(said);
            return Ok(Replay::None);
        }
    };
    let Some(slots) = script.wordings.iter().find_map(fit) else { return Ok(Replay::None) };
    let outdated = script.facts.as_ref().is_some_and(|facts| *facts != learn::facts_digest(&task.facts));
    if outdated || script.then_read && !has_model {
        return Ok(Replay::None);
    }
    start::go_home(session).await?;
    let mut run = ScriptRunner::new(&script, session, slots);
    let outcome = run.run(has_model).await;
    let ScriptRunner { done, changes, corrections, seeks_value, .. } = run;
    let steps = listed(&done);
    let stopped = |why: Words| {
        let said = words!("The routine “{name}” stopped. {why}", "例程“{name}”已停止。{why}"; why);
        let so_far = words!("{said}\nDone so far: {steps}.", "{said}\n已完成的步骤：{steps}。"; said, steps);
        Err(TaskError::Fatal(if done.is_empty() { said } else { so_far }))
    };
    let mismatch = match outcome {
        Outcome::Finished if !script.then_read => {
            let said = result(phrase::strip_politeness(&task.text), &changes);
            return Ok(Replay::Done(Report::plain(true, &said, task.lang)));
        }
        Outcome::Finished => None,
        Outcome::Mismatch(why) if has_model => Some(why),
        Outcome::Mismatch(why) | Outcome::Ended(why) => return stopped(why),
    };
    Ok(Replay::Partly(PartialRun {
        name,
        dismissals: script.dismissals,
        mismatch,
        missed_value: seeks_value,
        done,
        corrections,
    }))
}

/// The request names the recipient; the steps that changed something say exactly what.
fn result(request: &str, changes: &[Words]) -> Words {
    let said = words!("Done by a routine: {request}", "已按例程完成：{request}");
    let bare = |text: &str| fold(text).replace(|c: char| !c.is_alphanumeric(), "");
    let is_new_text =
        |change: &&Words| ![&change.en, &change.zh].iter().any(|text| bare(request).contains(&bare(text)));
    let news: Vec<Words> = changes.iter().filter(is_new_text).cloned().collect();
    if news.is_empty() {
        return said;
    }
    let news = listed(&news);
    words!("{said} ({news})", "{said}（{news}）"; said, news)
}

fn listed(done: &[Words]) -> Words {
    let named = done.iter().take(MAX_NAMED).cloned();
    let list =
        named.reduce(|list, next| words!("{list}, {next}", "{list}，{next}"; list, next)).unwrap_or_default();
    match done.len().saturating_sub(MAX_NAMED) {
        0 => list,
        more => words!("{list} and {more} more", "{list}，以及另外 {more} 步"; list),
    }
}

impl PartialRun {
    pub fn left_only_the_answer(&self) -> bool {
        self.mismatch.is_none()
    }

    /// For the model.
    pub fn note(&self) -> String {
        match &self.mismatch {
            None => "A saved routine did those steps. Read the answer and finish.".into(),
            Some(why) => format!(
                "A saved routine did those steps, then stopped: {why} Go on from here; repeat nothing."
            ),
        }
    }
}

/// After the model's verdict: keeps, mends or drops a routine, and says so in the report.
pub fn update_library(
    task: &Task,
    trace: &Trace,
    hint: Option<ReuseHint>,
    ran: Option<PartialRun>,
    library: &Library,
    report: &mut Report,
) {
    let known = ran.as_ref().map_or(&[][..], |ran| &ran.dismissals);
    let learned = hint.filter(|_| report.success).map(|hint| match stands_alone(task) {
        true => learn::learn(task, trace.steps()?, &hint, known),
        false => Err(NotLearnable::NotAlone),
    });
    let keep = |learned: learn::Learned| library.keep_routine(&learned.wording, &learned.body);
    let said = match (ran, learned) {
        (None, None) => return,
        (None, Some(Err(why))) => Ok(why.words()),
        (None, Some(Ok(learned))) => keep(learned).map(|()| {
            words!(
                "I have noted the steps for next time (/routines).",
                "已记下这些步骤，下次直接使用（/routines）。"
            )
        }),
        (Some(PartialRun { mismatch: None, .. }), _) if report.success => return,
        (Some(ran), _) if ran.missed_value || !ran.corrections.is_empty() => {
            Ok(words!("A routine began this, and the model took over.", "任务由例程开始，之后交给了模型。"))
        }
        (Some(ran), Some(Ok(learned))) => {
            library.retire_routine(&ran.name).and_then(|()| keep(learned)).map(|()| {
                words!(
                    "A routine began this, the model took over, and the routine is now mended.",
                    "任务由例程开始，之后交给了模型；例程已修正。"
                )
            })
        }
        (Some(ran), _) => library.retire_routine(&ran.name).map(|()| {
            words!(
                "A routine began this, but no longer fits. The model took over, and I dropped the routine.",
                "任务由例程开始，但它已不再适用。模型接手后，我停用了这个例程。"
            )
        }),
    };
    let (Ok(said) | Err(said)) = said;
    report.answer.push(Part::Text(said.get(task.lang).to_owned()));
}
