//! A model and some vendors for the console's browser tests. It prints their addresses and keys as
//! one line of JSON. Each line on stdin is then a frame from the cloud server if it is JSON, a user
//! scanning WeChat's code if it is `scan`, and otherwise a message to the Telegram bot.

use serde_json::json;
use tapline_testkit::{
    chat::{Cloud, Fake, FakeTelegram, Telegram, Vendor, WeChat},
    model::{FakeModel, FakeReply, Seen},
};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};

const USER: i64 = 7;

fn decide(seen: &Seen) -> FakeReply {
    if seen.mentions("This is a connection test") {
        return FakeReply::finish("green");
    }
    // Earlier exchanges of the chat come before the order.
    let first = seen.texts.first().map_or("", String::as_str);
    let order = ["dark theme", "深色", "ask me", "Dim the screen", "markup", "my mail", "captcha"]
        .into_iter()
        .max_by_key(|word| first.rfind(word));
    let open = FakeReply::call("open_app", json!({"name": "Settings"}));
    match (order.unwrap_or_default(), seen.turn) {
        ("dark theme" | "深色", 0) => open.and("tap", json!({"text": "Display"})),
        ("dark theme" | "深色", 1) => FakeReply::call("tap", json!({"text": "Dark theme", "state": "on"})),
        ("dark theme", _) => {
            FakeReply::finish("**Dark theme** is on. You will find it under Settings › Display.")
        }
        ("深色", _) => FakeReply::finish("已开启**深色模式**，开关在“设置 › 显示”中。"),
        ("ask me", 0) => FakeReply::call("ask_user", json!({"question": "Which size would you like?"})),
        ("ask me", _) => {
            FakeReply::finish(if seen.newest.contains("large") { "Large it is." } else { "No answer." })
        }
        ("my mail", 0) => FakeReply::call("open_app", json!({"name": "Mail"}))
            .and("input_text", json!({"into": "Password", "text": "?"})),
        ("captcha", 0) => FakeReply::call("open_url", json!({"url": "https://captcha.example"}))
            .and("ask_user", json!({"question": "Please solve the puzzle.", "hand_over": true})),
        ("my mail" | "captcha", _) => FakeReply::finish(match () {
            () if seen.mentions("Tr0ub4dor") => "I saw the password.",
            () if seen.newest.contains("Northern Rail") => "Your ticket has come.",
            () if seen.newest.contains("Example page") => "The page is open.",
            () => "Still shut out.",
        }),
        ("Dim the screen", 0) => open.and("tap", json!({"text": "Display"})),
        ("Dim the screen", _) => FakeReply::hang(),
        _ => FakeReply::finish("<img src=x onerror=alert(1)> [link](javascript:alert(1))"),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let (model, telegram) = (FakeModel::start(decide), FakeTelegram::start().await);
    let (wechat, cloud) = (Fake::<WeChat>::start().await, Fake::<Cloud>::start().await);
    let about = json!({
        "model": {"base_url": model.url(), "api_key": FakeModel::KEY, "name": FakeModel::NAME},
        "telegram": Telegram::config(telegram.url()),
        "wechat": {"api_url": wechat.url()},
        "cloud": Cloud::config(cloud.url()),
    });
    println!("{about}");
    let mut lines = BufReader::new(stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        match line.as_str() {
            "scan" => wechat.scan(USER),
            frame if frame.starts_with('{') => cloud.send_frame(frame),
            _ => drop(telegram.say(USER, line)),
        }
    }
    Ok(())
}
