//! The voice notes that wait to be transcribed. Each is stored until then.

use crate::{origin::Origin, services::Services};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Lang, Words, words};
use tapline_channels::Incoming;
use tapline_voice::Speech;
use tokio::sync::oneshot;

const PREFIX: &str = "voice/";
const WAITING_LIMIT: usize = 16;

#[derive(Serialize, Deserialize)]
pub(crate) struct VoiceNote {
    key: String,
    pub origin: Origin,
    pub lang: Lang,
    pub message: Incoming,
}

/// A note's place in line, so that notes are obeyed in the order in which they came.
pub(crate) struct PlaceInLine {
    earlier: Option<oneshot::Receiver<()>>,
    /// Dropping it lets the next note go.
    _done: oneshot::Sender<()>,
}

impl PlaceInLine {
    pub async fn wait(&mut self) {
        if let Some(earlier) = self.earlier.take() {
            earlier.await.ok();
        }
    }
}

pub(crate) struct VoiceNotes {
    services: Arc<Services>,
    /// The transcription service, or why there is none.
    pub speech: Result<Arc<Speech>, Words>,
    waiting_keys: Vec<String>,
    newest_done: Option<oneshot::Receiver<()>>,
}

impl VoiceNotes {
    pub fn new(services: Arc<Services>) -> Self {
        let speech = Err(words!("Please type it.", "请改用文字。"));
        Self { services, speech, waiting_keys: Vec::new(), newest_done: None }
    }

    pub fn add(
        &mut self,
        origin: Origin,
        lang: Lang,
        message: Incoming,
    ) -> Result<(VoiceNote, PlaceInLine), Words> {
        if self.waiting_keys.len() >= WAITING_LIMIT {
            return Err(words!(
                "Too many voice notes at once. Try again in a moment.",
                "语音太多了，请稍后再试。"
            ));
        }
        let key = format!("{PREFIX}{:020}", self.services.next_id());
        let note = VoiceNote { key, origin, lang, message };
        self.services.store.put(&note.key, &note);
        self.waiting_keys.push(note.key.clone());
        let (done, newest_done) = oneshot::channel();
        let earlier = self.newest_done.replace(newest_done);
        Ok((note, PlaceInLine { earlier, _done: done }))
    }

    /// False if `/stop` has dropped it meanwhile.
    pub fn remove(&mut self, note: &VoiceNote) -> bool {
        let was_waiting = self.waiting_keys.contains(&note.key);
        self.waiting_keys.retain(|key| *key != note.key);
        self.services.store.remove(&note.key);
        was_waiting
    }

    /// Returns how many there were.
    pub fn clear(&mut self) -> usize {
        let count = self.waiting_keys.len();
        for key in self.waiting_keys.drain(..) {
            self.services.store.remove(key);
        }
        count
    }

    /// Takes out those that the last process left.
    pub fn take_stored(&mut self) -> Vec<VoiceNote> {
        let notes: Vec<VoiceNote> = self.services.store.all(PREFIX);
        for note in &notes {
            self.services.store.remove(&note.key);
        }
        notes
    }
}
