//! `/schedules`, and the same in plain words: "skip tomorrow", "run it now".

use super::{CommandCall, FileCommand, Reply};
use crate::{
    schedule_edits::{applies, apply, change_directly, check_editor, usage},
    schedules::Schedule,
    state::{Shared, State},
    task::ScheduleId,
    text::untrusted,
};
use tapline_base::{Choice, Part, Words, words};
use tapline_times::{Change, Edit};

const MAX_BUTTONS: usize = 5;

pub(super) fn schedules(shared: &Shared, call: &CommandCall) -> Result<Reply, Words> {
    if let Some((edit, id)) = Edit::parse(&call.text, shared.services.local_time().date()) {
        return Ok(edit_from_chat(shared, call, edit, id));
    }
    if let Some((change, id)) = Change::parse(&call.text) {
        let (Ok(said) | Err(said)) =
            check_editor(shared, &call.origin, id, None).and_then(|()| change_directly(shared, &change, id));
        return Ok(Reply::Private(vec![untrusted(&said, call.lang)]));
    }
    let lists = matches!(&*call.text.to_lowercase(), "" | "list");
    let mut parts = Vec::new();
    if lists {
        parts.push(untrusted(&shared.schedules.describe(), call.lang));
    }
    if !lists || !shared.schedules.all().is_empty() {
        parts.push(call.part(&usage()));
    }
    Ok(Reply::Private(parts))
}

/// `None` unless the whole message is such an edit, from someone who has a schedule.
pub(crate) fn plain_schedule_edit(
    shared: &Shared,
    state: &mut State,
    call: &CommandCall,
) -> Option<FileCommand> {
    // Without a date or a schedule just mentioned, "delete" or "run it now" may be about anything.
    let names_schedule = ["schedule", "定时任务"].iter().any(|word| call.text.to_lowercase().contains(word));
    if names_schedule && Change::parse(&call.text).is_some_and(|(_, id)| shared.schedules.get(id).is_ok()) {
        let lang = state.chats.note_lang(&call.origin.address, &call.text, call.lang);
        let call = CommandCall { lang, ..call.clone() };
        return Some(FileCommand::new(shared, "schedules", call, Box::new(schedules)));
    }
    let is_about_schedule = |(edit, id): &(Edit, Option<ScheduleId>)| match edit {
        Edit::Skip(_) | Edit::Also(_) => true,
        Edit::Run if id.is_none() && state.scheduler.last_mentioned.is_some() => true,
        _ => names_schedule,
    };
    let parsed = Edit::parse(&call.text, shared.services.local_time().date()).filter(is_about_schedule);
    let Some((edit, id)) = parsed.filter(|_| !shared.schedules.of(&call.origin).is_empty()) else {
        state.scheduler.last_mentioned = None;
        return None;
    };
    let lang = state.chats.note_lang(&call.origin.address, &call.text, call.lang);
    let run = move |shared: &Shared, call: &CommandCall| Ok(edit_from_chat(shared, call, edit, id));
    Some(FileCommand::new(shared, "schedules", CommandCall { lang, ..call.clone() }, Box::new(run)))
}

fn edit_from_chat(shared: &Shared, call: &CommandCall, edit: Edit, id: Option<ScheduleId>) -> Reply {
    let mut candidates = shared.schedules.of(&call.origin);
    candidates.retain(|schedule| applies(edit, schedule));
    let last_mentioned = shared.state.lock().scheduler.last_mentioned;
    let implied = last_mentioned.filter(|id| edit == Edit::Run && candidates.iter().any(|one| one.id == *id));
    let id = match (id.or(implied), &candidates[..]) {
        (Some(id), _) => id,
        (None, [only]) => only.id,
        (None, []) => {
            return Reply::Private(vec![call.part(&words!(
                "None of your schedules fits that. /schedules lists them.",
                "没有符合的定时任务。发送 /schedules 查看列表。"
            ))]);
        }
        (None, several) => return Reply::Private(ask_which(shared, call, edit, several)),
    };
    let (Ok(said) | Err(said)) =
        check_editor(shared, &call.origin, id, Some(edit)).and_then(|()| apply(shared, edit, id));
    Reply::Private(vec![untrusted(&said, call.lang)])
}

fn ask_which(shared: &Shared, call: &CommandCall, edit: Edit, candidates: &[Schedule]) -> Vec<Part> {
    let now = shared.services.local_time();
    let mut parts = vec![call.part(&words!("Which one?", "是哪一个？"))];
    for schedule in candidates {
        parts.push(untrusted(&schedule.details(&now), call.lang));
        parts.push(Part::Text(edit.command(schedule.id)));
    }
    let button = |one: &Schedule| Choice::new(format!("#{}", one.id), edit.command(one.id));
    parts.push(Part::Choices(candidates.iter().take(MAX_BUTTONS).map(button).collect()));
    parts
}
