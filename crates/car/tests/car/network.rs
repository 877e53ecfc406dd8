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
use tapline_car::{Car, CarSettings, Transport};

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// What becomes of one request; numbers are milliseconds.
#[derive(Clone, Copy, Debug)]
pub enum Delivery {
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
pub struct LossyNetwork {
    pub clock: Clock,
    /// Once these are used up, the link is perfect.
    deliveries: Arc<Mutex<VecDeque<Delivery>>>,
    pub arrivals: Arc<Mutex<Vec<Arrival>>>,
}

impl LossyNetwork {
    pub fn with(deliveries: impl IntoIterator<Item = Delivery>) -> (Self, Car) {
        let (clock, deliveries) =
            (Clock::virtual_time(), Arc::new(Mutex::new(deliveries.into_iter().collect())));
        let network = Self { clock: clock.clone(), deliveries, arrivals: Arc::default() };
        (network.clone(), Car::start(network, &CarSettings::default(), clock, Arc::new(Desktop)))
    }

    /// Waits, then takes the orders that have arrived.
    pub async fn after(&self, wait: u64) -> Vec<String> {
        self.clock.sleep(ms(wait)).await;
        self.arrivals.lock().drain(..).map(|arrival| arrival.order).filter(|order| order != "/").collect()
    }
}

impl Transport for LossyNetwork {
    fn get<'a>(&'a self, path: String, left: &'a AtomicBool) -> BoxFuture<'a, Option<u16>> {
        let (network, sent) = (self.clone(), self.clock.uptime());
        let delivery = if path == "/" { None } else { self.deliveries.lock().pop_front() };
        let arrive = async move |delay| {
            network.clock.sleep(ms(delay)).await;
            let order = path.trim_start_matches("/control/").to_owned();
            network.arrivals.lock().push(Arrival { order, sent, at: network.clock.uptime() });
        };
        Box::pin(async move {
            left.store(!matches!(delivery, Some(Delivery::Refused)), Ordering::Relaxed);
            match delivery.unwrap_or(Delivery::Held(0)) {
                Delivery::Held(delay) => arrive(delay).await,
                Delivery::Slow(delay) => tokio::spawn(async move { arrive(delay).await }).await.unwrap(),
                Delivery::Refused => return None,
                Delivery::Dropped => std::future::pending().await,
                Delivery::AnswerDropped => {
                    arrive(0).await;
                    return None;
                }
            }
            Some(200)
        })
    }
}
