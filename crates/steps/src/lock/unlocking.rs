//! When a lease enters a PIN, and when it locks the phone again.

use super::{
    StoredPin,
    entry::{Opened, Pin},
    tries::PinSource,
    waiting::QueuePlace,
};
use crate::{Event, Lease, Step, StepError};
use serde_json::json;
use std::{pin::pin, sync::Arc, time::Duration};
use tapline_base::{Secret, Words, words};

/// A wait that ends sooner, as for a standing approval, was no wait for a person.
const LOCK_AFTER_WAITING: Duration = Duration::from_secs(2);

/// What the holder of a lease may unlock the phone with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unlocking {
    #[default]
    Never,
    /// With a PIN that an owner sends while it waits.
    WithSentPin,
    /// With that, or with the stored one.
    WithStoredPin,
}

#[derive(Default)]
pub(crate) struct LeaseLock {
    pub(super) unlocking: Unlocking,
    pub(super) place: Option<Arc<dyn QueuePlace>>,
    /// It worked, and is kept in memory to open the phone again after a question.
    pub(super) sent_pin: Option<Pin>,
    /// The phone has been open since the last wait for a person, or a try has failed. Whoever
    /// locks it in the middle of a task means it to stay locked.
    pub(crate) may_not_enter_pin: bool,
    must_lock: bool,
}

impl Lease {
    pub fn set_unlocking(&mut self, unlocking: Unlocking) {
        self.lock.unlocking = unlocking;
    }

    /// Whether the phone is behind a PIN, pattern or password at this moment.
    pub async fn is_locked(&self) -> bool {
        self.executor.phone.is_locked().await == Ok(true)
    }

    /// Enters a PIN that an owner has sent. The phone is locked again when the lease ends. If it
    /// is not locked, nothing is entered.
    pub async fn unlock_with(&mut self, pin: &Secret) -> Result<(), StepError> {
        let pin = Pin::new(pin)?;
        self.executor.note_secret(pin.secret());
        if self.executor.phone.is_locked().await?
            && self.enter(PinSource::Sent(pin.clone())).await? == Opened::ByPin
        {
            self.lock.sent_pin = Some(pin);
        }
        Ok(())
    }

    /// Locks the phone, opens it with this PIN, and only then stores it. For an owner who is
    /// watching, so the phone stays open.
    pub async fn prove_and_store_pin(&mut self, pin: &Secret) -> Result<(), Words> {
        let pin = Pin::new(pin)?;
        let executor = self.executor.clone();
        let sealed = executor.lock_state.host().seal(pin.secret())?;
        if executor.lock_screen().is_open().await {
            executor.note_unlocked();
        }
        if !executor.lock_screen().lock().await? {
            return Err(words!(
                "The phone did not ask for a PIN. It has none, or Extend Unlock (Smart Lock) keeps it open.",
                "手机没有要求输入密码：可能没有设置锁屏密码，或被“延长解锁”（Smart Lock）保持解锁。"
            ));
        }
        let opened = self.enter(PinSource::Sent(pin)).await?;
        self.lock.must_lock = false;
        executor.lock_state.note(|record| record.left_open = false);
        if opened == Opened::Otherwise {
            return Err(words!(
                "The phone opened before the PIN was complete, so nothing is proved. Keep your face and fingers away from it, and try again.",
                "密码还没输完手机就解锁了，因此未能验证。请避开人脸和指纹识别，再试一次。"
            ));
        }
        let mut record = executor.lock_state.record.lock();
        record.update(|record| (record.sealed_pin, record.stored_pin_failed) = (Some(sealed), false))
    }

    pub(crate) fn can_unlock(&self) -> bool {
        self.pin_source().is_some()
    }

    /// `None` if it has no PIN to try.
    pub(crate) async fn unlock_by_itself(&mut self) -> Option<Result<(), Words>> {
        let source = self.pin_source()?;
        self.lock.may_not_enter_pin = true;
        let opened = self.enter(source).await;
        self.lock.sent_pin.take_if(|_| opened.is_err());
        Some(opened.map(drop))
    }

    /// Nobody may be near the phone, so one that this lease has opened is locked for the wait.
    pub(crate) async fn locked_during<T>(&mut self, wait: impl Future<Output = T>) -> T {
        let mut wait = pin!(wait);
        if let Ok(result) = self.executor.clock.timeout(LOCK_AFTER_WAITING, &mut wait).await {
            return result;
        }
        self.lock.may_not_enter_pin = false;
        tokio::join!(wait, self.lock_if_opened()).0
    }

    pub(super) async fn lock_if_opened(&mut self) {
        if self.lock.must_lock {
            self.forget_screen();
            self.executor.lock_again().await;
            self.lock.must_lock = self.executor.lock_state.record().left_open;
        }
    }

    /// A stop drops the lease wherever it is, so this cannot wait.
    pub(crate) fn lock_at_end(&mut self) {
        if self.lock.must_lock {
            self.executor.lock_in_background(self.turn.take());
        }
    }

    fn pin_source(&self) -> Option<PinSource> {
        if self.lock.may_not_enter_pin {
            return None;
        }
        let may_use_stored =
            self.lock.unlocking == Unlocking::WithStoredPin && self.executor.stored_pin() == StoredPin::Ready;
        self.lock.sent_pin.clone().map(PinSource::Sent).or(may_use_stored.then_some(PinSource::Stored))
    }

    /// Recorded as a step with no arguments.
    async fn enter(&mut self, source: PinSource) -> Result<Opened, Words> {
        let step = Step::new("unlock", json!({}));
        let began = self.clock().uptime();
        self.forget_screen();
        self.lock.must_lock = true;
        let opened = self.executor.try_pin(source).await;
        self.lock.must_lock = self.executor.lock_state.record().left_open;
        let doing = words!("unlock the phone", "解锁手机");
        self.emit(&Event::Resolved { step: step.clone(), doing, target: None });
        let ms = self.clock().since(began).as_millis() as u64;
        self.emit(&Event::ended(step, opened.as_ref().err(), ms));
        opened
    }
}
