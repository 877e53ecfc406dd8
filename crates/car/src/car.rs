//! The handle that pages, voices and tools hold. Every move has a deadline, so that a car whose
//! driver has gone stops by itself.

use crate::{CarSettings, Direction, Pad, Phrases, Transport, driver::Driver};
use serde::Serialize;
use std::{collections::VecDeque, path::PathBuf, sync::Arc, time::Duration};
use tapline_base::{Clock, Host, Words, words};
use tokio::sync::watch;

pub const SPOKEN_MOVE: Duration = Duration::from_secs(2);
pub const LONGEST_MOVE: Duration = Duration::from_secs(10);
/// How long a caller waits to hear that the car stands. The driver goes on trying after that.
const STOP_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Car {
    pub(crate) state: watch::Sender<State>,
    pub(crate) clock: Clock,
    phrases: Arc<Phrases>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Status {
    /// Whether the last request was answered; `None` before the first.
    pub reached: Option<bool>,
    /// How long that took.
    pub ms: u64,
    /// What the car has confirmed since its last stop.
    pub moving: Vec<Direction>,
    /// A stop has not been confirmed yet.
    pub stopping: bool,
    /// The car answered a stop with an error, and has confirmed none since.
    pub stop_refused: bool,
}

#[derive(Default)]
pub(crate) struct State {
    pub status: Status,
    /// Unsent moves with their tickets: at most one that turns and one that does not.
    pub queue: VecDeque<(Direction, u64)>,
    /// Whose moves are in force, and until when.
    pub run: Option<(u64, Duration)>,
    /// The last ticket whose move the car confirmed.
    pub obeyed: u64,
    /// A move may have reached the car since its last confirmed stop, or still may.
    pub may_move: bool,
    pub stop_confirmed: bool,
    pub pads: usize,
    pub closed: bool,
    pub last_ticket: u64,
    /// Stops that somebody asked for; a deadline's do not count.
    pub stops: u64,
    /// A file that exists while the car may be moving.
    pub marker: Option<PathBuf>,
}

impl State {
    pub fn halt(&mut self) {
        self.queue.clear();
        self.run = None;
        self.status.stopping = true;
    }

    pub fn runs_for(&self, ticket: u64) -> bool {
        self.run.is_some_and(|(holder, _)| holder == ticket)
    }

    pub fn is_at_rest(&self) -> bool {
        self.run.is_none() && !self.status.stopping && !self.may_move
    }

    pub fn is_finished(&self) -> bool {
        self.closed && self.is_at_rest()
    }
}

impl Car {
    /// Sends nothing until asked. It lives until [`close`](Car::close), and needs a tokio runtime.
    pub fn start(
        transport: impl Transport + 'static,
        settings: &CarSettings,
        clock: Clock,
        host: Arc<dyn Host>,
    ) -> Self {
        let car = Self { state: watch::Sender::default(), clock, phrases: Arc::new(Phrases::new(settings)) };
        tokio::spawn(Driver::new(car.clone(), Box::new(transport), settings.speed, host).run());
        car
    }

    /// Keeps that file for as long as the car may be moving, so that a crash leaves it behind.
    pub fn mark_moves_with(&self, file: PathBuf) {
        self.state.send_modify(|state| state.marker = Some(file));
    }

    /// Stops a car that an earlier process left in mid-move.
    pub fn stop_if_left_moving(&self) {
        self.state.send_modify(|state| {
            if state.marker.as_ref().is_some_and(|file| file.exists()) {
                state.may_move = true;
                state.halt();
            }
        });
    }

    pub fn phrases(&self) -> &Phrases {
        &self.phrases
    }

    pub fn pad(&self) -> Pad {
        Pad::new(self.clone())
    }

    /// Overtakes every move that has not reached the car.
    pub fn stop(&self) {
        self.state.send_modify(|state| {
            state.stops += 1;
            state.halt();
        });
    }

    /// If this has changed since a move was spoken, the stop is newer than the move.
    pub fn stops_so_far(&self) -> u64 {
        self.state.borrow().stops
    }

    /// Moves for `length`, or [`LONGEST_MOVE`], and returns once the car stands or somebody else has
    /// taken over. The order is given at the call, and dropping the future stops the car.
    pub fn drive(
        &self,
        direction: Direction,
        length: Duration,
    ) -> impl Future<Output = Result<(), Words>> + use<> {
        let guard = MoveGuard { car: self.clone(), ticket: self.new_ticket() };
        match direction {
            Direction::Stop => self.stop(),
            _ => self.push(direction, guard.ticket, length.min(LONGEST_MOVE)),
        }
        async move {
            let MoveGuard { car, ticket } = &guard;
            car.wait_until(|state| !state.runs_for(*ticket)).await;
            let stands = car.wait_until(|state| state.is_at_rest() || state.run.is_some());
            let in_time = car.clock.timeout(STOP_TIMEOUT, stands).await.is_ok();
            let state = car.state.borrow();
            let obeyed =
                if direction == Direction::Stop { state.stop_confirmed } else { state.obeyed >= *ticket };
            match (obeyed, in_time, state.status.reached) {
                (true, true, _) => Ok(()),
                (true, false, _) => Err(words!(
                    "The car has not confirmed the stop, and may still be moving. Catch it or switch it off.",
                    "小车没有确认停止，可能仍在行驶。请拦住它或关闭电源。"
                )),
                (false, _, Some(true)) => Err(words!(
                    "The car did not take the order: it was stopped first, or [car] url leads to something else.",
                    "小车没有执行指令：它已先被叫停，或者 [car] url 指向的不是小车。"
                )),
                (false, ..) => Err(words!(
                    "The car does not answer. Switch it on, join its Wi-Fi, and check [car] url.",
                    "小车没有响应。请打开小车电源，连接它的 Wi-Fi，并检查 [car] url。"
                )),
            }
        }
    }

    /// Takes no more moves, and stops the car unless it is known to stand. The future waits for that.
    pub fn close(&self) -> impl Future<Output = ()> + use<> {
        self.state.send_modify(|state| {
            state.closed = true;
            if !state.is_at_rest() {
                state.halt();
            }
        });
        let car = self.clone();
        async move {
            car.clock.timeout(STOP_TIMEOUT / 2, car.wait_until(State::is_at_rest)).await.unwrap_or_default()
        }
    }

    pub(crate) fn new_ticket(&self) -> u64 {
        let mut ticket = 0;
        self.state.send_modify(|state| {
            state.last_ticket += 1;
            ticket = state.last_ticket;
        });
        ticket
    }

    pub(crate) fn push(&self, direction: Direction, ticket: u64, length: Duration) {
        self.state.send_modify(|state| {
            if !state.closed {
                state.queue.retain(|(waiting, _)| waiting.turns() != direction.turns());
                state.queue.push_back((direction, ticket));
                state.run = Some((ticket, self.clock.uptime() + length));
            }
        });
    }

    pub(crate) async fn wait_until(&self, holds: impl FnMut(&State) -> bool) {
        self.state.subscribe().wait_for(holds).await.ok();
    }
}

struct MoveGuard {
    car: Car,
    ticket: u64,
}

impl Drop for MoveGuard {
    fn drop(&mut self) {
        self.car.state.send_modify(|state| {
            if state.runs_for(self.ticket) {
                state.halt();
            }
        });
    }
}
