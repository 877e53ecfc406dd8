//! teloxide's requests, with answers read into the few fields that we use. Its own `Message` costs
//! the APK half a megabyte, and fails on kinds of message that are newer than the crate.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::marker::PhantomData;
use teloxide::{
    Bot,
    requests::{JsonRequest, MultipartPayload, MultipartRequest, Payload},
    types::{CallbackQueryId, ChatId, InputFile, User},
};

#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct Lean<P, Answer>(P, #[serde(skip)] PhantomData<fn() -> Answer>);

impl<P: Payload, Answer> Payload for Lean<P, Answer> {
    type Output = Answer;
    const NAME: &str = P::NAME;
}

impl<P: MultipartPayload, Answer> MultipartPayload for Lean<P, Answer> {
    fn copy_files(&self, into: &mut dyn FnMut(InputFile)) {
        self.0.copy_files(into);
    }

    fn move_files(&mut self, into: &mut dyn FnMut(InputFile)) {
        self.0.move_files(into);
    }
}

pub fn json<P, Answer: DeserializeOwned>(bot: Bot, payload: P) -> JsonRequest<Lean<P, Answer>> {
    JsonRequest::new(bot, Lean(payload, PhantomData))
}

pub fn upload<P>(bot: Bot, payload: P) -> MultipartRequest<Lean<P, Sent>> {
    MultipartRequest::new(bot, Lean(payload, PhantomData))
}

#[derive(Deserialize)]
pub struct Sent {
    pub message_id: i32,
}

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
