//! One utterance, from an open microphone to words or a recording.

use crate::{Detector, Microphone, MicrophoneEvent};
use bytes::Bytes;
use serde::Serialize;
use std::{pin::pin, time::Duration};
use tapline_base::{Clock, Words, words};

const LONGEST: Duration = Duration::from_secs(40);
/// For a recogniser's result, or the last samples.
const RESULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// Or the release, if that is sooner.
    Silence,
    Release,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Progress {
    Level {
        loudness: f32,
        speaking: bool,
    },
    Partial {
        text: String,
    },
    /// The microphone is closed, and the words are not known yet.
    Recognising,
}

#[derive(Debug, PartialEq)]
pub enum Utterance {
    Text(String),
    Wav(Bytes),
}

impl Microphone {
    pub async fn listen(
        mut self,
        clock: &Clock,
        until: Until,
        release: impl Future<Output = ()>,
        show: &(dyn Fn(Progress) + Sync),
    ) -> Result<Utterance, Words> {
        let mut release = pin!(clock.timeout(LONGEST, release));
        let mut released = false;
        let mut detector = Detector::default();
        let mut said = None;
        let mut speaking = false;
        let mut too_late = clock.sleep(LONGEST + RESULT_TIMEOUT);
        let is_finished = |detector: &Detector| match until {
            Until::Silence => detector.is_over(),
            Until::Release => detector.is_full(),
        };
        while said.is_none() && !is_finished(&detector) {
            let sound = tokio::select! {
                sound = self.sounds.recv() => sound,
                () = &mut too_late => None,
                _ = &mut release, if !released => {
                    released = true;
                    too_late = clock.sleep(RESULT_TIMEOUT);
                    (self.finish)();
                    continue;
                }
            };
            match sound {
                Some(MicrophoneEvent::Samples(samples)) => {
                    detector.push(&samples);
                    show(Progress::Level { loudness: detector.loudness(), speaking: detector.is_speaking() });
                }
                Some(MicrophoneEvent::Loudness(loudness)) => show(Progress::Level { loudness, speaking }),
                Some(MicrophoneEvent::Partial(text)) => {
                    speaking = !text.is_empty();
                    show(Progress::Partial { text });
                }
                Some(MicrophoneEvent::Recognised(text)) => said = Some(text),
                Some(MicrophoneEvent::Failed(why)) => return Err(why),
                None => break,
            }
        }
        drop(self);
        // A recogniser ends at a pause, but nothing is to happen while the button is held.
        if until == Until::Release && !released && said.is_some() {
            release.await.ok();
        }
        show(Progress::Recognising);
        let text = said.filter(|text| !text.trim().is_empty());
        text.map(Utterance::Text)
            .or_else(|| detector.into_wav().map(Utterance::Wav))
            .ok_or_else(nothing_heard)
    }
}

pub fn nothing_heard() -> Words {
    words!("I heard nothing. Try again, closer to the microphone.", "没有听到声音，请靠近麦克风再试一次。")
}
