#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod download;
