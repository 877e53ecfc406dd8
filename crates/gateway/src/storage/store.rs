use super::{DataFolder, cannot_use};
use serde::{Serialize, de::DeserializeOwned};
use std::{collections::BTreeMap, fs, io::ErrorKind, path::PathBuf};
use tapline_base::{Words, files};

const NAME: &str = "messages";
const CACHE_BYTES: u64 = 1 << 20;
/// sled keeps a buffer of this size in memory. Pictures and files are stored outside it.
const SEGMENT_BYTES: usize = 128 << 10;

/// JSON values by key. Writes collect until [`commit`](Store::commit) applies them as one.
pub(crate) struct Store {
    db: sled::Db,
    path: PathBuf,
    writes: BTreeMap<String, Option<Vec<u8>>>,
    /// The old database was damaged, so what was seen before is no longer known.
    pub lost_memory: bool,
}

impl Store {
    /// `known_id` is an id that was once stored, such as that of the last task in the history.
    /// sled takes damage for a torn write and quietly drops all that follows it, so a database
    /// that has forgotten this id counts as damaged too.
    pub fn open(folder: &DataFolder, known_id: u64) -> Result<Self, Words> {
        let path = folder.subfolder(NAME)?;
        let open = || {
            // Android has no flush thread, so nothing may rely on one anywhere.
            let config = sled::Config::new().path(&path).flush_every_ms(None);
            let db = config.cache_capacity(CACHE_BYTES).segment_size(SEGMENT_BYTES).open()?;
            db.iter().try_for_each(|entry| entry.map(drop))?;
            Ok(Self { db, path: path.clone(), writes: BTreeMap::new(), lost_memory: false })
        };
        let as_found = fs::read(path.join("db"));
        match std::panic::catch_unwind(open) {
            Ok(Ok(store)) if store.last_id() >= known_id => return Ok(store),
            Ok(Err(sled::Error::Io(error)))
                if !matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::InvalidData) =>
            {
                return Err(cannot_use(&path, error));
            }
            damaged => drop(damaged),
        }
        let aside = folder.set_aside(NAME)?.join("db");
        if let Ok(bytes) = as_found {
            // Opening it has already written to it.
            files::replace(&aside, &bytes).map_err(|error| cannot_use(&aside, error))?;
        }
        folder.subfolder(NAME)?;
        let mut store = open().map_err(|error| cannot_use(&path, error))?;
        store.lost_memory = true;
        store.next_id(known_id);
        Ok(store)
    }

    fn last_id(&self) -> u64 {
        self.get("last-id").unwrap_or_default()
    }

    /// Ids only rise.
    pub fn next_id(&mut self, at_least: u64) -> u64 {
        let id = at_least.max(self.last_id() + 1);
        self.put("last-id", &id);
        id
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        match self.writes.get(key) {
            Some(written) => serde_json::from_slice(written.as_ref()?).ok(),
            None => serde_json::from_slice(&self.db.get(key).ok()??).ok(),
        }
    }

    /// The committed values under a prefix, in the order of their keys.
    pub fn all<T: DeserializeOwned>(&self, prefix: &str) -> Vec<T> {
        let values = self.db.scan_prefix(prefix).values().map_while(Result::ok);
        values.filter_map(|value| serde_json::from_slice(&value).ok()).collect()
    }

    pub fn keys(&self, prefix: &str) -> Vec<String> {
        self.db.scan_prefix(prefix).keys().flatten().map(|key| String::from_utf8_lossy(&key).into()).collect()
    }

    pub fn put(&mut self, key: impl Into<String>, value: &impl Serialize) {
        self.writes.insert(key.into(), serde_json::to_vec(value).ok());
    }

    pub fn remove(&mut self, key: impl Into<String>) {
        self.writes.insert(key.into(), None);
    }

    /// Writes that fail stay in memory, are still read back, and are tried again next time.
    pub fn commit(&mut self) -> Result<(), Words> {
        if self.writes.is_empty() {
            return Ok(());
        }
        let mut batch = sled::Batch::default();
        for (key, value) in &self.writes {
            match value {
                Some(value) => batch.insert(key.as_str(), value.as_slice()),
                None => batch.remove(key.as_str()),
            }
        }
        self.db.apply_batch(batch).map_err(|error| cannot_use(&self.path, error))?;
        self.writes.clear();
        Ok(())
    }

    /// Ends when all that was written so far is on disk. Flushes that overlap share one sync.
    pub fn flush(&mut self) -> impl Future<Output = Result<(), Words>> + use<> {
        let (committed, db, path) = (self.commit(), self.db.clone(), self.path.clone());
        async move {
            committed?;
            let flushed = tokio::task::spawn_blocking(move || db.flush()).await;
            flushed
                .map_err(|error| cannot_use(&path, error))?
                .map(drop)
                .map_err(|error| cannot_use(&path, error))
        }
    }
}
