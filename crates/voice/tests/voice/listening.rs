use proptest::{prelude::*, test_runner::RngSeed};
use std::time::Duration;
use tapline_base::Clock;
use tapline_testkit::speech::sound;
use tapline_voice::{Detector, Microphone, MicrophoneEvent, Until, Utterance, after_wake_phrase};
use tokio::sync::mpsc;

/// After how many milliseconds the recording ended, if it did, and whether it held speech.
fn detect(stretches: &[(usize, f32)]) -> (Option<usize>, bool) {
    let mut detector = Detector::default();
    let ended = sound(stretches).chunks(3200).position(|tenth| {
        detector.push(tenth);
        detector.is_over()
    });
    (ended.map(|tenths| 100 * (tenths + 1)), detector.into_wav().is_some())
}

#[test]
fn silence_ends_a_recording_only_after_speech() {
    assert_eq!(detect(&[(3000, 200.0), (500, 3000.0), (3000, 200.0)]), (Some(4400), true));
    assert_eq!(detect(&[(9000, 200.0)]), (Some(8000), false));
    let with_a_pause = [(700, 200.0), (500, 3000.0), (700, 200.0), (500, 3000.0), (2000, 200.0)];
    assert_eq!(detect(&with_a_pause), (Some(3300), true));
}

#[test]
fn a_word_inside_the_calibration_is_kept() {
    for start in [0, 100, 300] {
        for length in [320, 600, 1500] {
            let (ended, speech) = detect(&[(start, 200.0), (length, 3000.0), (2000, 200.0)]);
            assert!(speech && ended.is_some_and(|ms| ms >= start + length + 900), "{start}, {length}");
        }
    }
}

#[test]
fn clicks_steady_noise_and_a_starting_microphone_are_no_speech() {
    assert!(!detect(&[(700, 50.0), (280, 30_000.0), (2000, 50.0)]).1);
    assert!(!detect(&[(5000, 6000.0)]).1);
    assert!(!detect(&[(300, 0.0), (5000, 600.0)]).1);
    assert!(detect(&[(700, 0.0), (500, 3000.0), (2000, 0.0)]).1);
}

#[test]
fn a_recording_is_at_most_thirty_seconds() {
    let mut detector = Detector::default();
    detector.push(&sound(&[(700, 100.0), (40_000, 3000.0)]));
    assert!(detector.is_over());
    assert_eq!(detector.into_wav().unwrap().len(), 44 + 30 * 32_000);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn speech_survives_any_room_and_any_size_of_piece(noise in 10.0..3000.0_f32, start in 0..900_usize, piece in 1..9000_usize) {
        let (all, mut detector) = (sound(&[(start, noise), (400, 4.0 * noise + 300.0), (1000, noise)]), Detector::default());
        all.chunks(piece).for_each(|piece| detector.push(piece));
        prop_assert!(detector.is_over());
        prop_assert_eq!(&detector.into_wav().unwrap()[44..], all);
    }
}

#[tokio::test(start_paused = true)]
async fn a_held_button_outlasts_a_recogniser_that_ends_early() {
    let (clock, (hear, sounds)) = (Clock::virtual_time(), mpsc::channel(1));
    hear.send(MicrophoneEvent::Recognised("left".into())).await.unwrap();
    let (microphone, held) = (Microphone { sounds, finish: Box::new(|| ()) }, Duration::from_secs(3));
    let heard = microphone.listen(&clock, Until::Release, clock.sleep(held), &drop).await;
    assert_eq!((heard, clock.uptime()), (Ok(Utterance::Text("left".into())), held));
}

#[tokio::test(start_paused = true)]
async fn a_microphone_that_gives_nothing_is_closed_in_the_end() {
    let (clock, (hear, sounds)) = (Clock::virtual_time(), mpsc::channel(1));
    let microphone = Microphone { sounds, finish: Box::new(|| ()) };
    assert!(microphone.listen(&clock, Until::Silence, std::future::pending(), &drop).await.is_err());
    assert!(hear.is_closed());
}

#[test]
fn the_wake_phrase_is_found_as_recognisers_write_it() {
    for (heard, phrase, rest) in [
        ("Hey Tapline", "Hey Tapline", Some("")),
        ("so hey, tap line! Open Settings", "Hey Tapline", Some("Open Settings")),
        ("hey top line open 微信", " ＨＥＹ tapline", Some("open 微信")),
        ("你好，小助手打开设置", "你好小助手", Some("打开设置")),
        ("they tap lines", "Hey Tapline", None),
        ("hey Caroline", "Hey Tapline", None),
        ("the tapline app", "Hey Tapline", None),
        ("你好小猪", "你好小助手", None),
        ("", "Hey Tapline", None),
    ] {
        assert_eq!(after_wake_phrase(heard, phrase), rest, "{heard}");
    }
}
