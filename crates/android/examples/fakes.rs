//! The fake Telegram and model servers, for the Java tests. It reads one JSON command a line, and
//! answers each with all that has happened so far. `android-host/test/…/Fakes.java` drives it.

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{collections::VecDeque, io, sync::Arc};
use tapline_testkit::{
    car::FakeCar,
    chat::{FakeTelegram, Sent},
    model::{FakeModel, FakeReply, Gate},
    speech::FakeSpeech,
};

const OWNER: i64 = 7;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    Look,
    /// The owner writes.
    Say(String),
    /// The model's next reply: calls as `[name, arguments]`. If `held`, it waits for `release`.
    Reply {
        calls: Vec<(String, Value)>,
        held: bool,
    },
    Release,
}

#[tokio::main]
async fn main() -> io::Result<()> {
    let (replies, gate) = (Arc::new(Mutex::new(VecDeque::new())), Gate::default());
    let next = replies.clone();
    let model = FakeModel::start(move |_| {
        let reply = next.lock().pop_front();
        reply.unwrap_or_else(|| FakeReply::finish("The script is over."))
    });
    let telegram = FakeTelegram::start().await;
    let (car, speech) = (FakeCar::start().await, FakeSpeech::hearing("go back").await);
    let config = car.config()
        + &speech.config()
        + &format!("{}\n{}owners = [{OWNER}]\n", model.config(), telegram.config());
    for line in io::stdin().lines() {
        match serde_json::from_str(&line?)? {
            Command::Look => {}
            Command::Say(text) => drop(telegram.say(OWNER, text.as_str())),
            Command::Reply { calls, held } => {
                let reply =
                    calls.into_iter().fold(FakeReply::default(), |all, (name, args)| all.and(&name, args));
                let reply = if held { reply.held_by(&gate) } else { reply };
                replies.lock().push_back(reply);
            }
            Command::Release => gate.open(),
        }
        let sent = telegram.sent(OWNER);
        let shown = |sent: &Sent| {
            let text = if sent.is_photo() { "(photo)" } else { &sent.text };
            sent.buttons.iter().fold(text.to_owned(), |text, button| text + "\n" + &button.data)
        };
        let chat: Vec<_> = sent.iter().map(shown).collect();
        let requests: Vec<_> = model.requests().iter().map(|seen| seen.texts.join("\n")).collect();
        println!("{}", json!({"config": config, "chat": chat, "requests": requests, "car": car.orders()}));
    }
    Ok(())
}
