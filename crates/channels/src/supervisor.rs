//! Keeps one channel connected.

use crate::{Channel, ChannelError, Inbox, Incoming};
use async_trait::async_trait;
use futures_util::FutureExt;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};
use tapline_base::{Clock, Host, Notice, Words, words};
use tapline_net::Backoff;
use tokio::sync::watch;

const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A link that fails sooner than this counts as one more failed try, so flapping slows down too.
const STEADY: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum ConnectionState {
    #[default]
    Connecting,
    Connected {
        account: String,
    },
    Retrying {
        why: Words,
    },
    Stopped {
        why: Words,
    },
}

/// Listens and reconnects until dropped. It returns only when a credential is wrong.
pub async fn supervise(
    channel: Arc<dyn Channel>,
    inbox: Arc<dyn Inbox>,
    clock: Clock,
    host: Arc<dyn Host>,
    state: watch::Sender<ConnectionState>,
) {
    let mut network = host.network_changes();
    let mut backoff = Backoff::new(FIRST_WAIT, LONGEST_WAIT);
    let inbox = Arc::new(SupervisedInbox { inbox, host, state: state.clone(), account: Mutex::default() });
    state.send_replace(ConnectionState::Connecting);
    loop {
        let began = clock.uptime();
        let ended = tokio::select! {
            ended = AssertUnwindSafe(channel.listen(inbox.clone())).catch_unwind() => Some(ended),
            () = changed(&mut network) => None,
        };
        let was_up = inbox.account.lock().take().is_some();
        let failure = match ended {
            Some(Ok(Err(failure))) => failure,
            Some(Err(_panic)) => ChannelError::transient(words!(
                "The link broke on a fault in Tapline itself. Its log says where.",
                "连接因 Tapline 自身的故障而中断，详情见日志。"
            )),
            None => {
                state.send_replace(ConnectionState::Connecting);
                continue;
            }
        };
        tracing::warn!("chat link failed: {failure}");
        let vendor_asks = match &failure {
            ChannelError::Credentials(why) => {
                state.send_replace(ConnectionState::Stopped { why: why.clone() });
                return;
            }
            ChannelError::Transient { after, .. } => after.unwrap_or_default(),
            _ => Duration::ZERO,
        };
        state.send_replace(ConnectionState::Retrying { why: failure.words().clone() });
        if was_up && clock.since(began) >= STEADY {
            backoff.reset();
        }
        let ours = clock.sleep(backoff.next_jittered());
        // A new network cuts our own wait short, but not the vendor's.
        clock.sleep(vendor_asks).await;
        tokio::select! {
            () = ours => {}
            () = changed(&mut network) => backoff.reset(),
        }
    }
}

async fn changed(network: &mut Option<watch::Receiver<()>>) {
    if let Some(network) = network
        && network.changed().await.is_ok()
    {
        return;
    }
    std::future::pending().await
}

/// Passes everything on, and notes when the link is up.
struct SupervisedInbox {
    inbox: Arc<dyn Inbox>,
    host: Arc<dyn Host>,
    state: watch::Sender<ConnectionState>,
    /// Set while the link is up.
    account: Mutex<Option<String>>,
}

#[async_trait]
impl Inbox for SupervisedInbox {
    async fn deliver(&self, mut batch: Vec<Incoming>, cursor: Option<String>) -> Result<(), Words> {
        // What a misshapen event leaves. All such would count as one message, or one person.
        batch.retain(|it| [&it.id, &it.sender.id, &it.chat.id].iter().all(|id| !id.is_empty()));
        self.inbox.deliver(batch, cursor).await
    }

    fn cursor(&self) -> Option<String> {
        self.inbox.cursor()
    }

    async fn keep(&self, key: &str, value: Option<String>) -> Result<(), Words> {
        self.inbox.keep(key, value).await
    }

    fn keep_lazily(&self, key: &str, value: String) {
        self.inbox.keep_lazily(key, value);
    }

    fn kept(&self, key: &str) -> Option<String> {
        self.inbox.kept(key)
    }

    fn owners(&self) -> Vec<String> {
        self.inbox.owners()
    }

    fn commands(&self) -> Vec<(&'static str, Words)> {
        self.inbox.commands()
    }

    fn sending(&self, trouble: Option<&Words>) -> bool {
        let Some(account) = &*self.account.lock() else { return false };
        let now = match trouble {
            Some(why) => ConnectionState::Retrying {
                why: words!("Replies are waiting.", "回复暂时发不出去。").then(why),
            },
            None => ConnectionState::Connected { account: account.clone() },
        };
        self.state.send_if_modified(|state| std::mem::replace(state, now.clone()) != now);
        true
    }

    fn also_called(&self, name: &str) {
        self.inbox.also_called(name);
    }

    fn notify(&self, notice: &Notice) {
        self.host.notify(notice);
    }

    fn connected(&self, account: &str) {
        *self.account.lock() = Some(account.to_owned());
        self.sending(None);
        self.inbox.connected(account);
    }
}
