//! Fake chat vendors. Each is a server on loopback that speaks the vendor's protocol and enforces
//! its limits, and each keeps what the bot sent in a [`Transcript`].

mod cloud;
mod dingtalk;
mod discord;
mod fake;
mod fault;
mod feishu;
mod markdown;
mod peer;
mod qq;
mod telegram;
mod transcript;
mod wechat;

pub use cloud::Cloud;
pub use dingtalk::DingTalk;
pub use discord::Discord;
pub use fake::{Fake, Vendor};
pub use fault::{BadFrame, Fault};
pub use feishu::Feishu;
pub use qq::Qq;
pub use telegram::Telegram;
pub use transcript::{Button, Media, Sent, Transcript};
pub use wechat::WeChat;

pub type FakeTelegram = Fake<Telegram>;

/// What a person sends. A plain `&str` converts into one.
#[derive(Clone, Debug, Default)]
pub struct UserMessage {
    pub text: String,
    /// The group that it is said in, and whether it mentions the bot.
    pub group: Option<(String, bool)>,
    pub media: Option<Media>,
    pub seconds_ago: u64,
    /// The thread or topic that it is said in: a number from 7000 to 7999.
    pub thread: Option<u32>,
    pub shared: Option<SharedItem>,
}

/// What a person passes on. A fake panics at a kind that its vendor lacks.
#[derive(Clone, Debug)]
pub enum SharedItem {
    /// Ann's words.
    Forward(String),
    /// The place named "Elm Cafe".
    Location,
    /// Ann's card.
    Contact,
    /// The message answers one with this photo.
    QuotedPhoto(Vec<u8>),
}

impl From<SharedItem> for UserMessage {
    fn from(shared: SharedItem) -> Self {
        Self { shared: Some(shared), ..Self::default() }
    }
}

impl From<&str> for UserMessage {
    fn from(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl From<String> for UserMessage {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Media> for UserMessage {
    fn from(media: Media) -> Self {
        Self { media: Some(media), ..Self::default() }
    }
}

impl UserMessage {
    /// UserMessage in a group, mentioning the bot.
    pub fn in_group(self, group: impl ToString) -> Self {
        Self { group: Some((group.to_string(), true)), ..self }
    }

    /// When it was said, in Unix milliseconds.
    fn at(&self) -> u64 {
        crate::server::now() - self.seconds_ago * 1000
    }
}

fn rfc3339(milliseconds: u64) -> String {
    jiff::Timestamp::from_millisecond(milliseconds as i64).expect("a sane time").to_string()
}
