//! Scripts: `#` lines that run with no model. A routine is a script with `#when` lines, so one
//! parser and one runner serve both.

mod arguments;
mod locator;
mod parse;
mod run;
mod slot_use;
mod switches;
mod write;

pub(crate) use arguments::plain_text;
pub(crate) use locator::Locator;
pub(crate) use run::{Outcome, ScriptRunner};
pub(crate) use switches::is_picked_from_list;
pub use write::script_of;
pub(crate) use write::{quote, step_line};

use crate::{
    Report, Task,
    session::{Session, TaskError},
    wording::Wording,
};
use serde::Serialize;
use tapline_base::{Words, text::is_invisible, words};
use tapline_steps::{Executor, Step};

/// So many mistakes are named at once.
const MAX_NAMED: usize = 5;

#[derive(Debug, Default)]
pub struct Script {
    pub(crate) requests: Vec<Request>,
    /// The model reads the answer off the last screen.
    pub(crate) then_read: bool,
    pub(crate) dismissals: Vec<Dismissal>,
    pub(crate) lines: Vec<Line>,
}

/// A `#when` line.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub line: usize,
    pub wording: Wording,
    /// Stands for the owner's facts as they were when a model chose these steps for it. `None` if
    /// the owner wrote it.
    pub facts: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Line {
    pub number: usize,
    pub op: Op,
}

#[derive(Debug)]
pub(crate) enum Op {
    Step(Step, StepOptions),
    Expect(String),
    On(Page),
    RepeatStart,
    /// `start` is the index of its block's first line.
    RepeatEnd {
        start: usize,
        times: u32,
    },
}

/// What a line asks of the runner, beyond the tool's own arguments.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StepOptions {
    /// Another text of the target's row or card.
    pub beside: Option<String>,
    /// The target may be anywhere in its list.
    pub scroll: bool,
    /// The screen need not change.
    pub quiet: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Page {
    pub app: Option<String>,
    pub heading: Option<String>,
}

/// A button that closes an advert or a pop-up, tapped only when that is in the way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dismissal {
    pub label: String,
    pub heading: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ScriptError {
    /// From 1.
    pub line: usize,
    pub why: Words,
}

/// A repeat block, by its lines' numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Block {
    pub from: usize,
    pub to: usize,
    pub times: u32,
}

impl Script {
    /// The blocks that are whole, whatever else is wrong with the text.
    pub fn blocks(text: &str) -> Vec<Block> {
        let lines = Self::unchecked(text).lines;
        let ends = lines.iter().filter_map(|line| match line.op {
            Op::RepeatEnd { start, times } => {
                Some(Block { from: lines[start].number, to: line.number, times })
            }
            _ => None,
        });
        ends.collect()
    }

    /// Whether a message is meant as a script.
    pub fn is_meant(text: &str) -> bool {
        let mut lines = text.split(['\n', '\r']).map(trimmed);
        lines
            .find(|line| !line.is_empty() && !line.starts_with("//"))
            .is_some_and(|l| l.starts_with(['#', '＃']))
    }

    /// Reads all of it, and checks each step against the tools that are on.
    pub fn checked(text: &str, executor: &Executor) -> Result<Self, Vec<ScriptError>> {
        let (script, mut mistakes) = parse::parse(text);
        for line in &script.lines {
            if let Op::Step(step, _) = &line.op
                && let Err(why) = executor.check(step)
            {
                let why = parse::unknown_command(&step.tool, executor).unwrap_or(why);
                mistakes.push(ScriptError { line: line.number, why });
            }
        }
        mistakes.extend(script.slot_mistakes());
        mistakes.sort_by_key(|mistake| mistake.line);
        if mistakes.is_empty() { Ok(script) } else { Err(mistakes) }
    }

    /// Whether it has a `#when` line.
    pub fn is_routine(&self) -> bool {
        !self.requests.is_empty()
    }

    /// As much as can be read, whatever else is wrong with the text.
    pub(crate) fn unchecked(text: &str) -> Self {
        parse::parse(text).0
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = (&Step, &StepOptions)> {
        self.lines.iter().filter_map(|line| match &line.op {
            Op::Step(step, options) => Some((step, options)),
            _ => None,
        })
    }
}

impl ScriptError {
    /// For the owner: each with its line.
    pub fn explain(mistakes: &[Self]) -> Words {
        let mut all =
            words!("The script has mistakes, so none of it was run.", "脚本有误，因此一步也没有执行。");
        for Self { line, why } in mistakes.iter().take(MAX_NAMED) {
            all = words!("{all}\nLine {line}: {why}", "{all}\n第 {line} 行：{why}"; all, why);
        }
        match mistakes.len().saturating_sub(MAX_NAMED) {
            0 => all,
            more => words!("{all}\nAnd {more} more.", "{all}\n另有 {more} 处。"; all),
        }
    }
}

fn trimmed(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// `None` if the task is no script.
pub(crate) async fn solve(task: &Task, session: &mut Session<'_>) -> Result<Option<Report>, TaskError> {
    if !Script::is_meant(&task.text) {
        return Ok(None);
    }
    let script = Script::checked(&task.text, session.lease.executor())
        .map_err(|mistakes| TaskError::Fatal(ScriptError::explain(&mistakes)))?;
    if let Some(slot) = script.requests.iter().flat_map(|request| request.wording.slots()).next() {
        return Err(TaskError::Fatal(words!(
            "This is a routine that needs a value for {{{slot}}}. Send its request instead.",
            "这是一个例程，需要 {{{slot}}} 的值。请直接发送它对应的请求。"
        )));
    }
    // A model chose the steps of a routine, also when the owner runs it by its text.
    session.lease.set_owner_writes_steps(!script.is_routine());
    let mut runner = ScriptRunner::new(&script, session, Vec::new());
    let outcome = runner.run(false).await;
    let count = runner.done.len();
    let line = runner.line;
    let steps = if count == 1 { words!("1 step", "1 步") } else { words!("{count} steps", "{count} 步") };
    let (success, said) = match outcome {
        Outcome::Finished => {
            (true, words!("The script ran to its end: {steps}.", "脚本已执行完毕，共 {steps}。"; steps))
        }
        Outcome::Mismatch(why) | Outcome::Ended(why) => (
            false,
            words!("The script stopped at line {line}, after {steps}: {why}", "脚本执行 {steps}后停在第 {line} 行：{why}"; steps, why),
        ),
    };
    let said =
        runner.found.iter().fold(said, |said, found| words!("{said}\n{found}", "{said}\n{found}"; said));
    Ok(Some(Report::plain(success, &said, task.lang)))
}
