use crate::rig::Rig;
use serde_json::json;
use std::{sync::Arc, time::Duration};
use tapline_phone::Action;
use tapline_screen::{Cell, Picture, Point};
use tapline_steps::{Aim, DragEnd, Event, LiveView, Move, MoveEnd, Sight, StepError};

impl Rig {
    async fn drive(&mut self) -> Sight {
        self.lease.end_hand();
        self.lease.begin_hand(Arc::new(|_| {})).await;
        self.lease.marked_sight(false).await.unwrap().0
    }

    async fn refuses(&mut self, wanted: Move, seen: &Sight) -> String {
        let before = self.phone.actions();
        match self.lease.make_move(&wanted, seen, MoveEnd::Settled).await {
            Err(StepError::Refused(why)) if self.phone.actions() == before => why.en,
            other => panic!("{wanted:?} was not refused: {other:?}"),
        }
    }
}

fn cell(name: &str) -> Aim {
    Aim::Cell(Cell::parse(name).unwrap())
}

#[tokio::test(start_paused = true)]
async fn a_captcha_with_no_tree_gets_a_grid_and_takes_only_the_right_drag() {
    let mut rig = Rig::at("browser.captcha").await;
    let seen = rig.drive().await;
    assert!(seen.needs_grid());
    let drag = |to| Move::Drag { from: cell("b8"), to, ms: 900, holds: false };
    for (to, solves) in [(DragEnd::At(cell("e8")), false), (DragEnd::Across(680), true)] {
        rig.lease.make_move(&drag(to), &seen, MoveEnd::Settled).await.unwrap();
        assert_eq!(rig.phone.get("browser.verified"), solves);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cell_whose_pixels_have_changed_is_not_tapped() {
    let mut rig = Rig::at("game").await;
    let seen = rig.drive().await;
    rig.phone.set("game.started", true);
    let changed = (1..=22).map(|row| cell(&format!("e{row}")));
    let mut refused = 0;
    for aim in changed {
        let outcome = rig.lease.make_move(&Move::Hold(aim), &seen, MoveEnd::Sent).await;
        refused += usize::from(outcome.is_err());
    }
    assert!((2..=6).contains(&refused), "{refused}");
    assert!(rig.refuses(Move::Tap(cell("e40")), &seen).await.contains("no such cell"));
}

#[tokio::test(start_paused = true)]
async fn taplines_own_window_takes_no_touch_and_no_secret() {
    let mut rig = Rig::guarded("tapline").await;
    let seen = rig.drive().await;
    for wanted in [Move::Tap(cell("e5")), Move::Secret("hunter2".into()), Move::Type("x".into())] {
        assert!(rig.refuses(wanted, &seen).await.contains("off limits"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_secret_that_shows_later_is_black_in_pictures_however_it_is_grouped() {
    let mut rig = Rig::at("mail").await;
    let seen = rig.drive().await;
    rig.lease.make_move(&Move::Secret("ab12cd".into()), &seen, MoveEnd::Settled).await.unwrap();
    rig.lease.end_hand();
    rig.phone.set("browser.text", "Your code: AB1 2CD");
    rig.phone.show("browser.page");
    let screen = rig.executor.screen().await.unwrap();
    assert!(!screen.text().contains("2CD"), "{}", screen.text());
    let at = screen.elements().iter().find(|element| element.label() == "(secret)").unwrap().bounds.centre();
    let picture = Picture::decode(&rig.executor.screenshot().await.unwrap().jpeg).unwrap();
    let Point { x, y } = tapline_screen::Frame::picture(screen.tree().size).to_frame(at);
    assert!(picture.rgba[(y as usize * picture.size.width as usize + x as usize) * 4] < 16);
}

#[tokio::test(start_paused = true)]
async fn a_secret_of_several_lines_is_masked_where_it_turns_up() {
    let mut rig = Rig::at("mail").await;
    let seen = rig.drive().await;
    let secret = "apple river\nstone cloud";
    rig.lease.make_move(&Move::Secret(secret.into()), &seen, MoveEnd::Settled).await.unwrap();
    rig.lease.end_hand();
    let repeated = format!("Saved: {secret}");
    assert_eq!(rig.executor.mask_message(&repeated), "Saved: (secret)");
    rig.phone.set("browser.text", repeated);
    rig.phone.show("browser.page");
    assert!(rig.look().await.contains("Saved: (secret)"));
}

#[tokio::test(start_paused = true)]
async fn a_touch_on_the_live_picture_waits_for_no_read_or_screenshot() {
    let mut rig = Rig::at("game").await;
    rig.drive().await;
    let (clock, mut view) = (rig.lease.clock().clone(), LiveView::new(rig.executor.clone()));
    let seen = view.next().await.0;
    let touch = async {
        clock.sleep(Duration::from_millis(5100)).await;
        let touched = clock.uptime();
        rig.lease
            .make_move(&Move::Tap(Aim::Point(Point { x: 500, y: 900 })), &seen, MoveEnd::Sent)
            .await
            .unwrap();
        touched
    };
    let touched = tokio::select! {
        touched = touch => touched,
        _ = view.next() => panic!("nothing changed"),
    };
    assert!(matches!(rig.phone.timed_actions()[..], [(at, Action::Tap { .. })] if at == touched));
}

#[tokio::test(start_paused = true)]
async fn a_watched_task_does_the_same_in_the_same_time() {
    let mut runs = Vec::new();
    for is_watched in [false, true] {
        let mut rig = Rig::at("launcher").await;
        let (clock, mut view) = (rig.lease.clock().clone(), LiveView::new(rig.executor.clone()));
        let (began, mut frames) = (clock.uptime(), 0);
        let watch = async {
            loop {
                view.next().await.1.unwrap();
                frames += 1;
            }
        };
        let work = async {
            rig.run("open_app", json!({"name": "Mail"})).await.unwrap();
            for text in ["a", "ab", "abc", "abcd"] {
                rig.run("input_text", json!({"into": "Email address", "text": text})).await.unwrap();
            }
        };
        tokio::select! {
            () = work => {}
            () = watch, if is_watched => {}
        }
        assert_eq!(frames >= 3, is_watched);
        runs.push((rig.phone.get("mail.user"), clock.since(began)));
    }
    // One of the task's screenshots may wait for Android's next.
    assert!(runs[0].0 == runs[1].0 && runs[1].1 <= runs[0].1 + Duration::from_millis(340), "{runs:?}");
}

/// In real time, since a paused clock lets none pass between the read for a move and the move.
#[tokio::test]
async fn the_late_effect_of_one_move_is_not_taken_for_that_of_the_next() {
    let mut rig = Rig::at("mail").await;
    rig.phone.set("mail.user", "ann");
    // The secret shows after the screen is read for the tap, while the tap is being recorded.
    let slow_record = |event: &Event| {
        if matches!(event, Event::Resolved { .. }) {
            std::thread::sleep(Duration::from_millis(150));
        }
    };
    rig.lease.begin_hand(Arc::new(slow_record)).await;
    let seen = rig.lease.marked_sight(false).await.unwrap().0;
    rig.lease.make_move(&Move::Secret("ab12cd".into()), &seen, MoveEnd::Sent).await.unwrap();
    let sign_in = Move::Tap(Aim::Point(Point { x: 500, y: 346 }));
    rig.lease.make_move(&sign_in, &seen, MoveEnd::Sent).await.unwrap();
    rig.lease.settle_last_move().await;
    rig.lease.end_hand();
    assert!(rig.look().await.contains("Inbox"));
}
