//! Steps through the executor, on a simulated phone and a paused clock.
#![expect(clippy::unwrap_used, reason = "tests")]

mod adviser;
mod confirmations;
mod controls;
mod dumps;
mod gate;
mod hand;
mod hidden;
mod leaks;
mod opinions;
mod pixels;
mod real_phones;
mod rig;
mod supervised;
mod tools;
