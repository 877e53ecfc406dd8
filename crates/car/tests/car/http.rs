use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, Desktop};
use tapline_car::{Car, CarSettings, Direction, HttpTransport};
use tapline_testkit::car::{CarFault, FakeCar};

fn car_at(url: &str) -> Car {
    let settings = CarSettings { url: url.into(), speed: 80, ..CarSettings::default() };
    let transport = HttpTransport::new(settings.address().unwrap(), Clock::system(), Arc::new(Desktop));
    Car::start(transport, &settings, Clock::system(), Arc::new(Desktop))
}

#[tokio::test]
async fn the_address_works_as_people_type_it() {
    let fake = FakeCar::start().await;
    let url = fake.url();
    for typed in [format!(" {url}/ "), url.replace("http://", ""), format!("{url}/control/")] {
        let car = car_at(&typed);
        let trip = tokio::spawn(car.drive(Direction::Right, Duration::from_secs(10)));
        fake.reaches(&["right_80"]).await;
        car.stop();
        fake.reaches(&["right_80", "stop_50"]).await;
        trip.await.unwrap().ok();
        fake.forget();
    }
}

#[tokio::test]
async fn a_stop_is_repeated_until_the_car_confirms_it() {
    let fake = FakeCar::start().await;
    let car = car_at(fake.url());
    let mut pad = car.pad();
    pad.sticks(1.0, 0.0);
    fake.reaches(&["forw_80"]).await;
    fake.inject_faults([CarFault::Lost, CarFault::Fails, CarFault::Lost]);
    drop(pad);
    fake.reaches(&["forw_80", "stop_50"]).await;
}

#[tokio::test]
async fn what_is_no_car_is_named_so() {
    let fake = FakeCar::start().await;
    let car = car_at(&format!("{}/elsewhere", fake.url()));
    let why = car.drive(Direction::Forward, Duration::from_secs(1)).await.unwrap_err();
    assert!(why.en.contains("[car] url"), "{why}");
    assert_eq!(fake.orders(), [""; 0]);
}
