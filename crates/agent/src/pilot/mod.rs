//! The model's loop: show the screen, run the calls that come back, show the next screen.

mod batch;
mod history;
mod own_tools;
mod prompt;
mod prose;
mod rut;
mod start;

pub use own_tools::optional_tools;
pub use start::{from_home as starts_from_home, go_home};

use crate::{
    AgentSettings, Report, Task,
    driver::{Driver, Stop},
    routine::{Handover, Lesson, Unfit},
    skills::{Lessons, Skill},
};
use batch::Batch;
use history::History;
use own_tools::{OwnTools, Reusable};
use rut::Rut;
use std::sync::Arc;
use tapline_base::{Part, Words, words};
use tapline_model::{Content, Failure, Model, Reply, Request, ToolSpec, Usage};
use tapline_phone::Ability;
use tapline_screen::Screen;
use tapline_steps::{Event, StepError, Tokens};

const MOST_UNUSABLE_REPLIES: u32 = 3;

pub async fn solve(
    task: &Task,
    driver: &mut Driver<'_>,
    model: &dyn Model,
    settings: &AgentSettings,
    handover: Option<&Handover>,
    chosen: Vec<Skill>,
) -> Result<(Report, Option<Lesson>), Stop> {
    within_daily_cap(task, Usage::default())?;
    // Behind a PIN the model is asked first, since the task may need no screen.
    if !driver.lease.is_locked_out().await {
        driver.ready().await?;
        if handover.is_none() && start::from_home(task) {
            go_home(driver).await?;
        }
    }
    let device = driver.lease.device().await.map_err(|halt| Stop::End(halt.words().clone()))?.clone();
    if model.takes_images() && device.can(Ability::Screenshot) {
        driver.lease.use_picture_frame();
    }
    driver.tool_hint = driver.lease.executor().suggest_disabled_tool(&task.text, &device);
    let lessons = Lessons::prepare(task, chosen, driver).await;
    let own_tools = OwnTools::new();
    let tools = prompt::tools(driver.lease.executor(), &device, &own_tools);
    let history = History::new(prompt::goal(task, driver.lease.clock()), task.images.clone());
    let mut pilot = Pilot {
        task,
        driver,
        model,
        settings,
        system: prompt::system(&device),
        tools,
        own_tools,
        history,
        lessons,
        spent: Usage::default(),
        blind: false,
    };
    pilot
        .fly(handover.map(Batch::after).unwrap_or_default())
        .await
        .map_err(|stop| Stop::End(pilot.explained(stop.words().clone())))
}

struct Pilot<'a, 'd> {
    task: &'a Task,
    driver: &'a mut Driver<'d>,
    model: &'a dyn Model,
    settings: &'a AgentSettings,
    system: String,
    tools: Vec<ToolSpec>,
    own_tools: OwnTools,
    history: History,
    lessons: Lessons,
    spent: Usage,
    /// The screen last shown had nothing to read, and the model could not be sent a picture.
    blind: bool,
}

/// A screen as the model gets it.
struct Sight {
    screen: Arc<Screen>,
    text: String,
    picture: Option<Content>,
}

impl Pilot<'_, '_> {
    async fn fly(&mut self, mut last: Batch) -> Result<(Report, Option<Lesson>), Stop> {
        let (mut rut, mut rounds, mut unusable) = (Rut::default(), 0, 0);
        loop {
            if rounds == self.settings.max_rounds {
                let why = words!(
                    "I have used {rounds} rounds and am not done.",
                    "已经用了 {rounds} 轮，任务还没有完成。"
                );
                self.driver.ask_for_more(why).await?;
                rounds = 0;
            }
            rounds += 1;
            self.within_budgets().await?;
            let sight = self.look(last.wants_picture || last.changed == Some(false)).await?;
            let mut notes = std::mem::take(&mut last.notes);
            notes.extend(rut.check(&last, &sight.screen)?);
            last.corrections.extend(self.driver.corrections());
            last.lessons = self.lessons.due(&sight.screen);
            let fresh = self.history.add(&mut last, &notes, sight, self.model.takes_images());
            let reply = self.decide(fresh).await?;

            let went_wrong = last.failed;
            last = match prose::read(&reply, &self.tools) {
                prose::Reading::Calls => batch::run(&reply.calls, self.driver, &self.own_tools).await?,
                prose::Reading::Answer if unusable == 0 => {
                    return Ok((self.report(!went_wrong, reply.text), None));
                }
                prose::Reading::Answer => Batch::unusable(prose::USE_A_TOOL),
                prose::Reading::Unusable(why) => Batch::unusable(why),
            };
            if let Some(finish) = last.finish.take() {
                let (reusable, if_visible) = (finish.reusable, finish.if_visible);
                let lesson =
                    reusable.map(|kind| Lesson { then_read: kind == Reusable::ThenRead, if_visible });
                return Ok((
                    self.report(finish.success, tapline_model::without_thinking(&finish.summary)),
                    lesson,
                ));
            }
            unusable = if last.unusable { unusable + 1 } else { 0 };
            if unusable == MOST_UNUSABLE_REPLIES {
                return Err(Stop::End(words!(
                    "The task failed: {MOST_UNUSABLE_REPLIES} times in a row the model sent no tool call that I could read. \
                     Check that it supports tool calls, and that max_tokens under [model] is not too low.",
                    "任务失败：模型连续 {MOST_UNUSABLE_REPLIES} 次没有给出可用的工具调用。\
                     请确认它支持工具调用，且 [model] 中的 max_tokens 没有设得太小。"
                )));
            }
            self.history.replied(reply);
        }
    }

    async fn within_budgets(&mut self) -> Result<(), Stop> {
        self.driver.may_go_on().await?;
        within_daily_cap(self.task, self.spent)?;
        let limit = self.settings.max_tokens;
        if self.spent.total() >= limit {
            return Err(Stop::End(words!(
                "I stopped: the task used its {limit} tokens (max_tokens under [agent]).",
                "任务已用完 {limit} 个 token（[agent] 中的 max_tokens），我已停止。"
            )));
        }
        Ok(())
    }

    async fn look(&mut self, wants_picture: bool) -> Result<Sight, Stop> {
        if self.driver.lease.is_locked_out().await {
            let screen = Arc::new(Screen::new(Default::default()));
            return Ok(Sight { screen, text: prompt::LOCKED.to_owned(), picture: None });
        }
        let sees = self.model.takes_images();
        let view = loop {
            self.driver.ready().await?;
            let view =
                self.driver.lease.view(|screen| sees && (wants_picture || screen.says_too_little())).await;
            let view = view.map_err(|halt| Stop::End(halt.words().clone()))?;
            if view.screen.tree().foreground().is_none_or(|window| window.root.is_some()) {
                break view;
            }
            self.driver.trail.spoil(Unfit::OwnerTookPart);
            self.driver.hand_over(StepError::protected_window().words().clone()).await?;
        };
        let frame = self.driver.lease.frame(view.screen.tree().size).size();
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
        Ok(Sight { screen: view.screen, text, picture })
    }

    async fn decide(&mut self, mut fresh: Event) -> Result<Reply, Stop> {
        let clock = self.driver.lease.clock().clone();
        let mut mended = Vec::new();
        loop {
            self.driver.lease.emit(&fresh);
            let began = clock.uptime();
            let request = Request { system: &self.system, tools: &self.tools, turns: self.history.turns() };
            match self.model.ask(request).await {
                Ok(reply) => {
                    self.spent += reply.usage;
                    let Usage { input, cached, output } = reply.usage;
                    let (usage, ms) =
                        (Tokens { input, cached, output }, clock.since(began).as_millis() as u64);
                    self.driver.lease.emit(&Event::Decided { reply: reply.raw.clone(), usage, ms });
                    return Ok(reply);
                }
                Err(error) if error.kind == Failure::Final || mended.contains(&error.kind) => {
                    return Err(Stop::End(error.why));
                }
                Err(error) => {
                    mended.push(error.kind);
                    let sight = self.look(false).await?;
                    fresh = self.history.start_afresh(&[], sight, self.model.takes_images());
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
        Report { success, answer, summary }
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

fn within_daily_cap(task: &Task, spent: Usage) -> Result<(), Stop> {
    if task.tokens_left_today.is_some_and(|left| spent.total() >= left) {
        return Err(Stop::End(words!(
            "Today's tokens are used up (see /usage). Simple orders still work; the cap starts afresh at midnight.",
            "今天的 token 额度已用完（见 /usage）。简单指令仍可使用，额度在午夜重置。"
        )));
    }
    Ok(())
}
