//! The person's own chat with the server: what was said, and what is still to be sent.

use crate::Inbox;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Clock, Words, text::cut, words};
use tokio::sync::{Mutex, watch};

const LINES: u64 = 500;
const LINE_CHARS: usize = 20_000;
const UNSENT: usize = 100;
const INDEX_KEY: &str = "chat";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLine {
    pub id: u64,
    pub at: Timestamp,
    pub kind: LineKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    /// Typed here, and waiting for the link.
    Unsent,
    /// Typed for a server that was replaced before it could be sent.
    Withheld,
    Sent,
    Text,
    Push,
    Error,
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    last: u64,
    unsent: Vec<u64>,
    /// Which server they are for.
    server: Option<String>,
}

#[derive(Default)]
pub(super) struct Shared {
    writing: Mutex<()>,
    changed: watch::Sender<()>,
}

/// From [`Channel::cloud_chat`](crate::Channel::cloud_chat). Nothing in it is ever run as a task.
#[derive(Clone)]
pub struct CloudChat {
    pub(super) inbox: Arc<dyn Inbox>,
    pub(super) clock: Clock,
    pub(super) shared: Arc<Shared>,
    pub(super) server: String,
}

impl CloudChat {
    /// The lines that are still kept, from this id on.
    pub fn lines_from(&self, id: u64) -> Vec<ChatLine> {
        let last = self.index().last;
        (id.max(last.saturating_sub(LINES) + 1)..=last).filter_map(|id| self.line(id)).collect()
    }

    /// Ticks when a line is added or sent.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.shared.changed.subscribe()
    }

    /// Stores the text; it leaves now, or when the link is back.
    pub async fn say(&self, text: &str) -> Result<(), Words> {
        if text.trim().is_empty() || text.chars().count() > LINE_CHARS {
            return Err(words!(
                "A message has from 1 to {LINE_CHARS} characters.",
                "消息长度须为 1 到 {LINE_CHARS} 个字符。"
            ));
        }
        self.withhold_from_new_server().await?;
        if self.index().unsent.len() >= UNSENT {
            return Err(words!(
                "{UNSENT} messages are already waiting for the server. Try again once it is back.",
                "已有 {UNSENT} 条消息在等待发送，请在服务器恢复后再试。"
            ));
        }
        self.add(LineKind::Unsent, text).await.map(drop)
    }

    /// Keeps only what is still to be sent.
    pub async fn erase(&self) -> Result<(), Words> {
        let _writing = self.shared.writing.lock().await;
        let gone = self.lines_from(0).into_iter().filter(|line| line.kind != LineKind::Unsent);
        try_join_all(gone.map(async |line| self.inbox.keep(&slot(line.id), None).await)).await.map(drop)
    }

    pub(super) async fn add(&self, kind: LineKind, text: &str) -> Result<ChatLine, Words> {
        let _writing = self.shared.writing.lock().await;
        let mut index = self.index();
        index.last += 1;
        index.server = Some(self.server.clone());
        index.unsent.extend((kind == LineKind::Unsent).then_some(index.last));
        let line =
            ChatLine { id: index.last, at: self.clock.now(), kind, text: cut(text, LINE_CHARS).into() };
        self.write(&line, &index).await.map(|()| line)
    }

    /// What was written to one server is not for the next one to read.
    pub(super) async fn withhold_from_new_server(&self) -> Result<(), Words> {
        let _writing = self.shared.writing.lock().await;
        let mut index = self.index();
        if index.server.as_ref().is_none_or(|server| *server == self.server) {
            return Ok(());
        }
        for line in self.unsent_after(0) {
            index.unsent.retain(|id| *id != line.id);
            self.write(&ChatLine { kind: LineKind::Withheld, ..line }, &index).await?;
        }
        Ok(())
    }

    pub(super) fn unsent_after(&self, id: u64) -> Vec<ChatLine> {
        self.index().unsent.into_iter().filter(|unsent| *unsent > id).filter_map(|id| self.line(id)).collect()
    }

    pub(super) async fn mark_sent(&self, line: ChatLine) -> Result<(), Words> {
        let _writing = self.shared.writing.lock().await;
        let mut index = self.index();
        index.unsent.retain(|id| *id > line.id);
        self.write(&ChatLine { kind: LineKind::Sent, ..line }, &index).await
    }

    async fn write(&self, line: &ChatLine, index: &Index) -> Result<(), Words> {
        let line_kept = self.inbox.keep(&slot(line.id), serde_json::to_string(line).ok()).await;
        let kept = self.inbox.keep(INDEX_KEY, serde_json::to_string(index).ok()).await;
        self.shared.changed.send_replace(());
        line_kept.and(kept)
    }

    fn index(&self) -> Index {
        self.inbox.kept(INDEX_KEY).and_then(|kept| serde_json::from_str(&kept).ok()).unwrap_or_default()
    }

    fn line(&self, id: u64) -> Option<ChatLine> {
        serde_json::from_str(&self.inbox.kept(&slot(id))?).ok().filter(|line: &ChatLine| line.id == id)
    }
}

/// A new line takes the place of the oldest.
fn slot(id: u64) -> String {
    format!("chat/{}", id % LINES)
}
