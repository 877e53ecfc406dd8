//! `cargo bench -p tapline --bench car`: from a stick's message leaving a page to its request
//! reaching the fake car, through the real binary.
#![expect(clippy::disallowed_methods, clippy::unwrap_used, reason = "a benchmark in real time")]

#[path = "../tests/e2e/harness.rs"]
#[expect(dead_code, reason = "shared with the tests")]
mod harness;

use futures_util::{SinkExt, StreamExt};
use std::time::{Duration, Instant};
use tapline_net::{Frame, Route};
use tapline_testkit::car::FakeCar;

const ORDERS: usize = 1000;
const TARGET: Duration = Duration::from_millis(10);

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let car = FakeCar::start().await;
    let tapline = harness::Tapline::with_config(&(car.config() + "[console]\ntoken = 'benchmark'\n"));
    let daemon = tapline.start().await;
    let url = format!("ws{}/api/car", daemon.prints("Console: http").await.split("/signin").next().unwrap());
    let (mut page, news) = Route::default().websocket(&url, &"benchmark".into()).await.unwrap().split();
    tokio::spawn(news.count());
    let mut times = Vec::new();
    for index in 0..ORDERS {
        tokio::time::sleep(Duration::from_millis(20)).await;
        let sent = Instant::now();
        page.send(Frame::text(format!("{{\"sticks\": [{}, 0]}}", 1 - index % 2))).await.unwrap();
        times.push(car.order(index).await.1 - sent);
    }
    times.sort();
    let [least, median, slow] = [0, 50, 95].map(|percent| times[ORDERS * percent / 100]);
    println!("stick to request: least {least:.2?}, median {median:.2?}, 95th percentile {slow:.2?}");
    assert!(median < TARGET, "the target is {TARGET:?}");
}
