use super::{DataFolder, cannot_use, database, database::Writer};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use std::{collections::BTreeMap, ops::Bound, sync::Arc};
use tapline_base::Words;

/// JSON values by key. All are held in memory, since each kind is bounded and small. So nothing
/// but [`flush`](Store::flush) waits for the disk, and a full one changes nothing that is read.
pub(crate) struct Store {
    values: database::Values,
    writes: database::Writes,
    disk: Arc<Disk>,
    /// The database was damaged, removed or put back, so what was seen before is no longer known.
    pub lost_memory: bool,
}

struct Disk {
    /// Only whole flushes. It is apart from the writer, which stays locked during a sync.
    queued: Mutex<database::Writes>,
    writer: Mutex<Writer>,
}

impl Store {
    /// `known_id` is an id that was once stored, such as that of the last task in the history.
    pub fn open(folder: &DataFolder, known_id: u64) -> Result<Self, Words> {
        let values = database::read(folder)?;
        let lost_memory = values.is_none() && folder.has_set_aside(database::NAME);
        let disk = Arc::new(Disk { queued: Mutex::default(), writer: Mutex::new(Writer::new(folder)) });
        let mut store =
            Self { values: values.unwrap_or_default(), writes: BTreeMap::new(), disk, lost_memory };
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
        let disk = self.disk.clone();
        disk.queued.lock().extend(std::mem::take(&mut self.writes));
        let save = move || {
            let mut writer = disk.writer.lock();
            let writes = std::mem::take(&mut *disk.queued.lock());
            writer.save(writes)
        };
        async move {
            tokio::task::spawn_blocking(save)
                .await
                .map_err(|error| cannot_use(database::NAME.as_ref(), error))?
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng, rngs::StdRng};
    use std::{fs, os::unix::fs::PermissionsExt};
    use tempfile::TempDir;

    fn open(temp: &TempDir) -> Store {
        Store::open(&DataFolder::open(temp.path()).unwrap(), 0).unwrap()
    }

    fn file(temp: &TempDir) -> Vec<u8> {
        fs::read(temp.path().join(database::NAME)).unwrap()
    }

    #[tokio::test]
    async fn the_file_is_private_and_stops_growing() {
        let temp = tempfile::tempdir().unwrap();
        let mut store = open(&temp);
        for round in 0..300 {
            store.put(format!("job/{round}"), &"x".repeat(20_000));
            store.remove(format!("job/{}", round - 1));
            store.flush().await.unwrap();
        }
        let file = fs::metadata(temp.path().join(database::NAME)).unwrap();
        assert!(file.len() < 1 << 20, "{} bytes", file.len());
        assert_eq!(file.permissions().mode() & 0o777, 0o600);
        drop(store);
        assert_eq!(open(&temp).keys("job/"), ["job/299"]);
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
        let saved = file(&temp);
        second.await.unwrap();
        store.put("a", &1);
        store.remove("c");
        store.flush().await.unwrap();
        assert!(file(&temp) == saved);
        drop(store);
        assert_eq!(open(&temp).keys(""), ["a", "b"]);
    }

    #[tokio::test]
    async fn a_flipped_bit_is_harmless_or_the_file_is_set_aside_as_found() {
        let temp = tempfile::tempdir().unwrap();
        let mut store = open(&temp);
        for round in 0..200 {
            store.put(format!("seen/{round}"), &"x".repeat(50));
            if round % 50 == 49 {
                store.flush().await.unwrap();
            }
        }
        let (killed, values) = (file(&temp), store.values.clone());
        drop(store);
        let mut random = StdRng::seed_from_u64(1);
        let mut noticed = 0;
        for whole in [killed, file(&temp)] {
            let used: Vec<_> = (0..whole.len()).filter(|at| whole[*at] != 0).collect();
            let anywhere =
                (0..60).map(|_| used[random.random_range(0..used.len())] * 8 + random.random_range(0..8));
            // The flags after the magic number have no checksum. The first says which of two commits
            // counts, and flipping it cannot be told from a kill just before the last one.
            for bit in anywhere.chain(73..80).filter(|bit| *bit != 72) {
                let (left, mut bytes) = (tempfile::tempdir().unwrap(), whole.clone());
                bytes[bit / 8] ^= 1 << (bit % 8);
                fs::write(left.path().join(database::NAME), &bytes).unwrap();
                let folder = DataFolder::open(left.path()).unwrap();
                match database::read(&folder).unwrap() {
                    Some(read) => assert!(read == values, "bit {bit} changed what is read"),
                    None => {
                        assert!(fs::read(&folder.damaged()[0]).unwrap() == bytes, "bit {bit}");
                        noticed += 1;
                    }
                }
            }
        }
        assert!(noticed > 20, "only {noticed} flips hit a page in use");
    }
}
