//! What Feishu's long connection brings.

use super::{
    Feishu, brand_url, content,
    frames::{CONTROL, Fragments, Frame},
    wrong_credentials,
};
use crate::{
    ChannelError, Inbox, Incoming,
    body::Body,
    inbox::sent_at,
    wire::{HeartbeatSocket, JsonExt, SocketEvent, TokenIssuer, seconds, url_encode},
};
use jiff::Timestamp;
use prost::Message;
use reqwest::Method;
use serde_json::{Value, json};
use std::{convert::Infallible, sync::atomic::Ordering, time::Duration};

const USUAL_PING: Duration = Duration::from_secs(120);
const MERGED_FORWARD: &str = "merge_forward";
const OTHER_BRAND: i64 = 1_000_040_351;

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
            let payload: Value = tapline_net::json::parse(&payload).unwrap_or_default();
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
        // The free plan counts every call, so a stranger causes none.
        if inbox.owners().contains(&incoming.sender.id) {
            let message = &payload["event"]["message"];
            let forward = (message["message_type"] == MERGED_FORWARD).then(|| incoming.id.clone());
            for id in message["parent_id"].non_empty().into_iter().chain(forward) {
                let fetched = self.rest.best_effort("read a quoted message", self.fetch_message(&id)).await;
                incoming.add_quoted(fetched.unwrap_or_default());
            }
        }
        let incoming = if self.is_lark() { incoming } else { incoming.likely_chinese() };
        self.rest.deliver(inbox, vec![incoming], None).await
    }

    /// An event names a quoted message or a bundle of forwarded ones, but does not hold it.
    async fn fetch_message(&self, id: &str) -> Result<Body, ChannelError> {
        // A card would otherwise come as a hint to update the app.
        let path = format!("/im/v1/messages/{}?card_msg_content_type=user_card_content", url_encode(id));
        let found = self.parse_response(self.call(Method::GET, &path, None).await?)?;
        let mut body = Body::default();
        for message in found["data"]["items"].items() {
            let kind = message["msg_type"].text();
            let content = message["body"]["content"].embedded_json();
            let mut item = content::read(id, &kind, &content, message["mentions"].items(), &json!(""));
            if message["upper_message_id"].is_string() {
                // Feishu lets no bot download what is inside a bundle.
                for file in std::mem::take(&mut item.attachments) {
                    item.append(Body::of(format!("({}, which could not be read)", file.name)));
                }
            }
            body.append(item);
        }
        Ok(body)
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
            let mut incoming = Incoming::new(id, event["operator"]["open_id"].text(), group, now);
            incoming.text = value["reply"].as_str()?.into();
            incoming.chat.thread = value["thread"].non_empty();
            Some(incoming)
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
    let id = message["message_id"].text();
    let sender = event["sender"]["sender_id"]["open_id"].text();
    let mut incoming =
        Incoming::new(id.clone(), sender, group, sent_at(message["create_time"].number(), now));
    if message["thread_id"].non_empty().is_some() {
        // One writes into a thread by replying to its first message.
        incoming.chat.thread = Some(message["root_id"].non_empty().unwrap_or_else(|| id.clone()));
    }
    let kind = message["message_type"].as_str()?;
    let body = content::read(&id, kind, &message["content"].embedded_json(), mentions, me);
    if content::is_shared(kind) {
        incoming.add_quoted(body);
    } else {
        incoming.set_own(body);
    }
    Some(incoming)
}
