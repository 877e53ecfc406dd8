//! Waiting for the screen, not the clock. Android has no event that says "done", so a screen
//! counts as settled once its events have paused and two reads agree.

use crate::{Action, Key, Phone, PhoneError};
use std::time::Duration;
use tapline_base::Clock;
use tapline_screen::Tree;
use tokio::sync::watch;

/// Views send at most one event per 100 ms, so a shorter silence would prove nothing.
const PAUSE: Duration = Duration::from_millis(110);
/// A video never stops sending events. Its screen is read this often, and has settled when the
/// tree has not changed for [`STILL_DESPITE_EVENTS`].
const READ_DESPITE_EVENTS: Duration = Duration::from_millis(400);
const STILL_DESPITE_EVENTS: Duration = Duration::from_millis(800);
/// How long an app has to show any effect before an action counts as having had none.
const REACTION: Duration = Duration::from_millis(650);
const CAP: Duration = Duration::from_secs(3);
/// A cold start takes longer than any transition.
const LAUNCH_CAP: Duration = Duration::from_secs(5);

/// A look with no action before it. A readable, quiet screen is returned without any wait.
pub async fn settled(phone: &dyn Phone, clock: &Clock) -> Result<Tree, PhoneError> {
    let mut events = Events::from_now(phone, clock);
    match phone.tree().await {
        Ok(tree) if !phone.animates() || (is_ready(&tree) && !events.came()) => Ok(tree),
        Ok(_) | Err(PhoneError::Failed(_)) => settle(phone, events, Expected::ANYTHING).await,
        Err(error) => Err(error),
    }
}

/// Acts, and returns the screen that this leads to. `before` is the screen that was acted on.
pub async fn act_and_settle(
    phone: &dyn Phone,
    clock: &Clock,
    action: &Action,
    before: &Tree,
) -> Result<Tree, PhoneError> {
    let events = Events::from_now(phone, clock);
    phone.act(action).await?;
    settle(phone, events, Expected::of(action, before)).await
}

/// As [`act_and_settle`], for the return to Home before a task.
pub async fn home_and_settle(phone: &dyn Phone, clock: &Clock, before: &Tree) -> Result<Tree, PhoneError> {
    let events = Events::from_now(phone, clock);
    phone.start_from_home().await?;
    settle(phone, events, Expected::of(&Action::Key(Key::Home), before)).await
}

/// At the cap, whatever the last read gave is the answer.
async fn settle(
    phone: &dyn Phone,
    mut events: Events<'_>,
    expected: Expected<'_>,
) -> Result<Tree, PhoneError> {
    if !phone.animates() {
        return phone.tree().await;
    }
    let clock = events.clock;
    let began = clock.uptime();
    let deadline = began + expected.cap();
    let mut shown: Option<(u64, Duration)> = None;
    let mut read_began = began;
    loop {
        events.pause_after(read_began, deadline.min(read_began + READ_DESPITE_EVENTS)).await;
        read_began = clock.uptime();
        let read = phone.tree().await;
        events.came();
        match read {
            Ok(tree) => {
                let print = tree.fingerprint();
                let still_since = shown.filter(|(last, _)| *last == print).map(|(_, since)| since);
                let holds_still = still_since.is_some_and(|since| {
                    clock.since(events.last) >= 2 * PAUSE || clock.since(since) >= STILL_DESPITE_EVENTS
                });
                if (holds_still && expected.is_met(&tree, read_began - began)) || clock.uptime() >= deadline {
                    return Ok(tree);
                }
                shown = Some((print, still_since.unwrap_or(read_began)));
            }
            Err(PhoneError::Failed(_)) if clock.uptime() < deadline => shown = None,
            Err(error) => return Err(error),
        }
    }
}

fn is_ready(tree: &Tree) -> bool {
    tree.foreground().is_none_or(|window| window.root.is_some()) && !tree.is_blank() && !tree.shows_spinner()
}

/// What an action should lead to, so that the screen from before it is not taken for its result.
struct Expected<'a> {
    effect: Effect<'a>,
    /// The fingerprint of the screen that was acted on.
    from: Option<u64>,
}

enum Effect<'a> {
    Anything,
    /// A screen that may be empty, since the display is off.
    Darkness,
    Change,
    App(&'a str),
    /// Whichever app takes an address.
    Handler,
}

impl<'a> Expected<'a> {
    const ANYTHING: Self = Self { effect: Effect::Anything, from: None };

    fn of(action: &'a Action, before: &Tree) -> Self {
        let effect = match action {
            Action::Launch { package } => Effect::App(package),
            Action::OpenUrl { .. } => Effect::Handler,
            Action::Key(Key::Lock | Key::Power) => Effect::Darkness,
            Action::Key(Key::Home) if before.is_home() => Effect::Anything,
            Action::Select { .. } | Action::Copy(_) | Action::Key(Key::VolumeUp | Key::VolumeDown) => {
                Effect::Anything
            }
            _ => Effect::Change,
        };
        Self { effect, from: Some(before.fingerprint()) }
    }

    fn cap(&self) -> Duration {
        if matches!(self.effect, Effect::App(_) | Effect::Handler) { LAUNCH_CAP } else { CAP }
    }

    fn is_met(&self, tree: &Tree, waited: Duration) -> bool {
        let changed = Some(tree.fingerprint()) != self.from;
        // A window that was blank before the action too, such as a game's, is not about to fill.
        let stays_blank = tree.is_blank() && !changed;
        match self.effect {
            Effect::Darkness => true,
            _ if !is_ready(tree) && !stays_blank => false,
            Effect::Anything => true,
            Effect::Handler => changed || waited >= CAP,
            // An app may open on another's window, such as a request for a permission.
            Effect::App(package) if tree.windows.iter().all(|window| window.package != package) => {
                changed && waited >= CAP
            }
            Effect::Change | Effect::App(_) => changed || waited >= REACTION,
        }
    }
}

/// When the phone last reported a change. Without events, that is never after the start.
struct Events<'a> {
    clock: &'a Clock,
    changes: Option<watch::Receiver<()>>,
    last: Duration,
}

impl<'a> Events<'a> {
    fn from_now(phone: &dyn Phone, clock: &'a Clock) -> Self {
        let mut changes = phone.changes();
        changes.iter_mut().for_each(watch::Receiver::mark_unchanged);
        Self { clock, changes, last: clock.uptime() }
    }

    /// Whether any came since this was last asked.
    fn came(&mut self) -> bool {
        let came = self.changes.as_mut().is_some_and(|changes| changes.borrow_and_update().has_changed());
        if came {
            self.last = self.clock.uptime();
        }
        came
    }

    /// Waits for a silence that begins no earlier than `start`, but not beyond `limit`.
    async fn pause_after(&mut self, start: Duration, limit: Duration) {
        loop {
            let silence = self.clock.sleep_until(limit.min(self.last.max(start) + PAUSE));
            let Some(changes) = &mut self.changes else { return silence.await };
            tokio::select! {
                biased;
                changed = changes.changed(), if self.clock.uptime() < limit => match changed {
                    Ok(()) => self.last = self.clock.uptime(),
                    Err(_) => self.changes = None,
                },
                () = silence => return,
            }
        }
    }
}
