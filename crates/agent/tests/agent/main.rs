//! The agent on a simulated phone and a paused clock, with scripted models and owners.
#![expect(clippy::unwrap_used, reason = "tests")]

mod batches;
mod direct;
mod evidence;
mod handovers;
mod history;
mod local;
mod meaning;
mod nonsense;
mod paraphrases;
mod rig;
mod router;
mod routines;
mod saved_calls;
mod scripts;
mod skills;
mod sliders;
