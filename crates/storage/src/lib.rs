//! The data folder and the ways in which things are kept there: plain files, checked lists, rotated
//! JSON lines, and a database for messages on their way. It does not know what the data means.

mod database;
mod folder;
mod journal;
mod lists;
mod saved_list;
mod store;

pub use folder::{DataFolder, FolderError};
pub use journal::Journal;
pub use saved_list::SavedList;
pub use store::{Batch, Store};

use std::{fmt::Display, path::Path};
use tapline_base::{Words, words};

pub(crate) fn cannot_use(path: &Path, error: impl Display) -> Words {
    let path = path.display();
    words!(
        "Cannot use {path}: {error}. Check the free space there, and that this user may write to it.",
        "无法使用 {path}：{error}。请检查剩余空间，以及当前用户是否有写入权限。"
    )
}
