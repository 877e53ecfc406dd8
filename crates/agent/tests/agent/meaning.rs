//! Routines that must not be replayed, and routines that a model chooses.

use crate::{rig::*, routines::*};
use serde_json::{Value, json};
use tapline_agent::{Script, ScriptKind, Task, script_of};
use tapline_steps::{Event, PolicySettings, Step};

fn run_routine(values: Value) -> Call {
    ("run_routine", json!({"n": 1, "values": values, "whole_task": true}))
}

fn greeting() -> Vec<Call> {
    vec![open("Messages"), tap("Mom"), typed("happy birthday", "Text message"), tap("Send")]
}

fn alarm() -> Vec<Call> {
    vec![open("Clock"), tap("Add alarm"), typed("7:00", "Time"), tap("OK")]
}

impl Rig {
    fn write_routine(&self, text: &str) {
        self.library.save(ScriptKind::Routines, "written", text).unwrap();
    }

    fn last_of(&self, list: &str) -> Value {
        self.phone.get(list).as_array().unwrap().last().unwrap().clone()
    }
}

#[tokio::test(start_paused = true)]
async fn bare_words_become_a_text_only_if_a_model_says_so() {
    let mut rig = Rig::new();
    rig.teach("send happy birthday to Mom", greeting()).await;
    rig.replays("send Happy Birthday to Ben Okafor").await;
    rig.replays("send \"flowers\" to Alice Chen").await;
    assert_eq!(claim(&rig.order("send flowers to Mom").await), "gave up");
    assert_eq!(rig.phone.get("messages.sent").as_array().unwrap().len(), 3);

    // As the first release wrote it.
    let mut rig = Rig::new();
    rig.write_routine("#when send {text} to {name}\n#facts none\n#launch Messages\n#tap \"{name}\"\n#type \"{text}\"\n#tap Send");
    assert!(rig.order("send flowers to Mom").await.summary.starts_with("Put the text in quotes"));
    rig.replies([calls([finish("asked")])]);
    assert_eq!(claim(&rig.order("send flowers to Mom").await), "asked");
    assert_eq!(rig.phone.actions(), []);
}

#[tokio::test(start_paused = true)]
async fn a_switch_that_the_request_does_not_name_does_not_show_the_job_done() {
    let mut rig = Rig::new();
    rig.teach("turn off the alarms", vec![open("Clock"), tap("07:00")]).await;
    assert_eq!(rig.routines(), [""; 0]);

    rig.write_routine(
        "#when turn off the alarms\n#facts none\n#launch Clock\n#tap \"07:00\" state=off scroll=true",
    );
    for is_on in [false, true] {
        rig.phone.set("clock.alarms", json!([{"time": "07:00", "on": is_on}, {"time": "08:15", "on": true}]));
        assert!(!rig.order("Turn off the alarms").await.success);
        assert_eq!(rig.phone.get("clock.alarms")[0]["on"], is_on);
    }
    assert!(rig.sent().iter().all(|sent| sent.text.contains("08:15 [on]")) && rig.sent().len() == 2);

    let mut rig = Rig::new();
    rig.teach("go easy on my battery", dark()).await;
    assert_eq!(claim(&rig.order("go easy on my battery").await), "gave up");
    assert_eq!(rig.routines().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_place_in_a_list_or_a_date_is_neither_learned_nor_replayed() {
    let steps = || vec![open("Shop"), tap("Backpack"), tap("Add to cart")];
    for order in
        ["get the 9th result", "get item 3", "加购第九个", "book 12/25/2027", "book March 3", "订3月5日的"]
    {
        let mut rig = Rig::new();
        rig.teach(order, steps()).await;
        assert_eq!(rig.routines(), [""; 0], "{order}");
        rig.write_routine(&format!("#when {order}\n#facts none\n#launch Shop"));
        assert_eq!(claim(&rig.order(order).await), "gave up", "{order}");
        assert!(!rig.sent()[0].text.contains("Saved routines"));
    }
}

#[tokio::test(start_paused = true)]
async fn no_slot_and_no_mask_is_typed_as_it_stands() {
    let rig = Rig::new();
    let routine = |text: &str| {
        format!("#when note \"{{text}}\"\n#launch Notes\n#tap \"New note\"\n#type \"{text}\" into=Title")
    };
    for text in ["{txet}", "{{text}}", "${text}", "<text>", "[text]", "%text%", "$text"] {
        assert_eq!(Script::checked(&routine(text), &rig.executor).unwrap_err()[0].line, 4, "{text}");
    }
    let without = format!("#when note it down\n{}", routine("{text}"));
    assert!(Script::checked(&without, &rig.executor).unwrap_err()[0].why.en.contains("line 1 has no {text}"));
    for text in ["{ Text }", "｛text｝"] {
        rig.write_routine(&routine(text));
        rig.replays("note \"milk\"").await;
        assert_eq!(rig.phone.get("notes.title"), "milk");
    }

    let step = Step::new("input_text", json!({"text": "the code is 481516"}));
    let done = Event::ended(step.clone(), None, 0);
    let events = [Event::Resolved { step, doing: Default::default(), target: None }, done]
        .map(|event| event.redacted());
    assert!(Script::checked(&script_of(&events), &rig.executor).unwrap_err()[0].why.en.contains("mask"));
}

#[tokio::test(start_paused = true)]
async fn a_rewording_takes_one_call_and_then_none() {
    let mut rig = Rig::new();
    rig.teach("get me up at 7am", alarm()).await;
    rig.replies([calls([run_routine(json!({"time": "9:15 pm"}))])]);
    let report = rig.order("I need a buzz at 9:15 pm").await;
    assert!(report.success && report.summary.contains("21:15"), "{report:?}");
    assert!(rig.sent()[0].text.contains("(1) get me up at {time}") && rig.sent().len() == 1);
    rig.replies([]);
    for (order, time) in [("I need a buzz at 06:05", "06:05"), ("get me up at 晚上八点半", "20:30")] {
        rig.replays(order).await;
        assert_eq!(rig.last_of("clock.alarms")["time"], time);
    }
}

#[tokio::test(start_paused = true)]
async fn a_wording_is_not_remembered_if_it_may_mean_something_else_next_time() {
    for (order, reply) in [
        ("get me up when the shops open", vec![run_routine(json!({"time": "9:00"}))]),
        ("buzz at 9:00 once I am home", vec![run_routine(json!({"time": "9:00"}))]),
        ("is there a buzz at 9:00", vec![run_routine(json!({"time": "9:00"}))]),
        ("at 8pm, add a buzz for 9:00", vec![run_routine(json!({"time": "9:00"}))]),
        ("buzz at 9:00 tomorrow", vec![run_routine(json!({"time": "9:00"}))]),
        (
            "buzz at 9:00, Home after",
            vec![run_routine(json!({"time": "9:00"})), key("home"), finish_if("Shop")],
        ),
    ] {
        let mut rig = Rig::new();
        rig.teach("get me up at 7am", alarm()).await;
        let before = rig.routines();
        rig.replies([calls(reply)]);
        assert!(rig.order(order).await.success);
        assert_eq!(rig.routines(), before, "{order}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_routine_that_sends_gains_no_wording_even_where_sending_is_allowed() {
    for allow in [vec![], vec!["Messages".into()]] {
        let mut rig = Rig::new();
        rig.executor.set_policy(PolicySettings { allow, ..Default::default() });
        rig.teach(TEXT, text()).await;
        let before = rig.routines();
        rig.replies([calls([run_routine(json!({"text": "hi", "name": "Ben Okafor"}))])]);
        let report = rig.order("ping Ben Okafor with \"hi\"").await;
        assert!(report.summary.contains("text \"hi\" to Ben Okafor"), "{report:?}");
        assert_eq!(rig.last_of("messages.sent"), json!({"to": "Ben Okafor", "text": "hi"}));
        assert_eq!(rig.routines(), before);
    }
}

#[tokio::test(start_paused = true)]
async fn a_wording_that_took_the_owners_answer_is_not_remembered_even_after_a_private_app() {
    let mut rig = Rig::new();
    rig.executor.set_policy(PolicySettings { private_apps: vec!["Notes".into()], ..Default::default() });
    rig.write_routine("#when read my notes\n#launch Notes\n#then_read");
    let before = rig.routines();
    let ask = ("ask_user", json!({"question": "Is this the list you mean?"}));
    rig.replies([calls([run_routine(json!({}))]), calls([ask]), calls([finish("Groceries")])]);
    (0..3).for_each(|_| rig.owner.will(|| "yes"));
    assert!(rig.order("tell me my jottings").await.success);
    assert_eq!(rig.routines(), before);
}

#[test]
fn an_empty_option_does_not_swallow_the_next() {
    let step = Step::new("direct", json!({"action": "alarm", "value": "7:45", "text": "", "detail": "mon"}));
    let done = Event::ended(step.clone(), None, 0);
    let events = [Event::Resolved { step, doing: Default::default(), target: None }, done];
    assert_eq!(script_of(&events), "#direct \"alarm\" value=\"7:45\" text=\"\" detail=mon\n");
}

#[tokio::test(start_paused = true)]
async fn wrong_values_run_nothing() {
    let mut rig = Rig::new();
    rig.teach("get me up at 7am", alarm()).await;
    for values in [json!({}), json!({"time": "soon"}), json!({"time": "8:00", "label": "Gym"})] {
        rig.replies([calls([run_routine(values)]), calls([finish("seen")])]);
        rig.order("buzz me").await;
        assert!(rig.sent()[1].text.contains("Nothing was done"));
    }
    assert_eq!(rig.phone.get("clock.alarms").as_array().unwrap().len(), 4);
}

#[tokio::test(start_paused = true)]
async fn after_the_facts_change_each_wording_is_confirmed_once() {
    let mut rig = Rig::new();
    let to_alice = || vec![open("Messages"), tap("Alice Chen"), typed("hi", "Text message"), tap("Send")];
    rig.teach("greet the boss with \"hi\"", to_alice()).await;
    rig.teach("greet Ali with \"hi\"", to_alice()).await;
    assert_eq!(rig.routines().len(), 1);
    let facts = vec!["my boss is Ben Okafor".to_owned()];
    let task = |text: &str| Task { text: text.into(), facts: facts.clone(), ..Task::default() };
    rig.replies([calls([run_routine(json!({"text": "hi"}))]), calls([finish("not by the routine")])]);
    for _ in 0..2 {
        assert!(rig.run(task("greet Ali with \"hi\"")).await.summary.starts_with("Done by a routine"));
        assert_eq!(rig.sent().len(), 1);
    }
    assert!(rig.sent()[0].text.contains("> Alice Chen >"));
    assert_eq!(claim(&rig.run(task("greet the boss with \"hi\"")).await), "not by the routine");
}

#[tokio::test(start_paused = true)]
async fn a_row_that_was_named_by_its_second_text_must_still_have_it() {
    let mut rig = Rig::new();
    rig.teach("turn on the gym alarm", vec![open("Clock"), tap("06:30")]).await;
    rig.replays("turn on the gym alarm").await;
    let moved = json!([{"time": "05:45", "label": "Gym", "on": false}, {"time": "06:30", "label": "Pills", "on": false}]);
    rig.phone.set("clock.alarms", moved.clone());
    assert!(!rig.order("turn on the gym alarm").await.success);
    assert_eq!(rig.phone.get("clock.alarms"), moved);
}

#[tokio::test(start_paused = true)]
async fn a_direct_action_is_not_repeated_with_what_it_was_not_made_for() {
    let direct = |action: &str, value: &str| ("direct", json!({"action": action, "value": value}));
    for (taught, step, other) in [
        ("turn the volume down by 20", direct("volume", "20"), "turn the volume down by 5"),
        ("switch the torch", direct("torch", "on"), "switch the torch"),
        ("find pizza", direct("map", "pizza"), "find Mom"),
        ("ring 555-0123", direct("dial", "555-0123"), "ring 555-0123"),
    ] {
        let mut rig = Rig::new();
        rig.teach(taught, vec![step]).await;
        assert_eq!(claim(&rig.order(other).await), "gave up", "{other}");
    }
    let mut rig = Rig::new();
    rig.teach("boil eggs for 5 minutes", vec![direct("timer", "5 min")]).await;
    rig.replies([calls([run_routine(json!({"number": 3}))])]);
    for order in ["count down 3 seconds", "煮蛋3分钟的"] {
        assert!(rig.order(order).await.success);
    }
    let kept = rig.routines().concat();
    assert!(!kept.contains("seconds") && kept.contains("煮蛋{number}分钟的"), "{kept}");
}
