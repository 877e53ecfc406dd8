use crate::{
    Console,
    http::{ApiError, Body},
};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tapline_agent::optional_tools;
use tapline_config::Changes;
use tapline_steps::{ToolInfo, ToolSettings};

pub fn routes() -> Router<Console> {
    Router::new().route("/api/tools", get(list)).route("/api/tools/{name}", post(switch))
}

async fn list(State(console): State<Console>) -> Json<Vec<Value>> {
    let executor = console.gateway().executor();
    let device = executor.device().await.ok();
    let entry = |tool: ToolInfo, is_step: bool| {
        let here = device.as_ref().filter(|_| is_step).map(|device| executor.on_device(tool.name, device));
        let on = executor.is_on(tool.name);
        let unsupported = here == Some(None);
        let mut entry = json!(here.flatten().unwrap_or(tool));
        entry["on"] = on.into();
        entry["unsupported"] = unsupported.into();
        entry["runs"] = (is_step && on && !unsupported).into();
        entry
    };
    let steps = executor.registered().into_iter().map(|tool| entry(tool, true));
    Json(steps.chain(optional_tools().map(|tool| entry(tool, false))).collect())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Switch {
    on: bool,
}

async fn switch(
    State(console): State<Console>,
    Path(name): Path<String>,
    Body(Switch { on }): Body<Switch>,
) -> Result<StatusCode, ApiError> {
    let mut tools = console.gateway().executor().registered().into_iter().chain(optional_tools());
    if !tools.any(|tool| tool.name == name) {
        return Err(StatusCode::NOT_FOUND.into());
    }
    let change = move |settings: &Value| {
        let listed = settings["tools"]["off"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut off: Vec<_> = listed.filter(|other| !other.trim().eq_ignore_ascii_case(&name)).collect();
        let mut keys = Map::new();
        // A tool that must be opted into has a key of its own.
        if ToolSettings::default().opted_in(&name).is_some() {
            keys.insert(name.clone(), on.into());
        } else if !on {
            off.push(&name);
        }
        keys.insert("off".into(), off.into());
        Ok::<_, ApiError>(Changes::from([("tools".into(), keys)]))
    };
    console.change_settings(change).await?;
    Ok(StatusCode::NO_CONTENT)
}
