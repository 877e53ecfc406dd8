//! `cargo bench -p tapline -- [PART...]`: the release binary on Linux, in real time, with the
//! simulated phone and fake servers. The parts are `daemon`, `seven`, `paths` and `car`; `pages` adds
//! the console's pages to `paths`, and needs what `scripts/test-console` installs. It fails if a
//! target is missed.
#![expect(clippy::disallowed_methods, clippy::unwrap_used, reason = "a benchmark in real time")]

mod car;
mod daemon;
#[path = "../../tests/e2e/harness.rs"]
#[expect(dead_code, reason = "shared with the tests")]
mod harness;
mod installation;
mod paths;

use std::{
    process::ExitCode,
    time::{Duration, Instant},
};

#[tokio::main]
async fn main() -> ExitCode {
    let asked: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let named = |part: &str| asked.iter().any(|word| word == part);
    let mut targets = Targets { all_met: true };
    if asked.is_empty() || named("daemon") {
        daemon::with_telegram(&mut targets).await;
    }
    if asked.is_empty() || named("seven") {
        daemon::with_all_seven(&mut targets).await;
    }
    if asked.is_empty() || named("paths") || named("pages") {
        paths::measure(&mut targets, named("pages")).await;
    }
    if asked.is_empty() || named("car") {
        car::measure(&mut targets).await;
    }
    if targets.all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

struct Targets {
    all_met: bool,
}

impl Targets {
    fn at_most(&mut self, what: &str, measured: f64, limit: f64) {
        self.all_met &= measured <= limit;
        println!("{what}: {measured:.1} (target {limit}){}", if measured <= limit { "" } else { " MISSED" });
    }
}

struct Times(Vec<Duration>);

impl Times {
    async fn of(runs: usize, mut work: impl AsyncFnMut()) -> Self {
        let mut times = Vec::new();
        for _ in 0..runs {
            let began = Instant::now();
            work().await;
            times.push(began.elapsed());
        }
        Self(times)
    }

    /// A percentile.
    fn ms(&mut self, percent: usize) -> f64 {
        self.0.sort();
        self.0[(self.0.len() - 1) * percent / 100].as_secs_f64() * 1000.0
    }
}
