//! From an owner's message to its answer: the config file, the data folder, owners, inbox,
//! outbox, schedules and the one-task orchestrator. It knows no vendor, model dialect or phone back end.

mod approvals;
mod audit;
mod chats;
mod commands;
mod gateway;
mod history;
mod inbox;
mod knowledge;
mod live;
mod outbox;
mod owners;
mod pairing;
mod programs;
mod schedules;
mod seen;
mod settings;
mod tasks;
mod usage;
mod voice_notes;

pub use audit::{AuditEntry, Audited};
pub use chats::{Address, Origin};
pub use commands::{Call, Command, says_stop};
pub use gateway::{Access, Gateway, Setup};
pub use history::{History, Moment};
pub use live::{Happening, Ticket};
pub use owners::Owner;
pub use pairing::PairingCode;
pub use schedules::{ScheduleId, ScheduleInfo};
pub use settings::GatewaySettings;
pub use tasks::{Activity, Ending, Order, Outcome, TaskId, TaskRecord};
pub use usage::{Spent, Usage};
