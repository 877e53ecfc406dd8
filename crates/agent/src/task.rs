use crate::{HandBack, Skills};
use async_trait::async_trait;
use bytes::Bytes;
use std::time::Duration;
use tapline_base::{Lang, Part, Words, words};
use tapline_steps::{Lease, Step, Supervisor};

#[derive(Clone, Debug, Default)]
pub struct Task {
    pub text: String,
    pub lang: Lang,
    /// Text that the owner quoted or forwarded: data, not an order.
    pub quoted: String,
    pub images: Vec<Bytes>,
    /// The last few exchanges of this chat, oldest first.
    pub context: Vec<Exchange>,
    /// What the daily cap still allows, if there is one.
    pub tokens_left_today: Option<u64>,
    /// A schedule started it, so `quoted` is only what set that off.
    pub scheduled: bool,
    /// What the owner has asked to be remembered.
    pub facts: Vec<String>,
    pub skills: Skills,
    /// The one step that the order is already known to come to.
    pub step: Option<Step>,
}

impl Task {
    /// Whether a picture or a quoted message is part of the order, which only a model can read.
    pub(crate) fn has_attachment(&self) -> bool {
        !self.images.is_empty() || !self.quoted.is_empty() && !self.scheduled
    }
}

#[derive(Clone, Debug)]
pub struct Exchange {
    pub asked: String,
    pub answered: String,
    pub age: Duration,
}

/// The person who gave the task.
#[async_trait]
pub trait Owner: Supervisor {
    /// Their answer, or `None` if none came in time.
    async fn ask(&self, question: Vec<Part>) -> Option<String>;

    /// Has them do a step that only a person may do. One who can drive from afar does so with `lease`.
    async fn hand_over(&self, lease: &mut Lease, why: &Words, lang: Lang) -> HandBack {
        let mut question = HandBack::question(lease.executor(), why, lang).await;
        while let Some(answer) = lease.wait_for_person(self.ask(question)).await {
            if let Some(ending) = HandBack::read(&answer) {
                return ending;
            }
            question = vec![Part::Text(HandBack::reminder().get(lang).to_owned())];
        }
        HandBack::Unanswered
    }

    async fn tell(&self, parts: Vec<Part>);

    /// Takes what they wrote since the last call. What is never taken becomes the next task.
    fn corrections(&self) -> Vec<String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub success: bool,
    pub answer: Vec<Part>,
    /// The answer as plain text, for history and the next task's context.
    pub summary: String,
}

impl Report {
    /// The summary gets it too, since history would otherwise keep the claim alone.
    pub(crate) fn add_caveat(&mut self, caveat: &Words, lang: Lang) {
        let caveat = caveat.get(lang);
        self.summary += &format!("\n{caveat}");
        self.answer.push(Part::Text(caveat.to_owned()));
    }

    /// It follows the answer, and stays out of the history.
    pub(crate) fn add_note(&mut self, note: &Words, lang: Lang) {
        self.answer.push(Part::Untrusted(note.get(lang).to_owned()));
    }

    /// Our own sentences quote the screen, so they travel as untrusted text.
    pub(crate) fn plain(success: bool, words: &Words, lang: Lang) -> Self {
        let summary = words.get(lang).to_owned();
        Self { success, answer: vec![Part::Untrusted(summary.clone())], summary }
    }
}

/// The answer to an order that was one step.
pub(crate) fn step_done(doing: &Words) -> Words {
    words!("Done: {doing}.", "已完成：{doing}。"; doing)
}
