//! Every back end, and settling, through the `Phone` trait.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

mod apps;
mod hand;
mod recorded;
mod settling;
mod shell;
mod simulated;
