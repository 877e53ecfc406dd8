//! A message with no words of the owner's own: a forward, a location, a photo or a file.

use crate::{
    commands::{CommandCall, queue_order},
    queue::{DATA_WITHIN, OrderData},
    state::{Shared, State},
};
use tapline_base::words;
use tapline_channels::AttachmentKind;

pub(super) fn route(shared: &Shared, state: &mut State, call: CommandCall) {
    let data = OrderData { quoted: call.quoted.clone(), attachments: call.attachments.clone() };
    if data.is_empty() {
        let hint = words!(
            "I can read nothing in that. Tell me in words what to do, or send /help.",
            "这条消息里没有我能读取的内容。请用文字告诉我要做什么，或发送 /help。"
        );
        return state.outbox.say(&call.origin, call.lang, &hint);
    }
    // A location is a fair answer to "Where to?". An approval is no question of this kind.
    if data.attachments.is_empty()
        && let Some(task) = state.queue.task_asking(&call.origin, &state.outbox)
        && state.queue.close_question(task, Some(&format!("Quoted: {:?}", data.quoted)))
    {
        return;
    }
    // The owner's own file may be a script, and so an order of its own.
    let has_own_file = data.attachments.iter().any(|it| it.kind != AttachmentKind::Photo && !it.quoted);
    if has_own_file {
        return queue_order(shared, state, &call, false);
    }
    let Err(data) = state.queue.add_data(&call.origin, call.sent_at, data) else { return };
    let (photos, files): (Vec<_>, Vec<_>) =
        data.attachments.into_iter().partition(|it| it.kind == AttachmentKind::Photo);
    let since_last = state.chats.keep_data(&call.origin.address, &data.quoted, photos);
    if !files.is_empty() {
        return queue_order(shared, state, &CommandCall { attachments: files, ..call }, false);
    }
    // A burst of forwards gets one reply.
    if since_last.is_none_or(|since| since > DATA_WITHIN) {
        let kept = if data.quoted.is_empty() {
            words!(
                "Got the photo. It will go with your next order.",
                "已收到图片，会随你的下一条指令一起处理。"
            )
        } else {
            words!("Got it. It will go with your next order.", "已收到，会随你的下一条指令一起处理。")
        };
        state.outbox.say(&call.origin, call.lang, &kept);
    }
}
