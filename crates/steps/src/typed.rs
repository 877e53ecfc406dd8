//! The owner's chat app may be on this very phone, so text that the agent typed can come back as
//! a message from the owner. Remembering it is how such a message is known.

use std::{
    collections::VecDeque,
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};
use tapline_base::text::fold;

/// Longer than an order may be old, so that a late delivery is still caught.
const REMEMBERED_FOR: Duration = Duration::from_secs(15 * 60);
const MOST: usize = 4096;

#[derive(Default)]
pub struct Typed(VecDeque<(Duration, u64)>);

impl Typed {
    pub fn note(&mut self, text: &str, now: Duration) {
        if self.0.len() == MOST {
            self.0.pop_front();
        }
        self.0.push_back((now, digest(text)));
    }

    pub fn holds(&self, text: &str, now: Duration) -> bool {
        let wanted = digest(text);
        !text.trim().is_empty()
            && self.0.iter().any(|(at, typed)| *typed == wanted && now.saturating_sub(*at) < REMEMBERED_FOR)
    }
}

/// Chat apps turn `*` and the like into styling, and channels strip the bot's mention.
fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    for word in
        fold(&text.replace(['*', '_', '`', '~', '|'], "")).split(' ').filter(|word| !word.starts_with('@'))
    {
        word.hash(&mut hasher);
    }
    hasher.finish()
}
