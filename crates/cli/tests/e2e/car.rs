use crate::harness::{Process, Tapline};
use serde_json::json;
use std::time::Duration;
use tapline_testkit::{
    car::{CarFault, FakeCar},
    model::{FakeModel, FakeReply},
};

#[tokio::test]
async fn a_phrase_drives_for_two_seconds_or_not_at_all() {
    let car = FakeCar::start().await;
    let tapline = Tapline::with_config(&(car.config() + "speed = 60\n"));
    for refused in ["不要前进", "I left my keys"] {
        tapline.run(&["car", refused]).await.expect_code(1);
    }
    tapline.run(&["do", "go home"]).await.expect_code(0);
    assert_eq!((car.orders().len(), car.checks()), (0, 0));

    assert_eq!(tapline.run(&["car", "钱进"]).await.expect_code(0).stdout, "前进\n");
    assert_eq!(car.orders(), ["forw_60", "stop_50"]);
    let orders = car.timed_orders();
    assert!(orders[1].1 - orders[0].1 > Duration::from_millis(500));
}

#[tokio::test]
async fn a_move_that_arrives_after_its_stop_is_stopped_again() {
    let car = FakeCar::start().await;
    car.inject_faults([CarFault::Late(Duration::from_millis(2600)), CarFault::Lost]);
    Tapline::with_config(&car.config()).run(&["car", "back"]).await;
    assert!(car.orders().ends_with(&["back_100".into(), "stop_50".into()]), "{:?}", car.orders());
}

#[tokio::test]
async fn a_missing_or_wrong_address_is_explained() {
    let unset = Tapline::new().run(&["car", "left"]).await.expect_code(2);
    assert!(unset.stderr.contains("Set [car] url"));
    let wrong = Tapline::with_config("\n[car]\nurl = \"ftp://127.0.0.1\"\n").run(&["car", "left"]).await;
    assert!(wrong.expect_code(2).stderr.contains("line 3"));
}

#[tokio::test]
async fn an_interrupted_command_stops_the_car() {
    let car = FakeCar::start().await;
    let tapline = Tapline::with_config(&car.config());
    let driving = Process::spawn(tapline.command(&["do", "#drive_car direction=left ms=10000"]));
    car.reaches(&["left_100"]).await;
    driving.signal("INT").await;
    driving.end().await.expect_code(1);
    assert_eq!(car.orders(), ["left_100", "stop_50"]);
}

#[tokio::test]
async fn the_model_gets_the_tool_only_with_a_car_and_quitting_stops_it() {
    let car = FakeCar::start().await;
    let model = FakeModel::start(|seen| match seen.tool("drive_car") {
        Some(_) => FakeReply::call("drive_car", json!({"direction": "right", "ms": 10_000})),
        None => FakeReply::finish("I have no car."),
    });
    let tapline = Tapline::with_config(&model.config());
    let daemon = tapline.start().await;
    assert!(tapline.run(&["do", "take the toy for a spin"]).await.stdout.contains("I have no car."));

    tapline.write_config(&(model.config() + &car.config()));
    daemon.signal("HUP").await;
    daemon.logs("config reloaded").await;
    let _driving = Process::spawn(tapline.command(&["do", "take the toy for another spin"]));
    car.reaches(&["right_100"]).await;
    daemon.stop().await;
    assert_eq!(car.orders(), ["right_100", "stop_50"]);
}

#[tokio::test]
async fn a_scripts_move_does_not_wait_for_the_phone_to_be_unlocked() {
    let car = FakeCar::start().await;
    let tapline = Tapline::with_config(&car.config());
    tapline.run(&["do", "open Clock"]).await.expect_code(0);
    let file = tapline.data.join("sim.json");
    let mut phone: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    phone["locked"] = true.into();
    phone["has_pin"] = true.into();
    std::fs::write(file, phone.to_string()).unwrap();
    tapline.run(&["do", "#drive_car direction=left ms=100"]).await.expect_code(0);
    assert_eq!(car.orders(), ["left_100", "stop_50"]);
}
