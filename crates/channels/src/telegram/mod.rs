//! Telegram, by long polling. The poll loop is ours, because teloxide's confirms a batch before
//! it is stored and cannot start from a saved offset.

mod html;
mod lean;
mod settings;
mod updates;

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Outgoing,
    markup::{self, Content},
    wire::{CALL_LIMIT, Rest, TRANSFER_LIMIT, too_large},
};
use async_trait::async_trait;
use bytes::Bytes;
use lean::{Press, Sent, Update};
use serde::Deserialize;
use serde_json::Value;
pub use settings::Settings;
use std::{convert::Infallible, sync::Arc, time::Duration};
use tapline_base::{Choice, Part, Secret, words};
use teloxide::{
    ApiError, RequestError,
    payloads::{EditMessageReplyMarkup, EditMessageText, GetUpdates, SendDocument, SendMessage, SendPhoto},
    prelude::*,
    types::{
        AllowedUpdate, FileId, InlineKeyboardButton, InlineKeyboardMarkup, InputFile, LinkPreviewOptions,
        MessageId, ParseMode,
    },
};

const POLL_SECONDS: u32 = 50;
const POLL_LIMIT: Duration = Duration::from_secs(POLL_SECONDS as u64 + 15);
const DOWNLOAD_LIMIT: usize = 20 << 20;
const UPLOAD_LIMIT: usize = 50 << 20;
/// A preview would make Telegram fetch whatever address a model wrote.
const NO_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

struct Telegram {
    rest: Rest,
    api: String,
    url: url::Url,
    token: Secret,
}

impl Telegram {
    fn bot(&self) -> Bot {
        Bot::with_client(self.token.expose(), self.rest.http()).set_api_url(self.url.clone())
    }

    async fn call<T>(
        &self,
        limit: Duration,
        request: impl IntoFuture<Output = Result<T, RequestError>>,
    ) -> Result<T, ChannelError> {
        self.rest.within(limit, request.into_future()).await?.map_err(|error| self.judge(error))
    }

    fn judge(&self, error: RequestError) -> ChannelError {
        let refusal = |detail: &dyn ToString| self.rest.refusal(&self.token.scrub(&detail.to_string()));
        match &error {
            RequestError::RetryAfter(wait) => {
                ChannelError::Passing { why: refusal(&error), after: Some(wait.duration()) }
            }
            RequestError::Network(error) => self.rest.unreachable(&tapline_net::cause(error)),
            // Its text would hold the whole body, and so perhaps the owner's messages.
            RequestError::InvalidJson { .. } | RequestError::Io(_) => {
                self.rest.unreachable("unreadable answer")
            }
            RequestError::Api(ApiError::InvalidToken) => ChannelError::Credentials(words!(
                "Telegram does not know this bot token (telegram.token). Send /token to @BotFather for the right one.",
                "Telegram 不认识这个机器人 Token（telegram.token）。请给 @BotFather 发送 /token 获取正确的 Token。"
            )),
            RequestError::Api(ApiError::TerminatedByOtherGetUpdates) => ChannelError::passing(words!(
                "This Telegram bot's token is in use elsewhere. Stop the other program, or make a new bot.",
                "这个 Telegram 机器人的 Token 正被别处使用。请停止另一个程序，或新建一个机器人。"
            )),
            RequestError::Api(ApiError::Unknown(text)) if text.contains("webhook is active") => {
                ChannelError::passing(words!(
                    "This Telegram bot sends its messages to a webhook. Remove that with deleteWebhook, or make a new bot.",
                    "这个 Telegram 机器人已设置 Webhook。请用 deleteWebhook 删除它，或新建一个机器人。"
                ))
            }
            RequestError::Api(ApiError::Unknown(text))
                if !text.starts_with("Bad Request") && !text.starts_with("Forbidden") =>
            {
                ChannelError::passing(refusal(text))
            }
            RequestError::Api(error) => ChannelError::Rejected(refusal(error)),
            RequestError::MigrateToChatId(_) => ChannelError::Rejected(refusal(&error)),
        }
    }

    /// Stops a pressed button from spinning, and takes the answered buttons away.
    async fn settle(&self, query: &Press) {
        let mut done =
            self.call(CALL_LIMIT, self.bot().answer_callback_query(query.id.clone())).await.map(drop);
        if let Some(asked) = query.message.as_ref().filter(|asked| asked.chat.is_private()) {
            let removal = lean::json::<_, Sent>(
                self.bot(),
                EditMessageReplyMarkup::new(asked.chat.id, MessageId(asked.message_id)),
            );
            done = done.and(self.call(CALL_LIMIT, removal).await.map(drop));
        }
        if let Err(error) = done {
            tracing::debug!("a pressed button was not settled: {error}");
        }
    }
}

#[async_trait]
impl Channel for Telegram {
    fn abilities(&self, chat: &Chat) -> Abilities {
        // One a second is the lasting rate in a direct chat; short bursts are let through.
        let pace = Duration::from_millis(if chat.group { 3000 } else { 350 });
        Abilities {
            edit: true,
            pace,
            progress_pace: pace.max(Duration::from_secs(2)),
            ..Abilities::default()
        }
    }

    async fn check(&self) -> Result<String, ChannelError> {
        Ok(self.call(CALL_LIMIT, self.bot().get_me()).await?.mention())
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        self.rest.renew();
        let me = self.call(CALL_LIMIT, self.bot().get_me()).await?;
        inbox.also_called(&me.full_name());
        inbox.connected(&me.mention());
        // Another bot's offset would confirm, and so lose, this one's messages.
        let mine = format!("{}:", me.id);
        let mut offset =
            inbox.cursor().and_then(|cursor| cursor.strip_prefix(&mine)?.parse().ok()).unwrap_or(0);
        loop {
            let kinds = [AllowedUpdate::Message, AllowedUpdate::CallbackQuery];
            let poll = GetUpdates::new().offset(offset).timeout(POLL_SECONDS).allowed_updates(kinds);
            let began = self.rest.clock.uptime();
            let polled: Vec<Value> = self.call(POLL_LIMIT, lean::json(self.bot(), poll)).await?;
            let Some(last) = polled.last().and_then(|update| i32::deserialize(&update["update_id"]).ok())
            else {
                self.rest.after_empty_poll(began).await;
                continue;
            };
            offset = last.saturating_add(1);
            // One that cannot be read must not hold up those behind it.
            let updates: Vec<_> =
                polled.iter().filter_map(|update| Update::deserialize(update).ok()).collect();
            let batch = updates::read(&updates, &me, self.rest.clock.now());
            inbox.deliver(batch, Some(format!("{mine}{offset}"))).await.map_err(ChannelError::passing)?;
            for query in updates.iter().filter_map(|update| update.callback_query.as_ref()) {
                self.settle(query).await;
            }
        }
    }

    fn pairing_link(&self, account: &str, code: &str) -> Option<String> {
        Some(format!("https://t.me/{}?start={}", account.trim_start_matches('@'), code.replace(' ', "")))
    }

    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        markup::split(parts, html::LIMIT, html::size)
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let chat = ChatId(number(&piece.chat.id)?);
        let sent: Sent = match Content::of(piece.parts) {
            Content::Text(text, choices) => {
                let mut request = SendMessage::new(chat, html::render(&text));
                request.reply_markup = keyboard(choices).map(Into::into);
                let request = request.parse_mode(ParseMode::Html).link_preview_options(NO_PREVIEW);
                self.call(CALL_LIMIT, lean::json(self.bot(), request)).await?
            }
            Content::Media(media) if media.content.len() > UPLOAD_LIMIT => {
                return Err(too_large(UPLOAD_LIMIT));
            }
            Content::Media(media) => {
                let file = InputFile::memory(media.content.clone()).file_name(media.name.to_owned());
                if media.is_image {
                    self.call(TRANSFER_LIMIT, lean::upload(self.bot(), SendPhoto::new(chat, file))).await?
                } else {
                    self.call(TRANSFER_LIMIT, lean::upload(self.bot(), SendDocument::new(chat, file))).await?
                }
            }
        };
        Ok(sent.message_id.to_string())
    }

    async fn edit(&self, sent: &str, piece: Outgoing<'_>) -> Result<(), ChannelError> {
        let (text, choices) = Content::of(piece.parts).editable()?;
        let chat = ChatId(number(&piece.chat.id)?);
        let mut request = EditMessageText::new(chat, MessageId(number(sent)?), html::render(&text));
        request.reply_markup = keyboard(choices);
        let request = request.parse_mode(ParseMode::Html).link_preview_options(NO_PREVIEW);
        match self.rest.within(CALL_LIMIT, lean::json::<_, Sent>(self.bot(), request).send()).await? {
            Ok(_) | Err(RequestError::Api(ApiError::MessageNotModified)) => Ok(()),
            Err(error) => Err(self.judge(error)),
        }
    }

    async fn fetch(&self, attachment: &Attachment, limit: usize) -> Result<Bytes, ChannelError> {
        let file = self.call(CALL_LIMIT, self.bot().get_file(FileId(attachment.source.clone()))).await?;
        let url = format!("{}/file/bot{}/{}", self.api, self.token.expose(), file.path);
        self.rest.download(&url, limit.min(DOWNLOAD_LIMIT)).await
    }
}

fn number<N: std::str::FromStr>(id: &str) -> Result<N, ChannelError> {
    id.parse().map_err(|_| {
        ChannelError::Rejected(words!(
            "{id} is not a Telegram id. Ids are numbers, not user names.",
            "{id} 不是 Telegram ID。ID 是数字，不是用户名。"
        ))
    })
}

fn keyboard(choices: &[Choice]) -> Option<InlineKeyboardMarkup> {
    let button = |choice: &Choice| InlineKeyboardButton::callback(&choice.label, &choice.reply);
    (!choices.is_empty())
        .then(|| InlineKeyboardMarkup::new(choices.chunks(2).map(|row| row.iter().map(button))))
}
