//! No call is spent on opening an app, on finishing, or on a way that an earlier task has shown.

use crate::{rig::*, routines::*};
use serde_json::json;
use tapline_agent::AppMaps;
use tapline_steps::PolicySettings;

fn finish_if_gone(sign: &str) -> Call {
    ("finish", json!({"summary": "as foreseen", "success": true, "if_gone": sign}))
}

#[tokio::test(start_paused = true)]
async fn a_task_starts_in_the_one_app_that_it_says_to_work_in() {
    for (order, page) in [
        ("In Notes, find my list", "notes.main"),
        ("open the Clock app and see what is set", "clock.main"),
        ("在设置里看看电量", "settings.main"),
        ("install Weather from the Play Store", "store.main"),
        ("uninstall Notes", "launcher.main"),
        ("copy the list from Notes and paste in Messages", "launcher.main"),
        ("text Mom \"I am in Settings\"", "launcher.main"),
        ("do not open Messages, just be quiet", "launcher.main"),
        ("text Ben: see you in the shop", "launcher.main"),
        ("text Mom 'look in Notes'", "launcher.main"),
        ("给妈妈发信息说我在设置闹钟", "launcher.main"),
        ("turn on Mail alerts", "launcher.main"),
        ("look in Contacts for Sam", "launcher.main"),
    ] {
        let mut rig = Rig::new();
        rig.executor
            .set_policy(PolicySettings { private_apps: vec!["Contacts".into()], ..Default::default() });
        rig.replies([calls([finish("seen")])]);
        rig.order(order).await;
        assert_eq!((rig.phone.page(), rig.owner.asked.lock().len()), (page.into(), 0), "{order}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_batch_closes_without_a_success_text_but_not_on_a_question_or_a_failure() {
    let failing = r#"name = "form"
        package = "com.example.form"
        label = "Form"
        pages.main.body = [
          { is = "button", text = "Submit", when = "!{tried}", set = { tried = true } },
          { is = "text", text = "Could not reach the server", when = "{tried}" },
        ]"#;
    for (mut steps, last, stands) in [
        (note(), finish_if_gone("Save"), true),
        (note(), finish_if("milk"), true),
        (text(), finish_if("hello"), true),
        (
            vec![open("Settings"), tap("Display"), ("tap", json!({"text": "Dark theme", "state": "on"}))],
            finish("set"),
            true,
        ),
        (note(), finish_if_gone("Publish"), false),
        (text()[..3].into(), finish_if("hello"), false),
        (vec![("direct", json!({"action": "dial", "value": "555-0123"}))], finish_if("555-0123"), false),
        (vec![open("Notes"), tap("Groceries"), tap("Delete")], finish_if_gone("Save"), false),
        (vec![open("Shop"), tap("Backpack")], finish_if_gone("Umbrella"), false),
        (vec![open("Form"), tap("Submit")], finish_if_gone("Submit"), false),
    ] {
        let mut rig = Rig::new();
        rig.phone.install(failing).unwrap();
        rig.owner.will(|| "yes");
        steps.push(last);
        rig.replies([calls(steps.clone()), calls([finish("after a look")])]);
        assert!(rig.order("do the job").await.success);
        assert_eq!(rig.sent().len() == 1, stands, "{steps:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn what_was_seen_of_an_app_is_told_to_later_tasks_without_what_is_in_it() {
    let mut rig = Rig::new();
    rig.executor.set_policy(PolicySettings { private_apps: vec!["Clock".into()], ..Default::default() });
    let contact = vec![open("Contacts"), tap("Create contact"), typed("Nora", "Name"), tap("Save")];
    for steps in [text(), note(), contact, vec![open("Clock"), tap("Add alarm"), tap("Cancel")]] {
        rig.teach("do the job", steps).await;
    }
    let kept = std::fs::read_to_string(rig.data.path().join("app-maps.json")).unwrap();
    for personal in ["Mom", "Alice", "hello", "milk", "Groceries", "Nora", "clock"] {
        assert!(!kept.contains(personal), "{personal} in {kept}");
    }

    rig.replies([calls([open("Notes")]), calls([finish("seen")])]);
    rig.order("send Dad a message").await;
    let [first, second] = &rig.sent()[..] else { panic!() };
    assert!(first.text.contains("Messages > (a row): Text message [field] | Send"), "{}", first.text);
    assert!(
        !first.text.contains("New note:") && second.text.contains("Notes > New note: "),
        "{}",
        second.text
    );

    AppMaps::in_folder(rig.data.path()).erase().unwrap();
    rig.replies([calls([finish("seen")])]);
    rig.order("send Dad a message").await;
    assert!(!rig.sent()[0].text.contains("Labels seen"));
}
