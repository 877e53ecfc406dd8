//! Wakes the scheduler when a time comes, and when the phone reports a signal.

use crate::state::{Shared, on_disk_thread};
use std::{sync::Arc, time::Duration};
use tapline_steps::Signals;

/// Well within the time that a run may be late, so that a wall clock or zone that moves during a
/// sleep loses no run.
const LONGEST_SLEEP: Duration = Duration::from_secs(5 * 60);

pub(crate) fn start(shared: &Arc<Shared>) {
    shared.services.spawn(watch_clock(shared.clone()));
    if let Some(signals) = shared.executor.signals() {
        shared.services.spawn(watch_signals(shared.clone(), signals));
    }
}

/// One sleep until the next thing is due, and none at all while nothing is.
async fn watch_clock(shared: Arc<Shared>) {
    let clock = &shared.services.clock;
    let mut wakeups = shared.schedules.wakeups();
    loop {
        wakeups.mark_unchanged();
        let outlook = {
            let state = &mut *shared.state.lock();
            if state.scheduler.is_closing() {
                return;
            }
            state.scheduler.fire_due(&mut state.queue, &mut state.outbox)
        };
        for id in outlook.finished {
            // Its last reminder is stored before the schedule is gone.
            shared.flush_or_warn().await;
            let shared = shared.clone();
            on_disk_thread(move || shared.remove_schedule(id))
                .await
                .unwrap_or_else(|why| tracing::warn!("{why}"));
        }
        match outlook.next {
            Some(next) => {
                let wait = Duration::try_from(clock.now().duration_until(next)).unwrap_or_default();
                clock.timeout(wait.min(LONGEST_SLEEP), wakeups.changed()).await.ok();
            }
            None => drop(wakeups.changed().await),
        }
    }
}

async fn watch_signals(shared: Arc<Shared>, mut signals: Signals) {
    let mut wakeups = shared.schedules.wakeups();
    let listen = async {
        while let Some(signal) = signals.next().await {
            let state = &mut *shared.state.lock();
            state.scheduler.fire_triggers(&signal, &mut state.queue, &mut state.outbox);
        }
    };
    let closed = async {
        while !shared.state.lock().scheduler.is_closing() {
            wakeups.changed().await.ok();
        }
    };
    tokio::select! {
        () = listen => {}
        () = closed => {}
    }
}
