//! The commands that start, steer and describe tasks.

use super::{CommandCall, Reply};
use crate::{
    queue::{Job, OrderData},
    state::{Shared, State},
    task::Order,
    text::{excerpt, numbered, untrusted},
};
use std::sync::Arc;
use tapline_base::{Part, Words, words};
use tapline_steps::StepRecap;

/// How many waiting orders `/status` lists.
const LISTED: usize = 10;

/// Queues a message as a task, or as a correction of the running one. A refusal is answered.
pub(crate) fn queue_order(shared: &Shared, state: &mut State, call: &CommandCall, corrects: bool) {
    let lang = state.chats.note_lang(&call.origin.address, &call.text, call.lang);
    let order = Order { text: call.text.clone(), lang, origin: call.origin.clone(), first: false };
    let mut job = Job::new(shared.services.next_id(), order, call.sent_at);
    job.quoted.clone_from(&call.quoted);
    job.attachments.clone_from(&call.attachments);
    let mut sent_ahead = OrderData::default();
    if !call.text.is_empty() {
        (sent_ahead.quoted, sent_ahead.attachments) = state.chats.take_data(&call.origin.address);
    }
    // A correction is only words, so what brings data along is a task of its own.
    let corrects = corrects && sent_ahead.is_empty();
    job.add_data(sent_ahead);
    let task = job.id;
    let queued = if corrects {
        state.queue.add_correction(job, &mut state.outbox)
    } else {
        state.queue.add(job, &mut state.outbox)
    };
    match queued {
        Ok(()) => {
            let splits_at = shared.channels.splits_pastes_at(&call.origin.address);
            state.queue.expect_more(&call.origin, task, call.sent_at, &call.text, splits_at);
        }
        Err(why) => state.outbox.say(&call.origin, lang, &why),
    }
}

pub(super) fn later(shared: &Shared, state: &mut State, call: &CommandCall) -> Reply {
    if call.text.is_empty() {
        return Reply::Say(words!(
            "Put the order after it: /later open Clock",
            "请在后面写上指令，例如：/later 打开时钟"
        ));
    }
    queue_order(shared, state, call, false);
    Reply::None
}

pub(super) fn stop(_: &Shared, state: &mut State, call: &CommandCall) -> Reply {
    // Each stopped task says so in its own chat.
    let hears_anyway = state.outbox.is_result_due(&call.origin.address);
    let program_at_work = state.program_steps.receiver_count() > 0;
    if state.stop_everything() == 0 {
        Reply::Say(words!("Nothing is running.", "当前没有任务。"))
    } else if program_at_work {
        Reply::Say(words!("I stopped a program's step.", "已停止某个程序正在执行的操作。"))
    } else if hears_anyway {
        Reply::None
    } else {
        Reply::Say(words!("Stopped, and the queue is empty.", "已停止，队列已清空。"))
    }
}

pub(super) fn pause(shared: &Shared, state: &mut State, call: &CommandCall) -> Reply {
    state.set_paused(true, &call.origin, &shared.audit);
    Reply::Say(words!(
        "Paused. Send /resume to go on, or /stop to end.",
        "已暂停。发送 /resume 继续，或 /stop 结束。"
    ))
}

pub(super) fn resume(shared: &Shared, state: &mut State, call: &CommandCall) -> Reply {
    if !state.queue.is_paused() {
        return Reply::Say(words!("I was not paused.", "当前没有暂停。"));
    }
    state.set_paused(false, &call.origin, &shared.audit);
    Reply::Say(words!("Going on.", "已继续。"))
}

pub(super) fn status(_: &Shared, state: &mut State, call: &CommandCall) -> Reply {
    let activity = state.activity();
    let mut parts = match &activity.running {
        Some((_, order)) => vec![call.part(&words!("Running:", "正在执行：")), excerpt(&order.text)],
        None if !activity.waiting.is_empty() && !activity.paused => {
            vec![call.part(&words!("I am waiting for the phone to be unlocked.", "正在等待手机解锁。"))]
        }
        None => vec![call.part(&words!("Idle: nothing is running.", "空闲，当前没有任务。"))],
    };
    parts.extend(activity.doing.map(|doing| untrusted(&doing, call.lang)));
    if activity.question.is_some() {
        parts.push(call.part(&words!("It is waiting for an answer.", "正在等待回答。")));
    }
    if activity.driver.is_some() && !activity.is_hand_over {
        parts.push(call.part(&words!("An owner is driving by hand.", "主人正在手动操作。")));
    }
    if activity.paused {
        parts.push(call.part(&words!("Paused until /resume.", "已暂停，发送 /resume 继续。")));
    }
    if let count @ 1.. = activity.waiting.len() {
        parts.push(call.part(&words!("Waiting ({count}):", "排队中（{count}）：")));
        let listed = activity.waiting.iter().take(LISTED).zip(1..);
        parts.extend(listed.map(|((_, order), place)| excerpt(&format!("{place}. {}", order.text))));
    }
    Reply::Private(parts)
}

pub(super) fn usage(_: &Shared, state: &mut State, _: &CommandCall) -> Reply {
    Reply::Say(state.usage.report())
}

pub(super) async fn screenshot(shared: Arc<Shared>, call: CommandCall) -> Result<Vec<Part>, Words> {
    // Where an approval came without its picture, that one is wanted: it marks the target.
    let question = shared.state.lock().approvals.question().unwrap_or_default().to_vec();
    if shared.channels.picture_adds_a_sound(&call.origin.private().address, &question) {
        return Ok(question.into_iter().filter(Part::is_media).collect());
    }
    Ok(vec![Part::Image(shared.executor.screenshot().await?)])
}

pub(super) async fn last(shared: Arc<Shared>, call: CommandCall) -> Result<Vec<Part>, Words> {
    let none = || words!("No task has run yet.", "还没有执行过任务。");
    let record = shared.history.tasks(1).pop().ok_or_else(none)?;
    let timeline = shared.history.timeline(record.task);
    let recaps = StepRecap::all(timeline.iter().map(|entry| &entry.event));
    let steps = recaps.iter().map(|step| step.words().get(call.lang).to_owned());
    let mut parts = vec![call.part(&words!("The last task:", "上一个任务：")), excerpt(&record.text)];
    let told = [numbered(steps), record.summary.clone()];
    parts.extend(told.into_iter().filter(|text| !text.is_empty()).map(Part::Untrusted));
    parts.push(call.part(&record.figures()));
    Ok(parts)
}
