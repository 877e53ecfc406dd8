//! The one open question. The task that asks keeps the phone's lease, so nothing acts meanwhile.

use super::TaskId;
use crate::{Gateway, Happening, Origin, gateway::Desk, live::Follower};
use std::time::Duration;
use tapline_base::{Lang, Part, words};
use tapline_channels::Purpose;
use tokio::sync::oneshot;

pub(super) struct Question {
    pub parts: Vec<Part>,
    reply: oneshot::Sender<String>,
}

impl Gateway {
    /// Answers the open question of that task. False if it has none.
    pub fn answer(&self, task: TaskId, text: &str) -> bool {
        self.desk().close_question(task, Some(text))
    }

    /// Ends that question unanswered, for a door that has nobody to ask.
    pub fn leave_unanswered(&self, task: TaskId) -> bool {
        self.desk().close_question(task, None)
    }

    pub(super) async fn ask(&self, task: TaskId, parts: Vec<Part>) -> Option<String> {
        let (reply, replied) = oneshot::channel();
        let patience = self.desk().open_question(Question { parts, reply })?;
        let answer = self.0.clock.timeout(patience, replied).await;
        self.desk().close_question(task, None);
        answer.ok()?.ok()
    }
}

impl Desk<'_> {
    fn open_question(&mut self, question: Question) -> Option<Duration> {
        let running = self.tasks.running.as_mut()?;
        let (job, parts) = (running.job.clone(), question.parts.clone());
        running.question = Some(question);
        self.post_question(&job.order.origin, job.order.lang, parts.clone());
        self.announce_to(job.follower.as_ref(), Happening::Asked { task: job.id, parts });
        Some(Duration::from_secs(60 * self.settings.answer_minutes))
    }

    pub fn post_question(&mut self, origin: &Origin, lang: Lang, parts: Vec<Part>) {
        if origin.address.chat.group {
            let pointer =
                words!("I have a question for you in our direct chat.", "我有个问题，已私聊发给你。");
            self.say(origin, lang, &pointer);
        }
        self.post_as(Purpose::Question, &origin.private(), parts);
    }

    pub fn waits_for_owner(&self) -> bool {
        let asks = self.tasks.running.as_ref().is_some_and(|running| running.question.is_some());
        asks || self.approval.is_some() || self.paused()
    }

    pub fn follower_of(&self, task: TaskId) -> Option<&Follower> {
        self.tasks.running.as_ref().filter(|running| running.job.id == task)?.job.follower.as_ref()
    }

    pub fn close_question(&mut self, task: TaskId, answer: Option<&str>) -> bool {
        if self.awaits_approval(task) {
            return self.answer_approval(answer);
        }
        let Some(running) = self.tasks.running.as_mut().filter(|running| running.job.id == task) else {
            return false;
        };
        let Some(question) = running.question.take() else { return false };
        let follower = running.job.follower.clone();
        self.announce_to(follower.as_ref(), Happening::QuestionClosed { task });
        answer.is_none_or(|answer| question.reply.send(answer.to_owned()).is_ok())
    }

    /// Takes a message as the answer, if it is from the owner who was asked, in their direct
    /// chat or in the one that gave the task. A question that has not left yet has no answer.
    pub fn answer_from(&mut self, origin: &Origin, text: &str) -> bool {
        let Some(running) = self.tasks.running.as_ref().filter(|running| running.end.is_some()) else {
            return false;
        };
        let (task, asked) = (running.job.id, &running.job.order.origin);
        (asked == origin || asked.private() == *origin)
            && !self.has_unsent_vital(&asked.private().address)
            && !self.awaits_approval(task)
            && self.close_question(task, Some(text))
    }
}
