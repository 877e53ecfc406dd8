//! Runs another client against one fake vendor: `vendor NAME COMMAND…`. The command gets the
//! vendor's settings as JSON in `VENDOR`, and must answer a message with "echo: " and its text,
//! then with a picture whose bytes are "picture". Where Tapline shows "typing", it must too.

use std::process::ExitCode;
use tapline_testkit::chat::{DingTalk, Discord, Fake, Feishu, Media, Qq, Telegram, Vendor, WeChat};

async fn check<V: Vendor>(command: &[String], with_picture: bool) {
    let fake = Fake::<V>::start().await;
    let mut client = tokio::process::Command::new(&command[0]);
    client.args(&command[1..]).env("VENDOR", V::config(fake.url()).to_string()).kill_on_drop(true);
    let _client = client.spawn().expect("the client should start");
    fake.wait_link(0).await;
    fake.say(7, "你好, phone");
    fake.wait_text(7, "echo: 你好, phone").await;
    if [Telegram::NAME, Discord::NAME, WeChat::NAME].contains(&V::NAME) {
        fake.wait_typing(7, 1).await;
    }
    if with_picture {
        fake.wait_for(7, "a picture", |sent| sent.media == Some(Media::Photo(b"picture".into()))).await;
    }
    fake.wait_taken().await;
    println!(
        "{}: connected, received and replied{}",
        V::NAME,
        if with_picture { ", also with a picture" } else { "" }
    );
}

#[tokio::main]
async fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments
        .split_first()
        .filter(|(_, command)| !command.is_empty())
        .map(|(name, command)| (name.as_str(), command))
    {
        Some((Telegram::NAME, command)) => check::<Telegram>(command, true).await,
        Some((Discord::NAME, command)) => check::<Discord>(command, true).await,
        Some((Feishu::NAME, command)) => check::<Feishu>(command, true).await,
        // Its SDK uploads only to the live host.
        Some((DingTalk::NAME, command)) => check::<DingTalk>(command, false).await,
        Some((Qq::NAME, command)) => check::<Qq>(command, true).await,
        Some((WeChat::NAME, command)) => check::<WeChat>(command, true).await,
        _ => {
            eprintln!("usage: vendor telegram|discord|feishu|dingtalk|qq|wechat COMMAND…");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
