use crate::rig::*;
use serde_json::json;
use std::path::Path;
use tapline_channels::{Attachment, AttachmentKind, Incoming};
use tapline_sim::Fault;
use tapline_steps::{Move, PolicySettings, Risk};

const PASSWORD: &str = "Tr0ub4dor";

async fn at_the_login() -> Rig {
    let rig = Rig::new();
    rig.script([open("Mail"), ("input_text", json!({"into": "Password", "text": "?"}))]);
    rig.say(ANN, "read my mail").await;
    rig.takes(ANN, "needs a password").await;
    rig
}

async fn driving(page: &str) -> Rig {
    let rig = Rig::new();
    rig.phone.show(page);
    assert_says(&rig, "/hands", "You are driving").await;
    rig
}

async fn assert_says(rig: &Rig, said: &str, answer: &str) -> String {
    rig.say(ANN, said).await;
    rig.takes(ANN, answer).await
}

fn holds(path: &Path, text: &str) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), text)),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).contains(text),
    }
}

fn assert_nowhere(rig: &Rig, secret: &str) {
    let seen = format!("{:?} {:?} {:?}", rig.asked(), rig.sent(ANN), rig.phone.actions());
    assert!(!seen.contains(secret) && !holds(rig.data.path(), secret) && rig.phone.clipboard().is_empty());
    assert!(!rig.gateway.executor().typed_lately(secret));
}

#[tokio::test(start_paused = true)]
async fn a_secret_in_a_plain_field_is_masked_for_the_model_and_in_a_quote() {
    let rig = at_the_login().await;
    assert_says(&rig, "tap Email address", "✓ tap").await;
    assert_says(&rig, "secret", "as your next message").await;
    assert_says(&rig, PASSWORD, "✓ type a secret into “Email address”").await;
    assert_eq!(rig.phone.get("mail.user"), PASSWORD);
    rig.script([finish("One."), finish("Two.")]);
    assert_says(&rig, "tell that is my user name", "One.").await;
    let told = rig.asked().pop().unwrap();
    assert!(told.contains("(secret)") && told.contains("that is my user name"), "{told}");
    rig.deliver(Incoming { quoted: format!("it was {PASSWORD}"), ..rig.message(ANN, "what was that?") })
        .await;
    rig.hears(ANN, "Two.").await;
    assert_nowhere(&rig, PASSWORD);
}

#[tokio::test(start_paused = true)]
async fn text_for_a_password_field_is_a_secret_and_a_changed_app_gets_none() {
    let rig = at_the_login().await;
    assert_says(&rig, "tap Password", "✓ tap").await;
    assert_says(&rig, &format!("type {PASSWORD}"), "Please delete your message").await;
    assert_eq!(rig.phone.get("mail.password"), PASSWORD);
    rig.phone.show("browser");
    assert_says(&rig, &format!("secret {PASSWORD}"), "has changed since that picture").await;
    assert_eq!(rig.phone.get("browser.url"), "");
    assert_nowhere(&rig, PASSWORD);
}

#[tokio::test(start_paused = true)]
async fn a_password_is_masked_in_later_orders_however_it_was_sent() {
    for is_from_console in [false, true] {
        let rig = driving("mail").await;
        assert_says(&rig, "tap Password", "✓ tap").await;
        if is_from_console {
            // With no picture it is refused, and is a secret all the same.
            rig.gateway.move_by_hand(Move::Secret(PASSWORD.into()), None).await.unwrap_err();
        } else {
            assert_says(&rig, &format!("type {PASSWORD}"), "✓ type a secret").await;
        }
        assert_says(&rig, "done", "has ended").await;
        rig.script([finish("Sorry.")]);
        assert_says(&rig, &format!("{PASSWORD} did not work, try again"), "Sorry.").await;
        assert!(rig.asked()[0].contains("(secret) did not work"), "console: {is_from_console}");
        assert_nowhere(&rig, PASSWORD);
    }
}

#[tokio::test(start_paused = true)]
async fn other_words_voices_and_forwards_neither_continue_nor_are_kept() {
    let rig = at_the_login().await;
    let kind = AttachmentKind::Voice { transcript: Some(format!("secret {PASSWORD}")) };
    let voice = Attachment { kind, name: "voice.ogg".into(), source: String::new(), quoted: false };
    for message in [
        rig.message(ANN, "ok"),
        rig.message(ANN, PASSWORD),
        rig.message(ANN, &format!("/{PASSWORD}")),
        Incoming { attachments: vec![voice], ..rig.message(ANN, "") },
        Incoming { quoted: PASSWORD.into(), ..rig.message(ANN, "") },
    ] {
        rig.deliver(message).await;
        assert!(!rig.takes(ANN, "I kept nothing").await.contains(PASSWORD));
    }
    assert_says(&rig, &format!("tap {PASSWORD}"), "no such text").await;
    assert_eq!((rig.asked().len(), rig.phone.get("mail.password")), (2, json!("")));
    assert_says(&rig, "cancel", "I stopped, as you said").await;
    assert_nowhere(&rig, PASSWORD);
}

#[tokio::test(start_paused = true)]
async fn a_password_that_comes_after_the_end_or_a_crash_is_no_order() {
    let before = at_the_login().await;
    let restarted = Rig::open(before.crash(), before.clock.clone());
    before.pass(6 * 60).await;
    before.takes(ANN, "No answer came").await;
    for rig in [before, restarted] {
        assert_says(&rig, "sorry, one sec", "in case it was a password").await;
        assert_says(&rig, PASSWORD, "in case it was a password").await;
        assert_says(&rig, &format!("secret {PASSWORD}"), "neither used nor kept").await;
        rig.deliver(rig.aged(60, &format!("/secret {PASSWORD} too"))).await;
        assert!(!rig.takes(ANN, "neither used nor kept").await.contains(PASSWORD));
        assert_says(&rig, "done", "Send your order again").await;
        assert_says(&rig, "open Clock", "Done").await;
        assert_nowhere(&rig, PASSWORD);
    }
}

#[tokio::test(start_paused = true)]
async fn only_one_owner_in_a_direct_chat_drives_and_it_ends_when_idle_or_stopped() {
    let rig = Rig::new();
    rig.say_in(GROUP, ANN, "/hands").await;
    rig.hears(GROUP, "in a direct chat").await;
    assert_says(&rig, "/hands", "You are driving").await;
    assert_eq!(rig.gateway.activity().driver.unwrap().owner_id(), Some(ANN));
    rig.say(BOB, "/hands").await;
    rig.hears(BOB, "driving already").await;
    rig.say(BOB, "open Clock").await;
    rig.pass(4 * 60).await;
    assert!(rig.phone.actions().is_empty());
    rig.pass(60).await;
    rig.hears(ANN, "Nothing came for 5 minutes").await;
    rig.hears(BOB, "Done").await;

    assert_says(&rig, "/hands", "You are driving").await;
    assert_says(&rig, "stop", "Stopped").await;
    assert!(rig.gateway.activity().driver.is_none());
    assert_says(&rig, "open Notes", "Done").await;
}

#[tokio::test(start_paused = true)]
async fn taking_over_holds_a_task_and_its_model_is_told() {
    let rig = Rig::new();
    rig.script([open("Clock"), open("Notes"), finish("Toured.")]);
    rig.say(ANN, "tour the apps").await;
    rig.pass(1).await;
    assert_says(&rig, "/hands", "You are driving").await;
    assert_says(&rig, "open Mail", "✓ open Mail").await;
    rig.pass(200).await;
    assert_eq!((rig.phone.page().as_str(), rig.asked().len()), ("mail.main", 1));
    assert_says(&rig, "done", "Toured.").await;
    assert!(rig.asked()[1].contains("used the phone by hand"));
}

#[tokio::test(start_paused = true)]
async fn no_approval_is_asked_but_deny_rules_and_on_phone_risks_hold() {
    let rig = driving("notes").await;
    let executor = rig.gateway.executor();
    assert_says(&rig, "tap Groceries", "✓ tap").await;
    executor.set_policy(PolicySettings {
        on_phone: vec![Risk::Delete],
        deny: vec!["Shop".into()],
        ..Default::default()
    });
    assert_says(&rig, "tap Delete", "only on the phone itself").await;
    assert_says(&rig, "open Shop", "forbids").await;
    executor.set_policy(PolicySettings { strict: true, ..Default::default() });
    assert!(!assert_says(&rig, "tap Delete", "✓ tap “Delete”").await.contains("May I"));
    assert!(rig.asked().is_empty() && holds(rig.data.path(), "by_hand"));
}

#[tokio::test(start_paused = true)]
async fn a_private_app_asks_and_stays_closed_to_the_task() {
    let rig = at_the_login().await;
    rig.gateway
        .executor()
        .set_policy(PolicySettings { private_apps: vec!["Notes".into()], ..Default::default() });
    rig.say(ANN, "open Notes").await;
    assert!(rig.allows(ANN).await.contains("Open and read Notes"));
    rig.takes(ANN, "✓").await;
    assert_says(&rig, "look", "✓ look").await;
    assert_eq!(rig.phone.page(), "notes.main");
    rig.script([finish("Over.")]);
    assert_says(&rig, "continue", "Over.").await;
    assert!(!rig.asked().concat().contains("Groceries"));
}

#[tokio::test(start_paused = true)]
async fn a_pin_is_a_secret_while_driving_and_while_a_task_waits() {
    let rig = Rig::new();
    rig.phone.set_pin("73914826");
    rig.phone.inject_fault(Fault::PinLock);
    assert_says(&rig, "/hands", "The phone is locked").await;
    assert_says(&rig, "open Clock", "locked with a PIN").await;
    assert_says(&rig, "secret 73914826", "✓ unlock").await;
    assert_says(&rig, "open Clock", "✓ open Clock").await;
    assert_says(&rig, "done", "has ended").await;
    rig.pass(5).await;

    assert_says(&rig, "open Notes", "I will hold this task").await;
    assert_says(&rig, "73914826", "I kept nothing").await;
    assert_says(&rig, "密码 73914826", "Done").await;
    assert_nowhere(&rig, "73914826");
}

#[tokio::test(start_paused = true)]
async fn a_password_is_not_tried_as_the_pin_of_a_phone_that_has_locked_itself() {
    let rig = driving("mail").await;
    rig.phone.set_pin("73914826");
    rig.phone.inject_fault(Fault::PinLock);
    assert!(!assert_says(&rig, "secret 73914826", "The phone is locked").await.contains('✓'));
}

#[tokio::test(start_paused = true)]
async fn the_keys_of_an_apps_own_pad_are_not_recorded() {
    let rig = Rig::new();
    let pad = "name = 'pad'\npackage = 'com.example.pad'\nlabel = 'Pad'\n\
        [pages.main]\nbody = [{ is = 'button', text = '7 PQRS', set = { pressed = true } }]";
    rig.phone.install(pad).unwrap();
    rig.phone.show("pad");
    assert_says(&rig, "/hands", "You are driving").await;
    assert_says(&rig, "tap 7 PQRS", "✓ tap a key").await;
    assert!(rig.phone.get("pad.pressed") == true && !holds(rig.data.path(), "PQRS"));
}

async fn waiting_for_the_pin() -> Rig {
    let rig = Rig::new();
    rig.phone.set_pin("73914826");
    rig.phone.inject_fault(Fault::PinLock);
    assert_says(&rig, "open Notes", "I will hold this task").await;
    rig
}

#[tokio::test(start_paused = true)]
async fn a_pin_in_any_wording_is_never_an_order() {
    let rig = waiting_for_the_pin().await;
    for said in ["it is 73914826", "73914826.", "the PIN is 7391 4826", "锁屏密码是７３９１４８２６"]
    {
        assert_says(&rig, said, "in case it holds the PIN").await;
    }
    assert_says(&rig, "alarm 7:45", "I will hold this task").await;
    rig.pass(11 * 60).await;
    assert_says(&rig, "it is 73914826", "in case it holds the PIN").await;
    assert_nowhere(&rig, "73914826");

    for said in ["secret73914826", "secret: 73914826 thanks", "secret 7391 4826", "密码73914826"] {
        let rig = waiting_for_the_pin().await;
        assert_says(&rig, said, "Done").await;
        assert_says(&rig, "73914826", "That is a secret of yours").await;
        assert_nowhere(&rig, "73914826");
    }
}

#[tokio::test(start_paused = true)]
async fn a_wrong_pin_that_is_sent_twice_costs_one_try() {
    let rig = waiting_for_the_pin().await;
    rig.say(ANN, "secret 11112222").await;
    assert_says(&rig, "secret 11112222", "did not try it again").await;
    assert_says(&rig, "secret 73914826", "Done").await;
}

#[tokio::test(start_paused = true)]
async fn an_order_that_waits_for_the_pin_still_waits_after_a_crash() {
    let before = waiting_for_the_pin().await;
    let rig = Rig::open(before.crash(), before.clock.clone());
    assert!(!rig.takes(ANN, "Done").await.contains("partly done"));
    assert_eq!(rig.phone.page(), "notes.main");
}

#[tokio::test(start_paused = true)]
async fn an_idle_drivers_phone_is_locked_and_opens_for_the_next_move() {
    let rig = waiting_for_the_pin().await;
    assert_says(&rig, "/stop", "Stopped").await;
    assert_says(&rig, "/hands", "The phone is locked").await;
    assert_says(&rig, "secret 73914826", "✓ unlock").await;
    assert_ne!(rig.phone.page(), "system.lock");
    rig.pass(40).await;
    assert_eq!(rig.phone.page(), "system.lock");
    assert_says(&rig, "tap Clock", "✓ tap “Clock”").await;
}

#[tokio::test(start_paused = true)]
async fn a_known_secret_is_masked_in_later_orders_and_one_of_many_words_is_no_order() {
    let rig = driving("mail").await;
    assert_says(&rig, &format!("secret {PASSWORD}"), "✓ type a secret").await;
    assert_says(&rig, "done", "has ended").await;
    rig.script([finish("Sorry.")]);
    assert_says(&rig, &format!("{PASSWORD} did not work, try again"), "Sorry.").await;
    assert!(rig.asked()[0].contains("(secret) did not work"));
    assert_says(&rig, "secret correct horse16 battery", "neither used nor kept").await;
    assert_nowhere(&rig, PASSWORD);
    assert_nowhere(&rig, "horse16");
}

#[tokio::test(start_paused = true)]
async fn a_models_question_for_a_password_is_a_hand_over_that_names_both_fields() {
    let rig = Rig::new();
    let question = ("ask_user", json!({"question": "What is your mail password?"}));
    rig.script([open("Mail"), ("tap", json!({"text": "Email address"})), question]);
    let asked = assert_says(&rig, "read my mail", "What is your mail password?").await;
    assert!(asked.contains("Text goes into “Email address”.\nA secret goes into “Password”."), "{asked}");
    assert_says(&rig, &format!("it is {PASSWORD}"), "I kept nothing").await;
    assert_says(&rig, "type ann", "✓ type 3").await;
    assert_says(&rig, &format!("type {PASSWORD}"), "I typed nothing").await;
    assert_says(&rig, &format!("secret {PASSWORD}"), "✓ type a secret into “Password”").await;
    assert_says(&rig, "clear", "✓ clear “Password”").await;
    assert_eq!((rig.phone.get("mail.user"), rig.phone.get("mail.password")), (json!("ann"), json!("")));
    assert_nowhere(&rig, PASSWORD);
}

#[tokio::test(start_paused = true)]
async fn a_schedule_behind_the_lock_runs_on_a_pin_from_the_chat() {
    let rig = Rig::new();
    rig.schedule("in 5 minutes, open Notes").await;
    rig.phone.set_pin("73914826");
    rig.phone.inject_fault(Fault::PinLock);
    rig.pass(5 * 60).await;
    rig.takes(ANN, "secret 1234").await;
    assert_says(&rig, "secret 73914826", "Done").await;
    assert_eq!(rig.phone.page(), "system.lock");
    assert_nowhere(&rig, "73914826");
}
