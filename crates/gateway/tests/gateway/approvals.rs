use crate::rig::*;
use serde_json::json;
use tapline_agent::Consent;
use tapline_channels::ChannelError;
use tapline_gateway::{Access, AuditEvent, GatewayEvent, Order, Origin};
use tapline_steps::{PolicySettings, Risk};

/// Has the model write to Mom, as far as the question.
fn script_message(rig: &Rig, text: &str) {
    let typing = ("input_text", json!({"text": text, "enter": true}));
    rig.script([open("Messages"), ("tap", json!({"text": "Mom"})), typing]);
}

fn code_in(question: &str) -> String {
    question.split_once("/approve ").unwrap().1[..6].to_owned()
}

async fn asked_to_send(rig: &Rig, text: &str) -> String {
    script_message(rig, text);
    rig.say(ANN, "tell my mother").await;
    code_in(&rig.hears(ANN, &format!("To: Mom\nText: {text}")).await.text)
}

fn sent(rig: &Rig) -> usize {
    rig.phone.get("messages.sent").as_array().unwrap().len()
}

#[tokio::test(start_paused = true)]
async fn only_the_exact_code_from_an_owner_approves_and_only_once() {
    let rig = Rig::new();
    let code = asked_to_send(&rig, "hello").await;
    let changed = format!("/approve {}{}", &code[..5], if code.ends_with('2') { '3' } else { '2' });
    for (from, text) in
        [("stranger", &*format!("/approve {code}")), (ANN, &changed), (ANN, "/approve"), (ANN, "yes")]
    {
        rig.say(from, text).await;
    }
    rig.pass(30).await;
    assert_eq!(sent(&rig), 0);

    rig.script([("input_text", json!({"text": "again", "enter": true}))]);
    rig.say(ANN, &format!("／Approve {} ", code.to_lowercase())).await;
    rig.hears(ANN, "Text: again").await;
    rig.say(ANN, &format!("/approve {code}")).await;
    rig.say(ANN, &format!("/deny {code}")).await;
    rig.pass(30).await;
    assert_eq!(sent(&rig), 1);
    assert!(rig.asked().iter().all(|request| !request.contains(&code)), "the model never sees a code");

    rig.say(ANN, "/deny").await;
    rig.hears(ANN, "You did not allow this").await;
    rig.pass(5).await;
    assert_eq!(rig.sent(ANN).last().unwrap().text, "<image>", "what was approved comes with proof");
    let answers = rig.gateway.audit_log(100).into_iter().filter_map(|entry| match entry.what {
        AuditEvent::Approval { consent, by, .. } => Some((consent, by?.owner_id()?.to_owned())),
        _ => None,
    });
    assert_eq!(answers.collect::<Vec<_>>(), [(Consent::Denied, ANN.into()), (Consent::Given, ANN.into())]);
}

#[tokio::test(start_paused = true)]
async fn silence_and_stop_both_mean_no() {
    let rig = Rig::new();
    let late = asked_to_send(&rig, "first").await;
    rig.pass(301).await;
    rig.hears(ANN, "none came").await;
    rig.say(ANN, &format!("/approve {late}")).await;
    rig.hears(ANN, "has expired").await;

    let stopped = asked_to_send(&rig, "second").await;
    rig.say(ANN, "stop").await;
    rig.say(ANN, &format!("/approve {stopped}")).await;
    rig.pass(10).await;
    assert_eq!((sent(&rig), rig.gateway.activity().question), (0, None));
}

#[tokio::test(start_paused = true)]
async fn other_words_are_a_correction_and_the_step_is_off() {
    let rig = Rig::new();
    asked_to_send(&rig, "hello").await;
    rig.script([finish("Understood.")]);
    rig.say(ANN, "wait, write to Ben instead").await;
    rig.hears(ANN, "Understood.").await;
    assert!(rig.asked().last().unwrap().contains("write to Ben instead"));
    assert_eq!(sent(&rig), 0);
}

#[tokio::test(start_paused = true)]
async fn a_recipient_can_be_allowed_for_good_and_revoked() {
    let rig = Rig::new();
    let code = asked_to_send(&rig, "one").await;
    rig.script([finish("Sent one.")]);
    rig.say(ANN, &format!("/always {code}")).await;
    rig.hears(ANN, "Sent one.").await;

    let rig = Rig::open(rig.crash(), rig.clock.clone());
    script_message(&rig, "two");
    rig.script([finish("Sent two.")]);
    rig.say(ANN, "tell her once more").await;
    rig.hears(ANN, "Sent two.").await;
    rig.say(ANN, "/allowed 1").await;
    rig.takes(ANN, "To take one back").await;
    rig.say(ANN, "/allowed").await;
    rig.hears(ANN, "1. Mom").await;
    rig.say(ANN, "/allowed revoke 1").await;
    asked_to_send(&rig, "three").await;
    assert_eq!(sent(&rig), 1);
}

#[tokio::test(start_paused = true)]
async fn a_question_that_cannot_reach_its_chat_goes_to_the_other_channels() {
    let rig = Rig::new();
    let other = TestChat::new(&rig.clock);
    let inbox = rig.gateway.attach(
        "other",
        other.clone(),
        Access::Listed { owners: vec![ANN.into()], groups: vec![] },
    );
    let down = || ChannelError::Transient { why: Default::default(), after: None };
    rig.chat.failures.lock().unwrap().extend((0..100).map(|_| down()));
    script_message(&rig, "hello");
    rig.say(ANN, "tell my mother").await;
    rig.pass(60).await;
    let code = code_in(&other.sent.lock().unwrap().last().unwrap().text);
    inbox.deliver(vec![rig.message(ANN, &format!("/approve {code}"))], None).await.unwrap();
    rig.pass(10).await;
    assert_eq!(sent(&rig), 1);
}

#[tokio::test(start_paused = true)]
async fn a_program_that_gave_the_task_gets_no_code_and_cannot_say_yes() {
    let rig = Rig::new();
    script_message(&rig, "hello");
    let order = Order {
        text: "tell my mother".into(),
        lang: Default::default(),
        origin: Origin::program(),
        first: false,
    };
    let mut ticket = rig.gateway.submit(order).unwrap();
    let parts = loop {
        if let GatewayEvent::Asked { parts, .. } = ticket.next().await.unwrap() {
            break parts;
        }
    };
    let code = code_in(&rig.hears(ANN, "/approve").await.text);
    assert!(!format!("{parts:?}").contains(&code));
    rig.gateway.answer(ticket.task, "yes");
    ticket.outcome().await.unwrap();
    assert_eq!(sent(&rig), 0);
}

#[tokio::test(start_paused = true)]
async fn a_question_about_a_programs_task_makes_one_sound_too() {
    let rig = Rig::new();
    rig.chat.abilities.lock().unwrap().silent = false;
    script_message(&rig, "hello");
    let origin = Origin::program();
    let order = Order { text: "tell my mother".into(), lang: Default::default(), origin, first: false };
    rig.gateway.submit(order).unwrap();
    let asked = rig.takes(ANN, "/approve").await;
    assert!(asked.contains("/screenshot") && !asked.contains("<image>"), "{asked}");
    rig.say(ANN, "/screenshot").await;
    rig.hears(ANN, "<image>").await;
}

#[tokio::test(start_paused = true)]
async fn a_risk_kept_for_the_phone_itself_sends_no_code_to_the_chat() {
    let rig = Rig::new();
    rig.gateway.executor().set_policy(PolicySettings { on_phone: vec![Risk::Send], ..Default::default() });
    script_message(&rig, "hello");
    rig.say(ANN, "tell my mother").await;
    assert!(!rig.hears(ANN, "only on the phone itself").await.text.contains("/approve"));
    rig.hears(ANN, "none came").await;
    assert_eq!(sent(&rig), 0);
}

#[tokio::test(start_paused = true)]
async fn history_and_audit_hold_no_card_code_or_key() {
    let rig = Rig::new();
    let text = "card 4242 4242 4242 4242, code 739201, sk-abcdefghijklmnopqrstuvwx";
    rig.script([
        open("Messages"),
        ("tap", json!({"text": "Mom"})),
        ("input_text", json!({"text": text})),
        finish(text),
    ]);
    rig.say(ANN, &format!("draft: {text}")).await;
    rig.hears(ANN, "739201").await;
    let files = std::fs::read_dir(rig.data.path().join("history")).unwrap();
    let stored: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(
        stored.contains("card •••")
            && !["4242 4242", "739201", "sk-abc"].iter().any(|secret| stored.contains(secret))
    );
}

#[tokio::test(start_paused = true)]
async fn a_correction_after_allow_and_before_resume_calls_the_step_off() {
    let rig = Rig::new();
    let code = asked_to_send(&rig, "hello").await;
    rig.script([finish("Understood.")]);
    for text in ["/pause", &format!("/approve {code}"), "wait, write to Ben instead", "/resume"] {
        rig.say(ANN, text).await;
        rig.pass(2).await;
    }
    rig.hears(ANN, "Understood.").await;
    assert!(rig.asked().last().unwrap().contains("write to Ben instead"));
    assert_eq!(sent(&rig), 0);
}

#[tokio::test(start_paused = true)]
async fn the_owner_can_ask_back_and_then_approve() {
    let rig = Rig::new();
    let code = asked_to_send(&rig, "hello").await;
    rig.script([finish("no tool runs while the question is open")]);
    rig.say(ANN, "what did she write last?").await;
    assert!(rig.hears(ANN, "still open").await.text.contains("Call me when you get home."));
    assert!(rig.asked().pop().unwrap().contains("The owner asks: what did she write last?"));
    assert_eq!(sent(&rig), 0);
    rig.say(ANN, &format!("/approve {code}")).await;
    rig.pass(30).await;
    assert_eq!(sent(&rig), 1);
}

#[tokio::test(start_paused = true)]
async fn a_control_that_nothing_could_judge_is_called_harmless_for_good_and_revoked() {
    let rig = Rig::new();
    *rig.model.opinion.lock().unwrap() = "I cannot say.".into();
    let tap = || ("tap", json!({"text": "Dad"}));
    let back = || ("press_key", json!({"key": "back"}));
    rig.script([open("Contacts"), tap(), back(), tap(), finish("Seen twice.")]);
    rig.say(ANN, "look at my father twice").await;
    let code = code_in(&rig.hears(ANN, "I cannot tell whether this is harmless").await.text);
    rig.say(ANN, &format!("/always {code}")).await;
    rig.hears(ANN, "Seen twice.").await;
    rig.say(ANN, "/verdicts contacts").await;
    rig.hears(ANN, "1. “Dad” · Contacts · Contacts · by your word").await;
    rig.say(ANN, "/verdicts Revoke 1").await;
    rig.hears(ANN, "Verdicts revoked: 1.").await;
    assert_eq!(rig.gateway.executor().verdicts(), []);
}

#[tokio::test(start_paused = true)]
async fn yes_and_no_answer_the_question_about_a_programs_task_and_are_no_orders() {
    let rig = Rig::new();
    script_message(&rig, "hello");
    let origin = Origin::program();
    let order = Order { text: "tell my mother".into(), lang: Default::default(), origin, first: false };
    let handle = rig.gateway.submit(order).unwrap();
    rig.takes(ANN, "/approve").await;
    rig.say(ANN, "yes").await;
    rig.takes(ANN, "code").await;
    rig.say(ANN, "no").await;
    assert_eq!(handle.outcome().await.unwrap().record.ending, tapline_gateway::Ending::Failed);
    assert!(rig.gateway.activity().running.is_none() && rig.ran() == ["tell my mother"]);
}
