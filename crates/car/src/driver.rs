//! The one task that talks to the car. Moves leave one at a time and in order. A stop cuts off the
//! move that is under way, and no later move leaves until the car has confirmed it.

use crate::{Car, Direction, Transport, car::State};
use futures_util::{StreamExt, stream::FuturesUnordered};
use std::{
    os::unix::fs::OpenOptionsExt,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};
use tapline_base::{Awake, Host};

const ANSWER_WITHIN: Duration = Duration::from_millis(2500);
const MOVE_TRIES: u32 = 3;
/// A stop does not wait for its last try to fail.
const STOP_AGAIN: Duration = Duration::from_millis(400);
/// A move that was never answered may still arrive for this long, so stops go on until then.
const STRAY_FOR: Duration = Duration::from_secs(4);
/// A car that drove out of range is stopped if it is back within this time.
const MOVING_STOP_LIMIT: Duration = Duration::from_secs(600);
/// For a car that we have not set moving.
const IDLE_STOP_LIMIT: Duration = Duration::from_secs(3);
const CHECK_EVERY: Duration = Duration::from_secs(3);

pub(crate) struct Driver {
    car: Car,
    transport: Box<dyn Transport>,
    speed: u8,
    host: Arc<dyn Host>,
    /// A sleeping phone would miss a deadline.
    awake: Option<Awake>,
    strays_until: Duration,
    next_check: Duration,
}

impl Driver {
    pub fn new(car: Car, transport: Box<dyn Transport>, speed: u8, host: Arc<dyn Host>) -> Self {
        Self {
            car,
            transport,
            speed,
            host,
            awake: None,
            strays_until: Duration::ZERO,
            next_check: Duration::ZERO,
        }
    }

    pub async fn run(mut self) {
        let car = self.car.clone();
        let work = async {
            while !car.state.borrow().is_finished() {
                self.next().await;
            }
        };
        tokio::select! {
            biased;
            () = keep_deadlines(&car) => {}
            () = work => {}
        }
    }

    async fn next(&mut self) {
        let mut changes = self.car.state.subscribe();
        let (stopping, has_queued, moves_unordered, has_pad) = {
            let state = changes.borrow();
            if state.is_at_rest() {
                self.awake = None;
            }
            (
                state.status.stopping,
                !state.queue.is_empty(),
                state.may_move && state.run.is_none(),
                state.pads > 0,
            )
        };
        let car = self.car.clone();
        let clock = self.car.clock.clone();
        let ordered = car.wait_until(|state| state.status.stopping || !state.queue.is_empty());
        if stopping {
            self.stop().await;
        } else if has_queued {
            self.send_move().await;
        } else if moves_unordered {
            if clock.timeout(STOP_AGAIN, ordered).await.is_err() {
                self.stop().await;
            }
        } else if has_pad && clock.uptime() >= self.next_check {
            self.next_check = clock.uptime() + CHECK_EVERY;
            tokio::select! {
                biased;
                () = ordered => {}
                _ = self.ask("/".into()) => {}
            }
        } else if has_pad {
            clock.timeout(self.next_check.saturating_sub(clock.uptime()), changes.changed()).await.ok();
        } else {
            changes.changed().await.ok();
        }
    }

    async fn send_move(&mut self) {
        let mut next = None;
        let mut was_moving = false;
        self.car.state.send_modify(|state| {
            next = state.queue.pop_front().filter(|_| !state.status.stopping);
            was_moving = state.may_move;
            state.may_move |= next.is_some();
        });
        let Some((direction, ticket)) = next else { return };
        self.awake.get_or_insert_with(|| self.host.stay_awake());
        if !was_moving {
            self.mark_moving(true);
        }
        let mut answer = None;
        let mut strayed = false;
        for _ in 0..MOVE_TRIES {
            let sent = AtomicBool::default();
            answer = tokio::select! {
                biased;
                () = self.car.wait_until(|state| state.status.stopping) => None,
                answer = self.get(direction.path(self.speed), &sent) => answer,
            };
            if answer.is_none() && sent.into_inner() {
                (self.strays_until, strayed) = (self.car.clock.uptime() + STRAY_FOR, true);
            }
            let state = self.car.state.borrow();
            if answer.is_some() || state.status.stopping || !state.queue.is_empty() {
                break;
            }
        }
        self.car.state.send_modify(|state| match answer {
            Some(200..400) => {
                state.obeyed = ticket;
                state.status.moving.retain(|other| other.turns() != direction.turns());
                state.status.moving.push(direction);
            }
            // It never left, or what got it is no car.
            None | Some(404) => state.may_move = was_moving || strayed,
            _ => {}
        });
    }

    async fn stop(&self) {
        let clock = &self.car.clock;
        let began = clock.uptime();
        let limit = if self.car.state.borrow().may_move { MOVING_STOP_LIMIT } else { IDLE_STOP_LIMIT };
        let mut tries = FuturesUnordered::new();
        let mut confirmed_one_sent_at = None;
        while confirmed_one_sent_at.is_none() && clock.since(began) < limit {
            let sent_at = clock.uptime();
            tries.push(async move { (sent_at, self.ask(Direction::Stop.path(self.speed)).await) });
            let confirmed = async {
                loop {
                    match tries.next().await {
                        Some((sent_at, Some(200..400))) => return sent_at,
                        Some((_, Some(_))) => {
                            self.car.state.send_modify(|state| state.status.stop_refused = true)
                        }
                        Some(_) => {}
                        None => std::future::pending().await,
                    }
                }
            };
            let pause = (clock.since(began) / 20).clamp(STOP_AGAIN, CHECK_EVERY);
            confirmed_one_sent_at = clock.timeout(pause, confirmed).await.ok();
        }
        if confirmed_one_sent_at.is_none() {
            tracing::debug!("the car confirmed no stop");
        }
        // No move has left meanwhile, so this also serves the stops that were asked for since.
        self.car.state.send_modify(|state| {
            state.stop_confirmed = confirmed_one_sent_at.is_some();
            state.may_move = confirmed_one_sent_at.is_some_and(|sent_at| sent_at < self.strays_until);
            state.status.stopping = false;
            state.status.stop_refused &= !state.stop_confirmed;
            state.status.moving.clear();
        });
        if !self.car.state.borrow().may_move {
            self.mark_moving(false);
        }
    }

    /// Not synced: the move must not wait for the disk, and the file need only outlive this process.
    fn mark_moving(&self, moving: bool) {
        let Some(file) = self.car.state.borrow().marker.clone() else { return };
        if !moving {
            std::fs::remove_file(file).ok();
        } else if let Err(error) = std::fs::File::options().create(true).append(true).mode(0o600).open(file) {
            tracing::warn!("a crash now would leave the car moving: {error}");
        }
    }

    async fn ask(&self, path: String) -> Option<u16> {
        self.get(path, &AtomicBool::default()).await
    }

    async fn get(&self, path: String, sent: &AtomicBool) -> Option<u16> {
        let clock = &self.car.clock;
        let began = clock.uptime();
        let answer = clock.timeout(ANSWER_WITHIN, self.transport.get(path, sent)).await.ok().flatten();
        self.car.state.send_modify(|state| {
            state.status.reached = Some(answer.is_some());
            state.status.ms = clock.since(began).as_millis() as u64;
        });
        answer
    }
}

async fn keep_deadlines(car: &Car) {
    let deadline = |state: &State| state.run.map(|(_, until)| until);
    loop {
        let until = deadline(&car.state.borrow());
        let moved = car.wait_until(|state| deadline(state) != until);
        let Some(until) = until else {
            moved.await;
            continue;
        };
        if car.clock.timeout(until.saturating_sub(car.clock.uptime()), moved).await.is_err() {
            car.state.send_modify(|state| {
                if deadline(state) == Some(until) {
                    state.halt();
                }
            });
        }
    }
}
