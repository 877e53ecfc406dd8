//! What only the cloud channel does.

use super::{OWNER, connect, exchange, outages::Skipping, owned};
use crate::harness::Tapline;
use serde_json::{Value, json};
use tapline_channels::{ConnectionState, LineKind};
use tapline_testkit::{
    chat::{Cloud, Fake, Sent},
    model::{FakeModel, FakeReply, Gate},
    proxy::FakeProxy,
};

fn frame(sent: &Sent) -> Value {
    serde_json::from_str(&sent.markup).unwrap()
}

async fn result(server: &Fake<Cloud>, id: &str) -> Value {
    let is_it = |sent: &Sent| frame(sent)["type"] == "result" && frame(sent)["id"] == id;
    frame(&server.wait_for(OWNER, id, is_it).await)
}

#[tokio::test]
async fn chat_is_shown_kept_and_never_run_and_a_push_notifies() {
    let server = Fake::<Cloud>::start().await;
    let daemon = Skipping::start(&server.config());
    server.wait_link(0).await;
    let chat = daemon.daemon.cloud_chat().unwrap();
    let mut changes = chat.changes();
    for skipped in [
        "{",
        "[]",
        r#"{"type":"text"}"#,
        r#"{"type":"new","text":"a"}"#,
        r#"{"type":"task","id":"1","text":"open Clock"}"#,
    ] {
        server.send_frame(skipped);
    }
    server.send_frame(json!({"type": "text", "text": "open Clock"}));
    server.send_frame(json!({"type": "push", "text": "Your parcel is here"}));
    server.send_frame(json!({"type": "error", "message": "busy"}));
    let three = changes.wait_for(|()| chat.lines_from(0).len() == 3);
    daemon.daemon.clock().timeout(std::time::Duration::from_secs(60), three).await.unwrap().unwrap();
    let lines: Vec<_> = chat.lines_from(0).into_iter().map(|line| (line.kind, line.text)).collect();
    let expected =
        [(LineKind::Text, "open Clock"), (LineKind::Push, "Your parcel is here"), (LineKind::Error, "busy")];
    assert_eq!(lines, expected.map(|(kind, text)| (kind, text.to_owned())));
    let notices = daemon.notices.0.lock().unwrap().clone();
    assert!(
        matches!(&notices[..], [only] if only.loud && only.text == "Your parcel is here" && only.page == "/#cloud/2")
    );
    assert!(daemon.phone.actions().is_empty() && server.sent(OWNER).is_empty());
}

#[tokio::test]
async fn what_is_typed_into_a_dead_link_is_sent_later() {
    let server = Fake::<Cloud>::start().await;
    let proxy = FakeProxy::before(server.url()).await;
    let daemon =
        Skipping::start(&format!("{}proxy = \"{}\"", proxy.hide(&server.config()), proxy.url("http")));
    daemon.reach(&server).await;
    let chat = daemon.daemon.cloud_chat().unwrap();
    proxy.go_silent(1);
    chat.say("unnoticed").await.unwrap();
    daemon.hurry(daemon.link(|link| matches!(link, ConnectionState::Retrying { .. }))).await;
    chat.say("offline").await.unwrap();
    daemon.hurry(server.wait_text(OWNER, "offline")).await;
    let frames: Vec<_> = server.sent(OWNER).iter().map(frame).collect();
    let session = frames[0]["session_id"].as_str().unwrap();
    assert!(session.strip_prefix("android_").unwrap().parse::<u64>().is_ok());
    assert_eq!(
        frames,
        ["unnoticed", "offline"].map(|text| json!({"type": "text", "session_id": session, "text": text}))
    );
}

#[tokio::test]
async fn a_frame_too_large_for_the_server_is_not_sent_for_ever() {
    let (server, model) = (Fake::<Cloud>::start().await, FakeModel::scripted([]));
    server.limit_frames(2000);
    let daemon = Skipping::start(&owned(&server, &model));
    daemon.reach(&server).await;
    daemon.hurry(exchange(&server, "screenshot", "takes no frame this large")).await;
    assert_eq!(server.links(), 2);
}

#[tokio::test]
async fn every_task_gets_one_result_and_none_is_taken_for_an_answer() {
    let question = FakeReply::call("ask_user", json!({"question": "Pay?"}));
    let (server, model) = (Fake::<Cloud>::start().await, FakeModel::scripted([question]));
    let tapline = Tapline::with_config(&owned(&server, &model));
    let _daemon = connect(&tapline, &server).await;
    let task = |id: &str, text: &str| server.send_frame(json!({"type": "task", "id": id, "text": text}));

    task("open", "open Clock");
    assert_eq!(result(&server, "open").await["success"], true);
    server.send_frame(json!({"type": "answer", "id": "open", "text": "open Notes"}));
    task("later", "/later open Clock");
    assert_eq!(result(&server, "later").await["success"], true);
    exchange(&server, "buy it", "Pay?").await;
    for (id, text) in [("yes", "yes"), ("command", "/status"), ("empty", " ")] {
        task(id, text);
    }
    server.wait_text(OWNER, "number 1 in line").await;
    server.send_frame(json!({"type": "stop"}));
    for id in ["t0", "yes", "command", "empty"] {
        assert_eq!(result(&server, id).await["success"], false);
    }
    let results = server.sent(OWNER).iter().filter(|sent| frame(sent)["type"] == "result").count();
    assert_eq!((results, model.requests().len()), (6, 1));
}

#[tokio::test]
async fn what_waits_for_one_server_is_not_sent_to_the_next() {
    let (first, next) = (Fake::<Cloud>::start().await, Fake::<Cloud>::start().await);
    let gate = Gate::default();
    let model = FakeModel::scripted([FakeReply::finish("For the first only.").held_by(&gate)]);
    let proxy = FakeProxy::before(first.url()).await;
    let daemon =
        Skipping::start(&format!("{}proxy = \"{}\"", proxy.hide(&owned(&first, &model)), proxy.url("http")));
    daemon.reach(&first).await;
    first.say(OWNER, "think of a secret");
    model.wait_for(1).await;
    proxy.go_silent(usize::MAX);
    let chat = daemon.daemon.cloud_chat().unwrap();
    chat.say("for the first only").await.unwrap();

    daemon.daemon.config().save(&owned(&next, &model)).unwrap();
    daemon.daemon.reload().unwrap();
    daemon.reach(&next).await;
    gate.open();
    let chat = daemon.daemon.cloud_chat().unwrap();
    chat.say("for the next").await.unwrap();
    next.wait_text(OWNER, "for the next").await;
    // Tasks run in turn, so the first one's result has had its chance by then.
    next.send_frame(json!({"type": "task", "id": "later", "text": "open Clock"}));
    daemon.hurry(result(&next, "later")).await;
    daemon.hurry(daemon.daemon.clock().sleep(std::time::Duration::from_secs(10))).await;

    let sent = next.sent(OWNER);
    assert!(sent.iter().all(|sent| !sent.markup.contains("the first only")), "{sent:#?}");
    assert_eq!(chat.lines_from(0)[0].kind, LineKind::Withheld);
    assert_eq!(daemon.daemon.gateway().history().tasks(9).len(), 2);
}
