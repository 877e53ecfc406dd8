//! For how long a message may still be a password or a PIN, once nothing waits for one any more.

use crate::{origin::Origin, services::Services};
use jiff::{SignedDuration, Timestamp};
use std::{sync::Arc, time::Duration};

const KIND: &str = "late-words";
/// Someone who went to fetch a password or a PIN may send it this much too late.
const LATE_BY: SignedDuration = SignedDuration::from_mins(15);
/// A deadline is stored with this much to spare, so that not every move has to store it anew.
const SPARE: SignedDuration = SignedDuration::from_mins(1);

/// The chats whose messages may be meant for a session that has ended without them. They are
/// stored, since a session may also end by a crash.
pub(crate) struct LateWords {
    services: Arc<Services>,
}

impl LateWords {
    pub(super) fn new(services: Arc<Services>) -> Self {
        Self { services }
    }

    /// For someone in a session that lapses after `patience`.
    pub(super) fn expect(&self, person: &Origin, patience: Duration) {
        let needed = self.services.clock.now() + patience + LATE_BY;
        let enough = needed..=needed + SPARE;
        if !self.deadline(person).is_some_and(|stored| enough.contains(&stored)) {
            self.services.store.put(person.address.key(KIND), enough.end());
        }
    }

    pub fn is_late(&self, sender: &Origin, sent_at: Timestamp) -> bool {
        self.deadline(sender).is_some_and(|deadline| sent_at < deadline)
    }

    pub fn end(&self, person: &Origin) {
        self.services.store.remove(person.address.key(KIND));
    }

    fn deadline(&self, person: &Origin) -> Option<Timestamp> {
        self.services.store.get(&person.address.key(KIND))
    }
}

/// Whether a PIN may still come for a task that no longer waits for it.
#[derive(Default)]
pub(crate) enum LatePin {
    #[default]
    NotAsked,
    Until(Timestamp),
    /// It has worked, and is masked like any secret.
    Known,
}

impl LatePin {
    /// A task has stopped waiting for the PIN, perhaps without its owner's knowing.
    pub fn expect(&mut self, now: Timestamp) {
        if !matches!(self, Self::Known) {
            *self = Self::Until(now + LATE_BY);
        }
    }

    pub fn is_expected(&self, now: Timestamp) -> bool {
        matches!(self, Self::Until(deadline) if now < *deadline)
    }
}
