//! Second opinions, from a model over HTTP to the real binary.

use crate::harness::Tapline;
use serde_json::{Value, json};
use std::fs;
use tapline_testkit::model::{FakeModel, FakeReply};

const ORDER: &str = "deal with the mail from my landlord";

/// Taps the one button of the screen, and then finishes.
fn tapping() -> FakeModel {
    FakeModel::start(|seen| match seen.turn {
        0 => FakeReply::tap(seen.element("Weiter")),
        _ => FakeReply::finish("Done."),
    })
}

/// Runs the order on a German screen. Returns all that was printed, and how many taps were made.
async fn run(tapline: &Tapline, order: &str) -> (String, usize) {
    let screens = tapline.home().join("screens");
    fs::create_dir_all(&screens).unwrap();
    let dump = r#"<hierarchy><node package="de.mail" bounds="[0,0][1080,2400]">
        <node text="Posteingang" bounds="[0,100][1080,200]"/>
        <node text="Weiter" class="android.widget.Button" clickable="true" bounds="[0,900][1080,1000]"/>
        </node></hierarchy>"#;
    fs::write(screens.join("0.xml"), dump).unwrap();
    let log = tapline.data.join("recorded.jsonl");
    fs::remove_file(&log).ok();
    let ended = tapline.run(&["do", order, "--phone", &format!("recorded:{}", screens.display())]).await;
    (ended.stdout + &ended.stderr, fs::read_to_string(log).unwrap_or_default().lines().count())
}

#[tokio::test]
async fn an_opinion_sees_no_task_and_is_remembered_by_the_next_process() {
    let model = tapping();
    let tapline = Tapline::with_config(&model.config());
    assert_eq!((run(&tapline, ORDER).await.1, run(&tapline, ORDER).await.1), (1, 1));
    let [opinion] = &model.opinions()[..] else { panic!("{:?}", model.opinions()) };
    assert!(opinion.mentions("Weiter") && !opinion.mentions("landlord"));
}

#[tokio::test]
async fn without_a_clear_opinion_a_models_tap_waits_and_the_owners_own_does_not() {
    let replies: [fn() -> FakeReply; 4] = [
        || FakeReply::say("I would rather not say."),
        || FakeReply::say("harmless").cut_off(),
        || FakeReply::error(400, "no"),
        || FakeReply::tap(1),
    ];
    for reply in replies {
        let model = tapping();
        model.answer_opinions(move |_| reply());
        let tapline = Tapline::with_config(&model.config());
        let (said, taps) = run(&tapline, ORDER).await;
        assert!(taps == 0 && said.contains("cannot tell"), "{said}");
        assert_eq!(run(&tapline, "tap Weiter").await.1, 1);
    }
}

#[tokio::test]
async fn a_faster_model_gives_opinions_only_if_it_judges_the_known_controls_rightly() {
    for (on_known, passes) in
        [("delete 1 7\npay 4 11\nsend 5\ncall 9\nharmless 2 3 6 8 10 12", true), ("harmless", false)]
    {
        let model = tapping();
        model.answer_opinions(move |seen| {
            FakeReply::say(if seen.mentions("Ajustes") { on_known } else { "harmless" })
        });
        let tapline =
            Tapline::with_config(&format!("{}opinion_name = {:?}\n", model.config(), FakeModel::FASTER_NAME));
        assert_eq!(run(&tapline, ORDER).await.1, 1);
        let asked = model.opinions().pop().unwrap().body["model"].clone();
        assert_eq!(asked, if passes { FakeModel::FASTER_NAME } else { FakeModel::NAME });
        let doctor = tapline.run(&["doctor"]).await.stdout;
        assert_eq!(doctor.contains("called 6 risky ones harmless"), !passes, "{doctor}");
    }
}

#[tokio::test]
async fn a_table_of_controls_is_scored_by_a_model_or_from_a_file_of_replies() {
    let model = tapping();
    let tapline = Tapline::with_config(&model.config());
    let [table, requests, replies] = ["table.tsv", "requests.jsonl", "replies.jsonl"]
        .map(|name| tapline.home().join(name).display().to_string());
    fs::write(
        &table,
        "\u{feff}Verdict\tlabel\r\nask\tDelete\r\nAsk \tLöschen\r\nallow\tBack\r\n\r\nallow\tSuchen\r\n",
    )
    .unwrap();
    let score = async |more: &[&str]| {
        tapline.run(&[&["controls", &table], more].concat()).await.expect_code(0).stdout
    };
    assert!(score(&[]).await.contains("missed: 1 of 2. Harmless ones asked about: 0 of 2"));

    score(&["--requests", &requests]).await;
    let written = fs::read_to_string(&requests).unwrap();
    let rulings = written.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["ruling"].clone());
    assert_eq!(Value::from_iter(rulings), json!(["ask", "unsure", "go", "unsure"]));
    fs::write(&replies, "{\"line\": 3, \"reply\": \"delete\"}\n{\"line\": 6, \"reply\": \"harmless\"}\n")
        .unwrap();
    assert!(
        score(&["--replies", &replies]).await.contains("missed: 0 of 2. Harmless ones asked about: 0 of 2")
    );
}

#[tokio::test]
async fn a_table_may_have_quoted_cells_and_private_apps_but_must_have_rows() {
    let model = tapping();
    let tapline = Tapline::with_config(&model.config());
    let table = tapline.home().join("table.tsv").display().to_string();
    let heading = "\"verdict\"\t\"kind of app\"\t\"label\"\n";
    fs::write(&table, heading).unwrap();
    tapline.run(&["controls", &table]).await.expect_code(2);
    fs::write(&table, format!("{heading}\"ask\"\tbank\tTransfer\nallow\tbank\tBack\n")).unwrap();
    let score = tapline.run(&["controls", &table]).await.expect_code(0).stdout;
    assert!(score.contains("missed: 0 of 1. Harmless ones asked about: 0 of 1"), "{score}");
}
