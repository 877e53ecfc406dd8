use crate::rig::Rig;
use async_trait::async_trait;
use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
    time::Duration,
};
use tapline_base::{Clock, Host, Words};
use tapline_channels::{Abilities, Channel, ChannelError, Chat, Inbox, Outgoing};
use tokio::sync::watch;

/// Fails every try, the third by a panic, and notes when each was made.
struct Down(Clock, Mutex<Vec<f64>>);

#[async_trait]
impl Channel for Down {
    fn abilities(&self, _: &Chat) -> Abilities {
        Abilities::default()
    }

    async fn check(&self) -> Result<String, ChannelError> {
        Err(ChannelError::transient(Words::same("down")))
    }

    async fn listen(&self, _: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        self.1.lock().unwrap().push(self.0.uptime().as_secs_f64());
        let tries = self.1.lock().unwrap().len();
        assert_ne!(tries, 3, "a planned panic");
        Err(self.check().await.unwrap_err())
    }

    async fn send(&self, _: Outgoing<'_>) -> Result<String, ChannelError> {
        self.check().await
    }
}

struct Roaming(watch::Sender<()>);

impl Host for Roaming {
    fn network_changes(&self) -> Option<watch::Receiver<()>> {
        Some(self.0.subscribe())
    }
}

#[tokio::test(start_paused = true)]
async fn waits_double_to_a_minute_for_ever_and_a_new_network_ends_them() {
    let clock = Clock::virtual_time();
    let (down, host) =
        (Arc::new(Down(clock.clone(), Mutex::default())), Arc::new(Roaming(watch::Sender::default())));
    let _rig = Rig::supervise(down.clone(), clock.clone(), host.clone());
    clock.sleep(Duration::from_secs(86_400)).await;
    let tries = down.1.lock().unwrap().clone();
    assert!(tries.len() > 1000);
    for (pair, least) in
        tries.windows(2).zip([2.0, 4.0, 8.0, 16.0, 32.0].into_iter().chain(std::iter::repeat(60.0)))
    {
        assert!((least..least * 1.26).contains(&(pair[1] - pair[0])), "{pair:?} for {least}");
    }
    host.0.send_replace(());
    clock.sleep(Duration::from_millis(10)).await;
    assert_eq!(down.1.lock().unwrap().len(), tries.len() + 1);
}
