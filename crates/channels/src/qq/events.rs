//! What QQ's gateway brings.

use super::{MINUTE, Qq, send::EVENT};
use crate::{
    AttachmentKind, ChannelError, Inbox, Incoming,
    wire::{
        JsonExt, TokenIssuer,
        session::{SESSION_REFUSED, SessionProtocol},
        url_encode,
    },
};
use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::Method;
use serde_json::{Value, json};
use tapline_base::words;

/// Direct and group messages, and buttons.
const INTENTS: u32 = 1 << 25 | 1 << 26;
const BUTTON_PRESS: i64 = 11;
const QUOTE: i64 = 103;

#[async_trait]
impl SessionProtocol for Qq {
    async fn address(&self) -> Result<String, ChannelError> {
        self.rest.required(&self.call(Method::GET, "/gateway", None).await?["url"])
    }

    async fn identity(&self) -> Result<Value, ChannelError> {
        Ok(json!({"token": format!("QQBot {}", self.token().await?), "intents": INTENTS, "shard": [0, 1]}))
    }

    async fn event(&self, frame: Value, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let (data, now) = (&frame["d"], self.rest.now());
        match frame["t"].as_str() {
            // The last comes from a group that passes on every message.
            Some(kind @ ("C2C_MESSAGE_CREATE" | "GROUP_AT_MESSAGE_CREATE" | "GROUP_MESSAGE_CREATE"))
                if kind != "GROUP_MESSAGE_CREATE" || own_mentions(data).next().is_some() =>
            {
                self.rest.deliver(inbox, vec![message(data, now).likely_chinese()], None).await
            }
            Some("INTERACTION_CREATE") if data["type"] == BUTTON_PRESS => {
                let mut press = begin(data, &data["user_openid"], &data["group_member_openid"], now);
                press.text = data["data"]["resolved"]["button_data"].text();
                press.anchor = format!("{EVENT}{}", frame["id"].text());
                self.rest.deliver(inbox, vec![press], None).await?;
                let path = format!("/interactions/{}", url_encode(&data["id"].text()));
                self.rest
                    .best_effort(
                        "acknowledge a button",
                        self.request_raw(Method::PUT, &path, Some(&json!({"code": 0}))),
                    )
                    .await;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    async fn closed(&self, code: u16) -> Option<ChannelError> {
        match code {
            SESSION_REFUSED | 4004 => self.forget_token().await,
            4006 | 4007 | 4900..=4913 => self.resume.forget(),
            4008 => return Some(self.rest.slow_down(MINUTE)),
            4010..=4014 | 4914 | 4915 => {
                return Some(ChannelError::Credentials(words!(
                    "QQ does not let this bot connect (code {code}): it is delisted, banned or lacks a permission. See its page at q.qq.com.",
                    "QQ 不允许这个机器人连接（代码 {code}）：它已下架、被封禁或缺少权限。请到 q.qq.com 查看。"
                )));
            }
            _ => {}
        }
        None
    }
}

fn begin(data: &Value, user: &Value, member: &Value, now: Timestamp) -> Incoming {
    let group = data["group_openid"].as_str().filter(|group| !group.is_empty()).map(str::to_owned);
    let sender = if group.is_some() { member } else { user }.text();
    Incoming::new(data["id"].text(), sender, group, data["timestamp"].text().parse().unwrap_or(now))
}

fn own_mentions(data: &Value) -> impl Iterator<Item = String> {
    let own = data["mentions"].items().iter().filter(|mention| mention["is_you"] == true);
    own.map(|mention| format!("<@{}>", mention["id"].text()))
}

fn message(data: &Value, now: Timestamp) -> Incoming {
    let mut incoming = begin(data, &data["author"]["user_openid"], &data["author"]["member_openid"], now);
    incoming.anchor = incoming.id.clone();
    incoming.id.extend(
        data["message_scene"]["ext"]
            .items()
            .iter()
            .filter_map(|pair| pair.as_str()?.strip_prefix("msg_idx=")),
    );
    incoming.sender.name = data["author"]["username"].text();
    incoming.text = without_stickers(
        &own_mentions(data).fold(data["content"].text(), |text, own| text.replace(&own, "")),
    );
    if data["message_type"] == QUOTE {
        incoming.quoted = data["msg_elements"][0]["content"].text();
    }
    for file in data["attachments"].items() {
        let (kind, name, url) = match file["content_type"].text() {
            // The note itself is SILK, which no speech service reads.
            kind if kind == "voice" => (
                AttachmentKind::voice(file["asr_refer_text"].text()),
                "voice.wav".into(),
                file.get("voice_wav_url").unwrap_or(&file["url"]),
            ),
            kind if kind.starts_with("image/") => {
                (AttachmentKind::Photo, file["filename"].text(), &file["url"])
            }
            _ => (AttachmentKind::File, file["filename"].text(), &file["url"]),
        };
        let url = url.text();
        incoming.attach(kind, &name, if url.starts_with("//") { format!("https:{url}") } else { url });
    }
    incoming
}

fn without_stickers(content: &str) -> String {
    let mut pieces = content.split("<faceType=");
    let first = pieces.next().into_iter();
    first
        .chain(pieces.map(|piece| piece.split_once('>').map_or(piece, |(_, after)| after)))
        .collect::<String>()
        .trim()
        .into()
}
