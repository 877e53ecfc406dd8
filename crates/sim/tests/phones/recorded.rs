use crate::hand::{Hand, ms, swipe, tap};
use serde_json::{Value, json};
use std::{fs, path::Path};
use tapline_base::Clock;
use tapline_phone::{Action, Key, Phone};
use tapline_screen::Point;
use tapline_sim::{
    RecordedPhone,
    conformance::{self, Typing},
};
use tempfile::TempDir;

/// Screens that say their number, and an episode over them if there are steps.
fn recording(screens: usize, mut steps: Vec<Value>) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for n in 0..screens {
        let dump = format!(
            r#"<hierarchy><node package="org.example.notes" bounds="[0,0][1000,2000]">
                 <node text="Screen {n}" bounds="[0,0][1000,100]"/>
                 <node class="android.widget.EditText" focused="true" bounds="[0,100][1000,300]"/>
                 <node text="Keep" clickable="true" bounds="[0,300][1000,500]"/>
                 <node text="Drop" clickable="true" bounds="[0,500][1000,700]"/>
               </node></hierarchy>"#
        );
        fs::write(dir.path().join(format!("{n}.xml")), dump).unwrap();
    }
    steps.iter_mut().enumerate().for_each(|(n, step)| step["screen"] = format!("{n}.xml").into());
    if !steps.is_empty() {
        let episode = json!({"task": "写便签", "app": "org.example.notes", "steps": steps});
        fs::write(dir.path().join("episode.json"), episode.to_string()).unwrap();
    }
    dir
}

fn play(dir: &Path, data: &Path) -> Hand<RecordedPhone> {
    Hand::on(RecordedPhone::open(dir, data).unwrap(), Clock::virtual_time())
}

fn type_text(text: &str) -> Action {
    Action::SetText { field: None, text: text.into() }
}

#[tokio::test(start_paused = true)]
async fn it_conforms() {
    let dir = recording(1, vec![json!({"action": "done"})]);
    let hand = play(dir.path(), dir.path());
    conformance::check(&hand.phone, &hand.clock, Typing::Nothing).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn only_the_recorded_action_moves_on_and_every_action_is_noted() {
    let steps = vec![
        json!({"action": "tap", "x": 500, "y": 400}),
        json!({"action": "swipe", "x": 500, "y": 1500, "to_x": 500, "to_y": 900}),
        json!({"action": "type", "text": "面条", "submit": true}),
        json!({"action": "home"}),
        json!({"action": "enter"}),
    ];
    let dir = recording(5, steps);
    let hand = play(dir.path(), &dir.path().join("data"));
    let (enter, home) = (Action::Key(Key::Enter), Action::Key(Key::Home));
    for (action, screen) in [
        (tap(Point { x: 500, y: 510 }), 0),
        (tap(Point { x: 20, y: 310 }), 1),
        (swipe((500, 900), (500, 1500)), 1),
        (swipe((100, 700), (150, 100)), 2),
        (type_text("rice"), 2),
        (enter.clone(), 2),
        (type_text("面条"), 2),
        (enter.clone(), 3),
        (home, 4),
        (enter, 4),
    ] {
        hand.phone.start_from_home().await.unwrap();
        assert!(hand.act(action.clone()).await.shows(&format!("Screen {screen}")), "{action:?}");
    }
    assert_eq!(hand.clock.uptime(), ms(0));
    let log = fs::read_to_string(dir.path().join("data/recorded.jsonl")).unwrap();
    let log: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(log.len(), 10);
    assert_eq!(log[0], json!({"action": "tap", "x": 500, "y": 510}));
    assert_eq!(log[2], json!({"action": "swipe", "x": 500, "y": 900, "to_x": 500, "to_y": 1500}));
    assert_eq!(
        log[6..9],
        [json!({"action": "type", "text": "面条"}), json!({"action": "enter"}), json!({"action": "home"})]
    );
}

#[tokio::test(start_paused = true)]
async fn bare_dumps_move_on_at_any_action_in_the_order_of_their_numbers() {
    let dir = recording(11, Vec::new());
    let hand = play(dir.path(), dir.path());
    for n in (1..=10).chain([10]) {
        assert!(hand.press(Key::Back).await.shows(&format!("Screen {n}")));
    }
}

#[tokio::test(start_paused = true)]
async fn an_empty_field_on_the_last_bare_dump_holds_what_is_typed() {
    let dir = recording(2, Vec::new());
    let hand = play(dir.path(), dir.path());
    for (text, held) in [("rice", ""), ("tea", "tea"), ("milk", "milk")] {
        let screen = hand.act(type_text(text)).await;
        assert_eq!(screen.focused_field().unwrap().value.as_deref().unwrap_or_default(), held);
    }
}

#[test]
fn a_bad_recording_is_named() {
    let dir = recording(0, Vec::new());
    let error = |folder: &Path| RecordedPhone::open(folder, dir.path()).err().unwrap().en;
    assert!(error(&dir.path().join("absent")).contains("absent"));
    assert!(error(dir.path()).contains("no recorded screens"));
    fs::write(dir.path().join("cut.xml"), "<hierarchy><no").unwrap();
    assert!(error(dir.path()).contains("cut.xml"));
    fs::write(dir.path().join("episode.json"), "{").unwrap();
    assert!(error(dir.path()).contains("episode.json"));
}

/// Each tap is aimed as a number would aim it, and is preceded by one on another element.
#[tokio::test(start_paused = true)]
#[ignore = "needs the recordings in ../shared/episodes"]
async fn every_real_episode_plays_to_its_end() {
    let episodes = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/episodes");
    let folders: Vec<_> = fs::read_dir(episodes).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let data = tempfile::tempdir().unwrap();
        let hand = play(&folder, data.path());
        let episode: Value = fs::read_to_string(folder.join("episode.json")).unwrap().parse().unwrap();
        for (n, step) in episode["steps"].as_array().unwrap().iter().enumerate() {
            let number = |key: &str| step[key].as_i64().unwrap() as i32;
            let screen = hand.look().await;
            let action = match step["action"].as_str().unwrap() {
                "tap" => {
                    let wanted = screen.element_at(Point { x: number("x"), y: number("y") }).unwrap();
                    let others = screen
                        .elements()
                        .iter()
                        .filter(|other| other.bounds.intersection(wanted.bounds).is_none());
                    for at in others.filter_map(|other| screen.tap_point(other)).take(1) {
                        hand.act(tap(at)).await;
                    }
                    tap(screen.tap_point(wanted).unwrap())
                }
                "swipe" => swipe((number("x"), number("y")), (number("to_x"), number("to_y"))),
                "type" => type_text(step["text"].as_str().unwrap()),
                "home" => Action::Key(Key::Home),
                _ => Action::Key(Key::Enter),
            };
            assert_eq!(hand.phone.position().await, n, "{folder:?}");
            hand.act(action).await;
            if step["submit"] == true {
                hand.press(Key::Enter).await;
            }
        }
    }
}
