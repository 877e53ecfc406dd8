//! Touches, as the strokes that Android's gestures are made of.

use serde::Serialize;
use std::time::Duration;
use tapline_phone::Action;
use tapline_screen::Point;

const TAP_MS: u32 = 40;
/// A double tap wants its second touch 40 to 300 ms after the first has lifted.
const TAP_EVERY_MS: u32 = 130;
/// Android throws past 20 strokes or 60 s.
const MAX_TAPS: u8 = 20;
const MAX_MS: u32 = 30_000;

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Stroke {
    pub from: Point,
    to: Point,
    start_ms: u32,
    ms: u32,
    /// Otherwise the next stroke continues this one.
    lifts: bool,
}

/// Empty for an action that is no touch.
pub(super) fn strokes(action: &Action) -> Vec<Stroke> {
    match *action {
        Action::Tap { at, count } => (0..count.clamp(1, MAX_TAPS).into())
            .map(|nth: u32| stroke(at, at, nth * TAP_EVERY_MS, TAP_MS, true))
            .collect(),
        Action::LongPress { at, ms } => vec![stroke(at, at, 0, ms, true)],
        // A stroke that neither moves nor lifts has no last event, and so is over at once. Hence
        // the hold is a late start of the move.
        Action::Swipe { from, to, ms, hold_ms, hover_ms } => [
            (hold_ms > 0).then(|| stroke(from, from, 0, 1, false)),
            Some(stroke(from, to, hold_ms, ms, hover_ms == 0)),
            (hover_ms > 0).then(|| stroke(to, to, 0, hover_ms, true)),
        ]
        .into_iter()
        .flatten()
        .collect(),
        _ => Vec::new(),
    }
}

pub(super) fn longest_time(strokes: &[Stroke]) -> Duration {
    Duration::from_millis(strokes.iter().map(|stroke| u64::from(stroke.start_ms + stroke.ms)).sum())
}

/// Android also throws at a negative coordinate or an empty time.
fn stroke(from: Point, to: Point, start_ms: u32, ms: u32, lifts: bool) -> Stroke {
    let [from, to] = [from, to].map(|point| Point { x: point.x.max(0), y: point.y.max(0) });
    Stroke { from, to, start_ms: start_ms.min(MAX_MS), ms: ms.clamp(1, MAX_MS), lifts }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn every_touch_is_one_that_android_accepts(x: i32, y: i32, count: u8, times: [u32; 3], plain: [bool; 2]) {
            let at = Point { x, y };
            let ms = times[0];
            let [hold_ms, hover_ms] = [0, 1].map(|i| if plain[i] { 0 } else { times[i + 1] });
            let swipe = Action::Swipe { from: at, to: Point { x: y, y: x }, ms, hold_ms, hover_ms };
            for strokes in [Action::Tap { at, count }, Action::LongPress { at, ms }, swipe].iter().map(super::strokes) {
                assert!(strokes.len() <= 20 && strokes.last().unwrap().lifts);
                for s in &strokes {
                    assert!(s.ms > 0 && s.start_ms + s.ms <= 60_000);
                    assert!([s.from.x, s.from.y, s.to.x, s.to.y].iter().all(|side| *side >= 0));
                }
                assert!(strokes.windows(2).all(|pair| pair[0].lifts || pair[0].to == pair[1].from));
            }
        }
    }
}
