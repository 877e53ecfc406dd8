//! Where the console listens: on loopback, or on the local network too.

use crate::{Console, ConsoleSettings, http::Listener};
use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};
use tapline_base::{Words, words};

pub(crate) const LAN_IDLE_MINUTES: u64 = 15;
const LAN_IDLE: Duration = Duration::from_secs(60 * LAN_IDLE_MINUTES);

pub(crate) struct Door {
    settings: ConsoleSettings,
    /// While the owner has opened the LAN for a while: when it closes unless it is used.
    lan_until: Option<Duration>,
    /// Whether a task is waiting for that time.
    lan_timed: bool,
    listener: Result<Listener, Words>,
}

impl Default for Door {
    fn default() -> Self {
        let closed = words!("The console is not running.", "控制台没有运行。");
        Self { settings: Default::default(), lan_until: None, lan_timed: false, listener: Err(closed) }
    }
}

impl Door {
    fn port(&self) -> Option<u16> {
        self.listener.as_ref().ok().map(|listener| listener.address().port())
    }

    fn lan(&self) -> bool {
        self.settings.lan || self.lan_until.is_some()
    }
}

impl Console {
    /// The port that it listens on, or why it does not and the way out.
    pub fn port(&self) -> Result<u16, Words> {
        self.0.door.lock().listener.as_ref().map(|listener| listener.address().port()).map_err(Clone::clone)
    }

    /// `afresh` ends the connections that are open.
    pub(crate) fn move_door(&self, settings: &ConsoleSettings, afresh: bool) {
        let mut door = self.0.door.lock();
        let same_port = door.port().filter(|_| door.settings.port == settings.port);
        let moved = same_port.is_none() || door.settings.lan != settings.lan;
        door.settings = settings.clone();
        if moved || afresh {
            self.listen(&mut door, same_port);
        }
    }

    pub(crate) fn close_door(&self) {
        *self.0.door.lock() = Door::default();
    }

    fn listen(&self, door: &mut Door, same_port: Option<u16>) {
        // The old socket goes first, since it may hold the same port.
        door.listener = Door::default().listener;
        if !self.0.closed.is_cancelled() {
            let ip = if door.lan() { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
            let address = SocketAddr::from((ip, same_port.unwrap_or(door.settings.port)));
            door.listener = Listener::open("console", address, self.router(), self.clock(), &self.0.workers)
                .inspect_err(|why| tracing::warn!("{why}"));
        }
    }

    pub fn lan_is_open(&self) -> bool {
        self.0.door.lock().lan()
    }

    /// Opens the console to the local network until it has been idle for a while, or closes it.
    pub fn open_lan(&self, open: bool) -> Result<(), Words> {
        let mut door = self.0.door.lock();
        let (was, port) = (door.lan(), door.port());
        door.lan_until = open.then(|| self.clock().uptime() + LAN_IDLE);
        if door.lan() != was {
            self.listen(&mut door, port);
        }
        if let Some(why) = door.listener.as_ref().err().cloned() {
            door.lan_until = None;
            self.listen(&mut door, port);
            return Err(why);
        }
        if open && !std::mem::replace(&mut door.lan_timed, true) {
            self.spawn(self.clone().close_idle_lan());
        }
        self.announce("status", &());
        Ok(())
    }

    pub(crate) fn note_lan_use(&self) {
        if let Some(until) = &mut self.0.door.lock().lan_until {
            *until = self.clock().uptime() + LAN_IDLE;
        }
    }

    async fn close_idle_lan(self) {
        loop {
            let until = {
                let mut door = self.0.door.lock();
                let until = door.lan_until.filter(|until| self.clock().uptime() < *until);
                door.lan_timed = until.is_some();
                until
            };
            match until {
                Some(until) => self.clock().sleep_until(until).await,
                None => return self.open_lan(false).unwrap_or_default(),
            }
        }
    }
}
