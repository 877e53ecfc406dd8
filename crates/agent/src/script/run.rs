//! The one runner. A routine runs strictly: whole labels only, and each step must show its effect.

use super::{Care, Dismissal, Mark, Op, Page, Script};
use crate::{
    driver::{Driver, Stop},
    routine::{Slots, fill, without_countdown},
};
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tapline_base::{
    Words,
    text::{cut, fold},
    words,
};
use tapline_screen::Screen;
use tapline_steps::{Step, StepOutput};

/// How long a page that has settled gets to bring what is looked for.
const PATIENCE: Duration = Duration::from_secs(2);
const EXPECT_PATIENCE: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(200);
const MOST_DISMISSALS: u32 = 3;
const MOST_BACKS: u32 = 5;
const MOST_PAGES: u32 = 20;
const MOST_FINDINGS: usize = 10;
const FINDING_CHARS: usize = 1500;

pub enum Outcome {
    Finished,
    /// The screen was not as expected. A model could go on from here.
    Astray(Words),
    Ended(Words),
}

pub struct Run<'a, 'd> {
    script: &'a Script,
    driver: &'a mut Driver<'d>,
    slots: Slots,
    /// The app that the last step brought up.
    opened: Option<String>,
    /// The number of the line last begun.
    pub line: usize,
    pub done: Vec<Words>,
    /// What the last few steps found out.
    pub found: Vec<String>,
    /// What the owner wrote meanwhile.
    pub corrections: Vec<String>,
    /// The target that it has yet to find is named by a slot.
    pub seeks_value: bool,
}

pub fn is_at(screen: &Screen, page: &Page) -> bool {
    let titled = |wanted: &String| screen.headings().iter().any(|heading| fold(heading) == fold(wanted));
    page.app.as_ref().is_none_or(|app| screen.package() == app) && page.heading.as_ref().is_none_or(titled)
}

impl<'a, 'd> Run<'a, 'd> {
    pub fn new(script: &'a Script, driver: &'a mut Driver<'d>, slots: Slots) -> Self {
        let (done, found, corrections) = Default::default();
        Self { script, driver, slots, opened: None, line: 0, done, found, corrections, seeks_value: false }
    }

    /// With `heeds_owner`, it breaks off as soon as the owner writes.
    pub async fn all(&mut self, heeds_owner: bool) -> Outcome {
        let (mut next, mut rounds) = (0, Vec::new());
        while let Some(line) = self.script.lines.get(next) {
            (self.line, next) = (line.number, next + 1);
            if heeds_owner {
                self.corrections = self.driver.corrections();
                if !self.corrections.is_empty() {
                    return Outcome::Astray(words!("The owner wrote.", "你发来了新消息。"));
                }
            }
            let ran = match &line.op {
                Op::Step(step, care) => self.step(step, care).await,
                Op::Expect(text) => self.expect(&fill(text, &self.slots)).await,
                Op::On(page) => self.arrive(page).await,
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
                Err(Stop::HandedBack) if !self.script.is_routine() => {}
                Err(Stop::End(why)) => return Outcome::Ended(why),
                Err(stop) => {
                    // Words in answer to a question are no fault of the routine's.
                    if heeds_owner {
                        self.corrections = self.driver.corrections();
                    }
                    return Outcome::Astray(stop.words().clone());
                }
            }
        }
        Outcome::Finished
    }

    async fn step(&mut self, step: &Step, care: &Care) -> Result<(), Stop> {
        let mut names = Mark::of(step, care).into_iter().flat_map(|mark| [mark.label, mark.beside]).flatten();
        self.seeks_value = names.any(|name| fill(&name, &self.slots) != name);
        let (mut step, mut care) = (step.clone(), care.clone());
        let texts = step.args.values_mut().filter_map(|value| match value {
            Value::String(text) => Some(text),
            _ => None,
        });
        texts.chain(&mut care.beside).for_each(|text| *text = fill(text, &self.slots));
        if step.args.get("key") != Some(&json!("lock")) {
            self.driver.ready().await?;
        }
        let exact = self.script.is_routine() || care.scroll || care.beside.is_some();
        match Mark::of(&step, &care) {
            Some(mark) if exact => self.aimed(step, &mark, &care).await,
            Some(Mark { label: Some(label), field: false, .. }) => {
                // If it never shows, the tool says so.
                self.until(PATIENCE, |screen| screen.shows(&label)).await?;
                self.act(&step).await.map(drop)
            }
            _ => self.act(&step).await.map(drop),
        }
    }

    async fn aimed(&mut self, mut step: Step, mark: &Mark, care: &Care) -> Result<(), Stop> {
        let is_there = |screen: &Screen| mark.find(screen).is_ok();
        let mut screen = self.until(Duration::ZERO, is_there).await?;
        if care.scroll && mark.candidates(&screen).len() < 2 {
            screen = self.scroll_until(screen, is_there).await?;
        }
        if !is_there(&screen) {
            screen = self.until(PATIENCE, is_there).await?;
        }
        let element = mark.find(&screen).map_err(Stop::Refused)?;
        self.seeks_value = false;
        step.args.retain(|name, _| name != "into" && (mark.field || !["text", "id"].contains(&&**name)));
        step.args.insert("element".into(), element.n.into());
        self.driver.lease.use_numbers_of(&screen);
        let done = self.act(&step).await?;
        if !self.script.is_routine() {
            return Ok(());
        }
        let (after, name) = (self.screen().await?, element.label());
        let took = match (step.args.get("state"), step.args.get("text").and_then(Value::as_str)) {
            // A switch that cannot be seen now has raised a question, which the next line answers.
            (Some(_), _) if done.changed == Some(true) => mark.candidates(&after).iter().all(|now| {
                let (was, is) = (screen.switch_of(element), after.switch_of(now));
                is.is_none_or(|is| was.is_some_and(|was| was.checked != is.checked))
            }),
            // Fields may reformat text, but must lose none of it.
            (_, Some(typed)) => {
                let letters = |text: &str| fold(text).replace(|c: char| !c.is_alphanumeric(), "");
                let held = after.focused_field().and_then(|field| field.value.as_deref());
                done.found.is_empty() || held.is_none_or(|held| letters(held) == letters(typed))
            }
            _ => done.changed != Some(false) || care.quiet || element.selected,
        };
        if took {
            return Ok(());
        }
        Err(Stop::Refused(words!("“{name}” did not respond as it should.", "“{name}”没有按预期响应。")))
    }

    async fn scroll_until(
        &mut self,
        mut screen: Arc<Screen>,
        holds: impl Fn(&Screen) -> bool,
    ) -> Result<Arc<Screen>, Stop> {
        for direction in ["down", "up"] {
            let page = Step::new("scroll_to_find", json!({"direction": direction}));
            for _ in 0..MOST_PAGES {
                if holds(&screen) || self.driver.traced(&page).await?.changed != Some(true) {
                    break;
                }
                screen = self.screen().await?;
            }
        }
        Ok(screen)
    }

    async fn expect(&mut self, text: &str) -> Result<(), Stop> {
        if self.until(EXPECT_PATIENCE, |screen| screen.shows(text)).await?.shows(text) {
            return Ok(());
        }
        Err(Stop::Refused(words!("“{text}” did not appear.", "“{text}”没有出现。")))
    }

    async fn arrive(&mut self, page: &Page) -> Result<(), Stop> {
        let heading = page.heading.as_ref().map(|heading| fill(heading, &self.slots));
        let page = Page { heading, app: page.app.clone() };
        let is_there = |screen: &Screen| is_at(screen, &page);
        // An app opens on whatever page it was left at, and Back leads from there to its first.
        if let Some(app) = self.opened.take().filter(|app| page.app.as_ref() == Some(app)) {
            for _ in 0..MOST_BACKS {
                let screen = self.until(LOOK_EVERY, is_there).await?;
                if is_there(&screen) {
                    break;
                }
                if screen.package() != app {
                    self.driver.traced(&Step::new("open_app", json!({"name": app}))).await?;
                    break;
                }
                if self.driver.traced(&Step::new("press_key", json!({"key": "back"}))).await?.changed
                    != Some(true)
                {
                    break;
                }
            }
        }
        if is_there(&*self.until(PATIENCE, is_there).await?) {
            return Ok(());
        }
        let name = page.heading.as_ref().or(page.app.as_ref()).map_or("", |name| name);
        Err(Stop::Refused(words!("The screen is not “{name}”.", "当前界面不是“{name}”。")))
    }

    /// The first screen of which `holds` is true, or the last one seen. Known pop-ups are closed.
    async fn until(
        &mut self,
        patience: Duration,
        holds: impl Fn(&Screen) -> bool,
    ) -> Result<Arc<Screen>, Stop> {
        let clock = self.driver.lease.clock().clone();
        let (mut since, mut dismissed) = (clock.uptime(), 0);
        loop {
            let screen = self.screen().await?;
            if holds(&screen) {
                return Ok(screen);
            }
            let button = self.script.dismissals.iter().find_map(|dismissal| dismissal.button(&screen));
            if let Some(n) = button.filter(|_| dismissed < MOST_DISMISSALS) {
                self.driver.lease.use_numbers_of(&screen);
                match self.driver.traced(&Step::new("tap", json!({"element": n}))).await {
                    // An advert may leave by itself at any moment.
                    Ok(_) | Err(Stop::Refused(_)) => (since, dismissed) = (clock.uptime(), dismissed + 1),
                    Err(stop) => return Err(stop),
                }
            } else if clock.since(since) >= patience {
                return Ok(screen);
            } else {
                clock.sleep(LOOK_EVERY).await;
            }
        }
    }

    async fn screen(&mut self) -> Result<Arc<Screen>, Stop> {
        self.driver.may_go_on().await?;
        self.driver.ready().await
    }

    async fn act(&mut self, step: &Step) -> Result<StepOutput, Stop> {
        let done = self.driver.traced(step).await?;
        self.opened = self.driver.trail.just_opened();
        let mut doing = done.doing.clone();
        if step.args.contains_key("state") && done.changed.is_none() {
            doing = words!("{doing} (it was so already)", "{doing}（原本就是）"; doing);
        } else if step.tool == "get_screen_info" {
            let screen = self.screen().await?;
            self.found.push(cut(screen.text(), FINDING_CHARS).into_owned());
        } else if !done.found.is_empty() {
            self.found.push(cut(&done.found, FINDING_CHARS).into_owned());
        }
        self.found.drain(..self.found.len().saturating_sub(MOST_FINDINGS));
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
