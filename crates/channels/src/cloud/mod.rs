//! A WebSocket to the user's own server: a chat that is only shown and, if allowed, tasks. Each
//! task is a chat of its own, so that no task is taken for a correction or an answer.

mod chat;
mod connection;
mod settings;

use crate::{
    Abilities, Channel, ChannelError, Chat, Inbox, Outgoing, Purpose,
    markup::Content,
    wire::{RestClient, check_size},
};
use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
pub use chat::{ChatLine, CloudChat, LineKind};
use parking_lot::Mutex;
use serde_json::{Value, json};
pub use settings::Settings;
use std::{convert::Infallible, sync::Arc, time::Duration};
use tapline_base::{Part, Secret};
use tokio::sync::{mpsc, oneshot};

/// The server's id as an owner.
const SERVER: &str = "server";
/// Before a task's id, it makes the id of that task's chat.
const TASK: &str = "task:";
const FILE_LIMIT: usize = 10 << 20;

/// Told once the server has a frame, or has refused it.
type ConfirmSender = oneshot::Sender<Result<(), ChannelError>>;

struct Cloud {
    rest: RestClient,
    url: String,
    host: String,
    token: Secret,
    session_id: String,
    accept_tasks: bool,
    chat: Arc<chat::Shared>,
    /// The way into the link; closed while there is none.
    frames: Mutex<Option<mpsc::Sender<(Value, ConfirmSender)>>>,
}

impl Cloud {
    /// Without the path, which may hold a key; with the scheme, so that no screen's text is taken
    /// for the bot's name.
    fn account(&self) -> String {
        format!("{}://{}", self.url.split(':').next().unwrap_or_default(), self.host)
    }

    fn open_frames(&self) -> Option<mpsc::Sender<(Value, ConfirmSender)>> {
        self.frames.lock().clone().filter(|frames| !frames.is_closed())
    }

    fn chat(&self, inbox: Arc<dyn Inbox>) -> CloudChat {
        CloudChat { inbox, clock: self.rest.clock.clone(), shared: self.chat.clone(), server: self.server() }
    }

    /// Tells one server from another in what is stored. It is a digest, since an address may hold a key.
    fn server(&self) -> String {
        let address = self.url.split('?').next().unwrap_or_default().trim_end_matches('/');
        BASE64_STANDARD.encode(ring::digest::digest(&ring::digest::SHA256, address.as_bytes()))
    }
}

#[async_trait]
impl Channel for Cloud {
    fn abilities(&self, chat: &Chat) -> Abilities {
        Abilities {
            one_order: chat.id.starts_with(TASK),
            is_program: true,
            progress_pace: Duration::from_millis(500),
            ..Abilities::default()
        }
    }

    async fn check(&self) -> Result<String, ChannelError> {
        // A second connection might displace the first.
        if self.open_frames().is_none() {
            self.connect().await?;
        }
        Ok(self.account())
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        self.run_connection(self.chat(inbox)).await
    }

    fn cloud_chat(&self, inbox: Arc<dyn Inbox>) -> Option<CloudChat> {
        Some(self.chat(inbox))
    }

    /// Files go first, so that a result is its task's last frame.
    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        let (media, words): (Vec<_>, Vec<_>) = parts.into_iter().partition(Part::is_media);
        media.into_iter().map(|part| vec![part]).chain([words]).filter(|piece| !piece.is_empty()).collect()
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        // A task's anchor names the server that gave it.
        if piece.chat.id.starts_with(TASK) && !piece.anchor.is_empty() && piece.anchor != self.server() {
            let why = tapline_base::words!(
                "The server that gave this task was replaced.",
                "下达这个任务的服务器已被更换。"
            );
            return Err(ChannelError::Rejected(why));
        }
        let (mut frame, (confirm_to, told)) = (frame(piece)?, oneshot::channel());
        frame["key"] = piece.key.into();
        if let Some(frames) = self.open_frames() {
            frames.send((frame, confirm_to)).await.ok();
        } else {
            drop(confirm_to);
        }
        told.await.map_err(|_| self.rest.dropped("not connected"))?.map(|()| String::new())
    }
}

fn frame(piece: Outgoing<'_>) -> Result<Value, ChannelError> {
    let id = piece.chat.id.strip_prefix(TASK);
    let text = piece.parts.iter().filter_map(Part::text).collect::<Vec<_>>().join("\n");
    let content = Content::of(piece.parts);
    if let Some(media) = content.media {
        check_size(media.content, FILE_LIMIT)?;
        return Ok(
            json!({"type": "file", "id": id, "name": media.name, "data": BASE64_STANDARD.encode(media.content)}),
        );
    }
    Ok(match piece.purpose {
        Purpose::Result { success, .. } => {
            json!({"type": "result", "id": id, "success": success, "text": text})
        }
        Purpose::Question => json!({"type": "question", "id": id, "text": text, "choices": content.choices}),
        Purpose::Progress => json!({"type": "progress", "id": id, "text": text}),
        Purpose::Remark => json!({"type": "note", "id": id, "text": text}),
    })
}
