//! The library inside the APK: it builds a `Platform` out of requests to the Java host, and starts
//! the daemon on it. Every decision about the device is made here; the host only carries out.

pub mod away;
mod bridge;
mod check;
mod console;
mod core;
mod facts;
mod fault;
mod grants;
mod host;
mod local;
mod logcat;
mod native;
mod networks;
mod phone;
mod power;
mod presence;
mod vault;
mod voice;

pub use bridge::{Bridge, Op};
pub use core::Core;
pub use facts::Setup;
pub use fault::Fault;
pub use host::AndroidHost;
pub use phone::AndroidPhone;
pub use power::Power;
