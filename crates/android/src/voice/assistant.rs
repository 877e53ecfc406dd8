//! A spoken task, from the assistant gesture, the floating button or the wake phrase. Its answer
//! is spoken, and is a notification too.

use super::{AndroidAudio, wake};
use crate::{Bridge, Op, local};
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;
use tapline_base::{Lang, Notice, Words, words};
use tapline_daemon::Daemon;
use tapline_voice::{Audio, Progress, Until};
use tokio::{sync::watch, task::JoinSet};

const CARD: Op = Op::new("listening", "main");
const CLOSE_CARD: Op = Op::new("listened", "main");

/// What `ListenActivity` last reported.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Card {
    Open,
    /// Its button was pressed: all is said.
    Done,
    #[default]
    Gone,
}

pub(crate) struct Assistant {
    pub audio: Arc<AndroidAudio>,
    card: watch::Sender<Card>,
}

impl Assistant {
    pub fn new(bridge: &Bridge) -> Self {
        #[derive(Deserialize)]
        struct Report {
            card: Card,
        }
        let card = watch::Sender::default();
        let reported = card.clone();
        bridge.on("listen", move |report: Report| _ = reported.send_replace(report.card));
        Self { audio: Arc::new(AndroidAudio::new(bridge)), card }
    }

    pub async fn serve(&self, daemon: &Daemon) {
        if self.audio.abilities().await.on_device {
            daemon.offer_wake_phrase();
        }
        let mut answers = JoinSet::new();
        let mut wake = wake::Listener::new(&self.audio, daemon);
        loop {
            let woken = tokio::select! {
                biased;
                () = self.wait_for_card(|card| card != Card::Gone) => None,
                rest = wake.next() => Some(rest),
            };
            let lang =
                self.audio.facts.now().await.map(|facts| Lang::of_locale(&facts.locale)).unwrap_or_default();
            let said = match woken {
                None => self.listen_on_card(daemon, lang).await,
                Some(order) if !order.is_empty() => Some(Ok(order)),
                Some(_) => {
                    self.audio.say(words!("Yes?", "请说。").get(lang), lang).await;
                    Some(listen(daemon, lang, std::future::pending(), &drop).await)
                }
            };
            while answers.try_join_next().is_some() {}
            answers.spawn(answer(daemon.clone(), said, lang));
        }
    }

    /// `None` if the person changed their mind.
    async fn listen_on_card(&self, daemon: &Daemon, lang: Lang) -> Option<Result<String, Words>> {
        let bridge = &self.audio.bridge;
        let show = |progress| match progress {
            Progress::Level { loudness, .. } => bridge.tell(CARD, json!({"loudness": loudness})),
            Progress::Partial { text } => bridge.tell(CARD, json!({"text": text})),
            Progress::Recognising => {
                bridge.tell(CARD, json!({"title": words!("Recognising…", "正在识别…").get(lang)}))
            }
        };
        bridge.tell(CARD, json!({"title": words!("Listening…", "正在聆听…").get(lang)}));
        let said = tokio::select! {
            biased;
            () = self.wait_for_card(|card| card == Card::Gone) => return None,
            said = listen(daemon, lang, self.wait_for_card(|card| card == Card::Done), &show) => said,
        };
        bridge.ask::<()>(CLOSE_CARD, json!({})).await.ok();
        self.card.send_replace(Card::Gone);
        Some(said)
    }

    async fn wait_for_card(&self, wanted: impl Fn(Card) -> bool) {
        self.card.subscribe().wait_for(|card| wanted(*card)).await.ok();
    }
}

async fn listen(
    daemon: &Daemon,
    lang: Lang,
    done: impl Future<Output = ()>,
    show: &(dyn Fn(Progress) + Sync),
) -> Result<String, Words> {
    let heard =
        daemon.open_microphone(lang).await?.listen(daemon.clock(), Until::Silence, done, show).await?;
    daemon.transcript_of(heard).await
}

async fn answer(daemon: Daemon, said: Option<Result<String, Words>>, lang: Lang) {
    let Some(said) = said else { return };
    let answered = async { Ok(daemon.submit_spoken(said?, lang, |_| local::origin()).await?.await) };
    let text = answered.await.unwrap_or_else(|why: Words| show_error(&daemon, &why, lang));
    daemon.speak(&text, lang).await;
}

/// Shows it, and returns its text.
pub(super) fn show_error(daemon: &Daemon, why: &Words, lang: Lang) -> String {
    let tag = "voice".into();
    let title = "Tapline".into();
    let text = why.get(lang).to_owned();
    daemon.host().notify(&Notice { tag, title, text: text.clone(), page: "/".into(), ..Notice::default() });
    text
}
