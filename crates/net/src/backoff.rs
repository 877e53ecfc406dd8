use std::time::Duration;

/// Waits that double up to a ceiling.
#[derive(Clone, Debug)]
pub struct Backoff {
    first: Duration,
    ceiling: Duration,
    next: Duration,
}

impl Backoff {
    pub const fn new(first: Duration, ceiling: Duration) -> Self {
        Self { first, ceiling, next: first }
    }

    pub fn next_wait(&mut self) -> Duration {
        let wait = self.next;
        self.next = wait.saturating_mul(2).min(self.ceiling);
        wait
    }

    /// Up to a quarter longer, so that phones that lost a server together do not return together.
    pub fn next_jittered(&mut self) -> Duration {
        self.next_wait().mul_f64(rand::random_range(1.0..1.25))
    }

    pub fn reset(&mut self) {
        self.next = self.first;
    }
}
