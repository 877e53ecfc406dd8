//! A task that cannot unlock the phone waits for someone who can, and lets other tasks pass.

use super::{Unlocking, entry::Pin};
use crate::{Executor, Lease, Sink, StepError};
use async_trait::async_trait;
use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, Secret, Words, words};
use tapline_phone::{Phone, PhoneError, Visit};
use tokio::sync::broadcast;

const LOOK_AGAIN: Duration = Duration::from_secs(2);
/// How long a PIN that was sent waits for the running task to end.
const LEASE_WITHIN: Duration = Duration::from_secs(30);

/// A task's place in its queue.
#[async_trait]
pub trait QueuePlace: Send + Sync {
    /// Lets other tasks run, and returns when it is this one's turn again.
    async fn step_aside(&self);

    /// Asks for that turn. Those that stepped aside earlier get theirs first.
    fn ask_for_turn(&self);
}

impl Executor {
    /// Whether a task waits that [`send_pin`](Self::send_pin) is for.
    pub fn wants_pin(&self) -> bool {
        self.lock_state.sent_pins.receiver_count() > 0
    }

    /// Tries an owner's PIN. If it works, each task that now waits for one may enter it.
    pub async fn send_pin(self: &Arc<Self>, pin: &Secret) -> Result<(), StepError> {
        let unheard: Sink = Arc::new(|_| {});
        let lease = self.clock.timeout(LEASE_WITHIN, self.lease("the screen lock".into(), unheard)).await;
        let mut lease = lease.map_err(|_| {
            words!(
                "Another task has the phone, so I did not try the PIN. Send it again when that has ended.",
                "另一个任务正在使用手机，因此没有尝试这个密码。请等它结束后再发一次。"
            )
        })?;
        lease.unlock_with(pin).await?;
        lease.pass_pin_on();
        Ok(())
    }
}

impl Lease {
    /// Gives the tasks that wait for a PIN the one that has just worked.
    pub(crate) fn pass_pin_on(&self) {
        if let Some(pin) = self.lock.sent_pin.clone() {
            self.executor.lock_state.sent_pins.send(pin).ok();
        }
    }

    /// Without this, a task that meets the lock fails at once.
    pub fn wait_for_lock_in(&mut self, place: Arc<dyn QueuePlace>) {
        self.lock.place = Some(place);
    }

    /// Returns once the phone is open, or this lease has a PIN for it.
    pub(crate) async fn wait_for_unlock(&mut self, visit: &Visit) -> Result<(), Words> {
        if self.can_unlock() || !self.is_locked().await {
            return Ok(());
        }
        let locked = PhoneError::Locked.words();
        let minutes = self.executor.phone.wait_minutes();
        let Some(place) = self.lock.place.clone().filter(|_| minutes > 0) else { return Err(locked) };
        let takes_pin = self.lock.unlocking != Unlocking::Never;
        let mut sent_pins = takes_pin.then(|| self.executor.lock_state.sent_pins.subscribe());
        let waits = how_it_waits(minutes, takes_pin && self.executor.takes_sent_pins());
        (visit.tell)(&locked.clone().then(&waits));
        let deadline = self.clock().uptime() + Duration::from_secs(60 * u64::from(minutes));
        while !self.can_unlock() && self.is_locked().await {
            if self.clock().uptime() >= deadline {
                return Err(locked.then(&words!(
                    "I waited {minutes} min and did not run the task. Send it again when the phone is free.",
                    "已等待 {minutes} 分钟，任务没有执行。请在手机可用时重新发送。"
                )));
            }
            if let Some(pin) = self.step_aside(&*place, sent_pins.as_mut(), deadline).await {
                self.lock.sent_pin = Some(pin);
                self.lock.may_not_enter_pin = false;
            }
        }
        Ok(())
    }

    /// Gives up the lease and the queue until there is a reason to look again.
    async fn step_aside(
        &mut self,
        place: &dyn QueuePlace,
        mut sent_pins: Option<&mut broadcast::Receiver<Pin>>,
        deadline: Duration,
    ) -> Option<Pin> {
        self.lock_if_opened().await;
        let executor = self.executor.clone();
        let holder = executor.holder.lock().take();
        executor.policy.lock().allowed_private_apps.clear();
        self.turn = None;
        let mut pin = None;
        let ask_for_turn = async {
            let sent = async { sent_pins.as_mut()?.recv().await.ok() };
            tokio::select! {
                Some(sent) = sent => pin = Some(sent),
                () = until_unlocked(&*executor.phone, &executor.clock, LOOK_AGAIN) => {}
                () = executor.clock.sleep_until(deadline) => {}
            }
            place.ask_for_turn();
            std::future::pending().await
        };
        tokio::select! {
            biased;
            () = place.step_aside() => {}
            () = ask_for_turn => {}
        }
        self.turn = Some(executor.turn.clone().lock_owned().await);
        *executor.holder.lock() = holder;
        pin.or_else(|| sent_pins?.try_recv().ok())
    }
}

/// It looks at every change of the screen, and at least every `interval`.
pub(super) async fn until_unlocked(phone: &dyn Phone, clock: &Clock, interval: Duration) {
    let mut changes = phone.changes();
    while phone.is_locked().await != Ok(false) {
        match &mut changes {
            Some(events) => {
                if let Ok(Err(_)) = clock.timeout(interval, events.changed()).await {
                    changes = None;
                }
            }
            None => clock.sleep(LOOK_AGAIN).await,
        }
    }
}

fn how_it_waits(minutes: u8, takes_pin: bool) -> Words {
    let waits = words!(
        "I will hold this task for {minutes} min, and start as soon as the phone is unlocked. Orders that need no screen still run. /stop cancels it.",
        "任务会保留 {minutes} 分钟，手机一解锁就开始。不需要屏幕的指令照常执行。发送 /stop 可取消。"
    );
    if !takes_pin {
        return waits;
    }
    waits.then(&words!(
        "If you are away, send “secret” and the PIN in our direct chat, as in “secret 1234”. I keep no copy. If you send it in a chat app, its vendor sees it.",
        "如果不在手机旁，可在私聊中发送“密码”加锁屏密码，例如“密码 1234”。我不会保存；如果通过聊天应用发送，其平台能看到。"
    ))
}
