//! Saved scripts and routines: one text file each, which the owner may also edit by hand.

mod index;

pub(crate) use index::Entry;

use crate::{Script, ScriptError, app_map::AppMaps};
use index::Index;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};
use tapline_base::{
    Words, files,
    text::{cut, fold},
    words,
};
use tapline_steps::Executor;

const FORMAT: &str = "#format 1";
const STAND_IN_FOLDER: &str = "demo";
const MAX_FILES: usize = 2_000;
/// A file's name may have 255.
const NAME_BYTES: usize = 240;
/// Above the longest script, so that the parser is the one to refuse.
const MAX_BYTES: u64 = 128 << 10;
const NOT_IN_NAMES: &str = "/\\:*?\"<>|";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScriptKind {
    Scripts,
    Routines,
}

pub struct Library {
    folder: PathBuf,
    index: Mutex<Index>,
}

impl Library {
    /// Reads nothing yet.
    pub fn new(data_folder: &Path) -> Arc<Self> {
        Arc::new(Self { folder: data_folder.to_owned(), index: Mutex::default() })
    }

    /// Reads the routines' wordings now, so that the first order does not wait for them.
    pub fn warm_up(&self) {
        drop(self.index());
    }

    /// In order.
    pub fn names(&self, kind: ScriptKind) -> Vec<String> {
        let files = fs::read_dir(self.folder_of(kind)).into_iter().flatten().flatten();
        let mut names: Vec<_> = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".txt")?.to_owned()))
            .collect();
        names.sort_by_cached_key(|name| fold(name));
        names
    }

    /// The saved name that a person means by this one.
    pub fn find(&self, kind: ScriptKind, name: &str) -> Result<String, Words> {
        let names = self.names(kind);
        let name = name.trim();
        let wanted = fold(crate::plain_words::unquoted(name).unwrap_or(name));
        let found = names.iter().find(|saved| *saved == name).or_else(|| {
            names
                .iter()
                .find(|saved| fold(saved) == wanted || Some(&*fold(saved)) == wanted.strip_suffix(".txt"))
        });
        let name = cut(name, NAME_BYTES);
        found.cloned().ok_or_else(|| match kind {
            ScriptKind::Scripts => words!("No script is called “{name}”.", "没有名为“{name}”的脚本。"),
            ScriptKind::Routines => words!("No routine is called “{name}”.", "没有名为“{name}”的例程。"),
        })
    }

    pub fn read(&self, kind: ScriptKind, name: &str) -> Result<String, Words> {
        let text = Self::read_file(&self.file(kind, name)?)?;
        Ok(text.strip_prefix(FORMAT).and_then(|rest| rest.strip_prefix('\n')).unwrap_or(&text).to_owned())
    }

    /// A routine that can run, or else its file, and the line of its first mistake.
    pub fn routine(&self, name: &str, executor: &Executor) -> Result<Script, Words> {
        let path = self.file(ScriptKind::Routines, name)?;
        let text = Self::read_file(&path)?;
        let path = path.display();
        let script = Script::checked(&text, executor).map_err(|mistakes| {
            let ScriptError { line, why } = &mistakes[0];
            words!("{path}, line {line}: {why}", "{path} 第 {line} 行：{why}"; why)
        })?;
        Some(script).filter(Script::is_routine).ok_or_else(|| {
            words!(
                "{path} answers no request. Add a line such as #when turn on dark theme.",
                "{path} 没有对应的请求。请添加一行，例如 #when 打开深色模式。"
            )
        })
    }

    /// Where a stand-in for the model keeps its routines, apart from the owner's.
    pub fn for_demo(&self) -> Arc<Self> {
        Self::new(&self.folder.join(STAND_IN_FOLDER))
    }

    pub(crate) fn app_maps(&self) -> AppMaps {
        AppMaps::in_folder(&self.folder)
    }

    pub fn forget_demo(&self) {
        fs::remove_dir_all(self.folder.join(STAND_IN_FOLDER)).ok();
    }

    /// Any file that holds a script.
    pub fn read_file(path: &Path) -> Result<String, Words> {
        let mut bytes = Vec::new();
        let read = fs::File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| cannot_use(path, &error))?;
        let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
        if damaged && (bytes.len() as u64) < MAX_BYTES || text.contains('\0') {
            let path = path.display();
            return Err(words!(
                "{path} is not UTF-8 text. Save it as UTF-8.",
                "{path} 不是 UTF-8 文本，请另存为 UTF-8。"
            ));
        }
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// Adds or replaces one. The caller has checked the text.
    pub fn save(&self, kind: ScriptKind, name: &str, text: &str) -> Result<(), Words> {
        let path = self.file(kind, name)?;
        if !path.exists() && self.names(kind).len() >= MAX_FILES {
            return Err(words!(
                "At most {MAX_FILES} scripts and as many routines are kept. Delete some.",
                "脚本和例程各最多保存 {MAX_FILES} 个，请先删除一些。"
            ));
        }
        let content = format!("{FORMAT}\n{}\n", text.trim_end());
        self.change(kind, name, Some(text), || {
            fs::create_dir_all(self.folder_of(kind)).and_then(|()| files::replace(&path, content.as_bytes()))
        })
    }

    pub fn remove(&self, kind: ScriptKind, name: &str) -> Result<(), Words> {
        let path = self.file(kind, name)?;
        self.change(kind, name, None, || {
            fs::remove_file(path.with_extension("old")).ok();
            fs::remove_file(&path)
        })
    }

    /// Those that were dropped go too.
    pub fn forget_routines(&self) -> Result<(), Words> {
        let mut index = self.index.lock();
        let folder = self.folder_of(ScriptKind::Routines);
        *index = Index::default();
        fs::remove_dir_all(&folder)
            .or_else(|error| if folder.exists() { Err(cannot_use(&folder, &error)) } else { Ok(()) })
    }

    /// The owner may have edited it, so its text stays, as `NAME.old`.
    pub(crate) fn retire_routine(&self, name: &str) -> Result<(), Words> {
        let path = self.file(ScriptKind::Routines, name)?;
        self.change(ScriptKind::Routines, name, None, || fs::rename(&path, path.with_extension("old")))
    }

    fn change(
        &self,
        kind: ScriptKind,
        name: &str,
        text: Option<&str>,
        write: impl FnOnce() -> io::Result<()>,
    ) -> Result<(), Words> {
        let mut index = self.index();
        write().map_err(|error| cannot_use(&self.folder_of(kind).join(name), &error))?;
        if kind == ScriptKind::Routines {
            index.routines.remove(name);
            index.routines.extend(text.map(|text| (name.to_owned(), Entry::of(text))));
            index.as_of = self.routines_changed();
        }
        Ok(())
    }

    fn folder_of(&self, kind: ScriptKind) -> PathBuf {
        self.folder.join(if kind == ScriptKind::Scripts { "scripts" } else { "routines" })
    }

    fn file(&self, kind: ScriptKind, name: &str) -> Result<PathBuf, Words> {
        let is_plain =
            !name.contains(|c: char| c.is_control() || NOT_IN_NAMES.contains(c)) && !name.starts_with('.');
        if is_plain && name == name.trim() && (1..=NAME_BYTES).contains(&name.len()) {
            return Ok(self.folder_of(kind).join(format!("{name}.txt")));
        }
        let han = NAME_BYTES / 3;
        Err(words!(
            "A name has 1 to {NAME_BYTES} letters ({han} in Chinese), no dot at its start, and none of {NOT_IN_NAMES}",
            "名称为 1 到 {han} 个汉字（或 {NAME_BYTES} 个字母），不能以点开头，也不能包含 {NOT_IN_NAMES}"
        ))
    }
}

fn cannot_use(path: &Path, error: &io::Error) -> Words {
    let path = path.display();
    words!("Cannot use {path}: {error}", "无法使用 {path}：{error}")
}
