//! What the operating system does for the daemon.

use crate::{Choice, Secret, Words};
use std::{net::IpAddr, os::fd::BorrowedFd};
use tokio::sync::watch;

/// Each default is what a desktop does.
pub trait Host: Send + Sync {
    /// Keeps the processor running until the result is dropped.
    fn stay_awake(&self) -> Awake {
        Box::new(())
    }

    /// The form in which a secret is stored.
    fn seal(&self, secret: &Secret) -> Result<String, Words> {
        Ok(secret.expose().to_owned())
    }

    /// The reverse of [`seal`](Host::seal). Text that was never sealed passes unchanged.
    fn unseal(&self, stored: &str) -> Result<Secret, Words> {
        Ok(stored.into())
    }

    /// Tells whoever holds the phone. False if there is nowhere to show it.
    fn notify(&self, _notice: &Notice) -> bool {
        false
    }

    /// Takes back the notice with this tag, if there is one.
    fn withdraw(&self, _tag: &str) {}

    /// Ties an unconnected socket to the Wi-Fi, if `to` is on it. A phone routes around a Wi-Fi
    /// that has no internet.
    fn prefer_wifi(&self, _socket: BorrowedFd<'_>, _to: IpAddr) {}

    /// Asks for leave to show notices, when the owner has switched on something that needs them.
    fn ask_to_notify(&self) {}

    /// Ticks when the network changes, since open sockets may then be dead without a sign.
    fn network_changes(&self) -> Option<watch::Receiver<()>> {
        None
    }
}

pub type Awake = Box<dyn Send + Sync>;

/// A notification. A later one with the same `tag` replaces it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notice {
    pub tag: String,
    pub title: String,
    pub text: String,
    /// With sound and vibration.
    pub loud: bool,
    /// The console page that a tap opens, such as `/#chat`.
    pub page: String,
    pub choices: Vec<Choice>,
}

pub struct Desktop;

impl Host for Desktop {}
