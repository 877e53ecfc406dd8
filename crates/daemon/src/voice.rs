//! What a voice may do. It proves no identity: it gives no task while the phone is locked, and
//! since it only ever submits tasks, it can answer no question.

use crate::Daemon;
use std::sync::Arc;
use tapline_base::{Lang, Words, text::cut, words};
use tapline_channels::StyledText;
use tapline_gateway::{GatewayEvent, Order, Origin};
use tapline_net::{is_local, web_address};
use tapline_voice::{Audio, Engine, Microphone, Source, Speech, Utterance, nothing_heard};
use tokio::sync::broadcast::error::RecvError;

/// About a minute. The whole answer is in the chat or a notification.
const SPOKEN_CHARS: usize = 600;

impl Daemon {
    pub fn set_audio(&self, audio: Arc<dyn Audio>) {
        self.wiring().audio = Some(audio);
    }

    /// The console shows the wake phrase only from now on.
    pub fn offer_wake_phrase(&self) {
        self.wiring().can_wake = true;
    }

    /// Takes out of the settings' schema what this device cannot do.
    pub(crate) fn restrict_voice_schema(&self, schema: &mut serde_json::Value) {
        let wiring = self.wiring();
        if let Some(keys) = schema["properties"]["voice"]["properties"].as_object_mut() {
            keys.retain(|key, _| match key.as_str() {
                "engine" => wiring.audio.is_some(),
                "wake" | "wake_phrase" => wiring.can_wake,
                _ => true,
            });
        }
    }

    pub(crate) fn audio(&self) -> Option<Arc<dyn Audio>> {
        self.wiring().audio.clone()
    }

    /// The device's own, with the engine that is set; or with the service, if it has no recogniser.
    pub async fn open_microphone(&self, lang: Lang) -> Result<Microphone, Words> {
        let audio = self.audio().ok_or_else(|| words!("There is no microphone.", "没有麦克风。"))?;
        if self.settings().voice.engine == Engine::System && audio.abilities().await.recogniser {
            return audio.open(Source::Recogniser, lang).await;
        }
        self.speech()?;
        audio.open(Source::Samples, lang).await
    }

    /// Fails, saying how to set one, if there is no service. Ask before anyone speaks in vain.
    pub(crate) fn speech(&self) -> Result<Speech, Words> {
        let settings = self.settings();
        Speech::new(&settings.speech, &settings.network, self.clock().clone())
    }

    pub async fn transcript_of(&self, heard: Utterance) -> Result<String, Words> {
        let wav = match heard {
            Utterance::Text(text) => return Ok(text),
            Utterance::Wav(wav) => wav,
        };
        let settings = self.settings();
        let mut speech = settings.speech.clone();
        let direct = speech.proxy.is_empty() && settings.network.proxy.is_empty();
        let detour = match (self.audio(), web_address(&speech.base_url)) {
            (Some(audio), Some(service)) if direct && !is_local(&service) => {
                audio.mobile_data_proxy(&service).await
            }
            _ => None,
        };
        if let Some(detour) = &detour {
            speech.proxy = detour.proxy.clone();
        }
        let text = Speech::new(&speech, &settings.network, self.clock().clone())?
            .transcribe("speech.wav", wav)
            .await?;
        if text.contains(char::is_alphanumeric) { Ok(text) } else { Err(nothing_heard()) }
    }

    /// Submits what was said, from the chat that `origin` gives for it. The future gives the answer.
    pub async fn submit_spoken<F: FnOnce(&str) -> Origin>(
        &self,
        text: String,
        lang: Lang,
        origin: F,
    ) -> Result<impl Future<Output = String> + use<F>, Words> {
        let gateway = self.gateway();
        let handle = if tapline_gateway::says_stop(&text) {
            gateway.stop();
            self.car().inspect(tapline_car::Car::stop).ok();
            None
        } else {
            self.admit_voice(&text).await?;
            Some(gateway.submit_spoken(Order { origin: origin(&text), text, lang, first: false })?)
        };
        Ok(async move {
            let Some(handle) = handle else { return String::new() };
            let answer = handle.outcome().await.map(|outcome| StyledText::of(&outcome.answer).plain());
            cut(&answer.unwrap_or_default(), SPOKEN_CHARS).into_owned()
        })
    }

    async fn admit_voice(&self, text: &str) -> Result<(), Words> {
        if let Some(audio) = self.audio()
            && audio.is_locked().await
        {
            return Err(words!("Unlock the phone first.", "请先解锁手机。"));
        }
        let activity = self.gateway().activity();
        if activity.question.is_some() {
            return Err(words!(
                "A question is open, and a voice cannot answer it. Type or tap your answer.",
                "有一个问题在等待回答，但不能用语音回答。请打字或点按回答。"
            ));
        }
        // A task can make the phone speak.
        if activity.running.is_some()
            || activity.driver.is_some()
            || self.gateway().executor().typed_lately(text)
        {
            return Err(words!(
                "That may have been the phone's own sound. While a task runs, a voice can only say “stop”.",
                "这可能是手机自己发出的声音。任务进行时，语音只能说“停止”。"
            ));
        }
        Ok(())
    }

    /// A microphone could take our own voice for the answer to a question.
    pub(crate) fn may_speak(&self, text: &str) -> bool {
        !text.is_empty() && self.settings().voice.speak && self.gateway().activity().question.is_none()
    }

    /// With the device's voice, until a question opens.
    pub async fn speak(&self, text: &str, lang: Lang) {
        let mut events = self.gateway().subscribe();
        let Some(audio) = self.audio().filter(|_| self.may_speak(text)) else { return };
        let asked = async {
            while !matches!(events.recv().await, Ok(GatewayEvent::Asked { .. }) | Err(RecvError::Lagged(_))) {
            }
        };
        tokio::select! {
            () = asked => {}
            () = audio.say(text, Lang::of_text(text).unwrap_or(lang)) => {}
        }
    }
}
