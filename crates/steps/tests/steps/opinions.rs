//! The second opinion: when it is asked, what it sees, and how long a verdict lasts.

use crate::{
    adviser::TestAdviser,
    dumps::{Played, button, field, page, text},
    rig::Rig,
};
use proptest::{prelude::*, test_runner::*};
use serde_json::json;
use std::{sync::Arc, time::Duration};
use tapline_steps::{Event, Opinion, OpinionRequest, PolicySettings, Risk, Step, StepError};

fn german(question: &str) -> String {
    page("de.mail", &[text(question, 600), button("Weiter", 900), button("Zurück", 1100)])
}

#[tokio::test(start_paused = true)]
async fn only_a_clear_and_timely_harmless_spares_the_question() {
    for (reply, seconds, asked) in [
        (Some("harmless"), 2, None),
        (Some("**Harmless.**\n"), 2, None),
        (Some("harmless: 2, 3"), 2, None),
        (Some("delete 2\nharmless 3"), 2, Some(Risk::Delete)),
        (Some("harmless 3"), 2, Some(Risk::Unsure)),
        (Some("not harmless"), 2, Some(Risk::Unsure)),
        (Some("harmless?"), 2, Some(Risk::Unsure)),
        (Some("harmless\nbut it pays"), 2, Some(Risk::Unsure)),
        (Some(""), 2, Some(Risk::Unsure)),
        (Some("harmless"), 60, Some(Risk::Unsure)),
        (None, 0, Some(Risk::Unsure)),
    ] {
        let mut phone = Played::new(&[german("Hallo")], "").await;
        *phone.adviser.reply.lock() = reply;
        *phone.adviser.delay.lock() = Duration::from_secs(seconds);
        assert_eq!(phone.tap("Weiter").await, asked, "{reply:?}");
        assert_eq!(phone.adviser.calls(), 1);
    }
}

#[test]
fn no_reply_clears_a_control_without_the_word_harmless() {
    let request = OpinionRequest { text: String::new(), picture: None, numbers: vec![1, 2] };
    let config = Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let replies = "((pay|delete|unsure|not harmless|harmful|ok|1|2|3)[ ,:\n]){0,8}";
    let held = TestRunner::new(config).run(&replies, |reply| {
        prop_assert!(!request.read_reply(&reply).contains(&Opinion::Harmless));
        Ok(())
    });
    held.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_screen_is_asked_about_once_and_while_the_model_thinks() {
    let mut phone = Played::new(&[german("Hallo")], "harmless").await;
    *phone.adviser.delay.lock() = Duration::from_secs(2);
    let view = phone.lease.view(|_| false).await.unwrap();
    phone.lease.ask_opinions_ahead(&view).await;
    let clock = phone.lease.clock().clone();
    clock.sleep(Duration::from_secs(3)).await;
    let began = clock.uptime();
    assert_eq!((phone.tap("Weiter").await, phone.tap("Zurück").await), (None, None));
    assert!(clock.since(began) < Duration::from_secs(1));
    let requests = phone.adviser.requests.lock();
    assert_eq!(
        Vec::from_iter(requests.iter().map(|r| &*r.text)),
        ["App: Mail\n- Hallo\n2. Weiter\n3. Zurück"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_verdict_outlasts_a_restart_until_the_words_change_or_it_is_revoked() {
    let folder = tempfile::tempdir().unwrap();
    let calls = async |question: &str, revoke: bool| {
        let mut phone = Played::new(&[german(question)], "harmless").await;
        phone.executor.keep_verdicts_in(folder.path().join("verdicts.json"));
        phone.tap("Weiter").await;
        phone.executor.revoke_verdicts(|_| revoke).unwrap();
        phone.adviser.calls()
    };
    assert_eq!(calls("Schritt 1 um 9:30", false).await, 1);
    assert_eq!(calls("Schritt 1 um 9:31", false).await, 0);
    assert_eq!(calls("Alles löschen?", false).await, 1);
    assert_eq!(calls("Kostet 0 €", false).await, 1);
    assert_eq!(calls("Kostet 9 €", true).await, 1);
    assert_eq!(calls("Schritt 1 um 9:30", false).await, 1);
}

#[tokio::test(start_paused = true)]
async fn a_verdict_lapses_when_the_app_is_updated() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("verdicts.json");
    for (updated, calls) in [(false, 1), (false, 0), (true, 1)] {
        if updated {
            let older =
                std::fs::read_to_string(&file).unwrap().replace(r#""version":null"#, r#""version":"0""#);
            std::fs::write(&file, older).unwrap();
        }
        let mut phone = Played::new(&[german("Hallo")], "harmless").await;
        phone.executor.keep_verdicts_in(file.clone());
        phone.tap("Weiter").await;
        assert_eq!(phone.adviser.calls(), calls);
    }
}

#[tokio::test(start_paused = true)]
async fn a_verdict_on_a_web_page_lasts_for_the_task() {
    let web = format!(
        r#"<node class="android.webkit.WebView" bounds="[0,0][1080,2400]">{}</node>"#,
        button("Weiter", 900)
    );
    let mut phone = Played::new(&[page("de.mail", &[web])], "harmless").await;
    assert_eq!((phone.tap("Weiter").await, phone.tap("Weiter").await), (None, None));
    assert_eq!((phone.adviser.calls(), phone.executor.verdicts()), (1, vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_bare_point_is_judged_on_a_marked_picture_and_for_that_picture() {
    let mut rig = Rig::at("game").await;
    let corner = json!({"x": 100, "y": 2200});
    for _ in 0..2 {
        rig.run("tap", corner.clone()).await.unwrap();
    }
    assert_eq!(rig.adviser.calls(), 1);
    assert!(rig.adviser.requests.lock()[0].picture.is_some());
    rig.phone.set("game.started", true);
    *rig.adviser.reply.lock() = Some("pay");
    assert_eq!(rig.question("tap", corner).await.concern().risk, Risk::Pay);
    let costs = rig.events.lock().iter().filter(|event| matches!(event, Event::Opinion { .. })).count();
    assert_eq!(costs, 2);
}

#[tokio::test(start_paused = true)]
async fn a_blank_screen_with_no_picture_asks_the_owner() {
    let mut phone = Played::new(&[page("com.tencent.mm", &[])], "harmless").await;
    assert_eq!(phone.run("tap", json!({"x": 900, "y": 2200})).await, Some(Risk::Unsure));
}

#[tokio::test(start_paused = true)]
async fn a_step_does_not_run_on_a_screen_that_changed_while_the_opinion_came() {
    let mut rig = Rig::at("takeaway.coupon").await;
    *rig.adviser.delay.lock() = Duration::from_secs(3);
    let (phone, clock) = (rig.phone.clone(), rig.lease.clock().clone());
    let change = async {
        while rig.adviser.calls() == 0 {
            clock.sleep(Duration::from_millis(100)).await;
        }
        phone.show("takeaway.dish");
    };
    let tap = Step::new("tap", json!({"text": "立即领取"}));
    let (outcome, ()) = tokio::join!(rig.lease.run(&tap), change);
    assert!(matches!(outcome, Err(StepError::Refused(_))), "{outcome:?}");
    assert_eq!(rig.phone.get("takeaway.basket"), json!([]));
}

#[tokio::test(start_paused = true)]
async fn with_no_model_only_the_owners_own_steps_and_verdicts_go() {
    let mut phone = Played::new(&[german("Hallo")], "").await;
    phone.lease.set_adviser(None);
    phone.lease.set_owner_writes_steps(true);
    assert_eq!(phone.tap("Weiter").await, None);
    phone.lease.trust_no_addresses();
    phone.lease.set_owner_writes_steps(true);
    let Err(StepError::NeedsApproval(approval)) =
        phone.lease.run(&Step::new("tap", json!({"text": "Weiter"}))).await
    else {
        panic!("a program's unsure step did not ask")
    };
    assert!(approval.reason().en.contains("Setting a model"));
    phone.executor.declare_harmless(approval.unjudged.unwrap()).unwrap();
    assert_eq!((phone.tap("Weiter").await, phone.tap("Zurück").await), (None, Some(Risk::Unsure)));
}

#[tokio::test(start_paused = true)]
async fn an_allow_rule_lifts_an_opinion_unless_it_may_be_a_payment() {
    for (reply, asked) in [("delete 2", None), ("pay 2", Some(Risk::Pay)), ("?", Some(Risk::Unsure))] {
        let mut phone = Played::new(&[german("Hallo")], reply).await;
        phone.executor.set_policy(PolicySettings { allow: vec!["de.mail".into()], ..Default::default() });
        assert_eq!(phone.tap("Weiter").await, asked);
    }
}

#[tokio::test(start_paused = true)]
async fn the_opinion_sees_nothing_hidden_or_typed_and_the_question_names_an_icon_in_words() {
    let mut rig = Rig::guarded("work").await;
    let view = rig.lease.view(|_| false).await.unwrap();
    rig.lease.ask_opinions_ahead(&view).await;
    rig.tap("Attendance").await.unwrap();
    assert!(!format!("{:?}", rig.adviser.requests.lock()).contains("tonight"));

    let draft = field("Notiz", 600).replace(r#"text="""#, r#"text="geheim""#);
    let icon = r#"<node class="android.widget.ImageButton" clickable="true" bounds="[950,100][1050,200]"/>"#;
    let mut phone = Played::new(&[page("de.mail", &[icon.into(), draft])], "").await;
    let adviser: Arc<TestAdviser> = TestAdviser::saying("delete");
    phone.lease.set_adviser(Some(adviser.clone()));
    let asked = phone.lease.run(&Step::new("tap", json!({"x": 1000, "y": 150}))).await.unwrap_err();
    assert!(
        asked.words().en.starts_with("Action: tap the unlabelled button at the top right"),
        "{}",
        asked.words()
    );
    assert!(!adviser.requests.lock()[0].text.contains("geheim"));
}
