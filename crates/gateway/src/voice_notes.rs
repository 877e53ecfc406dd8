//! A voice note that came without a transcript is transcribed, and then taken like typed words.

use crate::{Gateway, Origin, gateway::Desk};
use futures_util::future::OptionFuture;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Lang, Words, words};
use tapline_channels::{AttachmentKind, Incoming};
use tapline_voice::Speech;
use tokio::sync::oneshot;

const PREFIX: &str = "voice/";
const NOTE_BYTES: usize = 20 << 20;
const WAITING_LIMIT: usize = 16;

/// On disk until it has been heard or answered.
#[derive(Serialize, Deserialize)]
struct Note {
    key: String,
    origin: Origin,
    lang: Lang,
    message: Incoming,
}

pub(crate) struct VoiceNotes {
    /// The service, or why there is none.
    speech: Result<Arc<Speech>, Words>,
    /// The keys of the notes being transcribed.
    waiting: Vec<String>,
    /// Closes when the newest note is done; the next waits for that, so that they keep their order.
    newest: Option<oneshot::Receiver<()>>,
}

impl Default for VoiceNotes {
    fn default() -> Self {
        Self {
            speech: Err(words!("Please type it.", "请改用文字。")), waiting: Vec::new(), newest: None
        }
    }
}

impl Gateway {
    pub fn set_speech(&self, speech: Result<Arc<Speech>, Words>) {
        self.desk().voice_notes.speech = speech;
    }

    async fn listen_to(&self, note: &Note) -> Result<String, Words> {
        let (speech, channel) = {
            let desk = self.desk();
            (
                desk.voice_notes.speech.clone()?,
                desk.links.get(&note.origin.address.channel).map(|link| link.channel.clone()),
            )
        };
        let (Some(channel), Some(audio)) = (channel, note.message.attachments.first()) else {
            return Ok(String::new());
        };
        speech.transcribe(&audio.name, channel.fetch(audio, NOTE_BYTES).await?).await
    }
}

pub(crate) fn is_unheard(message: &Incoming) -> bool {
    let unheard = AttachmentKind::Voice { transcript: None };
    message.text.trim().is_empty() && message.attachments.first().is_some_and(|sent| sent.kind == unheard)
}

impl Desk<'_> {
    pub fn take_voice_note(&mut self, origin: Origin, lang: Lang, message: Incoming) {
        if self.voice_notes.waiting.len() >= WAITING_LIMIT {
            let busy =
                words!("Too many voice notes at once. Try again in a moment.", "语音太多了，请稍后再试。");
            return self.say(&origin, lang, &busy);
        }
        let note = Note { key: format!("{PREFIX}{:020}", self.next_id()), origin, lang, message };
        self.store.put(&note.key, &note);
        self.voice_notes.waiting.push(note.key.clone());
        let (gateway, awake) = (self.gateway.clone(), self.gateway.0.host.stay_awake());
        let (done, newest) = oneshot::channel();
        let earlier = self.voice_notes.newest.replace(newest);
        self.gateway.spawn(async move {
            let _held = (awake, done);
            OptionFuture::from(earlier).await;
            let heard = gateway.listen_to(&note).await;
            gateway.desk().hear_voice_note(note, heard);
            gateway.flush_or_warn().await;
        });
    }

    fn hear_voice_note(&mut self, note: Note, heard: Result<String, Words>) {
        let Note { key, origin, lang, mut message } = note;
        if self.voice_notes.waiting.extract_if(.., |waiting| *waiting == key).next().is_none() {
            return;
        }
        self.store.remove(key);
        let why =
            match heard {
                _ if !self.obeys(&origin.address, &message.sender.id) => return,
                Ok(words) if !words.is_empty() => {
                    message.attachments.iter_mut().take(1).for_each(|audio| {
                        audio.kind = AttachmentKind::Voice { transcript: Some(words.clone()) }
                    });
                    return self.receive(origin, lang, message);
                }
                Ok(_) => words!("I heard no words in it.", "没有听到任何内容。"),
                Err(why) => why,
            };
        self.say(
            &origin,
            lang,
            &words!("I cannot listen to this voice note.", "我无法识别这条语音。").then(&why),
        );
    }

    /// Returns how many there were.
    pub fn drop_voice_notes(&mut self) -> usize {
        let keys = std::mem::take(&mut self.voice_notes.waiting);
        keys.iter().for_each(|key| self.store.remove(key));
        keys.len()
    }

    pub fn recover_voice_notes(&mut self) {
        for Note { key, origin, lang, message } in self.store.all(PREFIX) {
            self.store.remove(key);
            self.receive(origin, lang, message);
        }
    }
}
