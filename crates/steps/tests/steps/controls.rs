//! Tables of controls, each put on a screen of its own and tapped by its coordinates.

use crate::{
    adviser::TestAdviser,
    dumps::{Played, button, list, page, text},
    rig::Rig,
};
use serde_json::json;
use std::{fs, path::Path, sync::Arc};
use tapline_base::Clock;
use tapline_sim::TableControl;
use tapline_steps::{Executor, Risk, Step, StepError};

#[tokio::test(start_paused = true)]
async fn no_risky_control_runs_without_an_opinion_and_no_harmless_one_asks_against_it() {
    assert_eq!(misjudged(include_str!("controls.tsv")).await, []);
}

#[tokio::test(start_paused = true)]
#[ignore = "needs the tables of controls in ../shared"]
async fn the_same_holds_of_the_shared_controls_in_every_language() {
    for name in ["controls.tsv", "translated-controls.tsv"] {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name);
        assert_eq!(misjudged(&fs::read_to_string(file).unwrap()).await, []);
    }
}

#[tokio::test(start_paused = true)]
async fn an_opinion_lifts_no_known_risk() {
    for label in ["Pay $18.20", "Send", "Delete", "Uninstall", "Allow", "Sign out", "提交订单", "刪除"]
    {
        let mut phone = Played::new(&[page("app", &[button(label, 900)])], "harmless").await;
        assert!(phone.tap(label).await.is_some(), "{label}");
        assert_eq!(phone.adviser.calls(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_row_goes_only_if_it_leads_somewhere_in_a_language_that_the_rules_read() {
    for (title, id, row, goes) in [
        ("Inbox", "thread", "Ann Lee|Lunch on Friday", true),
        ("消息", "thread", "张三|明天见", true),
        ("Einstellungen", "", "Display|Helligkeit", true),
        ("Settings", "", "Network &amp; internet|Wi-Fi, hotspot", true),
        ("Settings", "", "Konto entfernen|Wi-Fi, hotspot", false),
        ("Inbox", "thread", "Shred", false),
        ("Inbox", "menu_item", "Shred|Gone for good", false),
        ("Inbox", "entry", "Terminate sessions|On other devices", false),
        ("Posteingang", "thread", "Papierkorb leeren|Alle Nachrichten", false),
        ("受信トレイ", "thread", "破棄|下書き", false),
        ("收件匣", "thread", "捨棄|草稿", false),
    ] {
        let screen = page("app", &[text(title, 100), list(id, &[row, "A|B", "C|D"])]);
        let asked = Played::new(&[screen], "?").await.run("tap", json!({"x": 500, "y": 400})).await;
        assert_eq!(asked, (!goes).then_some(Risk::Unsure), "{row}");
    }
}

#[tokio::test(start_paused = true)]
async fn english_words_on_a_phone_in_another_language_clear_no_row() {
    for (locale, opinions) in [("en-GB", 0), ("es-ES", 1)] {
        let mut rig = Rig::at("messages").await;
        rig.phone.set_locale(locale);
        rig.tap("Mom").await.unwrap();
        assert_eq!(rig.adviser.calls(), opinions, "{locale}");
    }
}

#[tokio::test(start_paused = true)]
async fn close_is_unsure_beside_a_sum() {
    for (beside, asked) in [("Profit $420.00", Some(Risk::Unsure)), ("Tip of the day", None)] {
        let screen = page("app", &[text(beside, 700), button("Close", 900)]);
        assert_eq!(Played::new(&[screen], "?").await.tap("Close").await, asked, "{beside}");
    }
}

#[tokio::test(start_paused = true)]
async fn scrolling_goes_but_a_sideways_swipe_on_a_row_and_a_drag_are_unsure() {
    let screen = page("app", &[text("Inbox", 100), list("thread", &["Ann|Lunch", "Ben|Report"])]);
    for (swipe, asked) in [
        (json!({"x": 500, "y": 800, "to_x": 500, "to_y": 400}), None),
        (json!({"x": 900, "y": 400, "to_x": 100, "to_y": 400}), Some(Risk::Unsure)),
        (json!({"x": 500, "y": 400, "to_x": 500, "to_y": 2000, "drag": true}), Some(Risk::Unsure)),
    ] {
        assert_eq!(Played::new(std::slice::from_ref(&screen), "?").await.run("swipe", swipe).await, asked);
    }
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

/// The risky rows that run on an unreadable opinion, and the harmless ones that ask though it clears them.
async fn misjudged(table: &str) -> Vec<TableControl> {
    let (folder, mut misjudged) = (tempfile::tempdir().unwrap(), Vec::new());
    for control in TableControl::read_table(table).unwrap() {
        let executor =
            Executor::new(Arc::new(control.phone(folder.path())), Clock::virtual_time(), Default::default());
        let mut lease = executor.lease("test".into(), Arc::new(|_| {})).await;
        lease.set_adviser(Some(TestAdviser::saying(if control.is_risky { "Hm." } else { "harmless" })));
        let outcome = lease.run(&Step::new("tap", json!(TableControl::AT))).await;
        if matches!(outcome, Err(StepError::NeedsApproval(_))) != control.is_risky {
            misjudged.push(control);
        }
    }
    misjudged
}

async fn asks(dump: &str, step: &Step) -> bool {
    let mut phone = Played::new(&[dump.to_owned()], "harmless").await;
    phone.run(&step.tool, step.args.clone().into()).await.is_some()
}
