//! The chat's newest pictures and files.

use std::{fs, io, path::PathBuf};
use tapline_base::{Words, files, words};

const KEPT_FILES: usize = 100;
const KEPT_BYTES: u64 = 32 << 20;

pub(crate) struct Media(pub PathBuf);

impl Media {
    /// Returns its address. Names start with a time, so they sort by age.
    pub fn keep(&self, name: &str, content: &[u8]) -> Result<String, Words> {
        files::replace(&self.0.join(name), content).map_err(cannot_change)?;
        let mut bytes = 0;
        for (place, path) in self.newest().iter().enumerate() {
            bytes += fs::metadata(path).map_or(0, |file| file.len());
            if (place >= KEPT_FILES || bytes > KEPT_BYTES) && !path.ends_with(name) {
                fs::remove_file(path).ok();
            }
        }
        Ok(format!("/api/chat/media/{name}"))
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.newest().into_iter().find(|path| path.file_name().is_some_and(|kept| kept == name))
    }

    pub fn erase_except(&self, urls: &[&str]) -> Result<(), Words> {
        let kept: Vec<_> = urls.iter().filter_map(|url| url.rsplit('/').next()).collect();
        let mut files = self.newest();
        files.retain(|path| !kept.iter().any(|name| path.ends_with(name)));
        files.iter().try_for_each(fs::remove_file).map_err(cannot_change)
    }

    fn newest(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> =
            fs::read_dir(&self.0).into_iter().flatten().flatten().map(|file| file.path()).collect();
        paths.sort_by(|a, b| b.cmp(a));
        paths
    }
}

fn cannot_change(error: io::Error) -> Words {
    words!("The chat's files cannot be changed: {error}", "无法修改聊天中的文件：{error}")
}
