//! Fake vendor and model servers on loopback, as strict as the real ones. It depends on no
//! product crate, so that a fake cannot share a client's mistakes.

pub mod car;
pub mod chat;
pub mod hub;
pub mod model;
pub mod proxy;
mod server;
pub mod speech;
