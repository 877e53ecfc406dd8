use crate::rig::{OWN, Rig, app};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use tapline_phone::{Action, Key, Phone, PhoneError, Visit};
use tapline_screen::Point;

const TAP: Action = Action::Tap { at: Point { x: 5, y: 5 }, count: 1 };
const HOME: Action = Action::Key(Key::Home);
const LOCK_SCREEN: u8 = 8;

fn visit(remote: bool) -> (Visit, Arc<Mutex<String>>) {
    let told = Arc::new(Mutex::new(String::new()));
    let record = told.clone();
    let tell = Arc::new(move |why: &tapline_base::Words| record.lock().unwrap().push_str(&why.en));
    (Visit { who: Some("Mia".into()), order: "check in".into(), remote, tell }, told)
}

async fn task(rig: &Rig, remote: bool, actions: &[Action]) -> Result<(), PhoneError> {
    let _stay = rig.phone.admit(&visit(remote).0).await?;
    for action in actions {
        rig.phone.act(action).await?;
    }
    Ok(())
}

fn locked_screen(rig: &Rig) -> bool {
    rig.asked("global").contains(&json!({"action": LOCK_SCREEN}))
}

#[tokio::test(start_paused = true)]
async fn only_a_remote_task_on_a_phone_in_use_counts_down() {
    for (remote, facts, seconds) in [
        (true, json!({"idle_ms": 5000}), 5),
        (true, json!({"playing": true}), 5),
        (true, json!({}), 0),
        (true, json!({"idle_ms": 5000, "screen_on": false}), 0),
        (false, json!({"idle_ms": 5000}), 0),
    ] {
        let rig = Rig::new(36);
        rig.set(facts.clone());
        task(&rig, remote, &[]).await.unwrap();
        assert_eq!(rig.clock.uptime().as_secs(), seconds, "{remote} {facts}");
    }
}

#[tokio::test(start_paused = true)]
async fn our_own_touches_are_not_taken_for_a_person() {
    let rig = Rig::new(36);
    task(&rig, true, &[TAP]).await.unwrap();
    rig.pass(20.0).await;
    rig.set(json!({"idle_ms": 19_000}));
    task(&rig, true, &[]).await.unwrap();
    assert!(rig.asked("countdown").is_empty());
}

#[tokio::test(start_paused = true)]
async fn not_now_refuses_the_task_and_takes_the_countdown_down() {
    let rig = Rig::new(36);
    rig.set(json!({"idle_ms": 0}));
    let (refused, ()) = tokio::join!(task(&rig, true, &[TAP]), async {
        rig.pass(2.5).await;
        rig.report("not_now", json!({}));
    });
    assert!(refused.unwrap_err().words().en.contains("Not now"));
    rig.pass(1.0).await;
    let shown = rig.asked("countdown");
    assert_eq!(shown.iter().map(|state| state["seconds"].clone()).collect::<Value>(), json!([5, 4, 3, 0]));
    assert_eq!(shown[0]["title"], "Mia needs this phone");
    assert!(rig.asked("gesture").is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_task_waits_for_a_call_and_then_asks_whoever_has_the_phone() {
    let (rig, (visit, told)) = (Rig::new(36), visit(true));
    rig.set(json!({"in_call": true}));
    let (admitted, ()) = tokio::join!(rig.phone.admit(&visit), async {
        rig.pass(299.0).await;
        rig.set(json!({"in_call": false}));
    });
    assert!(admitted.is_ok());
    assert_eq!(rig.clock.uptime().as_secs(), 300 + 5);
    let told = told.lock().unwrap();
    assert!(told.contains("in a call") && told.contains("10 min"), "{told}");
}

#[tokio::test(start_paused = true)]
async fn a_held_task_is_given_up_at_the_stated_time() {
    let rig = Rig::new(36);
    rig.set(json!({"in_call": true, "keyguard": true}));
    rig.settings.send_modify(|settings| settings.wait_minutes = 3);
    assert!(task(&rig, true, &[TAP]).await.unwrap_err().words().en.contains("I waited 3 min"));
    assert_eq!((rig.clock.uptime().as_secs(), rig.asked("wake").len()), (180, 0));
}

#[tokio::test(start_paused = true)]
async fn the_earlier_app_comes_back_unless_leaving_it_was_the_point() {
    let open = Action::Launch { package: "maps".into() };
    for (remote, earlier, actions, back) in [
        (true, "reader", vec![HOME, TAP], true),
        (true, "reader", vec![open], false),
        (true, "reader", vec![TAP], false),
        (false, "reader", vec![HOME, TAP], false),
        (false, OWN, vec![HOME, TAP], true),
    ] {
        let rig = Rig::new(36);
        rig.device().windows = json!([app(earlier)]);
        task(&rig, remote, &actions).await.unwrap();
        rig.pass(5.0).await;
        assert_eq!(rig.asked("launch").iter().any(|args| args["package"] == earlier), back, "{actions:?}");
        assert!(!locked_screen(&rig));
    }
}

#[tokio::test(start_paused = true)]
async fn a_woken_screen_goes_off_after_the_last_of_several_tasks() {
    let rig = Rig::new(36);
    rig.set(json!({"screen_on": false, "keyguard": true}));
    task(&rig, true, &[TAP]).await.unwrap();
    let second = rig.phone.admit(&visit(true).0).await.unwrap();
    rig.pass(60.0).await;
    assert!(!locked_screen(&rig) && rig.asked("power").pop().unwrap()["screen_ms"] != 0);
    drop(second);
    rig.pass(5.0).await;
    assert!(locked_screen(&rig) && rig.asked("power").pop().unwrap()["screen_ms"] == 0);
    assert_eq!(rig.asked("wake").len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_video_that_the_task_started_is_left_playing() {
    let rig = Rig::new(36);
    rig.set(json!({"screen_on": false}));
    task(&rig, true, &[HOME, TAP]).await.unwrap();
    rig.set(json!({"playing": true}));
    rig.pass(5.0).await;
    assert!(!locked_screen(&rig) && rig.asked("launch").is_empty());
}
