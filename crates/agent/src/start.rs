//! Where a model's task begins. From Home it can rely on nothing that was left open; but a
//! follow-up needs just that. In doubt it stays, since the model can still go Home itself. An
//! order that says which app to work in begins there, which saves a call.

use crate::{
    Task,
    session::{Session, TaskError},
    wording::Phrase,
};
use serde_json::json;
use std::time::Duration;
use tapline_base::{Pattern, Words, text::fold};
use tapline_phone::{Ability, App};
use tapline_steps::{Step, names_of_app};

const FOLLOWS_WITHIN: Duration = Duration::from_secs(10 * 60);

const ABOUT_THE_SCREEN: &[&str] = &[
    " this ",
    " these ",
    " here ",
    " on screen ",
    " on the screen ",
    " on my screen ",
    " current screen ",
    " current page ",
    " current app ",
    " the page ",
    " you see ",
    "屏幕上",
    "当前",
    "这个",
    "这些",
    "这里",
    "这页",
    "这条",
    "此页",
    "页面上",
];
/// Orders that open like this mean what is in front of the person.
const GESTURES: &[&str] = &[
    " tap ",
    " click ",
    " press ",
    " long press ",
    " type ",
    " scroll ",
    " swipe ",
    " select ",
    "点击",
    "点一下",
    "长按",
    "输入",
    "滑",
    "往下",
    "往上",
    "向下",
    "向上",
];
const FOLLOW_UPS: &[&str] = &[
    " it ",
    " that ",
    " them ",
    " those ",
    " there ",
    " again ",
    " also ",
    " too ",
    " instead ",
    " next ",
    " one ",
    " continue ",
    " go on ",
    " undo ",
    "继续",
    "接着",
    "刚才",
    "那个",
    "它",
    "再",
    "也",
    "还有",
    "第一个",
    "第二个",
    "下一",
    "改成",
    "换成",
];
const FOLLOW_UP_OPENINGS: &[&str] =
    &[" now ", " then ", " and ", " no ", " yes ", " ok ", " what about ", "然后", "现在", "不对", "那"];

/// What stands before the name of the app to work in.
static BEFORE_THE_APP: Pattern = Pattern::new(
    r"(?:\b(?:in|inside|within|on|from|using|via|with|use|open|launch|go to|check|search) (?:the |my )?|[在用到去从]|打开|进入|通过) ?$",
);
/// In these, the name is that of a thing, a setting or the device.
static NOT_THE_APP: Pattern =
    Pattern::new(r"\b(?:turn|switch|log|sign|zoom) (?:on|in) (?:the |my )?$|\b(?:the|my) phone$");
/// A quotation, what is to be said to someone, and what is not to be done.
static NOT_THE_ORDER: Pattern = Pattern::new(
    r#""[^"]*"|\B'[^']*'\B|(?:: |:[^\d ]|\b(?:saying|says?|that)\b|说).*|(?:\b(?:not|don't|dont|never|without)\b|别|不要|不用|勿)[^,.;。]*"#,
);

pub fn from_home(task: &Task) -> bool {
    let order = format!(
        " {} ",
        fold(crate::plain_words::strip_politeness(&task.text))
            .replace(|c: char| c.is_ascii_punctuation(), " ")
    );
    let has = |cues: &[&str]| cues.iter().any(|cue| order.contains(cue));
    let opens = |cues: &[&str]| cues.iter().any(|cue| order.starts_with(cue) || order[1..].starts_with(cue));
    let follows_up = task.context.last().is_some_and(|last| {
        let was_a_question = last.answered.trim_end().ends_with(['?', '？']);
        last.age < FOLLOWS_WITHIN && (was_a_question || has(FOLLOW_UPS) || opens(FOLLOW_UP_OPENINGS))
    });
    !(follows_up || has(ABOUT_THE_SCREEN) || opens(GESTURES))
}

pub async fn go_home(session: &mut Session<'_>) -> Result<(), TaskError> {
    session.ready_screen().await?;
    if let Err(error) = session.lease.start_from_home().await
        && let end @ TaskError::Fatal(_) = session.handle_step_error(error).await
    {
        return Err(end);
    }
    Ok(())
}

/// Opens the one app that the order says to work in, and returns what was done.
pub async fn open_named_app(task: &Task, session: &mut Session<'_>) -> Result<Option<Words>, TaskError> {
    // A recording cannot open an app.
    if !session.lease.device().await.is_ok_and(|device| device.can(Ability::Direct)) {
        return Ok(None);
    }
    let apps = session.lease.apps().await.unwrap_or_default();
    let order = NOT_THE_ORDER.replace_all(&Phrase::new(&task.text).folded, " ").into_owned();
    let order = Phrase::new(&order);
    let named: Vec<_> = apps.iter().filter(|app| is_worked_in(app, &order)).collect();
    let [app] = named[..] else { return Ok(None) };
    if !session.lease.executor().is_open_to_all(app) {
        return Ok(None);
    }
    match session.run_traced(&Step::new("open_app", json!({"name": app.package}))).await {
        Ok(done) => Ok(Some(done.doing)),
        Err(end @ TaskError::Fatal(_)) => Err(end),
        Err(_) => Ok(None),
    }
}

fn is_worked_in(app: &App, order: &Phrase) -> bool {
    names_of_app(app).iter().flat_map(|name| order.places(name)).any(|place| {
        let (before, after) = (&order.folded[..place.start], &order.folded[place.end..]);
        let is_thing = NOT_THE_APP.is_match(before) || NOT_THE_APP.is_match(&order.folded[..place.end]);
        BEFORE_THE_APP.is_match(before) && (!is_thing || after.starts_with(" app"))
    })
}
