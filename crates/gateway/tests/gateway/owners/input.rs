//! What owners send: plain words that steer a task, and input that is too large or not UTF-8.

use crate::rig::*;
use bytes::Bytes;
use serde_json::json;
use std::{convert::Infallible, sync::Arc};
use tapline_channels::{
    Abilities, Attachment, AttachmentKind, Channel, ChannelError, Chat, Inbox, Incoming, Outgoing,
};
use tapline_gateway::Access;

#[tokio::test(start_paused = true)]
async fn a_message_that_only_asks_to_stop_ends_the_task_and_reaches_no_model() {
    for said in ["cancel", "Please stop!", "never mind", "停止任务", "算了吧"] {
        let rig = Rig::new();
        rig.say(ANN, "think for ever").await;
        rig.pass(1).await;
        rig.say(ANN, said).await;
        rig.hears(ANN, "I stopped this task").await;
        rig.pass(10).await;
        assert_eq!(rig.ran(), ["think for ever"], "{said}");
        assert_eq!(rig.asked().len(), 1, "{said}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_task_pauses_and_goes_on_in_plain_words() {
    for (pause, resume) in [("hold on", "OK, go on"), ("暂停一下", "继续吧")] {
        let rig = Rig::new();
        rig.script([open("Clock"), finish("Opened.")]);
        rig.say(ANN, "look at the time").await;
        rig.say(ANN, pause).await;
        rig.pass(60).await;
        assert!(rig.gateway.activity().paused && rig.ran().is_empty());
        rig.say(ANN, resume).await;
        rig.hears(ANN, "Opened.").await;
        assert!(rig.asked().iter().all(|asked| !asked.contains(pause) && !asked.contains(resume)));
    }
}

#[tokio::test(start_paused = true)]
async fn words_that_could_be_an_answer_or_say_more_go_to_the_task() {
    let rig = Rig::new();
    rig.script([("ask_user", json!({"question": "Wait for it, or book another?"})), open("Clock")]);
    rig.say(ANN, "see about my train").await;
    rig.hears(ANN, "book another?").await;
    rig.say(ANN, "wait").await;
    rig.pass(1).await;
    let activity = rig.gateway.activity();
    assert!(activity.question.is_none() && !activity.paused);
    rig.say(ANN, "cancel my 7am alarm too").await;
    rig.hears(ANN, "Noted").await;
    assert!(rig.ran().is_empty());
}

#[tokio::test(start_paused = true)]
async fn one_huge_reply_leaves_the_history_small_and_whole() {
    let rig = Rig::new();
    rig.say(ANN, "open Clock").await;
    rig.takes(ANN, "Done").await;
    rig.script([open("Notes"), finish(&"word ".repeat(600_000))]);
    rig.say(ANN, "say a lot").await;
    rig.hears(ANN, "word word").await;
    let history = rig.gateway.history();
    assert!(history.tasks(2).iter().all(|record| !history.timeline(record.task).is_empty()));
    let files = std::fs::read_dir(rig.data.path().join("history")).unwrap();
    let bytes: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(bytes < 256 << 10, "{bytes} bytes");
}

/// A chat whose every attachment is a script that types "设置", saved as GBK.
struct SendsGbk(Arc<TestChat>);

#[async_trait::async_trait]
impl Channel for SendsGbk {
    fn abilities(&self, chat: &Chat) -> Abilities {
        self.0.abilities(chat)
    }

    async fn check(&self) -> Result<String, ChannelError> {
        self.0.check().await
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        self.0.listen(inbox).await
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        self.0.send(piece).await
    }

    async fn fetch(&self, _: &Attachment, _: usize) -> Result<Bytes, ChannelError> {
        Ok(Bytes::from_static(b"#home\n#type \xc9\xe8\xd6\xc3\n"))
    }
}

#[tokio::test(start_paused = true)]
async fn a_script_file_that_is_not_utf_8_is_refused() {
    let rig = Rig::new();
    rig.gateway.attach("test", Arc::new(SendsGbk(rig.chat.clone())), Access::Local);
    let file =
        Attachment { kind: AttachmentKind::File, name: "job.txt".into(), source: "1".into(), quoted: false };
    rig.deliver(Incoming { attachments: vec![file], ..rig.message(ANN, "") }).await;
    let refusal = rig.hears(ANN, "not UTF-8").await.text;
    assert!(refusal.contains("Not done · 0 steps"), "{refusal}");
}
