//! The owner's answers to an approval, and `/allowed`.

use super::{CommandCall, Reply, verdicts::to_revoke};
use crate::{
    approvals::{AnswerError, Lasting},
    state::{Shared, State},
    text::numbered,
};
use tapline_base::{Part, Words, text::fold, words};

pub(super) fn approve(_: &Shared, state: &mut State, call: &CommandCall) -> Reply {
    silent_if_taken(state.approvals.approve(&call.text, &call.origin))
}

pub(super) fn deny(_: &Shared, state: &mut State, call: &CommandCall) -> Reply {
    silent_if_taken(state.approvals.deny(&call.text, &call.origin))
}

fn silent_if_taken(answer: Result<(), AnswerError>) -> Reply {
    match answer {
        Ok(()) => Reply::None,
        Err(error) => Reply::Say(error.into()),
    }
}

pub(super) fn always(shared: &Shared, call: &CommandCall) -> Result<Reply, Words> {
    let lasting = shared.state.lock().approvals.lasting(&call.text, &call.origin)?;
    match lasting {
        Lasting::Recipient(recipient) => shared.recipients.add(recipient)?,
        Lasting::Control(control) => shared.executor.declare_harmless(control)?,
    }
    Ok(approve(shared, &mut shared.state.lock(), call))
}

pub(super) fn allowed(shared: &Shared, call: &CommandCall) -> Result<Reply, Words> {
    let how_to_revoke = words!("To take one back: /allowed revoke 1", "要撤销某一项：/allowed revoke 1");
    let argument = fold(&call.text);
    if !argument.is_empty() {
        let number = to_revoke(&argument).and_then(|which| which.parse().ok());
        shared.recipients.revoke(number.ok_or_else(|| how_to_revoke.clone())?)?;
    }
    let all = shared.recipients.all();
    if all.is_empty() {
        return Ok(Reply::Private(vec![
            call.part(&words!("Every message asks first.", "所有消息发送前都会先询问。")),
        ]));
    }
    Ok(Reply::Private(vec![
        call.part(&words!("Messages to these go without a question:", "发给以下对象的消息不再询问：")),
        Part::Untrusted(numbered(all.iter().map(|one| format!("{} ({})", one.recipient, one.app)))),
        call.part(&how_to_revoke),
    ]))
}
