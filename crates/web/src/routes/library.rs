//! Saved scripts and routines.

use crate::{
    Console,
    http::{ApiError, Body, IfMatch, Reply, version_of},
};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_agent::{Script, ScriptError, ScriptKind, script_of};
use tapline_base::words;
use tapline_gateway::TaskId;

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/library/{kind}", get(names).post(save))
        .route("/api/library/{kind}/{name}", get(read).delete(remove))
        .route("/api/routine-faults", get(routine_faults))
        .route("/api/script-check", post(check))
        .route("/api/tasks/{task}/script", get(of_task))
}

#[derive(Deserialize)]
struct EditedScript {
    text: String,
    #[serde(default)]
    name: String,
    /// Its name until now, if it is not new.
    was: Option<String>,
}

async fn names(State(console): State<Console>, Path(kind): Path<ScriptKind>) -> Json<Vec<String>> {
    Json(console.backend().library().names(kind))
}

/// Why each routine that cannot run cannot, by its name. Unlike the names, this reads every file.
async fn routine_faults(State(console): State<Console>) -> Reply {
    let check_all = move || {
        let library = console.backend().library();
        let fault = |name: String| {
            let why = library.routine(&name, console.gateway().executor()).err()?;
            Some((name, json!(why)))
        };
        library.names(ScriptKind::Routines).into_iter().filter_map(fault).collect()
    };
    let faults = tokio::task::spawn_blocking(check_all).await;
    Ok(Json(faults.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?))
}

async fn read(State(console): State<Console>, Path((kind, name)): Path<(ScriptKind, String)>) -> Reply {
    let library = console.backend().library();
    let name = library.find(kind, &name).map_err(ApiError::of(StatusCode::NOT_FOUND))?;
    let text = library.read(kind, &name)?;
    Ok(Json(json!({"version": version_of(&text), "text": text, "name": name})))
}

async fn check(
    State(console): State<Console>,
    Body(EditedScript { text, .. }): Body<EditedScript>,
) -> Json<Value> {
    let mistakes = Script::checked(&text, console.gateway().executor()).err().unwrap_or_default();
    Json(json!({"mistakes": mistakes, "blocks": Script::blocks(&text)}))
}

async fn save(
    State(console): State<Console>,
    Path(kind): Path<ScriptKind>,
    if_match: IfMatch,
    Body(draft): Body<EditedScript>,
) -> Reply {
    let library = console.backend().library();
    let name = draft.name.trim();
    let script = Script::checked(&draft.text, console.gateway().executor()).map_err(|mistakes| {
        let ScriptError { line, why } = &mistakes[0];
        words!("Line {line}: {why}", "第 {line} 行：{why}"; why)
    })?;
    if kind == ScriptKind::Routines && !script.is_routine() {
        return Err(words!(
            "A routine needs a line with its request, such as #when turn on dark theme",
            "例程需要一行写明它对应的请求，例如 #when 打开深色模式"
        )
        .into());
    }
    let _one_at_a_time = console.0.saving.lock();
    if_match.check(&draft.was.as_ref().and_then(|was| library.read(kind, was).ok()))?;
    if library.find(kind, name).is_ok_and(|other| Some(other) != draft.was) {
        return Err(ApiError::name_taken());
    }
    if kind == ScriptKind::Routines
        && let Some(other) = library.routine_with_same_wording(&draft.text, draft.was.as_deref())
    {
        let why = words!(
            "The routine “{other}” already answers that request, and with two of them neither would run. Change the #when line, or delete that one.",
            "例程“{other}”已经对应这个请求，两个并存时都不会运行。请修改 #when 行，或删除那个例程。"
        );
        return Err(ApiError::new(StatusCode::CONFLICT, why));
    }
    library.save(kind, name, &draft.text)?;
    if let Some(was) = draft.was.filter(|was| was != name && library.names(kind).contains(was)) {
        if kind == ScriptKind::Scripts {
            console.gateway().follow_script(&was, name)?;
        }
        library.remove(kind, &was)?;
    }
    console.announce("library", &());
    Ok(Json(json!({"name": name, "version": version_of(&library.read(kind, name)?)})))
}

async fn remove(
    State(console): State<Console>,
    Path((kind, name)): Path<(ScriptKind, String)>,
) -> Result<StatusCode, ApiError> {
    console.backend().library().remove(kind, &name)?;
    console.announce("library", &());
    Ok(StatusCode::NO_CONTENT)
}

async fn of_task(State(console): State<Console>, Path(task): Path<TaskId>) -> Reply {
    let text = script_of(console.gateway().history().timeline(task).iter().map(|moment| &moment.event));
    if text.is_empty() {
        let why = words!("No steps of that task are on record.", "没有这个任务的步骤记录。");
        return Err(ApiError::new(StatusCode::NOT_FOUND, why));
    }
    Ok(Json(json!({"text": text})))
}
