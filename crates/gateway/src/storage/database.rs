//! The redb file behind the store. Its own lock may be missing on Android; the folder's is not.

use super::{DataFolder, cannot_use};
use redb::{
    Builder, Database, Error, ReadableDatabase, ReadableTable, StorageBackend, TableDefinition,
    backends::{FileBackend, InMemoryBackend},
};
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::ErrorKind,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::Arc,
};
use tapline_base::{Words, words};

pub const NAME: &str = "messages.redb";
const TABLE: TableDefinition<&str, &[u8]> = TableDefinition::new("values");
/// Enough for the pages that one flush changes. Nothing else is read after the start.
const CACHE_BYTES: usize = 128 << 10;

pub type Values = BTreeMap<Box<str>, Arc<[u8]>>;
/// `None` removes a key.
pub type Writes = BTreeMap<Box<str>, Option<Arc<[u8]>>>;

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES).set_check_integrity_on_open(true);
    builder
}

/// `None` if the file is missing, or was damaged and has now been set aside.
pub fn read(folder: &DataFolder) -> Result<Option<Values>, Words> {
    let Some(bytes) = folder.bytes(NAME)? else { return Ok(None) };
    match std::panic::catch_unwind(|| read_copy(bytes)) {
        Ok(Ok(values)) => Ok(Some(values)),
        _ => {
            let lost = words!(
                "Waiting orders and unsent replies are lost; owners, settings and schedules are not.",
                "排队中的指令和未发出的回复已丢失；主人、设置和定时任务不受影响。"
            );
            folder.set_aside(NAME, &lost).map(|()| None)
        }
    }
}

/// Opening a database writes to it, and a damaged one must stay as it was found.
fn read_copy(bytes: Vec<u8>) -> Result<Values, Error> {
    let copy = InMemoryBackend::new();
    copy.set_len(bytes.len() as u64)?;
    copy.write(0, &bytes)?;
    drop(bytes);
    let database = builder().create_with_backend(copy)?;
    let table = database.begin_read()?.open_table(TABLE)?;
    table
        .iter()?
        .map(|entry| Ok(entry.map(|(key, value)| (key.value().into(), value.value().into()))?))
        .collect()
}

pub struct Writer {
    /// Closed by a failure, after which redb refuses all until it is opened anew.
    database: Option<Database>,
    unsaved: Writes,
    path: PathBuf,
    /// Last, so that its lock outlives the database.
    folder: DataFolder,
}

impl Writer {
    pub fn new(folder: &DataFolder) -> Self {
        let path = folder.path().join(NAME);
        // Now, so that the first message does not wait for it. A failure recurs in `save`.
        Self { database: builder().open(&path).ok(), unsaved: Writes::new(), path, folder: folder.clone() }
    }

    pub fn save(&mut self, writes: Writes) -> Result<(), Words> {
        self.unsaved.extend(writes);
        if !self.unsaved.is_empty() {
            self.database = Some(self.write().map_err(|error| cannot_use(&self.path, error))?);
            self.unsaved.clear();
        }
        Ok(())
    }

    fn write(&mut self) -> Result<Database, Error> {
        match self.database.take().map_or_else(|| builder().open(&self.path).map_err(Error::from), Ok) {
            Err(Error::Io(error)) if error.kind() == ErrorKind::NotFound => self.create(),
            opened => commit(opened?, &self.unsaved),
        }
    }

    /// The file gets its name only once it is whole, so one that is empty or half made is damaged.
    fn create(&self) -> Result<Database, Error> {
        let draft = self.path.with_extension("new");
        let database =
            commit(builder().create_with_backend(FileBackend::new(blank(&draft)?))?, &self.unsaved)?;
        fs::rename(draft, &self.path)?;
        File::open(self.folder.path())?.sync_all()?;
        Ok(database)
    }
}

fn blank(path: &Path) -> std::io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(true).mode(0o600).open(path)
}

fn commit(database: Database, writes: &Writes) -> Result<Database, Error> {
    let mut transaction = database.begin_write()?;
    // In one phase, damage to the last commit would pass for a torn write, and undo it quietly.
    transaction.set_two_phase_commit(true);
    let mut table = transaction.open_table(TABLE)?;
    for (key, value) in writes {
        match value {
            Some(value) => table.insert(&**key, &**value)?,
            None => table.remove(&**key)?,
        };
    }
    drop(table);
    transaction.commit()?;
    Ok(database)
}
