use crate::rig::*;
use parking_lot::Mutex;
use proptest::prelude::*;
use serde_json::json;
use std::sync::Arc;
use tapline_agent::{Script, script_of};
use tapline_phone::Action;

const NOTE: &str =
    "#launch Notes\n#tap \"New note\"\n#type \"Milk\" into=\"Title\"\n#tap Save\n#expect \"Milk\"";

fn titles(rig: &Rig) -> Vec<String> {
    let notes = rig.phone.get("notes.notes");
    notes.as_array().unwrap()[2..].iter().map(|note| note["title"].as_str().unwrap().into()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_script_runs_with_no_model_however_it_was_typed() {
    let windows = format!("\u{feff}// a note\r\n\r\n  {}  \r\n", NOTE.replace('\n', " \r\n"));
    let chinese_keyboard =
        "＃LAUNCH：Notes\n＃Tap　“New note”\n＃type “Milk” into＝“Title”\n# tap Save // done";
    let tools =
        "#open_app name=Notes\n#tap {\"text\": \"New note\"}\n#input_text text=Milk into=Title\n#tap id=save";
    for script in [NOTE, &windows, chinese_keyboard, tools] {
        let rig = Rig::new();
        let report = rig.order(script).await;
        assert!(report.success, "{script}: {report:?}");
        assert_eq!(titles(&rig), ["Milk"]);
    }
}

#[tokio::test(start_paused = true)]
async fn bare_text_is_typed_as_it_stands() {
    for text in ["a=b // c", "\"Hi\" she said", "it's 5,5", "{x} \\n", "'tis"] {
        let rig = Rig::new();
        assert!(rig.order(&format!("#launch Contacts\n#type {text}")).await.success);
        assert_eq!(rig.phone.get("contacts.query"), text);
    }
}

#[tokio::test(start_paused = true)]
async fn blocks_nest_and_coordinates_are_pixels() {
    let rig = Rig::new();
    let script = "#repeat_start\n#tap 5，6\n#repeat_start\n#swipe 500,1500,500,500\n#repeat_end 3\n#repeat_end 2\n#wait 1.5s";
    assert_eq!(rig.order(script).await.summary, "The script ran to its end: 9 steps.");
    let shape = rig.phone.actions().into_iter().map(|action| match action {
        Action::Tap { at, .. } => format!("{},{}", at.x, at.y),
        Action::Swipe { from, .. } => from.y.to_string(),
        other => panic!("{other:?}"),
    });
    assert_eq!(Vec::from_iter(shape).join(" "), "5,6 1500 1500 1500 5,6 1500 1500 1500");
}

#[tokio::test(start_paused = true)]
async fn a_mistake_names_its_line_and_mend_and_nothing_runs() {
    for (line, mend) in [
        ("#tpa 5,5", "Did you mean #tap?"),
        ("#tap 500", "#tap 500,800"),
        ("#tap -5,3", "#tap 500,800"),
        ("#tap \"Send", "closing quote"),
        ("#tap \"Send\" twice", "name=value"),
        ("#tap Send colour=red", "It takes:"),
        ("#tap element=3", "by its text"),
        ("#swipe 1,2,3", "#swipe 500,1500,500,500"),
        ("#wait 1,000", "#wait 1000"),
        ("#wait 999999", "Repeat it"),
        ("#back 2", "Remove it"),
        ("#key sideways", "volume_up"),
        ("#repeat_end 2", "#repeat_start"),
        ("#repeat_start", "no end"),
        ("#repeat_start 3\n#back\n#repeat_end 3", "block's end"),
        ("tap Send", "starts with #"),
    ] {
        let rig = Rig::new();
        let report = rig.order(&format!("#launch Clock\n\n{line}")).await;
        assert!(report.summary.contains("Line 3: ") && report.summary.contains(mend), "{line}: {report:?}");
        assert!(!report.success && rig.phone.actions().is_empty());
    }
    let endless = Rig::new()
        .order(&format!("{}#back\n{}", "#repeat_start\n".repeat(3), "#repeat_end 4000000000\n".repeat(3)))
        .await;
    assert!(endless.summary.contains("at most 10000"), "{endless:?}");
}

#[tokio::test(start_paused = true)]
async fn a_failed_expectation_stops_the_script_at_its_line() {
    let rig = Rig::new();
    let report = rig.order("#launch Clock\n#expect \"Sent\"\n#home").await;
    assert_eq!(report.summary, "The script stopped at line 2, after 1 step: “Sent” did not appear.");
    assert_eq!((report.success, &*rig.phone.page()), (false, "clock.main"));
}

#[tokio::test(start_paused = true)]
async fn a_past_task_becomes_a_script_that_does_the_same() {
    let mut rig = Rig::new();
    rig.model(|call, screen| {
        Ok(calls([match call {
            0 => open("Notes"),
            1 => tap("No such thing"),
            2 => ("tap", json!({"element": number(screen, "New note")})),
            3 => ("input_text", json!({"text": "a \"b\"\\", "element": number(screen, "Title")})),
            4 => tap("Save"),
            _ => finish("saved"),
        }]))
    });
    let events = Arc::new(Mutex::new(Vec::new()));
    let sink = events.clone();
    rig.sink = Arc::new(move |event| sink.lock().push(event.clone()));
    rig.order("make a note").await;
    let (script, again) = (script_of(&*events.lock()), Rig::new());
    assert!(again.order(&script).await.success, "{script}");
    assert_eq!(titles(&again), ["a \"b\"\\"]);
}

#[tokio::test(start_paused = true)]
async fn a_past_tasks_swipe_is_written_in_the_screens_pixels() {
    let mut rig = Rig::new();
    let swipe = ("swipe", json!({"x": 288, "y": 960, "to_x": 288, "to_y": 320}));
    rig.replies([calls([swipe]), calls([finish("ok")])]);
    let events = Arc::new(Mutex::new(Vec::new()));
    let sink = events.clone();
    rig.sink = Arc::new(move |event| sink.lock().push(event.clone()));
    rig.order("flick the page").await;
    assert_eq!(script_of(&*events.lock()), "#swipe x=540 y=1800 to_x=540 to_y=600\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_lines_are_read_or_refused_by_number(
        lines in prop::collection::vec("[#＃](tap|type|wait|swipe|when|on|repeat_start|repeat_end|)[ \"“”'=a1,{}\\\\好/]{0,9}", 1..8),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let mistakes = runtime.block_on(async { Script::checked(&lines.join("\n"), &Rig::new().executor).err() });
        prop_assert!(mistakes.iter().flatten().all(|mistake| (1..=lines.len()).contains(&mistake.line)));
    }
}
