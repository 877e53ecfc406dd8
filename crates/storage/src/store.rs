use super::{DataFolder, database, database::Database};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use std::{ops::Bound, sync::Arc};
use tapline_base::Words;

const LAST_ID: &str = "last-id";

/// JSON values by key. All are held in memory, since each kind is bounded and small. So nothing
/// but [`Batch::save`] waits for the disk, and a full one changes nothing that is read.
pub struct Store {
    memory: Mutex<Memory>,
    disk: Arc<Disk>,
    /// The database was damaged, removed or put back, so what was seen before is no longer known.
    pub lost_memory: bool,
}

struct Memory {
    values: database::Values,
    /// Since the last batch was taken.
    writes: database::Writes,
}

struct Disk {
    /// Only whole batches. It is apart from the database, which stays locked during a sync.
    queued: Mutex<database::Writes>,
    database: Mutex<Database>,
}

/// Writes that reach the disk together or not at all.
#[must_use]
pub struct Batch(Arc<Disk>);

impl Batch {
    /// Waits for the disk. Batches that wait for the same sync share the next, and one that
    /// fails is tried again with the next.
    pub fn save(self) -> Result<(), Words> {
        let mut database = self.0.database.lock();
        let writes = std::mem::take(&mut *self.0.queued.lock());
        database.save(writes)
    }

    /// Saves, and then leaves on disk no trace of removed values.
    pub fn save_and_purge(self) -> Result<(), Words> {
        let disk = self.0.clone();
        self.save()?;
        disk.database.lock().rewrite()
    }
}

impl Store {
    /// `known_id` is an id that was once stored, such as that of the last task in the history.
    pub fn open(folder: &DataFolder, known_id: u64) -> Result<Self, Words> {
        let (database, values) = Database::open(folder)?;
        let lost_memory = values.is_empty() && folder.has_set_aside(database::NAME);
        let memory = Mutex::new(Memory { values, writes: database::Writes::new() });
        let disk = Arc::new(Disk { queued: Mutex::default(), database: Mutex::new(database) });
        let mut store = Self { memory, disk, lost_memory };
        if store.get(LAST_ID).unwrap_or(0) < known_id {
            store.lost_memory = true;
            store.next_id(known_id);
        }
        Ok(store)
    }

    /// Ids only rise.
    pub fn next_id(&self, at_least: u64) -> u64 {
        let mut memory = self.memory.lock();
        let id = at_least.max(memory.get(LAST_ID).unwrap_or(0) + 1);
        memory.put(LAST_ID.into(), &id);
        id
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.memory.lock().get(key)
    }

    /// The values under a prefix, in the order of their keys.
    pub fn all<T: DeserializeOwned>(&self, prefix: &str) -> Vec<T> {
        self.keys(prefix).iter().filter_map(|key| self.get(key)).collect()
    }

    pub fn keys(&self, prefix: &str) -> Vec<String> {
        let memory = self.memory.lock();
        let onward = memory.values.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        onward.map(|(key, _)| key.to_string()).take_while(|key| key.starts_with(prefix)).collect()
    }

    pub fn put(&self, key: impl Into<String>, value: &impl Serialize) {
        self.memory.lock().put(key.into().into(), value);
    }

    pub fn remove(&self, key: impl Into<String>) {
        let mut memory = self.memory.lock();
        if let Some((key, _)) = memory.values.remove_entry(key.into().as_str()) {
            memory.writes.insert(key, None);
        }
    }

    /// All that was written since the last batch.
    pub fn take_batch(&self) -> Batch {
        let mut memory = self.memory.lock();
        self.disk.queued.lock().extend(std::mem::take(&mut memory.writes));
        Batch(self.disk.clone())
    }
}

impl Memory {
    fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(self.values.get(key)?).ok()
    }

    fn put(&mut self, key: Box<str>, value: &impl Serialize) {
        let json = Arc::<[u8]>::from(serde_json::to_vec(value).unwrap_or_default());
        if self.values.insert(key.clone(), json.clone()).is_none_or(|old| old != json) {
            self.writes.insert(key, Some(json));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng, rngs::StdRng};
    use std::{collections::BTreeMap, fs, path::PathBuf};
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

    #[test]
    fn the_files_stop_growing() {
        let temp = tempfile::tempdir().unwrap();
        let store = open(&temp);
        for round in 0..600 {
            store.put(format!("job/{round}"), &"x".repeat(20_000));
            store.remove(format!("job/{}", round - 1));
            store.take_batch().save().unwrap();
        }
        let bytes: usize = files(&temp).values().map(Vec::len).sum();
        assert!(bytes < 3 << 20, "{bytes} bytes");
        assert_eq!(open(&folder_of(&files(&temp))).keys("job/"), ["job/599"]);
    }

    #[test]
    fn long_values_come_back_as_last_written_and_need_no_files_of_their_own() {
        let (temp, mut random) = (tempfile::tempdir().unwrap(), StdRng::seed_from_u64(1));
        let store = open(&temp);
        for round in 0..100 {
            let length = random.random_range(0..30_000);
            store.put(format!("job/{}", random.random_range(0..20)), &round.to_string().repeat(length));
            store.remove(format!("job/{}", random.random_range(0..20)));
            store.take_batch().save().unwrap();
            assert_eq!(fs::read_dir(temp.path().join("messages/blobs")).unwrap().count(), 0);
        }
        assert!(open(&folder_of(&files(&temp))).memory.lock().values == store.memory.lock().values);
    }

    #[test]
    fn a_batch_saves_for_those_behind_it_and_rewriting_a_value_costs_nothing() {
        let temp = tempfile::tempdir().unwrap();
        let store = open(&temp);
        let [first, second] = ["a", "b"].map(|key| {
            store.put(key, &1);
            store.take_batch()
        });
        first.save().unwrap();
        let saved = files(&temp);
        second.save().unwrap();
        store.put("a", &1);
        store.remove("c");
        store.take_batch().save().unwrap();
        assert!(files(&temp) == saved);
        assert_eq!(open(&folder_of(&saved)).keys(""), ["a", "b"]);
    }

    #[test]
    fn a_purge_leaves_no_trace_of_removed_values_and_survives_a_kill() {
        let temp = tempfile::tempdir().unwrap();
        let holds_secret = || files(&temp).values().any(|file| file.windows(7).any(|at| at == b"hunter2"));
        let store = open(&temp);
        store.put("order", &"hunter2");
        store.put("kept", &"x".repeat(200_000));
        store.take_batch().save().unwrap();
        store.remove("order");
        store.take_batch().save().unwrap();
        assert!(holds_secret());
        store.take_batch().save_and_purge().unwrap();
        assert!(!holds_secret());

        let killed = folder_of(&files(&temp));
        fs::rename(killed.path().join("messages"), killed.path().join("rewrite-copy")).unwrap();
        fs::create_dir(killed.path().join("rewrite-replaced")).unwrap();
        assert!(open(&killed).memory.lock().values == store.memory.lock().values);

        store.put("later", &1);
        store.take_batch().save().unwrap();
        assert_eq!(open(&folder_of(&files(&temp))).keys(""), ["kept", "later"]);
    }

    #[test]
    fn a_start_that_was_cut_off_is_no_damage() {
        let temp = tempfile::tempdir().unwrap();
        let store = open(&temp);
        store.put("job", &1);
        store.take_batch().save().unwrap();
        let mut left = files(&temp);
        left.insert("messages/snap.00000000000000FF.generating".into(), Vec::new());
        assert_eq!(open(&folder_of(&left)).get("job"), Some(1));
    }

    #[test]
    fn a_flipped_bit_is_harmless_or_the_database_is_set_aside_as_found() {
        let temp = tempfile::tempdir().unwrap();
        let store = open(&temp);
        for round in 0..1500 {
            store.put(format!("seen/{round}"), &"x".repeat(50));
            if round % 50 == 49 {
                store.take_batch().save().unwrap();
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
                        assert!(
                            found.memory.lock().values == store.memory.lock().values,
                            "{name:?} at {at} changed what is read"
                        );
                    }
                }
            }
        }
        assert!(noticed > 10, "only {noticed} flips hit what is in use");
    }
}
