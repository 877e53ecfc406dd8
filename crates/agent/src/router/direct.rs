//! The plainest orders for a direct action.

use crate::{
    Report, Task,
    session::{Session, TaskError},
    task::step_done,
    task_skills::PendingSkills,
    wording::Phrase,
};
use serde_json::json;
use tapline_base::{Pattern, words};
use tapline_phone::Ability;
use tapline_steps::Step;

/// A job, its value unless the pattern captures one, and the whole order. Times are in figures by now.
static ORDERS: [(&str, &str, Pattern); 16] = [
    (
        "alarm",
        "",
        Pattern::new(r"^(?:(?:set|add|create) (?:an |the |a new )?)?alarm (?:for |at )?(\d+:\d\d)$"),
    ),
    ("alarm", "", Pattern::new(r"^wake me (?:up )?at (\d+:\d\d)$")),
    (
        "alarm",
        "",
        Pattern::new(r"^(?:set an? |(?:定|设|设置|订|加)(?:一?个)? ?)(\d+:\d\d) ?(?:alarm|的?闹钟)$"),
    ),
    (
        "timer",
        "",
        Pattern::new(r"^(?:(?:set|start) (?:a |the )?)?timer (?:for )?(.+)$|^(?:倒计时|计时) ?(.+)$"),
    ),
    (
        "timer",
        "",
        Pattern::new(
            r"^(?:(?:set|start) an? |(?:定|设|设置|开始)(?:一?个)? ?)(.+?) ?(?:timer|的?(?:倒计时|计时器))$",
        ),
    ),
    (
        "torch",
        "on",
        Pattern::new(
            r"^(?:(?:turn|switch) on (?:the |my )?(?:torch|flashlight)|(?:(?:turn|switch) (?:the |my )?)?(?:torch|flashlight) on|(?:打开|开启?)手电筒?)$",
        ),
    ),
    (
        "torch",
        "off",
        Pattern::new(
            r"^(?:(?:turn|switch) off (?:the |my )?(?:torch|flashlight)|(?:(?:turn|switch) (?:the |my )?)?(?:torch|flashlight) off|关[闭掉]?手电筒?)$",
        ),
    ),
    (
        "volume",
        "",
        Pattern::new(
            r"^(?:(?:set )?(?:the )?(?:media )?volume (?:to )?|把?(?:媒体)?音量(?:调|设置?)?[到为成]? ?)(100|\d\d?) ?(?:%|percent)$",
        ),
    ),
    (
        "brightness",
        "",
        Pattern::new(
            r"^(?:(?:set )?(?:the )?(?:screen )?brightness (?:to )?|把?(?:屏幕)?亮度(?:调|设置?)?[到为成]? ?)(100|\d\d?) ?(?:%|percent)$",
        ),
    ),
    ("media", "pause", Pattern::new(r"^(?:pause (?:the )?(?:music|song|playback)|暂停(?:音乐|播放))$")),
    ("media", "play", Pattern::new(r"^(?:resume (?:the )?(?:music|song|playback)|继续播放(?:音乐)?)$")),
    (
        "media",
        "next",
        Pattern::new(
            r"^(?:(?:play )?(?:the )?next (?:song|track)|skip (?:this |the )?(?:song|track)|(?:播放)?下一首歌?|切歌)$",
        ),
    ),
    (
        "media",
        "previous",
        Pattern::new(r"^(?:(?:play )?(?:the )?previous (?:song|track)|(?:播放)?上一首歌?)$"),
    ),
    (
        "settings",
        "",
        Pattern::new(
            r"^open (?:the )?(wi-?fi|bluetooth|nfc|display|sound|storage|location|language|accessibility|security) settings$",
        ),
    ),
    (
        "settings",
        "",
        Pattern::new(r"^打开 ?(wi-?fi|wlan|蓝牙|nfc|显示|声音|存储|位置|语言|无障碍|安全) ?设置$"),
    ),
    (
        "app_info",
        "",
        Pattern::new(r"^(?:open|show) (?:the )?app info (?:for|of) (.+)$|^打开(.+?)的?应用信息$"),
    ),
];

/// `None` leaves the task to the next solver, with nothing done.
pub async fn solve(
    task: &Task,
    session: &mut Session<'_>,
    skills: &PendingSkills,
    has_model: bool,
) -> Result<Option<Report>, TaskError> {
    let Some(step) = step_for(&task.text).filter(|_| !task.has_attachment()) else { return Ok(None) };
    let is_possible = session.lease.device().await.is_ok_and(|device| device.can(Ability::Direct));
    // Only a model can follow what the owner has written about that app.
    let has_skill =
        has_model && session.lease.direct_app(&step).await.is_some_and(|app| skills.waits_for(&app));
    if !is_possible || has_skill || !session.lease.executor().is_on(&step.tool) {
        return Ok(None);
    }
    let done = match session.run_step(&step).await {
        // The owner has unlocked the phone.
        Err(TaskError::HandedBack) if !session.lease.last_step_acted() => session.run_step(&step).await,
        outcome => outcome,
    };
    match done {
        Ok(done) if done.verified || done.changed.is_none() => {
            Ok(Some(Report::plain(true, &step_done(&done.doing), task.lang)))
        }
        // Android is asking which app to use.
        Ok(_) if has_model => Ok(None),
        Ok(_) => Err(TaskError::Fatal(words!(
            "Not done yet: several apps can do this. Choose one on the phone.",
            "还没有完成：有多个应用可以执行此操作，请在手机上选择一个。"
        ))),
        Err(TaskError::Refused(_)) if has_model && !session.lease.last_step_acted() => Ok(None),
        Err(stop) => Err(stop),
    }
}

fn step_for(order: &str) -> Option<Step> {
    let order = Phrase::of_request(order)?.folded;
    ORDERS.iter().find_map(|(job, fixed, pattern)| {
        let found = pattern.captures(&order)?;
        let value = found.iter().skip(1).flatten().next().map_or(*fixed, |value| value.as_str());
        let is_whole = *job != "timer" || tapline_times::seconds_of(value).is_some();
        is_whole.then(|| Step::new("direct", json!({"action": job, "value": value})))
    })
}
