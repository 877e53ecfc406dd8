//! A Wi-Fi toy car, which notes each order and when it came.
#![expect(clippy::disallowed_methods, reason = "a fake server keeps real time")]

use crate::server::{Call, Server, Shared};
use axum::{http::StatusCode, response::IntoResponse};
use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

/// What the link does to one order.
#[derive(Clone, Copy, Debug)]
pub enum CarFault {
    /// It arrives this late, even if its sender has given it up.
    Late(Duration),
    /// It never arrives, and nothing answers.
    Lost,
    /// The car answers 500 and does nothing.
    Fails,
}

#[derive(Default)]
struct Log {
    orders: Vec<(String, Instant)>,
    checks: usize,
    faults: VecDeque<CarFault>,
}

pub struct FakeCar {
    server: Server,
    log: Shared<Log>,
}

impl FakeCar {
    pub async fn start() -> Self {
        let log = Shared::<Log>::default();
        let served = log.clone();
        let server = Server::start(move |call: Call| {
            let taken = tokio::spawn(take(served.clone(), call));
            async move { taken.await.expect("an answer").into_response() }
        });
        Self { server: server.await, log }
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Its section of `channels.toml`.
    pub fn config(&self) -> String {
        format!("[car]\nurl = \"{}\"\n", self.url())
    }

    /// For the next orders, one each.
    pub fn inject_faults(&self, faults: impl IntoIterator<Item = CarFault>) {
        self.log.change(|log| log.faults.extend(faults));
    }

    /// Such as `forw_100`. A repeat counts once, since a busy machine makes a driver try again.
    pub fn timed_orders(&self) -> Vec<(String, Instant)> {
        self.log.read(Log::distinct)
    }

    pub fn orders(&self) -> Vec<String> {
        self.timed_orders().into_iter().map(|(order, _)| order).collect()
    }

    /// Waits until the orders are just these.
    pub async fn reaches(&self, orders: &[&str]) {
        let same = |log: &Log| log.distinct().iter().map(|(order, _)| order).eq(orders).then_some(());
        assert!(self.log.soon(same).await.is_some(), "the car got {:?}, not {orders:?}", self.orders());
    }

    /// Waits for the order with this index among the [`timed_orders`](Self::timed_orders).
    pub async fn order(&self, index: usize) -> (String, Instant) {
        self.log.when(|log| log.distinct().get(index).cloned()).await
    }

    /// Requests that moved nothing.
    pub fn checks(&self) -> usize {
        self.log.read(|log| log.checks)
    }

    pub fn forget(&self) {
        self.log.change(|log| log.orders.clear());
    }
}

impl Log {
    fn distinct(&self) -> Vec<(String, Instant)> {
        let mut orders = self.orders.clone();
        orders.dedup_by(|later, earlier| later.0 == earlier.0);
        orders
    }
}

async fn take(log: Shared<Log>, call: Call) -> StatusCode {
    let order = match call.route()[..] {
        ["GET"] => {
            log.change(|log| log.checks += 1);
            return StatusCode::OK;
        }
        ["GET", "control", order] if is_order(order) => order.to_owned(),
        _ => return StatusCode::NOT_FOUND,
    };
    match log.change(|log| log.faults.pop_front()) {
        Some(CarFault::Late(by)) => tokio::time::sleep(by).await,
        Some(CarFault::Lost) => std::future::pending().await,
        Some(CarFault::Fails) => return StatusCode::INTERNAL_SERVER_ERROR,
        None => {}
    }
    log.change(|log| log.orders.push((order, Instant::now())));
    StatusCode::OK
}

fn is_order(order: &str) -> bool {
    match order.split_once('_') {
        Some(("forw" | "back" | "left" | "right", speed)) => speed.parse::<u8>().is_ok(),
        _ => order == "stop_50",
    }
}
