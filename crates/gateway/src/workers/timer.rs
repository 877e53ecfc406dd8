//! Wakes the scheduler when a time comes, and when the phone reports a signal.

use crate::{
    queue::SCHEDULE_MARK as MARK,
    schedules::WatchLog,
    state::{Shared, on_disk_thread},
    task::ScheduleId,
};
use std::{sync::Arc, time::Duration};
use tapline_base::words;
use tapline_steps::Signals;

/// Well within the time that a run may be late, so that a wall clock or zone that moves during a
/// sleep loses no run.
const LONGEST_SLEEP: Duration = Duration::from_secs(5 * 60);

pub(crate) fn start(shared: &Arc<Shared>) {
    shared.services.spawn(watch_clock(shared.clone()));
    if let Some(signals) = shared.executor.signals() {
        shared.services.spawn(watch_signals(shared.clone(), signals));
        shared.services.spawn(watch_connections(shared.clone()));
    }
}

/// One sleep until the next thing is due, and none at all while nothing is.
async fn watch_clock(shared: Arc<Shared>) {
    let clock = &shared.services.clock;
    let mut wakeups = shared.schedules.wakeups();
    loop {
        wakeups.mark_unchanged();
        let plan = {
            let mut state = shared.state.lock();
            if state.scheduler.is_closing() {
                return;
            }
            state.fire_due_schedules()
        };
        for id in plan.finished {
            say_if_watch_ran_out(&shared, id);
            // Its last reminder is stored before the schedule is gone.
            shared.flush_or_warn().await;
            let shared = shared.clone();
            on_disk_thread(move || shared.remove_schedule(id))
                .await
                .unwrap_or_else(|why| tracing::warn!("{why}"));
        }
        match plan.next {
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

/// Its silence would otherwise pass for "nothing yet".
fn say_if_watch_ran_out(shared: &Shared, id: ScheduleId) {
    let Some(watch) = shared.schedules.get(id).ok().filter(|schedule| schedule.watch.is_some()) else {
        return;
    };
    let state = &mut *shared.state.lock();
    if !state.scheduler.watch_log(id).has_ended {
        state.scheduler.save_watch_log(id, WatchLog::ended());
        let news = words!("{MARK} Watch #{id} has reached its end date:", "{MARK} 监控 #{id} 已到期：");
        state.outbox.say_about(&watch.origin, watch.lang, &news, &watch.task);
    }
}

/// Reads the phone when its network or the schedules change, and only if a trigger needs that.
async fn watch_connections(shared: Arc<Shared>) {
    let mut wakeups = shared.schedules.wakeups();
    let mut network = shared.services.host.network_changes();
    while !shared.state.lock().scheduler.is_closing() {
        let is_wanted = shared.state.lock().scheduler.wants_connections();
        let senses = if is_wanted { shared.executor.senses().await } else { None };
        {
            let state = &mut *shared.state.lock();
            state.scheduler.note_connections(senses, &mut state.queue, &mut state.outbox);
        }
        let network_changed = async { network.as_mut()?.changed().await.ok() };
        tokio::select! {
            _ = wakeups.changed() => {}
            Some(()) = network_changed => {}
        }
    }
}
