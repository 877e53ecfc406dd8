//! Reads WeChat's messages, and finds what they quote.

use crate::{
    AttachmentKind, Incoming,
    body::Body,
    inbox::sent_at,
    wire::{JsonExt, md5},
};
use jiff::Timestamp;
use serde_json::{Value, json};
use std::collections::VecDeque;

const RECENT_MESSAGES: usize = 200;
const RECENT_BYTES: usize = 512 << 10;

/// The last messages to and from the owners, since newer apps quote by id alone. They are kept in
/// memory only: one may hold a secret, which must reach no file.
#[derive(Default)]
pub struct RecentMessages(VecDeque<RecentMessage>);

struct RecentMessage {
    id: String,
    chat: String,
    body: Body,
}

impl RecentMessages {
    pub fn add(&mut self, id: &str, chat: &str, body: Body) {
        self.0.push_back(RecentMessage { id: id.into(), chat: chat.into(), body });
        while self.0.len() > RECENT_MESSAGES
            || self.0.iter().map(|it| it.body.text.len()).sum::<usize>() > RECENT_BYTES
        {
            self.0.pop_front();
        }
    }

    fn find(&self, id: &str, chat: &str) -> Option<Body> {
        self.0.iter().rfind(|it| it.id == id && it.chat == chat).map(|it| it.body.clone())
    }
}

pub fn read(
    message: &Value,
    recent: &mut RecentMessages,
    owners: &[String],
    now: Timestamp,
) -> Option<Incoming> {
    if message["message_type"] != 1 || !message["group_id"].text().is_empty() {
        return None;
    }
    let sender = message["from_user_id"].text();
    let time = &message["create_time_ms"];
    let items = &message["item_list"];
    let digest = || md5(json!([sender, time, message["seq"], items]).to_string());
    let id = message["message_id"].non_empty().unwrap_or_else(digest);
    let mut incoming = Incoming::new(id, sender, None, sent_at(time.number(), now));
    incoming.anchor = message["context_token"].text();
    let mut own = Body::default();
    for item in items.items() {
        own.append(body(item));
        if item["ref_msg"].as_object().is_some_and(|quote| !quote.is_empty()) {
            incoming.add_quoted(quoted(&item["ref_msg"], recent, &incoming.chat.id));
        }
    }
    if owners.contains(&incoming.sender.id) {
        recent.add(&incoming.id, &incoming.chat.id, own.clone());
    }
    incoming.set_own(own);
    Some(incoming.likely_chinese())
}

fn quoted(quote: &Value, recent: &RecentMessages, chat: &str) -> Body {
    let item = &quote["message_item"];
    let given = body(item);
    if !given.is_empty() {
        return given;
    }
    let id = quote["svr_id"].non_empty().or_else(|| item["msg_id"].non_empty());
    id.and_then(|id| recent.find(&id, chat)).unwrap_or_else(|| Body::of(quote["title"].text()))
}

pub fn body(item: &Value) -> Body {
    let mut body = Body::of(item["text_item"]["text"].text());
    let voice = &item["voice_item"];
    let file = &item["file_item"];
    let (kind, name, source) = match item["type"].number() {
        2 => (AttachmentKind::Photo, String::new(), &item["image_item"]),
        3 => (AttachmentKind::voice(voice["text"].text()), "voice.silk".into(), voice),
        4 => (AttachmentKind::File, file["file_name"].text(), file),
        5 => (AttachmentKind::File, "video.mp4".into(), &item["video_item"]),
        _ => return body,
    };
    // A quote may name the kind and leave the rest out.
    if source.is_object() {
        body.attach(kind, &name, source.to_string());
    }
    body
}
