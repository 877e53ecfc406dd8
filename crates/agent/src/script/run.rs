//! The one runner. A routine runs strictly: whole labels only, and each step must show its effect.

use super::{Dismissal, Locator, Op, Page, Script, StepOptions, switches};
use crate::{
    session::{Session, TaskError},
    wording::{Phrase, Slots, fill, keywords::without_countdown},
};
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tapline_base::{
    Words,
    text::{cut, fold},
    words,
};
use tapline_screen::Screen;
use tapline_steps::{Step, StepOutput, find_app};

/// How long a page that has settled gets to bring what is looked for.
const TARGET_TIMEOUT: Duration = Duration::from_secs(2);
const EXPECT_TIMEOUT: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(200);
const MAX_DISMISSALS: u32 = 3;
const MAX_BACKS: u32 = 5;
const MAX_PAGES: u32 = 20;
const MAX_FINDINGS: usize = 10;
const FINDING_CHARS: usize = 1500;

pub enum Outcome {
    Finished,
    /// The screen was not as expected. A model could go on from here.
    Mismatch(Words),
    Ended(Words),
}

pub struct ScriptRunner<'a, 'd> {
    script: &'a Script,
    pub session: &'a mut Session<'d>,
    slots: Slots,
    reads_corrections: bool,
    /// The app that the last step brought up.
    opened: Option<String>,
    /// The number of the line last begun.
    pub line: usize,
    pub done: Vec<Words>,
    /// The steps that set a switch, typed a text, or needed approval.
    pub changes: Vec<Words>,
    /// What was asked, if a model chose the steps. Steps that the owner wrote are the job, whatever they find.
    pub job: Option<Phrase<'a>>,
    /// A switch was already as wanted, which proves nothing unless it is the one that was asked for.
    pub lacks_proof: bool,
    has_typed: bool,
    /// What the last few steps found out.
    pub found: Vec<String>,
    /// What the owner wrote meanwhile.
    pub corrections: Vec<String>,
    /// The target that it has yet to find is named by a slot.
    pub seeks_value: bool,
}

fn is_at(screen: &Screen, page: &Page) -> bool {
    let titled = |wanted: &String| screen.headings().iter().any(|heading| fold(heading) == fold(wanted));
    page.app.as_ref().is_none_or(|app| screen.package() == app) && page.heading.as_ref().is_none_or(titled)
}

impl<'a, 'd> ScriptRunner<'a, 'd> {
    pub fn new(script: &'a Script, session: &'a mut Session<'d>, slots: Slots) -> Self {
        Self {
            script,
            session,
            slots,
            reads_corrections: false,
            opened: None,
            line: 0,
            done: Vec::new(),
            changes: Vec::new(),
            job: None,
            lacks_proof: false,
            has_typed: false,
            found: Vec::new(),
            corrections: Vec::new(),
            seeks_value: false,
        }
    }

    /// With `reads_corrections`, it breaks off as soon as the owner writes.
    pub async fn run(&mut self, reads_corrections: bool) -> Outcome {
        self.reads_corrections = reads_corrections;
        let mut next = usize::from(self.opened.is_some());
        let mut rounds = Vec::new();
        while let Some(line) = self.script.lines.get(next) {
            self.line = line.number;
            next += 1;
            let ran = match &line.op {
                Op::Step(step, options) => self.step(step, options).await,
                Op::Expect(text) => self.expect(&fill(text, &self.slots)).await,
                Op::On(page) => self.reach_page(page).await,
                Op::RepeatStart => {
                    rounds.push(1);
                    Ok(())
                }
                Op::RepeatEnd { start, times } => {
                    if let Some(round) = rounds.pop().filter(|round| round < times) {
                        rounds.push(round + 1);
                        next = start + 1;
                    }
                    // A block of steps that never wait must not keep /stop waiting.
                    tokio::task::yield_now().await;
                    Ok(())
                }
            };
            match ran {
                Ok(()) => {}
                // The owner did this step by hand.
                Err(TaskError::HandedBack) if !self.script.is_routine() => {}
                Err(TaskError::Fatal(why)) => return Outcome::Ended(why),
                Err(stop) => {
                    // Words in answer to a question are no fault of the routine's.
                    self.read_corrections();
                    return Outcome::Mismatch(stop.words().clone());
                }
            }
        }
        Outcome::Finished
    }

    async fn step(&mut self, step: &Step, options: &StepOptions) -> Result<(), TaskError> {
        let mut names = Locator::of(step, options)
            .into_iter()
            .flat_map(|locator| [locator.label, locator.beside])
            .flatten();
        self.seeks_value = names.any(|name| fill(&name, &self.slots) != name);
        let mut step = step.clone();
        let mut options = options.clone();
        let texts = step.args.values_mut().filter_map(|value| match value {
            Value::String(text) => Some(text),
            _ => None,
        });
        texts.chain(&mut options.beside).for_each(|text| *text = fill(text, &self.slots));
        if self.session.lease.executor().needs_screen(&step) {
            self.session.ready_screen().await?;
        }
        let exact = self.script.is_routine() || options.scroll || options.beside.is_some();
        match Locator::of(&step, &options) {
            Some(locator) if exact => self.run_on_located(step, &locator, &options).await,
            Some(Locator { label: Some(label), field: false, .. }) => {
                // If it never shows, the tool says so.
                self.wait_until(TARGET_TIMEOUT, |screen| screen.shows(&label)).await?;
                self.act(&step).await.map(drop)
            }
            _ => self.act(&step).await.map(drop),
        }
    }

    /// A model's task may have begun in the app with which the routine begins.
    pub async fn skip_opening(&mut self) -> bool {
        let Some(Op::Step(step, _)) = self.script.lines.first().map(|line| &line.op) else { return false };
        let name = step.text("name").filter(|_| step.tool == "open_app");
        let Some((name, opened)) = name.zip(self.session.trace.just_opened()) else { return false };
        let apps = self.session.lease.apps().await.unwrap_or_default();
        self.opened =
            Some(opened).filter(|opened| find_app(&apps, &name).is_ok_and(|app| app.package == *opened));
        self.opened.is_some()
    }

    async fn run_on_located(
        &mut self,
        mut step: Step,
        locator: &Locator,
        options: &StepOptions,
    ) -> Result<(), TaskError> {
        let is_there = |screen: &Screen| locator.find(screen).is_ok();
        let mut screen = self.wait_until(Duration::ZERO, is_there).await?;
        if options.scroll && locator.candidates(&screen).len() < 2 {
            screen = self.scroll_until(screen, is_there).await?;
        }
        if !is_there(&screen) {
            screen = self.wait_until(TARGET_TIMEOUT, is_there).await?;
        }
        let element = locator.find(&screen).map_err(TaskError::Refused)?;
        // The filters of a search that the routine has made are the same each time.
        let job = self.job.as_ref().filter(|_| step.args.contains_key("state"));
        if job.is_some_and(|job| !self.has_typed && switches::is_picked_from_list(job, &screen, element)) {
            let name = element.label();
            self.seeks_value = true;
            return Err(TaskError::Refused(words!(
                "Nothing shows that “{name}” is the one that is meant today.",
                "无法确定“{name}”是不是这次要操作的那一项。"
            )));
        }
        let is_unnamed = job.is_some_and(|job| !switches::names_switch(job, &screen, element));
        self.seeks_value = false;
        step.args.retain(|name, _| name != "into" && (locator.field || !["text", "id"].contains(&&**name)));
        step.args.insert("element".into(), element.n.into());
        self.session.lease.use_numbers_of(&screen);
        let done = self.act(&step).await?;
        if !self.script.is_routine() {
            return Ok(());
        }
        self.lacks_proof |= is_unnamed && done.changed.is_none();
        let after = self.screen().await?;
        let name = element.label();
        let took = match (step.args.get("state"), step.args.get("text").and_then(Value::as_str)) {
            // A switch that cannot be seen now has raised a question, which the next line answers.
            (Some(_), _) if done.changed == Some(true) => locator.candidates(&after).iter().all(|now| {
                let (was, is) = (screen.switch_of(element), after.switch_of(now));
                is.is_none_or(|is| was.is_some_and(|was| was.checked != is.checked))
            }),
            // The tool has checked that the field holds it.
            (_, Some(_)) => true,
            _ => done.changed != Some(false) || options.quiet || element.selected,
        };
        if took {
            return Ok(());
        }
        Err(TaskError::Refused(words!("“{name}” did not respond as it should.", "“{name}”没有按预期响应。")))
    }

    async fn scroll_until(
        &mut self,
        mut screen: Arc<Screen>,
        holds: impl Fn(&Screen) -> bool,
    ) -> Result<Arc<Screen>, TaskError> {
        for direction in ["down", "up"] {
            let page = Step::new("scroll_to_find", json!({"direction": direction}));
            for _ in 0..MAX_PAGES {
                if holds(&screen) || self.session.run_traced(&page).await?.changed != Some(true) {
                    break;
                }
                screen = self.screen().await?;
            }
        }
        Ok(screen)
    }

    async fn expect(&mut self, text: &str) -> Result<(), TaskError> {
        if self.wait_until(EXPECT_TIMEOUT, |screen| screen.shows(text)).await?.shows(text) {
            return Ok(());
        }
        Err(TaskError::Refused(words!("“{text}” did not appear.", "“{text}”没有出现。")))
    }

    async fn reach_page(&mut self, page: &Page) -> Result<(), TaskError> {
        let heading = page.heading.as_ref().map(|heading| fill(heading, &self.slots));
        let page = Page { heading, app: page.app.clone() };
        let is_there = |screen: &Screen| is_at(screen, &page);
        // An app opens on whatever page it was left at, and Back leads from there to its first.
        if let Some(app) = self.opened.take().filter(|app| page.app.as_ref() == Some(app)) {
            for _ in 0..MAX_BACKS {
                let screen = self.wait_until(LOOK_EVERY, is_there).await?;
                if is_there(&screen) {
                    break;
                }
                if screen.package() != app {
                    self.session.run_traced(&Step::new("open_app", json!({"name": app}))).await?;
                    break;
                }
                if self.session.run_traced(&Step::new("press_key", json!({"key": "back"}))).await?.changed
                    != Some(true)
                {
                    break;
                }
            }
        }
        if is_there(&*self.wait_until(TARGET_TIMEOUT, is_there).await?) {
            return Ok(());
        }
        let name = page.heading.as_ref().or(page.app.as_ref()).map_or("", |name| name);
        Err(TaskError::Refused(words!("The screen is not “{name}”.", "当前界面不是“{name}”。")))
    }

    /// The first screen of which `holds` is true, or the last one seen. Known pop-ups are closed.
    async fn wait_until(
        &mut self,
        timeout: Duration,
        holds: impl Fn(&Screen) -> bool,
    ) -> Result<Arc<Screen>, TaskError> {
        let clock = self.session.lease.clock().clone();
        let mut since = clock.uptime();
        let mut dismissed = 0;
        loop {
            let screen = self.screen().await?;
            if holds(&screen) {
                return Ok(screen);
            }
            let button = self.script.dismissals.iter().find_map(|dismissal| dismissal.button(&screen));
            if let Some(n) = button.filter(|_| dismissed < MAX_DISMISSALS) {
                self.session.lease.use_numbers_of(&screen);
                match self.session.run_traced(&Step::new("tap", json!({"element": n}))).await {
                    // An advert may leave by itself at any moment.
                    Ok(_) | Err(TaskError::Refused(_)) => {
                        since = clock.uptime();
                        dismissed += 1;
                    }
                    Err(stop) => return Err(stop),
                }
            } else if clock.since(since) >= timeout {
                return Ok(screen);
            } else {
                clock.sleep(LOOK_EVERY).await;
            }
        }
    }

    async fn screen(&mut self) -> Result<Arc<Screen>, TaskError> {
        self.session.checkpoint().await?;
        self.session.ready_screen().await
    }

    /// After any pause, since that is when the owner is most likely to write.
    async fn stop_if_corrected(&mut self) -> Result<(), TaskError> {
        self.session.checkpoint().await?;
        self.read_corrections();
        if self.corrections.is_empty() {
            return Ok(());
        }
        Err(TaskError::Refused(words!("The owner wrote.", "你发来了新消息。")))
    }

    fn read_corrections(&mut self) {
        if self.reads_corrections {
            self.corrections.extend(self.session.corrections());
        }
    }

    async fn act(&mut self, step: &Step) -> Result<StepOutput, TaskError> {
        self.stop_if_corrected().await?;
        let done = self.session.run_traced(step).await?;
        self.opened = self.session.trace.just_opened();
        self.has_typed |= step.tool == "input_text";
        let mut doing = done.doing.clone();
        if step.args.contains_key("state") && done.changed.is_none() {
            doing = words!("{doing} (it was so already)", "{doing}（原本就是）"; doing);
        } else if step.tool == "get_screen_info" {
            let screen = self.screen().await?;
            self.found.push(cut(screen.text(), FINDING_CHARS).into_owned());
        } else if !done.found.is_empty() {
            self.found.push(cut(&done.found, FINDING_CHARS).into_owned());
        }
        self.found.drain(..self.found.len().saturating_sub(MAX_FINDINGS));
        if step.args.contains_key("state") || step.tool == "input_text" || done.approved_risk.is_some() {
            self.changes.push(doing.clone());
        }
        self.done.push(doing);
        Ok(done)
    }
}

impl Dismissal {
    fn button(&self, screen: &Screen) -> Option<u32> {
        let wanted = without_countdown(&self.label);
        let mut buttons =
            screen.elements().iter().filter(|e| !e.editable && without_countdown(e.label()) == wanted);
        let button = buttons.next().filter(|_| !wanted.is_empty() && buttons.next().is_none())?;
        is_at(screen, &Page { app: None, heading: self.heading.clone() }).then_some(button.n)
    }
}
