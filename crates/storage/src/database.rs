//! The sled database behind the store. On Android sled locks nothing: the folder's lock does that.

use super::{DataFolder, cannot_use};
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind},
    os::unix::fs::FileExt,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::Arc,
};
use tapline_base::{Words, files, words};

pub const NAME: &str = "messages";
/// The folders of a rewrite.
const SCRATCH: &str = "rewrite-scratch";
const COPY: &str = "rewrite-copy";
const REPLACED: &str = "rewrite-replaced";
/// sled takes damage for a torn write, and quietly drops what it hit. So this key holds the number of
/// saves and a checksum of all else, and a file of this name, written after each save, that number.
const SAVES: &str = "saves";
/// Enough for the pages that one save changes. Nothing else is read after the start.
const CACHE_BYTES: u64 = 256 << 10;
/// sled keeps a buffer of this size in memory. Pictures and files are stored outside it.
const SEGMENT_BYTES: usize = 128 << 10;
/// Values are stored in pieces, so that no page of 16 fills a quarter of a segment. sled would put
/// that in a file of its own, which it never syncs, and after a restart never removes.
const PIECE_BYTES: usize = 1 << 10;

pub type Values = BTreeMap<Box<str>, Arc<[u8]>>;
/// `None` removes a key.
pub type Writes = BTreeMap<Box<str>, Option<Arc<[u8]>>>;

pub struct Database {
    /// Closed by a failure, after which sled refuses all until it is opened anew.
    sled: Option<sled::Db>,
    unsaved: Writes,
    path: PathBuf,
    /// Last, so that its lock outlives the database.
    _folder: DataFolder,
}

impl Database {
    /// With all that it holds. One that is damaged is set aside, and an empty one takes its place.
    pub fn open(folder: &DataFolder) -> Result<(Self, Values), Words> {
        finish_rewrite(folder.path()).map_err(|error| cannot_use(folder.path(), error))?;
        let path = folder.subfolder(NAME)?;
        let as_found = contents(&path);
        // Some damage makes sled panic.
        let open =
            || catch_unwind(AssertUnwindSafe(|| Self::read(folder, &path))).unwrap_or_else(|_| Err(damage()));
        match open() {
            Ok(opened) => return Ok(opened),
            Err(sled::Error::Io(error))
                if !matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::InvalidData) =>
            {
                return Err(cannot_use(&path, error));
            }
            Err(_) => {}
        }
        // Opening it has written to it.
        for (file, bytes) in as_found {
            files::replace(&file, &bytes).map_err(|error| cannot_use(&file, error))?;
        }
        let lost = words!(
            "Waiting orders and unsent replies are lost; owners, settings and schedules are not.",
            "排队中的指令和未发出的回复已丢失；主人、设置和定时任务不受影响。"
        );
        folder.set_aside(NAME, &lost)?;
        folder.subfolder(NAME)?;
        open().map_err(|error| cannot_use(&path, error))
    }

    fn read(folder: &DataFolder, path: &Path) -> sled::Result<(Self, Values)> {
        let sled = open_sled(path)?;
        let (saves, mut unexplained) = tally(sled.get(SAVES)?.as_deref())?;
        let mut values = BTreeMap::<Box<str>, Vec<u8>>::new();
        for entry in sled.iter() {
            let (place, piece) = entry?;
            if place != SAVES {
                unexplained ^= checksum_of(&place, &piece);
                let (key, _number) = place.split_last_chunk::<4>().ok_or_else(damage)?;
                values.entry(String::from_utf8_lossy(key).into()).or_default().extend(&*piece);
            }
        }
        if unexplained != 0 {
            return Err(damage());
        }
        match fs::read(path.join(SAVES)) {
            Ok(known)
                if known
                    .as_array()
                    .is_some_and(|known| (1..=saves).contains(&u64::from_be_bytes(*known))) => {}
            Ok(_) => return Err(damage()),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error.into()),
        }
        let mut database =
            Self { sled: Some(sled), unsaved: Writes::new(), path: path.into(), _folder: folder.clone() };
        // A disk that takes no writes is then found at the start.
        database.write()?;
        Ok((database, values.into_iter().map(|(key, value)| (key, value.into())).collect()))
    }

    pub fn save(&mut self, writes: Writes) -> Result<(), Words> {
        self.unsaved.extend(writes);
        if self.unsaved.is_empty() {
            Ok(())
        } else {
            self.write().map_err(|error| cannot_use(&self.path, error))
        }
    }

    /// sled's log keeps removed values until their place is used again. This leaves only what is stored.
    pub fn rewrite(&mut self) -> Result<(), Words> {
        let folder = files::folder_of(&self.path).to_owned();
        let written = self.write().and_then(|()| self.write_copy(&folder));
        let finished = finish_rewrite(&folder).map_err(sled::Error::from);
        written.and(finished).map_err(|error| cannot_use(&self.path, error))
    }

    fn write_copy(&mut self, folder: &Path) -> sled::Result<()> {
        let (scratch, copy) = (folder.join(SCRATCH), folder.join(COPY));
        fs::create_dir(&scratch)?;
        let fresh = open_sled(&scratch)?;
        for entry in self.sled.iter().flat_map(|sled| sled.iter()) {
            let (place, piece) = entry?;
            fresh.insert(place, piece)?;
        }
        fresh.flush()?;
        // sled lets go of its file's lock only some time after it is dropped, so its files are copied.
        fs::create_dir(&copy)?;
        for name in ["conf", "db"] {
            files::replace(&copy.join(name), &fs::read(scratch.join(name))?)?;
        }
        files::replace(&copy.join(SAVES), &fs::read(self.path.join(SAVES))?)?;
        self.sled = None;
        Ok(fs::rename(&self.path, folder.join(REPLACED))?)
    }

    fn write(&mut self) -> sled::Result<()> {
        let sled = self.sled.take().map_or_else(|| open_sled(&self.path), Ok)?;
        let (mut batch, (before, mut checksum)) =
            (sled::Batch::default(), tally(sled.get(SAVES)?.as_deref())?);
        for (key, value) in &self.unsaved {
            let mut pieces = value.iter().flat_map(|value| value.chunks(PIECE_BYTES));
            for number in 0_u32.. {
                let place = [key.as_bytes(), &number.to_be_bytes()].concat();
                let (old, new) = (sled.get(&place)?, pieces.next());
                old.as_deref()
                    .into_iter()
                    .chain(new)
                    .for_each(|piece| checksum ^= checksum_of(&place, piece));
                match (old, new) {
                    (_, Some(piece)) => batch.insert(place, piece),
                    (Some(_), None) => batch.remove(place),
                    (None, None) => break,
                }
            }
        }
        batch.insert(SAVES, serde_json::to_vec(&(before + 1, checksum)).map_err(io::Error::from)?);
        sled.apply_batch(batch)?;
        sled.flush()?;
        // On Linux, sled leaves it in the drive's cache.
        File::open(self.path.join("db"))?.sync_data()?;
        self.sled = Some(sled);
        self.unsaved.clear();
        // It needs no sync: an older number proves less, but is not wrong.
        let (known, saves) = (self.path.join(SAVES), (before + 1).to_be_bytes());
        Ok(match File::options().write(true).open(&known) {
            Ok(file) => file.write_all_at(&saves, 0),
            Err(_) => files::replace(&known, &saves),
        }?)
    }
}

/// Puts a whole copy in the database's place, and removes all else that a rewrite made, also after a kill.
fn finish_rewrite(folder: &Path) -> io::Result<()> {
    if folder.join(REPLACED).exists() && !folder.join(NAME).exists() {
        fs::rename(folder.join(COPY), folder.join(NAME))?;
        File::open(folder)?.sync_all()?;
    }
    let left = [SCRATCH, COPY, REPLACED].map(|name| folder.join(name));
    left.iter().filter(|path| path.exists()).try_for_each(fs::remove_dir_all)
}

fn tally(stored: Option<&[u8]>) -> sled::Result<(u64, u32)> {
    stored.map_or(Ok((0, 0)), serde_json::from_slice).map_err(|_| damage())
}

fn checksum_of(place: &[u8], piece: &[u8]) -> u32 {
    crc32fast::hash(&[place, piece].concat())
}

fn damage() -> sled::Error {
    io::Error::from(ErrorKind::InvalidData).into()
}

fn open_sled(path: &Path) -> sled::Result<sled::Db> {
    // A kill or a full disk may leave half a snapshot, which sled would take for its newest.
    for file in fs::read_dir(path)?.flatten().map(|entry| entry.path()) {
        if file.extension().is_some_and(|ending| ending == "generating") {
            fs::remove_file(file)?;
        }
    }
    // Android has no flush thread, so nothing may rely on one anywhere.
    sled::Config::new()
        .path(path)
        .flush_every_ms(None)
        .cache_capacity(CACHE_BYTES)
        .segment_size(SEGMENT_BYTES)
        .open()
}

fn contents(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), fs::read(entry.path()).ok()?))).collect()
}
