use std::time::Duration;

/// A way in which real phones misbehave. Each lasts until [`behave`](super::SimPhone::behave),
/// unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Every change of screen takes this long.
    SlowAnimations(Duration),
    /// The front window never stops moving.
    EndlessAnimation,
    /// Events never stop though the tree holds still, as over a video.
    EndlessEvents,
    /// The front page shows a spinner for this long from now.
    Spinner(Duration),
    /// This many taps or clicks report success and do nothing.
    DeadTaps(u32),
    /// The front window has no tree for this long from now.
    MissingTree(Duration),
    /// Reading the tree fails for this long from now.
    FailingReads(Duration),
    /// A dialog whose tree Android hides comes up. It stays until it is answered.
    ProtectedDialog,
    /// The screen locks, and waking clears it.
    SwipeLock,
    /// The screen locks, and only its PIN or [`unlock`](super::SimPhone::unlock) clears it.
    PinLock,
    /// A screenshot within this time of the last one fails, where it would otherwise wait its turn.
    ScreenshotInterval(Duration),
    /// Screenshots time out while the tree is fine.
    NoScreenshots,
    /// Changes are not reported, as over adb.
    NoEvents,
    /// The return to Home before a task leaves apps where they were, not on their first page.
    AppsStayOpen,
    /// Nothing works, as when the accessibility service is off.
    Unreachable,
}

#[derive(Default)]
pub struct Faults {
    /// Each with the uptime at which it began.
    active: Vec<(Fault, Duration)>,
}

impl Faults {
    pub fn add(&mut self, fault: Fault, now: Duration) {
        self.active.retain(|(other, _)| std::mem::discriminant(other) != std::mem::discriminant(&fault));
        self.active.push((fault, now));
    }

    pub fn at(&self, now: Duration) -> impl Iterator<Item = Fault> {
        let lasts = move |(fault, began): &&(Fault, Duration)| {
            fault.length().is_none_or(|length| now.saturating_sub(*began) < length)
        };
        self.active.iter().filter(lasts).map(|(fault, _)| *fault)
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.active.iter().any(|(other, _)| *other == fault)
    }

    pub fn swallow_tap(&mut self) -> bool {
        self.active.iter_mut().any(|(fault, _)| match fault {
            Fault::DeadTaps(left @ 1..) => {
                *left -= 1;
                true
            }
            _ => false,
        })
    }
}

impl Fault {
    /// For one that ends by itself.
    pub(super) fn length(self) -> Option<Duration> {
        match self {
            Self::Spinner(length) | Self::MissingTree(length) | Self::FailingReads(length) => Some(length),
            _ => None,
        }
    }
}
