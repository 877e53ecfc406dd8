#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod driving;
mod http;
mod network;
mod phrases;
