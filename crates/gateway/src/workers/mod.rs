//! The async tasks that carry out what the parts decide. They take the state lock only between waits.

mod additions;
pub(crate) mod approval;
mod attachments;
mod explain;
pub(crate) mod hands;
mod last_actions;
pub(crate) mod lock;
pub(crate) mod recovery;
mod requester;
pub(crate) mod runner;
pub(crate) mod sender;
pub(crate) mod timer;
mod typing;
mod watch;
