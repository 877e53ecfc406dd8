use crate::rig::*;
use serde_json::json;

#[tokio::test(start_paused = true)]
async fn a_slider_takes_a_value_and_nothing_else_does() {
    for (label, value, told) in [
        ("Brightness level", json!(37), "37% [slider]"),
        ("Brightness level", json!("100%"), "100% [slider]"),
        ("Brightness level", json!(0), "0% [slider]"),
        ("Brightness level", json!(140), "from 0 to 100"),
        ("Dark theme", json!(37), "is not a slider"),
    ] {
        let mut rig = Rig::new();
        rig.model(move |call, _| {
            Ok(match call {
                0 => {
                    calls([open("Settings"), tap("Display"), ("tap", json!({"text": label, "value": value}))])
                }
                _ => calls([finish("ok")]),
            })
        });
        rig.order("make it easier on my eyes").await;
        let result = &rig.sent()[1].text;
        assert!(result.contains(told) && !result.contains("did not reach"), "{result}");
    }
}
