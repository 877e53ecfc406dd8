//! Tells the owner of an unfinished task what it did, or may have done, before it ended.

use crate::{
    queue::{Job, TaskReport},
    state::Shared,
    text::{plain, untrusted},
};
use tapline_base::words;
use tapline_steps::{StepRecap, StepStatus};

const MAX_LISTED: usize = 5;

pub(super) fn add_to(report: &mut TaskReport, shared: &Shared, job: &Job) {
    let timeline = shared.history.timeline(job.id);
    let mut actions = StepRecap::all(timeline.iter().map(|entry| &entry.event));
    actions.retain(|step| step.status != StepStatus::Refused && !shared.executor.only_looks(&step.tool));
    if actions.is_empty() {
        return;
    }
    let lang = job.order.lang;
    // A step names what is on the screen, which is not for a group to read.
    let part = if job.order.origin.address.chat.group {
        let pointer = words!(
            "Some steps were, or may have been, carried out. /last lists them.",
            "有些步骤已经或可能已经执行，发送 /last 查看。"
        );
        plain(&pointer, lang)
    } else {
        let mut list = words!("My last actions:", "最后执行的操作：");
        for action in &actions[actions.len().saturating_sub(MAX_LISTED)..] {
            let line = action.words();
            list = words!("{list}\n· {line}", "{list}\n· {line}"; list, line);
        }
        untrusted(&list, lang)
    };
    let before_pictures = report.answer.iter().take_while(|part| !part.is_media()).count();
    report.answer.insert(before_pictures, part);
}
