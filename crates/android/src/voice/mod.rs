//! The phone's microphone, recogniser and voice, and the ways to a task that need no page.

mod assistant;
mod wake;

pub(crate) use assistant::Assistant;

use crate::{Bridge, Op, facts::FactsWatcher, grants::Grant, host::OFFER, networks, on_drop::OnDrop};
use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tapline_base::{Lang, Words, words};
use tapline_voice::{Abilities, Audio, Microphone, MicrophoneEvent, MobileDataProxy, Source};
use tokio::sync::{mpsc, watch};
use url::Url;

const ABILITIES: Op = Op::new("hearing", "main");
const HEAR: Op = Op::new("hear", "main");
const FINISH: Op = Op::new("hear_finish", "main");
const CLOSE: Op = Op::new("hear_close", "main");
const SAY: Op = Op::new("say", "main");
const STOP_SPEAKING: Op = Op::new("stop_speaking", "main");
/// A broken engine never says that it has finished.
const SPEAKING_LIMIT: Duration = Duration::from_secs(180);
/// Far more than arrive while the core is busy.
const SOUNDS_WAITING: usize = 256;

pub(crate) struct AndroidAudio {
    bridge: Bridge,
    facts: FactsWatcher,
    /// The host has one microphone, so a new session ends the last.
    session: Arc<Mutex<Option<Session>>>,
    /// How many are listening or speaking. The wake phrase gives way to them.
    users: watch::Sender<usize>,
    spoken: watch::Sender<u32>,
}

struct Session {
    id: u32,
    sounds: mpsc::Sender<MicrophoneEvent>,
    /// The request to make if the recogniser on the device lacks the language.
    otherwise: Option<Value>,
}

#[derive(Deserialize)]
struct Report {
    id: u32,
    #[serde(flatten)]
    news: SoundEvent,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum SoundEvent {
    /// In Base64. Empty at the end.
    Samples(String),
    Decibels(f32),
    Partial(String),
    Said(String),
    /// One of `SpeechRecognizer`'s codes.
    Error(i32),
}

impl AndroidAudio {
    pub fn new(bridge: &Bridge) -> Self {
        #[derive(Deserialize)]
        struct SpeechFinished {
            id: u32,
        }
        let session = Arc::new(Mutex::new(None));
        let spoken = watch::Sender::new(0);
        let current = session.clone();
        let host = bridge.clone();
        let ended = spoken.clone();
        bridge.on("sound", move |report| route_report(report, &mut current.lock(), &host));
        bridge.on("spoken", move |SpeechFinished { id }| _ = ended.send_replace(id));
        Self {
            bridge: bridge.clone(),
            facts: FactsWatcher::new(bridge),
            session,
            users: watch::Sender::new(0),
            spoken,
        }
    }

    /// The phone's own regional form, if it is of that language.
    async fn locale(&self, lang: Lang) -> String {
        let own =
            self.facts.now().await.ok().map(|facts| facts.locale).filter(|own| Lang::of_locale(own) == lang);
        own.unwrap_or_else(|| if lang == Lang::Zh { "zh-CN" } else { "en-US" }.into())
    }

    /// `engines` are tried in turn, and `keep` lives as long as the microphone is open.
    async fn hear(&self, engines: &[&str], lang: Lang, keep: Option<OnDrop>) -> Result<Microphone, Words> {
        let id: u32 = rand::random();
        let locale = self.locale(lang).await;
        let mut requests = engines.iter().map(|engine| json!({"id": id, "engine": engine, "locale": locale}));
        let request = requests.next().unwrap_or_default();
        let (hear, sounds) = mpsc::channel(SOUNDS_WAITING);
        *self.session.lock() = Some(Session { id, sounds: hear, otherwise: requests.next() });
        let closing = self.bridge.tell_on_drop(CLOSE, json!({"id": id}));
        let bridge = self.bridge.clone();
        if !self.bridge.ask::<bool>(HEAR, request).await? {
            return Err(not_allowed());
        }
        let finish = move || {
            let _open_until_dropped = (&closing, &keep);
            bridge.tell(FINISH, json!({"id": id}));
        };
        Ok(Microphone { sounds, finish: Box::new(finish) })
    }

    fn occupy(&self) -> OnDrop {
        let users = self.users.clone();
        users.send_modify(|users| *users += 1);
        OnDrop::new(move || users.send_modify(|users| *users -= 1))
    }
}

#[async_trait]
impl Audio for AndroidAudio {
    async fn abilities(&self) -> Abilities {
        self.bridge.ask(ABILITIES, json!({})).await.unwrap_or_default()
    }

    async fn open(&self, source: Source, lang: Lang) -> Result<Microphone, Words> {
        let occupied = self.occupy();
        self.bridge.tell(STOP_SPEAKING, json!({}));
        self.bridge.tell(OFFER, json!({"grant": Grant::Microphone}));
        let engines: &[&str] = match source {
            Source::Samples => &["samples"],
            Source::Recogniser if self.abilities().await.on_device => &["on_device", "default"],
            Source::Recogniser => &["default"],
        };
        self.hear(engines, lang, Some(occupied)).await
    }

    async fn say(&self, text: &str, lang: Lang) {
        let id: u32 = rand::random();
        let mut spoken = self.spoken.subscribe();
        let _occupied = self.occupy();
        let _stop_speaking = self.bridge.tell_on_drop(STOP_SPEAKING, json!({"id": id}));
        // Whoever is speaking into the microphone goes first.
        if self.session.lock().as_ref().is_some_and(|session| !session.sounds.is_closed())
            && *self.users.borrow() > 1
        {
            return;
        }
        self.bridge.tell(SAY, json!({"id": id, "text": text, "locale": self.locale(lang).await}));
        self.bridge.clock().timeout(SPEAKING_LIMIT, spoken.wait_for(|spoken| *spoken == id)).await.ok();
    }

    async fn is_locked(&self) -> bool {
        !self.facts.now().await.is_ok_and(|facts| !facts.keyguard && !facts.pin)
    }

    async fn mobile_data_proxy(&self, service: &Url) -> Option<MobileDataProxy> {
        networks::over_mobile_data(&self.bridge, service).await
    }
}

fn route_report(Report { id, news }: Report, current: &mut Option<Session>, bridge: &Bridge) {
    let Some(session) = current.as_mut().filter(|session| session.id == id) else { return };
    let sound = match news {
        SoundEvent::Samples(samples) if samples.is_empty() => return *current = None,
        SoundEvent::Samples(samples) => {
            MicrophoneEvent::Samples(BASE64_STANDARD.decode(samples).unwrap_or_default().into())
        }
        // Recognisers report from about -2 to 10.
        SoundEvent::Decibels(level) => MicrophoneEvent::Loudness(((level + 2.0) / 12.0).clamp(0.0, 1.0)),
        SoundEvent::Partial(text) => MicrophoneEvent::Partial(text),
        SoundEvent::Said(text) => MicrophoneEvent::Recognised(text),
        SoundEvent::Error(code) => match (code, session.otherwise.take()) {
            // No speech, and no match.
            (6 | 7, _) => MicrophoneEvent::Recognised(String::new()),
            (9, _) => MicrophoneEvent::Failed(not_allowed()),
            (12 | 13, Some(request)) => return bridge.tell(HEAR, request),
            (3, _) => MicrophoneEvent::Failed(words!(
                "The microphone cannot be used. Another app or a call may have it.",
                "无法使用麦克风，它可能正被其他应用或通话占用。"
            )),
            _ => MicrophoneEvent::Failed(words!(
                "Android's recogniser failed (error {code}). It may need the internet or a language pack. Or set [voice] engine to service.",
                "Android 的语音识别失败（错误 {code}），它可能需要联网或下载语言包。也可以把 [voice] engine 设为 service。"
            )),
        },
    };
    session.sounds.try_send(sound).ok();
}

fn not_allowed() -> Words {
    words!(
        "Allow Tapline to use the microphone, on its Device page, and try again.",
        "请在 Tapline 的“设备”页面允许使用麦克风，然后重试。"
    )
}
