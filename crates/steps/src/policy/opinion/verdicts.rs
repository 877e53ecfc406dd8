//! The verdicts on controls that are kept on disk, so that a repeat needs no model.

use super::{Opinion, control::ControlKey};
use crate::Executor;
use serde::{Deserialize, Serialize};
use std::{fs, io, path::PathBuf};
use tapline_base::{Words, files, words};

/// Past this many, the model's oldest are forgotten, and so asked about again.
const MOST: usize = 3000;

/// What a verdict is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JudgedControl {
    pub key: ControlKey,
    pub package: String,
    pub app: String,
    /// The app's version at the time, if the phone tells.
    pub version: Option<String>,
    /// For people: the control's name and its page's title. Both are untrusted text.
    pub name: Words,
    pub page: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredVerdict {
    /// By which the owner revokes it. It stays the same while others come and go.
    pub number: u64,
    pub control: JudgedControl,
    pub opinion: Opinion,
    /// The owner called it harmless for good, so an update of the app does not end it.
    pub by_owner: bool,
}

#[derive(Default)]
pub struct Verdicts {
    file: Option<PathBuf>,
    /// Read at the first use.
    saved: Option<Saved>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Saved {
    last_number: u64,
    /// The oldest first.
    verdicts: Vec<StoredVerdict>,
}

impl Verdicts {
    /// A file that cannot be read clears nothing, so its controls are judged again.
    fn saved(&mut self) -> &mut Saved {
        let read = || serde_json::from_slice(&fs::read(self.file.as_ref()?).ok()?).ok();
        self.saved.get_or_insert_with(|| read().unwrap_or_default())
    }

    pub fn get(&mut self, key: &str, version: Option<&str>) -> Option<Opinion> {
        let stored = self.saved().verdicts.iter().find(|stored| stored.control.key == key)?;
        (stored.by_owner || stored.control.version.as_deref() == version).then_some(stored.opinion)
    }

    pub fn add(&mut self, new: Vec<(JudgedControl, Opinion)>, by_owner: bool) -> io::Result<()> {
        let Saved { last_number, verdicts } = self.saved();
        for (control, opinion) in new {
            let is_owners = |old: &StoredVerdict| old.by_owner && old.control.key == control.key;
            if verdicts.iter().any(is_owners) {
                continue;
            }
            verdicts.retain(|old| {
                let is_outdated =
                    old.control.package == control.package && old.control.version != control.version;
                old.by_owner || old.control.key != control.key && !is_outdated
            });
            *last_number += 1;
            verdicts.push(StoredVerdict { number: *last_number, control, opinion, by_owner });
        }
        while verdicts.len() > MOST {
            verdicts.remove(verdicts.iter().position(|old| !old.by_owner).unwrap_or(0));
        }
        self.save()
    }

    fn save(&mut self) -> io::Result<()> {
        let json = serde_json::to_vec(self.saved())?;
        self.file.as_ref().map_or(Ok(()), |file| files::replace(file, &json))
    }
}

impl Executor {
    pub fn keep_verdicts_in(&self, file: PathBuf) {
        *self.verdicts.lock() = Verdicts { file: Some(file), saved: None };
    }

    /// The newest first.
    pub fn verdicts(&self) -> Vec<StoredVerdict> {
        self.verdicts.lock().saved().verdicts.iter().rev().cloned().collect()
    }

    /// Returns how many there were.
    pub fn revoke_verdicts(&self, which: impl Fn(&StoredVerdict) -> bool) -> Result<usize, Words> {
        let mut verdicts = self.verdicts.lock();
        let revoked = verdicts.saved().verdicts.extract_if(.., |stored| which(stored)).count();
        verdicts.save().map_err(not_saved)?;
        Ok(revoked)
    }

    /// Only the owner may say this.
    pub fn declare_harmless(&self, control: JudgedControl) -> Result<(), Words> {
        self.verdicts.lock().add(vec![(control, Opinion::Harmless)], true).map_err(not_saved)
    }
}

#[expect(clippy::needless_pass_by_value, reason = "for map_err")]
fn not_saved(error: io::Error) -> Words {
    words!(
        "This holds only until Tapline restarts, since it could not be saved: {error}.",
        "未能保存（{error}），因此只在 Tapline 重启前有效。"
    )
}
