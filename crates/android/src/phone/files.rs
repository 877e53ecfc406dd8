//! Shared storage, which an app reaches as plain files once the owner allows it.

use bytes::Bytes;
use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};
use tapline_base::words;
use tapline_phone::{FileEntry, PhoneError, storage};

/// Android hides other apps' files from the listing, so a free name may turn out to be taken.
const TRIES_FOR_A_NAME: usize = 100;

pub(super) fn list(root: &Path, folder: &str) -> Result<Vec<FileEntry>, PhoneError> {
    let entries = fs::read_dir(locate(root, folder)?).map_err(|error| failed(folder, &error))?;
    let describe = |entry: fs::DirEntry| {
        let about = entry.metadata().ok()?;
        Some(FileEntry {
            name: entry.file_name().to_string_lossy().into_owned(),
            bytes: about.is_file().then_some(about.len()),
            modified: about.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64,
        })
    };
    let mut entries: Vec<_> = entries.flatten().filter_map(describe).collect();
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

pub(super) fn read(root: &Path, path: &str, limit: u64) -> Result<Bytes, PhoneError> {
    let mut content = Vec::new();
    File::open(locate(root, path)?)
        .and_then(|file| file.take(limit.saturating_add(1)).read_to_end(&mut content))
        .map_err(|error| failed(path, &error))?;
    if content.len() as u64 > limit { Err(storage::too_large(path, limit)) } else { Ok(content.into()) }
}

pub(super) fn save(root: &Path, name: &str, content: &[u8]) -> Result<String, PhoneError> {
    fs::create_dir_all(root.join(storage::DOWNLOADS)).map_err(|error| failed(storage::DOWNLOADS, &error))?;
    let mut taken = list(root, storage::DOWNLOADS).unwrap_or_default();
    let most = taken.len() + TRIES_FOR_A_NAME;
    loop {
        let path = storage::free_download_path(name, &taken);
        match File::create_new(root.join(&path)).and_then(|mut file| file.write_all(content)) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && taken.len() < most => {
                let name = path.rsplit('/').next().unwrap_or_default().to_owned();
                taken.push(FileEntry { name, bytes: None, modified: 0 });
            }
            Err(error) => return Err(failed(&path, &error)),
        }
    }
}

pub(super) fn not_allowed() -> PhoneError {
    PhoneError::Failed(words!(
        "Tapline may not use the phone's files yet. Allow it under Files on its Device page.",
        "Tapline 还无权访问手机文件。请在它的“设备”页面中允许“文件”。"
    ))
}

fn locate(root: &Path, path: &str) -> Result<PathBuf, PhoneError> {
    Ok(root.join(storage::parts(path)?.join("/")))
}

fn failed(path: &str, error: &io::Error) -> PhoneError {
    match error.kind() {
        io::ErrorKind::NotFound => storage::not_found(path),
        io::ErrorKind::PermissionDenied => not_allowed(),
        _ => PhoneError::Failed(words!("Cannot use {path}: {error}", "无法使用 {path}：{error}")),
    }
}
