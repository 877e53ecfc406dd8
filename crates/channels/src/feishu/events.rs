//! What Feishu's long connection brings.

use super::{
    Feishu,
    frames::{CONTROL, Fragments, Frame},
    wrong_credentials,
};
use crate::{
    AttachmentKind, ChannelError, Inbox, Incoming,
    inbox::sent_at,
    wire::{Heard, Link, Loose, TokenIssuer, escaped, seconds},
};
use jiff::Timestamp;
use prost::Message;
use serde_json::{Value, json};
use std::{convert::Infallible, time::Duration};

const USUAL_PING: Duration = Duration::from_secs(120);
const OTHER_BRAND: i64 = 1_000_040_351;

impl Feishu {
    pub(super) async fn receive(&self, inbox: &dyn Inbox) -> Result<Infallible, ChannelError> {
        self.rest.renew();
        // Discovery cannot tell a wrong secret from its own trouble; the token call can.
        self.token().await?;
        let me = match self.me().await {
            Ok(me) => me.clone(),
            // An app is published only after it has connected, and until then has no bot.
            Err(ChannelError::Rejected(_)) => json!({"app_name": self.app_id}),
            Err(error) => return Err(error),
        };
        let login = json!({"AppID": self.app_id, "AppSecret": self.secret});
        let answer = self.rest.post(&format!("{}/callback/ws/endpoint", self.api), &login).await?;
        if answer.json["code"] == OTHER_BRAND {
            return Err(wrong_credentials());
        }
        let found = self.judge(answer)?["data"].take();
        let url = found["URL"].text();
        let service = url.split(['?', '&']).find_map(|pair| pair.strip_prefix("service_id=")?.parse().ok());
        let ping = || tapline_net::Frame::binary(Frame::ping(service.unwrap_or(0)));
        let every = |config: &Value| seconds(&config["PingInterval"].text()).filter(|every| !every.is_zero());
        let mut link =
            Link::open(&self.rest, &url, every(&found["ClientConfig"]).unwrap_or(USUAL_PING)).await?;
        link.beat(ping()).await?;
        inbox.connected(&me["app_name"].text());
        let mut fragments = Fragments::default();
        loop {
            let frame = match link.next().await? {
                Heard::Binary(bytes) => Frame::decode(bytes).unwrap_or_default(),
                Heard::BeatDue => {
                    link.beat(ping()).await?;
                    continue;
                }
                Heard::Json(_) | Heard::Pong(_) => continue,
                Heard::Closed(code) => return Err(link.closed(code)),
            };
            let began = self.rest.clock.uptime();
            let Some(payload) = fragments.add(&frame) else { continue };
            let payload: Value = serde_json::from_slice(&payload).unwrap_or_default();
            if frame.method == CONTROL {
                every(&payload).inspect(|every| link.beat_every(*every, 1.0));
                continue;
            }
            if let Some(incoming) = read(&payload, &me["open_id"], self.rest.clock.now()) {
                if self.lark { incoming } else { incoming.likely_chinese() }.hand_to(inbox).await?;
            }
            let ack = frame.ack(&json!({"code": 200}), self.rest.clock.since(began).as_millis());
            link.send(tapline_net::Frame::binary(ack)).await?;
        }
    }
}

fn read(payload: &Value, me: &Value, now: Timestamp) -> Option<Incoming> {
    let event = &payload["event"];
    match payload["header"]["event_type"].as_str()? {
        "im.message.receive_v1" if event["sender"]["sender_type"] == "user" => message(event, me, now),
        "card.action.trigger" => {
            let value = &event["action"]["value"];
            let group = (value["group"] == true).then(|| event["context"]["open_chat_id"].text());
            let id = payload["header"]["event_id"].text();
            Some(Incoming {
                text: value["reply"].as_str()?.into(),
                ..Incoming::new(id, event["operator"]["open_id"].text(), group, now)
            })
        }
        _ => None,
    }
}

fn message(event: &Value, me: &Value, now: Timestamp) -> Option<Incoming> {
    let message = &event["message"];
    let mut mentions: Vec<_> = message["mentions"].items().iter().collect();
    let is_me = |mention: &Value| me.is_null() || mention["id"]["open_id"] == *me;
    let group = (message["chat_type"] != "p2p").then(|| message["chat_id"].text());
    if group.is_some() && !mentions.iter().any(|mention| is_me(mention)) {
        return None;
    }
    let (id, sender) = (message["message_id"].text(), event["sender"]["sender_id"]["open_id"].text());
    let mut incoming =
        Incoming::new(id.clone(), sender, group, sent_at(message["create_time"].number(), now));
    let source = |key: &Value, kind| {
        format!("/im/v1/messages/{}/resources/{}?type={kind}", escaped(&id), escaped(&key.text()))
    };
    let content = message["content"].inner();
    let mut text = content["text"].text();
    match message["message_type"].as_str()? {
        "image" => incoming.attach(AttachmentKind::Photo, "", source(&content["image_key"], "image")),
        "audio" => incoming.attach(
            AttachmentKind::Voice { transcript: None },
            "",
            source(&content["file_key"], "file"),
        ),
        "file" | "media" => incoming.attach(
            AttachmentKind::File,
            &content["file_name"].text(),
            source(&content["file_key"], "file"),
        ),
        "post" => {
            // It comes bare, or under the name of its language.
            let post =
                content.as_object()?.values().find(|inner| inner["content"].is_array()).unwrap_or(&content);
            text = post["title"].text();
            for paragraph in post["content"].items() {
                text.push('\n');
                for node in paragraph.items() {
                    text += &node["text"].text();
                    match node["tag"].as_str() {
                        Some("a") if node["href"] != node["text"] => {
                            text += &format!(" ({})", node["href"].text())
                        }
                        Some("at") => text += &node["user_id"].text(),
                        Some("img") => {
                            incoming.attach(AttachmentKind::Photo, "", source(&node["image_key"], "image"))
                        }
                        _ => {}
                    }
                }
            }
        }
        _ => {}
    }
    // Longer keys first, since @_user_1 begins @_user_10.
    mentions.sort_by_key(|mention| std::cmp::Reverse(mention["key"].text().len()));
    for mention in mentions.into_iter().filter(|mention| !mention["key"].text().is_empty()) {
        let shown = if is_me(mention) { String::new() } else { format!("@{}", mention["name"].text()) };
        text = text.replace(&mention["key"].text(), &shown);
    }
    Some(Incoming { text: text.trim().into(), ..incoming })
}
