//! The owner's chat app may be on this very phone, so text that the agent typed can come back as
//! a message from the owner. Remembering it is how such a message is known.

use crate::Executor;
use std::{
    collections::VecDeque,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
    time::Duration,
};
use tapline_base::{files, text::fold};

/// Longer than an order may be old, so that a late delivery is still caught.
const REMEMBERED_FOR: Duration = Duration::from_secs(15 * 60);
const MOST: usize = 4096;

#[derive(Default)]
pub struct TypedTexts {
    /// Digests, each with the uptime at which it is forgotten.
    texts: VecDeque<(u64, Duration)>,
    /// The same in JSON, with Unix seconds, since uptime does not outlast a restart.
    file: Option<PathBuf>,
}

impl Executor {
    /// Reads what an earlier process typed, whose message may yet be delivered, and keeps this
    /// one's there too.
    pub fn remember_typed_in(&self, file: PathBuf) {
        let saved = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let saved: Vec<(u64, i64)> = saved.unwrap_or_default();
        let uptime = self.clock.uptime();
        let now = self.clock.now().as_second();
        let texts = saved.into_iter().take(MOST).filter_map(|(digest, until)| {
            let left = Duration::from_secs(until.saturating_sub(now).try_into().ok()?);
            Some((digest, uptime + left.min(REMEMBERED_FOR)))
        });
        *self.typed.lock() = TypedTexts { texts: texts.collect(), file: Some(file) };
    }

    /// Whether the agent typed this text, in which case it is not the owner's order.
    pub fn typed_lately(&self, text: &str) -> bool {
        let wanted = digest(text);
        let uptime = self.clock.uptime();
        !text.trim().is_empty()
            && self.typed.lock().texts.iter().any(|(typed, until)| *typed == wanted && uptime < *until)
    }

    pub(crate) fn note_typed(&self, text: &str) {
        let new = digest(text);
        let uptime = self.clock.uptime();
        let now = self.clock.now().as_second();
        let TypedTexts { texts, file } = &mut *self.typed.lock();
        texts.retain(|(typed, until)| *typed != new && uptime < *until);
        if texts.len() == MOST {
            texts.pop_front();
        }
        texts.push_back((new, uptime + REMEMBERED_FOR));
        let Some(file) = file else { return };
        let saved = texts.iter().map(|(typed, until)| (typed, now + (*until - uptime).as_secs() as i64));
        let json = serde_json::to_vec(&Vec::from_iter(saved)).unwrap_or_default();
        if let Err(error) = files::replace(file, &json) {
            tracing::warn!(%error, "what was typed will not be known after a restart");
        }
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
