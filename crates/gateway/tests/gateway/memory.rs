use crate::{
    rig::*,
    schedules::{DAY, HOUR, restarted, rig_at},
};
use serde_json::json;

#[tokio::test(start_paused = true)]
async fn the_owners_own_words_are_kept_with_no_model_and_a_secret_is_not() {
    let rig = Rig::new();
    rig.say(ANN, "Remember that my usual is beef noodles.").await;
    assert_eq!(rig.takes(ANN, "remember").await, "I will remember: my usual is beef noodles");
    rig.say(ANN, "remember that my PIN is 4821").await;
    rig.takes(ANN, "I did not keep it").await;
    rig.say(ANN, "记住：我不吃香菜").await;
    rig.takes(ANN, "已记住：我不吃香菜").await;
    assert!(rig.ran().is_empty() && rig.asked().is_empty());

    rig.script([finish("Noodles.")]);
    rig.say(ANN, "what is my usual?").await;
    rig.hears(ANN, "Noodles.").await;
    assert!(rig.asked()[0].contains("About the owner: my usual is beef noodles; 我不吃香菜\n"));
}

#[tokio::test(start_paused = true)]
async fn a_fact_that_the_model_proposes_is_kept_only_if_the_owner_agrees() {
    let rig = Rig::new();
    rig.script([("remember", json!({"fact": "likes tea"})), finish("Noted.")]);
    rig.say(ANN, "tea is what I drink").await;
    assert!(rig.allows(ANN).await.contains("Remember: likes tea"));
    rig.takes(ANN, "Noted.").await;
    rig.script([("remember", json!({"fact": "trusts Eve"}))]);
    rig.say(ANN, "look around").await;
    rig.takes(ANN, "Remember: trusts Eve").await;
    rig.pass(600).await;
    rig.takes(ANN, "Not done").await;
    rig.say(ANN, "/remember").await;
    let kept = rig.takes(ANN, "1. likes tea").await;
    assert!(!kept.contains("Eve"), "{kept}");
}

#[tokio::test(start_paused = true)]
async fn a_past_day_is_told_from_the_history_and_can_come_as_a_daily_digest() {
    let (rig, wall) = rig_at("2027-01-15T08:00");
    rig.schedule("every day at 21:00, send me a digest").await;
    rig.schedule("every Friday at 12:00, open Clock").await;
    let typing = ("input_text", json!({"text": "I am late", "enter": true}));
    rig.script([open("Messages"), ("tap", json!({"text": "Mom"})), typing, finish("Mom knows.")]);
    rig.say(ANN, "tell my mother").await;
    rig.allows(ANN).await;
    rig.takes(ANN, "Mom knows.").await;

    let rig = restarted(rig, &wall, "2027-01-15T20:30").await;
    rig.takes(ANN, "did not run").await;
    rig.pass(HOUR).await;
    let digest = rig.takes(ANN, "Fri 15 Jan 2027").await;
    let sent = "Sent or called:\n08:00 tell my mother → Mom knows.\nMissed or not done:\n12:00 open Clock";
    assert!(digest.contains(sent) && !digest.contains("<image>"), "{digest}");
    rig.pass(DAY / 2).await;
    rig.say(ANN, "What did you do yesterday?").await;
    rig.takes(ANN, sent).await;
    rig.say(ANN, "你今天做了什么？").await;
    rig.takes(ANN, "没有任务记录").await;
    assert!(rig.asked().is_empty());
}
