//! Which tasks may unlock the phone, and how the others wait for it.

use crate::{origin::Requester, queue::Job, state::Shared, task::TaskId};
use async_trait::async_trait;
use std::{sync::Arc, time::Duration};
use tapline_steps::{Lease, LockSetup, QueuePlace, Unlocking};

const FLUSH_AGAIN: Duration = Duration::from_secs(10);

/// Call it before any task can start, so that a phone which a crash left open is locked first.
pub(crate) fn set_up(shared: &Arc<Shared>) {
    let weak = Arc::downgrade(shared);
    shared.executor.set_up_lock(LockSetup {
        file: shared.services.folder.path().join("screen-lock.json"),
        host: shared.services.host.clone(),
        alert: Box::new(move |news| {
            weak.upgrade().inspect(|shared| shared.state.lock().outbox.tell_owners(news));
        }),
    });
}

pub(super) fn prepare(lease: &mut Lease, shared: &Arc<Shared>, job: &Job) {
    lease.set_unlocking(unlocking(shared, job));
    // Nobody would hear that a watch's check waits, and the next one comes by itself.
    if !job.is_quiet() {
        lease.wait_for_lock_in(Arc::new(Place { shared: shared.clone(), task: job.id }));
    }
}

fn unlocking(shared: &Shared, job: &Job) -> Unlocking {
    let origin = &job.order.origin;
    if !matches!(origin.requester, Requester::Owner(_)) || shared.channels.is_program(&origin.address) {
        return Unlocking::Never;
    }
    let Some(run) = job.scheduled.filter(|run| !run.by_hand) else {
        return if job.is_spoken { Unlocking::Never } else { Unlocking::WithStoredPin };
    };
    shared.schedules.get(run.schedule).map_or(Unlocking::Never, |schedule| schedule.unlocking())
}

struct Place {
    shared: Arc<Shared>,
    task: TaskId,
}

#[async_trait]
impl QueuePlace for Place {
    async fn step_aside(&self) {
        let turn = self.shared.state.lock().queue.hold(self.task);
        if let Some(turn) = turn {
            // A crash from now on must find it waiting.
            self.shared.flush_or_warn().await;
            turn.await.ok();
            // Unless its new start is on disk, a crash could make it run twice.
            while self.shared.flush().await.is_err() {
                self.shared.services.clock.sleep(FLUSH_AGAIN).await;
            }
        }
    }

    fn ask_for_turn(&self) {
        let mut state = self.shared.state.lock();
        if self.shared.executor.wants_pin() {
            state.late_pin.expect(self.shared.services.clock.now());
        }
        state.queue.call_back_held();
    }
}
