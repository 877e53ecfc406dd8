use crate::{
    Console,
    http::{ApiError, Body, IfMatch, Reply, version_of},
};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{delete, get},
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs;
use tapline_agent::{Skill, SkillFile, optional_tools};
use tapline_base::{Words, text::fold, words};
use tapline_phone::App;
use tapline_steps::find_app;

pub fn routes() -> Router<Console> {
    Router::new().route("/api/skills", get(list).post(save)).route("/api/skills/{name}", delete(remove))
}

async fn list(State(console): State<Console>) -> Json<Vec<Value>> {
    let executor = console.gateway().executor();
    let apps = executor.apps().await.ok();
    let tools: Vec<_> =
        executor.registered().into_iter().chain(optional_tools()).map(|tool| tool.name).collect();
    let entry = |file: SkillFile| {
        // A shipped skill is for whoever has its app.
        let own = file.skill.as_ref().ok().filter(|_| !file.shipped);
        let warnings = own.map(|skill| [unknown_tools(skill, &tools), unknown_apps(skill, apps.as_deref())]);
        let mut entry = json!(file);
        entry["version"] = version_of(&file.source).into();
        entry["warnings"] = warnings.into_iter().flatten().flatten().map(|why| json!(why)).collect();
        entry
    };
    Json(console.gateway().skills().all().into_iter().map(entry).collect())
}

fn unknown_tools(skill: &Skill, tools: &[&str]) -> Option<Words> {
    let unknown = skill.tools.as_ref()?.iter().map(String::as_str).filter(|name| !tools.contains(name));
    let unknown = unknown.collect::<Vec<_>>().join(", ");
    let known = tools.join(", ");
    (!unknown.is_empty()).then(|| {
        words!(
            "No tool is called {unknown}, so that allows nothing. The tools are: {known}.",
            "没有名为 {unknown} 的工具，写了也不起作用。可用的工具：{known}。"
        )
    })
}

/// `apps` is `None` while the phone cannot be reached.
fn unknown_apps(skill: &Skill, apps: Option<&[App]>) -> Option<Words> {
    let apps = apps?;
    let unknown = skill.apps.iter().map(String::as_str).filter(|name| find_app(apps, name).is_err());
    let unknown = unknown.collect::<Vec<_>>().join(", ");
    (!unknown.is_empty()).then(|| {
        words!(
            "No app on this phone is called {unknown}, so the skill and its limits do not apply there. Check the name, or install the app.",
            "这部手机上没有名为 {unknown} 的应用，技能及其限制不会在那里生效。请检查名称，或安装该应用。"
        )
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EditedSkill {
    source: String,
    /// Its folder's name until now, if it is not new.
    was: Option<String>,
}

/// The name in its text, or its folder's if that cannot be read.
fn skill_name(file: &SkillFile) -> String {
    file.skill.as_ref().map_or_else(|_| fold(&file.name), |skill| skill.name.clone())
}

async fn save(
    State(console): State<Console>,
    if_match: IfMatch,
    Body(EditedSkill { source, was }): Body<EditedSkill>,
) -> Reply {
    let skills = console.gateway().skills();
    let name = Skill::parse(&source, "")?.name;
    let _one_at_a_time = console.0.saving.lock();
    let is_edited = |file: &SkillFile| Some(&file.name) == was.as_ref();
    let before = skills.all();
    if_match.check(&before.iter().find(|file| is_edited(file)).map(|file| &file.source))?;
    let has_name = |file: &SkillFile| skill_name(file) == name || fold(&file.name) == name;
    if before.iter().any(|file| has_name(file) && !is_edited(file)) {
        return Err(ApiError::name_taken());
    }
    let renamed = before.iter().find(|file| is_edited(file) && !file.shipped && skill_name(file) != name);
    let moves = renamed.map_or_else(Vec::new, |file| skills.other_files(&file.name, &name));
    // A deleted skill leaves its other files in the folder of its name.
    if moves.iter().any(|(_, to)| to.symlink_metadata().is_ok()) {
        return Err(ApiError::name_taken());
    }
    skills.save(&source)?;
    let own: Vec<_> = skills.all().into_iter().filter(|file| !file.shipped).collect();
    if let Some(renamed) = own.iter().find(|file| is_edited(file) && skill_name(file) != name) {
        for (from, to) in moves {
            fs::rename(&from, to).map_err(|error| {
                let from = from.display();
                words!(
                    "It is saved under both names, since {from} cannot be moved: {error}.",
                    "无法移动 {from}：{error}。新旧两个名称的技能都已保留。"
                )
            })?;
        }
        skills.remove(&renamed.name)?;
    }
    let folder = own.iter().find(|file| skill_name(file) == name).map(|file| &file.name);
    Ok(Json(json!({"name": folder, "version": version_of(&source)})))
}

async fn remove(State(console): State<Console>, Path(name): Path<String>) -> Result<StatusCode, ApiError> {
    console.gateway().skills().remove(&name)?;
    Ok(StatusCode::NO_CONTENT)
}
