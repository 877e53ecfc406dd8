//! The few fields of an update that we use. teloxide's own `Message` costs the APK half a megabyte,
//! and fails on kinds of message that are newer than the crate.

use serde::Deserialize;
use teloxide::types::{CallbackQueryId, ChatId, User};

#[derive(Deserialize)]
pub struct Update {
    pub message: Option<Message>,
    pub callback_query: Option<Press>,
}

#[derive(Deserialize)]
pub struct Press {
    pub id: CallbackQueryId,
    pub from: User,
    pub message: Option<Message>,
    pub data: Option<String>,
}

#[derive(Deserialize)]
pub struct Message {
    pub message_id: i32,
    pub date: i64,
    pub chat: Chat,
    pub from: Option<User>,
    #[serde(default, alias = "caption")]
    pub text: String,
    pub reply_to_message: Option<Box<Message>>,
    pub forward_origin: Option<serde::de::IgnoredAny>,
    pub media_group_id: Option<String>,
    #[serde(default)]
    pub photo: Vec<File>,
    pub voice: Option<File>,
    pub document: Option<File>,
    pub video: Option<File>,
    pub audio: Option<File>,
}

#[derive(Deserialize)]
pub struct Chat {
    pub id: ChatId,
    #[serde(rename = "type")]
    kind: String,
}

impl Chat {
    pub fn is_private(&self) -> bool {
        self.kind == "private"
    }
}

#[derive(Deserialize)]
pub struct File {
    pub file_id: String,
    pub file_name: Option<String>,
    pub width: Option<u32>,
}
