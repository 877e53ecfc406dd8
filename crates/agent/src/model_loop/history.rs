//! The conversation. It only grows, so that providers' caches hit and signed reasoning stays
//! valid, until its old screens cost more than they save. Then it starts afresh from the goal,
//! the steps done and the current screen.

use super::{batch::Batch, prompt};
use bytes::Bytes;
use std::{collections::VecDeque, sync::Arc};
use tapline_base::text::cut;
use tapline_model::{Content, Reply, Turn};
use tapline_screen::Screen;
use tapline_steps::{Event, Step};

/// About the size of the fixed prompt; a token is roughly three bytes in either language.
const MAX_STALE_BYTES: usize = 2400;
/// Where the provider caches, old turns cost a fraction and are worth keeping for longer.
const CACHE_DISCOUNT: usize = 5;
const PICTURE_BYTES: usize = 3000;
/// The screens kept through a fresh start, and how much of each.
const MAX_READ: usize = 4;
const READ_CHARS: usize = 500;
const MAX_LOGGED: usize = 120;
const REMARK_CHARS: usize = 600;

/// A screen as the model gets it.
pub struct Observation {
    pub screen: Arc<Screen>,
    pub text: String,
    pub picture: Option<Content>,
}

pub struct History {
    goal: String,
    attached: Vec<Bytes>,
    turns: Vec<Turn>,
    log: VecDeque<String>,
    /// Screens that the model read and left, as opposed to tapped its way through: the place
    /// where it found what it may need later.
    read: VecDeque<String>,
    shown: Option<Arc<Screen>>,
    /// The size of all that a fresh start would drop.
    stale_bytes: usize,
    cached: bool,
}

impl History {
    pub fn new(goal: String, attached: Vec<Bytes>) -> Self {
        let (log, read) = Default::default();
        Self { goal, attached, turns: Vec::new(), log, read, shown: None, stale_bytes: 0, cached: false }
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    pub fn replied(&mut self, reply: Reply) {
        self.cached |= reply.usage.cached > 0;
        if !reply.calls.is_empty() && !reply.text.trim().is_empty() {
            self.log.push_back(format!("you noted {:?}", cut(reply.text.trim(), REMARK_CHARS)));
        }
        // A cut-off turn may hold half a call.
        if !reply.cut_off && !reply.is_empty() {
            self.turns.push(Turn::Assistant(reply));
        }
    }

    /// Adds what came of the last reply and the next screen, and returns what is new to the model.
    pub fn add(&mut self, last: &mut Batch, notes: &[String], observation: Observation, sees: bool) -> Event {
        self.log.extend(last.log.drain(..));
        self.log.drain(..self.log.len().saturating_sub(MAX_LOGGED));
        if last.steps.first().is_some_and(leaves_unused) {
            self.remember_shown();
        }
        let corrections = last.corrections.drain(..).map(|text| format!("The owner adds: {text}"));
        let lasting: Vec<_> = last.guidance.drain(..).chain(corrections).collect();
        for addition in &lasting {
            self.goal += &format!("\n{addition}");
        }
        let worth_keeping = MAX_STALE_BYTES * if self.cached { CACHE_DISCOUNT } else { 1 };
        // An error or a finding is answered in place: the model must see what it belongs to.
        let pending = last.results.iter().any(|result| result.failed) || last.changed.is_none();
        let limit = if pending { 4 * worth_keeping } else { worth_keeping };
        if self.turns.is_empty() || self.stale_bytes > limit {
            return self.restart(notes, observation, sees);
        }
        let mut results = std::mem::take(&mut last.results);
        let mut said: Vec<_> = notes.iter().chain(&lasting).cloned().map(Content::Text).collect();
        let seen = self.seen(observation);
        match results.last_mut() {
            Some(result) => result.content.extend(seen),
            None => said.extend(seen),
        }
        let fresh = shown(results.iter().flat_map(|result| &result.content).chain(&said));
        self.stale_bytes +=
            results.iter().flat_map(|result| &result.content).chain(&said).map(weight).sum::<usize>();
        self.turns.extend((!results.is_empty()).then_some(Turn::Results(results)));
        self.turns.extend((!said.is_empty()).then_some(Turn::User(said)));
        fresh
    }

    pub fn restart(&mut self, notes: &[String], observation: Observation, sees: bool) -> Event {
        let mut text = self.goal.clone();
        for (heading, lines) in [("Done so far:", &self.log), ("Seen earlier:", &self.read)] {
            if !lines.is_empty() {
                text =
                    lines.iter().fold(format!("{text}\n{heading}"), |text, line| format!("{text}\n- {line}"));
            }
        }
        if !sees && !self.attached.is_empty() {
            text += "\n(The owner attached a picture, which you cannot see.)";
        }
        let mut content =
            vec![Content::Text(notes.iter().fold(text, |text, note| format!("{text}\n{note}")))];
        let attached = self.attached.iter().filter(|_| sees);
        content.extend(attached.map(|data| Content::Photo { mime: mime_of(data), data: data.clone() }));
        let seen = self.seen(observation);
        // The first screenshot is not counted, so that a model that missed sees its tap beside the result.
        self.stale_bytes =
            seen.iter().filter(|content| matches!(content, Content::Text(_))).map(weight).sum();
        content.extend(seen);
        let fresh = shown(content.iter());
        self.turns = vec![Turn::User(content)];
        fresh
    }

    fn seen(&mut self, observation: Observation) -> Vec<Content> {
        self.shown = Some(observation.screen);
        [Content::Text(observation.text)].into_iter().chain(observation.picture).collect()
    }

    fn remember_shown(&mut self) {
        let Some(screen) = &self.shown else { return };
        let read = cut(&prompt::without_numbers(screen), READ_CHARS).into_owned();
        if !self.read.contains(&read) {
            self.read.push_back(read);
            self.read.drain(..self.read.len().saturating_sub(MAX_READ));
        }
    }
}

/// Whether it takes a screen away without acting on anything in it.
fn leaves_unused(step: &Step) -> bool {
    let scrolls_on = step.tool == "scroll_to_find" && !step.args.contains_key("text");
    let leaves = step.tool == "press_key" && step.args.get("key").is_some_and(|key| key != "enter");
    scrolls_on || leaves || step.tool == "open_app"
}

fn weight(content: &Content) -> usize {
    match content {
        Content::Text(text) => text.len(),
        Content::Image { .. } | Content::Photo { .. } => PICTURE_BYTES,
    }
}

fn shown<'a>(content: impl Iterator<Item = &'a Content>) -> Event {
    let (mut texts, mut image) = (Vec::new(), false);
    for part in content {
        match part {
            Content::Text(text) => texts.push(&**text),
            Content::Image { .. } | Content::Photo { .. } => image = true,
        }
    }
    Event::Shown { text: texts.join("\n"), image }
}

fn mime_of(image: &[u8]) -> &'static str {
    match image {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [b'G', b'I', b'F', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', ..] => "image/webp",
        _ => "image/jpeg",
    }
}
