use crate::rig::*;
use futures_util::FutureExt;

#[tokio::test(start_paused = true)]
async fn facts_go_with_their_owners_tasks_until_they_are_forgotten() {
    let rig = Rig::new();
    for said in [
        "/remember I live at 5 Mill Road",
        "/remember forget-me-nots are my favourite",
        "/remember my PIN is 4821",
    ] {
        rig.say(ANN, said).await;
    }
    rig.hears(ANN, "I did not keep it").await;
    rig.say(ANN, "／remember Forget 2").await;
    rig.pass(5).await;

    let rig = Rig::open(rig.crash(), rig.clock.clone());
    for owner in [ANN, BOB] {
        rig.script([finish("there")]);
        rig.say(owner, "how far is my home?").await;
        rig.hears(owner, "there").await;
    }
    let asked = rig.asked();
    assert!(asked[0].contains("About the owner: I live at 5 Mill Road\n"), "{}", asked[0]);
    assert!(!asked[1].contains("Mill Road"));
    rig.say(ANN, "/skills").await;
    rig.hears(ANN, "look-only – Find something out").await;
}

#[tokio::test(start_paused = true)]
async fn a_crash_straight_after_forgetting_one_fact_does_not_cost_the_next() {
    let rig = Rig::new();
    rig.say(ANN, "/remember my cat is Tom").await;
    rig.say(ANN, "/remember my dog is Rex").await;
    rig.pass(5).await;
    let forget = rig.message(ANN, "/remember forget 1");
    // The command is taken in, but gets no further until this test yields.
    rig.deliver(forget.clone()).now_or_never();
    let before_the_change = rig.crash();
    while std::fs::read_to_string(rig.data.path().join("facts.json")).unwrap().contains("Tom") {
        tokio::task::yield_now().await;
    }
    let after_the_change = rig.crash();

    for left in [before_the_change, after_the_change] {
        let again = Rig::open(left, rig.clock.clone());
        again.deliver(forget.clone()).await;
        again.pass(5).await;
        again.chat.sent.lock().unwrap().clear();
        again.say(ANN, "/remember").await;
        again.hears(ANN, "1. my dog is Rex").await;
    }
}
