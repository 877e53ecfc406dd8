//! Each vendor's client against its fake, for what is particular to that vendor.
#![expect(clippy::unwrap_used, reason = "tests")]

mod rig;
mod telegram;
