use super::cannot_use;
use parking_lot::Mutex;
use rustix::fs::{FlockOperation, flock};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    fs::{self, DirBuilder, File, Permissions},
    io::{self, ErrorKind},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::Arc,
};
use tapline_base::{Words, files, words};

/// The version of everything in the folder.
const FORMAT: u32 = 2;
const DAMAGED: &str = ".damaged-";

/// The data folder, held by this process alone for as long as a clone lives.
#[derive(Clone, Debug)]
pub struct DataFolder {
    path: PathBuf,
    /// What has been set aside, until the owners are told.
    news: Arc<Mutex<Vec<Words>>>,
    _lock: Arc<File>,
}

#[derive(Debug)]
pub enum FolderError {
    /// Another process holds it.
    Taken(Words),
    Unusable(Words),
}

impl From<FolderError> for Words {
    fn from(error: FolderError) -> Self {
        let (FolderError::Taken(why) | FolderError::Unusable(why)) = error;
        why
    }
}

impl DataFolder {
    pub fn open(path: &Path) -> Result<Self, FolderError> {
        let unusable = |error| FolderError::Unusable(cannot_use(path, error));
        let lock = create(path).and_then(|()| private_file(&path.join("lock"))).map_err(unusable)?;
        match flock(&lock, FlockOperation::NonBlockingLockExclusive) {
            Ok(()) => {}
            Err(rustix::io::Errno::WOULDBLOCK) => {
                let path = path.display();
                return Err(FolderError::Taken(words!(
                    "Another Tapline is using {path}. Stop it, or choose another folder with --data.",
                    "另一个 Tapline 正在使用 {path}。请先停止它，或用 --data 指定其他文件夹。"
                )));
            }
            Err(error) => return Err(unusable(error.into())),
        }
        let path = std::path::absolute(path).map_err(unusable)?;
        let folder = Self { path, news: Arc::default(), _lock: Arc::new(lock) };
        folder.check_format().map_err(FolderError::Unusable)?;
        files::remove_unfinished(&folder.path);
        for entry in fs::read_dir(&folder.path).map_err(unusable)?.flatten() {
            files::remove_unfinished(&entry.path());
        }
        Ok(folder)
    }

    fn check_format(&self) -> Result<(), Words> {
        let path = self.path.display();
        match self.read::<u32>("format")? {
            // Format 2 only adds to format 1. An older Tapline must not open it: it would run paused schedules.
            None | Some(1) => self.write("format", &FORMAT),
            Some(FORMAT) => Ok(()),
            Some(found) => Err(words!(
                "{path} is in format {found}, and this Tapline reads format {FORMAT}. Update Tapline, or choose another folder with --data.",
                "{path} 的数据格式是 {found}，而此版本的 Tapline 只能读取格式 {FORMAT}。请升级 Tapline，或用 --data 指定其他文件夹。"
            )),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A folder inside this one that only this user can enter.
    pub fn subfolder(&self, name: &str) -> Result<PathBuf, Words> {
        let path = self.path.join(name);
        create(&path).map_err(|error| cannot_use(&path, error))?;
        Ok(path)
    }

    /// `None` if the file is missing.
    pub(super) fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>, Words> {
        let path = self.path.join(name);
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|error| cannot_use(&path, error)),
        }
    }

    /// A JSON file; `None` if it is missing, or was damaged and has now been set aside.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Words> {
        let Some(bytes) = self.bytes(name)? else { return Ok(None) };
        let value = parse(&bytes);
        if value.is_none() {
            self.set_aside(name, &words!("It starts afresh.", "将重新生成。"))?;
        }
        Ok(value)
    }

    /// Replaces a JSON file atomically.
    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<(), Words> {
        let path = self.path.join(name);
        let json = serde_json::to_vec_pretty(value).map_err(|error| cannot_use(&path, error))?;
        files::replace(&path, &json).map_err(|error| cannot_use(&path, error))
    }

    /// Renames something damaged, so that it is never overwritten.
    pub(super) fn set_aside(&self, name: &str, consequence: &Words) -> Result<(), Words> {
        let mut names = (1..).map(|number: u32| self.path.join(format!("{name}{DAMAGED}{number}")));
        let aside = names.find(|path| !path.exists()).unwrap_or_default();
        fs::rename(self.path.join(name), &aside).map_err(|error| cannot_use(&aside, error))?;
        let kept = aside.file_name().unwrap_or_default().display();
        let news = words!(
            "{name} in Tapline's data folder was damaged, and is kept as {kept}.",
            "Tapline 数据文件夹中的 {name} 已损坏，已另存为 {kept}。"
        );
        let news = news.then(consequence);
        // At this level a command that works alone shows it too.
        tracing::error!("{news}");
        self.news.lock().push(news);
        Ok(())
    }

    pub(super) fn has_set_aside(&self, name: &str) -> bool {
        self.path.join(format!("{name}{DAMAGED}1")).exists()
    }

    /// What has been set aside, until the owner removes it.
    pub fn damaged(&self) -> Vec<PathBuf> {
        self.named(DAMAGED).collect()
    }

    pub fn take_damage_reports(&self) -> Vec<Words> {
        std::mem::take(&mut self.news.lock())
    }

    fn named(&self, part: &str) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        entries
            .filter(move |entry| entry.file_name().to_string_lossy().contains(part))
            .map(|entry| entry.path())
    }
}

/// An editor may have added a byte-order mark.
pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).ok()
}

/// A folder that already holds something keeps its permissions, since it may be shared. All
/// that is put into it is private by itself.
fn create(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    if fs::read_dir(path)?.next().is_none() {
        // A mounted volume may be writable without being ours to change.
        fs::set_permissions(path, Permissions::from_mode(0o700)).ok();
    }
    Ok(())
}

pub(super) fn private_file(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).mode(0o600).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_never_replaces_earlier_damage_and_half_written_files_do_not_pile_up() {
        let temp = tempfile::tempdir().unwrap();
        let half_written = temp.path().join(format!("{}x", files::UNFINISHED));
        fs::write(&half_written, "[").unwrap();
        let folder = DataFolder::open(temp.path()).unwrap();
        assert!(!half_written.exists());
        for damaged in ["first", "second"] {
            fs::write(temp.path().join("count"), damaged).unwrap();
            assert_eq!(folder.read::<u32>("count"), Ok(None));
        }
        let kept =
            [1, 2].map(|n| fs::read_to_string(temp.path().join(format!("count.damaged-{n}"))).unwrap());
        assert_eq!(kept, ["first", "second"]);
    }
}
