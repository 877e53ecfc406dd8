//! The real binary against fake servers on loopback. Start from [`harness::Tapline`].
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod api;
mod api_doors;
mod bad_model;
mod car;
mod channels;
mod chat;
mod command_line;
mod console;
mod console_listening;
mod doctor;
mod endurance;
mod episodes;
mod faults;
mod first_use;
mod harness;
mod opinions;
mod planted;
mod reader;
mod reload;
mod scripts;
mod seeing_models;
mod voice;
