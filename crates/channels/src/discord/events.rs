//! What Discord's gateway brings.

use super::{Discord, wrong_token};
use crate::{
    AttachmentKind, ChannelError, Chat, Inbox, Incoming,
    body::Body,
    inbox::sent_at,
    markup::parse_button_data,
    wire::{CALL_LIMIT, JsonExt, session::SessionProtocol, url_encode},
};
use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::Method;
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
const LONGEST_RESET_MS: u64 = 86_400_000;
/// Ids count milliseconds from here.
const EPOCH: i64 = 1_420_070_400_000;
const THREAD_TYPES: [i64; 3] = [10, 11, 12];
const PAGE: usize = 100;
const MAX_PAGES: usize = 20;
/// How far back history is read when no message has come yet; older orders would not be run.
const FIRST_LOOK_MS: i64 = 10 * 60_000;

#[async_trait]
impl SessionProtocol for Discord {
    const QUERY: Option<&'static str> = Some("v=10&encoding=json");

    async fn address(&self) -> Result<String, ChannelError> {
        let gateway = self.call(CALL_LIMIT, self.request(Method::GET, "/gateway/bot")).await?;
        let starts = &gateway["session_start_limit"];
        if starts["remaining"].as_u64().is_some_and(|remaining| remaining <= SPARE_SESSIONS) {
            let wait =
                starts["reset_after"].as_u64().map(|ms| Duration::from_millis(ms.min(LONGEST_RESET_MS)));
            return Err(self.rest.slow_down(wait));
        }
        self.rest.required(&gateway["url"])
    }

    async fn identity(&self) -> Result<Value, ChannelError> {
        let mut intents = GatewayIntents::DIRECT_MESSAGES;
        intents.set(GatewayIntents::GUILD_MESSAGES, !self.groups.is_empty());
        let properties = json!({"os": std::env::consts::OS, "browser": "tapline", "device": "tapline"});
        Ok(json!({"token": self.token, "intents": intents.bits(), "properties": properties}))
    }

    fn signed_in(&self, user: &Value) {
        self.cache.lock().me = user["id"].text().parse().unwrap_or(0);
    }

    async fn event(&self, frame: Value, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let data = &frame["d"];
        match frame["t"].as_str() {
            Some("READY") => self.catch_up(inbox).await,
            Some("MESSAGE_CREATE") => match self.parse_message(data) {
                Some(mut message) => {
                    self.resolve_thread(&mut message, inbox).await?;
                    let cursor = Some(message.id.clone());
                    self.rest.deliver(inbox, vec![message], cursor).await
                }
                None => Ok(()),
            },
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
    /// A new session has no backlog, so what the owners said meanwhile is read from history.
    async fn catch_up(&self, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let lately = || (self.rest.now().as_millisecond() - FIRST_LOOK_MS - EPOCH).max(0) << 22;
        let after = inbox.cursor().and_then(|cursor| cursor.parse().ok()).unwrap_or_else(lately);
        let mut missed = Vec::new();
        for id in inbox.owners() {
            match self.history(&Chat::direct(id), after).await {
                Ok(said) => missed.extend(said),
                Err(ChannelError::Rejected(why)) => tracing::debug!("no history: {why}"),
                Err(error) => return Err(error),
            }
        }
        missed.sort_by_key(|message| message.id.parse::<u64>().ok());
        let Some(newest) = missed.last().map(|message| message.id.clone()) else { return Ok(()) };
        self.rest.deliver(inbox, missed, Some(newest)).await
    }

    /// Our own messages fill its pages too.
    async fn history(&self, chat: &Chat, mut after: i64) -> Result<Vec<Incoming>, ChannelError> {
        let channel = self.channel(chat).await?;
        let mut said = Vec::new();
        for _ in 0..MAX_PAGES {
            let request =
                self.request(Method::GET, &format!("{channel}/messages?after={after}&limit={PAGE}"));
            let page = self.call(CALL_LIMIT, request).await?;
            let page = page.as_array().ok_or_else(|| self.rest.malformed())?;
            said.extend(page.iter().filter_map(|message| self.parse_message(message)));
            after = page.iter().map(|message| message["id"].number()).fold(after, i64::max);
            if page.len() < PAGE {
                break;
            }
        }
        Ok(said)
    }

    /// A message in a thread names only the thread, while `groups` lists the channel that holds it.
    async fn resolve_thread(&self, message: &mut Incoming, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let chat = &mut message.chat;
        if !chat.group || self.groups.contains(&chat.id) || !inbox.owners().contains(&message.sender.id) {
            return Ok(());
        }
        let request = self.request(Method::GET, &format!("/channels/{}", url_encode(&chat.id)));
        match self.call(CALL_LIMIT, request).await {
            Ok(channel) if THREAD_TYPES.contains(&channel["type"].number()) => {
                chat.thread = Some(std::mem::replace(&mut chat.id, channel["parent_id"].text()));
            }
            Ok(_) | Err(ChannelError::Rejected(_)) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn parse_message(&self, data: &Value) -> Option<Incoming> {
        let Some(message) = parse(data) else {
            tracing::warn!("a Discord message has a shape that cannot be read");
            return None;
        };
        read(&message, data, self.cache.lock().me, self.rest.now())
    }

    async fn pressed(&self, data: &Value, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let Some(press) = parse::<ComponentInteraction>(data) else { return Ok(()) };
        let button = parse_button_data(&press.data.custom_id);
        let group = press.guild_id.map(|_| press.channel_id.to_string());
        // In a server anyone may have pressed, so the buttons stay.
        let answer = if group.is_some() || button.keeps_buttons {
            CreateInteractionResponse::Acknowledge
        } else {
            CreateInteractionResponse::UpdateMessage(
                CreateInteractionResponseMessage::new().components(vec![]),
            )
        };
        let when = time_of(press.id.get(), self.rest.now());
        let mut incoming = Incoming::new(press.id.to_string(), press.user.id.to_string(), group, when);
        incoming.text = button.reply.into();
        incoming.sender.lang = Some(Lang::of_locale(&press.locale));
        self.resolve_thread(&mut incoming, inbox).await?;
        self.rest.deliver(inbox, vec![incoming], None).await?;
        let path = format!("/interactions/{}/{}/callback", press.id, url_encode(&press.token));
        let callback = self.call(CALL_LIMIT, self.request(Method::POST, &path).json(&answer));
        self.rest.best_effort("acknowledge a button", callback).await;
        Ok(())
    }
}

/// Through the trait. Some of serenity's types also have an inherent `deserialize`, which skips
/// steps such as taking a press's user from its `member`.
fn parse<T: serde::de::DeserializeOwned>(data: &Value) -> Option<T> {
    T::deserialize(data).ok()
}

fn time_of(id: u64, now: Timestamp) -> Timestamp {
    sent_at(if id >> 22 == 0 { 0 } else { (id >> 22) as i64 + EPOCH }, now)
}

fn read(message: &Message, data: &Value, me: u64, now: Timestamp) -> Option<Incoming> {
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
    incoming.set_own(body(data, me));
    let forwarded = data["message_snapshots"].items().iter().map(|snapshot| &snapshot["message"]);
    let answered = (message.kind == MessageType::InlineReply).then(|| &data["referenced_message"]);
    for other in answered.into_iter().chain(forwarded) {
        let mut other_body = body(other, me);
        other["embeds"].items().iter().for_each(|embed| {
            other_body.append(Body::card("Embed", embed, &["title", "description", "url"]))
        });
        incoming.add_quoted(other_body);
    }
    if let Some(poll) = data.get("poll") {
        let mut poll_body = Body::card("Poll", &poll["question"], &["text"]);
        poll["answers"]
            .items()
            .iter()
            .for_each(|answer| poll_body.append(Body::of(answer["poll_media"]["text"].text())));
        incoming.add_quoted(poll_body);
    }
    Some(incoming)
}

/// From the JSON, which is the same for a message and for the snapshot of a forwarded one.
fn body(message: &Value, me: u64) -> Body {
    let mut text = message["content"].text().replace("<@!", "<@").replace(&format!("<@{me}>"), "");
    for user in message["mentions"].items() {
        let name = user["global_name"].non_empty().unwrap_or_else(|| user["username"].text());
        text = text.replace(&format!("<@{}>", user["id"].text()), &format!("@{name}"));
    }
    let flags = MessageFlags::from_bits_truncate(message["flags"].as_u64().unwrap_or(0));
    let mut body = Body::of(text);
    for file in message["attachments"].items() {
        let kind = match file["content_type"].as_str() {
            _ if flags.contains(MessageFlags::IS_VOICE_MESSAGE) => AttachmentKind::Voice { transcript: None },
            Some("image/jpeg" | "image/png" | "image/webp") => AttachmentKind::Photo,
            _ => AttachmentKind::File,
        };
        body.attach(kind, &file["filename"].text(), file["url"].text());
    }
    body
}
