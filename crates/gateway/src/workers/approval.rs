//! Puts a risky step to the owner and waits for the answer. Whoever asks holds the phone's lease,
//! so nothing acts meanwhile.

use super::explain::answer_questions;
use crate::{
    approvals::{ApprovalPrompt, Decision, NOTICE_TAG},
    audit::StandingApproval,
    origin::Origin,
    pairing::random_code,
    state::Shared,
    task::TaskId,
};
use std::time::Duration;
use tapline_base::Lang;
use tapline_steps::{Approval, Concern, Consent};
use tokio::sync::mpsc;

const EXPIRES_AFTER: Duration = Duration::from_secs(5 * 60);
/// A chat that has not taken the question by then counts as out of reach.
const REACH_WITHIN: Duration = Duration::from_secs(20);
/// So many questions about an approval may wait for their answers.
const WAITING_QUESTIONS: usize = 4;
const CODE_LENGTH: usize = 6;

pub(crate) async fn ask(
    shared: &Shared,
    approval: &Approval,
    task: TaskId,
    origin: &Origin,
    lang: Lang,
) -> Consent {
    let concern = approval.concern();
    if !approval.on_phone_only && shared.recipients.covers(origin, concern) {
        shared.audit.add_standing_approval(task, origin, concern, StandingApproval::Recipient);
        return Consent::Given;
    }
    let code = random_code(CODE_LENGTH);
    let prompt = ApprovalPrompt { approval, code: &code, lang };
    let (asked_back, questions) = mpsc::channel(WAITING_QUESTIONS);
    let mut decided = {
        let state = &mut *shared.state.lock();
        state.approvals.ask(&prompt, task, origin, asked_back, &mut state.outbox)
    };
    let decision = Decision { consent: Consent::Unanswered, by: None };
    let mut guard = CloseOnDrop { shared, task, origin, concern, decision };
    if approval.on_phone_only && !shared.services.host.notify(&prompt.notice()) {
        return Consent::Unanswered;
    }

    let clock = &shared.services.clock;
    let expires = clock.uptime() + EXPIRES_AFTER;
    let first_wait = if origin.requester.may_approve() { REACH_WITHIN } else { Duration::ZERO };
    let wait = async {
        let mut answer = clock.timeout(first_wait, &mut decided).await;
        if answer.is_err() {
            if !approval.on_phone_only && ask_other_owners(shared, &prompt, origin) {
                shared.services.host.notify(&prompt.notice());
            }
            answer = clock.timeout(expires.saturating_sub(clock.uptime()), decided).await;
        }
        answer
    };
    let answer = tokio::select! {
        biased;
        answer = wait => answer,
        never = answer_questions(shared, approval, questions) => match never {},
    };
    if let Ok(Ok(decision)) = answer {
        guard.decision = decision;
    }
    guard.decision.consent
}

/// Does so if the requester may not approve, or its chat is out of reach. Returns whether it did.
fn ask_other_owners(shared: &Shared, prompt: &ApprovalPrompt<'_>, origin: &Origin) -> bool {
    let question = |lang| ApprovalPrompt { lang, ..*prompt }.with_code();
    let outbox = &mut shared.state.lock().outbox;
    if !origin.requester.may_approve() {
        outbox.ask_everyone(prompt.lang, prompt.needs_picture(), question);
        return true;
    }
    let is_out_of_reach = outbox.has_undelivered_essential(&origin.private().address);
    if is_out_of_reach {
        let elsewhere =
            shared.owners.all().into_iter().filter(|owner| owner.channel != origin.address.channel);
        let chats = elsewhere.map(|owner| owner.direct_chat()).collect();
        outbox.ask_each(chats, prompt.lang, prompt.needs_picture(), question);
    }
    is_out_of_reach
}

/// Closes and audits the approval however its wait ends, a dropped task included.
struct CloseOnDrop<'a> {
    shared: &'a Shared,
    task: TaskId,
    origin: &'a Origin,
    concern: &'a Concern,
    decision: Decision,
}

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        self.shared.services.host.withdraw(NOTICE_TAG);
        let by = self.decision.by.take();
        self.shared.audit.add_approval(self.task, self.origin, self.concern, self.decision.consent, by);
        self.shared.state.lock().approvals.close();
    }
}
