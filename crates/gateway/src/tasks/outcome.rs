//! How a task ends, and what is then stored and said.

use super::{Job, Stage, TaskId};
use crate::{Happening, Origin, Spent, gateway::Desk, outbox::excerpt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tapline_base::{Part, Words, redact, text, words};
use tapline_channels::Purpose;

const RECORD_CHARS: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    Failed,
    Stopped,
    /// By a shutdown or a crash.
    Interrupted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskRecord {
    pub task: TaskId,
    pub text: String,
    pub origin: Origin,
    pub started: Timestamp,
    pub ms: u64,
    pub ending: Ending,
    pub summary: String,
    pub spent: Spent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub record: TaskRecord,
    /// Without the line of figures, which is [`TaskRecord::figures`].
    pub answer: Vec<Part>,
}

/// What a task has to say for itself.
pub(super) struct Verdict {
    pub ending: Ending,
    pub answer: Vec<Part>,
    pub summary: String,
}

impl TaskRecord {
    /// Such as "Done · 3 steps · 4.2 s · 5120 tokens".
    pub fn figures(&self) -> Words {
        let ending = match self.ending {
            Ending::Done => words!("Done", "已完成"),
            Ending::Failed => words!("Not done", "未完成"),
            Ending::Stopped => words!("Stopped", "已停止"),
            Ending::Interrupted => words!("Interrupted", "已中断"),
        };
        let (count, seconds, tokens) = (self.spent.steps, self.ms as f64 / 1000.0, self.spent.tokens());
        let steps =
            if count == 1 { words!("1 step", "1 步") } else { words!("{count} steps", "{count} 步") };
        words!(
            "{ending} · {steps} · {seconds:.1} s · {tokens} tokens",
            "{ending} · {steps} · {seconds:.1} 秒 · {tokens} token";
            ending, steps
        )
    }
}

impl Job {
    pub(super) fn verdict(&self, ending: Ending, said: &Words) -> Verdict {
        let summary = said.get(self.order.lang).to_owned();
        Verdict { ending, answer: vec![Part::Text(summary.clone())], summary }
    }

    /// For a task that was ended from outside.
    pub(super) fn cut_short(&self, ending: Ending) -> Verdict {
        let said = match (ending, self.stage) {
            (Ending::Interrupted, _) => words!(
                "This task was interrupted because Tapline stopped, and may be partly done. I will not run it again unless you send it again:",
                "Tapline 停止运行，这个任务被中断，可能只完成了一部分。除非你重新发送，否则我不会再执行："
            ),
            (_, Stage::Started(_)) => words!("I stopped this task:", "已停止这个任务："),
            _ => words!("I took this out of the queue:", "已从队列中取消："),
        };
        let mut verdict = self.verdict(ending, &said);
        verdict.summary = verdict.summary.trim_end_matches([':', '：']).to_owned();
        verdict.answer.push(excerpt(&self.order.text));
        verdict
    }

    fn outcome(&self, verdict: Verdict, ms: u64, spent: Spent) -> Outcome {
        let record = TaskRecord {
            task: self.id,
            text: redact(&text::cut(&self.order.text, RECORD_CHARS)),
            origin: self.order.origin.clone(),
            started: if let Stage::Started(at) = self.stage { at } else { self.sent_at },
            ms,
            ending: verdict.ending,
            summary: redact(&text::cut(&verdict.summary, RECORD_CHARS)),
            spent,
        };
        Outcome { record, answer: verdict.answer }
    }
}

impl Desk<'_> {
    pub(super) fn finish_running(&mut self, verdict: Verdict) {
        let Some(running) = self.tasks.running.take() else { return };
        let ms = u64::try_from(self.clock().since(running.began).as_millis()).unwrap_or(u64::MAX);
        let outcome = running.job.outcome(verdict, ms, running.spent);
        self.gateway.history().tasks.append(&outcome.record);
        self.conclude(&running.job, outcome);
        self.release_corrections();
        self.advance();
    }

    pub(super) fn report_cut_off(&mut self, job: Job, started: Timestamp) {
        if let Some(record) = self.gateway.history().task(job.id) {
            // It did end, but the crash came before its answer was stored.
            let answer = match record.ending {
                Ending::Done | Ending::Failed => vec![Part::Untrusted(record.summary.clone())],
                ending => job.cut_short(ending).answer,
            };
            return self.conclude(&job, Outcome { record, answer });
        }
        let (mut spent, mut last) = (Spent::default(), started);
        for moment in self.gateway.history().timeline(job.id) {
            spent.count(&moment.event);
            last = moment.at;
        }
        let ms = u64::try_from(last.duration_since(started).as_millis()).unwrap_or_default();
        let outcome = job.outcome(job.cut_short(Ending::Interrupted), ms, spent);
        self.gateway.history().tasks.append(&outcome.record);
        self.conclude(&job, outcome);
    }

    /// The answer is stored in the same write that removes the job: there is always one of them.
    fn conclude(&mut self, job: &Job, outcome: Outcome) {
        let (record, origin) = (&outcome.record, &job.order.origin);
        tracing::info!(task = job.id, "task ended: {}", record.figures());
        self.store.remove(job.key());
        self.add_context(&origin.address, &job.order.text, &record.summary);
        let figures = Part::Text(record.figures().get(job.order.lang).to_owned());
        self.end_progress(origin, figures.clone());
        // The figures follow the words, so that they need no message of their own.
        let mut parts = outcome.answer.clone();
        let words = parts.iter().take_while(|part| !part.is_media()).count();
        parts.insert(words, figures);
        if let Some(cause) = job.cause {
            parts.insert(0, cause.heading(job.order.lang, &job.order.text));
            self.caused_task_ended();
        }
        self.post_as(Purpose::Result { success: record.ending == Ending::Done }, origin, parts);
        self.announce_to(job.follower.as_ref(), Happening::Ended { task: job.id, outcome });
    }

    /// Each chat hears of its dropped orders in one message.
    pub(super) fn drop_jobs(&mut self, mut jobs: Vec<Job>) {
        jobs.sort_by(|a, b| a.order.origin.address.cmp(&b.order.origin.address));
        for of_one_chat in jobs.chunk_by(|a, b| a.order.origin == b.order.origin) {
            let mut news = Vec::new();
            for job in of_one_chat {
                self.store.remove(job.key());
                let outcome = job.outcome(job.cut_short(Ending::Stopped), 0, Spent::default());
                let said_already = usize::from(!news.is_empty());
                news.extend(outcome.answer.iter().skip(said_already).cloned());
                self.announce_to(job.follower.as_ref(), Happening::Ended { task: job.id, outcome });
            }
            self.post(&of_one_chat[0].order.origin, news);
        }
    }
}
