use super::{Activity, Ending, Job, Running, Stage, runner};
use crate::{Address, Audited, Happening, Origin, Spent, audit::brief, gateway::Desk};
use tapline_agent::Consent;
use tapline_base::{Words, text, words};
use tokio::sync::oneshot;

const QUEUE_LIMIT: usize = 100;
const ORDER_CHARS: usize = 20_000;

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Correction,
    First,
    Last,
}

impl Desk<'_> {
    pub fn enqueue(&mut self, mut job: Job, place: Place) -> Result<(), Words> {
        if job.order.text.chars().count() > ORDER_CHARS {
            return Err(words!(
                "An order can have at most {ORDER_CHARS} characters. Please shorten it.",
                "一条指令最多 {ORDER_CHARS} 个字符，请缩短后再发。"
            ));
        }
        if self.tasks.waiting.len() >= QUEUE_LIMIT {
            return Err(words!(
                "{QUEUE_LIMIT} orders are waiting already, so this one was not taken. Wait, or empty the queue with /stop.",
                "已有 {QUEUE_LIMIT} 条指令在排队，这条未被接受。请稍候，或用 /stop 清空队列。"
            ));
        }
        job.quoted = text::cut(&job.quoted, ORDER_CHARS).into_owned();
        let ahead = |job: &&Job| job.stage == Stage::Correcting || job.order.first;
        let index = match place {
            Place::Last => self.tasks.waiting.len(),
            Place::First | Place::Correction => self.tasks.waiting.iter().take_while(ahead).count(),
        };
        if matches!(place, Place::Correction) {
            job.stage = Stage::Correcting;
        }
        if job.stand_in.is_none() {
            self.store.put(job.key(), &job);
        }
        self.tasks.waiting.insert(index, job.clone());
        self.advance();
        if job.cause.is_none() && self.tasks.running.as_ref().is_none_or(|running| running.job.id != job.id) {
            self.tell_place(&job, index + 1);
        }
        Ok(())
    }

    fn tell_place(&mut self, job: &Job, place: usize) {
        let mut news = match job.stage {
            Stage::Correcting => words!(
                "Noted for the running task. If that ends first, this is the next task.",
                "已转告正在执行的任务；若它先结束，这条将作为下一个任务。"
            ),
            _ => words!("Queued: number {place} in line.", "已排队，第 {place} 位。"),
        };
        if self.paused() {
            news = news.then(&words!("I am paused until /resume.", "目前已暂停，发送 /resume 继续。"));
        }
        self.say(&job.order.origin, job.order.lang, &news);
        let queued = Happening::Queued { task: job.id, text: job.order.text.clone(), place };
        self.announce_to(job.follower.as_ref(), queued);
    }

    /// Starts the next task if it may. Its start is stored together with whatever led to it, so
    /// one sync stands between a message and its first action.
    pub(super) fn advance(&mut self) {
        if self.tasks.running.is_some() || self.paused() || self.closing {
            return;
        }
        self.drop_late_tasks();
        let Some(mut job) = self.tasks.waiting.pop_front() else { return };
        job.stage = Stage::Started(self.clock().now());
        self.store.put(job.key(), &job);
        let (text, origin) = (job.order.text.clone(), job.order.origin.clone());
        tracing::info!(task = job.id, channel = origin.address.channel, "task started");
        self.audit(job.id, &origin, Audited::Order { text: brief(&text) });
        self.announce_to(job.follower.as_ref(), Happening::Started { task: job.id, text, origin });
        let (end, ended) = oneshot::channel();
        let awake = self.gateway.0.host.stay_awake();
        self.gateway.spawn(runner::run(
            self.gateway.clone(),
            Job { follower: None, ..job.clone() },
            ended,
            awake,
        ));
        self.tasks.running = Some(Running {
            job,
            began: self.clock().uptime(),
            end: Some(end),
            gathering: true,
            used_phone: false,
            spent: Spent::default(),
            doing: None,
            question: None,
        });
    }

    /// False if nothing was running, or it is already ending.
    pub fn end_running(&mut self, ending: Ending) -> bool {
        let end = self.tasks.running.as_mut().and_then(|running| running.end.take());
        end.is_some_and(|end| end.send(ending).is_ok())
    }

    pub(super) fn stop_where(&mut self, chosen: impl Fn(&Job) -> bool) -> usize {
        let running = self.tasks.running.as_ref().is_some_and(|running| chosen(&running.job));
        let ended = running && self.end_running(Ending::Stopped);
        let (dropped, kept) = self.tasks.waiting.drain(..).partition(chosen);
        self.tasks.waiting = kept;
        let count = usize::from(ended) + dropped.len();
        self.drop_jobs(dropped.into());
        count
    }

    pub fn stop_all(&mut self) -> usize {
        let stopped = self.stop_where(|_| true) + self.drop_voice_notes() + self.programs_steps();
        self.gateway.0.stops.send_replace(());
        self.settle_approval(Consent::Denied, None);
        self.set_paused(false);
        stopped
    }

    /// Stops the tasks of those who are owners no longer.
    pub fn drop_disowned(&mut self) {
        let jobs = self.tasks.running.iter().map(|running| &running.job).chain(&self.tasks.waiting);
        let disowned: Vec<_> = jobs.filter(|job| !self.still_obeys(job)).map(|job| job.id).collect();
        self.stop_where(|job| disowned.contains(&job.id));
    }

    fn still_obeys(&self, job: &Job) -> bool {
        let Origin { address, owner } = &job.order.origin;
        owner.as_ref().is_none_or(|owner| self.obeys(address, owner))
    }

    pub fn paused(&self) -> bool {
        *self.gateway.0.paused.borrow()
    }

    pub fn set_paused(&mut self, paused: bool) {
        if self.gateway.0.paused.send_replace(paused) != paused {
            self.store.put("paused", &paused);
            self.announce(Happening::Paused { paused });
            self.advance();
        }
    }

    pub fn is_running_for(&self, origin: &Origin) -> bool {
        self.tasks.running.as_ref().is_some_and(|running| {
            running.end.is_some() && running.job.cause.is_none() && running.job.order.origin == *origin
        })
    }

    pub fn is_gathering_for(&self, origin: &Origin) -> bool {
        self.is_running_for(origin) && self.tasks.running.as_ref().is_some_and(|running| running.gathering)
    }

    /// Whether a question or a result may yet have to go to this chat.
    pub fn owes_result(&self, address: &Address) -> bool {
        let mut jobs = self.tasks.running.iter().map(|running| &running.job).chain(&self.tasks.waiting);
        jobs.any(|job| job.order.origin.address == *address)
    }

    pub(super) fn take_corrections(&mut self, into: u64) -> Vec<String> {
        let (taken, kept) = self.tasks.waiting.drain(..).partition(|job| job.stage == Stage::Correcting);
        self.tasks.waiting = kept;
        let merged = taken.into_iter().map(|job| {
            self.store.remove(job.key());
            self.announce(Happening::Merged { task: job.id, into });
            job.order.text
        });
        merged.collect()
    }

    /// What the ended task never took waits like any other order.
    pub(super) fn release_corrections(&mut self) {
        let state = &mut **self;
        for job in state.tasks.waiting.iter_mut().filter(|job| job.stage == Stage::Correcting) {
            job.stage = Stage::Waiting;
            job.order.first = true;
            state.store.put(job.key(), job);
        }
    }

    pub fn recover_tasks(&mut self) {
        self.gateway.0.paused.send_replace(self.store.get("paused").unwrap_or(false));
        let mut jobs: Vec<Job> = self.store.all("job/");
        jobs.sort_by_key(|job| (!matches!(job.stage, Stage::Started(_)), !job.order.first));
        for job in jobs {
            let not_run = match job.stage {
                Stage::Started(started) => {
                    self.report_cut_off(job, started);
                    continue;
                }
                // By itself, "no, the other one" could do harm.
                Stage::Correcting => Some(words!(
                    "This was meant for the task that was cut off, so I did not run it:",
                    "这条消息是对被中断任务的补充，因此没有执行："
                )),
                Stage::Waiting if job.order.origin.owner.is_none() || !self.still_obeys(&job) => {
                    self.store.remove(job.key());
                    continue;
                }
                Stage::Waiting if job.cause.is_some() => None,
                Stage::Waiting => self.too_old(job.sent_at),
            };
            match not_run {
                Some(why) => {
                    self.store.remove(job.key());
                    self.say_about(&job.order.origin, job.order.lang, &why, &job.order.text);
                }
                None => self.tasks.waiting.push_back(job),
            }
        }
        self.recover_commands();
        self.advance();
    }

    pub fn activity(&self) -> Activity {
        let (running, brief) = (self.tasks.running.as_ref(), |job: &Job| (job.id, job.order.clone()));
        let approval = self.approval.as_ref().map(|pending| pending.parts.clone());
        Activity {
            running: running.map(|running| brief(&running.job)),
            doing: running.and_then(|running| running.doing.clone()),
            question: approval.or_else(|| Some(running?.question.as_ref()?.parts.clone())),
            waiting: self.tasks.waiting.iter().map(brief).collect(),
            paused: self.paused(),
        }
    }
}
