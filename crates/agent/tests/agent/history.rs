use crate::rig::*;
use serde_json::json;
use tapline_base::words;
use tapline_model::{Failure, ModelError};

#[tokio::test(start_paused = true)]
async fn history_only_grows_until_it_starts_afresh_with_all_that_matters() {
    let mut rig = Rig::new();
    let products = ["Cotton", "Running", "Wireless", "Coffee", "Desk", "Backpack", "Sports"];
    rig.model(move |call, _| {
        Ok(match call {
            0 => calls([open("Messages")]),
            1 => calls([open("Shop")]),
            2..30 if call % 2 == 0 => calls([tap(products[call / 2 % 7]), tap("Add to cart")]),
            2..30 => calls([tap("Keep shopping"), key("back"), ("wait", json!({"ms": call}))]),
            _ => calls([finish("bought")]),
        })
    });
    assert!(rig.order("fill my cart for the meeting").await.success);
    let sent = rig.sent();
    let afresh: Vec<_> = sent
        .windows(2)
        .filter(|pair| !pair[1].turns.starts_with(&pair[0].turns))
        .map(|pair| &pair[1])
        .collect();
    assert!((1..10).contains(&afresh.len()), "{}", afresh.len());
    for start in &afresh {
        assert_eq!(start.turns.len(), 1);
        assert!(
            ["fill my cart", "- open Shop", "Screen ("].iter().all(|part| start.text.contains(part)),
            "{}",
            start.text
        );
    }
    assert!(afresh[0].text.contains("room 204"), "what was read in an app and left is kept");
}

#[tokio::test(start_paused = true)]
async fn a_full_context_starts_afresh_once() {
    let full = || Err(ModelError { kind: Failure::History, why: words!("Too long.", "太长。") });
    let mut rig = Rig::new();
    rig.model(move |call, _| match call {
        0 => Ok(calls([open("Clock")])),
        1 => full(),
        _ => Ok(calls([finish("ok")])),
    });
    assert!(rig.order("what time is my alarm").await.success);
    assert_eq!(rig.sent()[2].turns.len(), 1);
    rig.model(move |_, _| full());
    assert_eq!((&*rig.order("what time is my alarm").await.summary, rig.sent().len()), ("Too long.", 2));
}

#[tokio::test(start_paused = true)]
async fn a_model_that_aims_by_screenshots_keeps_the_points_that_it_used() {
    let mut rig = Rig::new();
    rig.sees = true;
    rig.model(|call, _| {
        Ok(match call {
            0 => calls([open("Star Catch")]),
            1..4 => calls([("tap", json!({"x": 100 + call, "y": 600}))]),
            _ => calls([finish("played")]),
        })
    });
    rig.order("play a little").await;
    let sent = rig.sent();
    assert!(sent[1].picture);
    for call in 1..4 {
        let x = 100 + call;
        let history = format!("{:?}", sent[call + 1].turns);
        assert!(
            history.contains(&format!("Number({x})")) || history.contains(&format!("x,y ({x},600)")),
            "{call}"
        );
    }
    let restarts = sent[1..5].windows(2).filter(|pair| !pair[1].turns.starts_with(&pair[0].turns));
    assert!(restarts.count() < 3);
}
