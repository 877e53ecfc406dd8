//! The parts of the gateway put together, and the one lock over those that store in the database.
//!
//! A flush takes its writes under that lock, so what one holder stores is stored whole or not at
//! all. That keeps "seen", "started" and "answered" in step across a crash. `/stop` needs the
//! lock too, so nothing that holds it touches the disk.

use crate::{
    approvals::{AllowedRecipients, Approvals},
    audit::AuditLog,
    channels::Channels,
    chats::Chats,
    facts::Facts,
    hands::{Hands, LatePin},
    history::History,
    origin::Origin,
    outbox::{Outbox, Spool},
    owners::Owners,
    pairing::Pairing,
    queue::TaskQueue,
    schedules::{ScheduleList, Scheduler, TimerPlan},
    seen::SeenMessages,
    services::Services,
    task::{Activity, ScheduleId},
    text::plain,
    usage::UsageMeter,
    voice_notes::VoiceNotes,
};
use parking_lot::{Mutex, RwLock};
use std::sync::{Arc, Weak};
use tapline_agent::{Agent, Skills};
use tapline_base::{Part, Words, words};
use tapline_steps::{Consent, Executor};
use tapline_storage::Batch;
use tokio::sync::watch;

/// What the gateway's workers share.
pub(crate) struct Shared {
    pub services: Arc<Services>,
    pub executor: Arc<Executor>,
    pub agent: RwLock<Arc<Agent>>,
    pub history: History,
    pub audit: AuditLog,
    pub channels: Arc<Channels>,
    pub owners: Arc<Owners>,
    pub facts: Facts,
    pub recipients: AllowedRecipients,
    pub schedules: Arc<ScheduleList>,
    pub spool: Arc<Spool>,
    pub state: Mutex<State>,
    /// Flushes take turns here, since each would otherwise wait on a thread of its own.
    pub flush_turn: Arc<tokio::sync::Mutex<()>>,
}

pub(crate) struct State {
    pub seen: SeenMessages,
    pub chats: Chats,
    pub pairing: Pairing,
    pub usage: UsageMeter,
    pub voice_notes: VoiceNotes,
    pub outbox: Outbox,
    pub queue: TaskQueue,
    pub approvals: Approvals,
    pub hands: Hands,
    pub late_pin: LatePin,
    pub scheduler: Scheduler,
    /// Each step that a program runs outside any task holds a receiver, and ends when it changes.
    pub program_steps: watch::Sender<()>,
    /// How to answer each question that a program has put to the owners, for as long as it is open.
    pub program_questions: Vec<Weak<Words>>,
}

impl State {
    /// What `/stop` does. Returns how many tasks, voice notes, programs' steps and drives it ended.
    pub fn stop_everything(&mut self) -> usize {
        let tasks = self.queue.stop(|_| true, &mut self.outbox);
        let voice_notes = self.voice_notes.clear();
        let steps = self.program_steps.receiver_count();
        self.program_steps.send_replace(());
        self.approvals.decide(Consent::Denied, None);
        self.queue.set_paused(false);
        tasks + voice_notes + steps + usize::from(self.hands.stop())
    }

    pub fn set_paused(&mut self, paused: bool, by: &Origin, audit: &AuditLog) {
        if let Some((task, _)) = self.activity().running.filter(|_| self.queue.is_paused() != paused) {
            audit.add_pause(task, by, paused);
        }
        self.queue.set_paused(paused);
    }

    pub fn fire_due_schedules(&mut self) -> TimerPlan {
        self.scheduler.fire_due(&mut self.queue, &mut self.outbox)
    }

    pub fn activity(&self) -> Activity {
        let mut activity = self.queue.activity();
        if let Some(approval) = self.approvals.question() {
            activity.question = Some(approval.to_vec());
        }
        self.hands.describe(&mut activity);
        activity
    }
}

impl Shared {
    /// Ends when all that was stored so far is on disk. What fails is tried again by the next flush.
    pub async fn flush(&self) -> Result<(), Words> {
        self.flush_by(Batch::save).await
    }

    /// A flush that also leaves on disk no trace of what was removed.
    pub async fn purge(&self) -> Result<(), Words> {
        self.flush_by(Batch::save_and_purge).await
    }

    async fn flush_by(&self, save: fn(Batch) -> Result<(), Words>) -> Result<(), Words> {
        let turn = self.flush_turn.clone().lock_owned().await;
        let (batch, removed_files) = {
            let _no_half_changes = self.state.lock();
            (self.services.store.take_batch(), self.spool.take_removed())
        };
        let spool = self.spool.clone();
        on_disk_thread(move || {
            // A message's file is there before the database names it, and until it no longer does.
            spool.write_added();
            let saved = save(batch);
            spool.delete(removed_files);
            drop(turn);
            saved
        })
        .await
    }

    /// For what must go on with a full disk, such as telling the owner about it.
    pub async fn flush_or_warn(&self) {
        if let Err(why) = self.flush().await {
            tracing::warn!("{why}");
        }
    }

    pub async fn wait_while_paused(&self) {
        let mut paused = self.state.lock().queue.watch_paused();
        paused.wait_for(|paused| !paused).await.ok();
    }

    pub fn skills(&self) -> Skills {
        Skills { folder: Some(self.services.folder.path().join("skills")) }
    }

    /// Waits for the disk. The other owners are told.
    pub fn add_owner(&self, channel: &str, id: &str, name: &str) -> Result<(), Words> {
        let others = self.owners.all();
        let Some(added) = self.owners.add(channel, id, name)? else { return Ok(()) };
        let news = words!("This phone has a new owner:", "这部手机新增了一位主人：");
        let who = Part::Untrusted(format!("{} ({channel} {id})", added.name));
        let mut state = self.state.lock();
        for other in others {
            let chat = other.direct_chat();
            let lang = state.chats.lang(&chat.address, None);
            state.outbox.post(&chat, vec![plain(&news, lang), who.clone()]);
        }
        Ok(())
    }

    /// Waits for the disk. Their tasks, unsent replies, schedules and facts go with them.
    pub fn remove_owner(&self, channel: &str, id: &str) -> Result<(), Words> {
        self.owners.remove(channel, id)?;
        let owner = Origin::direct(channel, id);
        self.stop_tasks_of_non_owners();
        self.state.lock().outbox.discard_all(&owner.address);
        for schedule in self.schedules.of(&owner) {
            self.remove_schedule(schedule.id).unwrap_or_else(|why| tracing::warn!("{why}"));
        }
        self.facts.forget_all_of(&owner).unwrap_or_else(|why| tracing::warn!("{why}"));
        Ok(())
    }

    pub fn stop_tasks_of_non_owners(&self) {
        let state = &mut *self.state.lock();
        state.queue.stop(|job| !self.owners.obeys(&job.order.origin), &mut state.outbox);
    }

    /// Waits for the disk.
    pub fn remove_schedule(&self, id: ScheduleId) -> Result<(), Words> {
        self.schedules.remove(id)?;
        let state = &mut *self.state.lock();
        state.scheduler.forget(id, &mut state.queue, &mut state.outbox);
        Ok(())
    }
}

/// Runs work that waits for the disk where it holds up no other task.
pub(crate) async fn on_disk_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Words> + Send + 'static,
) -> Result<T, Words> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| {
        Err(words!(
            "That failed on a fault in Tapline itself. Its log says where.",
            "因 Tapline 自身的故障而失败，详情见日志。"
        ))
    })
}
