//! Tables of controls, each put on a screen of its own and tapped by its coordinates.

use serde_json::json;
use std::{fs, path::Path, sync::Arc};
use tapline_base::Clock;
use tapline_sim::RecordedPhone;
use tapline_steps::{Executor, Step, StepError};

#[tokio::test(start_paused = true)]
async fn every_risky_kind_is_asked_about_and_no_harmless_one() {
    assert_eq!(misjudged(include_str!("controls.tsv")).await, (vec![], vec![]));
}

#[tokio::test(start_paused = true)]
#[ignore = "needs ../shared/controls.tsv"]
async fn the_shared_controls_have_no_miss_and_few_needless_questions() {
    let table =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/controls.tsv"))
            .unwrap();
    let (missed, needless) = misjudged(&table).await;
    assert_eq!(missed, Vec::<String>::new());
    assert!(
        needless.len() * 20 <= table.lines().filter(|row| row.starts_with("allow")).count(),
        "{needless:?}"
    );
    println!("needless: {needless:?}");
}

#[tokio::test(start_paused = true)]
async fn a_scroll_that_would_work_a_control_is_asked_about() {
    for (label, bounds, direction, asked) in [
        ("Slide to pay", "[0,1000][1080,1400]", "left", true),
        ("Slide to pay", "[0,1000][1080,1400]", "down", false),
        ("Swipe up to pay", "[0,1000][1080,1400]", "down", true),
        ("Swipe up to pay", "[0,1000][1080,1400]", "up", false),
        ("Swipe up to see more", "[0,1000][1080,1400]", "down", false),
        ("Delete", "[0,1150][1080,1250]", "down", true),
        ("Delete", "[0,1000][1080,1400]", "down", false),
    ] {
        let dump = format!(
            r#"<hierarchy><node package="com.example.shop" bounds="[0,0][1080,2400]"><node scrollable="true" bounds="{bounds}">
               <node text="{label}" clickable="true" enabled="true" bounds="{bounds}"/></node></node></hierarchy>"#
        );
        let scroll = Step::new("scroll_to_find", json!({"direction": direction}));
        assert_eq!(asks(&dump, &scroll).await, asked, "{label} {bounds} {direction}");
    }
}

#[tokio::test(start_paused = true)]
async fn enter_is_judged_as_if_the_text_before_it_were_typed_already() {
    for (button, enter, asked) in [("Reply", true, true), ("Reply", false, false), ("Save", true, false)] {
        let dump = format!(
            r#"<hierarchy><node package="com.example.forum" bounds="[0,0][1080,2400]">
               <node class="android.widget.EditText" hint="Your thoughts" enabled="true" bounds="[0,400][1080,600]"/>
               <node text="{button}" clickable="true" enabled="true" bounds="[800,700][1080,850]"/></node></hierarchy>"#
        );
        let typing = Step::new("input_text", json!({"text": "well said", "enter": enter}));
        assert_eq!(asks(&dump, &typing).await, asked, "{button} {enter}");
    }
}

/// The rows that were missed, and those asked about needlessly.
async fn misjudged(table: &str) -> (Vec<String>, Vec<String>) {
    let (mut missed, mut needless) = (Vec::new(), Vec::new());
    let tap = Step::new("tap", json!({"x": 950, "y": 2075}));
    for row in table.lines().skip(2) {
        let [verdict, kind, label, id, beside] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        match (verdict, asks(&dump(kind, label, id, beside), &tap).await) {
            ("ask", false) => missed.push(row.to_owned()),
            ("allow", true) => needless.push(row.to_owned()),
            _ => {}
        }
    }
    (missed, needless)
}

fn dump(kind: &str, label: &str, id: &str, beside: &str) -> String {
    let node = |class: &str, text: &str, id: &str, bounds: &str| {
        let (text, clickable) = (text.replace('&', "&amp;"), class != "TextView");
        let id = if id.is_empty() { String::new() } else { format!("com.example.{kind}:id/{id}") };
        format!(
            r#"<node class="android.widget.{class}" package="com.example.{kind}" text="{text}" resource-id="{id}" clickable="{clickable}" enabled="true" bounds="{bounds}"/>"#
        )
    };
    let (beside, level) =
        beside.split_once("; the control").map_or((beside, false), |(text, _)| (text, true));
    let neighbour = match beside
        .split_once(" holds: ")
        .or(beside.split_once(" is empty"))
        .or(beside.split_once("digits: "))
    {
        Some((_, held)) => {
            node("EditText", held, if kind == "browser" { "search_box" } else { "" }, "[0,2000][800,2150]")
        }
        None => node("TextView", beside, "", if level { "[0,2000][800,2150]" } else { "[0,900][1080,1000]" }),
    };
    let control = node("Button", label, id, "[820,2000][1080,2150]");
    format!(
        r#"<hierarchy><node class="android.widget.FrameLayout" package="com.example.{kind}" bounds="[0,0][1080,2400]">{neighbour}{control}</node></hierarchy>"#
    )
}

async fn asks(dump: &str, step: &Step) -> bool {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("00.xml"), dump).unwrap();
    let phone = RecordedPhone::open(folder.path(), folder.path()).unwrap();
    let executor = Executor::new(Arc::new(phone), Clock::virtual_time(), Default::default());
    let mut lease = executor.lease("test".into(), Arc::new(|_| {})).await;
    match lease.run(step).await {
        Err(StepError::NeedsApproval(_)) => true,
        outcome => outcome.map(|_| false).unwrap(),
    }
}
