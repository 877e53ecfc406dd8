//! Runs one reply's calls in order. The first failure drops the rest.

use super::{
    control_tools::{AskUser, ControlTools, Finish, RepeatActions},
    prompt,
};
use crate::{
    not_learnable::NotLearnable,
    routine::PartialRun,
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
    /// The skills that have become due.
    pub skills: Vec<String>,
    pub finish: Option<Finish>,
    /// Whether the last action changed the screen.
    pub changed: Option<bool>,
    pub wants_picture: bool,
    pub failed: bool,
    /// The reply held nothing that could be run.
    pub unusable: bool,
    /// Something happened that the model has not seen, so a summary written before is a guess.
    unseen: bool,
    before_last_action: Option<Arc<Screen>>,
    /// More steps follow, so the screen of this moment is not the one that returns.
    moves_on: bool,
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

pub async fn run(calls: &[Call], session: &mut Session<'_>, own: &ControlTools) -> Result<Batch, TaskError> {
    let mut batch = Batch::default();
    let mut dropped = false;
    for (index, call) in calls.iter().enumerate() {
        batch.moves_on = calls[index + 1..].iter().any(|later| later.name != "finish");
        let result =
            if dropped { Err("Not run.".to_owned()) } else { batch.call(call, session, own).await? };
        if batch.finish.is_some() {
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
    /// The inner result is what the model is told; the outer error ends the task.
    async fn call(
        &mut self,
        call: &Call,
        session: &mut Session<'_>,
        own: &ControlTools,
    ) -> Result<Result<String, String>, TaskError> {
        let step = match &call.arguments {
            Ok(args) => Step { tool: call.name.clone(), args: args.clone() },
            Err(why) => {
                return Ok(Err(self.unreadable(&format!("The arguments are not a JSON object: {why}"))));
            }
        };
        let is_on = session.lease.executor().is_on(&step.tool);
        let outcome = match &*step.tool {
            "finish" => match own.finish.read(&step) {
                Ok(finish) => return Ok(self.close(finish, session).await),
                Err(why) => Err(why),
            },
            "ask_user" if is_on => match own.ask_user.read(&step) {
                Ok(ask) => return self.ask(ask, session).await,
                Err(why) => Err(why),
            },
            "repeat_actions" if is_on => own.repeat_actions.read(&step).and_then(expanded),
            _ => Ok(vec![step]),
        };
        let checked = outcome.and_then(|steps| {
            steps.iter().try_for_each(|step| session.lease.executor().check(step))?;
            Ok(steps)
        });
        match checked {
            Ok(steps) => self.steps(steps, session).await,
            Err(why) => Ok(Err(self.unreadable(&why.en))),
        }
    }

    fn unreadable(&mut self, why: &str) -> String {
        self.failed = true;
        self.unusable = self.steps.is_empty();
        format!("Nothing was done. {why}")
    }

    async fn steps(
        &mut self,
        steps: Vec<Step>,
        session: &mut Session<'_>,
    ) -> Result<Result<String, String>, TaskError> {
        let all = steps.len();
        let logged = self.log.len();
        let mut said = Ok(String::new());
        let mut read = String::new();
        for (index, step) in steps.into_iter().enumerate() {
            let reads = step.tool == "get_screen_info";
            session.checkpoint().await?;
            self.corrections.extend(session.corrections());
            said = if self.corrections.is_empty() {
                self.step(step, session).await?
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

    async fn step(
        &mut self,
        step: Step,
        session: &mut Session<'_>,
    ) -> Result<Result<String, String>, TaskError> {
        let before = session.lease.screen_if_unlocked().await;
        let outcome = session.run_traced(&step).await;
        let tool = step.tool.clone();
        let points = points_of(&step);
        self.steps.push(step);
        match outcome {
            Ok(StepOutput { doing, changed, found, wants_picture, .. }) => {
                let effect = match changed {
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

    async fn ask(
        &mut self,
        ask: AskUser,
        session: &mut Session<'_>,
    ) -> Result<Result<String, String>, TaskError> {
        let question = tapline_model::without_thinking(&ask.question);
        session.trace.discard(NotLearnable::OwnerTookPart);
        let answer = if ask.hand_over == Some(true) {
            session.hand_over(Words::same(&question)).await?;
            "continue".to_owned()
        } else {
            session
                .ask(vec![Part::Markdown(question.clone())])
                .await
                .ok_or_else(|| TaskError::Fatal(unanswered()))?
        };
        self.log.push(format!("asked {question:?}; the owner said {answer:?}"));
        self.unseen = true;
        self.before_last_action = None;
        Ok(Ok(format!("The owner says: {answer}")))
    }

    /// A summary written before its actions ran stands only if the last one brought up what the
    /// model expected of it.
    async fn close(&mut self, finish: Finish, session: &mut Session<'_>) -> Result<String, String> {
        let doubt = match (&finish.if_visible, &self.before_last_action) {
            _ if !self.unseen => None,
            _ if self.changed == Some(false) && finish.success => Some("the last action changed nothing"),
            (Some(sign), Some(before)) if before.shows(sign) => {
                Some("if_visible was there before the last action too, so it proves nothing")
            }
            (Some(sign), Some(_)) => {
                let shows = session.lease.screen().await.is_ok_and(|after| after.shows(sign));
                (!shows).then_some("if_visible is not on the screen")
            }
            _ => Some("you have not seen what came of them"),
        };
        match doubt {
            None => {
                self.finish = Some(finish);
                Ok(String::new())
            }
            Some(why) => Err(format!(
                "Not finished: the steps ran, but {why}. Check the screen, then finish or go on."
            )),
        }
    }
}

/// Where the model aimed, in its own frame. Without that it could not correct a miss.
fn points_of(step: &Step) -> String {
    let point = |x: &str, y: &str| Some(format!("({},{})", step.args.get(x)?, step.args.get(y)?));
    match (point("x", "y"), point("to_x", "to_y")) {
        (Some(from), Some(to)) => format!(" from x,y {from} to {to}"),
        (Some(at), None) => format!(" at x,y {at}"),
        (None, _) => String::new(),
    }
}

/// A screen's lines do not name its app, so a step that has led to another one says so.
async fn other_app(left: Option<&Screen>, session: &mut Session<'_>) -> Option<String> {
    let (left, now) = (left?, session.lease.screen_if_unlocked().await?);
    let package = Some(now.package()).filter(|package| *package != left.package())?;
    session.lease.apps().await.ok()?.into_iter().find(|app| app.package == package).map(|app| app.label)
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
