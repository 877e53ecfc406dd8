use super::{DataFolder, cannot_use, folder::private_file};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    os::unix::fs::FileExt,
    path::PathBuf,
};
use tapline_base::Words;

/// JSON lines in two files: when the newer is full, it replaces the older.
pub struct Journal {
    newer: PathBuf,
    older: PathBuf,
    bytes_per_file: u64,
    file: Mutex<Option<File>>,
}

impl Journal {
    pub fn open(folder: &DataFolder, name: &str, bytes_per_file: u64) -> Result<Self, Words> {
        let history = folder.subfolder("history")?;
        let [newer, older] = ["jsonl", "1.jsonl"].map(|ending| history.join(format!("{name}.{ending}")));
        Ok(Self { newer, older, bytes_per_file, file: Mutex::default() })
    }

    /// A line that cannot be written is logged and skipped: no task fails for its history.
    pub fn append(&self, entry: &impl Serialize) {
        if let Err(error) = self.write(entry) {
            tracing::warn!("{}", cannot_use(&self.newer, error));
        }
    }

    fn write(&self, entry: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        if line.len() as u64 > self.bytes_per_file {
            return Err(io::Error::other("one entry is larger than the whole file may be"));
        }
        let mut slot = self.file.lock();
        let mut file = match slot.take() {
            Some(file) => file,
            None => self.reopen()?,
        };
        if file.metadata()?.len() + line.len() as u64 > self.bytes_per_file {
            fs::rename(&self.newer, &self.older)?;
            file = self.reopen()?;
        }
        file.write_all(&line)?;
        *slot = Some(file);
        Ok(())
    }

    fn reopen(&self) -> io::Result<File> {
        let mut file = private_file(&self.newer)?;
        // A crash or a full disk may have left half a line, which must not swallow the next.
        if let Some(end) = file.metadata()?.len().checked_sub(1) {
            let mut last = [0];
            File::open(&self.newer)?.read_exact_at(&mut last, end)?;
            if last != *b"\n" {
                file.write_all(b"\n")?;
            }
        }
        Ok(file)
    }

    /// Up to `limit` entries whose lines start with `prefix`, the newest first.
    pub fn newest<T: DeserializeOwned>(&self, prefix: &str, limit: usize) -> Vec<T> {
        self.newest_where(|line| line.starts_with(prefix.as_bytes()), limit)
    }

    /// The same for the lines that pass a test, which is cheaper than parsing them all.
    pub fn newest_where<T: DeserializeOwned>(
        &self,
        wanted_line: impl Fn(&[u8]) -> bool,
        limit: usize,
    ) -> Vec<T> {
        let _no_rotation = self.file.lock();
        let mut entries = Vec::new();
        for path in [&self.newer, &self.older] {
            let wanted = limit - entries.len();
            if wanted > 0 {
                let bytes = fs::read(path).unwrap_or_default();
                let lines = bytes.rsplit(|byte| *byte == b'\n').filter(|line| wanted_line(line));
                entries.extend(lines.filter_map(|line| serde_json::from_slice::<T>(line).ok()).take(wanted));
            }
        }
        entries
    }

    pub fn erase(&self) -> Result<(), Words> {
        let mut slot = self.file.lock();
        *slot = None;
        [&self.newer, &self.older].into_iter().try_for_each(|path| match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(cannot_use(path, error)),
            _ => Ok(()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_newest_within_its_size_and_survives_half_a_line() {
        let temp = tempfile::tempdir().unwrap();
        let folder = DataFolder::open(temp.path()).unwrap();
        let journal = Journal::open(&folder, "test", 100).unwrap();
        (0..1000).for_each(|number| journal.append(&[number]));
        private_file(&journal.newer).unwrap().write_all(b"[10").unwrap();

        let journal = Journal::open(&folder, "test", 100).unwrap();
        journal.append(&[1001]);
        journal.append(&"too long ".repeat(20));
        assert_eq!(journal.newest::<[u32; 1]>("", 3), [[1001], [999], [998]]);
        assert!((16..34).contains(&journal.newest::<[u32; 1]>("", usize::MAX).len()));
        journal.erase().unwrap();
        assert!(journal.newest::<[u32; 1]>("", 3).is_empty());
    }
}
