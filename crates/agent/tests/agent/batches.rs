use crate::rig::*;
use serde_json::json;
use std::time::Duration;
use tapline_agent::{Exchange, Task};

fn wifi_on() -> Vec<Call> {
    vec![open("Settings"), tap("Network & internet"), ("tap", json!({"text": "Wi-Fi", "state": "on"}))]
}

#[tokio::test(start_paused = true)]
async fn a_foreseen_task_takes_one_call() {
    let mut rig = Rig::new();
    rig.replies([calls([wifi_on(), vec![finish_if("Wi-Fi [on]")]].concat())]);
    assert_eq!(rig.order("turn on wifi").await.summary, "as foreseen");
    assert_eq!(rig.phone.get("settings.wifi"), json!(true));
    let [first] = &rig.sent()[..] else { panic!("more than one call") };
    assert!(first.text.contains("turn on wifi") && first.text.contains(" Settings") && !first.picture);
}

#[tokio::test(start_paused = true)]
async fn a_summary_written_ahead_stands_only_on_new_proof() {
    for (closing, why) in [
        (finish("guessed"), "have not seen"),
        (finish_if("Airplane mode"), "there before"),
        (finish_if("Wi-Fi [off]"), "not on the screen"),
        (finish_if("Elsewhere"), "not on the screen"),
    ] {
        let mut rig = Rig::new();
        // A tap that names no state does not check one.
        let steps = [open("Settings"), tap("Network & internet"), tap("Wi-Fi"), closing];
        rig.replies([calls(steps), calls([finish("seen")])]);
        assert_eq!(claim(&rig.order("turn on wifi").await), "seen");
        assert!(rig.sent()[1].text.contains("Wi-Fi [on]") && rig.sent()[1].text.contains(why), "{why}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_screen_that_is_read_on_the_way_returns_without_its_numbers() {
    let look = || ("get_screen_info", json!({}));
    let pages = json!([{"tool": "get_screen_info"}, {"tool": "scroll_to_find"}]);
    let mut rig = Rig::new();
    rig.replies([
        calls([open("Messages"), look(), open("Settings"), look()]),
        calls([("repeat_actions", json!({"times": 2, "actions": pages})), key("home")]),
        calls([look(), finish("guessed")]),
        calls([finish("seen")]),
    ]);
    assert_eq!(claim(&rig.order("compare my messages and settings").await), "seen");
    let read = |call: usize| -> Vec<String> {
        rig.sent()[call]
            .text
            .lines()
            .filter_map(|line| Some(line.strip_prefix("Screen then: ")?.into()))
            .collect()
    };
    assert!(
        matches!(&read(1)[..], [chats] if chats.starts_with("Messages; ") && chats.contains("room 204")),
        "{:?}",
        read(1)
    );
    assert!(matches!(&read(2)[..], [first, second] if first != second), "{:?}", read(2));
}

#[tokio::test(start_paused = true)]
async fn the_status_bars_clock_is_no_progress() {
    let mut rig = Rig::new();
    let phone = rig.phone.clone();
    rig.model(move |call, _| {
        phone.set("system.status_bar", format!("10:{call:02}"));
        Ok(calls([key("home")]))
    });
    assert!(rig.order("get nowhere").await.summary.contains("for 6 rounds"));
    assert!(rig.sent()[2].text.contains(" 10:01"));
}

#[tokio::test(start_paused = true)]
async fn the_first_failure_drops_the_rest_and_one_screen_returns() {
    let mut rig = Rig::new();
    rig.replies([
        calls([open("Settings"), tap("Nowhere"), tap("Battery"), finish_if("82%")]),
        calls([finish("seen")]),
    ]);
    rig.order("battery?").await;
    assert_eq!(rig.phone.page(), "settings.main");
    let told = &rig.sent()[1].text;
    assert!(told.contains("“Nowhere” is not on the screen"), "{told}");
    assert_eq!((told.matches("Not run").count(), told.matches("Screen (").count()), (2, 1));
}

#[tokio::test(start_paused = true)]
async fn a_number_never_reaches_what_took_its_place() {
    let mut rig = Rig::new();
    let phone = rig.phone.clone();
    rig.model(move |call, screen| {
        Ok(match call {
            0 => calls([open("Messages")]),
            1 => {
                phone.set("messages.chats", json!([{"with": "Stranger", "text": "hi"}]));
                calls([("tap", json!({"element": number(screen, "Alice")}))])
            }
            _ => calls([finish("seen")]),
        })
    });
    rig.order("read what Alice wrote").await;
    assert_eq!(rig.phone.page(), "messages.main");
    assert!(rig.sent()[2].text.contains("has gone or changed") && rig.sent()[2].text.contains("Stranger"));
}

#[tokio::test(start_paused = true)]
async fn a_correction_reaches_the_model_before_its_next_step() {
    let mut rig = Rig::new();
    let owner = rig.owner.clone();
    rig.model(move |call, _| {
        if call == 0 {
            owner.corrections.lock().push("no, Bluetooth".into());
            return Ok(calls(wifi_on()));
        }
        owner.corrections.lock().push("too late".into());
        Ok(calls([finish("ok")]))
    });
    rig.order("turn on wifi").await;
    assert_eq!(rig.phone.actions(), []);
    assert!(rig.sent()[1].text.contains("The owner adds: no, Bluetooth"));
    assert_eq!(*rig.owner.corrections.lock(), ["too late"], "it stays for the next task");
}

#[tokio::test(start_paused = true)]
async fn repeats_run_in_one_call_within_a_limit() {
    let mut rig = Rig::new();
    let repeat = |times| {
        (
            "repeat_actions",
            json!({"times": times, "actions": [{"tool": "press_key", "args": {"key": "volume_up"}}]}),
        )
    };
    rig.replies([calls([repeat(501)]), calls([repeat(3)]), calls([finish("louder")])]);
    assert!(rig.order("make it much louder").await.success);
    assert_eq!(rig.phone.actions().len(), 3);
    assert!(rig.sent()[1].text.contains("1 to 500") && rig.sent()[2].text.contains("3 of 3"));
}

#[tokio::test(start_paused = true)]
async fn a_task_starts_from_home_unless_it_needs_this_screen() {
    let minutes = |minutes: u64| Duration::from_secs(minutes * 60);
    for (text, age, page) in [
        ("set an alarm for seven", minutes(1), "launcher.main"),
        ("帮我设置自动调节屏幕亮度", minutes(1), "launcher.main"),
        ("now turn it off", minutes(1), "settings.network"),
        ("再关掉", minutes(1), "settings.network"),
        ("now turn it off", minutes(60), "launcher.main"),
        ("translate this page", minutes(60), "settings.network"),
        ("点击第二个开关", minutes(60), "settings.network"),
    ] {
        let mut rig = Rig::new();
        rig.phone.show("settings.network");
        rig.replies([calls([finish("ok")])]);
        let context = vec![Exchange { asked: "turn on wifi".into(), answered: "Wi-Fi is on.".into(), age }];
        rig.run(Task { text: text.into(), context, ..Task::default() }).await;
        assert_eq!(rig.phone.page(), page, "{text}");
        assert!(rig.sent()[0].text.contains("Wi-Fi is on."));
    }
}

#[tokio::test(start_paused = true)]
async fn a_step_that_leads_to_another_app_names_it() {
    let mut rig = Rig::new();
    rig.replies([calls([tap("Settings"), tap("Display"), open("Clock")]), calls([finish("seen")])]);
    rig.order("look around").await;
    let told = &rig.sent()[1].text;
    assert!(told.contains("Now in \"Settings\"") && told.matches("Now in").count() == 1, "{told}");
}
