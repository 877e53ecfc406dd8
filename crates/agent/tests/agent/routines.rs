use crate::{evidence::at_sale, rig::*};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::{path::Path, sync::Arc, time::Duration};
use tapline_agent::{Exchange, Report, ScriptKind, Task};
use tapline_base::Part;
use tapline_sim::{Fault, RecordedPhone};
use tapline_steps::{Executor, PolicySettings};

const DARK: &str = "turn on dark theme";
pub const TEXT: &str = "text \"hello\" to Mom";

fn reusable(kind: &str) -> Call {
    ("finish", json!({"summary": "the model's words", "success": true, "reusable": kind}))
}

pub fn typed(text: &str, into: &str) -> Call {
    ("input_text", json!({"text": text, "into": into}))
}

pub fn dark() -> Vec<Call> {
    vec![open("Settings"), tap("Display"), tap("Dark theme")]
}

pub fn text() -> Vec<Call> {
    vec![open("Messages"), tap("Mom"), typed("hello", "Text message"), tap("Send")]
}

pub fn note() -> Vec<Call> {
    vec![open("Notes"), tap("New note"), typed("milk", "Title"), tap("Save")]
}

impl Rig {
    /// The model makes these calls, one a reply, and marks the task reusable.
    fn will(&mut self, steps: Vec<Call>) {
        self.replies(steps.into_iter().chain([reusable("steps")]).map(|call| calls([call])));
    }

    pub async fn teach(&mut self, order: &str, steps: Vec<Call>) {
        self.will(steps);
        (0..9).for_each(|_| self.owner.will(|| "yes"));
        let report = self.order(order).await;
        assert!(report.success, "{report:?}");
        self.replies([calls([("finish", json!({"summary": "gave up", "success": false}))])]);
    }

    pub fn routines(&self) -> Vec<String> {
        let names = self.library.names(ScriptKind::Routines);
        names.iter().map(|name| self.library.read(ScriptKind::Routines, name).unwrap()).collect()
    }

    pub async fn replays(&self, order: &str) -> Report {
        let report = self.order(order).await;
        assert!(report.success && self.sent().is_empty(), "{order}: {report:?} {:?}", self.routines());
        report
    }
}

#[tokio::test(start_paused = true)]
async fn a_task_is_kept_without_its_dead_ends_and_replays_with_no_model() {
    let mut rig = Rig::new();
    let wandering = [open("Clock"), open("Settings"), tap("Battery"), key("back"), tap("Nothing here")];
    rig.teach(DARK, [&wandering[..], &dark()[1..]].concat()).await;
    let expected = r#"#when turn on dark theme
#facts none
#launch "Settings"
#on "Settings" app=com.android.settings
#tap "Display" scroll=true
#on "Display" app=com.android.settings
#tap "Dark theme" state=on scroll=true
#on "Display" app=com.android.settings
"#;
    assert_eq!(rig.routines(), [expected]);
    rig.phone.set("settings.dark", false);
    assert_eq!(
        rig.replays("Please turn on  Dark theme!").await.summary,
        "Done by a routine: turn on  Dark theme"
    );
    assert!(rig.replays(DARK).await.summary.contains("it was so already"));
    assert_eq!(rig.phone.get("settings.dark"), true);
}

#[tokio::test(start_paused = true)]
async fn slots_take_other_values_and_approvals_apply() {
    let mut rig = Rig::new();
    rig.teach(TEXT, text()).await;
    assert!(!rig.routines()[0].contains("hello") && !rig.routines()[0].contains("Mom"));
    rig.owner.asked.lock().clear();
    rig.replays("text “Don't wait, {name}\n#home” to alice chen").await;
    assert_eq!(
        rig.phone.get("messages.sent")[1],
        json!({"to": "Alice Chen", "text": "Don't wait, {name}\n#home"})
    );
    assert_eq!(rig.owner.asked.lock().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_key_that_the_model_flagged_is_asked_about_at_each_replay() {
    let mut rig = Rig::new();
    let mut steps = note();
    steps.insert(3, ("press_key", json!({"key": "enter", "risky": true})));
    rig.teach("add a note called milk", steps).await;
    rig.owner.asked.lock().clear();
    rig.replays("add a note called eggs").await;
    assert_eq!(rig.owner.asked.lock().len(), 1, "{:?}", rig.routines());
}

#[tokio::test(start_paused = true)]
async fn a_step_is_kept_as_its_tool_read_it() {
    let mut rig = at_sale();
    let thrice = ("tap", json!({"text": "More", "count": "3", "x": null, "y": null}));
    rig.teach("poke More 3 times", vec![open("Sale"), thrice]).await;
    assert!(rig.routines().concat().contains("#tap \"More\" count=3"), "{:?}", rig.routines());

    let mut rig = Rig::new();
    let timer = ("direct", json!({"action": "Timer", "value": "5 min", "text": null, "detail": ""}));
    rig.teach("boil eggs for 5 minutes", vec![timer]).await;
    rig.replays("boil eggs for 7 minutes").await;
}

#[tokio::test(start_paused = true)]
async fn taps_that_count_towards_a_value_are_not_kept() {
    let mut rig = at_sale();
    rig.teach("make the quantity 5", vec![open("Sale"), ("tap", json!({"text": "More", "count": 3}))]).await;
    assert_eq!(rig.routines(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_request_that_says_more_or_less_goes_to_the_model_untouched() {
    let mut rig = Rig::new();
    rig.teach("add a note called milk", note()).await;
    rig.teach("新建便签叫做牛奶", vec![open("Notes"), tap("New note"), typed("牛奶", "Title"), tap("Save")])
        .await;
    rig.teach(DARK, dark()).await;
    let before = rig.phone.actions().len();
    for order in [
        "don't turn on dark theme",
        "turn off dark theme",
        "turn on dark theme tomorrow",
        "add a note called eggs and send it to Mom",
        "add a note called eggs, then lock",
        "add a note called eggs delete Groceries",
        "add a note called eggs. No",
        "add a note called eggs\nlock",
        "add a note called my address",
        "add a note called eggs tomorrow",
        "add a note called many thanks",
        "add a note called \"a\" and \"b\"",
        "add a note called",
        "不要新建便签叫做鸡蛋",
        "新建便签叫做鸡蛋然后锁屏",
        "新建便签叫做鸡蛋别保存",
    ] {
        assert_eq!(claim(&rig.order(order).await), "gave up", "{order}");
        assert_eq!(rig.phone.actions().len(), before, "{order}");
    }
    rig.replies([]);
    rig.replays("请帮我新建便签叫做鸡蛋").await;
    rig.replays("could you add a note called Green tea, please").await;
    assert_eq!(rig.phone.get("notes.notes")[5]["title"], "Green tea");
}

#[tokio::test(start_paused = true)]
async fn what_may_differ_next_time_is_not_kept() {
    let ask = ("ask_user", json!({"question": "Which?"}));
    let swipe = ("swipe", json!({"x": 100, "y": 600, "to_x": 400, "to_y": 600}));
    for (order, steps) in [
        ("add a note about shopping", note()),
        ("add a note called milk for tomorrow", note()),
        ("add a note called milk if there is none", note()),
        ("add a note called milk", [vec![ask], note()].concat()),
        ("reply hello", text()),
        ("toggle dark theme", dark()),
        ("make it night", dark()[..2].into()),
        ("turn on dark theme and auto-rotate", dark()),
        ("brighten up", vec![open("Settings"), tap("Display"), swipe]),
        ("half brightness", vec![open("Settings"), tap("Display"), tap("Brightness level")]),
        ("set the volume to 70", vec![key("volume_up"), key("volume_up")]),
        ("play", vec![open("Star Catch"), ("tap", json!({"x": 300, "y": 600}))]),
        ("sign in with hunter2", vec![open("Mail"), typed("hunter2", "Password"), key("home")]),
    ] {
        let mut rig = Rig::new();
        if order.starts_with("sign in") {
            rig.owner.will(|| "continue");
        }
        rig.teach(order, steps).await;
        assert_eq!(rig.routines(), [""; 0], "{order}");
    }
    let earlier = Exchange { asked: "who wrote?".into(), answered: "Mom did.".into(), age: Duration::ZERO };
    for task in [
        Task { text: "say hello".into(), context: vec![earlier], ..Task::default() },
        Task { text: TEXT.into(), quoted: "a forwarded message".into(), ..Task::default() },
    ] {
        let mut rig = Rig::new();
        rig.will(text());
        rig.owner.will(|| "yes");
        assert!(rig.run(task).await.success && rig.routines().is_empty());
    }
    let mut rig = Rig::new();
    rig.replies(dark().into_iter().chain([finish("not marked")]).map(|call| calls([call])));
    assert!(rig.order(DARK).await.success && rig.routines().is_empty());
}

#[tokio::test(start_paused = true)]
async fn the_owner_is_told_why_a_routine_was_not_kept() {
    for (order, why) in [
        (
            "add a note about shopping",
            "Not kept as a routine: it typed something that is not in your request.",
        ),
        ("新建便签 milk，明天用", "没有保存为例程：它与日期有关。"),
    ] {
        let mut rig = Rig::new();
        rig.will(note());
        assert!(rig.order(order).await.answer.contains(&Part::Untrusted(why.into())), "{why}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_private_app_is_never_learned() {
    let mut rig = Rig::new();
    rig.executor.set_policy(PolicySettings { private_apps: vec!["Notes".into()], ..Default::default() });
    rig.will(note());
    rig.owner.will(|| "yes");
    let report = rig.order("add a note called milk").await;
    assert_eq!(rig.phone.get("notes.notes")[2]["title"], "milk");
    assert!(report.answer.contains(&Part::Untrusted("Not kept as a routine: it read a private app.".into())));
    assert_eq!(rig.routines(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_routine_is_learned_anew_once_the_owners_facts_have_changed() {
    let mut rig = Rig::new();
    for (fact, to, by_model) in [
        (None, "Mom", true),
        (Some("my boss is Alice Chen"), "Alice Chen", true),
        (Some("my boss is Alice Chen"), "Alice Chen", false),
        (Some("my boss is Ben Okafor"), "Ben Okafor", true),
        (Some("my boss is Ben Okafor"), "Ben Okafor", false),
    ] {
        rig.will(vec![open("Messages"), tap(to), typed("hello", "Text message"), tap("Send")]);
        rig.owner.will(|| "yes");
        rig.phone.set("messages.sent", json!([]));
        let facts = Vec::from_iter(fact.map(String::from));
        rig.run(Task { text: "text \"hello\" to the boss".into(), facts, ..Task::default() }).await;
        assert_eq!(rig.phone.get("messages.sent"), json!([{"to": to, "text": "hello"}]));
        assert_eq!((!rig.sent().is_empty(), rig.routines().len()), (by_model, 1), "{fact:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_value_that_also_names_the_app_to_open_is_no_slot() {
    let mut rig = Rig::new();
    let steps = vec![
        open("Notes"),
        tap("New note"),
        typed("Clock", "Title"),
        tap("Save"),
        open("Clock"),
        tap("06:30"),
    ];
    rig.teach("jot 06:30 and work Clock", steps).await;
    assert!(rig.routines()[0].starts_with("#when jot 06:30 and work Clock\n"), "{:?}", rig.routines());
}

#[tokio::test(start_paused = true)]
async fn a_routine_is_named_by_its_whole_request() {
    let order = "wake me at 06:30 so that there is time to walk the dog and still catch the school bus";
    let mut rig = Rig::new();
    rig.teach(order, vec![open("Clock"), tap("06:30")]).await;
    assert_eq!(rig.library.find(ScriptKind::Routines, order).unwrap(), order.replace(':', "："));

    rig.teach(&"暗".repeat(200), dark()).await;
    assert_eq!(rig.library.names(ScriptKind::Routines)[1], "暗".repeat(77) + "…");
}

#[tokio::test(start_paused = true)]
async fn an_effect_before_back_is_no_dead_end() {
    let mut rig = Rig::new();
    rig.teach(
        "get a Backpack ready",
        vec![open("Shop"), tap("Backpack"), tap("Add to cart"), key("back"), tap("Cart"), key("home")],
    )
    .await;
    rig.replays("get a Umbrella ready").await;
    assert_eq!(rig.phone.get("shop.cart")[1]["name"], "Umbrella");
}

#[tokio::test(start_paused = true)]
async fn an_advert_is_skipped_only_when_it_shows() {
    let mut rig = Rig::new();
    let steps = vec![open("好味外卖"), tap("跳过"), tap("领券中心"), tap("满20减5"), tap("立即领取")];
    rig.teach("在好味外卖领取满20减5优惠券", steps).await;
    for (advert, coupon) in [(false, "免配送费"), (true, "满50减12")] {
        rig.phone.set("takeaway.advert", advert);
        rig.replays(&format!("在好味外卖领取{coupon}优惠券")).await;
    }
    assert_eq!(rig.phone.get("takeaway.claimed"), json!(["满20减5", "免配送费", "满50减12"]));
}

#[tokio::test(start_paused = true)]
async fn an_app_that_was_left_on_another_page_is_led_back() {
    let mut rig = Rig::new();
    rig.phone.inject_fault(Fault::AppsStayOpen);
    rig.teach(TEXT, text()).await;
    rig.replays("text \"hi\" to Ben Okafor").await;
    assert_eq!(rig.phone.get("messages.sent")[1], json!({"to": "Ben Okafor", "text": "hi"}));
}

#[tokio::test(start_paused = true)]
async fn an_answer_is_read_anew_in_one_call() {
    let mut rig = Rig::new();
    rig.replies([calls([open("Settings")]), calls([tap("Battery")]), calls([reusable("then_read")])]);
    rig.order("how full is the battery?").await;
    rig.replies([calls([finish("82% now")])]);
    let report = rig.order("How full is the battery").await;
    assert_eq!((claim(&report), rig.sent().len()), ("82% now", 1));
    assert!(rig.sent()[0].text.contains("Battery Saver"));
}

#[tokio::test(start_paused = true)]
async fn at_a_failed_check_the_model_goes_on_and_the_routine_is_mended_or_dropped() {
    let mut rig = Rig::new();
    rig.teach("add a note called milk", note()).await;
    rig.pop_up_after(3);
    rig.will(vec![tap("Not now"), tap("Save")]);
    assert!(rig.order("add a note called eggs").await.success);
    let told = &rig.sent()[0].text;
    assert!(told.contains("- type “eggs”") && told.contains("Update available"), "{told}");
    assert!(
        rig.routines()[0].contains("#dismiss \"Not now\" on=\"Update available\""),
        "{:?}",
        rig.routines()
    );

    rig.replies([]);
    rig.pop_up_after(2);
    rig.replays("add a note called rice").await;
    assert_eq!(rig.phone.get("notes.notes").as_array().unwrap().len(), 5);

    rig.phone.inject_fault(Fault::DeadTaps(1));
    rig.replies([calls([finish("done another way")])]);
    rig.order("add a note called tea").await;
    assert_eq!((rig.sent().len(), rig.routines().len()), (1, 0));
}

#[tokio::test(start_paused = true)]
async fn a_routine_outlasts_the_owners_second_thoughts() {
    for (answer, calls_made) in [("make it hi", 1), ("no", 0)] {
        let mut rig = Rig::new();
        rig.teach(TEXT, text()).await;
        rig.owner = Arc::default();
        rig.owner.will(move || answer);
        rig.order(TEXT).await;
        assert_eq!((rig.sent().len(), rig.routines().len()), (calls_made, 1), "{answer}");
        assert!(rig.sent().iter().all(|sent| sent.text.contains("The owner adds: make it hi")));
        assert_eq!(rig.phone.get("messages.sent").as_array().unwrap().len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn the_same_steps_gain_a_wording_and_files_may_be_edited_by_hand() {
    let mut rig = Rig::new();
    rig.teach(DARK, dark()).await;
    rig.phone.set("settings.dark", false);
    rig.teach("enable dark mode", dark()).await;
    let [routine] = &rig.routines()[..] else { panic!() };
    let edited =
        routine.replace("state=on", "state=off").replace("#when enable dark mode", "#WHEN lights on");
    std::fs::write(rig.data.path().join("routines/mine.txt"), edited.replace('\n', "\r\n")).unwrap();
    // No person writes within the same tick of the file system's clock as Tapline, but a test may.
    let folder = std::fs::File::open(rig.data.path().join("routines")).unwrap();
    folder.set_modified(std::time::UNIX_EPOCH).unwrap();
    rig.replays("lights on").await;
    assert_eq!(rig.phone.get("settings.dark"), false);
    rig.replays("enable dark mode").await;
    assert_eq!(rig.phone.get("settings.dark"), true);
}

#[tokio::test(start_paused = true)]
async fn a_mistake_is_named_by_its_file_and_line_whatever_ends_the_lines() {
    for end in ["\n", "\r\n", "\r"] {
        let mut rig = Rig::new();
        let write = |name: &str, tap: &str| {
            let text = ["#format 1", &format!("#when {name}"), "#launch Settings", tap].join(end);
            std::fs::write(rig.data.path().join(format!("routines/{name}.txt")), text).unwrap();
        };
        std::fs::create_dir(rig.data.path().join("routines")).unwrap();
        write("good", "#tap Display");
        write("bad", "#tpa Display");
        rig.replays("good").await;
        let mistake = "bad.txt, line 4: There is no #tpa. Did you mean #tap?";
        assert!(rig.order("bad").await.summary.ends_with(mistake));
        rig.replies([calls([finish("done")])]);
        let report = rig.order("bad").await;
        assert!(report.success && report.answer.iter().filter_map(Part::text).any(|t| t.ends_with(mistake)));
    }
}

#[tokio::test(start_paused = true)]
async fn a_value_that_is_no_whole_label_leaves_the_routine_as_it_is() {
    for last in [reusable("steps"), finish("sent")] {
        let mut rig = Rig::new();
        rig.teach("text Mom \"hello\"", text()).await;
        let before = rig.routines();
        let rest = [tap("Ben Okafor"), typed("Running late", "Text message"), tap("Send"), last];
        rig.replies(rest.map(|call| calls([call])));
        assert!(rig.order("text Ben \"Running late\"").await.success);
        assert_eq!(rig.routines(), before);
        rig.replies([]);
        rig.replays("text Ben Okafor \"Running late\"").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_sent_text_brings_no_hint_and_a_denied_one_stands_apart_from_the_steps() {
    let mut rig = Rig::new();
    rig.will(text());
    rig.owner.will(|| "yes");
    let report = rig.order(TEXT).await;
    assert!(report.success && !format!("{report:?}").contains("send_sms"), "{report:?}");
    rig.owner.will(|| "no");
    assert!(rig.order(TEXT).await.summary.contains("hello\nDone so far:"));
}

impl Rig {
    /// Raises a pop-up once so many more actions have been made.
    fn pop_up_after(&self, actions: usize) {
        let (phone, clock, due) =
            (self.phone.clone(), self.clock.clone(), self.phone.actions().len() + actions);
        tokio::spawn(async move {
            while phone.actions().len() < due {
                clock.sleep(Duration::from_millis(50)).await;
            }
            phone.show("system.popup");
        });
    }
}

fn on_a_paused_clock(test: impl Future<Output = ()>) {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(test);
}

const PEOPLE: [&str; 14] =
    ["Mom", "Mom work", "Tom", "Ben", "Bea", "Al", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Send"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: proptest::test_runner::RngSeed::Fixed(8), ..Default::default() })]

    /// A replay does all of the job or none of it, and with nothing in its way, all.
    #[test]
    fn a_message_goes_to_the_one_who_was_named_or_to_nobody(
        people in prop::sample::subsequence(&PEOPLE[..], 1..=14).prop_shuffle(),
        to in prop::sample::select(&PEOPLE[..4]),
        icon in prop::sample::select(&["messages", "shop", "mail"][..]),
        pop_up in prop::option::of(1..4_usize),
        stays_open: bool,
    ) {
        on_a_paused_clock(async {
            let mut rig = Rig::new();
            rig.teach(TEXT, [vec![tap("Messages")], text()[1..].into()].concat()).await;
            // Every preview names the recipient too.
            rig.phone.set("messages.chats", Value::from_iter(people.iter().map(|with| json!({"with": with, "text": to}))));
            rig.phone.set("messages.sent", json!([]));
            rig.phone.move_icon_first(icon);
            stays_open.then(|| rig.phone.inject_fault(Fault::AppsStayOpen));
            pop_up.inspect(|after| rig.pop_up_after(*after));
            let report = rig.order(&format!("text \"hi\" to {to}")).await;
            let sent = if report.success { json!([{"to": to, "text": "hi"}]) } else { json!([]) };
            assert_eq!(rig.phone.get("messages.sent"), sent, "{report:?}");
            assert!(report.success || pop_up.is_some() || !people.contains(&to), "{report:?}");
            assert_eq!(rig.phone.get("system.updated"), Value::Null);
        });
    }

    #[test]
    fn an_alarm_ends_up_on_and_no_other_changes(
        mut alarms in prop::collection::vec(any::<bool>(), 4..20)
            .prop_map(|states| Vec::from_iter(states.into_iter().enumerate()))
            .prop_shuffle(),
        pop_up in prop::option::of(1..3_usize),
    ) {
        on_a_paused_clock(async {
            let mut rig = Rig::new();
            rig.teach("ring at 06:30", vec![open("Clock"), tap("06:30")]).await;
            let shown = |alarms: &[(usize, bool)]| {
                let alarm = |(n, on): &(usize, bool)| json!({"time": format!("{:02}:30", n + 3), "label": "Gym", "on": on});
                Value::from_iter(alarms.iter().map(alarm))
            };
            rig.phone.set("clock.alarms", shown(&alarms));
            pop_up.inspect(|after| rig.pop_up_after(*after));
            let (report, untouched) = (rig.order("ring at 06:30").await, shown(&alarms));
            alarms.iter_mut().for_each(|(n, on)| *on |= *n == 3);
            let now = rig.phone.get("clock.alarms");
            assert!(now == shown(&alarms) || !report.success && now == untouched, "{report:?}");
            assert!(report.success || pop_up.is_some(), "{report:?}");
        });
    }
}

/// Puts a recording in the simulated phone's place, and returns it with its task and its steps.
fn recording(rig: &mut Rig, name: &str) -> (Arc<RecordedPhone>, String, Vec<Call>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/episodes").join(name);
    let episode: Value =
        serde_json::from_slice(&std::fs::read(folder.join("episode.json")).unwrap()).unwrap();
    let phone = Arc::new(RecordedPhone::open(&folder, &rig.data.path().join(name)).unwrap());
    rig.executor = Executor::new(phone.clone(), rig.clock.clone(), Default::default());
    let steps =
        episode["steps"].as_array().unwrap().iter().filter_map(|step| match step["action"].as_str()? {
            "tap" => Some(("tap", json!({"x": step["x"], "y": step["y"]}))),
            "type" => Some(("input_text", json!({"text": step["text"]}))),
            "enter" => Some(key("enter")),
            _ => None,
        });
    (phone, episode["task"].as_str().unwrap().into(), steps.collect())
}

fn actions_on(rig: &Rig, name: &str) -> usize {
    std::fs::read_to_string(rig.data.path().join(name).join("recorded.jsonl")).unwrap().lines().count()
}

#[tokio::test(start_paused = true)]
#[ignore = "needs ../shared/episodes"]
async fn dark_mode_learned_on_one_recording_replays_whole_on_another() {
    let mut rig = Rig::new();
    let (_, task, steps) = recording(&mut rig, "dark-mode-miui-2");
    rig.teach(&task, steps).await;
    let (phone, ..) = recording(&mut rig, "dark-mode-miui-4");
    let summary = rig.replays(&task).await.summary;
    assert!(summary.contains(&task), "{summary}");
    assert_eq!((phone.position().await, actions_on(&rig, "dark-mode-miui-4")), (2, 3));
}

#[tokio::test(start_paused = true)]
#[ignore = "needs ../shared/episodes"]
async fn a_shop_that_has_changed_is_handed_to_the_model_without_a_wrong_tap() {
    for (other, reached) in [("amazon-tshirt-2", 4), ("amazon-tshirt-3", 4), ("amazon-tshirt-human", 6)] {
        let mut rig = Rig::new();
        let (_, task, steps) = recording(&mut rig, "amazon-tshirt-1");
        rig.teach(&task, steps).await;
        let routines = rig.routines();
        assert_eq!(routines.len(), 1);
        let (phone, ..) = recording(&mut rig, other);
        assert_eq!(rig.order(&task).await.summary, "gave up");
        // A recording moves on only at the recorded action, so every action was the right one.
        assert_eq!(
            (phone.position().await, actions_on(&rig, other)),
            (reached, reached),
            "{other} {routines:?}"
        );
    }
}
