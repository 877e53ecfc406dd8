//! The only place that reads the time or sleeps.
#![expect(clippy::disallowed_methods, reason = "this is what the others use instead")]

use futures_util::future::BoxFuture;
use jiff::{Timestamp, tz::TimeZone};
use std::{sync::Arc, time::Duration};

/// Where a [`Clock`] gets its time. Tokio's timers stand still while a phone is in deep sleep,
/// so Android brings a source that also sets an alarm.
pub trait TimeSource: Send + Sync {
    /// Time since a fixed start, deep sleep included. It never jumps.
    fn uptime(&self) -> Duration;
    /// The wall clock, which the user or the network may move.
    fn now(&self) -> Timestamp;
    fn zone(&self) -> TimeZone;
    fn sleep_until(&self, uptime: Duration) -> BoxFuture<'static, ()>;
}

#[derive(Clone)]
pub struct Clock(Arc<dyn TimeSource>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("timed out")]
pub struct Elapsed;

impl Clock {
    pub fn new(source: impl TimeSource + 'static) -> Self {
        Self(Arc::new(source))
    }

    pub fn system() -> Self {
        Self::new(System)
    }

    /// Follows tokio's time, so that a paused runtime moves the wall clock too.
    pub fn starting_at(start: Timestamp, zone: TimeZone) -> Self {
        Self::new(Virtual { began: tokio::time::Instant::now(), start, zone })
    }

    /// A virtual clock for when the date does not matter.
    pub fn virtual_time() -> Self {
        Self::starting_at(Timestamp::constant(1_800_000_000, 0), TimeZone::UTC)
    }

    pub fn uptime(&self) -> Duration {
        self.0.uptime()
    }

    pub fn since(&self, uptime: Duration) -> Duration {
        self.uptime().saturating_sub(uptime)
    }

    pub fn now(&self) -> Timestamp {
        self.0.now()
    }

    pub fn zone(&self) -> TimeZone {
        self.0.zone()
    }

    pub fn sleep_until(&self, uptime: Duration) -> BoxFuture<'static, ()> {
        self.0.sleep_until(uptime)
    }

    pub fn sleep(&self, length: Duration) -> BoxFuture<'static, ()> {
        self.sleep_until(self.uptime().saturating_add(length))
    }

    pub async fn timeout<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Result<T, Elapsed> {
        tokio::select! {
            biased;
            done = work => Ok(done),
            () = self.sleep(limit) => Err(Elapsed),
        }
    }
}

struct System;

impl TimeSource for System {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    fn uptime(&self) -> Duration {
        let boot = rustix::time::clock_gettime(rustix::time::ClockId::Boottime);
        Duration::try_from(boot).unwrap_or_default()
    }

    /// On macOS this is the clock that counts sleep.
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    fn uptime(&self) -> Duration {
        let monotonic = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
        Duration::try_from(monotonic).unwrap_or_default()
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn zone(&self) -> TimeZone {
        TimeZone::system()
    }

    fn sleep_until(&self, uptime: Duration) -> BoxFuture<'static, ()> {
        Box::pin(tokio::time::sleep(uptime.saturating_sub(self.uptime())))
    }
}

struct Virtual {
    began: tokio::time::Instant,
    start: Timestamp,
    zone: TimeZone,
}

impl TimeSource for Virtual {
    fn uptime(&self) -> Duration {
        self.began.elapsed()
    }

    fn now(&self) -> Timestamp {
        self.start + self.uptime()
    }

    fn zone(&self) -> TimeZone {
        self.zone.clone()
    }

    fn sleep_until(&self, uptime: Duration) -> BoxFuture<'static, ()> {
        Box::pin(tokio::time::sleep(uptime.saturating_sub(self.uptime())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn virtual_time_moves_both_clocks_and_times_out() {
        let clock = Clock::virtual_time();
        let before = clock.now();
        let hour = Duration::from_secs(3600);
        assert_eq!(clock.timeout(hour, clock.sleep(hour * 2)).await, Err(Elapsed));
        assert_eq!(clock.uptime(), hour);
        assert_eq!(clock.now(), before + hour);
    }
}
