//! Discord: serenity's types and builders over our own gateway loop and calls. Its client would
//! dial the real host when discovery fails, and knows no proxy.

mod events;
mod settings;

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Outgoing,
    markup::{self, Code, Content, Dialect, Escape},
    wire::{
        CALL_LIMIT, JsonExt, RestClient, TRANSFER_LIMIT, check_size, file_part, md5, seconds, session,
        url_encode,
    },
};
use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder, multipart::Form};
use serde_json::{Value, json};
use serenity::{
    builder::{CreateActionRow, CreateAllowedMentions, CreateButton, CreateMessage, EditMessage},
    model::{
        application::ButtonStyle,
        channel::{MessageFlags, Nonce},
    },
};
pub use settings::Settings;
use std::{convert::Infallible, sync::Arc, time::Duration};
use tapline_base::{Choice, ChoiceStyle, Part, Secret, words};

const MARKUP: Dialect =
    Dialect { limit: 2000, most_pieces: 4, escape: Escape::Backslash, code: Code::Inert, line_break: "\n" };
const UPLOAD_LIMIT: usize = 10 << 20;
const NONCE_LENGTH: usize = 25;
const MAX_DIRECT_CHANNELS: usize = 64;
const AGENT: &str = concat!("DiscordBot (tapline, ", env!("CARGO_PKG_VERSION"), ")");

struct Discord {
    rest: RestClient,
    api: String,
    token: Secret,
    /// The listed server channels. With none, servers' traffic need not wake the phone.
    groups: Vec<String>,
    resume: session::Resume,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    me: u64,
    /// The people written to, and their direct channels.
    direct: std::collections::HashMap<String, String>,
    /// The uptime before which the rate limit has no room for another message.
    full_until: Duration,
}

impl Discord {
    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.rest.http().request(method, format!("{}{path}", self.api));
        request.header("authorization", format!("Bot {}", self.token.expose())).header("user-agent", AGENT)
    }

    async fn call(&self, limit: Duration, request: RequestBuilder) -> Result<Value, ChannelError> {
        let response = self.rest.call(limit, request).await?;
        if response.header("x-ratelimit-remaining") == "0" && response.json.get("channel_id").is_some() {
            let wait = seconds(response.header("x-ratelimit-reset-after")).unwrap_or_default();
            self.cache.lock().full_until = self.rest.clock.uptime() + wait;
        }
        match (response.status.as_u16(), response.json["code"].number()) {
            (204, _) => Ok(Value::Null),
            (200..300, _) if !response.json.is_null() => Ok(response.json),
            (401, _) if response.json["code"].is_number() => Err(wrong_token()),
            (429, _) if response.json["retry_after"].is_number() => {
                Err(self.rest.slow_down(seconds(&response.json["retry_after"].text())))
            }
            (_, 50007 | 50278) => Err(ChannelError::Rejected(words!(
                "Discord lets the bot write only to people who share a server with it and allow direct messages.",
                "Discord 只允许机器人给同在一个服务器、且允许私信的人发消息。"
            ))),
            _ => Err(self
                .rest
                .failure(&response, &self.token.scrub(&response.error_text(&["code", "message"])))),
        }
    }

    /// The path of a chat's channel.
    async fn channel(&self, chat: &Chat) -> Result<String, ChannelError> {
        let known = self.cache.lock().direct.get(&chat.id).cloned();
        let channel = match known {
            _ if chat.group => chat.thread.as_ref().unwrap_or(&chat.id).clone(),
            Some(channel) => channel,
            None => {
                let open =
                    self.request(Method::POST, "/users/@me/channels").json(&json!({"recipient_id": chat.id}));
                let channel = self.rest.required(&self.call(CALL_LIMIT, open).await?["id"])?;
                let direct = &mut self.cache.lock().direct;
                if direct.len() == MAX_DIRECT_CHANNELS {
                    direct.clear();
                }
                direct.insert(chat.id.clone(), channel.clone());
                channel
            }
        };
        Ok(format!("/channels/{}", url_encode(&channel)))
    }

    /// Sends a message's JSON, with its file if it has one.
    async fn submit(
        &self,
        request: RequestBuilder,
        mut payload: Value,
        content: &Content<'_>,
    ) -> Result<Value, ChannelError> {
        let Some(media) = &content.media else { return self.call(CALL_LIMIT, request.json(&payload)).await };
        check_size(media.content, UPLOAD_LIMIT)?;
        // In an edit, this list replaces the files that the message had.
        payload["attachments"] = json!([{"id": 0, "filename": media.name}]);
        let form = Form::new().percent_encode_noop().text("payload_json", payload.to_string());
        let form = form.part("files[0]", file_part(media.name, media.content));
        self.call(TRANSFER_LIMIT, request.multipart(form)).await
    }

    /// The path of a chat's messages, once the rate limit has room for one.
    async fn messages(&self, chat: &Chat) -> Result<String, ChannelError> {
        if let Some(wait) = self.cache.lock().full_until.checked_sub(self.rest.clock.uptime()) {
            return Err(self.rest.slow_down(Some(wait)));
        }
        Ok(self.channel(chat).await? + "/messages")
    }
}

fn wrong_token() -> ChannelError {
    ChannelError::Credentials(words!(
        "Discord does not know this bot token (discord.token). Get a new one at discord.com/developers/applications, under Bot, Reset Token.",
        "Discord 不认识这个机器人 Token（discord.token）。请到 discord.com/developers/applications 的 Bot 页面点 Reset Token 重新获取。"
    ))
}

#[async_trait]
impl Channel for Discord {
    fn abilities(&self, _: &Chat) -> Abilities {
        Abilities {
            buttons: true,
            edit: true,
            edit_picture: true,
            silent: true,
            pace: Duration::from_millis(250),
            progress_pace: Duration::from_secs(2),
            typing: Some(Duration::from_secs(8)),
            splits_pastes_at: Some(2000),
            ..Abilities::default()
        }
    }

    async fn check(&self) -> Result<String, ChannelError> {
        self.rest.required(&self.call(CALL_LIMIT, self.request(Method::GET, "/users/@me")).await?["username"])
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        session::run(self, &self.rest, &self.resume, &*inbox).await
    }

    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        markup::caption_pictures(MARKUP.split(parts), |_| true)
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let content = Content::of(piece.parts);
        let mut flags = MessageFlags::SUPPRESS_EMBEDS;
        flags.set(MessageFlags::SUPPRESS_NOTIFICATIONS, piece.silent);
        let message = CreateMessage::new()
            .content(MARKUP.render(&content.text))
            .components(buttons(content.choices))
            .allowed_mentions(CreateAllowedMentions::new())
            .flags(flags)
            .nonce(Nonce::String(md5(piece.key)[..NONCE_LENGTH].into()))
            .enforce_nonce(true);
        let request = self.request(Method::POST, &self.messages(piece.chat).await?);
        self.rest.required(&self.submit(request, json!(message), &content).await?["id"])
    }

    async fn edit(&self, sent: &str, piece: Outgoing<'_>) -> Result<(), ChannelError> {
        let content = Content::of(piece.parts);
        let edit = EditMessage::new()
            .content(MARKUP.render(&content.text))
            .components(buttons(content.choices))
            .allowed_mentions(CreateAllowedMentions::new())
            .suppress_embeds(true);
        let path = format!("{}/{}", self.messages(piece.chat).await?, url_encode(sent));
        self.submit(self.request(Method::PATCH, &path), json!(edit), &content).await.map(drop)
    }

    async fn show_typing(&self, chat: &Chat, _: &str) -> Result<(), ChannelError> {
        let typing = self.request(Method::POST, &(self.channel(chat).await? + "/typing"));
        self.call(CALL_LIMIT, typing.header("content-length", 0)).await.map(drop)
    }

    async fn fetch(&self, attachment: &Attachment, limit: usize) -> Result<Bytes, ChannelError> {
        self.rest.download(&attachment.source, limit).await
    }
}

fn buttons(choices: &[Choice]) -> Vec<CreateActionRow> {
    let rows = markup::button_rows(choices, 5).take(5);
    rows.map(|row| CreateActionRow::Buttons(row.iter().map(button).collect())).collect()
}

fn button(choice: &Choice) -> CreateButton {
    let style = match choice.style {
        ChoiceStyle::Allow => ButtonStyle::Success,
        ChoiceStyle::Deny => ButtonStyle::Danger,
        ChoiceStyle::Plain | ChoiceStyle::Key => ButtonStyle::Secondary,
    };
    CreateButton::new(markup::button_data(choice))
        .label(tapline_base::text::cut(&choice.label, 79))
        .style(style)
}
