//! What Discord's gateway brings.

use super::{Discord, wrong_token};
use crate::{
    AttachmentKind, ChannelError, Inbox, Incoming,
    inbox::sent_at,
    wire::{CALL_LIMIT, Loose, escaped, lock, session::Gateway},
};
use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use serenity::{
    builder::{CreateInteractionResponse, CreateInteractionResponseMessage},
    model::{
        application::ComponentInteraction,
        channel::{Message, MessageFlags, MessageType},
        gateway::GatewayIntents,
    },
};
use std::time::Duration;
use tapline_base::{Lang, words};

/// Discord resets the token of a bot that starts more than 1,000 sessions a day.
const SPARE_SESSIONS: u64 = 20;
/// Kept: the direct channels that the bot last wrote in, which are read again after a gap.
const DIRECT_CHANNELS: &str = "direct-channels";
const MOST_DIRECT_CHANNELS: usize = 8;

#[async_trait]
impl Gateway for Discord {
    const QUERY: Option<&'static str> = Some("v=10&encoding=json");

    async fn address(&self) -> Result<String, ChannelError> {
        let gateway = self.call(CALL_LIMIT, self.request(Method::GET, "/gateway/bot")).await?;
        let starts = &gateway["session_start_limit"];
        if starts["remaining"].as_u64().is_some_and(|remaining| remaining <= SPARE_SESSIONS) {
            return Err(self.rest.slow_down(starts["reset_after"].as_u64().map(Duration::from_millis)));
        }
        Ok(gateway["url"].text())
    }

    async fn identity(&self) -> Result<Value, ChannelError> {
        let mut intents = GatewayIntents::DIRECT_MESSAGES;
        intents.set(GatewayIntents::GUILD_MESSAGES, self.in_servers);
        let properties = json!({"os": std::env::consts::OS, "browser": "tapline", "device": "tapline"});
        Ok(json!({"token": self.token, "intents": intents.bits(), "properties": properties}))
    }

    fn signed_in(&self, user: &Value) {
        lock(&self.known).me = user["id"].text().parse().unwrap_or(0);
    }

    async fn event(&self, frame: Value, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let data = &frame["d"];
        match frame["t"].as_str() {
            Some("READY") => self.catch_up(inbox).await,
            Some("MESSAGE_CREATE") => self.messages_came(std::slice::from_ref(data), inbox).await,
            Some("INTERACTION_CREATE") => self.pressed(data, inbox).await,
            _ => Ok(()),
        }
    }

    async fn closed(&self, code: u16) -> Option<ChannelError> {
        if matches!(code, 4003 | 4007 | 4009) {
            self.resume.forget();
        }
        match code {
            4004 => Some(wrong_token()),
            4010..=4014 => Some(ChannelError::Credentials(words!(
                "Discord does not let this bot connect (code {code}). Check its intents on the application's Bot page.",
                "Discord 不允许这个机器人连接（代码 {code}）。请在应用的 Bot 页面检查 Intents 设置。"
            ))),
            _ => None,
        }
    }
}

impl Discord {
    /// A new session has no backlog, so what was said meanwhile is read from history.
    async fn catch_up(&self, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let (Some(after), Some(channels)) = (inbox.cursor(), inbox.kept(DIRECT_CHANNELS)) else {
            return Ok(());
        };
        let mut missed = Vec::new();
        for channel in channels.split(' ') {
            let history =
                self.request(Method::GET, &format!("/channels/{channel}/messages?after={after}&limit=100"));
            match self.call(CALL_LIMIT, history).await {
                Ok(history) => missed.extend_from_slice(history.items()),
                Err(ChannelError::Rejected(why)) => tracing::debug!("no history: {why}"),
                Err(error) => return Err(error),
            }
        }
        missed.sort_by_key(|message| message["id"].number());
        self.messages_came(&missed, inbox).await
    }

    async fn messages_came(&self, messages: &[Value], inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let me = lock(&self.known).me;
        let (mut batch, mut newest) = (Vec::new(), None);
        for data in messages {
            match Message::deserialize(data) {
                Ok(own) if own.author.id == me && own.guild_id.is_none() => {
                    remember(own.channel_id.to_string(), inbox).await?
                }
                Ok(message) => {
                    if let Some(incoming) = read(&message, me, self.rest.clock.now()) {
                        newest = Some(incoming.id.clone());
                        batch.push(incoming);
                    }
                }
                Err(_) => tracing::warn!("a Discord message has a shape that cannot be read"),
            }
        }
        if batch.is_empty() {
            Ok(())
        } else {
            inbox.deliver(batch, newest).await.map_err(ChannelError::passing)
        }
    }

    async fn pressed(&self, data: &Value, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let Ok(press) = ComponentInteraction::deserialize(data) else { return Ok(()) };
        let group = press.guild_id.map(|_| press.channel_id.to_string());
        // In a server anyone may have pressed, so the buttons stay.
        let answer = match group {
            Some(_) => CreateInteractionResponse::Acknowledge,
            None => CreateInteractionResponse::UpdateMessage(
                CreateInteractionResponseMessage::new().components(vec![]),
            ),
        };
        let when = time_of(press.id.get(), self.rest.clock.now());
        let mut incoming = Incoming::new(press.id.to_string(), press.user.id.to_string(), group, when);
        incoming.text = press.data.custom_id;
        incoming.sender.lang = Some(Lang::of_locale(&press.locale));
        incoming.hand_to(inbox).await?;
        let path = format!("/interactions/{}/{}/callback", press.id, escaped(&press.token));
        if let Err(error) = self.call(CALL_LIMIT, self.request(Method::POST, &path).json(&answer)).await {
            tracing::debug!("a pressed button was not settled: {error}");
        }
        Ok(())
    }
}

async fn remember(channel: String, inbox: &dyn Inbox) -> Result<(), ChannelError> {
    let kept = inbox.kept(DIRECT_CHANNELS).unwrap_or_default();
    if kept.starts_with(&channel) {
        return Ok(());
    }
    let others = kept.split_whitespace().filter(|other| *other != channel);
    let channels: Vec<_> = [channel.as_str()].into_iter().chain(others).take(MOST_DIRECT_CHANNELS).collect();
    inbox.keep(DIRECT_CHANNELS, Some(channels.join(" "))).await.map_err(ChannelError::passing)
}

fn time_of(id: u64, now: Timestamp) -> Timestamp {
    const EPOCH: i64 = 1_420_070_400_000;
    sent_at(if id >> 22 == 0 { 0 } else { (id >> 22) as i64 + EPOCH }, now)
}

fn read(message: &Message, me: u64, now: Timestamp) -> Option<Incoming> {
    let group = message.guild_id.map(|_| message.channel_id.to_string());
    let for_me = group.is_none() || message.mentions.iter().any(|user| user.id == me);
    if message.author.bot
        || !for_me
        || !matches!(message.kind, MessageType::Regular | MessageType::InlineReply)
    {
        return None;
    }
    let when = sent_at(message.timestamp.unix_timestamp() * 1000, now);
    let mut incoming = Incoming::new(message.id.to_string(), message.author.id.to_string(), group, when);
    incoming.sender.name = message.author.global_name.as_ref().unwrap_or(&message.author.name).clone();
    incoming.text =
        message.content.replace(&format!("<@{me}>"), "").replace(&format!("<@!{me}>"), "").trim().into();
    let forwarded = message.message_snapshots.iter().map(|snapshot| snapshot.content.as_str());
    incoming.quoted =
        message.referenced_message.iter().map(|quoted| quoted.content.as_str()).chain(forwarded).collect();
    let voice = message.flags.is_some_and(|flags| flags.contains(MessageFlags::IS_VOICE_MESSAGE));
    for file in &message.attachments {
        let kind = match file.content_type.as_deref() {
            _ if voice => AttachmentKind::Voice { transcript: None },
            Some("image/jpeg" | "image/png" | "image/webp") => AttachmentKind::Photo,
            _ => AttachmentKind::File,
        };
        incoming.attach(kind, &file.filename, file.url.clone());
    }
    Some(incoming)
}
