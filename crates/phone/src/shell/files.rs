//! Shared storage through the shell.

use super::{FILE_DEADLINE, ShellPhone};
use crate::{FileEntry, PhoneError, storage};
use bytes::Bytes;

/// Each script exits with this when its path is not there.
const MISSING: i32 = 44;
const ENTER: &str = r#"cd "${EXTERNAL_STORAGE:-/sdcard}" || exit 1;"#;
/// A name may hold anything but `/`, so that is what surrounds it.
const LIST: &str = r#"cd "$1" || exit 44; find . -mindepth 1 -maxdepth 1 -exec stat -c '%f %s %Y %n/' {} +"#;
const FETCH: &str = r#"[ -f "$1" ] || exit 44; head -c "$2" "$1""#;
const SAVE: &str = r#"mkdir -p "${1%/*}" && set -C && cat > "$1""#;

impl ShellPhone {
    pub(super) async fn list(&self, folder: &str) -> Result<Vec<FileEntry>, PhoneError> {
        let listing = self.on_file(LIST, folder, "", Bytes::new()).await?;
        let listing = String::from_utf8_lossy(&listing);
        let parts: Vec<_> = listing.split('/').collect();
        let entry = |[facts, name]: &[&str; 2]| {
            let mut facts = facts.split_whitespace();
            let is_folder = u32::from_str_radix(facts.next()?, 16).ok()? & 0xf000 == 0x4000;
            let (bytes, modified) = (facts.next()?.parse().ok()?, facts.next()?.parse().ok()?);
            Some(FileEntry { name: (*name).into(), bytes: (!is_folder).then_some(bytes), modified })
        };
        let mut entries: Vec<_> = parts.as_chunks().0.iter().filter_map(entry).collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    pub(super) async fn fetch(&self, path: &str, limit: u64) -> Result<Bytes, PhoneError> {
        // A 32-bit phone's `head` takes no larger count.
        let limit = limit.min(i32::MAX as u64 - 1);
        let content = self.on_file(FETCH, path, &(limit + 1).to_string(), Bytes::new()).await?;
        if content.len() as u64 > limit { Err(storage::too_large(path, limit)) } else { Ok(content) }
    }

    pub(super) async fn save(&self, name: &str, content: Bytes) -> Result<String, PhoneError> {
        let there = match self.list(storage::DOWNLOADS).await {
            Err(error) if error == storage::not_found(storage::DOWNLOADS) => Vec::new(),
            listed => listed?,
        };
        let path = storage::free_download_path(name, &there);
        self.on_file(SAVE, &path, "", content).await?;
        Ok(path)
    }

    async fn on_file(&self, script: &str, path: &str, more: &str, input: Bytes) -> Result<Bytes, PhoneError> {
        let (script, inside) =
            (format!("{ENTER} {script}"), format!("./{}", storage::parts(path)?.join("/")));
        let output = self
            .within(FILE_DEADLINE, self.shell.run(&["sh", "-c", &script, "sh", &inside, more], input))
            .await?;
        match output.status {
            0 => Ok(output.stdout),
            MISSING => Err(storage::not_found(path)),
            _ => Err(output.failure("sh")),
        }
    }
}
