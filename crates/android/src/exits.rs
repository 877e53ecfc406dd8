//! How the app last ended: for the report, and to make good what a force-stop switched off.

use crate::{
    Bridge, HostError, Op,
    grants::{self, Grant},
};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use std::path::Path;
use tapline_base::Clock;
use tapline_phone::AndroidSettings;

const LAST_EXIT: Op = Op::new("last_exit", "system");
const ENABLE_ACCESSIBILITY: Op = Op::new("enable_accessibility", "system");
/// `ApplicationExitInfo.REASON_USER_REQUESTED`, which a force-stop gives.
const USER_REQUESTED: i32 = 10;

/// Android keeps this record from version 11 on.
#[derive(Deserialize)]
pub(crate) struct Exit {
    reason: i32,
    status: i32,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    at: Timestamp,
    /// The service was connected, and has not been unbound since. Switching it off unbinds it.
    service_was_on: bool,
}

impl Exit {
    pub async fn last(bridge: &Bridge) -> Result<Option<Self>, HostError> {
        bridge.ask(LAST_EXIT, json!({})).await
    }

    pub fn describe(&self) -> String {
        let cause = match self.reason {
            2 => "killed by a signal",
            3 => "low memory",
            4 => "a crash in Java",
            5 => "a crash in the library",
            6 => "not responding",
            9 => "too much use of resources",
            USER_REQUESTED => "force-stopped",
            16 => "updated",
            _ => "ended by Android",
        };
        format!("{:.0} {cause} (reason {}, status {})", self.at, self.reason, self.status)
    }
}

/// A force-stop, such as "Clear all" on a Xiaomi, takes the service off the enabled list. After
/// any other end, a service that is off was switched off by a person, and stays off.
pub(crate) async fn restore_accessibility(
    bridge: &Bridge,
    settings: &AndroidSettings,
) -> Result<(), HostError> {
    if !settings.restore_accessibility {
        return Ok(());
    }
    let granted = grants::granted(bridge).await?;
    if granted.contains(&Grant::Accessibility) || !granted.contains(&Grant::SecureSettings) {
        return Ok(());
    }
    if Exit::last(bridge).await?.is_some_and(|exit| exit.reason == USER_REQUESTED && exit.service_was_on) {
        bridge.ask::<()>(ENABLE_ACCESSIBILITY, json!({})).await?;
        tracing::info!("accessibility was switched back on after a force-stop");
    }
    Ok(())
}

/// Keeps a crash or a failed start for the report, in the file that `Exits.java` writes too.
pub(crate) fn record_failure(file: &Path, what: &str) {
    let record = format!("{:.0} {what}", Clock::system().now());
    if let Err(error) = std::fs::write(file, record) {
        tracing::warn!(%error, "a failure could not be recorded");
    }
}

/// A panic's message may quote any text that was being worked on, so only its place is recorded.
pub(crate) fn record_panics(file: &Path) {
    let file = file.to_owned();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!("{panic}");
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        record_failure(&file, &format!("panic at {place}"));
    }));
}
