//! The model's loop: show the screen, run the calls that come back, show the next screen.

mod batch;
mod closing;
mod control_tools;
mod history;
mod no_call;
mod prompt;
mod remarks;
mod stall;

pub use control_tools::optional_tools;
pub use prompt::probe_model;

use crate::{
    AgentSettings, Report, Task,
    app_map::PendingMaps,
    not_learnable::NotLearnable,
    routine::{ChosenRoutine, Offer, PartialRun, ReuseHint},
    session::{Session, TaskError},
    start,
    task_skills::PendingSkills,
};
use batch::{Batch, Context};
use control_tools::{ControlTools, Reusable};
use history::{History, Observation};
use no_call::{Next, RepliesWithoutCall};
use stall::StallDetector;
use std::sync::Arc;
use tapline_base::{Part, Words, words};
use tapline_model::{Content, Coordinates, Failure, Model, Reply, Request, ToolSpec, Usage};
use tapline_phone::Ability;
use tapline_screen::{Frame, Screen};
use tapline_steps::{Event, StepError, Tokens};

const MAX_UNUSABLE_REPLIES: u32 = 3;

/// What the model is told, beside the task and the screens.
pub struct Briefing<'a> {
    pub partial_run: Option<&'a PartialRun>,
    pub skills: PendingSkills,
    pub offer: Option<Offer>,
    pub maps: PendingMaps,
}

pub struct Solved {
    pub report: Report,
    pub hint: Option<ReuseHint>,
    /// The routine that the model chose, if the task took nothing else.
    pub routine: Option<ChosenRoutine>,
}

pub async fn solve(
    task: &Task,
    session: &mut Session<'_>,
    model: &dyn Model,
    settings: &AgentSettings,
    Briefing { partial_run, skills, offer, maps }: Briefing<'_>,
) -> Result<Solved, TaskError> {
    within_daily_cap(task, Usage::default())?;
    let mut first = partial_run.map(Batch::after).unwrap_or_default();
    first.notes.extend(offer.as_ref().map(Offer::note));
    // Behind a PIN the model is asked first, since the task may need no screen.
    if !session.lease.is_locked_out().await {
        session.ready_screen().await?;
        if partial_run.is_none() && start::from_home(task) {
            start::go_home(session).await?;
            first.log.extend(start::open_named_app(task, session).await?.map(|doing| doing.en));
        }
    }
    let device = session.lease.device().await.map_err(TaskError::fatal)?.clone();
    if model.takes_images() && device.can(Ability::Screenshot) {
        session.lease.use_frame(match model.coordinates() {
            Coordinates::Pixels => Frame::picture,
            Coordinates::Thousandths => Frame::thousandths,
        });
    }
    let control_tools = ControlTools::new();
    let tools = prompt::tools(session.lease.executor(), &device, &control_tools, offer.is_some());
    let history = History::new(prompt::goal(task, session.lease.clock()), task.images.clone());
    let mut model_loop = ModelLoop {
        task,
        session,
        model,
        settings,
        system: prompt::system(&device),
        tools,
        control_tools,
        history,
        skills,
        offer,
        maps,
        spent: Usage::default(),
        blind: false,
        expects_steps: !partial_run.is_some_and(PartialRun::left_only_the_answer),
    };
    model_loop.run(first).await.map_err(|stop| TaskError::Fatal(model_loop.explained(stop.words().clone())))
}

struct ModelLoop<'a, 'd> {
    task: &'a Task,
    session: &'a mut Session<'d>,
    model: &'a dyn Model,
    settings: &'a AgentSettings,
    system: String,
    tools: Vec<ToolSpec>,
    control_tools: ControlTools,
    history: History,
    skills: PendingSkills,
    offer: Option<Offer>,
    maps: PendingMaps,
    spent: Usage,
    /// The screen last shown had nothing to read, and the model could not be sent a picture.
    blind: bool,
    /// False while the model has only an answer to read, for which no opinion is needed.
    expects_steps: bool,
}

impl ModelLoop<'_, '_> {
    async fn run(&mut self, mut last: Batch) -> Result<Solved, TaskError> {
        let mut routine = None;
        let mut is_first_batch = true;
        let mut ran_routine = false;
        let mut stall = StallDetector::default();
        let mut rounds = 0;
        let mut unusable = 0;
        let mut without_call = RepliesWithoutCall::default();
        loop {
            if rounds == self.settings.max_rounds {
                let why = words!(
                    "I have used {rounds} rounds and am not done.",
                    "已经用了 {rounds} 轮，任务还没有完成。"
                );
                self.session.ask_for_more(why).await?;
                rounds = 0;
            }
            rounds += 1;
            self.within_budgets().await?;
            let observation = self.look(last.wants_picture || last.changed == Some(false)).await?;
            let mut notes = std::mem::take(&mut last.notes);
            notes.extend(stall.check(&last, &observation.screen, &self.session.self_changing)?);
            last.corrections.extend(self.session.corrections());
            last.guidance = self.skills.due(&observation.screen);
            last.guidance.extend(self.maps.due(&observation.screen));
            let fresh = self.history.add(&mut last, &notes, observation, self.model.takes_images());
            let reply = self.decide(fresh).await?;

            last = if reply.calls.is_empty() {
                match without_call.add(&reply) {
                    Next::AskAgain(why) => Batch::unusable(why),
                    Next::PassOn(words) => {
                        return Ok(Solved {
                            report: self.report_unfinished(words),
                            hint: None,
                            routine: None,
                        });
                    }
                }
            } else {
                without_call = RepliesWithoutCall::default();
                let context = Context {
                    task: self.task,
                    control_tools: &self.control_tools,
                    offer: self.offer.as_ref(),
                };
                batch::run(&reply.calls, self.session, context).await?
            };
            if !last.steps.is_empty() {
                routine = last.routine.take().filter(|_| is_first_batch && last.steps.len() == 1);
                is_first_batch = false;
                ran_routine |= last.steps.iter().any(|step| step.tool == "run_routine");
            }
            if let Some(report) = last.report.take() {
                return Ok(Solved { report, hint: None, routine });
            }
            if let Some(finish) = last.finish.take() {
                let report = self.report(finish.success, tapline_model::without_thinking(&finish.summary));
                let if_visible = finish.if_visible;
                let hint = finish
                    .reusable
                    .map(|kind| ReuseHint { then_read: kind == Reusable::ThenRead, if_visible });
                // That would give a risky routine a new wording after all.
                let hint = hint.filter(|_| !(ran_routine && self.session.lease.has_met_risk()));
                return Ok(Solved { report, hint, routine });
            }
            unusable = if last.unusable { unusable + 1 } else { 0 };
            if unusable == MAX_UNUSABLE_REPLIES {
                return Err(TaskError::Fatal(words!(
                    "The task failed: {MAX_UNUSABLE_REPLIES} times in a row the model sent no tool call that I could read. \
                     Check that it supports tool calls, and that max_tokens under [model] is not too low.",
                    "任务失败：模型连续 {MAX_UNUSABLE_REPLIES} 次没有给出可用的工具调用。\
                     请确认它支持工具调用，且 [model] 中的 max_tokens 没有设得太小。"
                )));
            }
            self.history.replied(reply);
        }
    }

    async fn within_budgets(&mut self) -> Result<(), TaskError> {
        self.session.checkpoint().await?;
        within_daily_cap(self.task, self.spent)?;
        let limit = self.settings.max_tokens;
        if self.spent.total() >= limit {
            return Err(TaskError::Fatal(words!(
                "I stopped: the task used its {limit} tokens (max_tokens under [agent]).",
                "任务已用完 {limit} 个 token（[agent] 中的 max_tokens），我已停止。"
            )));
        }
        Ok(())
    }

    async fn look(&mut self, wants_picture: bool) -> Result<Observation, TaskError> {
        if self.session.lease.is_locked_out().await {
            let screen = Arc::new(Screen::blank());
            return Ok(Observation { screen, text: prompt::LOCKED.to_owned(), picture: None });
        }
        let sees = self.model.takes_images();
        let wants_picture = wants_picture || self.model.needs_screenshots();
        let view = loop {
            self.session.ready_screen().await?;
            let view = self
                .session
                .lease
                .view(|screen| sees && (wants_picture || screen.lacks_readable_text()))
                .await;
            let view = view.map_err(TaskError::fatal)?;
            if view.screen.tree().foreground().is_none_or(|window| window.root.is_some()) {
                break view;
            }
            self.session.trace.discard(NotLearnable::OwnerTookPart);
            self.session.hand_over(StepError::protected_window().words().clone()).await?;
        };
        if self.expects_steps {
            self.session.lease.ask_opinions_ahead(&view).await;
        }
        self.expects_steps = true;
        let frame = self.session.lease.frame(view.screen.tree().size).size();
        let mut text = prompt::screen(&view.screen, frame);
        let picture = match view.picture {
            Some(Ok(image)) => Some(Content::Image { mime: "image/jpeg", data: image.jpeg }),
            Some(Err(why)) => {
                text += &format!("\n(No screenshot: {why})");
                None
            }
            None => None,
        };
        self.blind = !sees && view.screen.tree().is_blank();
        if self.blind {
            text += "\n(Nothing here can be read as text, and you cannot see pictures.)";
        }
        Ok(Observation { screen: view.screen, text, picture })
    }

    async fn decide(&mut self, mut fresh: Event) -> Result<Reply, TaskError> {
        let clock = self.session.lease.clock().clone();
        let mut retried = Vec::new();
        loop {
            self.session.lease.emit(&fresh);
            let began = clock.uptime();
            let request = Request { system: &self.system, tools: &self.tools, turns: self.history.turns() };
            match self.model.ask(request).await {
                Ok(reply) => {
                    self.spent += reply.usage;
                    let Usage { input, cached, output } = reply.usage;
                    let (usage, ms) =
                        (Tokens { input, cached, output }, clock.since(began).as_millis() as u64);
                    self.session.lease.emit(&Event::Decided { reply: reply.raw.clone(), usage, ms });
                    return Ok(reply);
                }
                Err(error) if error.kind == Failure::Final || retried.contains(&error.kind) => {
                    return Err(TaskError::Fatal(error.why));
                }
                Err(error) => {
                    retried.push(error.kind);
                    let observation = self.look(false).await?;
                    fresh = self.history.restart(&[], observation, self.model.takes_images());
                }
            }
        }
    }

    fn report(&self, success: bool, mut summary: String) -> Report {
        if summary.trim().is_empty() {
            let said = if success {
                words!("Done.", "已完成。")
            } else {
                words!("Not done.", "未能完成。")
            };
            summary = said.get(self.task.lang).to_owned();
        }
        let mut answer = vec![Part::Markdown(summary.clone())];
        if self.blind && !success {
            answer.push(Part::Text(cannot_see().get(self.task.lang).to_owned()));
        }
        let mut report = Report { success, answer, summary };
        if let Some(caveat) = self.session.effects.caveat(success) {
            report.add_caveat(&caveat, self.task.lang);
        }
        report
    }

    fn report_unfinished(&self, words: String) -> Report {
        let mut report = self.report(false, words);
        let caveat = words!(
            "The model wrote this without finishing the task, so it does not count as done.",
            "模型只回复了文字而没有结束任务，因此不算完成。"
        );
        report.add_caveat(&caveat, self.task.lang);
        report
    }

    fn explained(&self, why: Words) -> Words {
        if self.blind { why.then(&cannot_see()) } else { why }
    }
}

fn cannot_see() -> Words {
    words!(
        "This screen has no text that I can read, and the model takes no images. A model with vision could work here.",
        "这个界面没有可读取的文字，而当前模型不支持图片。换用支持视觉的模型才能操作。"
    )
}

fn within_daily_cap(task: &Task, spent: Usage) -> Result<(), TaskError> {
    if task.tokens_left_today.is_some_and(|left| spent.total() >= left) {
        return Err(TaskError::Fatal(words!(
            "Today's tokens are used up (see /usage). Simple orders still work; the cap starts afresh at midnight.",
            "今天的 token 额度已用完（见 /usage）。简单指令仍可使用，额度在午夜重置。"
        )));
    }
    Ok(())
}
