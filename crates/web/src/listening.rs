//! Where the console listens: on loopback, or on the local network too.

use crate::{Console, ConsoleSettings, http::Listener};
use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};
use tapline_base::{Words, words};

pub(crate) const LAN_IDLE_MINUTES: u64 = 15;
const LAN_IDLE: Duration = Duration::from_secs(60 * LAN_IDLE_MINUTES);

pub(crate) struct Listening {
    settings: ConsoleSettings,
    /// While the owner has opened the LAN for a while: when it closes unless it is used.
    lan_until: Option<Duration>,
    /// Whether a task is waiting for that time.
    lan_timer_running: bool,
    listener: Result<Listener, Words>,
}

impl Default for Listening {
    fn default() -> Self {
        let closed = words!("The console is not running.", "控制台没有运行。");
        Self {
            settings: Default::default(),
            lan_until: None,
            lan_timer_running: false,
            listener: Err(closed),
        }
    }
}

impl Listening {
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
        let listening = self.0.listening.lock();
        let listener = listening.listener.as_ref().map_err(Clone::clone)?;
        Ok(listener.address().port())
    }

    pub(crate) fn listen_as_set(&self, settings: &ConsoleSettings, end_connections: bool) {
        let mut listening = self.0.listening.lock();
        let same_port = listening.port().filter(|_| listening.settings.port == settings.port);
        let moved = same_port.is_none() || listening.settings.lan != settings.lan;
        listening.settings = settings.clone();
        if moved || end_connections {
            self.listen(&mut listening, same_port);
        }
    }

    pub(crate) fn stop_listening(&self) {
        *self.0.listening.lock() = Listening::default();
    }

    fn listen(&self, listening: &mut Listening, same_port: Option<u16>) {
        // The old socket goes first, since it may hold the same port.
        listening.listener = Listening::default().listener;
        if !self.0.closed.is_cancelled() {
            let ip = if listening.lan() { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
            let address = SocketAddr::from((ip, same_port.unwrap_or(listening.settings.port)));
            listening.listener =
                Listener::open("console", address, self.router(), self.clock(), &self.0.workers)
                    .inspect_err(|why| tracing::warn!("{why}"));
        }
    }

    pub fn lan_is_open(&self) -> bool {
        self.0.listening.lock().lan()
    }

    /// Opens the console to the local network until it has been idle for a while, or closes it.
    pub fn open_lan(&self, open: bool) -> Result<(), Words> {
        let mut listening = self.0.listening.lock();
        let was_open = listening.lan();
        let port = listening.port();
        listening.lan_until = open.then(|| self.clock().uptime() + LAN_IDLE);
        if listening.lan() != was_open {
            self.listen(&mut listening, port);
        }
        if let Some(why) = listening.listener.as_ref().err().cloned() {
            listening.lan_until = None;
            self.listen(&mut listening, port);
            return Err(why);
        }
        if open && !std::mem::replace(&mut listening.lan_timer_running, true) {
            self.spawn(self.clone().close_idle_lan());
        }
        self.announce("status", &());
        Ok(())
    }

    pub(crate) fn note_lan_use(&self) {
        if let Some(until) = &mut self.0.listening.lock().lan_until {
            *until = self.clock().uptime() + LAN_IDLE;
        }
    }

    async fn close_idle_lan(self) {
        loop {
            let until = {
                let mut listening = self.0.listening.lock();
                let until = listening.lan_until.filter(|until| self.clock().uptime() < *until);
                listening.lan_timer_running = until.is_some();
                until
            };
            match until {
                Some(until) => self.clock().sleep_until(until).await,
                None => return self.open_lan(false).unwrap_or_default(),
            }
        }
    }
}
