//! The library inside the APK: it builds a `Platform` out of requests to the Java host, and starts
//! the daemon on it. Every decision about the device is made here; the host only carries out.

mod bridge;
mod core;
mod device_page;
pub mod downtime;
mod error;
mod exits;
mod facts;
mod grants;
mod host;
mod local;
mod logcat;
mod makers;
mod native;
mod networks;
mod on_drop;
mod phone;
mod pin;
mod power;
mod secrets;
mod self_test;
mod status;
mod voice;

pub use bridge::{Bridge, Op};
pub use core::Core;
pub use error::HostError;
pub use facts::Setup;
pub use host::AndroidHost;
pub use phone::AndroidPhone;
pub use power::Power;
