//! A model that hangs or answers rubbish, as its owner sees it in the chat.

use crate::harness::{Process, Tapline};
use serde_json::json;
use std::sync::{Arc, Mutex};
use tapline_testkit::{
    chat::FakeTelegram,
    model::{Dialect, FakeModel, FakeReply},
};

const OWNER: i64 = 7;

struct Rig {
    model: FakeModel,
    /// What the model says to every request.
    answer: Arc<Mutex<FakeReply>>,
    telegram: FakeTelegram,
    _daemon: Process,
    _tapline: Tapline,
}

impl Rig {
    async fn start(dialect: Dialect, model_settings: &str) -> Self {
        let answer = Arc::new(Mutex::new(FakeReply::hang()));
        let given = answer.clone();
        let model = FakeModel::start(move |_| given.lock().unwrap().clone());
        let telegram = FakeTelegram::start().await;
        let (model_section, chat_section) = (model.config_for(dialect), telegram.config());
        let tapline = Tapline::with_config(&format!(
            "{model_section}{model_settings}\n{chat_section}owners = [{OWNER}]\n"
        ));
        let rig = Self { model, answer, telegram, _daemon: tapline.start().await, _tapline: tapline };
        rig.telegram.say(OWNER, "/status");
        rig.telegram.wait_text(OWNER, "Idle").await;
        rig
    }

    /// Sends a message, and waits for a new one that holds `expected`.
    async fn exchange(&self, said: &str, expected: &str) -> String {
        let last = self.telegram.sent(OWNER).last().unwrap().id;
        self.telegram.say(OWNER, said);
        self.telegram.wait_text_after(OWNER, last, expected).await.text
    }

    async fn fails_with(&self, answer: FakeReply, explanation: &str) {
        *self.answer.lock().unwrap() = answer;
        let told = self.exchange("find out what day it is", explanation).await;
        assert!(told.len() < 600 && !told.contains("<html"), "{told}");
    }

    async fn works_again(&self) {
        *self.answer.lock().unwrap() = FakeReply::finish("It is Friday.");
        self.exchange("find out what day it is", "It is Friday.").await;
    }
}

#[tokio::test]
async fn rubbish_is_explained_and_the_next_task_runs() {
    let page = format!("<html><title>Hotel Wi-Fi</title>{}</html>", "<p>Sign in</p>".repeat(1000));
    let wrong_shapes = json!({"choices": [{"message": 7}], "output": 7, "content": 7, "candidates": [7]});
    let in_dialect = async |dialect| {
        let rig = Rig::start(dialect, "").await;
        for (answer, explanation) in [
            (FakeReply::verbatim(200, &page), "Check [model] base_url and provider. It said: Hotel Wi-Fi"),
            (FakeReply::verbatim(200, &wrong_shapes.to_string()), "is not a model's answer"),
            (FakeReply::endless(), "never ended"),
            (FakeReply::broken_call("tap", "[1"), "no tool call that I could read"),
        ] {
            rig.fails_with(answer, explanation).await;
        }
        rig.works_again().await;
    };
    futures_util::future::join_all(Dialect::ALL.map(in_dialect)).await;
}

#[tokio::test]
async fn silence_ends_at_the_time_limit() {
    let rig = Rig::start(Dialect::Chat, "timeout_seconds = 1").await;
    rig.fails_with(FakeReply::hang(), "did not answer in time").await;
    rig.fails_with(FakeReply::tap(1).stalled(), "did not answer in time").await;
    // On a busy machine its pings may come late enough to count as silence.
    rig.fails_with(FakeReply::trickle(), "[model]").await;
    rig.exchange("open Settings", "Done · 1 step").await;
}

#[tokio::test]
async fn stop_does_not_wait_for_the_time_limit() {
    let rig = Rig::start(Dialect::Chat, "").await;
    for answer in [FakeReply::hang(), FakeReply::tap(1).stalled(), FakeReply::trickle()] {
        *rig.answer.lock().unwrap() = answer;
        let asked = rig.model.requests().len();
        rig.telegram.say(OWNER, "think for ever");
        rig.model.wait_for(asked + 1).await;
        rig.exchange("/stop", "I stopped this task").await;
        rig.works_again().await;
    }
}
