//! What `tapline doctor` asks of paid services.

use crate::harness::Tapline;
use tapline_testkit::{
    model::{Dialect, FakeModel, FakeReply},
    speech::FakeSpeech,
};

#[tokio::test]
async fn it_tries_the_speech_service_and_its_model_calls_count_against_the_daily_cap() {
    let model = FakeModel::start(|_| FakeReply::finish("green").usage(500, 10));
    let speech = FakeSpeech::hearing("").await;
    let tapline =
        Tapline::with_config(&format!("gateway.daily_tokens = 1000\n{}{}", model.config(), speech.config()));
    assert!(tapline.run(&["doctor"]).await.expect_code(0).stdout.contains("✓ Speech"));
    assert!(tapline.run(&["doctor"]).await.expect_code(1).stdout.contains("Raise [gateway] daily_tokens"));
    assert_eq!(model.requests().len(), 2);
}

#[tokio::test]
async fn it_sends_what_a_task_sends_and_a_second_round() {
    for dialect in Dialect::ALL {
        let model = FakeModel::start(|_| FakeReply::finish("none"));
        let tapline = Tapline::with_config(&model.config_for(dialect));
        tapline.run(&["doctor"]).await.expect_code(0);
        tapline.run(&["do", "think of a colour"]).await;
        let [first, second, task, ..] = &model.requests()[..] else { panic!("{:?}", model.refusals()) };
        assert_eq!((&first.system, &first.tools), (&task.system, &task.tools));
        assert_eq!((second.turn, second.images), (1, 1));
    }
}
