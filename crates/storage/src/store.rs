use super::{DataFolder, cannot_use, database, database::Database};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use std::{collections::BTreeMap, ops::Bound, sync::Arc};
use tapline_base::Words;

/// JSON values by key. All are held in memory, since each kind is bounded and small. So nothing
/// but [`flush`](Store::flush) waits for the disk, and a full one changes nothing that is read.
pub struct Store {
    values: database::Values,
    writes: database::Writes,
    disk: Arc<Disk>,
    /// The database was damaged, removed or put back, so what was seen before is no longer known.
    pub lost_memory: bool,
}

struct Disk {
    /// Only whole flushes. It is apart from the database, which stays locked during a sync.
    queued: Mutex<database::Writes>,
    database: Mutex<Database>,
}

impl Store {
    /// `known_id` is an id that was once stored, such as that of the last task in the history.
    pub fn open(folder: &DataFolder, known_id: u64) -> Result<Self, Words> {
        let (database, values) = Database::open(folder)?;
        let lost_memory = values.is_empty() && folder.has_set_aside(database::NAME);
        let disk = Arc::new(Disk { queued: Mutex::default(), database: Mutex::new(database) });
        let mut store = Self { values, writes: BTreeMap::new(), disk, lost_memory };
        if store.last_id() < known_id {
            store.lost_memory = true;
            store.next_id(known_id);
        }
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
        serde_json::from_slice(self.values.get(key)?).ok()
    }

    /// The values under a prefix, in the order of their keys.
    pub fn all<T: DeserializeOwned>(&self, prefix: &str) -> Vec<T> {
        self.under(prefix).filter_map(|key| self.get(key)).collect()
    }

    pub fn keys(&self, prefix: &str) -> Vec<String> {
        self.under(prefix).map(str::to_owned).collect()
    }

    fn under(&self, prefix: &str) -> impl Iterator<Item = &str> {
        let onward = self.values.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        onward.map(|(key, _)| &**key).take_while(move |key| key.starts_with(prefix))
    }

    pub fn put(&mut self, key: impl Into<String>, value: &impl Serialize) {
        let (key, json) = (key.into().into_boxed_str(), serde_json::to_vec(value).unwrap_or_default());
        let json = Arc::<[u8]>::from(json);
        if self.values.insert(key.clone(), json.clone()).is_none_or(|old| old != json) {
            self.writes.insert(key, Some(json));
        }
    }

    pub fn remove(&mut self, key: impl Into<String>) {
        if let Some((key, _)) = self.values.remove_entry(key.into().as_str()) {
            self.writes.insert(key, None);
        }
    }

    /// Ends when all that was written so far is on disk. Flushes that wait for the same one
    /// share the next sync. Writes that fail are tried again by the next flush.
    pub fn flush(&mut self) -> impl Future<Output = Result<(), Words>> + use<> {
        let save = self.saving();
        async move {
            tokio::task::spawn_blocking(save)
                .await
                .map_err(|error| cannot_use(database::NAME.as_ref(), error))?
        }
    }

    /// The same for a caller that cannot let go of the gateway meanwhile.
    pub fn flush_now(&mut self) -> Result<(), Words> {
        self.saving()()
    }

    /// Returns the blocking work that flushes, and then leaves on disk no trace of removed values.
    pub fn purge_removed(&mut self) -> impl FnOnce() -> Result<(), Words> + use<> {
        let save = self.saving();
        let disk = self.disk.clone();
        move || save().and_then(|()| disk.database.lock().rewrite())
    }

    fn saving(&mut self) -> impl FnOnce() -> Result<(), Words> + use<> {
        let disk = self.disk.clone();
        disk.queued.lock().extend(std::mem::take(&mut self.writes));
        move || {
            let mut database = disk.database.lock();
            let writes = std::mem::take(&mut *disk.queued.lock());
            database.save(writes)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng, rngs::StdRng};
    use std::{fs, path::PathBuf};
    use tempfile::TempDir;

    fn open(temp: &TempDir) -> Store {
        Store::open(&DataFolder::open(temp.path()).unwrap(), 0).unwrap()
    }

    fn files(temp: &TempDir) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths =
            fs::read_dir(temp.path().join(database::NAME)).unwrap().map(|entry| entry.unwrap().path());
        paths.filter_map(|path| Some((path.strip_prefix(temp).ok()?.into(), fs::read(&path).ok()?))).collect()
    }

    fn folder_of(files: &BTreeMap<PathBuf, Vec<u8>>) -> TempDir {
        let temp = tempfile::tempdir().unwrap();
        fs::create_dir_all(temp.path().join(database::NAME)).unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(temp.path().join(name), bytes).unwrap());
        temp
    }

    #[tokio::test]
    async fn the_files_stop_growing() {
        let temp = tempfile::tempdir().unwrap();
        let mut store = open(&temp);
        for round in 0..600 {
            store.put(format!("job/{round}"), &"x".repeat(20_000));
            store.remove(format!("job/{}", round - 1));
            store.flush().await.unwrap();
        }
        let bytes: usize = files(&temp).values().map(Vec::len).sum();
        assert!(bytes < 3 << 20, "{bytes} bytes");
        assert_eq!(open(&folder_of(&files(&temp))).keys("job/"), ["job/599"]);
    }

    #[tokio::test]
    async fn long_values_come_back_as_last_written_and_need_no_files_of_their_own() {
        let (temp, mut random) = (tempfile::tempdir().unwrap(), StdRng::seed_from_u64(1));
        let mut store = open(&temp);
        for round in 0..100 {
            let length = random.random_range(0..30_000);
            store.put(format!("job/{}", random.random_range(0..20)), &round.to_string().repeat(length));
            store.remove(format!("job/{}", random.random_range(0..20)));
            store.flush().await.unwrap();
            assert_eq!(fs::read_dir(temp.path().join("messages/blobs")).unwrap().count(), 0);
        }
        assert!(open(&folder_of(&files(&temp))).values == store.values);
    }

    #[tokio::test]
    async fn a_flush_saves_for_those_behind_it_and_rewriting_a_value_costs_nothing() {
        let temp = tempfile::tempdir().unwrap();
        let mut store = open(&temp);
        let [first, second] = ["a", "b"].map(|key| {
            store.put(key, &1);
            store.flush()
        });
        first.await.unwrap();
        let saved = files(&temp);
        second.await.unwrap();
        store.put("a", &1);
        store.remove("c");
        store.flush().await.unwrap();
        assert!(files(&temp) == saved);
        assert_eq!(open(&folder_of(&saved)).keys(""), ["a", "b"]);
    }

    #[tokio::test]
    async fn a_purge_leaves_no_trace_of_removed_values_and_survives_a_kill() {
        let temp = tempfile::tempdir().unwrap();
        let holds_secret = || files(&temp).values().any(|file| file.windows(7).any(|at| at == b"hunter2"));
        let mut store = open(&temp);
        store.put("order", &"hunter2");
        store.put("kept", &"x".repeat(200_000));
        store.flush().await.unwrap();
        store.remove("order");
        store.flush().await.unwrap();
        assert!(holds_secret());
        store.purge_removed()().unwrap();
        assert!(!holds_secret());

        let killed = folder_of(&files(&temp));
        fs::rename(killed.path().join("messages"), killed.path().join("rewrite-copy")).unwrap();
        fs::create_dir(killed.path().join("rewrite-replaced")).unwrap();
        assert!(open(&killed).values == store.values);

        store.put("later", &1);
        store.flush().await.unwrap();
        assert_eq!(open(&folder_of(&files(&temp))).keys(""), ["kept", "later"]);
    }

    #[tokio::test]
    async fn a_start_that_was_cut_off_is_no_damage() {
        let temp = tempfile::tempdir().unwrap();
        let mut store = open(&temp);
        store.put("job", &1);
        store.flush().await.unwrap();
        let mut left = files(&temp);
        left.insert("messages/snap.00000000000000FF.generating".into(), Vec::new());
        assert_eq!(open(&folder_of(&left)).get("job"), Some(1));
    }

    #[tokio::test]
    async fn a_flipped_bit_is_harmless_or_the_database_is_set_aside_as_found() {
        let temp = tempfile::tempdir().unwrap();
        let mut store = open(&temp);
        for round in 0..1500 {
            store.put(format!("seen/{round}"), &"x".repeat(50));
            if round % 50 == 49 {
                store.flush().await.unwrap();
            }
        }
        let (killed, mut random, mut noticed) = (files(&temp), StdRng::seed_from_u64(1), 0);
        let restarted = folder_of(&killed);
        let _running = open(&restarted);
        for whole in [killed, files(&restarted)] {
            for (name, bytes) in &whole {
                let used: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at] != 0).collect();
                for _ in 0..if name.ends_with("db") { 25 } else { 2 } {
                    let (at, mut flipped) = (used[random.random_range(0..used.len())], whole.clone());
                    flipped.get_mut(name).unwrap()[at] ^= 1 << random.random_range(0..8);
                    let left = folder_of(&flipped);
                    let found = open(&left);
                    if found.lost_memory {
                        let aside = left.path().join("messages.damaged-1").join(name.file_name().unwrap());
                        assert!(fs::read(aside).unwrap() == flipped[name], "{name:?} at {at}");
                        noticed += 1;
                    } else {
                        assert!(found.values == store.values, "{name:?} at {at} changed what is read");
                    }
                }
            }
        }
        assert!(noticed > 10, "only {noticed} flips hit what is in use");
    }
}
