//! "Test this phone", for the Device page and for `scripts/device-check`.

mod checks;
pub(crate) mod report;

use crate::{AndroidPhone, Bridge, Setup};
use checks::{Check, Checker, NotPassed};
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, Words, words};
use tapline_daemon::Daemon;
use tokio::sync::{Notify, watch};

/// Together with the wait for the phone, the test stays under a minute.
const WHOLE_LIMIT: Duration = Duration::from_secs(50);
const BUSY_LIMIT: Duration = Duration::from_secs(3);
/// Through the shell, a check takes several dumps of some seconds each.
const CHECK_LIMIT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Passed,
    Failed,
    Skipped,
}

#[derive(Clone)]
pub(crate) struct CheckResult {
    pub name: Words,
    pub status: Status,
    pub time: Duration,
    /// Why it did not pass, and how to mend that.
    pub advice: Words,
}

#[derive(Clone, Default)]
pub(crate) struct Progress {
    pub running: bool,
    pub results: Vec<CheckResult>,
}

#[derive(Clone, Default)]
pub(crate) struct SelfTest {
    wanted: Arc<Notify>,
    pub progress: watch::Sender<Progress>,
}

/// From `scripts/device-check`, which reads the report in the log.
#[derive(Deserialize)]
struct ShellRequest {
    /// Tells this run's lines from an earlier one's.
    run: String,
}

impl SelfTest {
    pub fn start(&self) {
        if !self.progress.borrow().running {
            self.wanted.notify_one();
        }
    }

    pub async fn serve(&self, bridge: &Bridge, daemon: &Daemon, phone: &AndroidPhone, setup: &Setup) {
        let mut from_shell = bridge.queue("check");
        let checker = Checker { phone, host: &**daemon.host(), setup };
        loop {
            let run = tokio::select! {
                () = self.wanted.notified() => None,
                Some(ShellRequest { run }) = from_shell.recv() => Some(run),
            };
            self.progress.send_replace(Progress { running: true, results: Vec::new() });
            let results = run_between_tasks(daemon, &checker).await;
            if let Some(run) = run {
                let report = report::write(bridge, setup, &daemon.settings().android, &results).await;
                for line in report.lines().chain(["end"]) {
                    tracing::info!("check {run}: {line}");
                }
            }
            self.progress.send_replace(Progress { running: false, results });
        }
    }
}

async fn run_between_tasks(daemon: &Daemon, checker: &Checker<'_>) -> Vec<CheckResult> {
    let clock = daemon.clock();
    let lease = daemon.gateway().executor().lease("the phone test".into(), Arc::new(|_| {}));
    let Ok(_lease) = clock.timeout(BUSY_LIMIT, lease).await else {
        let busy = words!(
            "A task is using the phone. Test again when it has ended.",
            "有任务正在使用手机，请在它结束后重新测试。"
        );
        return vec![CheckResult::new(Check::Read, Err(NotPassed::Failed(busy)), Duration::ZERO)];
    };
    let results = run_checks(clock, checker).await;
    if let Ok(Err(error)) = clock.timeout(BUSY_LIMIT, checker.return_to_app()).await {
        tracing::info!(%error, "the app was not opened again after the test");
    }
    results
}

async fn run_checks(clock: &Clock, checker: &Checker<'_>) -> Vec<CheckResult> {
    let deadline = clock.uptime() + WHOLE_LIMIT;
    let mut results = Vec::new();
    let mut can_read = false;
    for check in Check::ALL {
        let began = clock.uptime();
        let limit = CHECK_LIMIT.min(deadline.saturating_sub(began));
        let outcome = if limit.is_zero() || check.needs_test_screen() && !can_read {
            Err(NotPassed::Skipped(words!("Mend what failed above first.", "请先解决上面的问题。")))
        } else {
            let ended = clock.timeout(limit, checker.run(check)).await;
            ended.unwrap_or_else(|_| Err(NotPassed::Failed(check.advice())))
        };
        can_read |= check == Check::Read && outcome.is_ok();
        results.push(CheckResult::new(check, outcome, clock.since(began)));
    }
    results
}

impl CheckResult {
    fn new(check: Check, outcome: Result<(), NotPassed>, time: Duration) -> Self {
        let (status, advice) = match outcome {
            Ok(()) => (Status::Passed, Words::default()),
            Err(NotPassed::Failed(advice)) => (Status::Failed, advice),
            Err(NotPassed::Skipped(advice)) => (Status::Skipped, advice),
        };
        Self { name: check.name(), status, time, advice }
    }
}
