//! The console as a channel: whoever is signed in is an owner already.

mod media;
mod message;

pub(crate) use message::{Message, Piece};

use crate::{Backend, Setup, labels::Failures, live, live::LiveEvent};
use async_trait::async_trait;
use media::Media;
use parking_lot::Mutex;
use std::{collections::VecDeque, convert::Infallible, sync::Arc};
use tapline_base::{Clock, Lang, Part, Words, text};
use tapline_channels::{Abilities, Channel, ChannelError, Chat, Inbox, Incoming, Outgoing, Purpose, Sender};
use tapline_gateway::{Ending, Gateway, Secrecy, TaskRecord};
use tapline_storage::Journal;
use tokio::sync::broadcast;

pub(crate) const NAME: &str = "console";
const WITHHELD: &str = "•••";
const JOURNAL_BYTES: u64 = 512 << 10;
const UNMASKED_KEPT: usize = 20;
const MESSAGES_SHOWN: usize = 200;
/// As long as the longest order.
const KEPT_CHARS: usize = 20_000;

pub(crate) struct Conversation {
    journal: Journal,
    /// The latest messages that the journal holds masked, so that an answer can still be read whole.
    unmasked: Mutex<VecDeque<Message>>,
    pub media: Media,
    gateway: Gateway,
    backend: Arc<dyn Backend>,
    clock: Clock,
    news: broadcast::Sender<LiveEvent>,
}

impl Conversation {
    pub fn open(setup: &Setup, news: broadcast::Sender<LiveEvent>) -> Result<Self, Words> {
        let folder = setup.gateway.folder();
        Ok(Self {
            journal: Journal::open(folder, "chat", JOURNAL_BYTES)?,
            unmasked: Mutex::default(),
            media: Media(folder.subfolder(NAME)?),
            gateway: setup.gateway.clone(),
            backend: setup.backend.clone(),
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
        for whole in self.unmasked.lock().iter() {
            if let Some(masked) = messages.iter_mut().find(|message| message.id == whole.id) {
                masked.clone_from(whole);
            }
        }
        messages
    }

    /// Keeps the questions that are still open, so that they can be answered.
    pub fn erase(&self, open_replies: &[String]) -> Result<(), Words> {
        let activity = self.gateway.activity();
        let asked_here = activity.running.is_some_and(|(_, order)| order.origin.address.channel == NAME);
        let mut kept = self.messages();
        let last_question =
            kept.iter().rfind(|message| message.is_question).map(|message| message.id.clone());
        let awaited = last_question.filter(|_| asked_here && activity.question.is_some());
        kept.retain(|message| {
            let has_open_choice = message.choices().iter().any(|choice| open_replies.contains(&choice.reply));
            has_open_choice || Some(&message.id) == awaited.as_ref()
        });
        let erased = self.journal.erase();
        self.unmasked.lock().clear();
        kept.iter().for_each(|message| self.store(message));
        erased.and(self.media.erase_except(&kept.iter().flat_map(Message::media_urls).collect::<Vec<_>>()))
    }

    /// Notes what the owner wrote, unless it may be a secret, and returns it for the inbox.
    pub fn record_incoming(&self, text: String, lang: Lang) -> Incoming {
        let id = format!("owner-{}", rand::random::<u64>());
        let is_plain = self.gateway.secrecy_in_console(&text) == Secrecy::Plain;
        let masked = self.gateway.executor().mask_message(&text);
        let kept = if is_plain { text::cut(&masked, KEPT_CHARS).into_owned() } else { WITHHELD.to_owned() };
        self.add(&id, None, vec![Piece::Text { text: kept }]);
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
        self.post(
            &format!("{}-0", self.clock.now().as_millisecond()),
            std::slice::from_ref(part),
            Purpose::Remark,
        );
    }

    fn post(&self, id: &str, parts: &[Part], purpose: Purpose) {
        let result_of = match purpose {
            Purpose::Result { task: Some(task), .. } => self.gateway.history().task(task),
            _ => None,
        };
        let pieces = parts.iter().enumerate().map(|(index, part)| {
            let piece = self.piece(part, &format!("{id}-{index}"), result_of.as_ref());
            // On a full disk, the words still arrive.
            piece.unwrap_or_else(|why| Piece::Text { text: format!("{}\n{}", why.en, why.zh) })
        });
        self.add(id, Some(purpose), pieces.collect());
    }

    /// A message from the owner has no purpose.
    fn add(&self, id: &str, purpose: Option<Purpose>, pieces: Vec<Piece>) {
        let is_question = purpose == Some(Purpose::Question);
        let message = Message {
            id: id.to_owned(),
            at: self.clock.now(),
            from_owner: purpose.is_none(),
            is_question,
            lasting_choices: !is_question,
            pieces,
        };
        self.store(&message);
        self.news.send(live::news("chat", &message)).ok();
    }

    fn store(&self, message: &Message) {
        let Some(masked) = message.redacted() else { return self.journal.append(message) };
        let mut unmasked = self.unmasked.lock();
        unmasked.truncate(UNMASKED_KEPT - 1);
        unmasked.push_front(message.clone());
        self.journal.append(&masked);
    }

    fn piece(&self, part: &Part, name: &str, result_of: Option<&TaskRecord>) -> Result<Piece, Words> {
        Ok(match part {
            Part::Text(text) => Piece::text(text, result_of),
            Part::Untrusted(why) if result_of.is_some_and(|record| record.ending == Ending::Failed) => {
                Piece::Text { text: Failures::new(&*self.backend).with_labels(why) }
            }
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
        Abilities { buttons: true, ..Abilities::default() }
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

    /// A text too long for the chat's history becomes its start and a file.
    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        let mut message = Vec::new();
        for part in parts {
            match part.text().filter(|whole| whole.chars().count() > KEPT_CHARS) {
                Some(whole) => {
                    message.push(Part::Untrusted(text::cut(whole, KEPT_CHARS).into_owned()));
                    let content = whole.to_owned().into();
                    message.push(Part::File(tapline_base::File { name: "whole-reply.txt".into(), content }));
                }
                None => message.push(part),
            }
        }
        vec![message]
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        self.post(piece.key, piece.parts, piece.purpose);
        Ok(piece.key.to_owned())
    }
}
