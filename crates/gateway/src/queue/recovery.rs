//! What becomes of the jobs that the last process left.

use super::{
    Entry, TaskQueue,
    job::{self, Job, Stage},
};
use crate::{outbox::Outbox, owners::Owners, task::Outcome};
use tapline_base::words;

impl TaskQueue {
    /// The jobs that were running when the last process ended.
    pub fn stored_started_jobs(&self) -> Vec<Job> {
        let mut jobs = self.stored_jobs();
        jobs.retain(|job| job.started_at().is_some());
        jobs
    }

    /// Reports the jobs that were `cut_off`, and queues those that may still run.
    pub fn recover(&mut self, cut_off: Vec<(Job, Outcome)>, owners: &Owners, outbox: &mut Outbox) {
        self.paused.send_replace(self.services.store.get(super::PAUSED).unwrap_or(false));
        for (job, outcome) in cut_off {
            self.answer(&job, outcome, outbox);
        }
        let mut jobs = self.stored_jobs();
        jobs.sort_by_key(|job| !job.order.first);
        for job in jobs {
            let origin = &job.order.origin;
            let refusal = if job.stage == Stage::Correcting {
                // By itself, "no, the other one" could do harm.
                Some(words!(
                    "This was meant for the task that was cut off, so I did not run it:",
                    "这条消息是对被中断任务的补充，因此没有执行："
                ))
            } else if origin.owner_id().is_none() || !owners.obeys(origin) {
                self.services.store.remove(job.key());
                continue;
            } else if job.scheduled.is_some() {
                None
            } else {
                self.too_old(job.sent_at)
            };
            match refusal {
                Some(why) => {
                    self.services.store.remove(job.key());
                    outbox.say_about(origin, job.order.lang, &why, &job.order.text);
                }
                None => self.waiting.push_back(Entry::new(job, outbox)),
            }
        }
        self.start_next();
    }

    fn stored_jobs(&self) -> Vec<Job> {
        let mut jobs: Vec<Job> = self.services.store.all(job::PREFIX);
        jobs.retain(|stored| self.jobs().all(|live| live.id != stored.id));
        jobs
    }
}
