//! Pictures, files and long texts wait in a file each, so that they fill neither the memory nor
//! the database. Adding and removing only take note; a flush does the work on the disk.

use parking_lot::Mutex;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, BufWriter, Write},
    os::unix::fs::OpenOptionsExt,
    path::PathBuf,
    sync::Arc,
};
use tapline_base::{Part, files};

/// The ending of a file that is kept for its owner to look at.
const DAMAGED: &str = "damaged";

pub(crate) struct Spool {
    folder: PathBuf,
    /// With a full disk they stay here, and are still sent.
    unwritten: Mutex<BTreeMap<u64, Arc<[Part]>>>,
    removed: Mutex<Vec<u64>>,
}

impl Spool {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, unwritten: Mutex::default(), removed: Mutex::default() }
    }

    pub(super) fn add(&self, id: u64, parts: Vec<Part>) {
        self.unwritten.lock().insert(id, parts.into());
    }

    pub fn remove(&self, id: u64) {
        self.unwritten.lock().remove(&id);
        self.removed.lock().push(id);
    }

    /// The files to [`delete`](Spool::delete) once the database no longer names them.
    pub fn take_removed(&self) -> Vec<u64> {
        std::mem::take(&mut self.removed.lock())
    }

    /// Waits for the disk.
    pub fn write_added(&self) {
        let added = self.unwritten.lock().clone();
        for (id, parts) in added {
            let json = serde_json::to_vec(&*parts).unwrap_or_default();
            if files::replace(&self.path(id), &json).is_ok() {
                self.unwritten.lock().remove(&id);
            }
        }
    }

    /// Writes a file at once but does not sync it: it outlasts a kill, though not a power cut.
    pub fn write_unsynced(&self, id: u64, parts: &[Part]) -> io::Result<()> {
        let file = File::options().create(true).write(true).truncate(true).mode(0o600).open(self.path(id))?;
        let mut file = BufWriter::new(file);
        serde_json::to_writer(&mut file, parts)?;
        file.flush()
    }

    /// Waits for the disk.
    pub fn read(&self, id: u64) -> io::Result<Vec<Part>> {
        if let Some(parts) = self.unwritten.lock().get(&id) {
            return Ok(parts.to_vec());
        }
        Ok(serde_json::from_slice(&fs::read(self.path(id))?)?)
    }

    pub fn delete(&self, ids: Vec<u64>) {
        for id in ids {
            fs::remove_file(self.path(id)).ok();
        }
    }

    /// Keeps a file that could not be read. Returns its new path, unless there is no such file.
    pub fn set_aside(&self, id: u64) -> Option<PathBuf> {
        let aside = self.path(id).with_extension(DAMAGED);
        fs::rename(self.path(id), &aside).ok().map(|()| aside)
    }

    /// Deletes what a crash left between writing a file and storing its message.
    pub fn delete_all_but(&self, wanted: impl IntoIterator<Item = u64>) {
        let wanted: BTreeSet<_> = wanted.into_iter().map(|id| self.path(id)).collect();
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let is_set_aside = path.extension().is_some_and(|ending| ending == DAMAGED);
            if !is_set_aside && !wanted.contains(&path) {
                fs::remove_file(path).ok();
            }
        }
    }

    fn path(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }
}
