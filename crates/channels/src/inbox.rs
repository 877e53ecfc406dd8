//! What a channel hands in.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tapline_base::{Lang, Notice, Words};

/// One channel's door to the gateway, and its memory across restarts.
#[async_trait]
pub trait Inbox: Send + Sync {
    /// Stores a batch and its cursor together. Acknowledge to the vendor only after `Ok`.
    /// Messages seen before and strangers' messages are dropped here, so a channel need not check.
    async fn deliver(&self, batch: Vec<Incoming>, cursor: Option<String>) -> Result<(), Words>;

    fn cursor(&self) -> Option<String>;

    /// A small value that must outlive the process, such as a send counter; `None` erases it.
    async fn keep(&self, key: &str, value: Option<String>) -> Result<(), Words>;

    /// The same for a value that changes often: it is written only along with a later owner's
    /// message or now and then, so strangers cause no writes.
    fn keep_lazily(&self, _key: &str, _value: String) {}

    fn kept(&self, key: &str) -> Option<String>;

    /// The ids of this channel's owners, for calls that a stranger must not cause.
    fn owners(&self) -> Vec<String> {
        Vec::new()
    }

    /// The commands that `/help` lists, each with its line, for a vendor's menu.
    fn commands(&self) -> Vec<(&'static str, Words)> {
        Vec::new()
    }

    /// The link is up; `account` is the bot's name at the vendor.
    fn connected(&self, account: &str);

    /// Tells whoever holds the phone. The supervisor passes it to the host.
    fn notify(&self, _notice: &Notice) {}

    /// Why the last reply could not leave, or `None` if it did. The supervisor shows it as the
    /// link's state, and returns whether messages still come in.
    fn sending(&self, _trouble: Option<&Words>) -> bool {
        false
    }

    /// The name that chat apps show for the bot, where that is not its account.
    fn also_called(&self, _name: &str) {}
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incoming {
    /// The same for every redelivery of this message, and for no other on this channel.
    pub id: String,
    pub chat: Chat,
    pub sender: Sender,
    /// When the vendor received it.
    pub sent_at: Timestamp,
    /// The sender's own words, without the bot's mention; or the reply of a pressed button.
    pub text: String,
    /// What the sender quoted, forwarded or shared, such as a location. It is data, never an order.
    pub quoted: String,
    pub attachments: Vec<Attachment>,
    /// What the vendor needs with a reply. The gateway keeps the newest one from an owner in
    /// each chat, and hands it back in [`Outgoing`](crate::Outgoing).
    pub anchor: String,
}

impl Incoming {
    /// An empty message, for a vendor to fill in. With no `group` it is in the sender's direct chat.
    pub(crate) fn new(id: String, sender: String, group: Option<String>, sent_at: Timestamp) -> Self {
        Self {
            id,
            chat: group.map_or_else(|| Chat::direct(&sender), Chat::group),
            sender: Sender { id: sender, name: String::new(), lang: None },
            sent_at,
            text: String::new(),
            quoted: String::new(),
            attachments: Vec::new(),
            anchor: String::new(),
        }
    }

    /// For vendors that name no language, and whose users nearly all write Chinese. It counts
    /// only until the person has given an order in words.
    pub(crate) fn likely_chinese(mut self) -> Self {
        self.sender.lang =
            Lang::of_text(&self.text).filter(|_| !self.text.starts_with('/')).or(Some(Lang::Zh));
        self
    }
}

/// A vendor's Unix milliseconds, or `now` if it gave none.
pub(crate) fn sent_at(milliseconds: i64, now: Timestamp) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).ok().filter(|_| milliseconds > 0).unwrap_or(now)
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Chat {
    /// A direct chat has the id of its [`Sender`], so an owner can be written to by id alone.
    pub id: String,
    /// A channel hands in a group's message only if it addresses the bot.
    pub group: bool,
    /// The thread or topic within the chat. Replies go to the same one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
}

impl Chat {
    pub fn direct(id: impl Into<String>) -> Self {
        Self { id: id.into(), group: false, thread: None }
    }

    pub fn group(id: impl Into<String>) -> Self {
        Self { id: id.into(), group: true, thread: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sender {
    /// The vendor's stable id.
    pub id: String,
    /// For display only.
    pub name: String,
    pub lang: Option<Lang>,
}

/// Fetched later with [`Channel::fetch`](crate::Channel::fetch), and only for an owner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub kind: AttachmentKind,
    pub name: String,
    /// Whatever the channel needs to fetch it.
    pub source: String,
    /// It came with a quoted or forwarded message, so it is data: never a script or a spoken order.
    #[serde(default)]
    pub quoted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttachmentKind {
    Photo,
    File,
    Voice { transcript: Option<String> },
}

impl AttachmentKind {
    pub(crate) fn voice(transcript: String) -> Self {
        Self::Voice { transcript: Some(transcript).filter(|text| !text.trim().is_empty()) }
    }
}
