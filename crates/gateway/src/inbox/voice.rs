//! A voice note that came without a transcript is transcribed, and then taken like typed words.

use super::router::{Routed, Router};
use crate::{origin::Origin, state::State, voice_notes::VoiceNote};
use std::sync::Arc;
use tapline_base::{Lang, Words, words};
use tapline_channels::{AttachmentKind, Incoming};

const NOTE_BYTES: usize = 20 << 20;

pub(super) fn needs_transcript(message: &Incoming) -> bool {
    let untranscribed = AttachmentKind::Voice { transcript: None };
    message.text.trim().is_empty()
        && message.attachments.first().is_some_and(|first| first.kind == untranscribed)
}

/// The words of a voice note that came with no text.
pub(super) fn transcript(message: &Incoming) -> Option<&str> {
    let transcript = message.attachments.iter().find_map(|attachment| match &attachment.kind {
        AttachmentKind::Voice { transcript } => transcript.as_deref(),
        _ => None,
    });
    transcript.filter(|_| message.text.trim().is_empty())
}

/// Puts a voice note's transcript in the place of missing text. False if there is none.
pub(super) fn use_transcript(message: &mut Incoming) -> bool {
    let Some(transcript) = transcript(message).map(str::to_owned) else { return false };
    message.text = transcript;
    message.attachments.retain(|attachment| !matches!(attachment.kind, AttachmentKind::Voice { .. }));
    true
}

impl Router {
    pub(super) fn start_transcription(
        self: &Arc<Self>,
        state: &mut State,
        origin: Origin,
        lang: Lang,
        message: Incoming,
    ) {
        let (note, mut place) = match state.voice_notes.add(origin.clone(), lang, message) {
            Ok(added) => added,
            Err(why) => return state.outbox.say(&origin, lang, &why),
        };
        let router = self.clone();
        self.shared.services.spawn_awake(async move {
            place.wait().await;
            let transcript = router.transcribe(&note).await;
            let routed = router.route_transcript(note, transcript);
            if let Some(command) = routed.file_command {
                command.run(&router.shared).await;
            }
            router.store_or_refuse(routed.queued.as_slice()).await;
        });
    }

    /// Takes up the notes that the last process left.
    pub fn recover_voice_notes(self: &Arc<Self>) {
        let state = &mut *self.shared.state.lock();
        for VoiceNote { origin, lang, message, .. } in state.voice_notes.take_stored() {
            // A note has no words yet, so it is transcribed or refused, and nothing is left to do.
            drop(self.route(state, origin, lang, message));
        }
    }

    async fn transcribe(&self, note: &VoiceNote) -> Result<String, Words> {
        let speech = self.shared.state.lock().voice_notes.speech.clone()?;
        let channel = self.shared.channels.get(&note.origin.address.channel);
        let mut transcript = String::new();
        if let (Some(channel), Some(audio)) = (channel, note.message.attachments.first()) {
            transcript = speech.transcribe(&audio.name, channel.fetch(audio, NOTE_BYTES).await?).await?;
        }
        if transcript.is_empty() {
            Err(words!("I heard no words in it.", "没有听到任何内容。"))
        } else {
            Ok(transcript)
        }
    }

    fn route_transcript(self: &Arc<Self>, note: VoiceNote, transcript: Result<String, Words>) -> Routed {
        let state = &mut *self.shared.state.lock();
        if !state.voice_notes.remove(&note) || !self.shared.owners.obeys(&note.origin) {
            return Routed::default();
        }
        let VoiceNote { origin, lang, mut message, .. } = note;
        match transcript {
            Ok(transcript) => {
                if let Some(audio) = message.attachments.first_mut() {
                    audio.kind = AttachmentKind::Voice { transcript: Some(transcript) };
                }
                self.route(state, origin, lang, message)
            }
            Err(why) => {
                let failed = words!("I cannot listen to this voice note.", "我无法识别这条语音。");
                state.outbox.say(&origin, lang, &failed.then(&why));
                Routed::default()
            }
        }
    }
}
