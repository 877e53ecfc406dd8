//! What vendors send to a channel that is set up.

use crate::{
    Parser,
    server::{self, Socket, Waiting},
    taken, text,
};
use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{SinkExt, StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{collections::HashMap, sync::Arc, time::Duration};
use tapline_base::{Clock, Words};
use tapline_channels::{Attachment, AttachmentKind, Channel, ChannelSettings, Inbox, Incoming};
use tokio_tungstenite::tungstenite::Message;

/// Longer than the wait between two polls, and shorter than any time limit.
const PAUSE: Duration = Duration::from_secs(5);

pub fn channel(vendor: &str, address: &str, clock: Clock) -> Arc<dyn Channel> {
    let url = format!("http://{address}");
    let mut section = match vendor {
        "cloud" => json!({"url": format!("ws://{address}"), "accept_tasks": true}),
        "feishu" | "qq" => json!({"api_url": url, "app_id": "1", "app_secret": "secret"}),
        "dingtalk" => json!({"api_url": url, "client_id": "1", "client_secret": "secret"}),
        _ => json!({"api_url": url, "token": "1:secret"}),
    };
    section["proxy"] = url.into();
    let settings: ChannelSettings = serde_json::from_value(json!({vendor: section})).expect("settings");
    settings.enabled(&Default::default())[0].build(clock).expect("a channel")
}

/// An input is the answer to its poll, or frames parted by a line `---`.
pub fn vendor(name: &str) -> Parser {
    let (runtime, address, mut clients) = server::start(signing_in);
    let clock = server::hasty_clock(PAUSE);
    let channel = channel(name, &address, clock.clone());
    let (memory, is_feishu) = (Arc::new(Memory::default()), name == "feishu");
    let inbox = memory.clone();
    runtime.spawn(async move {
        while channel.listen(inbox.clone()).await.is_err() {
            // Discord and QQ let new sessions begin only so often.
            for _ in 0..20 {
                clock.sleep(PAUSE).await;
            }
        }
    });
    let mut waiting = runtime.block_on(clients.recv());
    Box::new(move |input| {
        runtime.block_on(async {
            waiting = match waiting.take().expect("a client") {
                Waiting::Request(answer) => {
                    answer.send((200, Bytes::copy_from_slice(input))).ok();
                    clients.recv().await
                }
                Waiting::Socket(mut socket) => match send(&mut socket, input, is_feishu).await {
                    true => Some(Waiting::Socket(socket)),
                    false => clients.recv().await,
                },
            };
        });
        std::mem::take(&mut *memory.delivered.lock())
    })
}

/// An input is a message's item on one line, and then the encrypted file.
pub fn wechat_media() -> Parser {
    const LIMIT: usize = 1024;
    let (runtime, address, mut clients) = server::start(|_, _| None);
    let channel = channel("wechat", &address, server::hasty_clock(PAUSE));
    Box::new(move |input| {
        let mut parts = input.splitn(2, |byte| *byte == b'\n');
        let source = text(parts.next().unwrap_or_default()).into();
        let file = Bytes::copy_from_slice(parts.next().unwrap_or_default());
        let attachment =
            Attachment { kind: AttachmentKind::File, name: String::new(), source, quoted: false };
        let fetching = channel.fetch(&attachment, LIMIT);
        let plain = runtime.block_on(server::answering(&mut clients, || (200, file.clone()), fetching));
        taken(plain.map_err(Words::from)).inspect(|plain| assert!(plain.len() <= LIMIT)).is_some()
    })
}

/// One answer that every vendor's client takes for success.
fn signing_in(request: &str, address: &str) -> Option<String> {
    let socket = format!("ws://{address}/");
    let bot = json!({
        "id": 1, "is_bot": true, "first_name": "Bot", "username": "bot", "open_id": "bot", "can_join_groups": true,
        "can_read_all_group_messages": false, "supports_inline_queries": false, "has_main_web_app": false,
    });
    let success = json!({
        "ok": true, "id": "8", "access_token": "a", "accessToken": "a", "tenant_access_token": "a", "ticket": "a",
        "code": 0, "result": bot, "bot": bot, "url": socket, "endpoint": socket, "data": {"URL": socket},
    });
    match request.to_lowercase() {
        poll if poll.contains("/getupdates") => None,
        history if history.contains("/messages?after=") => Some("[]".into()),
        _ => Some(success.to_string()),
    }
}

/// Whether the link is still up. A ping is answered only once all before it has been dealt with.
async fn send(socket: &mut Socket, mut input: &[u8], is_feishu: bool) -> bool {
    const GAP: &[u8] = b"\n---\n";
    let frames = std::iter::from_fn(|| {
        let end = input.windows(GAP.len()).position(|bytes| bytes == GAP);
        let frame = input.get(..end.unwrap_or(input.len())).filter(|_| !input.is_empty())?;
        input = end.map_or(&[], |end| &input[end + GAP.len()..]);
        Some(match frame {
            [b'{', ..] if is_feishu => Message::binary(in_protobuf(frame)),
            _ if is_feishu => Message::binary(frame.to_vec()),
            _ => Message::text(text(frame).into_owned()),
        })
    });
    let (mut out, answers) = socket.split();
    let mut frames = stream::iter(frames.chain([Message::Ping(Bytes::new())]).map(Ok));
    let answers = answers.take_while(|answer| std::future::ready(answer.is_ok()));
    let answered = answers.any(async |answer| matches!(answer, Ok(Message::Pong(_))));
    tokio::join!(out.send_all(&mut frames), answered).1
}

/// As the payload of a data frame of Feishu's.
fn in_protobuf(payload: &[u8]) -> Vec<u8> {
    let length = [0, 7, 14, 21].map(|shift| (payload.len() >> shift) as u8 & 0x7f | 0x80);
    [b"\x08\0\x10\0\x18\0\x20\x01\x42", &length[..], &[0], payload].concat()
}

#[derive(Default)]
struct Memory {
    delivered: Mutex<bool>,
    kept: Mutex<HashMap<String, Option<String>>>,
}

#[async_trait]
impl Inbox for Memory {
    async fn deliver(&self, batch: Vec<Incoming>, _: Option<String>) -> Result<(), Words> {
        for message in batch {
            let stored: Value = json!(message);
            assert_eq!(serde_json::from_value(stored).ok(), Some(message), "it would not survive a restart");
            *self.delivered.lock() = true;
        }
        Ok(())
    }

    fn cursor(&self) -> Option<String> {
        None
    }

    async fn keep(&self, key: &str, value: Option<String>) -> Result<(), Words> {
        self.kept.lock().insert(key.into(), value);
        Ok(())
    }

    fn kept(&self, key: &str) -> Option<String> {
        self.kept.lock().get(key)?.clone()
    }

    fn owners(&self) -> Vec<String> {
        vec!["ann".into()]
    }

    fn connected(&self, _: &str) {}
}
