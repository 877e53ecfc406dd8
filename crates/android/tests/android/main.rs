//! The core's decisions, on a paused clock, against a host that speaks the wire protocol. The real
//! host is tested by `scripts/test-android`.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod bridge;
mod downtime;
mod phone;
mod rig;
mod sharing;
mod sleep;
