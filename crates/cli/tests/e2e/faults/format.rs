//! A data folder of format 1, as a kill left it. Users have such folders, so `tests/format-1` is
//! never changed to make a test pass.

use super::{Installation, OWNER, SCHEDULE, STRANGER, files_in};
use crate::console::client;
use serde_json::json;
use std::{fs, path::Path, time::Duration};
use tapline_base::Clock;
use tapline_testkit::{
    chat::Sent,
    model::{FakeModel, FakeReply},
};

const LEARNT: &str = "show the timepiece";

fn copy(from: &Path, to: &Path) {
    for (name, bytes) in files_in(from) {
        fs::create_dir_all(to.join(&name).parent().unwrap()).unwrap();
        fs::write(to.join(name), bytes).unwrap();
    }
}

/// Signs in to the console with the token in the folder.
async fn console(home: &Installation, link: &str, path: &str, body: Option<serde_json::Value>) -> String {
    let token: String =
        serde_json::from_slice(&fs::read(home.tapline.data.join("console-token")).unwrap()).unwrap();
    let url = format!("{}/api/{path}", link.split("/signin").next().unwrap());
    let request = body.map_or_else(|| client().get(&url), |body| client().post(&url).json(&body));
    request.bearer_auth(token).send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
}

async fn store_one_of_each(into: &Path) {
    let model = FakeModel::scripted([
        FakeReply::call("open_app", json!({"name": "Clock"})),
        FakeReply::call("finish", json!({"summary": "It is open.", "success": true, "reusable": "steps"})),
        FakeReply::call("open_app", json!({"name": "Messages"}))
            .and("tap", json!({"text": "Mom"}))
            .and("input_text", json!({"text": "hello", "enter": true})),
        FakeReply::finish("Sent it."),
    ]);
    let home = Installation::new(&model.config()).await;
    let daemon = home.tapline.start().await;
    home.move_in(&daemon).await;
    home.exchange(LEARNT, "It is open.").await;
    home.answer("greet my mother", "/always ", "Sent it.").await;
    let link = daemon.prints("Console: ").await;
    for (path, body) in [
        ("library/scripts", json!({"name": "punch", "text": "#launch Contacts"})),
        ("skills", json!({"source": "---\nname: alarms\ndescription: How I like them.\n---\nLabel each."})),
        ("chat", json!({"text": "/help"})),
    ] {
        console(&home, &link, path, Some(body)).await;
    }
    home.exchange("/pause", "/resume").await;
    home.exchange("open Settings", "number 1 in line").await;
    (0..100).for_each(|_| home.telegram.fail_next("sendPhoto", 502, "Bad Gateway"));
    let photos = home.telegram.calls("Photo");
    home.telegram.say(OWNER, "/screenshot");
    let tried = async {
        while home.telegram.calls("Photo") == photos {
            Clock::system().sleep(Duration::from_millis(50)).await;
        }
    };
    Clock::system().timeout(Duration::from_secs(60), tried).await.unwrap();
    daemon.kill().await;
    copy(&home.tapline.data, into);
}

async fn find_one_of_each(folder: &Path) {
    let home = Installation::new("").await;
    copy(folder, &home.tapline.data);
    // The cursor is past the first two, and the redelivery has an id that was seen.
    let seen = home.telegram.say(OWNER, "open Camera");
    home.telegram.say(STRANGER, "/pair 22222222");
    (0..20).for_each(|_| _ = home.telegram.say(STRANGER, "hello"));
    home.telegram.redeliver(seen);
    let daemon = home.tapline.start().await;

    home.telegram.wait_for(OWNER, "the unsent screenshot", Sent::is_photo).await;
    home.exchange("/status", "Paused").await;
    // It is listed as waiting, or by now reported as too old.
    home.telegram.wait_text(OWNER, "open Settings").await;
    for (said, expected) in [
        ("/schedules", SCHEDULE),
        ("/remember", "1. my cat is Tom"),
        ("/allowed", "1. Mom"),
        ("/skills", "How I like them."),
        ("/last", "greet my mother"),
        ("/usage", "model calls: 4"),
        ("/stop", ""),
        (LEARNT, "routine"),
        ("/run punch", "Done · 1 step"),
    ] {
        home.exchange(said, expected).await;
    }
    let link = daemon.prints("Console: ").await;
    let tasks = console(&home, &link, "tasks", None).await;
    assert!(
        tasks.contains("Sent it.") && !tasks.contains("Camera") && home.times_told("Camera") == 0,
        "{tasks}"
    );
    assert!(console(&home, &link, "audit/export", None).await.contains("To: Mom"));
    assert!(console(&home, &link, "chat", None).await.contains("/help"));
    assert!(home.telegram.sent(STRANGER).is_empty());
    let log = daemon.stop().await.stderr;
    assert!(!log.contains("damaged"), "{log}");
}

#[tokio::test]
async fn all_that_a_folder_of_format_1_holds_is_found() {
    find_one_of_each(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1")).await;
}

/// It leaves its folder in `target/tmp`, to be checked in when there is a new format.
#[tokio::test]
async fn so_is_all_that_this_version_stores() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("data-folder");
    fs::remove_dir_all(&folder).ok();
    store_one_of_each(&folder).await;
    find_one_of_each(&folder).await;
}
