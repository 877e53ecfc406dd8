//! The fields of an update that we use. teloxide's own `Message` fails on kinds of message that
//! are newer than the crate.

use serde::Deserialize;
use serde_json::Value;
use teloxide::types::{CallbackQueryId, ChatId, User};

#[derive(Deserialize)]
pub struct Update {
    pub message: Option<Message>,
    pub edited_message: Option<Message>,
    pub callback_query: Option<RawCallbackQuery>,
}

#[derive(Deserialize)]
pub struct RawCallbackQuery {
    pub id: CallbackQueryId,
    pub from: User,
    pub message: Option<Message>,
    pub data: Option<String>,
}

#[derive(Deserialize)]
pub struct Message {
    pub message_id: i32,
    pub date: i64,
    pub edit_date: Option<i64>,
    pub chat: Chat,
    pub from: Option<User>,
    #[serde(default, alias = "caption")]
    pub text: String,
    #[serde(default, alias = "caption_entities")]
    pub entities: Vec<Entity>,
    pub reply_to_message: Option<Box<Message>>,
    /// The passage that a reply picks out of the message that it answers.
    #[serde(default)]
    pub quote: Value,
    /// The answered message, if it is in another chat.
    pub external_reply: Option<Attached>,
    pub forward_origin: Option<Value>,
    pub media_group_id: Option<String>,
    #[serde(default)]
    pub is_topic_message: bool,
    pub message_thread_id: Option<i32>,
    pub forum_topic_created: Option<Value>,
    #[serde(flatten)]
    pub attached: Attached,
}

/// What a message holds besides text.
#[derive(Deserialize)]
pub struct Attached {
    #[serde(default)]
    pub photo: Vec<File>,
    pub voice: Option<File>,
    pub document: Option<File>,
    pub video: Option<File>,
    pub video_note: Option<File>,
    pub audio: Option<File>,
    pub location: Option<Value>,
    pub venue: Option<Value>,
    pub contact: Option<Value>,
    pub poll: Option<Value>,
}

/// A formatted stretch of the text, in UTF-16 units.
#[derive(Deserialize)]
pub struct Entity {
    #[serde(rename = "type")]
    pub kind: String,
    pub offset: usize,
    pub length: usize,
    pub url: Option<String>,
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
