//! Makes the owner's moves one by one, and answers each with the next picture.

use crate::{
    hands::{
        Reply, Request, Wish,
        panel::{self, Panel},
    },
    origin::Origin,
    outbox::PanelMark,
    state::Shared,
    task::TaskId,
    text::plain,
    workers::approval,
};
use futures_util::future::OptionFuture;
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use tapline_agent::HandBack;
use tapline_base::{Image, Lang, Part, Words, words};
use tapline_phone::PhoneError;
use tapline_steps::{Approval, Consent, Event, Lease, Move, MoveEnd, Sight, Sink, StepError, Visit};
use tokio::sync::{mpsc, oneshot};

/// With more messages below it, a picture is off a small screen, and is sent anew.
const MOST_BELOW: usize = 3;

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
    /// Until the phone has been reached.
    visit: Option<Visit>,
    has_moved: bool,
    has_shown: bool,
    wants_grid: bool,
    button_page: usize,
}

/// What goes with a picture.
#[derive(Default)]
struct Caption {
    news: Option<Words>,
    advice: Vec<Words>,
    is_refusal: bool,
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
            has_shown: false,
            wants_grid: false,
            button_page: 0,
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
        let has_chat = self.chat().is_some();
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
        self.until_handed_back(lease, Some((answered, question))).await
    }

    /// `question` is the task's, which a program or the console may answer.
    pub async fn until_handed_back(
        &mut self,
        lease: &mut Lease,
        mut question: Option<(oneshot::Receiver<String>, Vec<Part>)>,
    ) -> HandBack {
        loop {
            // Until the owner is there, a phone that a task has unlocked is locked again.
            let is_awaited = question.is_some() && !self.has_moved;
            let answered = OptionFuture::from(question.as_mut().map(|(answered, _)| answered));
            let next = self.shared.services.clock.timeout(self.patience, async {
                tokio::select! {
                    Some(request) = self.requests.recv() => Ok(request),
                    Some(answer) = answered => Err(answer.ok()),
                    else => Err(None),
                }
            });
            let open_for = if is_awaited { Duration::ZERO } else { OPEN_WHILE_IDLE };
            let next = locked_after(lease, open_for, next).await;
            let ending = match (next, &mut question) {
                (Ok(Ok(request)), _) => self.serve(lease, request).await,
                (Ok(Err(Some(said))), Some((answered, parts))) => {
                    HandBack::read(&said).or_else(|| self.ask_again(answered, parts))
                }
                _ => Some(HandBack::Unanswered),
            };
            if let Some(ending) = ending {
                lease.settle_last_move().await;
                return ending;
            }
        }
    }

    fn ask_again(&self, answered: &mut oneshot::Receiver<String>, question: &[Part]) -> Option<HandBack> {
        let mut parts = vec![plain(&HandBack::reminder(), self.lang)];
        parts.extend(question.iter().filter(|part| !part.is_media()).cloned());
        let state = &mut *self.shared.state.lock();
        let Some(next) = state.queue.ask(self.task, parts, &mut state.outbox) else {
            return Some(HandBack::Unanswered);
        };
        *answered = next;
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
                to_console.map(|sender| sender.send(outcome.clone()));
                self.button_page = 0;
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
            Wish::Help if self.has_shown => caption.advice.push(panel::full_help()),
            Wish::Help => caption.advice.push(panel::first_help(self.is_hand_over())),
            Wish::Grid => self.wants_grid = !self.wants_grid,
            Wish::MoreButtons => self.button_page += 1,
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
            to_console.take().map(|sender| sender.send(Err(asked)));
            self.ask(&approval).await?;
            outcome = lease.make_approved_move(wanted, &seen, end, &approval).await;
        }
        // The lock may have turned the first one away.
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
            session.messages_below = usize::MAX;
        }
        let refused = || words!("Not allowed, so nothing was done.", "未获允许，因此没有执行。");
        (consent == Consent::Given).then_some(()).ok_or_else(refused)
    }

    fn chat(&self) -> Option<(Origin, Lang)> {
        self.shared.state.lock().hands.session_until_closed()?.chat.clone()
    }

    fn is_hand_over(&self) -> bool {
        self.shared.state.lock().hands.session_until_closed().is_some_and(|session| session.is_hand_over())
    }

    async fn look(&mut self, lease: &mut Lease) -> (Sight, Result<Image, Words>) {
        let looked = match lease.is_locked_out().await {
            true => Err(PhoneError::Locked.into()),
            false => lease.marked_sight(self.wants_grid).await,
        };
        self.visit.take_if(|_| looked.is_ok());
        match looked {
            Ok(looked) => looked,
            Err(error) if lease.is_locked().await => (Sight::locked(), Err(error.words().clone())),
            Err(error) => (Sight::blank(), Err(error.words().clone())),
        }
    }

    /// Does nothing if no chat is driving.
    async fn show(&mut self, lease: &mut Lease, caption: Caption) {
        let Some((chat, lang)) = self.chat() else { return };
        let (sight, image) = self.look(lease).await;
        let sight = Arc::new(sight);
        let channel = self.shared.channels.get(&chat.address.channel);
        let has_buttons = channel.is_some_and(|channel| channel.abilities(&chat.address.chat).buttons);
        let state = &mut *self.shared.state.lock();
        let Some(session) = state.hands.session_until_closed() else { return };
        let is_first = !std::mem::replace(&mut self.has_shown, true);
        let mark = PanelMark {
            picture: session.add_picture(sight.clone()),
            in_place: !is_first && session.messages_below <= MOST_BELOW,
            may_be_skipped: !caption.is_refusal && caption.advice.is_empty(),
        };
        if !mark.in_place {
            session.messages_below = 0;
        }
        let panel = Panel {
            has_grid: image.is_ok() && (self.wants_grid || sight.needs_grid()),
            takes_pin: self.shared.executor.takes_sent_pins(),
            sight: &sight,
            image,
            picture: mark.picture,
            news: caption.news,
            advice: caption.advice,
            is_hand_over: session.is_hand_over(),
            keypad: has_buttons.then_some(self.button_page),
            lang,
        };
        state.outbox.post_panel(&chat, panel.parts(), mark, !is_first);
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
