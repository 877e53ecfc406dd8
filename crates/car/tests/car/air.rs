//! A car behind a link that delays and loses, on the virtual clock.

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tapline_base::{Clock, Desktop};
use tapline_car::{Car, CarSettings, Link};

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// What becomes of one request; numbers are milliseconds.
#[derive(Clone, Copy, Debug)]
pub enum Fate {
    /// Held by the sender, as a packet is until it is retransmitted, so it can be withdrawn.
    Held(u64),
    /// On its way and past recall.
    Slow(u64),
    Refused,
    Dropped,
    AnswerDropped,
}

#[derive(Clone, Debug)]
pub struct Arrival {
    pub order: String,
    pub sent: Duration,
    pub at: Duration,
}

#[derive(Clone)]
pub struct Air {
    pub clock: Clock,
    /// Once these are used up, the link is perfect.
    fates: Arc<Mutex<VecDeque<Fate>>>,
    pub arrivals: Arc<Mutex<Vec<Arrival>>>,
}

impl Air {
    pub fn with(fates: impl IntoIterator<Item = Fate>) -> (Self, Car) {
        let (clock, fates) = (Clock::virtual_time(), Arc::new(Mutex::new(fates.into_iter().collect())));
        let air = Self { clock: clock.clone(), fates, arrivals: Arc::default() };
        (air.clone(), Car::start(air, &CarSettings::default(), clock, Arc::new(Desktop)))
    }

    /// Waits, then takes the orders that have arrived.
    pub async fn after(&self, wait: u64) -> Vec<String> {
        self.clock.sleep(ms(wait)).await;
        self.arrivals.lock().drain(..).map(|arrival| arrival.order).filter(|order| order != "/").collect()
    }
}

impl Link for Air {
    fn get<'a>(&'a self, path: String, left: &'a AtomicBool) -> BoxFuture<'a, Option<u16>> {
        let (air, sent) = (self.clone(), self.clock.uptime());
        let fate = if path == "/" { None } else { self.fates.lock().pop_front() };
        let arrive = async move |delay| {
            air.clock.sleep(ms(delay)).await;
            let order = path.trim_start_matches("/control/").to_owned();
            air.arrivals.lock().push(Arrival { order, sent, at: air.clock.uptime() });
        };
        Box::pin(async move {
            left.store(!matches!(fate, Some(Fate::Refused)), Ordering::Relaxed);
            match fate.unwrap_or(Fate::Held(0)) {
                Fate::Held(delay) => arrive(delay).await,
                Fate::Slow(delay) => tokio::spawn(async move { arrive(delay).await }).await.unwrap(),
                Fate::Refused => return None,
                Fate::Dropped => std::future::pending().await,
                Fate::AnswerDropped => {
                    arrive(0).await;
                    return None;
                }
            }
            Some(200)
        })
    }
}
