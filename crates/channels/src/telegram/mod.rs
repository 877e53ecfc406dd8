//! Telegram, by long polling. The poll loop is ours, because teloxide's confirms a batch before
//! it is stored and cannot start from a saved offset.

mod api;
mod entities;
mod html;
mod send;
mod settings;
mod types;
mod updates;

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Outgoing,
    markup::{self, parse_button_data},
    wire::{PollPacer, RestClient, md5},
};
use async_trait::async_trait;
use bytes::Bytes;
use serde::Deserialize;
pub use settings::Settings;
use std::{convert::Infallible, sync::Arc, time::Duration};
use tapline_base::{Lang, Part, Secret, words};
use teloxide::{
    payloads::{
        AnswerCallbackQuery, DeleteMessage, EditMessageReplyMarkup, GetFile, GetMe, GetUpdates,
        SendChatAction, SetMyCommands,
    },
    prelude::*,
    types::{AllowedUpdate, BotCommand, BotCommandScope, ChatAction, FileId, MessageId, ThreadId, User},
};
use types::{RawCallbackQuery, Update};

const POLL_SECONDS: u32 = 50;
const POLL_LIMIT: Duration = Duration::from_secs(POLL_SECONDS as u64 + 15);
/// The longest updates overfill an answer at 100 a time, but not at this many; so each reconnect
/// gets past some, whatever a stranger sends.
const FIRST_BATCH: u8 = 20;
/// Kept: a digest of the menu that was last set.
const MENU: &str = "menu";
const DOWNLOAD_LIMIT: usize = 20 << 20;
const MAX_PIECES: usize = 4;

struct Telegram {
    rest: RestClient,
    api: String,
    token: Secret,
}

impl Telegram {
    /// The bot, and its user name with the `@`.
    async fn me(&self) -> Result<(User, String), ChannelError> {
        let me = User::deserialize(self.call(self.request(&GetMe::new())).await?).ok();
        me.and_then(|me| me.mention().map(|mention| (me, mention))).ok_or_else(|| self.rest.malformed())
    }

    async fn set_menu(&self, bot: UserId, inbox: &dyn Inbox) -> Result<(), ChannelError> {
        let commands = inbox.commands();
        let digest = Some(md5(serde_json::json!([bot, commands]).to_string()));
        if inbox.kept(MENU) == digest {
            return Ok(());
        }
        for (lang, code) in [(Lang::En, ""), (Lang::Zh, "zh")] {
            let lines = commands.iter().map(|(name, help)| BotCommand::new(*name, help.get(lang)));
            let menu = SetMyCommands::new(lines).scope(BotCommandScope::AllPrivateChats).language_code(code);
            self.call(self.request(&menu)).await?;
        }
        inbox.keep(MENU, digest).await.map_err(ChannelError::transient)
    }

    /// Stops a pressed button from spinning, and takes the answered buttons away.
    async fn acknowledge_press(&self, query: &RawCallbackQuery) -> Result<(), ChannelError> {
        // A press that waited for us is too old to answer, but its buttons can still go.
        let answered = self.call(self.request(&AnswerCallbackQuery::new(query.id.clone()))).await;
        let keeps_buttons = query.data.as_deref().is_some_and(|data| parse_button_data(data).keeps_buttons);
        if let Some(asked) = query.message.as_ref().filter(|asked| asked.chat.is_private() && !keeps_buttons)
        {
            let removal = EditMessageReplyMarkup::new(asked.chat.id, MessageId(asked.message_id));
            self.call(self.request(&removal)).await?;
        }
        answered.map(drop)
    }
}

#[async_trait]
impl Channel for Telegram {
    fn abilities(&self, chat: &Chat) -> Abilities {
        // One a second is the lasting rate in a direct chat; short bursts are let through.
        let pace = Duration::from_millis(if chat.group { 3000 } else { 350 });
        Abilities {
            buttons: true,
            edit: true,
            edit_picture: true,
            // In a group that takes an administrator.
            delete_incoming: !chat.group,
            silent: true,
            splits_pastes_at: Some(html::LIMIT),
            pace,
            progress_pace: pace.max(Duration::from_secs(2)),
            // It may count among a group's 20 messages a minute.
            typing: (!chat.group).then_some(Duration::from_secs(4)),
            ..Abilities::default()
        }
    }

    async fn check(&self) -> Result<String, ChannelError> {
        Ok(self.me().await?.1)
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        self.rest.renew();
        let (me, mention) = self.me().await?;
        inbox.also_called(&me.full_name());
        inbox.connected(&mention);
        self.rest.best_effort("set the menu", self.set_menu(me.id, &*inbox)).await;
        // Another bot's offset would confirm, and so lose, this one's messages.
        let mine = format!("{}:", me.id);
        let mut offset =
            inbox.cursor().and_then(|cursor| cursor.strip_prefix(&mine)?.parse().ok()).unwrap_or(0);
        let mut pacer = PollPacer::default();
        let mut limit = Some(FIRST_BATCH);
        loop {
            let kinds = [AllowedUpdate::Message, AllowedUpdate::EditedMessage, AllowedUpdate::CallbackQuery];
            let poll = GetUpdates { limit: limit.take(), ..GetUpdates::new() };
            let poll = poll.offset(offset).timeout(POLL_SECONDS).allowed_updates(kinds);
            let began = self.rest.clock.uptime();
            let polled = self.parse_response(self.rest.call(POLL_LIMIT, self.request(&poll)).await?)?;
            let polled = polled.as_array().ok_or_else(|| self.rest.malformed())?;
            let next = match polled.last().map(|last| i32::deserialize(&last["update_id"])) {
                Some(id) => id.map_err(|_| self.rest.malformed())?.saturating_add(1),
                None => offset,
            };
            let moved = std::mem::replace(&mut offset, next) != next;
            // One that cannot be read must not hold up those behind it.
            let updates: Vec<_> =
                polled.iter().filter_map(|update| Update::deserialize(update).ok()).collect();
            if !polled.is_empty() {
                let batch = updates::read(&updates, &me, self.rest.now());
                self.rest.deliver(&*inbox, batch, Some(format!("{mine}{offset}"))).await?;
            }
            let presses = updates.iter().filter_map(|update| update.callback_query.as_ref());
            for press in presses.filter(|press| inbox.owners().contains(&press.from.id.to_string())) {
                self.rest.best_effort("acknowledge a button", self.acknowledge_press(press)).await;
            }
            pacer.ended(&self.rest, began, moved).await?;
        }
    }

    fn pairing_link(&self, account: &str, code: &str) -> Option<String> {
        Some(format!("https://t.me/{}?start={}", account.trim_start_matches('@'), code.replace(' ', "")))
    }

    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        let pieces = markup::split_or_attach(parts, html::LIMIT, MAX_PIECES, html::size);
        markup::caption_pictures(pieces, |words| {
            words.text.plain().encode_utf16().count() <= html::CAPTION_LIMIT
        })
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        self.send_piece(piece).await
    }

    async fn edit(&self, sent: &str, piece: Outgoing<'_>) -> Result<(), ChannelError> {
        self.edit_piece(sent, piece).await
    }

    async fn delete_incoming(&self, chat: &Chat, id: &str) -> Result<(), ChannelError> {
        let message = number(id.rsplit(':').next().unwrap_or_default())?;
        let request = DeleteMessage::new(ChatId(number(&chat.id)?), MessageId(message));
        self.call(self.request(&request)).await.map(drop)
    }

    async fn show_typing(&self, chat: &Chat, _: &str) -> Result<(), ChannelError> {
        let mut request = SendChatAction::new(ChatId(number(&chat.id)?), ChatAction::Typing);
        if let Some(topic) = &chat.thread {
            request.message_thread_id = Some(ThreadId(MessageId(number(topic)?)));
        }
        self.call(self.request(&request)).await.map(drop)
    }

    async fn fetch(&self, attachment: &Attachment, limit: usize) -> Result<Bytes, ChannelError> {
        let file = self.call(self.request(&GetFile::new(FileId(attachment.source.clone())))).await?;
        let url = format!(
            "{}/file/bot{}/{}",
            self.api,
            self.token.expose(),
            self.rest.required(&file["file_path"])?
        );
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
