//! Time that keeps running in deep sleep, and the wake locks.
//!
//! Tokio's timers stand still while the processor sleeps. So every timer is noted here, the host
//! sets one alarm for the earliest, and when it rings all timers look at the true time again.

use crate::{Bridge, Op};
use futures_util::future::BoxFuture;
use jiff::{Timestamp, tz::TimeZone};
use serde::de::IgnoredAny;
use serde_json::json;
use std::{collections::BTreeMap, time::Duration};
use tapline_base::{Awake, Clock, TimeSource};
use tokio::sync::watch;

const POWER: Op = Op::new("power", "power");
const ALARM_HANDLED: Op = Op::new("alarm_handled", "power");
/// The host holds the processor from an alarm until the core has seen it, and then for this long:
/// enough to write a heartbeat. Longer work takes a lock of its own.
const ALARM_GRACE: Duration = Duration::from_millis(100);
/// Android rings no alarm sooner, so the processor stays on for a timer nearer than this.
const SOONEST_ALARM: Duration = Duration::from_secs(5);
/// The alarm is also the watchdog: it restarts a process that has died.
pub(crate) const LATEST_ALARM: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PowerNeed {
    Timer(Duration),
    Cpu,
    Screen,
}

/// All that the host must know of the needs.
#[derive(Clone, Copy, PartialEq)]
enum Plan {
    Awake { screen: bool },
    Asleep { until: Option<Duration> },
}

/// How many have each need.
type NeedCounts = BTreeMap<PowerNeed, usize>;

#[derive(Clone)]
pub struct Power {
    /// Reads the true time, but may oversleep.
    system: Clock,
    needs: watch::Sender<NeedCounts>,
    alarms: watch::Sender<()>,
}

impl Power {
    pub fn new(system: Clock) -> Self {
        Self { system, needs: watch::Sender::default(), alarms: watch::Sender::default() }
    }

    pub fn keep_cpu_on(&self) -> Awake {
        Box::new(self.need(PowerNeed::Cpu))
    }

    pub fn keep_screen_on(&self) -> Awake {
        Box::new(self.need(PowerNeed::Screen))
    }

    /// Keeps the host's locks and alarm in step with the needs.
    pub fn serve(&self, bridge: &Bridge) -> impl Future<Output = ()> + use<> {
        let ring = self.alarms.clone();
        let bridge = bridge.clone();
        let system = self.system.clone();
        let mut needs = self.needs.subscribe();
        let mut alarms = self.alarms.subscribe();
        bridge.on("alarm", move |_: IgnoredAny| ring.send_replace(()));
        async move {
            let mut alarm_rang = false;
            loop {
                let plan = Plan::of(&needs.borrow_and_update());
                plan.send(&bridge, system.uptime());
                if alarm_rang {
                    bridge.tell(ALARM_HANDLED, json!({"release_after_ms": ALARM_GRACE.as_millis()}));
                }
                alarm_rang = tokio::select! {
                    _ = needs.wait_for(|needs| Plan::of(needs) != plan) => false,
                    _ = alarms.changed() => true,
                    // Locks must be renewed even if Android holds the alarm back.
                    () = system.sleep(LATEST_ALARM) => false,
                };
            }
        }
    }

    /// For a core that has ended. The locks go and the watchdog stays.
    pub(crate) fn release_locks(bridge: &Bridge) {
        Plan::Asleep { until: None }.send(bridge, Duration::ZERO);
    }

    fn need(&self, need: PowerNeed) -> NeedGuard {
        self.needs.send_modify(|needs| *needs.entry(need).or_default() += 1);
        NeedGuard { need, needs: self.needs.clone() }
    }
}

impl Plan {
    fn of(needs: &NeedCounts) -> Self {
        match (needs.keys().next(), needs.keys().next_back()) {
            (_, Some(PowerNeed::Screen)) => Self::Awake { screen: true },
            (_, Some(PowerNeed::Cpu)) => Self::Awake { screen: false },
            (Some(PowerNeed::Timer(at)), _) => Self::Asleep { until: Some(*at) },
            _ => Self::Asleep { until: None },
        }
    }

    fn send(self, bridge: &Bridge, now: Duration) {
        let none = Duration::ZERO;
        let lease = 2 * LATEST_ALARM;
        let (cpu, screen, alarm) = match self {
            Self::Awake { screen } => (lease, if screen { lease } else { none }, LATEST_ALARM),
            Self::Asleep { until } => match until.map_or(LATEST_ALARM, |at| at.saturating_sub(now)) {
                soon if soon < SOONEST_ALARM => (SOONEST_ALARM, none, SOONEST_ALARM),
                later => (none, none, later.min(LATEST_ALARM)),
            },
        };
        let [cpu, screen, alarm] = [cpu, screen, alarm].map(|time| time.as_micros().div_ceil(1000));
        bridge.tell(POWER, json!({"cpu_ms": cpu, "screen_ms": screen, "alarm_ms": alarm}));
    }
}

struct NeedGuard {
    need: PowerNeed,
    needs: watch::Sender<NeedCounts>,
}

impl Drop for NeedGuard {
    fn drop(&mut self) {
        self.needs.send_modify(|needs| {
            if let Some(others @ 1..) = needs.remove(&self.need).map(|count| count - 1) {
                needs.insert(self.need, others);
            }
        });
    }
}

impl TimeSource for Power {
    fn uptime(&self) -> Duration {
        self.system.uptime()
    }

    fn now(&self) -> Timestamp {
        self.system.now()
    }

    fn zone(&self) -> TimeZone {
        self.system.zone()
    }

    fn sleep_until(&self, uptime: Duration) -> BoxFuture<'static, ()> {
        let power = self.clone();
        Box::pin(async move {
            let _timer = power.need(PowerNeed::Timer(uptime));
            let mut alarms = power.alarms.subscribe();
            while power.uptime() < uptime {
                tokio::select! {
                    () = power.system.sleep_until(uptime) => {}
                    _ = alarms.changed() => {}
                }
            }
        })
    }
}
