//! What must outlast the process: the sealed PIN, the wrong tries, and whether the phone was left open.

use serde::{Deserialize, Serialize};
use std::{fs, io::ErrorKind, path::PathBuf};
use tapline_base::{Words, files, words};

const FORMAT: u32 = 1;
/// With the stored PIN's one try, this stays below the five at which Android begins to lock out.
pub(super) const MOST_WRONG_PINS: u8 = 2;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    format: u32,
    /// As `Host::seal` gave it.
    pub sealed_pin: Option<String>,
    /// Set before the stored PIN's first digit, and cleared once it has worked.
    pub stored_pin_failed: bool,
    /// PINs that owners sent, each counted before its first digit. Any unlocking clears it.
    pub wrong_pins: u8,
    /// Tapline may have unlocked the phone, and has not locked it since.
    pub left_open: bool,
}

#[derive(Default)]
pub(super) struct RecordFile {
    record: Record,
    path: Option<PathBuf>,
}

impl RecordFile {
    /// A record that cannot be read may have counted anything, so the worst is assumed.
    pub fn load(path: PathBuf) -> Self {
        let read = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Some(Record::default()),
            read => read.ok().and_then(|json| serde_json::from_slice::<Record>(&json).ok()),
        };
        let mut record = read.filter(|record| record.format <= FORMAT).unwrap_or_else(|| {
            tracing::warn!("{} cannot be read, so no PIN will be entered", path.display());
            Record { stored_pin_failed: true, wrong_pins: MOST_WRONG_PINS, ..Record::default() }
        });
        if record.stored_pin_failed {
            record.sealed_pin = None;
        }
        Self { record, path: Some(path) }
    }

    pub fn get(&self) -> &Record {
        &self.record
    }

    /// After an error nothing has changed.
    pub fn update(&mut self, change: impl FnOnce(&mut Record)) -> Result<(), Words> {
        let mut record = self.record.clone();
        change(&mut record);
        if record == self.record {
            return Ok(());
        }
        record.format = FORMAT;
        if let Some(path) = &self.path {
            let json = serde_json::to_vec(&record).unwrap_or_default();
            files::replace(path, &json).map_err(|error| {
                let path = path.display();
                words!("Cannot write {path}: {error}.", "无法写入 {path}：{error}。")
            })?;
        }
        self.record = record;
        Ok(())
    }
}
