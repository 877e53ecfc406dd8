//! Access to private apps ends with the lease. A program takes a new lease for each call, so it
//! carries its access from one to the next.

use crate::{Executor, Lease};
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
}
