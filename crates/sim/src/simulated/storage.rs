//! The simulated phone's shared storage.

use crate::saved;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::PathBuf};
use tapline_base::{File, words};
use tapline_phone::{FileEntry, PhoneError, storage};

const CAPACITY: usize = 64 << 20;
const FOLDERS: [&str; 4] = ["DCIM", "Documents", "Download", "Pictures"];

/// With a path, files stay on disk between uses.
#[derive(Default)]
pub struct Storage {
    pub path: Option<PathBuf>,
    in_memory: Option<Vec<Stored>>,
}

/// The file's name is its whole path.
#[derive(Clone, Serialize, Deserialize)]
struct Stored {
    file: File,
    modified: i64,
}

impl Storage {
    fn files(&self) -> Result<Vec<Stored>, PhoneError> {
        let kept = match &self.path {
            Some(path) => saved::load(path).map_err(PhoneError::Failed)?,
            None => self.in_memory.clone(),
        };
        let first = [
            ("Download/receipt.txt", "Corner Shop\nCotton T-shirt  19.00\nPaid by card\n"),
            ("Documents/packing-list.txt", "Passport\nCharger\nUmbrella\n"),
        ];
        let first = first.map(|(name, text)| Stored {
            file: File { name: name.into(), content: text.into() },
            modified: 1_767_225_600,
        });
        Ok(kept.unwrap_or(first.into()))
    }

    pub fn list(&self, folder: &str) -> Result<Vec<FileEntry>, PhoneError> {
        let start: String = storage::parts(folder)?.iter().map(|part| format!("{part}/")).collect();
        let files = self.files()?;
        let folders = FOLDERS.map(|name| (format!("{name}/"), 0, 0));
        let paths =
            files.into_iter().map(|kept| (kept.file.name, kept.file.content.len() as u64, kept.modified));
        let mut entries = BTreeMap::new();
        for (path, bytes, modified) in folders.into_iter().chain(paths) {
            let Some(rest) = path.strip_prefix(&start) else { continue };
            let (name, bytes) = rest.split_once('/').map_or((rest, Some(bytes)), |(name, _)| (name, None));
            entries.insert(name.to_owned(), FileEntry { name: name.into(), bytes, modified });
        }
        if entries.is_empty() {
            return Err(storage::not_found(folder));
        }
        Ok(entries.into_values().filter(|entry| !entry.name.is_empty()).collect())
    }

    pub fn read(&self, path: &str, limit: u64) -> Result<Bytes, PhoneError> {
        let name = storage::parts(path)?.join("/");
        match self.files()?.into_iter().find(|kept| kept.file.name == name) {
            Some(kept) if kept.file.content.len() as u64 > limit => Err(storage::too_large(path, limit)),
            Some(kept) => Ok(kept.file.content),
            None => Err(storage::not_found(path)),
        }
    }

    pub fn write(&mut self, path: &str, content: Bytes, modified: i64) -> Result<(), PhoneError> {
        let name = storage::parts(path)?.join("/");
        let mut files = self.files()?;
        files.retain(|kept| kept.file.name != name);
        files.push(Stored { file: File { name, content }, modified });
        if files.iter().map(|kept| kept.file.content.len()).sum::<usize>() > CAPACITY {
            return Err(PhoneError::Failed(words!(
                "The simulated phone's storage is full (64 MB).",
                "模拟手机的存储空间已满（64 MB）。"
            )));
        }
        match &self.path {
            Some(path) => saved::store(path, &files).map_err(PhoneError::Failed)?,
            None => self.in_memory = Some(files),
        }
        Ok(())
    }
}
