//! What Feishu's long connection brings.

use super::{
    Feishu, brand_url, content,
    frames::{CONTROL, Fragments, Frame},
    wrong_credentials,
};
use crate::{
    ChannelError, Inbox, Incoming,
    inbox::sent_at,
    wire::{HeartbeatSocket, JsonExt, SocketEvent, TokenIssuer, seconds, url_encode},
};
use jiff::Timestamp;
use prost::Message;
use reqwest::Method;
use serde_json::{Value, json};
use std::{convert::Infallible, sync::atomic::Ordering, time::Duration};

const USUAL_PING: Duration = Duration::from_secs(120);
const OTHER_BRAND: i64 = 1_000_040_351;
/// For the model, which would otherwise guess what "this" means.
const QUOTE_UNREAD: &str = "(a quoted message that could not be read)";

impl Feishu {
    /// Both brands issue tokens for either's apps; only discovery tells them apart.
    async fn discover(&self) -> Result<Value, ChannelError> {
        let login = json!({"AppID": self.app_id, "AppSecret": self.secret});
        for _ in 0..2 {
            let url = format!("{}/callback/ws/endpoint", brand_url(&self.api, self.is_lark()));
            let response = self.rest.post(&url, &login).await?;
            if response.json["code"] != OTHER_BRAND {
                return Ok(self.parse_response(response)?["data"].take());
            }
            self.lark.fetch_not(Ordering::Relaxed);
            self.forget_token().await;
        }
        Err(wrong_credentials())
    }

    pub(super) async fn receive(&self, inbox: &dyn Inbox) -> Result<Infallible, ChannelError> {
        self.rest.renew();
        // Discovery cannot tell a wrong secret from its own trouble; the token call can.
        self.token().await?;
        let found = self.discover().await?;
        let name = match self.me().await {
            Ok(me) => me["app_name"].text(),
            // An app is published only after it has connected, and until then has no bot.
            Err(ChannelError::Rejected(_)) => self.app_id.clone(),
            Err(error) => return Err(error),
        };
        let url = self.rest.required(&found["URL"])?;
        let service = url.split(['?', '&']).find_map(|pair| pair.strip_prefix("service_id=")?.parse().ok());
        let ping = || tapline_net::Frame::binary(Frame::ping(service.unwrap_or(0)));
        let every = |config: &Value| seconds(&config["PingInterval"].text()).filter(|every| !every.is_zero());
        let mut socket =
            HeartbeatSocket::open(&self.rest, &url, every(&found["ClientConfig"]).unwrap_or(USUAL_PING))
                .await?;
        socket.send_heartbeat(ping()).await?;
        inbox.connected(&name);
        let mut fragments = Fragments::default();
        loop {
            let frame = match socket.next().await? {
                SocketEvent::Binary(bytes) => Frame::decode(bytes).map_err(|_| self.rest.malformed())?,
                SocketEvent::HeartbeatDue => {
                    socket.send_heartbeat(ping()).await?;
                    continue;
                }
                SocketEvent::Json(_) | SocketEvent::Pong(_) => continue,
                SocketEvent::Closed(code) => return Err(socket.closed(code)),
            };
            let began = self.rest.clock.uptime();
            let Some(payload) = fragments.add(&frame) else { continue };
            let payload: Value = serde_json::from_slice(&payload).unwrap_or_default();
            if frame.method == CONTROL {
                every(&payload).inspect(|every| socket.set_heartbeat_interval(*every, 1.0));
                continue;
            }
            // Without an ack it comes again.
            if payload.is_null() {
                continue;
            }
            self.handle_frame(&payload, inbox).await?;
            let ack = frame.ack(&json!({"code": 200}), self.rest.clock.since(began).as_millis());
            socket.send(tapline_net::Frame::binary(ack)).await?;
        }
    }

    async fn handle_frame(&self, payload: &Value, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        // An event shows that the app has been published meanwhile.
        if !self.me.initialized()
            && let Some(me) = self.rest.best_effort("learn the bot's name", self.me()).await
        {
            inbox.connected(&me["app_name"].text());
        }
        let me = self.me.get().map_or(&Value::Null, |me| &me["open_id"]);
        let Some(mut incoming) = read(payload, me, self.rest.now()) else { return Ok(()) };
        if let Some(parent) = payload["event"]["message"]["parent_id"].non_empty()
            && inbox.owners().contains(&incoming.sender.id)
        {
            let quoted = self
                .rest
                .best_effort("read a quoted message", self.words_of(&parent, incoming.clone()))
                .await;
            incoming.quoted = quoted.filter(|words| !words.is_empty()).unwrap_or_else(|| QUOTE_UNREAD.into());
        }
        self.rest
            .deliver(inbox, vec![if self.is_lark() { incoming } else { incoming.likely_chinese() }], None)
            .await
    }

    /// An event names the quoted message, but does not hold it. Its files end in `scratch`.
    async fn words_of(&self, id: &str, mut scratch: Incoming) -> Result<String, ChannelError> {
        // A card would otherwise come as a hint to update the app.
        let path = format!("/im/v1/messages/{}?card_msg_content_type=user_card_content", url_encode(id));
        let found = self.parse_response(self.call(Method::GET, &path, None).await?)?;
        let message = &found["data"]["items"][0];
        let (kind, body) = (message["msg_type"].text(), message["body"]["content"].embedded_json());
        Ok(content::read(&kind, &body, message["mentions"].items(), &json!(""), &mut scratch))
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
    let mentions = message["mentions"].items();
    let group = (message["chat_type"] != "p2p").then(|| message["chat_id"].text());
    if group.is_some() && !mentions.iter().any(|mention| content::is_me(mention, me)) {
        return None;
    }
    let (id, sender) = (message["message_id"].text(), event["sender"]["sender_id"]["open_id"].text());
    let mut incoming = Incoming::new(id, sender, group, sent_at(message["create_time"].number(), now));
    let (kind, body) = (message["message_type"].as_str()?, message["content"].embedded_json());
    incoming.text = content::read(kind, &body, mentions, me, &mut incoming);
    Some(incoming)
}
