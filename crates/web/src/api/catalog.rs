//! The registry's tools, as programs see them.

use super::{Api, forbidden, request::LARGEST_NUMBER};
use crate::http::ApiError;
use axum::{Extension, Json, http::StatusCode};
use serde_json::{Map, Value, json};
use tapline_steps::{Step, ToolInfo};

pub const ELEMENT: &str = "element";
pub const APPROVAL: &str = "approval";
/// They work only within an owner's own order.
const OWNERS_TOOLS: [&str; 2] = ["schedule", "remember"];

impl Api {
    /// Those that are on. While the phone is out of reach, also those that it may turn out to lack.
    pub(super) async fn tools(&self) -> Vec<ToolInfo> {
        let executor = self.0.gateway.executor();
        let mut tools =
            executor.device().await.map_or_else(|_| executor.registered(), |it| executor.offered(&it));
        tools.retain(|tool| executor.is_on(tool.name) && !OWNERS_TOOLS.contains(&tool.name));
        tools.into_iter().map(published).collect()
    }

    pub(super) fn tool(&self, name: &str) -> Result<ToolInfo, ApiError> {
        let executor = self.0.gateway.executor();
        let why = || executor.check(&Step::new(name, Value::Null)).err().unwrap_or_default();
        match executor.registered().into_iter().find(|tool| tool.name == name) {
            Some(tool) if executor.is_on(name) => Ok(published(tool)),
            Some(_) => Err(forbidden("tool_off", why())),
            None => Err(ApiError::new(StatusCode::NOT_FOUND, why()).with("code", "no_such_tool")),
        }
    }
}

/// With elements named by their read, and room for an approval's token.
fn published(mut tool: ToolInfo) -> ToolInfo {
    let fields = &mut tool.parameters["properties"];
    for (name, field) in fields.as_object_mut().into_iter().flat_map(Map::iter_mut) {
        if name == ELEMENT {
            *field = json!({"type": "string", "pattern": "^[0-9]{1,15}-[0-9]{1,6}$", "description": "as on the last screen: 7-14"});
        } else if field["type"] == "integer" {
            (field["minimum"], field["maximum"]) = (0.into(), LARGEST_NUMBER.into());
        }
    }
    if !tool.only_looks {
        fields["risky"] = json!({"type": "boolean", "description": "ask the owner first"});
    }
    fields[APPROVAL] = json!({"type": "string", "description": "the token that this same call was given"});
    tool.parameters["additionalProperties"] = false.into();
    tool
}

pub fn description(tool: &ToolInfo) -> String {
    match tool.description {
        "" => tool.about.en.clone(),
        written => written.to_owned(),
    }
}

pub async fn list(Extension(api): Extension<Api>) -> Json<Value> {
    let entry = |tool: &ToolInfo| {
        json!({
            "name": tool.name,
            "description": description(tool),
            "read_only": tool.only_looks,
            "parameters": tool.parameters,
        })
    };
    Json(json!({"tools": api.tools().await.iter().map(entry).collect::<Vec<_>>()}))
}
