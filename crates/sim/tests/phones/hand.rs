//! Uses a phone as the executor does: by what its screen says, settling after each action.

use std::time::Duration;
use tapline_base::Clock;
use tapline_phone::{Action, Key, NodeRef, Phone, PixelWatch, Settler};
use tapline_screen::{Element, Point, Screen};
use tapline_sim::SimPhone;

pub struct Hand<P = SimPhone> {
    pub phone: P,
    pub clock: Clock,
    pixels: PixelWatch,
}

pub fn tap(at: Point) -> Action {
    Action::Tap { at, count: 1 }
}

pub fn swipe(from: (i32, i32), to: (i32, i32)) -> Action {
    let [from, to] = [from, to].map(|(x, y)| Point { x, y });
    Action::Swipe { from, to, ms: 300, hold_ms: 0, hover_ms: 0 }
}

pub fn launch(package: &str) -> Action {
    Action::Launch { package: package.into() }
}

pub fn ms(length: u64) -> Duration {
    Duration::from_millis(length)
}

pub fn element<'a>(screen: &'a Screen, label: &str) -> &'a Element {
    let named = screen.elements().iter().filter(|element| element.label() == label);
    named
        .max_by_key(|element| element.clickable)
        .unwrap_or_else(|| panic!("no {label} in\n{}", screen.text()))
}

impl Hand {
    pub fn new() -> Self {
        let clock = Clock::virtual_time();
        Self::on(SimPhone::new(clock.clone()), clock)
    }

    pub async fn in_app(label: &str) -> Self {
        let hand = Self::new();
        hand.tap(label).await;
        hand
    }
}

impl<P: Phone> Hand<P> {
    pub fn on(phone: P, clock: Clock) -> Self {
        Self { phone, clock, pixels: PixelWatch::default() }
    }

    pub fn settler(&self) -> Settler<'_> {
        Settler { phone: &self.phone, clock: &self.clock, pixels: &self.pixels }
    }

    pub async fn look(&self) -> Screen {
        Screen::new(self.settler().look().await.unwrap())
    }

    pub async fn aim(&self, action: impl FnOnce(&Screen) -> Action) -> Screen {
        let before = self.look().await;
        Screen::new(self.settler().act(&action(&before), before.tree()).await.unwrap())
    }

    pub async fn act(&self, action: Action) -> Screen {
        self.aim(|_| action).await
    }

    pub async fn press(&self, key: Key) -> Screen {
        self.act(Action::Key(key)).await
    }

    pub async fn tap(&self, label: &str) -> Screen {
        self.aim(|screen| tap(screen.tap_point(element(screen, label)).unwrap())).await
    }

    pub async fn tap_all(&self, labels: &[&str]) {
        for label in labels {
            self.tap(label).await;
        }
    }

    /// Into the field with this number, counted from 0.
    pub async fn fill(&self, field: usize, text: &str) -> Screen {
        self.aim(|screen| {
            let node = screen.tree().nodes().filter(|node| node.editable).nth(field).unwrap();
            let field = NodeRef {
                generation: screen.tree().generation,
                handle: node.handle,
                at: node.bounds.centre(),
            };
            Action::SetText { field: Some(field), text: text.into() }
        })
        .await
    }

    pub async fn timed<T>(&self, work: impl Future<Output = T>) -> (T, Duration) {
        let began = self.clock.uptime();
        (work.await, self.clock.since(began))
    }
}
