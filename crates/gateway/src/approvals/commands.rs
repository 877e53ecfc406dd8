//! The owner's answers to an approval.

use crate::{Call, Origin, commands::Typed, gateway::Desk, pairing::is_code};
use tapline_agent::{Consent, means_give_up, means_go_on};
use tapline_base::{Part, Words, text::fold, words};

pub fn approve(desk: &mut Desk<'_>, call: Call) {
    match desk.check_code(&call) {
        Ok(()) => _ = desk.settle_approval(Consent::Given, Some(&call.origin)),
        Err(why) => desk.say(&call.origin, call.lang, &why),
    }
}

pub fn always(desk: &mut Desk<'_>, call: Call) {
    match desk.check_code(&call).and_then(|()| desk.allow_recipient()) {
        Ok(()) => approve(desk, call),
        Err(why) => desk.say(&call.origin, call.lang, &why),
    }
}

/// It needs no code, but an old question's button must not deny a new one.
pub fn deny(desk: &mut Desk<'_>, call: Call) {
    let is_this_one = call.text.is_empty()
        || desk.approval.as_ref().is_some_and(|pending| is_code(&call.text, &pending.code));
    if !(is_this_one && desk.settle_approval(Consent::Denied, Some(&call.origin))) {
        desk.say(&call.origin, call.lang, &nothing_open());
    }
}

pub fn allowed(desk: &mut Desk<'_>, call: Call) {
    let asked = fold(&call.text);
    let revoked = match asked.trim_start_matches(|c: char| !c.is_ascii_digit()).parse() {
        _ if asked.is_empty() => Ok(()),
        Ok(number) => desk.revoke_recipient(number),
        Err(_) => {
            Err(words!("Give its number, as in: /allowed revoke 1", "请给出编号，例如：/allowed revoke 1"))
        }
    };
    let lines: Vec<_> = desk
        .standing
        .all()
        .iter()
        .zip(1..)
        .map(|(one, n)| format!("{n}. {} ({})", one.recipient, one.app))
        .collect();
    let parts = match revoked {
        Err(why) => vec![call.part(&why)],
        Ok(()) if lines.is_empty() => {
            vec![call.part(&words!("Every message asks first.", "所有消息发送前都会先询问。"))]
        }
        Ok(()) => vec![
            call.part(&words!("Messages to these go without a question:", "发给以下对象的消息不再询问：")),
            Part::Untrusted(lines.join("\n")),
            call.part(&words!("To take one back: /allowed revoke 1", "要撤销某一项：/allowed revoke 1")),
        ],
    };
    desk.post_privately(&call.origin, call.lang, parts);
}

impl Desk<'_> {
    fn check_code(&self, call: &Call) -> Result<(), Words> {
        let pending =
            self.approval.as_ref().filter(|pending| pending.reply.is_some()).ok_or_else(nothing_open)?;
        if pending.on_phone_only && !self.is_local(&call.origin.address.channel) {
            return Err(words!("This can be allowed only on the phone itself.", "这一步只能在手机上批准。"));
        }
        if is_code(&call.text, &pending.code) { Ok(()) } else { Err(needs_code()) }
    }

    /// Words that are no command, from the chat that was asked. True if nothing more is to be done
    /// with them; otherwise they are a correction, and the step is off.
    pub fn remark_on_approval(&mut self, call: &Call) -> bool {
        let asked = |origin: &Origin| *origin == call.origin || origin.private() == call.origin;
        if !self.approval.as_ref().is_some_and(|pending| asked(&pending.origin)) {
            return false;
        }
        if means_go_on(&call.text) {
            self.say(&call.origin, call.lang, &needs_code());
            return true;
        }
        let declines = means_give_up(&call.text);
        self.settle_approval(if declines { Consent::Denied } else { Consent::Corrected }, Some(&call.origin))
            && declines
    }

    /// A door has one answer, and anything but the code is a no.
    pub fn answer_approval(&mut self, text: Option<&str>) -> bool {
        let Some(pending) = &self.approval else { return false };
        let by = pending.origin.clone();
        let approves = |typed: Typed| {
            typed.name == "approve" && is_code(typed.rest, &pending.code) && !pending.on_phone_only
        };
        match text.map(|text| Typed::parse(text).is_some_and(approves)) {
            Some(true) => self.settle_approval(Consent::Given, Some(&by)),
            Some(false) => self.settle_approval(Consent::Denied, Some(&by)),
            None => self.settle_approval(Consent::Unanswered, None),
        }
    }
}

fn nothing_open() -> Words {
    words!(
        "No such question is open: it has been answered or has expired.",
        "这个问题已经结束：已被回答或已过期。"
    )
}

fn needs_code() -> Words {
    words!(
        "To allow it, send /approve with the code in the question. /deny refuses it.",
        "要允许，请发送 /approve 加上问题中的代码；要拒绝，请发送 /deny。"
    )
}
