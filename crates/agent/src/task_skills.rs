//! Which skills apply to a task: their limits on tools, and when the model is told of each.

use crate::{
    Task,
    session::{Session, TaskError},
    skills::{Skill, SkillFile},
};
use tapline_base::{text::fold, words};
use tapline_screen::Screen;
use tapline_steps::{ToolLimit, find_app};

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

    pub fn waits_for(&self, package: &str) -> bool {
        let mut packages = self.waiting.iter().flat_map(|(_, within)| within.iter().flatten());
        packages.any(|other| other.eq_ignore_ascii_case(package))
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
