use crate::rig::Rig;
use serde_json::{Value, json};
use std::time::Duration;
use tapline_android::{Bridge, HostError, Op};
use tapline_base::Clock;

const PING: Op = Op::new("ping", "test");

#[tokio::test(start_paused = true)]
async fn an_unanswered_request_ends_at_its_deadline_and_is_withdrawn() {
    let rig = Rig::new(36);
    rig.device().replies.push(("ping", Value::Null));
    assert_eq!(rig.bridge.ask::<()>(PING, json!({})).await, Err(HostError::Late));
    assert_eq!(rig.clock.uptime(), Duration::from_secs(15));
    rig.pass(1.0).await;
    let requests = rig.device().requests.clone();
    let id = &requests.iter().find(|request| request["op"] == "ping").unwrap()["id"];
    assert!(requests.contains(&json!({"id": id, "cancel": true})));
}

#[tokio::test(start_paused = true)]
async fn broken_frames_and_wrong_replies_are_errors_and_the_bridge_goes_on() {
    let rig = Rig::new(36);
    for frame in [&b""[..], b"\xff\n", b"[]", br#"{"id": 999}"#, br#"{"event": "screen_changed", "body": 1}"#]
    {
        rig.bridge.push(frame.into());
    }
    rig.device().replies =
        vec![("ping", json!({"body": "text"})), ("ping", json!({"error": {"threw": "oops"}}))];
    assert!(matches!(rig.bridge.ask::<bool>(PING, json!({})).await, Err(HostError::Threw(_))));
    assert_eq!(rig.bridge.ask::<()>(PING, json!({})).await, Err(HostError::Threw("oops".into())));
    assert_eq!(rig.bridge.ask::<()>(PING, json!({})).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_host_that_stops_polling_fills_no_memory_and_closing_fails_all() {
    let clock = Clock::virtual_time();
    let (bridge, requests) = Bridge::new(clock.clone());
    let (waiting, ()) = tokio::join!(biased; bridge.ask::<()>(PING, json!({})), async {
        (0..1000).for_each(|_| bridge.tell(PING, json!({})));
        assert_eq!(bridge.ask::<()>(PING, json!({})).await, Err(HostError::Late));
        bridge.close();
    });
    assert_eq!((waiting, requests.len(), clock.uptime()), (Err(HostError::Closed), 256, Duration::ZERO));
}
