//! All on the virtual clock, so the times are exact.

use crate::hand::{Hand, element, launch, ms, swipe, tap};
use std::time::Duration;
use tapline_phone::{Key, Phone, PhoneError};
use tapline_screen::Screen;
use tapline_sim::Fault;

const CAP: Duration = Duration::from_secs(3);

/// How long after the last change `screen` came, having checked that it is the final one.
async fn wait_for(hand: &Hand, screen: Screen) -> Duration {
    let waited = hand.clock.uptime().checked_sub(hand.phone.drawn_at().unwrap()).expect("returned too early");
    hand.clock.sleep(CAP * 3).await;
    assert_eq!(screen.tree().windows, Screen::new(hand.phone.tree().await.unwrap()).tree().windows);
    waited
}

#[tokio::test(start_paused = true)]
async fn the_final_screen_comes_soon_after_its_last_change() {
    for fault in [None, Some(Fault::NoEvents)] {
        let hand = Hand::new();
        fault.into_iter().for_each(|fault| hand.phone.inject_fault(fault));
        let mut waits = Vec::new();
        for label in ["Settings", "Network & internet", "Wi-Fi", "Navigate up", "Storage", "Navigate up"] {
            waits.push(wait_for(&hand, hand.tap(label).await).await);
        }
        waits.push(wait_for(&hand, hand.act(swipe((540, 1800), (540, 900))).await).await);
        waits.push(wait_for(&hand, hand.act(launch("com.example.shop")).await).await);
        waits.push(wait_for(&hand, hand.fill(0, "shirt").await).await);
        waits.push(wait_for(&hand, hand.press(Key::Enter).await).await);
        waits.push(wait_for(&hand, hand.press(Key::Home).await).await);
        assert!(waits.iter().all(|wait| *wait <= ms(220)), "{fault:?}: {waits:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_look_at_a_quiet_screen_takes_no_time() {
    let hand = Hand::new();
    assert_eq!(hand.timed(hand.look()).await.1, ms(0));
}

#[tokio::test(start_paused = true)]
async fn a_look_rides_out_what_passes() {
    for fault in [Fault::MissingTree(ms(300)), Fault::FailingReads(ms(300)), Fault::Spinner(ms(2500))] {
        let hand = Hand::new();
        hand.phone.inject_fault(fault);
        let (screen, took) = hand.timed(hand.look()).await;
        assert!(screen.shows("Settings") && took < CAP, "{fault:?}: {took:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn slow_animations_are_waited_for() {
    let hand = Hand::new();
    hand.phone.inject_fault(Fault::SlowAnimations(ms(2500)));
    for label in ["Settings", "Network & internet", "Wi-Fi"] {
        assert!(wait_for(&hand, hand.tap(label).await).await <= ms(220));
    }
}

#[tokio::test(start_paused = true)]
async fn at_the_cap_what_is_there_is_returned() {
    let hour = Duration::from_secs(3600);
    for fault in
        [Fault::EndlessAnimation, Fault::Spinner(hour), Fault::MissingTree(hour), Fault::ProtectedDialog]
    {
        let hand = Hand::in_app("Settings").await;
        let before = hand.look().await;
        hand.phone.inject_fault(fault);
        let action = tap(element(&before, "Search settings").bounds.centre());
        if fault == Fault::ProtectedDialog {
            assert_eq!(hand.timed(hand.look()).await.1, CAP);
        } else {
            let (tree, took) = hand.timed(hand.settler().act(&action, before.tree())).await;
            assert!(tree.is_ok() && took == CAP, "{fault:?}: {took:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_video_does_not_hold_up_a_still_tree() {
    let hand = Hand::in_app("Settings").await;
    hand.phone.inject_fault(Fault::EndlessEvents);
    let (screen, took) = hand.timed(hand.tap("Battery")).await;
    assert!(screen.shows("Battery Saver") && took < ms(1700), "{took:?}");
}

#[tokio::test(start_paused = true)]
async fn a_dead_tap_is_given_a_moment_and_not_repeated() {
    let hand = Hand::in_app("Settings").await;
    hand.phone.inject_fault(Fault::DeadTaps(1));
    let took = hand.timed(hand.tap("Battery")).await.1;
    assert!((ms(600)..ms(800)).contains(&took), "{took:?}");
    assert_eq!((hand.phone.page().as_str(), hand.phone.actions().len()), ("settings.main", 2));
    assert!(hand.tap("Battery").await.shows("Battery Saver"));
}

#[tokio::test(start_paused = true)]
async fn home_from_home_does_not_wait_for_a_change() {
    let hand = Hand::new();
    let before = hand.look().await;
    assert_eq!(hand.timed(hand.settler().go_home(before.tree())).await.1, ms(220));
}

#[tokio::test(start_paused = true)]
async fn a_lasting_failure_keeps_its_reason() {
    let hand = Hand::new();
    hand.phone.inject_fault(Fault::FailingReads(CAP * 2));
    assert!(matches!(hand.timed(hand.settler().look()).await, (Err(PhoneError::Failed(_)), CAP)));
    hand.phone.inject_fault(Fault::Unreachable);
    let result = hand.timed(hand.settler().look()).await;
    assert!(matches!(result, (Err(PhoneError::Unreachable(_)), Duration::ZERO)));
}
