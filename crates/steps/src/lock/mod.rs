//! Getting past the lock screen, and locking it again. `docs/lock.md` states the promises.
//!
//! Wrong PINs lock a phone for hours or wipe it. So every try is on disk as a failure before its
//! first digit, and is taken back only when the phone has opened.

mod entry;
mod pad;
mod record;
mod tries;
mod unlocking;
mod waiting;

pub(crate) use unlocking::LeaseLock;
pub use unlocking::Unlocking;
pub use waiting::QueuePlace;

use crate::Executor;
use entry::{LockScreen, Pin};
use parking_lot::{Mutex, RwLock};
use record::{Record, RecordFile};
use serde::Serialize;
use std::{path::PathBuf, sync::Arc, time::Duration};
use tapline_base::{Desktop, Host, Secret, Words, words};
use tapline_phone::PhoneError;
use tokio::sync::{OwnedMutexGuard, broadcast};

/// After a crash, Android takes a while to connect the accessibility service again.
const LOCK_WITHIN: Duration = Duration::from_secs(60);
const TRY_LOCKING_AGAIN: Duration = Duration::from_secs(1);

pub struct LockSetup {
    pub file: PathBuf,
    pub host: Arc<dyn Host>,
    /// Tells every owner.
    pub alert: Box<dyn Fn(&Words) + Send + Sync>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredPin {
    None,
    Ready,
    /// It did not open the phone, and is forgotten.
    Failed,
}

pub(crate) struct LockState {
    /// In memory only, so that a message which is sent twice costs one try.
    last_wrong: Mutex<Option<Secret>>,
    record: Mutex<RecordFile>,
    setup: RwLock<Option<Arc<LockSetup>>>,
    /// Held for writing while a PIN is entered.
    entering: Arc<tokio::sync::RwLock<()>>,
    /// A PIN that an owner sent and that worked, for the tasks that wait.
    sent_pins: broadcast::Sender<Pin>,
    /// Dropping it ends the wait for someone to unlock by hand.
    watching: Mutex<tokio::task::JoinSet<()>>,
}

impl Default for LockState {
    fn default() -> Self {
        Self {
            last_wrong: Mutex::default(),
            record: Mutex::default(),
            setup: RwLock::default(),
            entering: Arc::default(),
            sent_pins: broadcast::Sender::new(1),
            watching: Mutex::default(),
        }
    }
}

impl LockState {
    fn record(&self) -> Record {
        self.record.lock().get().clone()
    }

    /// For a change whose loss errs on the safe side.
    fn note(&self, change: impl FnOnce(&mut Record)) {
        self.record.lock().update(change).unwrap_or_else(|why| tracing::warn!("{why}"));
    }

    fn host(&self) -> Arc<dyn Host> {
        self.setup.read().as_ref().map_or_else(|| Arc::new(Desktop) as _, |setup| setup.host.clone())
    }

    fn alert(&self, news: &Words) {
        tracing::warn!("{news}");
        let setup = self.setup.read().clone();
        setup.inspect(|setup| (setup.alert)(news));
    }

    /// The screen shows which keys are pressed.
    pub(crate) fn refuse_looks_while_entering(&self) -> Result<(), PhoneError> {
        self.entering.try_read().map(drop).map_err(|_| {
            PhoneError::Failed(words!(
                "The screen is not shown while the PIN is entered.",
                "输入锁屏密码期间不显示屏幕。"
            ))
        })
    }
}

impl Executor {
    /// Takes up what the last process left. If that had the phone open, locking it comes first.
    pub fn set_up_lock(self: &Arc<Self>, setup: LockSetup) {
        *self.lock_state.record.lock() = RecordFile::load(setup.file.clone());
        *self.lock_state.setup.write() = Some(Arc::new(setup));
        self.watch_for_unlock_by_hand();
        if self.lock_state.record().left_open
            && let Ok(turn) = self.turn.clone().try_lock_owned()
        {
            self.lock_in_background(Some(turn));
        }
    }

    pub fn stored_pin(&self) -> StoredPin {
        let record = self.lock_state.record();
        match record.sealed_pin {
            Some(_) => StoredPin::Ready,
            None if record.stored_pin_failed => StoredPin::Failed,
            None => StoredPin::None,
        }
    }

    pub fn forget_pin(&self) -> Result<(), Words> {
        self.lock_state
            .record
            .lock()
            .update(|record| (record.sealed_pin, record.stored_pin_failed) = (None, false))
    }

    /// For a shutdown: returns once a phone that Tapline has unlocked is locked again.
    pub async fn finish_locking(&self) {
        if self.lock_state.record().left_open {
            drop(self.turn.lock().await);
        }
    }

    /// Nobody gets the lease until the phone is locked.
    fn lock_in_background(self: &Arc<Self>, turn: Option<OwnedMutexGuard<()>>) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        *self.holder.lock() = Some("the screen lock".into());
        let executor = self.clone();
        let awake = self.lock_state.host().stay_awake();
        runtime.spawn(async move {
            executor.lock_again().await;
            *executor.holder.lock() = None;
            drop((turn, awake));
        });
    }

    async fn lock_again(&self) {
        drop(self.lock_state.entering.read().await);
        if !self.lock_state.record().left_open {
            return;
        }
        let began = self.clock.uptime();
        let why = loop {
            match self.lock_screen().lock().await {
                Ok(true) => return self.lock_state.note(|record| record.left_open = false),
                Ok(false) => {
                    self.lock_state.note(|record| record.left_open = false);
                    break words!(
                        "Its screen is off, but it asks for no PIN.",
                        "屏幕已熄灭，但没有要求输入密码。"
                    );
                }
                Err(why) if self.clock.since(began) >= LOCK_WITHIN => break why,
                Err(_) => self.clock.sleep(TRY_LOCKING_AGAIN).await,
            }
        };
        let news =
            words!("I unlocked the phone, and could not lock it again.", "我解锁了手机，但未能重新锁定。");
        self.lock_state.alert(&news.then(&why));
    }

    fn lock_screen(&self) -> LockScreen<'_> {
        LockScreen { phone: &*self.phone, clock: &self.clock }
    }
}
