//! Waiting for the screen, not the clock. Android has no event that says "done", so a screen
//! counts as settled once its events have paused and two reads agree: in their trees, and
//! where those say too little, in their pixels.

use crate::{Action, Key, Phone, PhoneError, PixelWatch};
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
pub const REACTION: Duration = Duration::from_millis(650);
const CAP: Duration = Duration::from_secs(3);
/// A cold start takes longer than any transition.
const LAUNCH_CAP: Duration = Duration::from_secs(5);

/// Waits for the screens of one phone.
pub struct Settler<'a> {
    pub phone: &'a dyn Phone,
    pub clock: &'a Clock,
    pub pixels: &'a PixelWatch,
}

impl Settler<'_> {
    /// A look with no action before it. A readable, quiet screen is returned without any wait.
    pub async fn look(&self) -> Result<Tree, PhoneError> {
        let mut events = Events::from_now(self.phone, self.clock);
        match self.glance().await {
            Ok(tree) if !self.phone.animates() => Ok(tree),
            Ok(tree) if is_ready(&tree) && (tree.pixels.is_some() || !events.came()) => Ok(tree),
            Ok(_) | Err(PhoneError::Failed(_)) => self.settle(events, Expected::ANYTHING).await,
            Err(error) => Err(error),
        }
    }

    /// One read, however the screen is.
    pub async fn glance(&self) -> Result<Tree, PhoneError> {
        self.add_picture(self.phone.tree().await?).await
    }

    async fn add_picture(&self, tree: Tree) -> Result<Tree, PhoneError> {
        let known = self.pixels.version();
        let tree = self.pixels.add_picture(self.phone, tree).await;
        let Some(pixels) = tree.pixels.as_ref().filter(|pixels| pixels.version != known) else {
            return Ok(tree);
        };
        // A new picture may be another app's, which came to the front after the tree was read.
        let after = self.phone.tree().await?;
        let pixels = tree.pixels.clone().filter(|_| after.fingerprint() == pixels.source);
        Ok(Tree { pixels, ..after })
    }

    /// Acts, and returns the screen that this leads to. `before` is the screen that was acted on.
    pub async fn act(&self, action: &Action, before: &Tree) -> Result<Tree, PhoneError> {
        self.act_holding(action, before, ()).await
    }

    /// The same, and drops `guard` as soon as the phone has the action.
    pub async fn act_holding(
        &self,
        action: &Action,
        before: &Tree,
        guard: impl Send,
    ) -> Result<Tree, PhoneError> {
        let events = Events::from_now(self.phone, self.clock);
        self.phone.act(action).await?;
        drop(guard);
        self.settle(events, Expected::of(action, before)).await
    }

    /// The screen that an action leads to, which the phone has just been given.
    pub async fn wait_after(&self, action: &Action, before: &Tree) -> Result<Tree, PhoneError> {
        self.settle(Events::from_now(self.phone, self.clock), Expected::of(action, before)).await
    }

    /// As [`act`](Self::act), for the return to Home before a task.
    pub async fn go_home(&self, before: &Tree) -> Result<Tree, PhoneError> {
        let events = Events::from_now(self.phone, self.clock);
        self.phone.start_from_home().await?;
        self.settle(events, Expected::of(&Action::Key(Key::Home), before)).await
    }

    /// Screenshots are slow, and every app's window is empty for a moment as it opens. So only a
    /// tree that is one of those `seen` gets a picture.
    async fn read(&self, events: &mut Events<'_>, seen: [Option<Look>; 2]) -> Result<Tree, PhoneError> {
        let read = self.phone.tree().await;
        events.came();
        let tree = read?;
        let nodes = tree.fingerprint();
        if seen.iter().flatten().any(|look| look.nodes == nodes) {
            self.add_picture(tree).await
        } else {
            Ok(tree)
        }
    }

    /// At the cap, whatever the last read gave is the answer.
    async fn settle(&self, mut events: Events<'_>, expected: Expected<'_>) -> Result<Tree, PhoneError> {
        if !self.phone.animates() {
            return self.glance().await;
        }
        let clock = self.clock;
        let began = clock.uptime();
        let deadline = began + expected.cap();
        let mut shown: Option<(Look, Duration)> = None;
        let mut read_began = began;
        loop {
            events.pause_after(read_began, deadline.min(read_began + READ_DESPITE_EVENTS)).await;
            read_began = clock.uptime();
            let earlier = shown.map(|(look, _)| look);
            let read = self.read(&mut events, [earlier, expected.from]).await;
            let tree = match read {
                Ok(tree) => tree,
                Err(PhoneError::Failed(_)) if clock.uptime() < deadline => {
                    shown = None;
                    continue;
                }
                Err(error) => return Err(error),
            };
            let look = Look::of(&tree);
            let still_since = shown.filter(|(last, _)| *last == look).map(|(_, since)| since);
            let holds_still = still_since.is_some_and(|since| {
                clock.since(events.last) >= 2 * PAUSE || clock.since(since) >= STILL_DESPITE_EVENTS
            });
            // A game or a shop's banner never holds still.
            let nodes_hold_still = earlier.is_some_and(|earlier| earlier.nodes == look.nodes);
            let is_late = clock.since(began) >= expected.cap() / 2;
            let only_pixels_move = nodes_hold_still && look.pixels.is_some() && is_late;
            if (holds_still || only_pixels_move) && expected.is_met(&tree, read_began - began) {
                return Ok(tree);
            }
            if clock.uptime() >= deadline {
                return Ok(tree);
            }
            shown = Some((look, still_since.unwrap_or(read_began)));
        }
    }
}

fn is_ready(tree: &Tree) -> bool {
    let shows_something = !tree.is_blank() || tree.pixels.as_ref().is_some_and(|pixels| pixels.shows_a_page);
    tree.foreground().is_none_or(|window| window.root.is_some()) && shows_something && !tree.shows_spinner()
}

/// Equal for two reads of a screen that did not change, whatever has been added to the tree since.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Look {
    nodes: u64,
    pixels: Option<u64>,
}

impl Look {
    fn of(tree: &Tree) -> Self {
        Self {
            nodes: tree.fingerprint_of_source(),
            pixels: tree.pixels.as_ref().map(|pixels| pixels.version),
        }
    }
}

/// What an action should lead to, so that the screen from before it is not taken for its result.
struct Expected<'a> {
    effect: Effect<'a>,
    /// The screen that was acted on.
    from: Option<Look>,
}

enum Effect<'a> {
    Anything,
    /// A screen that may be empty, since the display is off.
    Darkness,
    Change,
    App(&'a str),
    /// Whichever app takes an address or an intent.
    Handler,
}

impl<'a> Expected<'a> {
    const ANYTHING: Self = Self { effect: Effect::Anything, from: None };

    fn of(action: &'a Action, before: &Tree) -> Self {
        let effect = match action {
            _ if action.opens_app() => action.package().map_or(Effect::Handler, Effect::App),
            Action::Key(Key::Lock | Key::Power) => Effect::Darkness,
            Action::Key(Key::Home) if before.is_home() => Effect::Anything,
            Action::Select { .. } | Action::Copy(_) | Action::Key(Key::VolumeUp | Key::VolumeDown) => {
                Effect::Anything
            }
            _ => Effect::Change,
        };
        Self { effect, from: Some(Look::of(before)) }
    }

    fn cap(&self) -> Duration {
        if matches!(self.effect, Effect::App(_) | Effect::Handler) { LAUNCH_CAP } else { CAP }
    }

    fn is_met(&self, tree: &Tree, waited: Duration) -> bool {
        let look = Look::of(tree);
        let changed = Some(look) != self.from;
        // A window that was blank before the action too, such as a game's, is not about to fill.
        let stays_blank = tree.is_blank() && self.from.is_some_and(|from| from.nodes == look.nodes);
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
