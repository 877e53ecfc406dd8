//! Models that give points on a screenshot.

use crate::harness::Tapline;
use serde_json::{Value, json};
use tapline_testkit::model::{FakeModel, FakeReply, Quirks};

/// Shown by the simulated phone's Settings, and not by its home screen.
const IN_SETTINGS: &str = "Display";

/// The middle of the Settings icon on a screen of 1080 by 2400: in pixels, and in thousandths.
async fn settings_icon() -> ([i64; 2], [i64; 2]) {
    let screen: Value =
        serde_json::from_str(&Tapline::new().run(&["screen", "--json"]).await.stdout).unwrap();
    let icon =
        screen["elements"].as_array().unwrap().iter().find(|element| element["line"] == "Settings").unwrap();
    let side = |index: usize| icon["bounds"][index].as_i64().unwrap();
    let [x, y] = [(side(0) + side(2)) / 2, (side(1) + side(3)) / 2];
    ([x, y], [x * 1000 / 1080, y * 1000 / 2400])
}

fn named(name: &'static str, replies: Vec<FakeReply>) -> (FakeModel, String) {
    let mut replies = replies.into_iter().cycle();
    let quirks = Quirks { name: Some(name), ..Quirks::default() };
    let model = FakeModel::start_with(quirks, move |_| replies.next().unwrap());
    let config = model.config().replace(FakeModel::NAME, name).replace("\"openai\"", "\"auto\"");
    (model, config)
}

#[tokio::test]
async fn a_point_is_read_in_the_frame_of_the_models_name_unless_a_setting_says_otherwise() {
    let (pixels, thousandths) = settings_icon().await;
    for (name, setting, [x, y]) in [
        ("qwen3-vl-plus", "", thousandths),
        ("qwen3-vl-plus", "coordinates = 'pixels'", pixels.map(|at| at * 1280 / 2400)),
        ("qwen3-vl-plus", "vision = 'never'", pixels),
        ("my-model", "coordinates = 'thousandths'", thousandths),
    ] {
        let tap = FakeReply::call("tap", json!({"x": x, "y": y}));
        let (model, config) = named(name, vec![tap, FakeReply::finish("Opened.")]);
        Tapline::with_config(&(config + setting)).run(&["do", "find the gear"]).await.expect_code(0);
        assert!(model.requests()[1].newest.contains(IN_SETTINGS), "{name} {setting}");
    }
}

#[tokio::test]
async fn autoglm_taps_from_a_screenshot_and_a_tap_that_it_marks_waits_for_approval() {
    let (_, [x, y]) = settings_icon().await;
    for mark in ["", ", message='付款'"] {
        let tap = format!("<think>齿轮</think><answer>do(action='Tap', element=[{x},{y}]{mark})</answer>");
        let replies = vec![FakeReply::say(&tap), FakeReply::say("finish(message='好了')")];
        let (model, config) = named("autoglm-phone", replies);
        let tapline = Tapline::with_config(&config);
        let ended = tapline.run(&["do", "find the gear"]).await;
        assert_eq!(
            tapline.run(&["screen"]).await.stdout.contains(IN_SETTINGS),
            mark.is_empty(),
            "{}",
            ended.stderr
        );
        let requests = model.requests();
        assert!(
            requests
                .iter()
                .all(|seen| seen.tools.is_empty() && seen.images == 1 && seen.newest_images.len() == 1)
        );
        if mark.is_empty() {
            assert!(ended.expect_code(0).stdout.contains("好了"));
            assert_eq!(requests[1].body["messages"][2]["content"], tap);
        }
    }
}
