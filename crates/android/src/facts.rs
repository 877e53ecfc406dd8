//! What the host knows about the device.

use crate::{Bridge, HostError, Op};
use serde::Deserialize;
use serde_json::json;
use std::{path::PathBuf, time::Duration};
use tapline_base::Secret;
use tokio::sync::watch;

const FACTS: Op = Op::new("facts", "system");

/// What stays the same while the process lives.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Setup {
    /// Private, and left out of backups.
    pub data: PathBuf,
    /// The root of shared storage.
    pub storage: PathBuf,
    /// Where the last crash or failed start is kept.
    pub failure_file: PathBuf,
    /// The key for secrets, in Base64. Empty if the Keystore failed.
    #[serde(default)]
    pub key: Secret,
    pub package: String,
    pub sdk: u32,
    pub android: String,
    pub maker: String,
    pub model: String,
    pub locale: String,
    pub touch: bool,
    pub tv: bool,
}

/// The state of the moment.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Facts {
    /// The service is connected.
    pub accessibility: bool,
    /// Since anything was last touched, by a person or by us. Unknown without the service.
    pub idle_ms: Option<u64>,
    pub screen_on: bool,
    /// A lock screen of any kind is up.
    pub keyguard: bool,
    /// It takes a PIN, pattern or password to get past it.
    pub pin: bool,
    pub in_call: bool,
    pub playing: bool,
    pub notifications: bool,
    pub locale: String,
}

impl Facts {
    pub fn is_open(&self) -> bool {
        self.screen_on && !self.keyguard
    }
}

#[derive(Clone)]
pub(crate) struct FactsWatcher {
    bridge: Bridge,
    changes: watch::Receiver<()>,
}

impl FactsWatcher {
    pub fn new(bridge: &Bridge) -> Self {
        Self { bridge: bridge.clone(), changes: bridge.ticks("facts_changed") }
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        let mut changes = self.changes.clone();
        changes.mark_unchanged();
        changes
    }

    pub async fn now(&self) -> Result<Facts, HostError> {
        self.bridge.ask(FACTS, json!({})).await
    }

    /// Not every change is announced (the end of a call is not), so it also looks at intervals.
    pub async fn until(
        &self,
        interval: Duration,
        wanted: impl Fn(&Facts) -> bool,
    ) -> Result<Facts, HostError> {
        let mut changes = self.changes();
        loop {
            let facts = self.now().await?;
            if wanted(&facts) {
                return Ok(facts);
            }
            self.bridge.clock().timeout(interval, changes.changed()).await.ok();
        }
    }
}
