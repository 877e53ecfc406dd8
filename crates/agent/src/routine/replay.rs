//! Runs a routine, and says how far that got the task.

use super::{checks, learn::facts_digest, stands_alone};
use crate::{
    Library, Report, Script, Task, plain_words,
    script::{Dismissal, Outcome, Request, ScriptRunner},
    session::{Session, TaskError},
    start,
    wording::{Phrase, SlotValue, Slots, Source, Wording, keywords},
};
use tapline_base::{Words, text::fold, words};

/// So many steps are named in a reply.
const MAX_NAMED: usize = 12;

pub enum Replay {
    Done(Report),
    /// The model goes on from the screen that the routine left.
    Partly(PartialRun),
}

pub struct PartialRun {
    pub(super) name: String,
    pub(super) dismissals: Vec<Dismissal>,
    pub(super) left: Left,
    /// A value from the request named nothing on the screen, which is no fault of the routine's.
    pub(super) missed_value: bool,
    pub done: Vec<Words>,
    pub corrections: Vec<String>,
}

/// What is left for the model.
pub enum Left {
    Answer,
    /// Every step ran, but that does not show that the request is met.
    Check,
    /// The steps from this failed check on.
    Rest(Words),
}

/// A routine with its values.
pub struct FilledRoutine<'a> {
    pub name: &'a str,
    pub script: &'a Script,
    pub request: &'a Request,
    pub slots: Slots,
    /// The job in words, with its values.
    pub job: &'a str,
}

/// Runs the routine that has the request's very wording. `None` if none fits, with nothing done.
pub async fn replay(
    task: &Task,
    session: &mut Session<'_>,
    library: &Library,
    has_model: bool,
) -> Result<Option<Replay>, TaskError> {
    let Some(request) = Phrase::of_request(&task.text).filter(|_| stands_alone(task)) else {
        return Ok(None);
    };
    let job = plain_words::strip_politeness(&task.text);
    // In "text Mom many thanks", the thanks may be for her.
    let tail = task.text.split_once(job).map_or("", |(_, tail)| tail);
    let may_belong =
        !tail.starts_with([',', '，']) && keywords::mentions(&Phrase::new(tail), "thanks thank 谢谢 吧");
    let fit = |wording: &Wording| wording.fit(&request).filter(|_| !(may_belong && wording.ends_in_slot()));
    let Some(name) = library.routine_for(|wording| fit(wording).is_some()) else {
        return Ok(None);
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
            return Ok(None);
        }
    };
    let current = script.requests.iter().filter(|request| holds_today(request, task));
    let fitting: Vec<_> = current.filter_map(|request| Some((request, fit(&request.wording)?))).collect();
    let is_sure = |request: &Request, slot: &SlotValue| match slot.source {
        Source::Literal => true,
        Source::Sought if request.facts.is_none() => true,
        Source::Sought | Source::Bare => !script.takes_any_text(&slot.name),
    };
    match fitting.iter().find(|(request, slots)| slots.iter().all(|slot| is_sure(request, slot))) {
        Some(_) if script.then_read && !has_model => Ok(None),
        Some((request, slots)) => {
            let routine = FilledRoutine { name: &name, script: &script, request, slots: slots.clone(), job };
            routine.run(task, session, has_model).await.map(Some)
        }
        None if has_model => Ok(None),
        None if fitting.is_empty() => Err(TaskError::Fatal(words!(
            "The routine “{name}” was learned under other facts, or suits only its own day, so a model must confirm it. Set one, or remove the routine's #facts line.",
            "例程“{name}”是在记住的信息不同时学会的，或只适用于当天，需要模型确认。请设置模型，或删除该例程的 #facts 行。"
        ))),
        None => Err(TaskError::Fatal(words!(
            "Put the text in quotes, and the routine “{name}” will take it. Without a model I cannot tell a text from the name of a thing.",
            "请给文字加上引号，例程“{name}”就能执行。没有模型时，我无法判断它是一段文字还是某样东西的名称。"
        ))),
    }
}

/// Whether a model's choice of these steps for this wording still stands.
pub fn holds_today(request: &Request, task: &Task) -> bool {
    request.facts.as_ref().is_none_or(|facts| {
        *facts == facts_digest(&task.facts)
            && checks::means_the_same_any_day(&request.wording.to_string()).is_ok()
    })
}

impl FilledRoutine<'_> {
    pub async fn run(
        self,
        task: &Task,
        session: &mut Session<'_>,
        has_model: bool,
    ) -> Result<Replay, TaskError> {
        let Self { name, script, request, job, .. } = self;
        let mut runner = ScriptRunner::new(script, session, self.slots);
        runner.job = request.facts.as_ref().map(|_| Phrase::new(job));
        if !runner.skip_opening().await {
            start::go_home(runner.session).await?;
        }
        let outcome = runner.run(has_model).await;
        let ScriptRunner { done, changes, lacks_proof, corrections, seeks_value, .. } = runner;
        let steps = listed(&done);
        let stopped = |why: Words| {
            let said = words!("The routine “{name}” stopped. {why}", "例程“{name}”已停止。{why}"; why);
            let so_far =
                words!("{said}\nDone so far: {steps}.", "{said}\n已完成的步骤：{steps}。"; said, steps);
            Err(TaskError::Fatal(if done.is_empty() { said } else { so_far }))
        };
        let left = match outcome {
            Outcome::Finished if script.then_read => Left::Answer,
            Outcome::Finished if !lacks_proof => {
                return Ok(Replay::Done(Report::plain(true, &result(job, &changes), task.lang)));
            }
            Outcome::Finished if has_model => Left::Check,
            Outcome::Finished => {
                return stopped(words!(
                    "Its steps ran, but without a model I cannot tell whether they were all that you asked.",
                    "步骤已执行，但没有模型，我无法判断这是否就是你要求的全部。"
                ));
            }
            Outcome::Mismatch(why) if has_model => Left::Rest(why),
            Outcome::Mismatch(why) | Outcome::Ended(why) => return stopped(why),
        };
        let (name, dismissals) = (name.to_owned(), script.dismissals.clone());
        Ok(Replay::Partly(PartialRun {
            name,
            dismissals,
            left,
            missed_value: seeks_value,
            done,
            corrections,
        }))
    }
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
        matches!(self.left, Left::Answer)
    }

    /// For the model.
    pub fn note(&self) -> String {
        match &self.left {
            Left::Answer => "A saved routine did those steps. Read the answer and finish.".into(),
            Left::Check => "A saved routine did those steps, which may not be all that the task asks today. \
                            Check the screen, then finish or go on."
                .into(),
            Left::Rest(why) => format!(
                "A saved routine did those steps, then stopped: {why} Go on from here; repeat nothing."
            ),
        }
    }
}
