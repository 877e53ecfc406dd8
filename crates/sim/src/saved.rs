//! JSON files with a format version.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{fs, io::ErrorKind, path::Path};
use tapline_base::{Words, files, words};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<T> {
    format: u32,
    content: T,
}

/// `None` if there is no such file yet.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Words> {
    let unusable = |why: String| {
        let path = path.display();
        words!(
            "Cannot use {path}: {why}. Delete it to start with a fresh phone.",
            "无法使用 {path}：{why}。删除该文件即可重置手机。"
        )
    };
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| unusable(error.to_string()))?,
    };
    let Saved::<serde_json::Value> { format, content } =
        serde_json::from_slice(&bytes).map_err(|error| unusable(error.to_string()))?;
    if format != FORMAT {
        return Err(unusable(format!("format {format} ≠ {FORMAT}")));
    }
    serde_json::from_value(content).map(Some).map_err(|error| unusable(error.to_string()))
}

pub fn store(path: &Path, content: &impl Serialize) -> Result<(), Words> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        files::replace(path, &serde_json::to_vec(&Saved { format: FORMAT, content })?)
    };
    write().map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, error: &std::io::Error) -> Words {
    let path = path.display();
    words!("Cannot write {path}: {error}.", "无法写入 {path}：{error}。")
}
