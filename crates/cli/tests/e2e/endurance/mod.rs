//! Trials of the real binary under kills, floods and long use. They are short here; `scripts/trials`
//! makes them long. A seed fixes every choice, but not the timing of a real process.
#![cfg(target_os = "linux")]
#![expect(clippy::disallowed_methods, reason = "a real process lives in real time")]

mod crowd;
mod flood;
mod gauges;
mod kills;
mod tasks;

use crate::harness::Tapline;
use crowd::Crowd;
use rand::{SeedableRng, rngs::StdRng};
use tapline_testkit::model::FakeModel;

/// `TRIAL_{name}` from the environment, or else `short`.
fn setting(name: &str, short: usize) -> usize {
    std::env::var(format!("TRIAL_{name}"))
        .map_or(short, |value| value.parse().unwrap_or_else(|_| panic!("TRIAL_{name} must be a number")))
}

fn dice() -> StdRng {
    StdRng::seed_from_u64(setting("SEED", 1) as u64)
}

/// With all seven channels, no cap on tokens, and the log level that people run with.
fn install(crowd: &Crowd, model: &FakeModel) -> Tapline {
    let gateway = "[gateway]\nlanguage = \"en\"\ndaily_tokens = 0\n";
    let mut tapline = Tapline::with_config(&format!("{gateway}{}{}", model.config(), crowd.config()));
    tapline.environment.push(("TAPLINE_LOG".into(), "info".into()));
    tapline
}
