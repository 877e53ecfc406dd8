//! What outlasts a pause: the wait for a person, or the gap between two calls of a program.

use crate::{Executor, Lease, Step};
use serde_json::json;
use std::collections::BTreeSet;

/// The private apps that the owner let a lease read. Only a lease can make one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PrivateAppAccess(BTreeSet<String>);

impl Executor {
    /// Whether the owner has let the holder of the lease read a private app.
    pub fn shows_private_app(&self) -> bool {
        !self.policy.lock().allowed_private_apps.is_empty()
    }
}

impl Lease {
    pub fn private_app_access(&self) -> PrivateAppAccess {
        PrivateAppAccess(self.executor.policy.lock().allowed_private_apps.clone())
    }

    /// For the next lease of the same caller.
    pub fn restore_private_app_access(&mut self, access: PrivateAppAccess) {
        self.executor.policy.lock().allowed_private_apps = access.0;
    }

    /// The package of the topmost window that belongs to a launchable app.
    pub async fn foreground_app(&mut self) -> Option<String> {
        let (screen, apps) = (self.screen_if_unlocked().await?, self.apps().await.ok()?);
        let mut packages = screen.tree().windows.iter().rev().map(|window| &window.package);
        packages.find(|package| apps.iter().any(|app| app.package == **package)).cloned()
    }

    /// The owner may have answered in a chat app on this very phone.
    pub async fn return_to(&mut self, app: Option<String>) {
        self.forget_screen();
        if let Some(app) = app
            && self.foreground_app().await.is_none_or(|now| now != app)
        {
            // If it fails, the next look shows where the phone is instead.
            self.run(&Step::new("open_app", json!({"name": app}))).await.ok();
        }
    }
}
