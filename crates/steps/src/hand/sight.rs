//! What the owner is shown to aim on: one picture for a chat, or a stream for the console.

use super::Move;
use crate::{Executor, Lease, StepError, policy::Hidden};
use parking_lot::Mutex;
use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};
use tapline_base::{Image, Words};
use tapline_phone::{PhoneError, PixelWatch};
use tapline_screen::{Element, Marks, Screen, Thumbnail, render_screenshot};
use tokio::sync::watch;

/// A move may be checked against a live picture of this age, if no event has come since.
const FRESH_FOR: Duration = Duration::from_secs(1);
/// Android itself allows three screenshots a second. This is for phones that set no limit.
const FRAME_PACE: Duration = Duration::from_millis(100);
/// For a screen whose changes no event reports.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// A screen as the owner saw it, against which their move is checked.
pub struct Sight {
    pub screen: Arc<Screen>,
    /// A secret that is sent for this sight is the phone's PIN.
    pub is_locked: bool,
    pub(super) thumbnail: Option<Thumbnail>,
    /// How many moves had been made by then.
    pub(super) moves: u64,
    /// The last of them was a tap.
    pub(super) follows_tap: bool,
}

impl Sight {
    pub fn locked() -> Self {
        Self { is_locked: true, ..Self::blank() }
    }

    pub fn blank() -> Self {
        Self {
            screen: Arc::new(Screen::blank()),
            is_locked: false,
            thumbnail: None,
            moves: 0,
            follows_tap: false,
        }
    }

    /// Whether the app in front is hidden until the owner allows it.
    pub fn is_private(&self) -> bool {
        self.screen.tree().front().and_then(Hidden::of_window) == Some(Hidden::Private)
    }

    /// Whether numbers are not enough to say where a finger should go.
    pub fn needs_grid(&self) -> bool {
        self.screen.lacks_readable_text() || self.screen.elements().iter().any(Element::is_slider)
    }
}

#[derive(Clone, Copy)]
enum Purpose {
    Live,
    Chat { wants_grid: bool },
}

/// The newest live picture.
#[derive(Default)]
pub(crate) struct LatestSight(Mutex<Option<Taken>>);

struct Taken {
    sight: Arc<Sight>,
    at: Duration,
    /// The phone's events since.
    changes: watch::Receiver<()>,
}

impl LatestSight {
    pub fn forget(&self) {
        self.0.lock().take();
    }

    fn if_fresh(&self, now: Duration) -> Option<Arc<Sight>> {
        let latest = self.0.lock();
        let Taken { sight, at, changes } = latest.as_ref()?;
        (now < *at + FRESH_FOR && changes.has_changed().is_ok_and(|changed| !changed)).then(|| sight.clone())
    }
}

impl Executor {
    pub(super) fn sight_of(&self, screen: Arc<Screen>) -> Sight {
        Sight {
            screen,
            is_locked: false,
            thumbnail: None,
            moves: self.step_lock.moves.load(Ordering::Relaxed),
            follows_tap: self.step_lock.has_tapped.load(Ordering::Relaxed),
        }
    }

    /// It waits for nothing, and leaves a task's count of pictures alone.
    async fn sight(&self, purpose: Purpose) -> Result<(Sight, Result<Image, Words>), PhoneError> {
        let before = self.filter_tree(self.phone.tree().await?).await?;
        let is_locked = self.phone.is_locked().await?;
        let picture = match purpose {
            Purpose::Live => self.phone.live_screenshot().await,
            Purpose::Chat { .. } => self.phone.screenshot().await,
        };
        let shot = match picture {
            Ok(picture) => self.find_black_areas(picture, &before, &PixelWatch::default()).await?,
            Err(error) => return Ok((Sight { is_locked, ..self.sight_of(before) }, Err(error.words()))),
        };
        // If the two differ, the picture may be of either. No move passes on what has gone.
        let held_still = before.tree().fingerprint_of_source() == shot.after.tree().fingerprint_of_source();
        let screen = if held_still { shot.after } else { before };
        let thumbnail = Thumbnail::new(&shot.picture, screen.tree());
        let sight = Sight { thumbnail, is_locked, ..self.sight_of(screen) };
        let marks = match purpose {
            Purpose::Live => Marks::None,
            Purpose::Chat { wants_grid } => Marks::ForOwner { grid: wants_grid || sight.needs_grid() },
        };
        let image = render_screenshot(&shot.picture, &sight.screen, marks, &shot.black);
        Ok((sight, image))
    }
}

impl Lease {
    /// The screen with its numbers, for a chat. Where Android gives no picture, the numbers and
    /// texts of the screen still work.
    pub async fn marked_sight(
        &mut self,
        wants_grid: bool,
    ) -> Result<(Sight, Result<Image, Words>), StepError> {
        self.screen().await?;
        let _undisturbed = self.executor.undisturbed();
        self.screens.latest = None;
        Ok(self.executor.sight(Purpose::Chat { wants_grid }).await?)
    }

    /// The screen to check a move against, read anew only if the live picture does not tell.
    pub(super) async fn sight_now(&mut self, seen: &Sight, wanted: &Move) -> Result<Arc<Sight>, StepError> {
        let latest = self.executor.latest_sight.if_fresh(self.clock().uptime());
        if let Some(latest) = latest.filter(|latest| self.has_read_screen() && !latest.is_locked) {
            return Ok(latest);
        }
        self.screens.latest = None;
        let screen = self.screen().await?;
        if wanted.aim().is_some_and(|aim| seen.needs_pixels(aim)) {
            return Ok(Arc::new(self.executor.sight(Purpose::Live).await?.0));
        }
        Ok(Arc::new(self.executor.sight_of(screen)))
    }
}

/// The phone's pictures, one after another. It costs nothing unless [`next`](Self::next) is awaited.
pub struct LiveView {
    executor: Arc<Executor>,
    last: Option<(u64, Result<Image, Words>)>,
    not_before: Duration,
}

impl LiveView {
    pub fn new(executor: Arc<Executor>) -> Self {
        Self { executor, last: None, not_before: Duration::ZERO }
    }

    /// The next picture that differs from the last, or why there is none.
    pub async fn next(&mut self) -> (Arc<Sight>, Result<Image, Words>) {
        let executor = self.executor.clone();
        loop {
            executor.clock.sleep_until(self.not_before).await;
            let (sight, image, mut changes) = self.sight_between_steps().await;
            let shown = (sight.screen.tree().fingerprint_of_source(), image.clone());
            if self.last.replace(shown.clone()) != Some(shown) {
                return (sight, image);
            }
            // While an owner drives, each picture also spares their next touch a read.
            if image.is_ok() && *executor.step_lock.is_driven.borrow() {
                continue;
            }
            let is_reported = image.is_ok() && sight.screen.tree().pixels.is_none();
            let mut drives = executor.step_lock.is_driven.subscribe();
            tokio::select! {
                Some(Ok(())) = async { Some(changes.as_mut()?.changed().await) } => {}
                () = executor.clock.sleep(LOOK_AGAIN), if !is_reported || executor.phone.changes().is_none() => {}
                _ = drives.changed() => {}
            }
        }
    }

    /// Begins again whenever a step needs the phone to itself.
    async fn sight_between_steps(
        &mut self,
    ) -> (Arc<Sight>, Result<Image, Words>, Option<watch::Receiver<()>>) {
        let executor = &self.executor;
        let mut steps = executor.step_lock.undisturbed.subscribe();
        loop {
            steps.wait_for(|count| *count == 0).await.ok();
            let mut changes = executor.phone.changes();
            changes.iter_mut().for_each(watch::Receiver::mark_unchanged);
            self.not_before = executor.clock.uptime() + FRAME_PACE;
            let taken = tokio::select! {
                biased;
                _ = steps.changed() => continue,
                taken = executor.sight(Purpose::Live) => taken,
            };
            let (sight, image) = match taken {
                Ok((sight, image)) => (Arc::new(sight), image),
                Err(error) => return (Arc::new(Sight::blank()), Err(error.words()), changes),
            };
            let latest = changes.clone().map(|changes| Taken {
                sight: sight.clone(),
                at: executor.clock.uptime(),
                changes,
            });
            *executor.latest_sight.0.lock() = latest;
            return (sight, image, changes);
        }
    }
}

impl Drop for LiveView {
    fn drop(&mut self) {
        self.executor.latest_sight.forget();
    }
}
