//! The gateway on a paused clock, with the real agent and simulated phone, and a channel and a
//! model in the same process.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod additions;
mod approvals;
mod hands;
mod knowledge;
mod layers;
mod lock;
mod memory;
mod orders;
mod outbox;
mod owners;
mod quiet;
mod restarts;
mod rig;
mod schedule_changes;
mod schedules;
mod senses;
mod triggers;
mod unfinished;
mod watches;
