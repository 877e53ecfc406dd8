//! MicrophoneEvent, and the words that were heard in it.

use crate::{Parser, text};
use tapline_car::{Direction, Phrases};
use tapline_voice::{Detector, RATE, after_wake_phrase};

/// Each four bytes are two samples, which alternate for a tenth of a second.
pub fn audio(input: &[u8]) -> bool {
    let (mut in_pieces, mut whole, mut sound) = (Detector::default(), Detector::default(), Vec::new());
    for samples in input.chunks(4) {
        let piece = samples.repeat(RATE / 20);
        let (first, second) = piece.split_at(samples[0].into());
        in_pieces.push(first);
        in_pieces.push(second);
        assert!((0.0..=1.0).contains(&in_pieces.loudness()));
        sound.extend(piece);
    }
    whole.push(&sound);
    assert_eq!(in_pieces.is_over(), whole.is_over());
    let wav = whole.into_wav();
    assert!(in_pieces.into_wav() == wav, "where a piece ends makes no difference");
    wav.inspect(|wav| assert!(wav.len() <= 44 + 30 * RATE * 2)).is_some()
}

pub fn wake_phrase(input: &[u8]) -> bool {
    let heard = text(input);
    ["Hey Tapline", "你好小助手"].iter().any(|phrase| {
        after_wake_phrase(&heard, phrase).inspect(|rest| assert!(heard.trim_end().ends_with(rest))).is_some()
    })
}

pub fn car() -> Parser {
    let phrases = Phrases::new(&Default::default());
    Box::new(move |input| {
        let (heard, direction) = (text(input), |heard: &str| phrases.find(heard).direction.ok());
        assert_eq!(direction(&format!("stop {heard}")), Some(Direction::Stop));
        assert!(matches!(direction(&format!("never {heard}")), None | Some(Direction::Stop)));
        direction(&heard).is_some()
    })
}
