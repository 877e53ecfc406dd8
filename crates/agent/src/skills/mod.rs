//! Know-how that enters a conversation only when its app is open or it is chosen by name.

mod file;

pub use file::Skill;

use serde::Serialize;
use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};
use tapline_base::{Words, files, text::fold, words};

const FILE: &str = "SKILL.md";
const MAX_SKILLS: usize = 200;
const FILE_BYTES: usize = 64 << 10;
const SHIPPED: [&str; 5] = [
    include_str!("../../skills/attendance/SKILL.md"),
    include_str!("../../skills/compare-prices/SKILL.md"),
    include_str!("../../skills/look-only/SKILL.md"),
    include_str!("../../skills/wechat/SKILL.md"),
    include_str!("../../skills/whatsapp/SKILL.md"),
];

/// The shipped skills, and the owner's, which are read afresh for each task that may need them.
#[derive(Clone, Debug, Default)]
pub struct Skills {
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SkillFile {
    /// Its folder's name.
    pub name: String,
    pub shipped: bool,
    pub source: String,
    pub skill: Result<Skill, Words>,
}

impl SkillFile {
    pub(crate) fn called(&self) -> &str {
        self.skill.as_ref().map_or(&self.name, |skill| &skill.name)
    }

    pub(crate) fn error(&self) -> Option<Words> {
        let (name, why) = (&self.name, self.skill.as_ref().err()?);
        Some(words!("The skill {name} cannot be used. {why}", "技能 {name} 无法使用。{why}"; why))
    }
}

impl Skills {
    /// An owner's skill replaces a shipped one of its name.
    pub fn all(&self) -> Vec<SkillFile> {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        let mut all: Vec<_> = paths.iter().filter_map(|path| read(path)).take(MAX_SKILLS + 1).collect();
        if let Some(one_too_many) = all.get_mut(MAX_SKILLS) {
            one_too_many.skill = Err(too_many());
        }
        for (source, skill) in
            SHIPPED.iter().filter_map(|source| Some((source, Skill::parse(source, "").ok()?)))
        {
            if all.iter().all(|own| fold(own.called()) != skill.name) {
                all.push(SkillFile {
                    name: skill.name.clone(),
                    shipped: true,
                    source: (*source).into(),
                    skill: Ok(skill),
                });
            }
        }
        all
    }

    /// Adds a skill, or replaces the one of its name.
    pub fn save(&self, source: &str) -> Result<Skill, Words> {
        let skill = parse(source.as_bytes(), "")?;
        let is_plain = |c: char| c.is_alphanumeric() || "-_ ".contains(c);
        if !(1..=64).contains(&skill.name.chars().count()) || !skill.name.chars().all(is_plain) {
            return Err(words!(
                "Give it a name of up to 64 letters, digits and hyphens.",
                "请填写 name：最多 64 个文字、数字或连字符。"
            ));
        }
        let own: Vec<_> = self.all().into_iter().filter(|file| !file.shipped).collect();
        let name = match own.iter().find(|file| fold(file.called()) == skill.name) {
            Some(file) => &file.name,
            None if own.len() >= MAX_SKILLS => return Err(too_many()),
            None => &skill.name,
        };
        let folder = self.folder()?.join(name);
        let path = main_file(&folder).unwrap_or_else(|| folder.join(FILE));
        let saved = fs::create_dir_all(&folder).and_then(|()| files::replace(&path, source.as_bytes()));
        saved.map_err(cannot_use)?;
        Ok(skill)
    }

    /// Removes the `SKILL.md`, and its folder if nothing else is in it.
    pub fn remove(&self, name: &str) -> Result<(), Words> {
        let folder = self.folder()?.join(name);
        let listed = self.all().iter().any(|file| !file.shipped && file.name == name);
        let path = main_file(&folder).filter(|_| listed);
        fs::remove_file(path.ok_or_else(|| words!("You have no such skill.", "没有这个自定义技能。"))?)
            .map_err(cannot_use)?;
        fs::remove_dir(folder).ok();
        Ok(())
    }

    /// What lies beside the `SKILL.md` in one folder, each with its place in another.
    pub fn other_files(&self, from: &str, to: &str) -> Vec<(PathBuf, PathBuf)> {
        let Some(root) = self.folder.as_ref().filter(|_| from != to) else { return Vec::new() };
        let entries = fs::read_dir(root.join(from)).into_iter().flatten().flatten();
        let others = entries.filter(|entry| !entry.file_name().eq_ignore_ascii_case(FILE));
        others.map(|entry| (entry.path(), root.join(to).join(entry.file_name()))).collect()
    }

    fn folder(&self) -> Result<&Path, Words> {
        self.folder
            .as_deref()
            .ok_or_else(|| words!("There is no folder for skills.", "没有存放技能的文件夹。"))
    }
}

fn main_file(folder: &Path) -> Option<PathBuf> {
    let mut entries = fs::read_dir(folder).ok()?.flatten();
    entries.find(|entry| entry.file_name().eq_ignore_ascii_case(FILE)).map(|entry| entry.path())
}

fn read(folder: &Path) -> Option<SkillFile> {
    let name = folder.file_name()?.to_string_lossy().into_owned();
    if folder.is_file() && name.to_lowercase().ends_with(".md") {
        let why =
            words!("Move it to a folder of its own: NAME/{FILE}.", "请把它放进单独的文件夹：名称/{FILE}。");
        return Some(SkillFile { name, shipped: false, source: String::new(), skill: Err(why) });
    }
    let path = main_file(folder)?;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    let skill = read.map_err(cannot_use).and_then(|_| parse(&bytes, &name));
    Some(SkillFile { name, shipped: false, source: encoding_rs::UTF_8.decode(&bytes).0.into_owned(), skill })
}

fn parse(bytes: &[u8], name: &str) -> Result<Skill, Words> {
    match encoding_rs::UTF_8.decode(bytes) {
        _ if bytes.len() > FILE_BYTES => Err(words!("It is larger than 64 KiB.", "文件超过了 64 KiB。")),
        (_, _, true) => Err(words!("Save it as UTF-8.", "请以 UTF-8 编码保存。")),
        (source, ..) => Skill::parse(&source, name),
    }
}

fn cannot_use(error: std::io::Error) -> Words {
    words!("The skill's file cannot be used: {error}.", "无法使用技能文件：{error}。")
}

fn too_many() -> Words {
    words!("There may be at most {MAX_SKILLS} skills.", "技能最多 {MAX_SKILLS} 个。")
}
