//! A car and a speech service for the browser tests. It prints their settings as one line of JSON,
//! then each order that reaches the car, with its millisecond. Lines on stdin, each answered with
//! `ok`: `hear WORDS`, and for the next orders `late MS`, `lost` and `fails`.

use serde_json::json;
use std::time::Duration;
use tapline_testkit::{
    car::{CarFault, FakeCar},
    speech::FakeSpeech,
};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (car, speech) = (FakeCar::start().await, FakeSpeech::hearing("").await);
    let settings =
        json!({"car": {"url": car.url()}, "speech": {"base_url": speech.url(), "api_key": FakeSpeech::KEY}});
    println!("{settings}");
    let (mut lines, mut printed, mut first) = (BufReader::new(stdin()).lines(), 0, None);
    loop {
        tokio::select! {
            (order, at) = car.order(printed) => {
                printed += 1;
                println!("{order} {}", (at - *first.get_or_insert(at)).as_millis());
            }
            line = lines.next_line() => {
                let Some(line) = line? else { return Ok(()) };
                match line.split_once(' ').unwrap_or((&line, "")) {
                    ("hear", words) => speech.hear(words),
                    ("late", ms) => car.inject_faults([CarFault::Late(Duration::from_millis(ms.parse()?))]),
                    ("lost", _) => car.inject_faults([CarFault::Lost]),
                    ("fails", _) => car.inject_faults([CarFault::Fails]),
                    _ => return Err(line.into()),
                }
                println!("ok");
            }
        }
    }
}
