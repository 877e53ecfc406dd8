use crate::network::{Arrival, Delivery, LossyNetwork, ms};
use proptest::{prelude::*, test_runner::RngSeed};
use std::time::Duration;
use tapline_car::{Direction, SPOKEN_MOVE};

const NOTHING: [&str; 0] = [];

#[tokio::test(start_paused = true)]
async fn a_stick_sends_once_at_its_end_and_stops_at_the_centre() {
    let (network, car) = LossyNetwork::with([]);
    let mut pad = car.pad();
    for (drive, turn, sent) in [
        (0.5, -0.94, &[][..]),
        (0.0, 0.0, &[]),
        (0.95, 0.0, &["forw_100"]),
        (0.06, 0.0, &[]),
        (1.0, 0.0, &[]),
        (1.0, -1.0, &["left_100"]),
        (1.0, 0.05, &["stop_50", "forw_100"]),
        (-1.0, 0.0, &["stop_50", "back_100"]),
        (f32::NAN, 0.0, &["stop_50"]),
        (-1.0, 1.0, &["back_100", "right_100"]),
        (0.0, 0.0, &["stop_50"]),
    ] {
        pad.sticks(drive, turn);
        assert_eq!(network.after(100).await, sent, "at {drive}, {turn}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_stick_held_through_a_stop_must_be_let_go_first() {
    let (network, car) = LossyNetwork::with([]);
    let mut pad = car.pad();
    pad.sticks(1.0, 0.0);
    network.after(100).await;
    car.stop();
    pad.sticks(1.0, 0.0);
    assert_eq!(network.after(100).await, ["stop_50"]);
    pad.sticks(0.0, 0.0);
    pad.sticks(1.0, 0.0);
    assert_eq!(network.after(100).await, ["forw_100"]);
}

#[tokio::test(start_paused = true)]
async fn a_page_that_goes_quiet_or_away_stops_the_car() {
    let (network, car) = LossyNetwork::with([]);
    let mut pad = car.pad();
    for _ in 0..100 {
        pad.sticks(1.0, 0.0);
        network.clock.sleep(ms(300)).await;
    }
    assert_eq!(network.after(1100).await, ["forw_100"]);
    assert_eq!(network.after(200).await, ["stop_50"]);
    drop(pad);
    assert_eq!(network.after(1).await, ["stop_50"]);
}

#[tokio::test(start_paused = true)]
async fn the_link_is_checked_every_three_seconds_and_only_for_a_page() {
    let (network, car) = LossyNetwork::with([]);
    network.clock.sleep(ms(60_000)).await;
    let mut pad = car.pad();
    network.clock.sleep(ms(7000)).await;
    assert_eq!(pad.next_status().await.unwrap().reached, Some(true));
    drop(pad);
    network.clock.sleep(ms(60_000)).await;
    let arrivals = network.arrivals.lock().clone();
    let seen: Vec<_> = arrivals.iter().map(|arrival| (&*arrival.order, arrival.at.as_secs())).collect();
    assert_eq!(seen, [("/", 60), ("/", 63), ("/", 66), ("stop_50", 67)]);
}

#[tokio::test(start_paused = true)]
async fn a_timed_move_ends_by_itself_or_with_its_caller() {
    let (network, car) = LossyNetwork::with([]);
    car.drive(Direction::Left, SPOKEN_MOVE).await.unwrap();
    assert_eq!(
        (network.clock.uptime(), network.after(0).await),
        (ms(2000), vec!["left_100".into(), "stop_50".into()])
    );
    car.drive(Direction::Left, Duration::MAX).await.unwrap();
    assert_eq!(network.clock.uptime(), ms(12_000));
    network.after(0).await;
    network.clock.timeout(ms(100), car.drive(Direction::Back, SPOKEN_MOVE)).await.unwrap_err();
    assert_eq!(network.after(1).await, ["back_100", "stop_50"]);
}

#[tokio::test(start_paused = true)]
async fn a_car_that_drove_out_of_range_is_reported_and_stopped_on_its_return() {
    let (network, car) = LossyNetwork::with([Delivery::Held(0)].into_iter().chain([Delivery::Dropped; 100]));
    assert!(car.drive(Direction::Forward, SPOKEN_MOVE).await.unwrap_err().en.contains("may still be moving"));
    assert_eq!(network.after(300_000).await, ["forw_100", "stop_50"]);
}

#[tokio::test(start_paused = true)]
async fn a_closed_car_stops_and_takes_no_move() {
    let (network, car) = LossyNetwork::with([]);
    let mut pad = car.pad();
    pad.sticks(1.0, 0.0);
    network.after(10).await;
    car.close().await;
    assert_eq!(network.after(0).await, ["stop_50"]);
    car.drive(Direction::Back, SPOKEN_MOVE).await.unwrap_err();
    assert_eq!(network.after(5000).await, NOTHING);
    assert_eq!(pad.next_status().await, None);
}

#[derive(Clone, Copy, Debug)]
enum Act {
    Sticks(f32, f32),
    Say(Direction),
    Stop,
}

fn any_acts() -> impl Strategy<Value = Vec<(Act, u64)>> {
    let stick = || prop::sample::select(vec![-1.0, -0.5, 0.0, 0.0, 0.5, 1.0]);
    let act = prop_oneof![
        3 => (stick(), stick()).prop_map(|(drive, turn)| Act::Sticks(drive, turn)),
        1 => prop::sample::select(vec![Direction::Forward, Direction::Left]).prop_map(Act::Say),
        1 => Just(Act::Stop),
    ];
    prop::collection::vec((act, prop_oneof![0..20_u64, 0..3000_u64]), 1..25)
}

fn any_fates(past_recall: bool) -> impl Strategy<Value = Vec<Delivery>> {
    let delivery = prop_oneof![
        2 => (0..30_u64).prop_map(Delivery::Held),
        2 => (0..3500_u64).prop_map(if past_recall { Delivery::Slow } else { Delivery::Held }),
        1 => prop::sample::select(vec![Delivery::Refused, Delivery::Dropped, Delivery::AnswerDropped]),
    ];
    prop::collection::vec(delivery, 0..60)
}

/// What reached the car, and for each press of Stop its time and that of the next order.
fn play(acts: &[(Act, u64)], deliveries: Vec<Delivery>) -> (Vec<Arrival>, Vec<(Duration, Duration)>) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.unwrap().block_on(async {
        let (network, car) = LossyNetwork::with(deliveries);
        let (mut pad, mut stops) = (car.pad(), Vec::new());
        for (act, pause) in acts {
            match *act {
                Act::Sticks(drive, turn) => pad.sticks(drive, turn),
                Act::Say(direction) => drop(tokio::spawn(car.drive(direction, SPOKEN_MOVE))),
                Act::Stop => {
                    pad.stop();
                    stops.push((network.clock.uptime(), network.clock.uptime() + ms(*pause)));
                }
            }
            network.clock.sleep(ms(*pause)).await;
        }
        network.clock.sleep(ms(200_000)).await;
        let arrivals =
            network.arrivals.lock().iter().filter(|arrival| arrival.order != "/").cloned().collect();
        (arrivals, stops)
    })
}

fn is_move(arrival: &&Arrival) -> bool {
    arrival.order != "stop_50"
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_move_that_is_older_than_a_stop_arrives_after_it(acts in any_acts(), deliveries in any_fates(false)) {
        let (arrivals, stops) = play(&acts, deliveries);
        for (pressed, next_order) in stops {
            for late in arrivals.iter().filter(is_move).filter(|arrival| arrival.at > pressed) {
                prop_assert!(late.sent >= next_order, "{late:?} overtook the stop at {pressed:?}");
            }
        }
        prop_assert_eq!(arrivals.last().filter(is_move).map(|last| last.at), None);
    }

    #[test]
    fn a_move_that_is_past_recall_is_never_the_last_word(acts in any_acts(), deliveries in any_fates(true)) {
        let (arrivals, _) = play(&acts, deliveries);
        prop_assert_eq!(arrivals.last().filter(is_move).map(|last| last.at), None);
    }
}
