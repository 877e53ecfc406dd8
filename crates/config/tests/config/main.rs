//! Reading and saving a config file, with the real settings of the model, network and channels.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod reading;
mod saving;
