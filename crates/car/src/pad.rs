//! Two sticks and a stop button. While a pad exists the link is checked, and dropping it stops the car.

use crate::{Car, Direction, Status};
use std::time::Duration;

const FULL: f32 = 0.95;
const CENTRE: f32 = 0.05;
/// A page repeats a held stick several times within this, so silence means that it is gone.
const HOLD: Duration = Duration::from_millis(1500);
/// Each stick's directions: below zero, and above.
const ENDS: [[Direction; 2]; 2] =
    [[Direction::Back, Direction::Forward], [Direction::Left, Direction::Right]];

pub struct Pad {
    car: Car,
    ticket: u64,
    /// What each stick has sent since it was last in the centre.
    sent: [Option<Direction>; 2],
    /// A stick that was held through a stop does nothing until it has been let go.
    spent: [bool; 2],
    at: [f32; 2],
    shown: Option<Status>,
}

impl Pad {
    pub(crate) fn new(car: Car) -> Self {
        car.state.send_modify(|state| state.pads += 1);
        Self { ticket: car.new_ticket(), car, sent: [None; 2], spent: [false; 2], at: [0.0; 2], shown: None }
    }

    /// Both from -1 to 1; forward and right are positive.
    pub fn sticks(&mut self, drive: f32, turn: f32) {
        let mut in_force = false;
        self.car.state.send_modify(|state| {
            in_force = state.runs_for(self.ticket);
            if in_force {
                state.run = Some((self.ticket, self.car.clock.uptime() + HOLD));
            }
        });
        let held = self.sent != [None; 2];
        if held && !in_force {
            self.spend();
        }
        self.at = [drive, turn];
        let pointing = |stick: usize| {
            (self.at[stick].abs() > CENTRE).then(|| ENDS[stick][usize::from(self.at[stick] > 0.0)])
        };
        let pointing = [pointing(0), pointing(1)];
        // The car knows only one stop, so a stick that is still at its end is sent again after it.
        if self.sent.iter().zip(pointing).any(|(sent, now)| sent.is_some() && *sent != now) {
            self.car.stop();
            self.sent = [None; 2];
        }
        for (stick, pointing) in pointing.into_iter().enumerate() {
            self.spent[stick] &= pointing.is_some();
            let due = self.at[stick].abs() >= FULL && self.sent[stick].is_none() && !self.spent[stick];
            if let Some(direction) = pointing.filter(|_| due) {
                self.sent[stick] = pointing;
                self.car.push(direction, self.ticket, HOLD);
            }
        }
    }

    pub fn stop(&mut self) {
        self.spend();
        self.car.stop();
    }

    /// The status, once it differs from the last one returned. `None` once the car is closed.
    pub async fn next_status(&mut self) -> Option<Status> {
        self.car.wait_until(|state| state.closed || Some(&state.status) != self.shown.as_ref()).await;
        let state = self.car.state.borrow();
        self.shown = (!state.closed).then(|| state.status.clone());
        self.shown.clone()
    }

    fn spend(&mut self) {
        (self.sent, self.spent) = ([None; 2], self.at.map(|at| at.abs() > CENTRE));
    }
}

impl Drop for Pad {
    fn drop(&mut self) {
        self.car.state.send_modify(|state| state.pads -= 1);
        self.car.stop();
    }
}
