//! Takes up the replies and tasks that the last process left.

use super::last_actions;
use crate::{
    queue::Job,
    state::Shared,
    task::{Ending, Outcome, Spent},
};
use tapline_base::Part;
use tapline_steps::Event;

pub(crate) fn recover(shared: &Shared) {
    let started = shared.state.lock().queue.stored_started_jobs();
    let cut_off: Vec<_> = started.into_iter().map(|job| (job.clone(), outcome_of(shared, &job))).collect();
    let mut files_in_use = shared.state.lock().outbox.stored_ids();
    files_in_use.extend(cut_off.iter().map(|(job, _)| job.id));
    shared.spool.delete_all_but(files_in_use);

    let state = &mut *shared.state.lock();
    for (job, _) in &cut_off {
        shared.spool.remove(job.id);
    }
    state.outbox.recover();
    state.queue.recover(cut_off, &shared.owners, &mut state.outbox);
}

fn outcome_of(shared: &Shared, job: &Job) -> Outcome {
    if let Some(record) = shared.history.task(job.id) {
        // It did end, but the crash came before its answer was in the outbox.
        let answer = shared.spool.read(job.id).unwrap_or_else(|_| match record.ending {
            Ending::Done | Ending::Failed => vec![Part::Untrusted(record.summary.clone())],
            ending => job.report_cut_short(ending).answer,
        });
        return Outcome { record, answer };
    }
    let timeline = shared.history.timeline(job.id);
    let mut spent = Spent::default();
    for entry in &timeline {
        spent.count(&entry.event);
    }
    if let Some(end) = Event::missing_end(timeline.iter().map(|entry| &entry.event)) {
        let at = timeline.last().map_or_else(|| shared.services.clock.now(), |entry| entry.at);
        shared.audit.add_event(job.id, &job.order.origin, &end);
        shared.history.add_event(job.id, at, &end);
        spent.count(&end);
    }
    let mut report = job.report_cut_short(Ending::Interrupted);
    last_actions::add_to(&mut report, shared, job);
    let span = timeline.last().zip(job.started_at());
    let took = span.and_then(|(last, started)| last.at.duration_since(started).try_into().ok());
    let outcome = job.outcome(report, took.unwrap_or_default(), spent);
    shared.history.add_task(&outcome.record);
    outcome
}
