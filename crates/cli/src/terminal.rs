//! The terminal as a channel: whoever types there is an owner already.

use crate::output::Output;
use async_trait::async_trait;
use rustix::{process::getpgrp, termios::tcgetpgrp};
use std::{
    convert::Infallible,
    io::{self, BufRead, Read},
    path::PathBuf,
    sync::Arc,
};
use tapline_base::{Clock, Part};
use tapline_channels::{Abilities, Channel, ChannelError, Chat, Inbox, Incoming, Outgoing, Sender};
use tokio::sync::mpsc;

pub const NAME: &str = "terminal";
/// Above the longest order, so that the gateway gets to refuse a longer one in words.
const LINE_BYTES: u64 = 256 << 10;

pub struct Terminal {
    pub output: Output,
    pub data: PathBuf,
    pub clock: Clock,
}

/// The lines of stdin, from a thread of their own: a blocked read must not hold up the exit.
pub fn typed_lines() -> mpsc::Receiver<String> {
    let (lines, typed) = mpsc::channel(1);
    std::thread::spawn(move || -> io::Result<()> {
        let mut stdin = io::stdin().lock();
        loop {
            let mut line = Vec::new();
            let length = stdin.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line)?;
            if length as u64 == LINE_BYTES && !line.ends_with(b"\n") {
                stdin.skip_until(b'\n')?;
            }
            if length == 0 || lines.blocking_send(String::from_utf8_lossy(&line).trim().to_owned()).is_err() {
                return Ok(());
            }
        }
    });
    typed
}

/// At their own terminal, the owner need not copy the code.
pub fn approving_reply(question: &[Part]) -> Option<String> {
    let Part::Choices(choices) = question.last()? else { return None };
    choices.iter().map(|choice| choice.reply.clone()).find(|reply| reply.starts_with("/approve "))
}

#[async_trait]
impl Channel for Terminal {
    fn abilities(&self, _: &Chat) -> Abilities {
        Abilities::default()
    }

    async fn check(&self) -> Result<String, ChannelError> {
        Ok(NAME.into())
    }

    /// Goes on after stdin has closed, since answers may still come.
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        // A background job that reads its terminal is suspended.
        if tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != getpgrp()) {
            return std::future::pending().await;
        }
        let mut lines = typed_lines();
        while let Some(text) = lines.recv().await {
            if text.is_empty() {
                continue;
            }
            let message = Incoming {
                id: rand::random::<u64>().to_string(),
                chat: Chat::direct(NAME),
                sender: Sender { id: NAME.into(), name: NAME.into(), lang: Some(self.output.lang) },
                sent_at: self.clock.now(),
                text,
                quoted: String::new(),
                attachments: Vec::new(),
                anchor: String::new(),
            };
            if let Err(why) = inbox.deliver(vec![message], None).await {
                self.output.note(&why);
            }
        }
        std::future::pending().await
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        self.output.print(&self.output.render(piece.parts, &self.data));
        Ok(piece.key.to_owned())
    }
}
