//! From an owner's message to its answer. It knows no vendor, model dialect or phone back end.
//!
//! A module imports only from those listed before it; `tests/gateway/layers.rs` checks that.

// Plain values, and what every part is given.
mod origin;

mod settings;

mod text;

mod task;

mod events;

mod services;

// Parts with a lock of their own. They write files, so they are never changed under the state lock.
mod history;

mod audit;

mod channels;

mod owners;

mod facts;

// Parts behind the state lock. They decide and store, but wait for nothing.
mod chats;

mod seen;

mod pairing;

mod usage;

mod voice_notes;

mod outbox;

mod queue;

mod approvals;

mod hands;

mod schedules;

// The state lock, and the flush that stores what was done under it.
mod state;

// What uses several parts, or waits for the disk, the network or a person.
mod command_syntax;

mod schedule_edits;

mod memory;

mod digest;

mod workers;

mod commands;

mod inbox;

mod gateway;

pub use audit::{AuditEntry, AuditEvent, StandingApproval};
pub use channels::Access;
pub use command_syntax::says_stop;
pub use commands::CommandCall;
pub use events::{GatewayEvent, TaskHandle};
pub use gateway::{Command, Gateway, Secrecy, Setup};
pub use hands::Wish;
pub use history::{History, TimelineEntry};
pub use origin::{Address, Origin, Requester};
pub use owners::Owner;
pub use pairing::PairingCode;
pub use schedules::ScheduleInfo;
pub use settings::GatewaySettings;
pub use task::{Activity, Ending, Order, Outcome, ScheduleId, Spent, TaskId, TaskRecord};
pub use usage::Usage;
