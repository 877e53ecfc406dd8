use crate::rig::*;
use serde_json::json;
use std::time::Duration;
use tapline_base::Part;
use tapline_phone::Action;
use tapline_screen::Point;
use tapline_sim::Fault;

#[tokio::test(start_paused = true)]
async fn a_password_is_handed_over_and_the_task_returns_to_its_app() {
    let mut rig = Rig::new();
    let typing = ("input_text", json!({"into": "Password", "text": "guess"}));
    rig.replies([calls([open("Mail"), typing, tap("Sign in")]), calls([finish("read")])]);
    let phone = rig.phone.clone();
    rig.owner.will(move || {
        phone.set("mail.password", "hunter2");
        phone.show("messages");
        "Continue。"
    });
    assert!(rig.order("read my mail").await.success);
    assert!(
        matches!(&rig.owner.asked.lock()[0][..], [Part::Image(_), Part::Untrusted(why), ..] if why.contains("password"))
    );
    assert!(rig.phone.actions().iter().all(|action| matches!(action, Action::Launch { .. })));
    assert_eq!(rig.phone.page(), "mail.main");
    assert!(!format!("{:?}", rig.sent()[1].turns).contains("hunter2"));
}

#[tokio::test(start_paused = true)]
async fn at_a_hand_over_only_words_after_tell_reach_the_model() {
    let mut rig = Rig::new();
    let typing = ("input_text", json!({"into": "Password", "text": "guess"}));
    rig.replies([calls([open("Mail"), typing]), calls([finish("read")])]);
    rig.owner.will(|| "I'm at work, the password is hunter2");
    rig.owner.will(|| "Tell: use my other account");
    rig.order("read my mail").await;
    assert!(format!("{:?}", rig.owner.asked.lock()[1]).contains("kept nothing"));
    let sent = format!("{:?}", rig.sent()[1].turns);
    assert!(
        sent.contains("other account") && !sent.contains("at work") && !sent.contains("hunter2"),
        "{sent}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_pin_waits_for_the_owner_and_unanswered_ends_the_task() {
    let rig = Rig::new();
    rig.phone.inject_fault(Fault::PinLock);
    let report = rig.order("open Clock").await;
    assert!(!report.success && report.summary.contains("PIN") && report.summary.contains("No answer"));
    let phone = rig.phone.clone();
    rig.owner.will(|| "continue");
    rig.owner.will(move || {
        phone.unlock();
        "继续"
    });
    assert!(rig.order("open Clock").await.success);
    assert_eq!(rig.phone.page(), "clock.main");
}

#[tokio::test(start_paused = true)]
async fn passing_trouble_does_not_stop_a_task() {
    let moment = Duration::from_millis(300);
    for fault in [
        Fault::MissingTree(moment),
        Fault::FailingReads(moment),
        Fault::NoScreenshots,
        Fault::SwipeLock,
        Fault::EndlessEvents,
    ] {
        let mut rig = Rig::new();
        rig.phone.inject_fault(fault);
        rig.replies([
            calls([open("Settings"), ("take_screenshot", json!({}))]),
            calls([tap("Battery"), finish_if("Battery Saver")]),
        ]);
        assert!(rig.order("how is the battery").await.success, "{fault:?}");
        assert!(rig.owner.asked.lock().is_empty(), "{fault:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_window_that_stays_unreadable_is_handed_over() {
    let mut rig = Rig::new();
    rig.phone.inject_fault(Fault::ProtectedDialog);
    rig.replies([calls([finish("never asked")])]);
    let report = rig.order("answer this dialog").await;
    assert!(!report.success && report.summary.contains("protected"), "{}", report.summary);
}

#[tokio::test(start_paused = true)]
async fn an_unreachable_phone_ends_the_task_before_any_model_call() {
    let mut rig = Rig::new();
    rig.phone.inject_fault(Fault::Unreachable);
    rig.replies([calls([finish("never asked")])]);
    assert!(!rig.order("turn on wifi").await.success);
    assert!(rig.sent().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_game_is_shown_as_a_picture_and_tapped_in_its_frame() {
    let mut rig = Rig::new();
    rig.phone.show("game");
    rig.replies([calls([("tap", json!({"x": 288, "y": 320}))]), calls([finish("played")])]);
    rig.order("play this").await;
    assert!(rig.sent()[0].picture && rig.sent()[0].text.contains("576x1280"));
    assert_eq!(rig.phone.actions(), [Action::Tap { at: Point { x: 540, y: 600 }, count: 1 }]);
}

#[tokio::test(start_paused = true)]
async fn with_a_text_only_model_the_owner_is_told_why_a_game_fails() {
    let mut rig = Rig::new();
    rig.sees = false;
    rig.phone.show("game");
    rig.replies([calls([("finish", json!({"summary": "I cannot.", "success": false}))])]);
    let report = rig.order("play this").await;
    assert!(!rig.sent()[0].picture && rig.sent()[0].text.contains("1080x2400"));
    assert!(format!("{:?}", report.answer).contains("takes no images"));
}

#[tokio::test(start_paused = true)]
async fn continue_extends_a_task_that_ran_out_of_rounds() {
    let mut rig = Rig::new();
    rig.settings.max_rounds = 2;
    rig.replies(["Clock", "Notes", "Shop", "Mail", "Settings"].map(|app| calls([open(app)])));
    rig.owner.will(|| "continue");
    let report = rig.order("tour the apps").await;
    assert!(!report.success && report.summary.contains("2 rounds"));
    assert_eq!((rig.sent().len(), rig.owner.asked.lock().len()), (4, 2));
}

#[tokio::test(start_paused = true)]
async fn a_question_drops_the_steps_written_before_its_answer() {
    let mut rig = Rig::new();
    rig.replies([
        calls([("ask_user", json!({"question": "Which app?"})), open("Shop")]),
        calls([finish("ok")]),
    ]);
    rig.owner.will(|| "the clock");
    rig.order("open the usual").await;
    assert!(rig.sent()[1].text.contains("The owner says: the clock"));
    assert_eq!(rig.phone.actions(), []);
}

#[tokio::test(start_paused = true)]
async fn a_screen_that_the_model_locked_stays_locked() {
    let mut rig = Rig::new();
    rig.replies([calls([key("lock")]), calls([finish("locked")])]);
    assert!(rig.order("secure my phone").await.success);
    rig.clock.sleep(Duration::from_secs(1)).await;
    assert!(rig.executor.screen().await.unwrap().shows("Unlock"));
}
