//! The console's WebSockets, spoken to as a page would.

use crate::harness::{Process, Tapline};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tapline_net::{Frame, Route, Socket, SocketError};
use tapline_testkit::{
    car::FakeCar,
    model::{FakeModel, FakeReply},
    speech::{FakeSpeech, sound},
};

const TOKEN: &str = "a-short-token";

struct Rig {
    daemon: Process,
    tapline: Tapline,
    origin: String,
    car: FakeCar,
    speech: FakeSpeech,
}

impl Rig {
    async fn start(config: &str) -> Self {
        let (car, speech) = (FakeCar::start().await, FakeSpeech::hearing("").await);
        let sections = car.config() + &speech.config() + config;
        let tapline = Tapline::with_config(&format!("[console]\ntoken = '{TOKEN}'\n{sections}"));
        let daemon = tapline.start().await;
        let origin = daemon.prints("Console: http").await.split("/signin").next().unwrap().into();
        Self { daemon, tapline, origin, car, speech }
    }

    async fn open(&self, path: &str) -> Socket {
        Route::default().websocket(&format!("ws{}{path}", self.origin), &TOKEN.into()).await.unwrap()
    }

    /// Sends a word with a pause after it, which the service takes for `words`.
    async fn say(&self, to: &str, words: &str) -> Socket {
        self.speech.hear(words);
        let mut socket = self.open(&format!("/api/listen?to={to}&lang=en")).await;
        assert_eq!(next(&mut socket).await, json!({"kind": "open", "record": true}));
        for piece in sound(&[(500, 4000.0), (1000, 100.0)]).chunks(8000) {
            socket.send(Frame::binary(piece.to_vec())).await.unwrap();
        }
        socket
    }
}

/// The next news that is more than progress; null at the end.
async fn next(socket: &mut Socket) -> Value {
    while let Some(Ok(Frame::Text(text))) = socket.next().await {
        let news: Value = serde_json::from_str(&text).unwrap();
        if news["kind"] != "level" && news["kind"] != "recognising" {
            return news;
        }
    }
    Value::Null
}

async fn send(socket: &mut Socket, input: Value) {
    socket.send(Frame::text(input.to_string())).await.unwrap();
}

#[tokio::test]
async fn a_spoken_task_is_done_and_its_answer_is_spoken() {
    let model = FakeModel::start(|_| FakeReply::finish("It is **sunny**."));
    let rig = Rig::start(&model.config()).await;
    let mut socket = rig.say("chat", "Tell me how the weather is").await;
    assert_eq!(next(&mut socket).await["text"], "Tell me how the weather is");
    assert_eq!(
        next(&mut socket).await,
        json!({"kind": "say", "text": "It is sunny.\nI changed nothing on the phone.", "lang": "en"})
    );
    assert!(rig.speech.recordings()[0].starts_with(b"RIFF"));

    let mut silent = rig.open("/api/listen?to=chat&lang=zh").await;
    silent.send(Frame::binary(sound(&[(1000, 100.0)]))).await.unwrap();
    send(&mut silent, json!("release")).await;
    next(&mut silent).await;
    assert!(next(&mut silent).await["text"].as_str().unwrap().contains("没有听到"));
    assert_eq!(rig.speech.recordings().len(), 1);
}

#[tokio::test]
async fn a_voice_cannot_approve_and_nothing_is_spoken_while_it_is_asked() {
    let rig = Rig::start("[policy]\nstrict = true\n").await;
    let mut task = rig.say("chat", "open Settings").await;
    assert_eq!(next(&mut task).await["kind"], "heard");
    let chat = crate::console::client().get(format!("http{}/api/chat", rig.origin)).bearer_auth(TOKEN);
    let read_chat = async || chat.try_clone().unwrap().send().await.unwrap().text().await.unwrap();
    let asked = async {
        loop {
            if let Some((_, code)) = read_chat().await.split_once("\"reply\":\"/approve ") {
                break code.split('"').next().unwrap().to_owned();
            }
        }
    };
    let code =
        tapline_base::Clock::system().timeout(std::time::Duration::from_secs(60), asked).await.unwrap();
    for answer in ["yes".into(), format!("/approve {code}")] {
        let refusal = next(&mut rig.say("chat", &answer).await).await;
        assert!(refusal["text"].as_str().unwrap().contains("a voice cannot answer"), "{refusal}");
    }
    let mut steering = rig.say("car", "left").await;
    send(&mut steering, json!("release")).await;
    assert_eq!(next(&mut steering).await["direction"], "left");
    assert_ne!(next(&mut steering).await["kind"], "say");

    assert_eq!(next(&mut rig.say("chat", "Stop.").await).await["kind"], "heard");
    assert!(next(&mut task).await["text"].as_str().unwrap().contains("I stopped this task"));
}

#[tokio::test]
async fn a_stop_is_newer_than_words_that_are_still_being_recognised() {
    let rig = Rig::start("").await;
    let (mut pad, mut talk) = (rig.open("/api/car").await, rig.say("car", "forward").await);
    send(&mut pad, json!("stop")).await;
    rig.car.reaches(&["stop_50"]).await;
    send(&mut talk, json!("release")).await;
    assert_eq!(next(&mut talk).await["direction"], "stop");
    while !next(&mut talk).await.is_null() {}
    assert_eq!(rig.car.orders(), ["stop_50"]);
}

#[tokio::test]
async fn a_pad_needs_the_token_and_ends_with_it() {
    let rig = Rig::start("").await;
    let stranger = Route::default().websocket(&format!("ws{}/api/car", rig.origin), &"".into()).await;
    assert!(matches!(stranger, Err(SocketError::Refused(401))));
    let mut pad = rig.open("/api/car").await;
    send(&mut pad, json!({"sticks": [1, 0]})).await;
    rig.car.reaches(&["forw_100"]).await;
    rig.tapline.write_config(&format!("[console]\ntoken = 'another-token'\n{}", rig.car.config()));
    rig.daemon.signal("HUP").await;
    while !next(&mut pad).await.is_null() {}
    rig.car.reaches(&["forw_100", "stop_50"]).await;
}
