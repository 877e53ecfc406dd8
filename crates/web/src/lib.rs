//! The console, the control [`api`] with MCP, and the HTTP plumbing that they share. It knows nothing
//! of how the daemon is wired: what it needs comes through a [`Backend`].
//!
//! A page is a module in `assets/pages/` with a line in `assets/pages.js`; its routes are a file
//! in `src/routes/` with a line in `routes/mod.rs`, or an [`Extension`] from an upper crate.

pub mod api;
mod assets;
mod backend;
mod causes;
mod chat;
mod console;
pub mod http;
mod labels;
mod listening;
mod live;
mod qr;
mod routes;
mod saving;
mod settings;
mod sign_in;
mod step;
mod step_wording;

pub use axum;
pub use backend::{Backend, ChannelStatus, Trial};
pub use console::{Console, Extension, Setup};
pub use qr::Qr;
pub use settings::ConsoleSettings;
