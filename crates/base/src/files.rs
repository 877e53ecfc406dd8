use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

/// How the name of a file begins while it is being written.
pub const UNFINISHED: &str = ".tapline-unfinished-";

/// Replaces a file so that a crash leaves the old content or the new, never a mix. Only this
/// user can read the result.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = folder_of(path);
    let mut next = tempfile::NamedTempFile::with_prefix_in(UNFINISHED, folder)?;
    next.as_file_mut().write_all(content)?;
    next.as_file().sync_all()?;
    next.persist(path)?;
    File::open(folder)?.sync_all()
}

/// Removes what kills in the middle of [`replace`] have left in a folder, which may hold keys.
pub fn remove_unfinished(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
