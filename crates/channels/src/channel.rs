use crate::{Attachment, Chat, CloudChat, Inbox};
use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use std::{convert::Infallible, sync::Arc, time::Duration};
use tapline_base::{Part, Words, words};

/// One way of talking to the owner. Each method tries once: the supervisor reconnects, and the
/// gateway's outbox paces, counts and retries.
#[async_trait]
pub trait Channel: Send + Sync {
    fn abilities(&self, chat: &Chat) -> Abilities;

    /// False for one that shows a task's steps by other means.
    fn wants_progress(&self) -> bool {
        true
    }

    /// Proves the credentials without disturbing a running listener; returns the bot's name.
    async fn check(&self) -> Result<String, ChannelError>;

    /// Connects, and hands messages in until the link fails.
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError>;

    /// A link that sends `/pair CODE` from the owner's app; `account` is the bot's name.
    fn pairing_link(&self, _account: &str, _code: &str) -> Option<String> {
        None
    }

    /// The person's own chat with the far end, kept in this channel's `inbox`, if there is one.
    fn cloud_chat(&self, _inbox: Arc<dyn Inbox>) -> Option<CloudChat> {
        None
    }

    /// Divides a message into pieces that each fit one [`send`](Channel::send).
    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        vec![parts]
    }

    /// Sends one piece, and returns the id by which it can be edited.
    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError>;

    /// Replaces the text and buttons of a sent message where [`Abilities::edit`] is set, and its
    /// picture too where [`Abilities::edit_picture`] is. Such a picture must have been sent
    /// with words, and every edit of it must bring a picture.
    async fn edit(&self, _sent: &str, _piece: Outgoing<'_>) -> Result<(), ChannelError> {
        Err(ChannelError::Rejected(words!("This chat cannot edit messages.", "此渠道不支持编辑消息。")))
    }

    /// Deletes a message that the owner sent, by its [`Incoming::id`](crate::Incoming::id). Called
    /// only where [`Abilities::delete_incoming`] is set.
    async fn delete_incoming(&self, _chat: &Chat, _id: &str) -> Result<(), ChannelError> {
        Err(ChannelError::Rejected(words!(
            "This chat does not let a bot delete your messages.",
            "此渠道不允许机器人删除你的消息。"
        )))
    }

    /// Shows that the bot is at work. Called only where [`Abilities::typing`] is set.
    async fn show_typing(&self, _chat: &Chat, _anchor: &str) -> Result<(), ChannelError> {
        Ok(())
    }

    /// Fails, without reading it all, if there are more than `limit` bytes.
    async fn fetch(&self, _attachment: &Attachment, _limit: usize) -> Result<Bytes, ChannelError> {
        Err(ChannelError::Rejected(words!("This chat carries no files.", "此渠道不支持文件。")))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// Buttons always show, so the words need not say what to type.
    pub buttons: bool,
    pub edit: bool,
    /// A sent picture can be replaced in place, with its words and buttons.
    pub edit_picture: bool,
    /// The owner's own messages can be deleted.
    pub delete_incoming: bool,
    /// [`Outgoing::silent`] has an effect. Elsewhere every new message makes a sound.
    pub silent: bool,
    /// The app may send a long paste as several messages. It cuts at this many UTF-16 units, or at
    /// a break in the second half of them.
    pub splits_pastes_at: Option<usize>,
    /// How many sends the vendor allows for each message from the owner, if it counts them.
    pub reply_quota: Option<u32>,
    /// Past the quota the vendor may still relent, so a question or result is worth one try.
    pub quota_is_soft: bool,
    /// The vendor knows a repeat by its anchor and number, so a retry must keep both.
    pub knows_repeats_by_number: bool,
    /// The chat exists for one order: the message that has the chat's own id. Any other message
    /// can only answer that task's question, and its last reply is always a [`Purpose::Result`].
    pub one_order: bool,
    /// A program writes here, not a person.
    pub is_program: bool,
    /// The least time between two sends to one chat.
    pub pace: Duration,
    /// The least time between two progress updates. A person gets those only where they are `silent`.
    pub progress_pace: Duration,
    /// How often "typing" must be renewed, where the vendor shows it and no quota counts it.
    pub typing: Option<Duration>,
}

#[derive(Clone, Copy, Debug)]
pub struct Outgoing<'a> {
    pub chat: &'a Chat,
    pub parts: &'a [Part],
    /// Unique to this piece and the same on every retry, for vendors that drop repeats.
    pub key: &'a str,
    /// The newest [`Incoming::anchor`](crate::Incoming::anchor) from an owner in this chat.
    pub anchor: &'a str,
    /// This send's number since that anchor, from 1; the same on every retry.
    pub number: u32,
    pub purpose: Purpose,
    /// Arrives without a sound, where [`Abilities::silent`] is set.
    pub silent: bool,
}

/// What a message is for. People see that for themselves; a program has to be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Remark,
    Progress,
    Question,
    /// `task` is the one that has ended, if any has.
    Result {
        success: bool,
        #[serde(default)]
        task: Option<u64>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChannelError {
    /// Worth trying again. `after` is set where the vendor itself asks for a wait.
    #[error("{why}")]
    Transient { why: Words, after: Option<Duration> },
    /// A credential is wrong; the words say which and where to find it. Trying again cannot help.
    #[error("{0}")]
    Credentials(Words),
    /// The vendor takes nothing more for this chat until the owner writes again.
    #[error("{0}")]
    UntilOwnerWrites(Words),
    /// The vendor will never take this message.
    #[error("{0}")]
    Rejected(Words),
}

impl ChannelError {
    pub fn transient(why: Words) -> Self {
        Self::Transient { why, after: None }
    }

    pub fn words(&self) -> &Words {
        match self {
            Self::Transient { why, .. }
            | Self::Credentials(why)
            | Self::UntilOwnerWrites(why)
            | Self::Rejected(why) => why,
        }
    }
}
