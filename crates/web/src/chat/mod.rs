//! The console as a channel: whoever is signed in is an owner already.

mod media;
mod message;

pub(crate) use message::{Message, Piece};

use crate::{Setup, live, live::News};
use async_trait::async_trait;
use media::Media;
use std::{convert::Infallible, sync::Arc};
use tapline_base::{Clock, Lang, Part, Words, text};
use tapline_channels::{Abilities, Channel, ChannelError, Chat, Inbox, Incoming, Outgoing, Sender};
use tapline_gateway::Gateway;
use tapline_storage::Journal;
use tokio::sync::broadcast;

pub(crate) const NAME: &str = "console";
const JOURNAL_BYTES: u64 = 512 << 10;
const MESSAGES_SHOWN: usize = 200;
/// As long as the longest order.
const KEPT_CHARS: usize = 20_000;

pub(crate) struct Conversation {
    journal: Journal,
    pub media: Media,
    gateway: Gateway,
    clock: Clock,
    news: broadcast::Sender<News>,
}

impl Conversation {
    pub fn open(setup: &Setup, news: broadcast::Sender<News>) -> Result<Self, Words> {
        let folder = setup.gateway.folder();
        Ok(Self {
            journal: Journal::open(folder, "chat", JOURNAL_BYTES)?,
            media: Media(folder.subfolder(NAME)?),
            gateway: setup.gateway.clone(),
            clock: setup.clock.clone(),
            news,
        })
    }

    /// The oldest first.
    pub fn messages(&self) -> Vec<Message> {
        let mut messages: Vec<Message> = self.journal.newest("", MESSAGES_SHOWN);
        messages.reverse();
        // After a crash, the outbox sends its last piece again.
        messages.dedup_by(|a, b| a.id == b.id);
        messages
    }

    pub fn erase(&self) -> Result<(), Words> {
        self.journal.erase().and(self.media.erase())
    }

    /// Notes what the owner wrote, and returns it for the inbox.
    pub fn hear(&self, text: String, lang: Lang) -> Incoming {
        let id = format!("owner-{}", rand::random::<u64>());
        self.add(&id, true, vec![Piece::Text { text: text::cut(&text, KEPT_CHARS).into_owned() }]);
        Incoming {
            id,
            chat: Chat::direct(NAME),
            sender: Sender { id: NAME.into(), name: NAME.into(), lang: Some(lang) },
            sent_at: self.clock.now(),
            text,
            quoted: String::new(),
            attachments: Vec::new(),
            anchor: String::new(),
        }
    }

    /// Shows what belongs to no task.
    pub fn show(&self, part: &Part) {
        self.post(&format!("{}-0", self.clock.now().as_millisecond()), std::slice::from_ref(part));
    }

    fn post(&self, id: &str, parts: &[Part]) {
        let pieces = parts.iter().enumerate().map(|(index, part)| {
            // On a full disk, the words still arrive.
            self.piece(part, &format!("{id}-{index}")).unwrap_or_else(|why| Piece::Text { text: why.en })
        });
        self.add(id, false, pieces.collect());
    }

    fn add(&self, id: &str, from_owner: bool, pieces: Vec<Piece>) {
        let message = Message { id: id.to_owned(), at: self.clock.now(), from_owner, pieces };
        self.journal.append(&message);
        self.news.send(live::news("chat", &message)).ok();
    }

    fn piece(&self, part: &Part, name: &str) -> Result<Piece, Words> {
        Ok(match part {
            Part::Text(text) => Piece::ours(text, self.gateway.history()),
            Part::Untrusted(text) => Piece::Text { text: text.clone() },
            Part::Markdown(source) => Piece::markdown(source),
            Part::Choices(choices) => Piece::Choices { choices: choices.clone() },
            Part::Image(image) => {
                let url = self.media.keep(&format!("{name}.jpg"), &image.jpeg)?;
                Piece::Image { url, width: image.width, height: image.height }
            }
            Part::File(file) => {
                Piece::File { url: self.media.keep(name, &file.content)?, name: file.name.clone() }
            }
        })
    }
}

#[async_trait]
impl Channel for Conversation {
    fn abilities(&self, _: &Chat) -> Abilities {
        Abilities::default()
    }

    /// The page follows the steps themselves.
    fn wants_progress(&self) -> bool {
        false
    }

    async fn check(&self) -> Result<String, ChannelError> {
        Ok(NAME.into())
    }

    /// Messages come in by a route.
    async fn listen(&self, _: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        std::future::pending().await
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        self.post(piece.key, piece.parts);
        Ok(piece.key.to_owned())
    }
}
