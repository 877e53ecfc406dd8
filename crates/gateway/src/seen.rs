//! The ids of the owners' latest messages, so that a redelivery starts nothing.

use tapline_storage::Store;

/// An id that has been forgotten belongs to a message that is too old to run, unless owners send
/// this many within ten minutes.
const REMEMBERED: usize = 2_000;

/// A ring, stored slot by slot: the database then neither grows nor needs reading.
pub(crate) struct SeenMessages {
    ids: Vec<String>,
    next: usize,
}

impl SeenMessages {
    pub fn load(store: &Store) -> Self {
        Self { ids: store.all("seen/"), next: store.get("seen-next").unwrap_or_default() }
    }

    /// False if it was there already.
    pub fn insert(&mut self, id: String, store: &Store) -> bool {
        if self.ids.contains(&id) {
            return false;
        }
        store.put(format!("seen/{:05}", self.next), &id);
        match self.ids.get_mut(self.next) {
            Some(oldest) => *oldest = id,
            None => self.ids.push(id),
        }
        self.next = (self.next + 1) % REMEMBERED;
        store.put("seen-next", &self.next);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tapline_storage::DataFolder;

    #[test]
    fn only_the_oldest_are_forgotten_also_across_a_restart() {
        let temp = tempfile::tempdir().unwrap();
        let store = Store::open(&DataFolder::open(temp.path()).unwrap(), 0).unwrap();
        let mut seen = SeenMessages::load(&store);
        assert!((0..REMEMBERED + 5).all(|id| seen.insert(id.to_string(), &store)));

        let mut seen = SeenMessages::load(&store);
        assert!((5..REMEMBERED + 5).all(|id| !seen.insert(id.to_string(), &store)));
        assert!(seen.insert("4".into(), &store) && !seen.insert("6".into(), &store));
        assert!(seen.insert("5".into(), &store));
    }
}
