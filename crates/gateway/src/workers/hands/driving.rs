//! Makes the owner's moves one by one, until they give the phone back.

use super::pictures::{Caption, Pictures};
use crate::{
    hands::{Reply, Request, Wish, panel},
    origin::Origin,
    state::Shared,
    task::TaskId,
    text::plain,
    workers::approval,
};
use futures_util::future::OptionFuture;
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use tapline_agent::HandBack;
use tapline_base::{Lang, Part, Words, words};
use tapline_phone::PhoneError;
use tapline_steps::{Approval, Consent, Event, Lease, Move, MoveEnd, Sight, Sink, StepError, Visit};
use tokio::sync::{mpsc, oneshot};

/// A phone that Tapline has unlocked stays open this long between two moves.
const OPEN_WHILE_IDLE: Duration = Duration::from_secs(30);

pub(super) struct Driving<'a> {
    shared: &'a Arc<Shared>,
    requests: mpsc::Receiver<Request>,
    /// What the audit log files the moves under.
    task: TaskId,
    /// Whoever asked for the move that is being made.
    mover: Arc<Mutex<Origin>>,
    lang: Lang,
    patience: Duration,
    /// What the phone shows of the driver. It is kept until the phone has been reached.
    visit: Option<Visit>,
    has_moved: bool,
    pictures: Pictures<'a>,
}

/// The hand-over's question, which a program or the console may answer in place of the driver.
pub(super) struct TaskQuestion {
    parts: Vec<Part>,
    answered: oneshot::Receiver<String>,
}

enum Input {
    Request(Request),
    Answer(String),
}

impl<'a> Driving<'a> {
    pub fn new(
        shared: &'a Arc<Shared>,
        requests: mpsc::Receiver<Request>,
        task: TaskId,
        by: &Origin,
        lang: Lang,
        patience: Duration,
    ) -> Self {
        Self {
            shared,
            requests,
            task,
            mover: Arc::new(Mutex::new(by.clone())),
            lang,
            patience,
            visit: None,
            has_moved: false,
            pictures: Pictures::new(shared),
        }
    }

    pub fn mover(&self) -> Origin {
        self.mover.lock().clone()
    }

    /// Moves are audited, and are no part of any task's history.
    pub fn sink(&self) -> Sink {
        let (shared, task, mover) = (self.shared.clone(), self.task, self.mover.clone());
        Arc::new(move |event: &Event| shared.audit.add_event(task, &mover.lock(), event))
    }

    pub fn announce(&mut self, lease: &mut Lease, visit: Visit) {
        lease.set_visit(visit.clone());
        self.visit = Some(visit);
    }

    /// Fails if the phone cannot be had.
    pub async fn show_first(&mut self, lease: &mut Lease) -> Result<(), Words> {
        if !lease.is_locked_out().await
            && let Err(StepError::Unreachable(why)) = lease.screen().await
            && !lease.is_locked().await
        {
            self.shared.state.lock().hands.note_ended();
            return Err(why);
        }
        self.show(lease, Caption { advice: vec![panel::first_help(false)], ..Caption::default() }).await;
        Ok(())
    }

    pub async fn hand_over(&mut self, lease: &mut Lease, why: &Words) -> HandBack {
        let (origin, lang) = (self.mover(), self.lang);
        let question = HandBack::question(lease.executor(), why, lang).await;
        let has_chat = self.shared.state.lock().hands.chat().is_some();
        let answered = {
            let state = &mut *self.shared.state.lock();
            if has_chat {
                state.outbox.point_to_direct_chat(&origin, lang);
                state.queue.open_question(self.task, question.clone())
            } else {
                state.queue.ask(self.task, question.clone(), &mut state.outbox)
            }
        };
        let Some(answered) = answered else { return HandBack::Unanswered };
        let advice = vec![panel::first_help(true)];
        self.show(lease, Caption { news: Some(why.clone()), advice, is_refusal: false }).await;
        self.until_handed_back(lease, Some(TaskQuestion { parts: question, answered })).await
    }

    pub async fn until_handed_back(
        &mut self,
        lease: &mut Lease,
        mut question: Option<TaskQuestion>,
    ) -> HandBack {
        loop {
            let ending = match self.next_input(lease, question.as_mut()).await {
                Some(Input::Request(request)) => self.serve(lease, request).await,
                Some(Input::Answer(said)) => {
                    HandBack::read(&said).or_else(|| self.ask_again(question.as_mut()?))
                }
                None => Some(HandBack::Unanswered),
            };
            if let Some(ending) = ending {
                lease.settle_last_move().await;
                return ending;
            }
        }
    }

    /// `None` if nothing came in time, or the question was closed without an answer.
    async fn next_input(&mut self, lease: &mut Lease, question: Option<&mut TaskQuestion>) -> Option<Input> {
        // Until the owner is there, a phone that a task has unlocked is locked again.
        let awaits_owner = question.is_some() && !self.has_moved;
        let open_for = if awaits_owner { Duration::ZERO } else { OPEN_WHILE_IDLE };
        let answered = OptionFuture::from(question.map(|question| &mut question.answered));
        let next = self.shared.services.clock.timeout(self.patience, async {
            tokio::select! {
                Some(request) = self.requests.recv() => Some(Input::Request(request)),
                Some(answer) = answered => answer.ok().map(Input::Answer),
                else => None,
            }
        });
        locked_after(lease, open_for, next).await.ok()?
    }

    /// Returns an ending if the task can no longer ask.
    fn ask_again(&self, question: &mut TaskQuestion) -> Option<HandBack> {
        let mut parts = vec![plain(&HandBack::reminder(), self.lang)];
        parts.extend(question.parts.iter().filter(|part| !part.is_media()).cloned());
        let state = &mut *self.shared.state.lock();
        let Some(answered) = state.queue.ask(self.task, parts, &mut state.outbox) else {
            return Some(HandBack::Unanswered);
        };
        question.answered = answered;
        None
    }

    async fn serve(&mut self, lease: &mut Lease, request: Request) -> Option<HandBack> {
        let Request { by, wish, seen, reply } = request;
        *self.mover.lock() = by;
        let mut caption = Caption::default();
        let mut to_console = None;
        match reply {
            Reply::InChat { note } => caption.advice.extend(note),
            Reply::ToConsole(sender) => to_console = Some(sender),
        }
        let is_in_chat = to_console.is_none();
        match wish {
            Wish::End(ending) => return Some(ending),
            Wish::Move(wanted) => {
                let outcome = self.make_move(lease, &wanted, seen, &mut to_console).await;
                if let Some(console) = to_console {
                    console.send(outcome.clone()).ok();
                }
                self.pictures.button_page = 0;
                caption.is_refusal = outcome.is_err();
                caption.news = Some(outcome.map_or_else(|why| why, |did| words!("✓ {did}", "✓ {did}"; did)));
            }
            Wish::SendSecret => caption.advice.push(
                words!(
                    "Send the secret as your next message, or “cancel”.",
                    "请在下一条消息中发送密码，或回复“取消”。"
                )
                .then(&panel::vendor_sees()),
            ),
            Wish::Help if self.pictures.has_shown => caption.advice.push(panel::full_help()),
            Wish::Help => caption.advice.push(panel::first_help(self.is_hand_over())),
            Wish::Grid => self.pictures.wants_grid = !self.pictures.wants_grid,
            Wish::MoreButtons => self.pictures.button_page += 1,
        }
        if is_in_chat {
            self.show(lease, caption).await;
        }
        None
    }

    async fn make_move(
        &mut self,
        lease: &mut Lease,
        wanted: &Move,
        seen: Option<Arc<Sight>>,
        to_console: &mut Option<oneshot::Sender<Result<Words, Words>>>,
    ) -> Result<Words, Words> {
        self.has_moved = true;
        let end = if to_console.is_some() { MoveEnd::Sent } else { MoveEnd::Settled };
        // No move that needs a picture passes on a blank one.
        let seen = seen.unwrap_or_else(|| Arc::new(Sight::blank()));
        let is_pin = seen.is_locked && matches!(wanted, Move::Secret(_));
        if is_pin {
            // A redelivery after a crash must not try a wrong PIN again.
            self.shared.flush().await?;
        } else if lease.is_locked_out().await {
            return Err(PhoneError::Locked.words());
        }
        let mut outcome = lease.make_move(wanted, &seen, end).await;
        if let Err(StepError::NeedsApproval(approval)) = outcome {
            let asked = words!("This app is private. Answer in the chat.", "这是私密应用，请在聊天中回答。");
            if let Some(console) = to_console.take() {
                console.send(Err(asked)).ok();
            }
            self.ask(&approval).await?;
            outcome = lease.make_approved_move(wanted, &seen, end, &approval).await;
        }
        // A locked phone may have refused to show the visit.
        if let Some(visit) = self.visit.clone().filter(|_| is_pin && outcome.is_ok()) {
            lease.set_visit(visit);
        }
        self.visit.take_if(|_| lease.has_read_screen());
        outcome.map(|output| output.doing).map_err(|error| error.words().clone())
    }

    async fn ask(&self, approval: &Approval) -> Result<(), Words> {
        if self.shared.state.lock().approvals.question().is_some() {
            return Err(words!(
                "This app is private. Answer the open question first.",
                "这是私密应用。请先回答当前的问题。"
            ));
        }
        let consent = approval::ask(self.shared, approval, self.task, &self.mover(), self.lang).await;
        if let Some(session) = self.shared.state.lock().hands.session() {
            session.send_picture_anew();
        }
        let refused = || words!("Not allowed, so nothing was done.", "未获允许，因此没有执行。");
        (consent == Consent::Given).then_some(()).ok_or_else(refused)
    }

    fn is_hand_over(&self) -> bool {
        self.shared.state.lock().hands.session_until_closed().is_some_and(|session| session.is_hand_over())
    }

    async fn show(&mut self, lease: &mut Lease, caption: Caption) {
        if self.pictures.show(lease, caption).await {
            self.visit = None;
        }
    }
}

/// Past `open_for`, a phone that the lease has unlocked is locked. The next move unlocks it again.
async fn locked_after<T>(lease: &mut Lease, open_for: Duration, wait: impl Future<Output = T>) -> T {
    let mut wait = std::pin::pin!(wait);
    match lease.clock().clone().timeout(open_for, &mut wait).await {
        Ok(result) => result,
        Err(_) => lease.wait_for_person(wait).await,
    }
}
