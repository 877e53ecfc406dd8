//! Keeps one channel connected.

use crate::{Channel, ChannelError, Inbox, Incoming};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, Host, Notice, Words};
use tapline_net::Backoff;
use tokio::sync::watch;

const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A link that fails sooner than this counts as one more failed try, so flapping slows down too.
const STEADY: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum LinkState {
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
    state: watch::Sender<LinkState>,
) {
    let mut network = host.network_changes();
    let mut backoff = Backoff::new(FIRST_WAIT, LONGEST_WAIT);
    let inbox = Arc::new(Watched { inbox, host, state: state.clone() });
    state.send_replace(LinkState::Connecting);
    loop {
        let began = clock.uptime();
        let failure = tokio::select! {
            Err(failure) = channel.listen(inbox.clone()) => failure,
            () = changed(&mut network) => {
                state.send_replace(LinkState::Connecting);
                continue;
            }
        };
        tracing::warn!("chat link failed: {failure}");
        let vendor_asks = match &failure {
            ChannelError::Credentials(why) => {
                state.send_replace(LinkState::Stopped { why: why.clone() });
                return;
            }
            ChannelError::Passing { after, .. } => after.unwrap_or_default(),
            _ => Duration::ZERO,
        };
        let was = state.send_replace(LinkState::Retrying { why: failure.words().clone() });
        if matches!(was, LinkState::Connected { .. }) && clock.since(began) >= STEADY {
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
struct Watched {
    inbox: Arc<dyn Inbox>,
    host: Arc<dyn Host>,
    state: watch::Sender<LinkState>,
}

#[async_trait]
impl Inbox for Watched {
    async fn deliver(&self, batch: Vec<Incoming>, cursor: Option<String>) -> Result<(), Words> {
        let _awake = self.host.stay_awake();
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

    fn also_called(&self, name: &str) {
        self.inbox.also_called(name);
    }

    fn notify(&self, notice: &Notice) {
        self.host.notify(notice);
    }

    fn connected(&self, account: &str) {
        self.state.send_replace(LinkState::Connected { account: account.to_owned() });
        self.inbox.connected(account);
    }
}
