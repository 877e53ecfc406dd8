//! The two ways into driving by hand: a task hands the phone over, or an owner takes it.

mod driving;
mod pictures;
mod pin;

pub(crate) use pin::send_pin;

use crate::{
    hands::Opened,
    origin::Origin,
    queue::Job,
    state::{Shared, State},
    task::TaskId,
    text::plain,
};
use driving::Driving;
use std::{sync::Arc, time::Duration};
use tapline_agent::HandBack;
use tapline_base::{Lang, Words, words};
use tapline_steps::{Lease, Unlocking, Visit};

const IDLE_MINUTES: u64 = 5;
const IDLE: Duration = Duration::from_secs(60 * IDLE_MINUTES);
/// How often a hand-over looks whether a session that is just beginning or ending has gone.
const LOOK_AGAIN: Duration = Duration::from_millis(200);

/// Begins a session for an owner who asked for one. False if one is open already.
pub(crate) fn start(shared: &Arc<Shared>, state: &mut State, by: &Origin, lang: Lang) -> bool {
    let Some(opened) = state.hands.open(by, lang, false, IDLE) else { return false };
    let task = shared.services.next_id();
    shared.services.spawn_awake(take_over(shared.clone(), opened, task, by.clone(), lang));
    true
}

async fn take_over(shared: Arc<Shared>, opened: Opened, task: TaskId, by: Origin, lang: Lang) {
    let Opened { requests, stopped } = opened;
    let closing = CloseOnDrop { shared: &shared, hand_over: None };
    shared.audit.add_order(task, &by, "/hands");
    let mut driving = Driving::new(&shared, requests, task, &by, lang, IDLE);
    let drive = async {
        let mut lease = shared.executor.lease_for_hand(driving.sink()).await;
        lease.set_unlocking(Unlocking::WithStoredPin);
        // A task that has the phone has announced its own visit.
        if !lease.is_borrowed() {
            driving.announce(&mut lease, visit(&shared, &by, lang));
        }
        driving.show_first(&mut lease).await?;
        Ok(driving.until_handed_back(&mut lease, None).await)
    };
    let farewell = match stopped.run_until_cancelled(drive).await {
        None => return,
        Some(Err(why)) => why,
        Some(Ok(HandBack::Unanswered)) => words!(
            "Nothing came for {IDLE_MINUTES} minutes, so driving by hand has ended.",
            "{IDLE_MINUTES} 分钟没有操作，手动操作已结束。"
        ),
        Some(Ok(_)) => words!("Driving by hand has ended.", "手动操作已结束。"),
    };
    let chat = shared.state.lock().hands.chat();
    drop(closing);
    let (to, lang) = chat.unwrap_or((by, lang));
    shared.state.lock().outbox.post_silently(&to, vec![plain(&farewell, lang)]);
}

fn visit(shared: &Arc<Shared>, by: &Origin, lang: Lang) -> Visit {
    let who = shared.owners.remote_name(by);
    let (shared, to) = (shared.clone(), by.clone());
    let tell = move |why: &Words| shared.state.lock().outbox.post_silently(&to, vec![plain(why, lang)]);
    let order = words!("Driving by hand", "手动操作").get(lang).to_owned();
    Visit { remote: who.is_some(), who, order, tell: Arc::new(tell) }
}

/// Lets the owner drive with the task's own lease, until they give the phone back.
pub(super) async fn hand_over(shared: &Arc<Shared>, job: &Job, lease: &mut Lease, why: &Words) -> HandBack {
    let (origin, lang) = (&job.order.origin, job.order.lang);
    if job.is_quiet() {
        return HandBack::Unanswered;
    }
    let patience = shared.services.time_to_answer();
    let opened = loop {
        lease.wait_for_hand().await;
        if let Some(opened) = shared.state.lock().hands.open(origin, lang, true, patience) {
            break opened;
        }
        shared.services.clock.sleep(LOOK_AGAIN).await;
    };
    let _closing = CloseOnDrop { shared, hand_over: Some(job.id) };
    let mut driving = Driving::new(shared, opened.requests, job.id, origin, lang, patience);
    lease.begin_hand(driving.sink()).await;
    let ending = driving.hand_over(lease, why).await;
    lease.end_hand();
    let answer = match &ending {
        HandBack::Unanswered => return ending,
        HandBack::Continue => "continue",
        HandBack::Tell(words) => words,
        HandBack::GiveUp => "cancel",
    };
    shared.audit.add_answer(job.id, &driving.mover(), why.get(lang), answer);
    shared.state.lock().hands.note_ended();
    ending
}

/// Closes the session however it ends, a dropped task included.
struct CloseOnDrop<'a> {
    shared: &'a Shared,
    hand_over: Option<TaskId>,
}

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        let mut state = self.shared.state.lock();
        state.hands.close();
        if let Some(task) = self.hand_over {
            state.queue.close_question(task, None);
        }
    }
}
