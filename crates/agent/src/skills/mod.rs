//! Know-how that enters a conversation only when its app is open or it is chosen by name.

mod file;

pub use file::Skill;

use crate::{
    Task,
    session::{Session, TaskError},
};
use serde::Serialize;
use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};
use tapline_base::{Words, files, text::fold, words};
use tapline_screen::Screen;
use tapline_steps::{ToolLimit, find_app};

const FILE: &str = "SKILL.md";
const MOST_SKILLS: usize = 200;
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
    fn called(&self) -> &str {
        self.skill.as_ref().map_or(&self.name, |skill| &skill.name)
    }

    fn error(&self) -> Option<Words> {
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
        let mut all: Vec<_> = paths.iter().filter_map(|path| read(path)).take(MOST_SKILLS + 1).collect();
        if let Some(one_too_many) = all.get_mut(MOST_SKILLS) {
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
            None if own.len() >= MOST_SKILLS => return Err(too_many()),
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
    words!("There may be at most {MOST_SKILLS} skills.", "技能最多 {MOST_SKILLS} 个。")
}

/// Whether an order says "skill NAME" or "the NAME skill", in either language.
fn names(order: &str, skill: &str) -> bool {
    let spaced = |text: &str| {
        let apart = fold(text).replace("技能", " skill ").replace(|c: char| !c.is_alphanumeric(), " ");
        let apart: String =
            apart.chars().flat_map(|c| if c.is_ascii() { vec![c] } else { vec![' ', c, ' '] }).collect();
        fold(&apart)
    };
    let (order, skill) = (format!(" {} ", spaced(order)), spaced(skill));
    order.contains(&format!(" skill {skill} ")) || order.contains(&format!(" {skill} skill "))
}

/// The skills that an order names. Their limits bind every solver, for the whole task.
pub(crate) fn chosen(task: &Task, session: &mut Session<'_>) -> Result<Vec<Skill>, TaskError> {
    let order = fold(&task.text);
    if !order.contains("skill") && !order.contains("技能") {
        return Ok(Vec::new());
    }
    let all = task.skills.all();
    let mut chosen = Vec::new();
    for file in all.iter().filter(|file| names(&order, file.called())) {
        let skill = file.skill.clone().map_err(|_| TaskError::Fatal(file.error().unwrap_or_default()))?;
        limit_tools(session, &skill, None);
        chosen.push(skill);
    }
    // Without the skill that was asked for, the task would run without its limits.
    let asks_for_one = ["use skill ", "use the skill ", "with skill ", "用技能", "使用技能"];
    if chosen.is_empty() && asks_for_one.iter().any(|opening| order.starts_with(opening)) {
        let names = all.iter().map(SkillFile::called).collect::<Vec<_>>().join(", ");
        return Err(TaskError::Fatal(words!(
            "There is no such skill. There are: {names}.",
            "没有这个技能。现有技能：{names}。"
        )));
    }
    Ok(chosen)
}

fn limit_tools(session: &mut Session<'_>, skill: &Skill, within: Option<Vec<String>>) {
    if let Some(tools) = skill.tools.clone() {
        session.lease.limit_tools(ToolLimit { skill: skill.name.clone(), tools, within });
    }
}

/// What a model has yet to be told in one task.
pub(crate) struct PendingSkills {
    /// Each with the packages that it waits for; `None` waits for nothing.
    waiting: Vec<(Skill, Option<Vec<String>>)>,
}

impl PendingSkills {
    /// The apps' limits are set at once, since a routine or one batch of steps may open an app and act in it.
    pub async fn prepare(task: &Task, chosen: Vec<Skill>, session: &mut Session<'_>) -> Self {
        let files = task.skills.all();
        session.notes.extend(files.iter().filter_map(SkillFile::error));
        let of_apps = files.into_iter().flat_map(|file| file.skill).filter(|skill| !skill.apps.is_empty());
        let of_apps: Vec<_> = of_apps.filter(|skill| !chosen.contains(skill)).collect();
        let by_label = of_apps.iter().flat_map(|skill| &skill.apps).any(|app| !app.contains('.'));
        let apps = if by_label { session.lease.apps().await.unwrap_or_default() } else { Vec::new() };
        let mut waiting: Vec<_> = chosen.into_iter().map(|skill| (skill, None)).collect();
        for skill in of_apps {
            let package =
                |name: &String| find_app(&apps, name).map_or(name, |app| &app.package).to_lowercase();
            let packages = Some(skill.apps.iter().map(package).collect());
            limit_tools(session, &skill, packages.clone());
            waiting.push((skill, packages));
        }
        Self { waiting }
    }

    /// Those whose time has come, each once.
    pub fn due(&mut self, screen: &Screen) -> Vec<String> {
        let due = self.waiting.extract_if(.., |(_, within)| {
            within.as_ref().is_none_or(|apps| ToolLimit::is_on_screen(apps, screen))
        });
        let text = |(Skill { name, tools, know_how, .. }, _)| match tools {
            Some(tools) => format!("Skill {name} (allows only: {}): {know_how}", tools.join(" ")),
            None => format!("Skill {name}: {know_how}"),
        };
        due.map(text).collect()
    }
}
