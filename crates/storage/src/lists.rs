//! What an owner has set up, such as who the owners are: JSON lists that survive damage. Each has
//! a spare copy, and each entry a checksum of its own, so that one may still be removed by hand.

use super::{DataFolder, cannot_use, folder::parse};
use ring::digest::{SHA256, digest};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use std::fs;
use tapline_base::{Words, files, words};

const CHECK: &str = "check";

type Entry = Map<String, Value>;

impl DataFolder {
    /// Empty if the file is missing.
    pub(crate) fn read_list<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>, Words> {
        let spare_name = backup_name(name);
        let Some(bytes) = self.bytes(name)? else { return Ok(Vec::new()) };
        let spare = self.bytes(&spare_name)?;
        let in_spare = spare.as_deref().and_then(verified::<T>);
        let nothing_lost = words!("Nothing was lost, as there was a copy.", "因为有副本，没有丢失任何内容。");
        let (list, whole) = match (verified(&bytes), in_spare, spare) {
            (Some(list), Some(_), Some(spare)) if spare == bytes => return Ok(list),
            (Some(list), None, Some(_)) => {
                self.set_aside(&spare_name, &nothing_lost)?;
                (list, bytes)
            }
            (Some(list), ..) => (list, bytes),
            (None, Some(list), Some(spare)) => {
                self.set_aside(name, &nothing_lost)?;
                // Renamed, since that needs no free space.
                let path = self.path().join(name);
                fs::rename(self.path().join(spare_name), &path).map_err(|error| cannot_use(&path, error))?;
                (list, spare)
            }
            (None, ..) => {
                self.set_aside(
                    name,
                    &words!("What it held must be set up again.", "其中的内容需要重新设置。"),
                )?;
                return Ok(Vec::new());
            }
        };
        self.write_backup(name, &whole);
        Ok(list)
    }

    pub(crate) fn write_list(&self, name: &str, list: &[impl Serialize]) -> Result<(), Words> {
        let path = self.path().join(name);
        let write = || {
            let mut entries: Vec<Entry> = serde_json::from_slice(&serde_json::to_vec(list)?)?;
            entries.iter_mut().for_each(|entry| drop(entry.insert(CHECK.into(), checksum(entry))));
            let json = serde_json::to_vec_pretty(&entries)?;
            files::replace(&path, &json).map(|()| json)
        };
        self.write_backup(name, &write().map_err(|error| cannot_use(&path, error))?);
        Ok(())
    }

    /// No spare is better than an old one, which could bring a removed owner back.
    fn write_backup(&self, name: &str, json: &[u8]) {
        let spare = self.path().join(backup_name(name));
        if files::replace(&spare, json).is_err() {
            fs::remove_file(spare).ok();
        }
    }
}

fn backup_name(name: &str) -> String {
    format!("{name}.spare")
}

fn checksum(entry: &Entry) -> Value {
    hex::encode(&digest(&SHA256, &serde_json::to_vec(entry).unwrap_or_default()).as_ref()[..8]).into()
}

fn verified<T: DeserializeOwned>(bytes: &[u8]) -> Option<Vec<T>> {
    let verify = |mut entry: Entry| {
        (entry.shift_remove(CHECK)? == checksum(&entry)).then(|| serde_json::from_value(entry.into()).ok())?
    };
    parse::<Vec<Entry>>(bytes)?.into_iter().map(verify).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn no_flipped_bit_changes_an_entry() {
        let temp = tempfile::tempdir().unwrap();
        let (folder, list) = (DataFolder::open(temp.path()).unwrap(), [json!({"id": "7", "name": "安"})]);
        folder.write_list("list", &list).unwrap();
        let whole = fs::read(temp.path().join("list")).unwrap();
        assert_eq!(verified::<Value>(&whole).unwrap(), list);
        for bit in 0..whole.len() * 8 {
            let mut bytes = whole.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert!(verified::<Value>(&bytes).is_none_or(|read| read == list), "bit {bit}");
        }
    }

    #[test]
    fn an_entry_removed_by_hand_does_not_come_back_from_the_spare() {
        let temp = tempfile::tempdir().unwrap();
        let (folder, path) = (DataFolder::open(temp.path()).unwrap(), temp.path().join("list"));
        folder.write_list("list", &[json!({"id": "7"}), json!({"id": "8"})]).unwrap();
        let entries: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        fs::write(&path, format!("\u{feff}[\r\n{}\r\n]\r\n", entries[1])).unwrap();
        assert_eq!(folder.read_list::<Value>("list").unwrap(), [json!({"id": "8"})]);
        assert!(folder.damaged().is_empty());

        fs::write(&path, "").unwrap();
        assert_eq!(folder.read_list::<Value>("list").unwrap(), [json!({"id": "8"})]);
        fs::remove_file(&path).unwrap();
        assert!(folder.read_list::<Value>("list").unwrap().is_empty());
    }
}
