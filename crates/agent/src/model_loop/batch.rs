//! Runs one reply's calls in order. The first failure drops the rest.

use super::{
    control_tools::{AskUser, ControlTools, Finish, RepeatActions},
    prompt,
    remarks::{has_vanished, other_app, points_of},
};
use crate::{
    Report, Task,
    not_learnable::NotLearnable,
    routine::{ChosenRoutine, Offer, PartialRun, Replay, RunRoutine},
    session::{Session, TaskError, unanswered},
};
use std::sync::Arc;
use tapline_base::{Part, Words, text::cut, words};
use tapline_model::{Call, CallResult, Content};
use tapline_screen::Screen;
use tapline_steps::{Step, StepOutput};

const MAX_STEPS: usize = 500;
const FINDING_CHARS: usize = 1500;
/// Of the screens that one call reads on its way.
const READ_CHARS: usize = 8000;

/// A call's result. Unlike a [`TaskError`], its error does not end the task.
pub type ToldToModel = Result<String, String>;

/// What came of one reply.
#[derive(Default)]
pub struct Batch {
    pub results: Vec<CallResult>,
    /// The steps tried, and a line on each for when history starts afresh.
    pub steps: Vec<Step>,
    pub log: Vec<String>,
    /// Our remarks to the model, and the owner's.
    pub notes: Vec<String>,
    pub corrections: Vec<String>,
    /// The skills and maps of apps that have become due.
    pub guidance: Vec<String>,
    pub finish: Option<Finish>,
    /// The routine that the model ran as the whole task, and its result if that is the answer.
    pub routine: Option<ChosenRoutine>,
    pub report: Option<Report>,
    /// Whether the last action changed the screen.
    pub changed: Option<bool>,
    pub wants_picture: bool,
    pub failed: bool,
    /// The reply held nothing that could be run.
    pub unusable: bool,
    /// Something happened that the model has not seen, so a summary written before is a guess.
    pub unseen: bool,
    /// The last step has itself seen that it worked.
    pub verified: bool,
    pub before_last_action: Option<Arc<Screen>>,
    /// More steps follow, so the screen of this moment is not the one that returns.
    moves_on: bool,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub task: &'a Task,
    pub control_tools: &'a ControlTools,
    pub offer: Option<&'a Offer>,
}

impl Batch {
    pub fn after(routine: &PartialRun) -> Self {
        let log = routine.done.iter().map(|doing| doing.en.clone()).collect();
        Self { log, notes: vec![routine.note()], corrections: routine.corrections.clone(), ..Self::default() }
    }

    pub fn only_waited(&self) -> bool {
        !self.steps.is_empty() && self.steps.iter().all(|step| step.tool == "wait")
    }

    pub fn unusable(why: &str) -> Self {
        Self { notes: vec![why.to_owned()], unusable: true, ..Self::default() }
    }
}

pub async fn run(
    calls: &[Call],
    session: &mut Session<'_>,
    context: Context<'_>,
) -> Result<Batch, TaskError> {
    let mut batch = Batch::default();
    let mut dropped = false;
    for (index, call) in calls.iter().enumerate() {
        batch.moves_on = calls[index + 1..].iter().any(|later| later.name != "finish");
        let result =
            if dropped { Err("Not run.".to_owned()) } else { batch.run_call(call, session, context).await? };
        // More steps show that the routine was not the whole task after all.
        if batch.moves_on {
            (batch.routine, batch.report) = (None, None);
        }
        if batch.finish.is_some() || batch.report.is_some() {
            break;
        }
        // What follows a question was written without its answer.
        dropped |= result.is_err() || call.name == "ask_user";
        let failed = result.is_err();
        let (Ok(text) | Err(text)) = result;
        let content = vec![Content::Text(text)];
        batch.results.push(CallResult { id: call.id.clone(), name: call.name.clone(), content, failed });
    }
    Ok(batch)
}

impl Batch {
    async fn run_call(
        &mut self,
        call: &Call,
        session: &mut Session<'_>,
        context: Context<'_>,
    ) -> Result<ToldToModel, TaskError> {
        let tools = context.control_tools;
        let step = match &call.arguments {
            Ok(args) => Step { tool: call.name.clone(), args: args.clone() },
            Err(why) => {
                return Ok(Err(self.unreadable(&format!("The arguments are not a JSON object: {why}"))));
            }
        };
        let is_on = session.lease.executor().is_on(&step.tool);
        let outcome = match &*step.tool {
            "finish" => match tools.finish.read(&step) {
                Ok(finish) => return Ok(self.close(finish, session).await),
                Err(why) => Err(why),
            },
            "ask_user" if is_on => match tools.ask_user.read(&step) {
                Ok(ask) => return self.ask(ask, session).await,
                Err(why) => Err(why),
            },
            "run_routine" => match tools.run_routine.read(&step) {
                Ok(call) => return self.run_routine(call, context, session).await,
                Err(why) => Err(why),
            },
            "repeat_actions" if is_on => tools.repeat_actions.read(&step).and_then(expanded),
            _ => Ok(vec![step]),
        };
        let checked = outcome.and_then(|steps| {
            steps.iter().try_for_each(|step| session.lease.executor().check(step))?;
            Ok(steps)
        });
        match checked {
            Ok(steps) => self.run_steps(steps, session).await,
            Err(why) => Ok(Err(self.unreadable(&why.en))),
        }
    }

    fn unreadable(&mut self, why: &str) -> String {
        self.failed = true;
        self.unusable = self.steps.is_empty();
        format!("Nothing was done. {why}")
    }

    async fn run_steps(
        &mut self,
        steps: Vec<Step>,
        session: &mut Session<'_>,
    ) -> Result<ToldToModel, TaskError> {
        let all = steps.len();
        let logged = self.log.len();
        let mut said = Ok(String::new());
        let mut read = String::new();
        for (index, step) in steps.into_iter().enumerate() {
            let reads = step.tool == "get_screen_info";
            session.checkpoint().await?;
            self.corrections.extend(session.corrections());
            said = if self.corrections.is_empty() {
                self.run_step(step, session).await?
            } else {
                Err("Not run: read the owner's new message first.".into())
            };
            if all > 1 {
                let count = format!("Repeated {} of {all} steps.", index + usize::from(said.is_ok()));
                self.log.truncate(logged);
                self.log.push(count.clone());
                said = said.map(|last| format!("{count} {last}")).map_err(|why| format!("{count} {why}"));
            }
            if said.is_err() {
                break;
            }
            self.unseen |= reads;
            if reads
                && (self.moves_on || index + 1 < all)
                && let Some(screen) = session.lease.screen_if_unlocked().await
            {
                read += &format!("\nScreen then: {}", prompt::without_numbers(&screen));
            }
        }
        if !read.is_empty() {
            read = cut(&read, READ_CHARS).into_owned();
            self.log.push(cut(&read.trim().replace('\n', " "), FINDING_CHARS).into_owned());
        }
        Ok(said.map(|done| done + &read).map_err(|why| why + &read))
    }

    async fn run_step(&mut self, step: Step, session: &mut Session<'_>) -> Result<ToldToModel, TaskError> {
        let before = session.lease.screen_if_unlocked().await;
        let outcome = session.run_traced(&step).await;
        let tool = step.tool.clone();
        let points = points_of(&step);
        self.steps.push(step);
        match outcome {
            Ok(StepOutput { doing, changed, verified, found, wants_picture, .. }) => {
                self.verified = verified;
                let effect = match changed {
                    _ if tool == "tap" && !self.moves_on && has_vanished(session).await => {
                        "The page reacted: it has gone from the picture, though the lines still list it."
                    }
                    Some(true) => "Screen changed.",
                    Some(false) => "Nothing changed.",
                    None => "Done.",
                };
                let left = before.as_deref().filter(|_| changed == Some(true) && tool != "open_app");
                let arrival =
                    other_app(left, session).await.map(|app| format!(" Now in {app:?}.")).unwrap_or_default();
                // A wait does not hide that the action before it did nothing.
                let waited = tool == "wait";
                if changed.is_some() && !(waited && self.changed == Some(false)) {
                    self.changed = changed;
                    self.before_last_action = before;
                }
                self.unseen |= changed.is_some() || wants_picture || !found.is_empty();
                self.wants_picture |= wants_picture;
                let remark = if changed == Some(false) { " (nothing changed)" } else { "" };
                self.log.push(
                    format!("{doing}{points}{remark} {}", cut(&found, FINDING_CHARS)).trim_end().to_owned(),
                );
                Ok(Ok(format!("{effect}{arrival} {found}").trim_end().to_owned()))
            }
            Err(end @ TaskError::Fatal(_)) => Err(end),
            Err(stop) => {
                self.failed = matches!(stop, TaskError::Refused(_));
                self.log.push(format!("{tool}{points} not done: {}", stop.words()));
                Ok(Err(stop.words().en.clone()))
            }
        }
    }

    async fn ask(&mut self, ask: AskUser, session: &mut Session<'_>) -> Result<ToldToModel, TaskError> {
        let question = tapline_model::without_thinking(&ask.question);
        session.trace.discard(NotLearnable::OwnerTookPart);
        let answer = if ask.hand_over == Some(true) || crate::hand_over::asks_for_a_secret(&question) {
            session.hand_over(Words::same(&question)).await?;
            "continue".to_owned()
        } else {
            session
                .ask(vec![Part::Markdown(question.clone())])
                .await
                .ok_or_else(|| TaskError::Fatal(unanswered()))?
        };
        self.log.push(format!("asked {question:?}; the owner said {answer:?}"));
        (self.unseen, self.verified) = (true, false);
        self.before_last_action = None;
        Ok(Ok(format!("The owner says: {answer}")))
    }

    async fn run_routine(
        &mut self,
        call: RunRoutine,
        Context { task, offer, .. }: Context<'_>,
        session: &mut Session<'_>,
    ) -> Result<ToldToModel, TaskError> {
        let Some(offer) = offer else { return Ok(Err(self.unreadable("No routine is listed."))) };
        let (replay, choice) = match offer.run(&call, task, session).await? {
            Ok(ran) => ran,
            Err(why) => {
                self.failed = true;
                return Ok(Err(why));
            }
        };
        self.steps.push(Step::new("run_routine", serde_json::Value::Null));
        (self.unseen, self.changed, self.before_last_action) = (true, Some(true), None);
        self.verified = matches!(replay, Replay::Done(_));
        Ok(match replay {
            Replay::Done(report) => {
                self.log.push(report.summary.clone());
                self.routine = call.whole_task.then_some(choice);
                self.report = call.whole_task.then_some(report);
                Ok("The routine ran to its end.".into())
            }
            Replay::Partly(run) => {
                let done: Vec<_> = run.done.iter().map(|doing| doing.en.clone()).collect();
                let said = format!("{}. {}", done.join(", "), run.note());
                self.log.extend(done);
                self.routine = Some(choice).filter(|_| call.whole_task && run.left_only_the_answer());
                self.corrections.extend(run.corrections);
                Err(said)
            }
        })
    }
}

fn expanded(RepeatActions { actions, times }: RepeatActions) -> Result<Vec<Step>, Words> {
    let all = actions.len().saturating_mul(times);
    if !(1..=MAX_STEPS).contains(&all) {
        return Err(words!(
            "It repeats 1 to {MAX_STEPS} steps in all.",
            "重复的步骤总数须在 1 到 {MAX_STEPS} 之间。"
        ));
    }
    let steps = actions.iter().map(|action| Step { tool: action.tool.clone(), args: action.args.clone() });
    Ok(steps.cycle().take(all).collect())
}
