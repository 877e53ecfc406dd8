//! The one open approval, and who may answer it. Only its fresh code, which no model ever sees,
//! can say yes.

mod prompt;
mod recipients;

pub(crate) use prompt::{ApprovalPrompt, NOTICE_TAG};
pub(crate) use recipients::{AllowedRecipient, AllowedRecipients};

use crate::{
    channels::Channels, events::GatewayEvent, origin::Origin, outbox::Outbox, pairing::is_code,
    services::Services, task::TaskId,
};
use std::sync::Arc;
use tapline_base::{Lang, Part, Words, words};
use tapline_steps::{Concern, Consent, JudgedControl};
use tokio::sync::{mpsc, oneshot};

pub(crate) struct Decision {
    pub consent: Consent,
    /// `None` if no person gave it.
    pub by: Option<Origin>,
}

/// What an owner wants to know before they decide.
pub(crate) struct AskedBack {
    pub by: Origin,
    pub lang: Lang,
    pub text: String,
}

/// What `/always` allows from now on.
pub(crate) enum Lasting {
    Recipient(AllowedRecipient),
    Control(JudgedControl),
}

/// Why an answer to an approval does not count.
pub(crate) enum AnswerError {
    NothingOpen,
    WrongCode,
    OnlyOnPhone,
    /// `/always` was sent for a step that can only be allowed once.
    OnlyOnce,
}

impl From<AnswerError> for Words {
    fn from(error: AnswerError) -> Self {
        match error {
            AnswerError::NothingOpen => words!(
                "No such question is open: it has been answered or has expired.",
                "这个问题已经结束：已被回答或已过期。"
            ),
            AnswerError::WrongCode => words!(
                "To allow it, press the question's button, or send /approve with its code. /deny refuses it.",
                "要允许，请点问题下的按钮，或发送 /approve 加上它的代码；要拒绝，请发送 /deny。"
            ),
            AnswerError::OnlyOnPhone => {
                words!("This can be allowed only on the phone itself.", "这一步只能在手机上批准。")
            }
            AnswerError::OnlyOnce => words!(
                "This step can only be allowed once. Use /approve.",
                "这一步只能允许一次，请使用 /approve。"
            ),
        }
    }
}

struct OpenApproval {
    task: TaskId,
    origin: Origin,
    code: String,
    concern: Concern,
    on_phone_only: bool,
    unjudged: Option<JudgedControl>,
    asked_back: mpsc::Sender<AskedBack>,
    /// What a live view shows.
    parts: Vec<Part>,
    /// Taken by the one answer that counts.
    decision: Option<oneshot::Sender<Decision>>,
}

pub(crate) struct Approvals {
    services: Arc<Services>,
    channels: Arc<Channels>,
    open: Option<OpenApproval>,
}

impl Approvals {
    pub fn new(services: Arc<Services>, channels: Arc<Channels>) -> Self {
        Self { services, channels, open: None }
    }

    /// Puts the question to whoever gave the task, and returns where the decision will arrive.
    pub fn ask(
        &mut self,
        prompt: &ApprovalPrompt<'_>,
        task: TaskId,
        origin: &Origin,
        asked_back: mpsc::Sender<AskedBack>,
        outbox: &mut Outbox,
    ) -> oneshot::Receiver<Decision> {
        let on_phone_only = prompt.approval.on_phone_only;
        let parts = if on_phone_only { prompt.without_code() } else { prompt.with_code() };
        outbox.post_question(origin, prompt.lang, parts.clone(), prompt.needs_picture());
        let for_requester =
            if origin.requester.may_approve() { parts.clone() } else { prompt.without_code() };
        self.services.events.publish_to_handle(&GatewayEvent::Asked { task, parts: for_requester });
        self.services.events.publish_to_views(GatewayEvent::Asked { task, parts: parts.clone() });

        let (decision, decided) = oneshot::channel();
        self.open = Some(OpenApproval {
            task,
            origin: origin.clone(),
            code: prompt.code.to_owned(),
            concern: prompt.approval.concern().clone(),
            on_phone_only,
            unjudged: prompt.approval.unjudged.clone(),
            asked_back,
            parts,
            decision: Some(decision),
        });
        decided
    }

    pub fn close(&mut self) {
        if let Some(OpenApproval { task, .. }) = self.open.take() {
            self.services.events.publish(GatewayEvent::QuestionClosed { task });
        }
    }

    pub fn question(&self) -> Option<&[Part]> {
        Some(&self.open.as_ref()?.parts)
    }

    pub fn is_open_for_task(&self, task: TaskId) -> bool {
        self.open.as_ref().is_some_and(|open| open.task == task)
    }

    /// Whether `sender` is the one who was asked.
    pub fn is_asking(&self, sender: &Origin) -> bool {
        self.open.as_ref().is_some_and(|open| open.origin.is_answered_by(sender))
    }

    /// Whether the requester may not approve, so that the owners were asked instead.
    pub fn is_asking_everyone(&self) -> bool {
        self.open.as_ref().is_some_and(|open| !open.origin.requester.may_approve())
    }

    /// False if too many questions wait for their answers already.
    pub fn ask_back(&self, question: AskedBack) -> bool {
        self.open.as_ref().is_some_and(|open| open.asked_back.try_send(question).is_ok())
    }

    /// False if no approval waits for an answer.
    pub fn decide(&mut self, consent: Consent, by: Option<&Origin>) -> bool {
        let waiting = self.open.as_mut().and_then(|open| open.decision.take());
        waiting.is_some_and(|waiting| waiting.send(Decision { consent, by: by.cloned() }).is_ok())
    }

    pub fn approve(&mut self, code: &str, by: &Origin) -> Result<(), AnswerError> {
        self.check(code, by)?;
        self.decide(Consent::Given, Some(by));
        Ok(())
    }

    /// It needs no code, but an old question's button must not deny a new one.
    pub fn deny(&mut self, code: &str, by: &Origin) -> Result<(), AnswerError> {
        let means_this = code.is_empty() || self.open.as_ref().is_some_and(|open| is_code(code, &open.code));
        if means_this && self.decide(Consent::Denied, Some(by)) {
            Ok(())
        } else {
            Err(AnswerError::NothingOpen)
        }
    }

    /// The one answer of a requester that has no chat. Anything but the code is a no.
    pub fn answer_as_requester(&mut self, code: Option<&str>) -> bool {
        let Some(open) = &self.open else { return false };
        let requester = open.origin.clone();
        let approves = !open.on_phone_only && code.is_some_and(|code| is_code(code, &open.code));
        self.decide(if approves { Consent::Given } else { Consent::Denied }, Some(&requester))
    }

    /// What `/always` with this code would allow.
    pub fn lasting(&self, code: &str, by: &Origin) -> Result<Lasting, AnswerError> {
        let open = self.check(code, by)?;
        let recipient = AllowedRecipient::of(&open.origin, &open.concern).map(Lasting::Recipient);
        recipient.or(open.unjudged.clone().map(Lasting::Control)).ok_or(AnswerError::OnlyOnce)
    }

    fn check(&self, code: &str, by: &Origin) -> Result<&OpenApproval, AnswerError> {
        let open =
            self.open.as_ref().filter(|open| open.decision.is_some()).ok_or(AnswerError::NothingOpen)?;
        if open.on_phone_only && !self.channels.is_local(&by.address.channel) {
            return Err(AnswerError::OnlyOnPhone);
        }
        if is_code(code, &open.code) { Ok(open) } else { Err(AnswerError::WrongCode) }
    }
}
