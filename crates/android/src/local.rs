//! The phone itself as a chat: orders come from the floating button and from notifications'
//! buttons, and answers are notifications.

use crate::{AndroidHost, Bridge, facts::FactsWatcher};
use async_trait::async_trait;
use serde::Deserialize;
use std::{convert::Infallible, sync::Arc};
use tapline_base::{Clock, Host, Lang, Notice, Part, words};
use tapline_channels::{Abilities, Channel, ChannelError, Chat, Inbox, Incoming, Outgoing, Sender};
use tapline_gateway::Origin;
use tokio::sync::{Mutex, mpsc};

pub const NAME: &str = "phone";

pub(crate) fn origin() -> Origin {
    Origin::direct(NAME, NAME)
}

#[derive(Deserialize)]
struct Order {
    text: String,
}

pub(crate) struct LocalChat {
    host: Arc<AndroidHost>,
    facts: FactsWatcher,
    clock: Clock,
    orders: Mutex<mpsc::Receiver<Order>>,
}

impl LocalChat {
    pub fn new(bridge: &Bridge, host: &Arc<AndroidHost>) -> Self {
        let (clock, orders) = (bridge.clock().clone(), Mutex::new(bridge.queue("order")));
        Self { host: host.clone(), facts: FactsWatcher::new(bridge), clock, orders }
    }

    fn show(&self, parts: &[Part]) {
        let mut notice = Notice {
            tag: NAME.into(),
            title: "Tapline".into(),
            loud: true,
            page: "/".into(),
            ..Notice::default()
        };
        let mut lines = Vec::new();
        for part in parts {
            match part {
                Part::File(file) => lines.push(&*file.name),
                Part::Choices(choices) => notice.choices.clone_from(choices),
                // An image would show the screen that the reader is looking at.
                _ => lines.extend(part.text()),
            }
        }
        notice.text = lines.join("\n");
        if !notice.text.is_empty() {
            self.host.notify(&notice);
        }
    }
}

#[async_trait]
impl Channel for LocalChat {
    fn abilities(&self, _: &Chat) -> Abilities {
        Abilities::default()
    }

    /// The floating button shows it.
    fn wants_progress(&self) -> bool {
        false
    }

    async fn check(&self) -> Result<String, ChannelError> {
        Ok(NAME.into())
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        let mut orders = self.orders.lock().await;
        while let Some(Order { text }) = orders.recv().await {
            let facts = self.facts.now().await.ok();
            let lang = facts.as_ref().map(|facts| Lang::of_locale(&facts.locale));
            let say = |words: tapline_base::Words| {
                self.show(&[Part::Text(words.get(lang.unwrap_or_default()).into())])
            };
            // Before Android 12, a notification's buttons work on the lock screen, for anyone.
            if text != "/stop" && facts.is_none_or(|facts| facts.pin) {
                say(words!("Unlock the phone first.", "请先解锁手机。"));
                continue;
            }
            let sent_at = self.clock.now();
            let message = Incoming {
                id: rand::random::<u64>().to_string(),
                chat: Chat::direct(NAME),
                sender: Sender { id: NAME.into(), name: NAME.into(), lang },
                sent_at,
                text,
                quoted: String::new(),
                attachments: Vec::new(),
                anchor: String::new(),
            };
            inbox.deliver(vec![message], None).await.unwrap_or_else(say);
        }
        std::future::pending().await
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        self.show(piece.parts);
        Ok(piece.key.to_owned())
    }
}
