use crate::{paraphrases, rig::*};
use serde_json::json;
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};
use tapline_agent::{Agent, LocalModel, LocalModelSettings, Task};
use tapline_model::Scripted;

#[tokio::test(start_paused = true)]
async fn no_answer_of_a_local_model_leads_to_a_wrong_step() {
    let settings = LocalModelSettings { base_url: "http://127.0.0.1:8080".into(), ..Default::default() };
    let body = json!(settings.model().unwrap().extra_body);
    let actions = body.pointer("/response_format/json_schema/schema/properties/action/enum").unwrap();
    let (phone, mut right) = (Rig::new().phone.instant(), 0);
    for (order, _, step) in paraphrases::cases() {
        for action in actions.as_array().unwrap() {
            if let Some(taken) = paraphrases::step_taken(&phone, order, action.as_str().unwrap()).await {
                assert_eq!(taken, step, "{order} as {action}");
                right += 1;
            }
        }
    }
    assert!(right >= 20, "{right}");
}

#[tokio::test(start_paused = true)]
async fn the_main_model_gets_the_rest_and_a_broken_local_one_is_passed_over() {
    let (rig, asked) = (Rig::new(), Arc::new(AtomicUsize::new(0)));
    let counter = asked.clone();
    let local = Scripted::new(move |_| {
        Ok(prose(
            [r#"{"action": "open"}"#, r#"{"action": "other"}"#, "Sure!"]
                [counter.fetch_add(1, Ordering::Relaxed)],
        ))
    });
    let main = Arc::new(Scripted::new(|_| Ok(calls([finish("main")]))));
    let agent = Agent::new(Some(main), Default::default())
        .with_local(Some(LocalModel::new(Arc::new(local), &Default::default())));
    let mut lease = rig.executor.lease("test".into(), Arc::new(|_| {})).await;
    let clock = "fire up the clock";
    for (order, by_main, calls) in
        [("book me a taxi", true, 0), (clock, false, 1), (clock, true, 2), (clock, true, 3), (clock, true, 3)]
    {
        let report =
            agent.run(&Task { text: order.into(), ..Task::default() }, &mut lease, &*rig.owner).await;
        assert_eq!(
            (report.success, claim(&report) == "main", asked.load(Ordering::Relaxed)),
            (true, by_main, calls)
        );
    }
}
