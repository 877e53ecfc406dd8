//! Unix signals.

use tapline_base::{Words, words};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// Ctrl-C, or a request to terminate.
pub struct Interrupts([Signal; 2]);

impl Interrupts {
    pub fn listen() -> Result<Self, Words> {
        Ok(Self([listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

pub fn listen(kind: SignalKind) -> Result<Signal, Words> {
    signal(kind).map_err(|error| words!("Cannot listen for signals: {error}", "无法监听信号：{error}"))
}
