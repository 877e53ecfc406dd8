//! One utterance, from an open microphone to words or a recording.

use crate::{Detector, Microphone, Sound};
use bytes::Bytes;
use serde::Serialize;
use std::{pin::pin, time::Duration};
use tapline_base::{Clock, Words, words};

const LONGEST: Duration = Duration::from_secs(40);
/// For a recogniser's result, or the last samples.
const LAST_WORD: Duration = Duration::from_secs(10);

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
pub enum Heard {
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
    ) -> Result<Heard, Words> {
        let (mut release, mut released) = (pin!(clock.timeout(LONGEST, release)), false);
        let (mut detector, mut said, mut speaking) = (Detector::default(), None, false);
        let mut too_late = clock.sleep(LONGEST + LAST_WORD);
        while said.is_none() && !if until == Until::Silence { detector.is_over() } else { detector.is_full() }
        {
            let sound = tokio::select! {
                sound = self.sounds.recv() => sound,
                () = &mut too_late => None,
                _ = &mut release, if !released => {
                    (released, too_late) = (true, clock.sleep(LAST_WORD));
                    (self.finish)();
                    continue;
                }
            };
            match sound {
                Some(Sound::Samples(samples)) => {
                    detector.push(&samples);
                    show(Progress::Level { loudness: detector.loudness(), speaking: detector.is_speaking() });
                }
                Some(Sound::Loudness(loudness)) => show(Progress::Level { loudness, speaking }),
                Some(Sound::Partial(text)) => {
                    speaking = !text.is_empty();
                    show(Progress::Partial { text });
                }
                Some(Sound::Said(text)) => said = Some(text),
                Some(Sound::Failed(why)) => return Err(why),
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
        text.map(Heard::Text).or_else(|| detector.into_wav().map(Heard::Wav)).ok_or_else(nothing_heard)
    }
}

pub fn nothing_heard() -> Words {
    words!("I heard nothing. Try again, closer to the microphone.", "没有听到声音，请靠近麦克风再试一次。")
}
