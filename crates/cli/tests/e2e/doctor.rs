//! What `tapline doctor` asks of paid services.

use crate::harness::Tapline;
use serde_json::json;
use tapline_testkit::{
    model::{FakeModel, FakeReply},
    speech::FakeSpeech,
};

#[tokio::test]
async fn it_tries_the_speech_service_and_its_model_calls_count_against_the_daily_cap() {
    let model = FakeModel::start(|_| FakeReply::call("report", json!({"word": "green"})).usage(500, 10));
    let speech = FakeSpeech::hearing("").await;
    let tapline =
        Tapline::with_config(&format!("gateway.daily_tokens = 1000\n{}{}", model.config(), speech.config()));
    assert!(tapline.run(&["doctor"]).await.expect_code(0).stdout.contains("✓ Speech"));
    assert!(tapline.run(&["doctor"]).await.expect_code(1).stdout.contains("Raise [gateway] daily_tokens"));
    assert_eq!(model.requests().len(), 2);
}
