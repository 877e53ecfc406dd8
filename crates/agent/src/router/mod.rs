//! Simple orders that need no model. It takes an order only if the whole of it matches.

pub mod direct;

use crate::{
    Report, Task,
    plain_words::{after, before, is_one_of, strip_politeness, unquoted},
    session::{Session, TaskError},
    task::step_done,
};
use serde_json::json;
use tapline_base::{
    Words,
    text::{cut, fold},
    words,
};
use tapline_screen::Screen;
use tapline_steps::{Step, find_app};

const KEYS: &[(&str, &[&str])] = &[
    ("back", &["back", "go back", "press back", "返回", "后退", "返回上一页", "上一页", "按返回键"]),
    (
        "home",
        &[
            "home",
            "go home",
            "press home",
            "home screen",
            "go to the home screen",
            "go to home screen",
            "go back home",
            "桌面",
            "主屏幕",
            "回桌面",
            "回到桌面",
            "返回桌面",
            "回到主屏幕",
            "返回主屏幕",
            "回主页",
            "回到主页",
        ],
    ),
    (
        "lock",
        &[
            "lock",
            "lock screen",
            "lock the screen",
            "lock phone",
            "lock the phone",
            "lock my phone",
            "锁屏",
            "锁定屏幕",
            "锁定手机",
        ],
    ),
    ("enter", &["press enter", "回车", "按回车"]),
    ("recents", &["recents", "recent apps", "show recent apps", "最近任务", "打开最近任务"]),
    ("notifications", &["open notifications", "open the notifications", "打开通知栏", "下拉通知栏"]),
    ("volume_up", &["volume up", "turn the volume up", "调高音量", "增大音量"]),
    ("volume_down", &["volume down", "turn the volume down", "调低音量", "减小音量"]),
];
/// A swipe names where the finger goes, a scroll where the view goes.
const SCROLLS: &[(&str, &[&str])] = &[
    (
        "down",
        &[
            "scroll",
            "scroll down",
            "page down",
            "swipe up",
            "向下滚动",
            "往下滚动",
            "下滚",
            "往下翻",
            "向下翻",
            "上滑",
            "向上滑",
            "向上滑动",
            "往上滑",
        ],
    ),
    (
        "up",
        &[
            "scroll up",
            "page up",
            "swipe down",
            "向上滚动",
            "往上滚动",
            "上滚",
            "往上翻",
            "向上翻",
            "下滑",
            "向下滑",
            "向下滑动",
            "往下滑",
        ],
    ),
    ("right", &["scroll right", "swipe left", "向右滚动", "左滑", "向左滑", "向左滑动", "往左滑"]),
    ("left", &["scroll left", "swipe right", "向左滚动", "右滑", "向右滑", "向右滑动", "往右滑"]),
];
const SCREENSHOT: &[&str] = &[
    "screenshot",
    "take screenshot",
    "take a screenshot",
    "send a screenshot",
    "send me a screenshot",
    "show me the screen",
    "截图",
    "截屏",
    "截个图",
    "截个屏",
    "截张图",
    "屏幕截图",
    "发个截图",
];
const LOOK: &[&str] = &[
    "what is on screen",
    "what is on the screen",
    "what is on my screen",
    "what's on screen",
    "what's on the screen",
    "what's on my screen",
    "whats on screen",
    "whats on the screen",
    "read the screen",
    "屏幕上有什么",
    "屏幕上是什么",
    "屏幕上显示什么",
    "当前屏幕",
    "屏幕内容",
    "看看屏幕",
];
const OPEN: &[&str] = &["open ", "launch ", "start ", "打开", "启动", "运行"];
const TAP: &[&str] = &["tap on ", "click on ", "tap ", "click ", "press ", "点击", "点一下", "点按", "点"];
const BUTTON: &[&str] = &[" button", "按钮"];
const TYPE: &[&str] = &["type ", "input ", "enter ", "输入", "键入"];

/// `None` leaves the task to the next solver, with nothing done.
pub async fn solve(task: &Task, session: &mut Session<'_>) -> Result<Option<Report>, TaskError> {
    if task.has_attachment() {
        return Ok(None);
    }
    if is_one_of(&task.text, LOOK) {
        session.ready_screen().await?;
        session.run_step(&Step::new("get_screen_info", json!({}))).await?;
        let screen = session.ready_screen().await?;
        return Ok(Some(Report::plain(true, &Words::same(screen.text()), task.lang)));
    }
    let Some(step) = step_for(strip_politeness(&task.text), session).await? else { return Ok(None) };
    if session.lease.executor().needs_screen(&step) {
        session.ready_screen().await?;
    }
    let done = session.run_step(&step).await?;
    let mut said = step_done(&done.doing);
    if done.changed == Some(false) {
        said = said.then(&words!("The screen did not change.", "屏幕没有变化。"));
    }
    Ok(Some(Report::plain(true, &said, task.lang)))
}

/// Whether it could carry out this order on the phone as it is now.
pub async fn takes(order: &str, session: &mut Session<'_>) -> Result<bool, TaskError> {
    Ok(is_one_of(order, LOOK) || step_for(order, session).await?.is_some())
}

async fn step_for(order: &str, session: &mut Session<'_>) -> Result<Option<Step>, TaskError> {
    let named = |table: &[(&'static str, &[&str])]| {
        table.iter().find(|(_, said)| is_one_of(order, said)).map(|row| row.0)
    };
    if let Some(key) = named(KEYS) {
        return Ok(Some(Step::new("press_key", json!({"key": key}))));
    }
    if let Some(direction) = named(SCROLLS) {
        return Ok(Some(Step::new("scroll_to_find", json!({"direction": direction}))));
    }
    if is_one_of(order, SCREENSHOT) {
        return Ok(Some(Step::new("take_screenshot", json!({"to_owner": true}))));
    }
    if let Some(text) = after(order, TYPE).and_then(unquoted) {
        return Ok(Some(Step::new("input_text", json!({"text": text}))));
    }
    if let Some(name) = after(order, OPEN) {
        let apps = session.lease.apps().await.map_err(TaskError::fatal)?;
        let app = readings(name, &[" app", "应用", "app"]).find_map(|name| find_app(&apps, name).ok());
        return Ok(app.map(|app| Step::new("open_app", json!({"name": app.package}))));
    }
    if let Some(name) = after(order, TAP) {
        let screen = session.ready_screen().await?;
        return Ok(readings(name, BUTTON)
            .find(|name| count_called(&screen, name) == 1)
            .map(|name| Step::new("tap", json!({"text": name}))));
    }
    Ok(None)
}

/// Why an order to tap was not taken, for an owner who has no model to pass it to.
pub async fn missed_tap(task: &Task, session: &mut Session<'_>) -> Result<Option<Words>, TaskError> {
    let Some(name) = after(strip_politeness(&task.text), TAP) else { return Ok(None) };
    let screen = session.ready_screen().await?;
    let most = readings(name, BUTTON).map(|name| count_called(&screen, name)).max();
    let name = cut(unquoted(name).unwrap_or(name), 60);
    let why = match most {
        Some(1) => return Ok(None),
        Some(2..) => {
            words!("Several things on this screen are called “{name}”.", "当前屏幕上有多个元素都叫“{name}”。")
        }
        _ => words!("Nothing on this screen is called “{name}”.", "当前屏幕上没有“{name}”。"),
    };
    Ok(Some(why.then(&words!(
        "Send “what is on screen” to see its labels. To go further I need a model: choose one in the console, or under [model] in channels.toml.",
        "发送“屏幕上有什么”可查看其中的文字。更复杂的任务需要模型：请在控制台中选择，或在 channels.toml 的 [model] 中填写。"
    ))))
}

fn count_called(screen: &Screen, name: &str) -> usize {
    let name = fold(name);
    screen.elements().iter().filter(|element| element.texts.iter().any(|text| fold(text) == name)).count()
}

/// A name as given, then without what people put around it: "the Clock app".
fn readings<'a>(name: &'a str, kinds: &[&str]) -> impl Iterator<Item = &'a str> {
    let plain = after(name, &["the ", "my ", "一下"]).unwrap_or(name);
    [name, plain, before(plain, kinds).unwrap_or(plain)]
        .into_iter()
        .map(|name| unquoted(name).unwrap_or(name))
}
