//! The rules of shared storage that every back end keeps.

use crate::{FileEntry, PhoneError};
use tapline_base::{text::is_invisible, words};

pub const DOWNLOADS: &str = "Download";

/// The names along a path. One that could lead out of shared storage is refused.
pub fn parts(path: &str) -> Result<Vec<&str>, PhoneError> {
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.contains(&"..") || path.contains('\0') {
        return Err(PhoneError::Failed(words!(
            "{path} is not a path inside shared storage, such as Download/a.pdf.",
            "{path} 不是共享存储内的路径（例如 Download/a.pdf）。"
        )));
    }
    Ok(parts)
}

/// A path under `Download` for a name from anywhere, which none of the files there has.
pub fn free_download_path(name: &str, there: &[FileEntry]) -> String {
    // Shared storage follows FAT: these signs are illegal, letter case is ignored, and a name has
    // at most 255 bytes.
    let illegal = |c: char| c.is_control() || is_invisible(c) || r#"/\:*?"<>|"#.contains(c);
    let name = name.replace(illegal, "_");
    let name = Some(name.trim_matches(['.', ' '])).filter(|name| !name.is_empty()).unwrap_or("file");
    let (stem, ending) =
        name.split_at(name.rfind('.').filter(|dot| name.len() - dot <= 16).unwrap_or(name.len()));
    let stem = &stem[..stem.floor_char_boundary(200)];
    let taken: std::collections::HashSet<_> = there.iter().map(|entry| entry.name.to_lowercase()).collect();
    let mut names =
        (0..).map(|n| if n == 0 { format!("{stem}{ending}") } else { format!("{stem} ({n}){ending}") });
    format!("{DOWNLOADS}/{}", names.find(|name| !taken.contains(&name.to_lowercase())).unwrap_or_default())
}

pub fn not_found(path: &str) -> PhoneError {
    PhoneError::Failed(words!("The phone has no {path}.", "手机上没有 {path}。"))
}

pub fn too_large(path: &str, limit: u64) -> PhoneError {
    PhoneError::Failed(words!("{path} is larger than {limit} bytes.", "{path} 超过了 {limit} 字节。"))
}
