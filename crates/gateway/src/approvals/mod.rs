//! Puts a risky step to the owner. Whoever asks holds the phone's lease, so nothing acts until
//! the answer is in; and only a fresh code, which no model ever sees, can say yes.

mod commands;
mod message;
mod standing;

pub(crate) use commands::{allowed, always, approve, deny};
pub(crate) use standing::Standing;

use crate::{Address, Audited, Gateway, Happening, Origin, TaskId, gateway::Desk, pairing::random_code};
use message::Asking;
use std::time::Duration;
use tapline_agent::Consent;
use tapline_base::{Lang, Notice, Part, redact};
use tapline_channels::Purpose;
use tapline_steps::{Approval, Concern};
use tokio::sync::oneshot;

const EXPIRES_AFTER: Duration = Duration::from_secs(5 * 60);
/// A chat that has not taken the question by then counts as out of reach.
const REACH_WITHIN: Duration = Duration::from_secs(20);
const CODE_LENGTH: usize = 6;
const NOTICE_TAG: &str = "approval";

/// The one open approval.
pub(crate) struct Pending {
    task: TaskId,
    origin: Origin,
    code: String,
    concern: Concern,
    on_phone_only: bool,
    /// What a live view shows.
    pub parts: Vec<Part>,
    /// Taken by the one answer that counts.
    reply: Option<oneshot::Sender<(Consent, Option<Origin>)>>,
}

/// Closes the approval however its wait ends, a dropped task included.
struct Open<'a> {
    gateway: &'a Gateway,
    ending: (Consent, Option<Origin>),
}

impl Gateway {
    /// Hold the lease until this returns. `task` is the running task's id, or for a step that
    /// belongs to none, the one from [`audit_alone`](Gateway::audit_alone).
    pub async fn seek_approval(
        &self,
        approval: &Approval,
        task: TaskId,
        origin: &Origin,
        lang: Lang,
    ) -> Consent {
        let concern = approval.concern();
        if !approval.on_phone_only && self.desk().standing.covers(origin, concern) {
            self.desk().audit_consent(task, origin, concern, Consent::Given, None);
            return Consent::Given;
        }
        let code = random_code(CODE_LENGTH);
        let asking = Asking { approval, code: &code, lang };
        let (reply, mut replied) = oneshot::channel();
        let everywhere = self.desk().open_approval(&asking, task, origin, reply);
        let mut open = Open { gateway: self, ending: (Consent::Unanswered, None) };
        let (clock, expires) = (&self.0.clock, self.0.clock.uptime() + EXPIRES_AFTER);
        if approval.on_phone_only && !self.0.host.notify(&asking.notice()) {
            return Consent::Unanswered;
        }
        let mut answer =
            clock.timeout(if everywhere { Duration::ZERO } else { REACH_WITHIN }, &mut replied).await;
        if answer.is_err() {
            if !approval.on_phone_only
                && (everywhere || self.desk().has_undelivered_vital(&origin.private().address))
            {
                self.desk().ask_other_owners(&asking, origin);
                self.0.host.notify(&asking.notice());
            }
            answer = clock.timeout(expires.saturating_sub(clock.uptime()), replied).await;
        }
        if let Ok(Ok(answer)) = answer {
            open.ending = answer;
        }
        open.ending.0
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.gateway.0.host.withdraw(NOTICE_TAG);
        let mut desk = self.gateway.desk();
        if let Some(Pending { task, origin, concern, .. }) = desk.approval.take() {
            desk.audit_consent(task, &origin, &concern, self.ending.0, self.ending.1.take());
            desk.announce_to(desk.follower_of(task), Happening::QuestionClosed { task });
        }
    }
}

impl Desk<'_> {
    /// True if the origin has nobody to ask, so that the question must go everywhere at once.
    fn open_approval(
        &mut self,
        asking: &Asking,
        task: TaskId,
        origin: &Origin,
        reply: oneshot::Sender<(Consent, Option<Origin>)>,
    ) -> bool {
        let Approval { on_phone_only, .. } = *asking.approval;
        let parts = if on_phone_only { asking.without_code() } else { asking.with_code() };
        self.post_question(origin, asking.lang, parts.clone());
        // A program that follows its task must not be able to approve for itself.
        let attended = *origin == Origin::command_line() || *origin == Origin::debug_page();
        if let Some(follower) = self.follower_of(task) {
            let parts = if attended { parts.clone() } else { asking.without_code() };
            follower.send(Happening::Asked { task, parts }).ok();
        }
        self.announce(Happening::Asked { task, parts: parts.clone() });
        let (origin, code, concern) =
            (origin.clone(), asking.code.to_owned(), asking.approval.concern().clone());
        let everywhere = origin.owner.is_none() && !attended;
        self.approval =
            Some(Pending { task, origin, code, concern, on_phone_only, parts, reply: Some(reply) });
        everywhere
    }

    fn ask_other_owners(&mut self, asking: &Asking, asked: &Origin) {
        if *asked == Origin::program() {
            let parts = |lang| Asking { lang, ..*asking }.with_code();
            return self.ask_everyone(asking.lang, parts);
        }
        for owner in self.owners().into_iter().filter(|owner| owner.channel != asked.address.channel) {
            let address = Address::direct(&owner.channel, &owner.id);
            let asking = Asking { lang: self.lang_of(&address, Some(asking.lang)), ..*asking };
            self.post_as(Purpose::Question, &Origin { address, owner: Some(owner.id) }, asking.with_code());
        }
    }

    /// False if no approval is open.
    pub fn settle_approval(&mut self, consent: Consent, by: Option<&Origin>) -> bool {
        let reply = self.approval.as_mut().and_then(|pending| pending.reply.take());
        reply.is_some_and(|reply| reply.send((consent, by.cloned())).is_ok())
    }

    pub fn awaits_approval(&self, task: TaskId) -> bool {
        self.approval.as_ref().is_some_and(|pending| pending.task == task)
    }

    pub fn audit_consent(
        &self,
        task: TaskId,
        origin: &Origin,
        concern: &Concern,
        consent: Consent,
        by: Option<Origin>,
    ) {
        let summary = redact(&concern.summary.en);
        self.audit(task, origin, Audited::Approval { risk: concern.risk, summary, consent, by });
    }
}

impl Asking<'_> {
    fn notice(&self) -> Notice {
        let (title, text) = self.title_and_text();
        Notice {
            tag: NOTICE_TAG.into(),
            title,
            text,
            loud: true,
            page: "/#chat".into(),
            choices: self.choices(),
        }
    }
}
