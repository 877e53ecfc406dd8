//! From a stick's message leaving a page to its request reaching the fake car.

use crate::{Targets, Times, harness::Tapline};
use futures_util::{SinkExt, StreamExt};
use std::time::{Duration, Instant};
use tapline_net::{Frame, Route};
use tapline_testkit::car::FakeCar;

const ORDERS: usize = 1000;

pub async fn measure(targets: &mut Targets) {
    let car = FakeCar::start().await;
    let tapline = Tapline::with_config(&(car.config() + "[console]\ntoken = 'for-the-benchmark'\n"));
    let daemon = tapline.start().await;
    let url = format!("ws{}/api/car", daemon.prints("Console: http").await.split("/signin").next().unwrap());
    let (mut page, news) =
        Route::default().websocket(&url, &"for-the-benchmark".into()).await.unwrap().split();
    tokio::spawn(news.count());
    let mut times = Vec::new();
    for index in 0..ORDERS {
        tokio::time::sleep(Duration::from_millis(20)).await;
        let sent = Instant::now();
        page.send(Frame::text(format!("{{\"sticks\": [{}, 0]}}", 1 - index % 2))).await.unwrap();
        times.push(car.order(index).await.1 - sent);
    }
    targets.at_most("stick to request, p95, ms", Times(times).ms(95), 10.0);
}
