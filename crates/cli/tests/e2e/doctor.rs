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

#[tokio::test]
async fn a_rule_covers_each_app_of_a_list_and_a_name_that_no_app_has_is_pointed_out() {
    let tapline = Tapline::with_config(
        "[policy]\ndeny = ['Clock，Notes', 'Setings', 'Mail: open_app, *: open_url']\nask = ['Shop: tap、Mail: tap']",
    );
    for (order, code) in [("open Clock", 1), ("open Notes", 1), ("open Mail", 1), ("open Shop", 0)] {
        tapline.run(&["do", order]).await.expect_code(code);
    }
    let found = tapline.run(&["doctor"]).await.expect_code(0).stdout;
    assert!(found.contains("! Safety: No app on this phone is called setings, so"), "{found}");

    for entry in ["Shop, *: open_url", "Shop、Mail：tap", "Shop: tap, input_text"] {
        tapline.write_config(&format!("[policy]\ndeny = ['{entry}']"));
        let refusal = tapline.run(&["do", "open Shop"]).await.expect_code(2).stderr;
        assert!(refusal.contains("Write each rule as an entry of its own"), "{refusal}");
    }

    tapline.write_config("[policy]\non_phone = ['pya']");
    assert!(tapline.run(&["doctor"]).await.expect_code(2).stderr.contains("a list of any of \"pay\""));
}
