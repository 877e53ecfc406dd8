//! Saved scripts and routines.

use crate::{
    Console,
    http::{ApiError, Body, Reply},
};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_agent::{Mistake, Script, Shelf, script_of};
use tapline_base::words;
use tapline_gateway::TaskId;

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/library/{shelf}", get(names).post(save))
        .route("/api/library/{shelf}/{name}", get(read).delete(remove))
        .route("/api/script-check", post(check))
        .route("/api/tasks/{task}/script", get(of_task))
}

#[derive(Deserialize)]
struct Draft {
    text: String,
    #[serde(default)]
    name: String,
    /// Its name until now, if it is not new.
    was: Option<String>,
}

async fn names(State(console): State<Console>, Path(shelf): Path<Shelf>) -> Json<Vec<String>> {
    Json(console.backend().library().names(shelf))
}

async fn read(State(console): State<Console>, Path((shelf, name)): Path<(Shelf, String)>) -> Reply {
    let library = console.backend().library();
    let name = library.find(shelf, &name).map_err(ApiError::of(StatusCode::NOT_FOUND))?;
    Ok(Json(json!({"text": library.read(shelf, &name)?, "name": name})))
}

async fn check(State(console): State<Console>, Body(Draft { text, .. }): Body<Draft>) -> Json<Value> {
    let mistakes = Script::checked(&text, console.gateway().executor()).err().unwrap_or_default();
    Json(json!({"mistakes": mistakes, "blocks": Script::blocks(&text)}))
}

async fn save(State(console): State<Console>, Path(shelf): Path<Shelf>, Body(draft): Body<Draft>) -> Reply {
    let (library, name) = (console.backend().library(), draft.name.trim());
    let script = Script::checked(&draft.text, console.gateway().executor()).map_err(|mistakes| {
        let Mistake { line, why } = &mistakes[0];
        words!("Line {line}: {why}", "第 {line} 行：{why}"; why)
    })?;
    if shelf == Shelf::Routines && !script.is_routine() {
        return Err(words!(
            "A routine needs a line with its request, such as #when turn on dark theme",
            "例程需要一行写明它对应的请求，例如 #when 打开深色模式"
        )
        .into());
    }
    if library.find(shelf, name).is_ok_and(|other| Some(other) != draft.was) {
        let taken = words!("That name is taken. Choose another.", "这个名称已被使用，请换一个。");
        return Err(ApiError::new(StatusCode::CONFLICT, taken));
    }
    library.save(shelf, name, &draft.text)?;
    if let Some(was) = draft.was.filter(|was| was != name && library.names(shelf).contains(was)) {
        library.remove(shelf, &was)?;
    }
    Ok(Json(json!({"name": name})))
}

async fn remove(
    State(console): State<Console>,
    Path((shelf, name)): Path<(Shelf, String)>,
) -> Result<StatusCode, ApiError> {
    console.backend().library().remove(shelf, &name)?;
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
