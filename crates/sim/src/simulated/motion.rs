//! The time between an action and its screen. It is worked out from the clock when the screen
//! is read, so nothing runs while the phone is idle.

use super::{frame::Frame, layout::Stage, world::World};
use std::time::Duration;
use tapline_screen::Node;

/// How often Android's views report a change.
pub const TICK: Duration = Duration::from_millis(100);
pub const AFTER_TYPING: Duration = TICK;
pub const AFTER_TAP: Duration = Duration::from_millis(400);
pub const AFTER_LAUNCH: Duration = Duration::from_millis(1200);

pub struct Motion {
    pub began: Duration,
    pub length: Duration,
    /// A spinner shows for this long after the rest.
    pub loading: Duration,
    pub transition: Transition,
    pub before: Frame,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transition {
    /// The old screen stays, without an event, until the new one replaces it.
    Redraw,
    /// The new screen slides in.
    Slide,
    /// A window with no tree, an empty one, a spinner, and at last the page.
    Launch,
}

impl Motion {
    /// When the phone reports changes, counted from the beginning.
    pub fn events(&self) -> Vec<Duration> {
        let mut events = match self.transition {
            Transition::Redraw => Vec::new(),
            Transition::Slide => (0..).map(|n| TICK * n).take_while(|at| *at < self.length).collect(),
            Transition::Launch => (0..4).map(|quarter| self.length * quarter / 4).collect(),
        };
        events.extend([self.length, self.length + self.loading]);
        events
    }

    /// `None` once it is over.
    pub fn frame(&self, world: &World, now: Duration) -> Option<Frame> {
        let elapsed = now.saturating_sub(self.began);
        if elapsed >= self.length {
            return (elapsed < self.length + self.loading).then(|| world.frame(Stage::Loading));
        }
        Some(match (self.transition, (elapsed * 4).as_millis() / self.length.as_millis().max(1)) {
            (Transition::Slide, _) if elapsed >= TICK => {
                let mut frame =
                    world.frame(if self.loading.is_zero() { Stage::Drawn } else { Stage::Loading });
                let ticks_left = (self.length - elapsed).as_millis().div_ceil(TICK.as_millis());
                frame.app_root().into_iter().flatten().for_each(|root| shift(root, 8 * ticks_left as i32));
                frame
            }
            (Transition::Launch, 1) => {
                let mut frame = world.frame(Stage::Empty);
                frame.app_root().map(Option::take);
                frame
            }
            (Transition::Launch, 2) => world.frame(Stage::Empty),
            (Transition::Launch, 3) => world.frame(Stage::Loading),
            _ => self.before.clone(),
        })
    }
}

pub fn shift(node: &mut Node, right: i32) {
    node.bounds.left += right;
    node.bounds.right += right;
    node.children.iter_mut().for_each(|child| shift(child, right));
}
