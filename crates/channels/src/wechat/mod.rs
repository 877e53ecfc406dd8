//! WeChat's iLink bot, by long polling. It has no buttons, edits or groups, and allows ten
//! replies to a message.

mod api;
mod media;
mod messages;
mod scan;
mod settings;

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Outgoing, Purpose,
    body::Body,
    markup::{Code, Content, Dialect, Escape},
    wire::{CALL_LIMIT, JsonExt, PollPacer, md5},
};
use api::Api;
use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::{Value, json};
pub use settings::Settings;
use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tapline_base::{Part, words};

const MARKUP: Dialect =
    Dialect { limit: 1800, most_pieces: 5, escape: Escape::AsCode, code: Code::Drawn, line_break: "\n" };
const QUOTA: u32 = 10;
const USUAL_HOLD_MS: u64 = 35_000;
const LONGEST_HOLD_MS: u64 = 300_000;
const POLL_MARGIN: Duration = Duration::from_secs(15);
/// Too fast, too many, too late and too long all look like this.
const SEND_REFUSED: i64 = -2;
const SECOND_TRY: Option<Duration> = Some(Duration::from_secs(60));
const SIGNED_OUT_RETRY: Option<Duration> = Some(Duration::from_secs(3600));

struct WeChat {
    api: Api,
    cdn: String,
    /// Whether this token has ever been accepted.
    worked: AtomicBool,
    /// The key and anchor of the last refused piece.
    refused: Mutex<String>,
    recent: Mutex<messages::RecentMessages>,
    /// Who is shown "typing" now, and the ticket for that.
    typing: Mutex<Option<(String, String)>>,
}

impl WeChat {
    async fn poll(&self, inbox: &dyn Inbox) -> Result<Infallible, ChannelError> {
        let api = &self.api;
        let rest = &self.api.rest;
        rest.renew();
        let announced = api.request_raw(CALL_LIMIT, "msg/notifystart", json!({})).await?;
        if !announced.json.is_object() && announced.status != 404 {
            api.parse_response(announced)?;
        }
        inbox.connected(ACCOUNT);
        // A cursor belongs to one binding.
        let mine = format!("{}:", &md5(api.token.expose())[..8]);
        let mut cursor = inbox
            .cursor()
            .and_then(|cursor| Some(cursor.strip_prefix(&mine)?.to_owned()))
            .unwrap_or_default();
        let mut hold = USUAL_HOLD_MS;
        let mut last = None;
        let mut pacer = PollPacer::default();
        loop {
            let began = rest.clock.uptime();
            let Some(got) = self.get_updates(&cursor, Duration::from_millis(hold) + POLL_MARGIN).await?
            else {
                continue;
            };
            self.worked.store(true, Ordering::Relaxed);
            hold =
                got["longpolling_timeout_ms"].as_u64().unwrap_or(hold).clamp(USUAL_HOLD_MS, LONGEST_HOLD_MS);
            let owners = inbox.owners();
            let read = |message| messages::read(message, &mut self.recent.lock(), &owners, rest.now());
            let mut batch: Vec<_> = got["msgs"].items().iter().filter_map(read).collect();
            // One message sometimes comes again under a new id, with its first time.
            batch.retain(|it| {
                let this = (it.sender.id.clone(), it.sent_at, it.text.clone(), it.attachments.clone());
                last.replace(this.clone()) != Some(this)
            });
            let next = got["get_updates_buf"].non_empty().filter(|next| *next != cursor);
            let moved = next.is_some();
            cursor = next.unwrap_or(cursor);
            if !batch.is_empty() {
                rest.deliver(inbox, batch, Some(format!("{mine}{cursor}"))).await?;
            }
            pacer.ended(rest, began, moved).await?;
        }
    }

    /// `None` if WeChat held the poll past `limit`. It does that at times when there is no news, so
    /// it is an outage only if a quick call fails too.
    async fn get_updates(&self, cursor: &str, limit: Duration) -> Result<Option<Value>, ChannelError> {
        let poll = self.api.request_raw(limit * 2, "getupdates", json!({"get_updates_buf": cursor}));
        match self.api.rest.clock.timeout(limit, poll).await {
            Ok(response) => self.api.parse_response(response?).map(Some),
            Err(_) => {
                self.api.rest.renew();
                self.check().await.map(|_| None)
            }
        }
    }

    async fn set_typing(&self, user: &str, ticket: &str, on: bool) -> Result<(), ChannelError> {
        let state = json!({"ilink_user_id": user, "typing_ticket": ticket, "status": if on { 1 } else { 2 }});
        self.api.call("sendtyping", state).await.map(drop)
    }
}

/// WeChat gives every such bot this name.
const ACCOUNT: &str = "ClawBot";

#[async_trait]
impl Channel for WeChat {
    fn abilities(&self, _: &Chat) -> Abilities {
        // Bursts are said to block a bot for an hour.
        Abilities {
            reply_quota: Some(QUOTA),
            pace: Duration::from_secs(2),
            typing: Some(Duration::from_secs(5)),
            splits_pastes_at: Some(2048),
            ..Abilities::default()
        }
    }

    async fn check(&self) -> Result<String, ChannelError> {
        // No call only tests a token, but any call tells a dead one.
        let response = self.api.request_raw(CALL_LIMIT, "getconfig", json!({})).await?;
        if !response.json.is_object() {
            self.api.parse_response(response)?;
        }
        Ok(ACCOUNT.into())
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        self.poll(&*inbox).await.map_err(|error| match error {
            // A token that once worked may come back; the vendor's own client tries hourly.
            ChannelError::Credentials(why) if self.worked.load(Ordering::Relaxed) => {
                ChannelError::Transient { why, after: SIGNED_OUT_RETRY }
            }
            other => other,
        })
    }

    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        MARKUP.split_for_quota(parts)
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let spent = words!(
            "WeChat takes no more replies until you write to the bot again.",
            "微信暂不允许继续回复，请再给机器人发一条消息。"
        );
        let is_end = matches!(piece.purpose, Purpose::Question | Purpose::Result { .. });
        let typing = self.typing.lock().take_if(|_| is_end);
        if let Some((user, ticket)) = typing {
            self.api.rest.best_effort("stop typing", self.set_typing(&user, &ticket, false)).await;
        }
        if piece.number > QUOTA {
            return Err(ChannelError::UntilOwnerWrites(spent));
        }
        let content = Content::of(piece.parts);
        let item = match &content.media {
            None => json!({"type": 1, "text_item": {"text": MARKUP.render(&content.text)}}),
            Some(media) => self.upload(&piece.chat.id, media).await?,
        };
        let shown =
            if content.media.is_some() { messages::body(&item) } else { Body::of(content.text.plain()) };
        let message = json!({
            "from_user_id": "",
            "to_user_id": piece.chat.id,
            "client_id": format!("tapline-{}", md5(piece.key)),
            "message_type": 2,
            "message_state": 2,
            "context_token": piece.anchor,
            "item_list": [item],
        });
        let response = self.api.request_raw(CALL_LIMIT, "sendmessage", json!({"msg": message})).await?;
        if api::code(&response) != SEND_REFUSED {
            let id = self.api.parse_response(response)?["message_id"].text();
            self.recent.lock().add(&id, &piece.chat.id, shown);
            return Ok(id);
        }
        let this = format!("{} {}", piece.key, piece.anchor);
        if piece.anchor.is_empty() || std::mem::replace(&mut *self.refused.lock(), this.clone()) == this {
            return Err(ChannelError::UntilOwnerWrites(spent));
        }
        Err(self.api.rest.slow_down(SECOND_TRY))
    }

    async fn show_typing(&self, chat: &Chat, anchor: &str) -> Result<(), ChannelError> {
        let held = self.typing.lock().clone().filter(|(user, _)| *user == chat.id);
        let ticket = match held {
            Some((_, ticket)) => ticket,
            None => {
                let about = json!({"ilink_user_id": chat.id, "context_token": anchor});
                self.api.rest.required(&self.api.call("getconfig", about).await?["typing_ticket"])?
            }
        };
        *self.typing.lock() = Some((chat.id.clone(), ticket.clone()));
        self.set_typing(&chat.id, &ticket, true).await
    }

    async fn fetch(&self, attachment: &Attachment, limit: usize) -> Result<Bytes, ChannelError> {
        self.download(&attachment.source, limit).await
    }
}
