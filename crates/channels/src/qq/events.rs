//! What QQ's gateway brings.

use super::{MINUTE, Qq, send::EVENT};
use crate::{
    AttachmentKind, ChannelError, Inbox, Incoming,
    body::Body,
    wire::{
        JsonExt, TokenIssuer,
        session::{SESSION_REFUSED, SessionProtocol},
        url_encode,
    },
};
use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use reqwest::Method;
use serde_json::{Value, json};
use std::time::Duration;
use tapline_base::words;

/// Direct and group messages, and buttons.
const INTENTS: u32 = 1 << 25 | 1 << 26;
const BUTTON_PRESS: i64 = 11;
/// A card, and a forwarded chat history. Their `content` is QQ's summary, not the sender's words.
const PASSED_ON: [i64; 2] = [3, 102];
const CARD_FIELDS: [&str; 7] = ["title", "nickname", "desc", "address", "source", "tag", "jump_url"];
/// `/gateway` allows about two calls in a window, so its answer is kept this long.
const KEEP_GATEWAY: Duration = Duration::from_mins(10);

#[async_trait]
impl SessionProtocol for Qq {
    async fn address(&self) -> Result<String, ChannelError> {
        let kept = self.gateway.lock().clone();
        if let Some((url, _)) = kept.filter(|(_, since)| self.rest.clock.since(*since) < KEEP_GATEWAY) {
            return Ok(url);
        }
        let url = self.rest.required(&self.call(Method::GET, "/gateway", None).await?["url"])?;
        *self.gateway.lock() = Some((url.clone(), self.rest.clock.uptime()));
        Ok(url)
    }

    async fn probe(&self) -> Result<(), ChannelError> {
        self.rest.required(&self.call(Method::GET, "/users/@me", None).await?["id"]).map(drop)
    }

    async fn identity(&self) -> Result<Value, ChannelError> {
        Ok(json!({"token": format!("QQBot {}", self.token().await?), "intents": INTENTS, "shard": [0, 1]}))
    }

    async fn event(&self, frame: Value, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let data = &frame["d"];
        let now = self.rest.now();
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
    let mut own = body(data);
    own.text = own_mentions(data).fold(own.text, |text, mention| text.replace(&mention, ""));
    if PASSED_ON.contains(&data["message_type"].number()) {
        incoming.add_quoted(own);
    } else {
        incoming.set_own(own);
    }
    for element in data["msg_elements"].items() {
        incoming.add_quoted(nested(element));
    }
    incoming
}

/// A quoted or forwarded message, with those that it holds in turn.
fn nested(element: &Value) -> Body {
    let mut all = body(element).by(&element["author"]["username"].text());
    element["msg_elements"].items().iter().for_each(|inner| all.append(nested(inner)));
    all
}

fn body(message: &Value) -> Body {
    let mut body = Body::of(with_sticker_names(&message["content"].text()));
    let card = &message["ark_data"];
    if card.is_object() {
        body.append(Body::card(&card["ark_type"].text(), &card["fields"], &CARD_FIELDS));
    }
    for file in message["attachments"].items() {
        let name = file["filename"].text();
        match file["content_type"].text().as_str() {
            "voice" => {
                // The note itself is SILK, which no speech service reads.
                let wav = file.get("voice_wav_url").unwrap_or(&file["url"]);
                body.attach(AttachmentKind::voice(file["asr_refer_text"].text()), "voice.wav", absolute(wav));
            }
            kind if kind.starts_with("image/") => {
                body.attach(AttachmentKind::Photo, &name, absolute(&file["url"]))
            }
            _ => body.attach(AttachmentKind::File, &name, absolute(&file["url"])),
        }
    }
    body
}

fn absolute(url: &Value) -> String {
    let url = url.text();
    if url.starts_with("//") { format!("https:{url}") } else { url }
}

/// Writes each sticker's tag as its name in brackets, or leaves it out if it has none.
fn with_sticker_names(content: &str) -> String {
    let mut pieces = content.split("<faceType=");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (tag, after) = piece.split_once('>').unwrap_or(("", piece));
        text.extend(sticker_name(tag).map(|name| format!("[{name}]")));
        text += after;
    }
    text
}

fn sticker_name(tag: &str) -> Option<String> {
    let (_, encoded) = tag.split_once("ext=")?;
    let details = BASE64_STANDARD.decode(encoded.trim_matches('"')).ok()?;
    serde_json::from_slice::<Value>(&details).ok()?["text"].non_empty()
}
