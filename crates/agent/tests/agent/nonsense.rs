use crate::rig::*;
use serde_json::json;
use tapline_agent::Task;
use tapline_base::words;
use tapline_model::{Failure, ModelError, Reply, Usage};

#[tokio::test(start_paused = true)]
async fn a_call_written_as_text_is_asked_for_again() {
    for text in [
        "<tool_call>{\"name\": \"press_key\"",
        "<action><type>back</type></action>",
        "Sure.\n```json\n{\"do\": \"Back\"}\n```",
        "tap(3)",
        "do(action=\"Back\")",
        "Thought: go back\nAction: press_back()",
        "I'll tap Archive now.",
        "好的，我来打开设置。",
        "I will call press_key now.",
    ] {
        let mut rig = Rig::new();
        rig.replies([prose(text), calls([finish("proper")])]);
        assert_eq!(claim(&rig.order("leave that page").await), "proper", "{text}");
        assert!(rig.sent()[1].text.contains("real tool call"));
    }
}

#[tokio::test(start_paused = true)]
async fn unreadable_replies_do_nothing_and_fail_the_task() {
    let cut_off = Reply { cut_off: true, ..prose("Let me think") };
    let (broken, unknown) = (calls([("tap", json!([{"Type": "Type"}]))]), calls([("fly", json!({}))]));
    let misnamed = calls([("tap", json!({"text": "Clock", "checked": true}))]);
    for replies in [vec![broken], vec![unknown], vec![misnamed], vec![cut_off], vec![prose("")]] {
        let mut rig = Rig::new();
        rig.replies(replies);
        let report = rig.order("do the thing").await;
        assert!(
            !report.success && report.summary.contains("no tool call that I could read"),
            "{}",
            report.summary
        );
        assert_eq!((rig.sent().len(), rig.phone.actions().len()), (3, 0));
        assert!(rig.sent()[1].text.to_lowercase().contains("nothing was done"));
    }
}

#[tokio::test(start_paused = true)]
async fn dead_buttons_bring_a_picture_then_a_warning_then_the_end() {
    for dead in [["Model", "Model"], ["Model", "Android version"]] {
        let mut rig = Rig::new();
        rig.phone.show("settings.about");
        rig.model(move |call, _| Ok(calls([tap(dead[call % 2])])));
        let report = rig.order("use this page").await;
        assert!(!report.success && report.summary.contains("nothing changed"));
        let sent = rig.sent();
        assert!(sent[1].picture && sent[1].text.contains("Nothing changed"));
        assert_eq!(sent.iter().position(|sent| sent.text.contains("Warning")), Some(4));
        assert_eq!(sent.len(), 6);
    }
}

#[tokio::test(start_paused = true)]
async fn going_in_circles_ends_early() {
    let mut rig = Rig::new();
    rig.phone.show("settings.main");
    rig.model(|call, _| Ok(calls([[tap("Battery"), key("back")][call % 2].clone()])));
    assert!(!rig.order("use this page").await.success);
    assert_eq!(rig.sent().len(), 7);
}

#[tokio::test(start_paused = true)]
async fn each_budget_ends_the_task_and_names_itself() {
    let costly =
        Reply { usage: Usage { input: 600, ..Usage::default() }, ..calls([("wait", json!({"ms": 40_000}))]) };
    for (max_tokens, max_minutes, tokens_left_today, named) in
        [(1000, 20, None, "max_tokens"), (9999, 1, None, "max_minutes"), (9999, 20, Some(1000), "/usage")]
    {
        let mut rig = Rig::new();
        (rig.settings.max_tokens, rig.settings.max_minutes) = (max_tokens, max_minutes);
        rig.replies([costly.clone()]);
        let report = rig.run(Task { text: "dawdle".into(), tokens_left_today, ..Task::default() }).await;
        assert!(!report.success && report.summary.contains(named), "{}", report.summary);
        assert_eq!(rig.sent().len(), 2);
    }
}

#[tokio::test(start_paused = true)]
async fn a_model_that_fails_is_reported_in_the_owners_language() {
    let mut rig = Rig::new();
    rig.model(|_, _| Err(ModelError { kind: Failure::Final, why: words!("Wrong key.", "密钥有误。") }));
    assert_eq!(rig.order("打开深色模式").await.summary, "密钥有误。");
    assert!(rig.sent()[0].text.contains("Answer in Chinese"));
}
