//! One try of a PIN, and how tries are counted.

use super::{
    entry::{Opened, Pin},
    record::{MOST_WRONG_PINS, Record},
    waiting::until_unlocked,
};
use crate::Executor;
use std::{sync::Arc, time::Duration};
use tapline_base::{Words, words};

/// Where the phone reports changes, unlocking it is one. This is only in case it is missed.
const LOOK_WITHOUT_CHANGE: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub(super) enum PinSource {
    Stored,
    /// By an owner, just now.
    Sent(Pin),
}

impl Executor {
    /// It runs to its end even if the caller is dropped: half a PIN must not stay on the pad, and
    /// a stop must not count as a wrong one.
    pub(super) async fn try_pin(self: &Arc<Self>, source: PinSource) -> Result<Opened, Words> {
        let executor = self.clone();
        let entering = self.lock_state.entering.clone().write_owned().await;
        let trying = tokio::spawn(async move {
            let tried = executor.raise_pad_and_enter(&source).await;
            drop(entering);
            tried
        });
        trying.await.unwrap_or_else(|_| Err(words!("The PIN could not be entered.", "未能输入锁屏密码。")))
    }

    /// False after too many wrong ones.
    pub fn takes_sent_pins(&self) -> bool {
        self.lock_state.record().wrong_pins < MOST_WRONG_PINS
    }

    async fn raise_pad_and_enter(self: &Arc<Self>, source: &PinSource) -> Result<Opened, Words> {
        let pin = self.pin_from(source)?;
        let is_stored = matches!(source, PinSource::Stored);
        let screen = self.lock_screen();
        let before = self.lock_state.record();
        let count_as_failure = |record: &mut Record| {
            record.left_open = true;
            record.stored_pin_failed |= is_stored;
            record.wrong_pins += u8::from(!is_stored);
        };
        let raised = screen.raise_pad().await;
        if let Err(why) = raised.and_then(|()| self.lock_state.record.lock().update(count_as_failure)) {
            screen.turn_off().await.ok();
            return Err(why);
        }
        if let Some(opened) = screen.enter(&pin).await {
            self.lock_state.note(|record| {
                record.stored_pin_failed &= before.stored_pin_failed;
                record.wrong_pins = 0;
            });
            return Ok(opened);
        }
        let is_off = screen.turn_off().await.is_ok();
        self.lock_state.note(|record| {
            record.left_open = !is_off;
            record.sealed_pin.take_if(|_| is_stored);
        });
        *self.lock_state.last_wrong.lock() = Some(pin.secret().clone());
        Err(if is_stored { self.report_stored_pin_failed() } else { self.report_wrong_pin() })
    }

    fn pin_from(&self, source: &PinSource) -> Result<Pin, Words> {
        let record = self.lock_state.record();
        let has_failed = |pin: &Pin| self.lock_state.last_wrong.lock().as_ref() == Some(pin.secret());
        match source {
            PinSource::Sent(pin) if record.wrong_pins > 0 && self.takes_sent_pins() && has_failed(pin) => {
                Err(words!(
                    "That PIN has just failed, so I did not try it again.",
                    "这个密码刚才已经失败，因此没有再试。"
                ))
            }
            PinSource::Sent(pin) if self.takes_sent_pins() => Ok(pin.clone()),
            PinSource::Sent(_) => Err(no_more_pins()),
            PinSource::Stored => {
                let sealed = record.sealed_pin.filter(|_| !record.stored_pin_failed).unwrap_or_default();
                Pin::new(&self.lock_state.host().unseal(&sealed)?).map_err(|_| {
                    self.lock_state
                        .note(|record| (record.sealed_pin, record.stored_pin_failed) = (None, true));
                    self.report_stored_pin_failed()
                })
            }
        }
    }

    fn report_stored_pin_failed(&self) -> Words {
        self.lock_state.alert(&words!(
            "I have forgotten the stored PIN, because it did not unlock the phone and more wrong ones could lock you out. \
             To switch unlocking on again, enter the PIN anew on the phone: in Tapline, under Device.",
            "保存的锁屏密码未能解锁手机。继续输错可能导致手机被锁死，因此我已将它删除。\
             如需重新开启自动解锁，请在手机上打开 Tapline，在“设备”页面重新输入。"
        ));
        words!("The stored PIN did not unlock the phone.", "保存的锁屏密码未能解锁手机。")
    }

    fn report_wrong_pin(self: &Arc<Self>) -> Words {
        self.watch_for_unlock_by_hand();
        let next = if self.takes_sent_pins() {
            words!("I will take one more.", "还可以再试一次。")
        } else {
            no_more_pins()
        };
        words!("That PIN did not unlock the phone.", "这个密码未能解锁手机。").then(&next)
    }

    pub(super) fn watch_for_unlock_by_hand(self: &Arc<Self>) {
        if self.lock_state.record().wrong_pins == 0 {
            return;
        }
        let executor = Arc::downgrade(self);
        let (phone, clock) = (self.phone.clone(), self.clock.clone());
        let mut watching = tokio::task::JoinSet::new();
        watching.spawn(async move {
            until_unlocked(&*phone, &clock, LOOK_WITHOUT_CHANGE).await;
            executor.upgrade().inspect(|executor| executor.note_unlocked());
        });
        *self.lock_state.watching.lock() = watching;
    }

    pub(super) fn note_unlocked(&self) {
        self.lock_state.note(|record| record.wrong_pins = 0);
    }
}

fn no_more_pins() -> Words {
    words!(
        "After {MOST_WRONG_PINS} wrong PINs I take no other until someone has unlocked the phone by hand.",
        "已输错 {MOST_WRONG_PINS} 次。在有人亲手解锁手机之前，我不再接受密码。"
    )
}
