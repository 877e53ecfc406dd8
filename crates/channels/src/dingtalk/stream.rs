//! What DingTalk's stream brings.

use super::{DingTalk, content, quota_spent};
use crate::{
    ChannelError, Inbox, Incoming,
    inbox::sent_at,
    wire::{HeartbeatSocket, JsonExt, PollPacer, SocketEvent, TokenIssuer, url_encode},
};
use jiff::Timestamp;
use serde_json::{Value, json};
use std::{convert::Infallible, time::Duration};
use tapline_base::words;

const MESSAGES: &str = "/v1.0/im/bot/messages/get";
const PING: Duration = Duration::from_secs(60);
const WEBHOOK_MARGIN_MS: i64 = 10_000;
const QUOTA_SPENT: i64 = 20001;
const QUOTA_RETRY: Duration = Duration::from_secs(600);

impl DingTalk {
    /// A ticket works once, so every connection asks for its own.
    async fn connect(&self) -> Result<HeartbeatSocket<'_>, ChannelError> {
        let request = json!({
            "clientId": self.client_id,
            "clientSecret": self.secret,
            "subscriptions": [{"type": "CALLBACK", "topic": MESSAGES}],
        });
        let found = self.parse_response(
            self.rest.post(&format!("{}/v1.0/gateway/connections/open", self.api), &request).await?,
        )?;
        let url = format!(
            "{}?ticket={}",
            self.rest.required(&found["endpoint"])?,
            url_encode(&found["ticket"].text())
        );
        HeartbeatSocket::open(&self.rest, &url, PING).await
    }

    pub(super) async fn receive(&self, inbox: &dyn Inbox) -> Result<Infallible, ChannelError> {
        self.rest.renew();
        self.token().await?;
        let mut socket = self.connect().await?;
        let mut opened = self.rest.clock.uptime();
        inbox.connected(&self.account);
        let mut explained = false;
        let mut pacer = PollPacer::default();
        loop {
            let frame = match socket.next().await? {
                SocketEvent::Json(frame) => frame,
                SocketEvent::HeartbeatDue => {
                    socket.ping().await?;
                    continue;
                }
                SocketEvent::Binary(_) | SocketEvent::Pong(_) => continue,
                SocketEvent::Closed(code) => return Err(socket.closed(code)),
            };
            let data = frame["data"].embedded_json();
            match frame["headers"]["topic"].as_str() {
                Some("ping") => socket.send_json(&ack(&frame, &data)).await?,
                // Routine, and nothing arrives until we have moved; so move at once.
                Some("disconnect") => {
                    pacer.ended(&self.rest, opened, false).await?;
                    (socket, opened) = (self.connect().await?, self.rest.clock.uptime());
                }
                Some(MESSAGES) if data["errorCode"].number() == QUOTA_SPENT => {
                    return Err(ChannelError::Transient { why: quota_spent(), after: Some(QUOTA_RETRY) });
                }
                // Without an ack it may come again.
                Some(MESSAGES) if data["msgId"].non_empty().is_none() => {}
                Some(MESSAGES) => {
                    let incoming = read(&data, self.rest.now());
                    if !incoming.sender.id.is_empty() {
                        self.rest.deliver(inbox, vec![incoming.likely_chinese()], None).await?;
                    } else if !std::mem::replace(&mut explained, true) {
                        self.explain_missing_id(&incoming.anchor).await;
                    }
                    socket.send_json(&ack(&frame, &json!({"response": null}))).await?;
                }
                _ => {}
            }
        }
    }

    async fn explain_missing_id(&self, anchor: &str) {
        let why = words!(
            "DingTalk does not say who you are. Publish the app, and write from inside its organisation.",
            "钉钉没有提供你的身份。请先发布应用，并使用本企业的账号发消息。"
        );
        tracing::warn!("{why}");
        let text = format!("{}\n\n{}", why.zh, why.en);
        self.rest
            .best_effort(
                "say so in the chat",
                self.by_webhook(anchor, &json!({"title": "Tapline", "text": text})),
            )
            .await;
    }
}

fn ack(frame: &Value, data: &Value) -> Value {
    let headers = json!({"messageId": frame["headers"]["messageId"], "contentType": "application/json"});
    json!({"code": 200, "message": "OK", "headers": headers, "data": data.to_string()})
}

fn read(data: &Value, now: Timestamp) -> Incoming {
    // Staff ids are unique only within an organisation.
    let outsider = data["chatbotCorpId"].is_string() && data["senderCorpId"] != data["chatbotCorpId"];
    let sender = if outsider { String::new() } else { data["senderStaffId"].text() };
    let group = (data["conversationType"].text() != "1").then(|| data["conversationId"].text());
    let mut incoming =
        Incoming::new(data["msgId"].text(), sender, group, sent_at(data["createAt"].number(), now));
    incoming.sender.name = data["senderNick"].text();
    let end = data["sessionWebhookExpiredTime"].number().saturating_sub(WEBHOOK_MARGIN_MS);
    incoming.anchor = format!("{end} {}", data["sessionWebhook"].text());
    content::read(data, &mut incoming);
    incoming
}
