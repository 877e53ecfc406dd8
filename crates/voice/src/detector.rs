//! Voice activity detection. The recording is judged anew as it grows, so a word that falls into
//! the calibration is found afterwards.

use bytes::Bytes;
use std::ops::Range;

/// Samples a second, of one channel and 16 bits.
pub const RATE: usize = 16_000;
const FRAME: usize = RATE / 50;

const fn frames(ms: usize) -> usize {
    ms / 20
}

const CALIBRATION: usize = frames(600);
const SHORTEST_SPEECH: usize = frames(300);
/// As between syllables.
const GAP: usize = frames(160);
const CLOSING_SILENCE: usize = frames(900);
const LONGEST_WAIT: usize = frames(8_000);
const LONGEST: usize = frames(30_000);
const SMOOTHING: f32 = 0.3;
const ABOVE_NOISE: f32 = 1.6;
/// About -52 dBFS: anything softer is no voice, however silent the room.
const SOFTEST: f32 = 80.0;

#[derive(Default)]
pub struct Detector {
    /// Little-endian, as they came.
    samples: Vec<u8>,
    levels: Vec<f32>,
    threshold: f32,
    bursts: Vec<Range<usize>>,
}

impl Detector {
    /// Takes little-endian samples, in pieces of any size. It keeps 30 s at most.
    pub fn push(&mut self, sound: &[u8]) {
        self.samples.extend(sound.iter().take(LONGEST * FRAME * 2 - self.samples.len()));
        let known = self.levels.len();
        self.levels.extend(self.samples.chunks_exact(FRAME * 2).skip(known).map(level));
        if self.levels.len() > known {
            self.threshold = (self.noise() * ABOVE_NOISE).max(SOFTEST);
            self.find_bursts();
        }
    }

    /// From 0 at -60 dBFS to 1 at full scale.
    pub fn loudness(&self) -> f32 {
        self.levels.last().map_or(0.0, |level| (1.0 + (level / 32768.0).log10() / 3.0).clamp(0.0, 1.0))
    }

    pub fn is_speaking(&self) -> bool {
        self.bursts.last().is_some_and(|burst| burst.end + GAP >= self.levels.len())
    }

    pub fn is_full(&self) -> bool {
        self.levels.len() >= LONGEST
    }

    /// Speech has come and gone, or none has come for long.
    pub fn is_over(&self) -> bool {
        let limit = self.speech().map_or(LONGEST_WAIT, |speech| speech.end + CLOSING_SILENCE);
        self.is_full() || self.levels.len() >= limit && !self.is_speaking()
    }

    /// `None` without speech, in which a recogniser would make words up. Nothing is trimmed, since
    /// a clipped "don't" may be too short to count.
    pub fn into_wav(self) -> Option<Bytes> {
        self.speech()?;
        Some(wav(&self.samples[..self.samples.len() & !1]))
    }

    fn speech(&self) -> Option<&Range<usize>> {
        self.bursts.iter().rfind(|burst| burst.len() >= SHORTEST_SPEECH)
    }

    /// The calibration's quieter frames. If a voice filled all of it, a later pause knows better.
    fn noise(&self) -> f32 {
        // A microphone gives pure zeros while it starts.
        let live = &self.levels[self.levels.iter().take_while(|level| **level == 0.0).count()..];
        let mut first = live[..live.len().min(CALIBRATION)].to_vec();
        first.sort_by(f32::total_cmp);
        let pauses = live.windows(GAP).map(|pause| pause.iter().copied().fold(0.0, f32::max));
        pauses.fold(first.get(first.len() / 3).copied().unwrap_or_default(), f32::min)
    }

    fn find_bursts(&mut self) {
        self.bursts.clear();
        let mut average = self.threshold / ABOVE_NOISE;
        for (at, level) in self.levels.iter().enumerate() {
            average += SMOOTHING * (level - average);
            // The average alone would stretch a click into a word.
            if average.min(*level) > self.threshold {
                match self.bursts.last_mut().filter(|burst| burst.end + GAP >= at) {
                    Some(burst) => burst.end = at + 1,
                    None => self.bursts.push(at..at + 1),
                }
            }
        }
    }
}

/// Root mean square, without the offset that cheap microphones have.
fn level(frame: &[u8]) -> f32 {
    let samples = || frame.as_chunks().0.iter().map(|sample| f32::from(i16::from_le_bytes(*sample)));
    let mean = samples().sum::<f32>() / FRAME as f32;
    (samples().map(|sample| (sample - mean).powi(2)).sum::<f32>() / FRAME as f32).sqrt()
}

pub(crate) fn wav(samples: &[u8]) -> Bytes {
    let number = |value: usize| (value as u32).to_le_bytes();
    let pcm_in_mono = [1, 0, 1, 0];
    let two_bytes_of_16_bits = [2, 0, 16, 0];
    let head = [
        *b"RIFF",
        number(36 + samples.len()),
        *b"WAVE",
        *b"fmt ",
        number(16),
        pcm_in_mono,
        number(RATE),
        number(RATE * 2),
        two_bytes_of_16_bits,
        *b"data",
        number(samples.len()),
    ];
    [head.as_flattened(), samples].concat().into()
}
