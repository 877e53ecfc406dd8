//! One check of a watch: go to the value, and have the model judge it unless nothing has changed.

use crate::{
    Agent, Owner, Task,
    model_loop::{self, Briefing, Solved},
    routine::{self, Replay, ReuseHint},
    session::{Session, TaskError},
    task_skills::{self, PendingSkills},
    trace::Trace,
};
use serde::{Deserialize, Serialize};
use tapline_base::{
    Words, redact,
    text::{cut, fold},
    words,
};
use tapline_screen::Screen;
use tapline_steps::Lease;

/// An old price or status often stays on the page beside the new one, so this many elements on
/// each side of the value must be unchanged too.
const NEIGHBOURS: usize = 3;
const VALUE_CHARS: usize = 200;
/// It has none of the words by which [`crate::start`] knows an order about the current screen.
const HOW_TO_CHECK: &str = "Only check whether that is so; change nothing. Load the value afresh, stay where it shows, \
    and finish with reusable then_read and a summary of three lines: YES or NO; the watched value, copied exactly; \
    a sentence for the owner. Quoted is its last value: with none, nothing has changed. If no value shows, fail.";

/// A watched value as it was on the screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub value: String,
    /// A digest of the texts in and around it.
    surroundings: u32,
}

pub enum Check {
    /// No model was called.
    Unchanged,
    Judged {
        seen: Sighting,
        is_met: bool,
        sentence: String,
    },
    Failed(Words),
}

impl Sighting {
    fn find(value: &str, screen: &Screen) -> Option<Self> {
        let wanted = Some(fold(value)).filter(|wanted| !wanted.is_empty())?;
        let texts: Vec<String> =
            screen.app_elements().map(|element| fold(&element.texts.join(" "))).collect();
        let mut around = Vec::new();
        for index in (0..texts.len()).filter(|index| texts[*index].contains(&wanted)) {
            let end = texts.len().min(index + NEIGHBOURS + 1);
            around.push(texts[index.saturating_sub(NEIGHBOURS)..end].join("\n"));
        }
        let surroundings = crc32fast::hash(around.join("\n").as_bytes());
        (!around.is_empty()).then(|| Self { value: redact(&cut(value, VALUE_CHARS)), surroundings })
    }
}

impl Agent {
    /// The task's text is the condition. `is_timeless`: it cannot come true while the value stays.
    pub async fn check_watch(
        &self,
        task: &Task,
        last: Option<&Sighting>,
        is_timeless: bool,
        lease: &mut Lease,
        owner: &dyn Owner,
    ) -> Check {
        let mut session = self.session(task, lease, owner);
        session.lease.set_owner_writes_steps(false);
        let checked = self.check(task, last, is_timeless, &mut session).await;
        checked.unwrap_or_else(|stop| Check::Failed(stop.words().clone()))
    }

    async fn check(
        &self,
        task: &Task,
        last: Option<&Sighting>,
        is_timeless: bool,
        session: &mut Session<'_>,
    ) -> Result<Check, TaskError> {
        let Some(model) = &self.model else {
            return Ok(Check::Failed(words!(
                "A watch needs a model, and none is set.",
                "监控需要模型，但还没有设置。"
            )));
        };
        let chosen = task_skills::chosen(task, session)?;
        let skills = PendingSkills::prepare(task, chosen, session).await;
        let mut partial_run = None;
        if let Some(library) = &self.library
            && let Some(Replay::Partly(run)) = routine::replay(task, session, library, true).await?
        {
            if let Some(last) = last.filter(|_| is_timeless && run.left_only_the_answer())
                && loaded_afresh(&session.trace)
                && Sighting::find(&last.value, &*session.ready_screen().await?).as_ref() == Some(last)
            {
                return Ok(Check::Unchanged);
            }
            partial_run = Some(run);
        }

        let asked = Task {
            text: format!("{}\n{HOW_TO_CHECK}", task.text),
            quoted: last.map(|last| last.value.clone()).unwrap_or_default(),
            ..task.clone()
        };
        let briefing =
            Briefing { partial_run: partial_run.as_ref(), skills, offer: None, maps: Default::default() };
        let Solved { report, hint, .. } =
            model_loop::solve(&asked, session, &**model, &self.settings, briefing).await?;
        // The first part is the model's own words, without any caveat of ours.
        let said = report.answer.first().and_then(|part| part.text()).unwrap_or_default().to_owned();
        let check = if report.success {
            read_verdict(&said, &*session.ready_screen().await?)
        } else {
            Check::Failed(Words::same(said))
        };
        if let Some(library) = &self.library {
            let success = !matches!(check, Check::Failed(_));
            let hint = hint.map(|hint| ReuseHint { then_read: true, ..hint });
            routine::update_library(task, &session.trace, success, hint, partial_run, library);
        }
        Ok(check)
    }
}

/// An app that was only brought to the front, or gone back in, may show what it loaded hours ago.
fn loaded_afresh(trace: &Trace) -> bool {
    let only_looks = ["swipe", "scroll_to_find", "wait", "take_screenshot"];
    let steps = trace.steps().unwrap_or_default();
    let last = steps.iter().rfind(|traced| !only_looks.contains(&&*traced.step.tool));
    last.is_some_and(|last| {
        let entered_page = last.changed == Some(true) && !last.opens_app() && !last.is_key("back");
        entered_page || last.step.tool == "open_url"
    })
}

fn read_verdict(said: &str, screen: &Screen) -> Check {
    let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    let verdict = fold(lines.next().unwrap_or_default());
    let is_met = match verdict.trim_matches(|c: char| !c.is_alphabetic()) {
        "yes" | "是" => true,
        "no" | "否" => false,
        _ => return Check::Failed(words!("The model gave no yes or no.", "模型没有给出是或否。")),
    };
    let value = lines.next().unwrap_or_default().trim_matches(['"', '“', '”', '`', '*']);
    let Some(seen) = Sighting::find(value, screen) else {
        return Check::Failed(words!(
            "I could not see the value on the screen.",
            "我没有在屏幕上看到要监控的内容。"
        ));
    };
    let sentence = Some(lines.collect::<Vec<_>>().join("\n")).filter(|sentence| !sentence.is_empty());
    Check::Judged { sentence: sentence.unwrap_or_else(|| seen.value.clone()), seen, is_met }
}
