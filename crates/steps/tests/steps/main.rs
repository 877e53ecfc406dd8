//! Steps through the executor, on a simulated phone and a paused clock.
#![expect(clippy::unwrap_used, reason = "tests")]

mod controls;
mod gate;
mod hidden;
mod rig;
mod supervised;
mod tools;
