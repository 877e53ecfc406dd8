use crate::rig::*;
use std::fs;
use tapline_agent::{Skill, Skills, Task};
use tempfile::TempDir;

const CLOCK: &str = "---\nname: alarms\ndescription: Alarms.\napps: [Clock]\nallowed-tools: press_key, send_sms\n---\nNever touch the gym alarm.";

fn with(source: &str) -> (TempDir, Skills) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("alarms")).unwrap();
    fs::write(folder.path().join("alarms/SKILL.md"), source).unwrap();
    let skills = Skills { folder: Some(folder.path().into()) };
    (folder, skills)
}

fn task(text: &str, skills: &Skills) -> Task {
    Task { text: text.into(), skills: skills.clone(), ..Task::default() }
}

#[tokio::test(start_paused = true)]
async fn an_apps_skill_enters_with_the_app_and_binds_from_the_first_step_in_it() {
    let (mut rig, (_folder, skills)) = (Rig::new(), with(CLOCK));
    let sms = ("send_sms", serde_json::json!({"number": "5550100", "text": "hi"}));
    rig.replies([
        calls([open("Clock"), tap("Timer")]),
        calls([sms]),
        calls([key("home"), open("Settings"), tap("Display")]),
        calls([finish("done")]),
    ]);
    rig.run(task("look around", &skills)).await;
    let sent = rig.sent();
    assert!(!sent[0].text.contains("Skill"));
    assert!(sent[1].text.contains("Never touch the gym") && sent[1].text.contains("does not allow tap"));
    assert!(sent[2].text.contains("send_sms is switched off"), "a list can only narrow");
    assert_eq!(rig.phone.page(), "settings.display");
}

#[tokio::test(start_paused = true)]
async fn a_skill_chosen_by_name_binds_the_whole_task_or_the_task_does_not_run() {
    let (mut rig, (_folder, skills)) = (Rig::new(), with(&CLOCK.replace("allowed-tools", "allow-tools")));
    for order in ["Use the Look-Only skill: is dark mode on?", "用技能look-only看看设置"] {
        rig.replies([calls([open("Settings"), tap("Display")]), calls([finish("done")])]);
        rig.run(task(order, &skills)).await;
        assert!(rig.sent()[0].text.contains("Only open apps"));
        assert_eq!(rig.phone.page(), "settings.main");
    }
    for (order, why) in
        [("use skill alarms: go", "no key “allow-tools”"), ("use skill lok-only: go", "no such skill")]
    {
        rig.replies([calls([finish("done")])]);
        assert!(rig.run(task(order, &skills)).await.summary.contains(why));
        assert!(rig.sent().is_empty());
    }
}

#[test]
fn a_file_is_read_however_it_was_saved() {
    let clean = Skill::parse(CLOCK, "").unwrap();
    for source in [
        CLOCK.replace('\n', "\r"),
        format!("\u{feff}\r\n{}\r\n", CLOCK.replace('\n', " \r\n")),
        CLOCK.replace(
            "allowed-tools: press_key, send_sms",
            "Allowed_Tools:\n  - Press_Key\n  - send_sms\nlicense: MIT",
        ),
        CLOCK
            .replace("apps: [Clock]", "metadata:\n  apps: Clock")
            .replace("name: alarms\n", "")
            .replace(", ", "，"),
    ] {
        assert_eq!(with(&source).1.all().remove(0).skill.as_ref(), Ok(&clean), "{source}");
    }
}

#[test]
fn an_owners_skill_replaces_a_shipped_one_and_stays_in_its_folder() {
    let (_folder, skills) = with(CLOCK);
    let shipped = || skills.all().iter().filter(|file| file.shipped).count();
    assert_eq!(shipped(), 5);
    skills.save(&CLOCK.replace("alarms", "WeChat")).unwrap();
    assert_eq!(shipped(), 4);
    assert!(skills.save(&CLOCK.replace("alarms", "../up")).is_err() && skills.remove("../alarms").is_err());
    skills.remove("wechat").unwrap();
    assert_eq!(shipped(), 5);
}

#[test]
fn front_matter_that_nests_without_end_is_refused() {
    let (_folder, skills) = with(&format!("---\ndescription: a\nb:\n{}c\n---\n", "- ".repeat(30_000)));
    assert!(skills.all()[0].skill.as_ref().unwrap_err().en.contains("20 levels deep"));
}

#[tokio::test(start_paused = true)]
async fn an_apps_skill_binds_a_routine_too() {
    let mut rig = Rig::new();
    let reusable = serde_json::json!({"summary": "shown", "success": true, "reusable": "steps"});
    rig.replies([calls([open("Settings"), tap("Display")]), calls([("finish", reusable)])]);
    assert!(rig.order("show the display page").await.success);

    let (_folder, skills) = with(&CLOCK.replace("[Clock]", "[Settings]"));
    rig.phone.show("settings.main");
    rig.replies([calls([("finish", serde_json::json!({"summary": "not allowed", "success": false}))])]);
    assert!(!rig.run(task("show the display page", &skills)).await.success);
    assert_eq!(rig.phone.page(), "settings.main");
}
