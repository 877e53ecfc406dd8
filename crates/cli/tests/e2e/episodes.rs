//! Real recordings, followed from a Telegram message to its answer.

use crate::harness::{Process, Tapline};
use serde_json::{Value, json};
use std::{fs, path::Path};
use tapline_screen::{Point, Screen, read_dump};
use tapline_testkit::{
    chat::FakeTelegram,
    model::{FakeModel, FakeReply},
};

#[tokio::test]
#[ignore = "needs ../shared/episodes"]
async fn every_episode_is_followed_by_numbers_with_one_call_per_action_and_no_question() {
    let episodes =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/episodes")).unwrap();
    let mut followed = 0;
    for folder in
        episodes.map(|entry| entry.unwrap().path()).filter(|path| !path.to_str().unwrap().ends_with("-stuck"))
    {
        follow(&folder).await;
        followed += 1;
    }
    assert!(followed > 0);
}

async fn follow(folder: &Path) {
    let episode: Value = serde_json::from_slice(&fs::read(folder.join("episode.json")).unwrap()).unwrap();
    let steps: Vec<_> = (episode["steps"].as_array().unwrap().iter())
        .map(|step| {
            let dump = fs::read(folder.join(step["screen"].as_str().unwrap())).unwrap();
            (step.clone(), Screen::new(read_dump(&dump).unwrap()))
        })
        .collect();
    let actions = steps.iter().filter(|(step, _)| step["action"] != "done").count();
    let mut steps = steps.into_iter();
    let model = FakeModel::start(move |seen| {
        let Some((step, screen)) = steps.next() else { return FakeReply::finish("The end.") };
        assert!(seen.newest.contains(screen.text()), "not on {}: {}", step["screen"], seen.newest);
        answer(&step, &screen)
    });
    let telegram = FakeTelegram::start().await;
    let tapline = Tapline::with_config(&format!(
        "{}vision = 'never'\n{}owners = [7]\n",
        model.config(),
        telegram.config()
    ));
    let phone = format!("recorded:{}", folder.display());
    let _daemon = Process::spawn(tapline.command(&["run", "--phone", &phone])).ready().await;

    telegram.say(7, episode["task"].as_str().unwrap());
    let result = tokio::select! {
        result = telegram.wait_text(7, " tokens") => result,
        result = telegram.wait_text(7, " 步 · ") => result,
        question = telegram.wait_text(7, "May I?") => panic!("{folder:?} asked: {}", question.text),
    };
    telegram.wait_text(7, "The end.").await;
    assert_eq!((model.refusals(), model.requests().len()), (vec![], actions + 1), "{folder:?}: {result:?}");
}

fn answer(step: &Value, screen: &Screen) -> FakeReply {
    match step["action"].as_str().unwrap() {
        "tap" => {
            let at: Point = serde_json::from_value(step.clone()).unwrap();
            FakeReply::tap(screen.element_at(at).unwrap().n)
        }
        "swipe" => FakeReply::call(
            "swipe",
            json!({"x": step["x"], "y": step["y"], "to_x": step["to_x"], "to_y": step["to_y"]}),
        ),
        "type" => FakeReply::call("input_text", json!({"text": step["text"], "enter": step["submit"]})),
        "done" => FakeReply::finish("The end."),
        key => FakeReply::call("press_key", json!({"key": key})),
    }
}
