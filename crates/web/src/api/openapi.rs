//! The OpenAPI document: one path for each tool that this phone offers now, and the fixed ones.

use super::{
    Api, catalog, questions,
    request::{BLANKS, LONGEST_WAIT_SECONDS},
    tasks,
};
use axum::{Extension, Json};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

const FAILURES: [(&str, &str); 8] = [
    ("400", "The request is wrong; `field` says where"),
    ("401", "The token is missing or wrong"),
    ("403", "The owner or the settings do not allow it"),
    ("404", "There is no such thing"),
    ("409", "Not in this state of the phone; `code` says why"),
    ("413", "The body is too large"),
    ("429", "The owner has been asked too often"),
    ("503", "The phone is out of reach"),
];

pub async fn document(Extension(api): Extension<Api>) -> Json<Value> {
    let mut paths = fixed_paths();
    for tool in api.tools().await {
        let mut run = Operation::new(tool.name, &catalog::description(&tool), "200", Some("Done")).waits();
        run.0["responses"]["202"] = response("Nothing was done yet; the owner has been asked", "Waiting");
        paths[format!("/tools/{}", tool.name)] = json!({"post": run.takes(tool.parameters).0});
    }
    Json(json!({
        "openapi": "3.1.0",
        "info": {"title": "Tapline control API", "version": env!("CARGO_PKG_VERSION")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}, "schemas": schemas()},
    }))
}

fn fixed_paths() -> Value {
    let new = Operation::new;
    let mut events = new("follow_task", "The task at each change, until it ends", "200", None).of("id");
    events.0["responses"]["200"]["content"] = json!({"text/event-stream": {}});
    json!({
        "/screen": {"get": new("screen", "Read the screen", "200", Some("Screen")).0},
        "/tools": {"get": new("tools", "The tools that can be called", "200", Some("Tools")).0},
        "/approvals/{token}": {"delete": new("withdraw", "Take a request for approval back", "204", None).of("token").0},
        "/tasks": {
            "post": new("start_task", "Give the built-in agent a task", "202", Some("Task")).takes(text_body(tasks::TEXT_CHARS)).0,
        },
        "/tasks/{id}": {
            "get": new("task", "A task, once it has ended or is asking", "200", Some("Task")).of("id").waits().0,
        },
        "/tasks/{id}/cancel": {"post": new("cancel_task", "Stop a task", "200", Some("Task")).of("id").0},
        "/tasks/{id}/events": {"get": events.0},
        "/tasks/{id}/answer": {
            "post": new("answer_task", "Answer a task that is asking", "204", None).of("id").takes(text_body(tasks::TEXT_CHARS)).0,
        },
        "/ask": {
            "post": new("ask", "Ask the owner yes or no", "202", Some("Question")).takes(text_body(questions::TEXT_CHARS)).0,
        },
        "/ask/{id}": {"get": new("question", "The owner's answer", "200", Some("Question")).of("id").waits().0},
    })
}

struct Operation(Value);

impl Operation {
    fn new(id: &str, summary: &str, status: &str, schema: Option<&str>) -> Self {
        let success = schema.map_or(json!({"description": summary}), |schema| response(summary, schema));
        let failures = FAILURES.map(|(status, why)| (status.to_owned(), response(why, "Error")));
        let responses: Map<_, _> = [(status.to_owned(), success)].into_iter().chain(failures).collect();
        Self(json!({"operationId": id, "summary": summary, "parameters": [], "responses": responses}))
    }

    fn of(self, name: &str) -> Self {
        self.with(json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))
    }

    fn waits(self) -> Self {
        self.with(json!({
            "name": "wait",
            "in": "query",
            "description": "Seconds to wait for the owner or the task",
            "schema": {"type": "integer", "minimum": 0, "maximum": LONGEST_WAIT_SECONDS},
        }))
    }

    fn with(mut self, parameter: Value) -> Self {
        if let Some(parameters) = self.0["parameters"].as_array_mut() {
            parameters.push(parameter);
        }
        self
    }

    fn takes(mut self, schema: Value) -> Self {
        let required = schema.get("required").is_some();
        self.0["requestBody"] =
            json!({"required": required, "content": {"application/json": {"schema": schema}}});
        self
    }
}

pub fn text_body(most_chars: usize) -> Value {
    let text =
        json!({"type": "string", "minLength": 1, "maxLength": most_chars, "pattern": format!("[^{BLANKS}]")});
    json!({"type": "object", "properties": {"text": text}, "required": ["text"], "additionalProperties": false})
}

fn response(description: &str, schema: &str) -> Value {
    json!({"description": description, "content": {"application/json": {"schema": named(schema)}}})
}

fn named(schema: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{schema}")})
}

/// An object that always has these fields.
fn object(fields: Value) -> Value {
    let names: Vec<_> = fields.as_object().into_iter().flat_map(Map::keys).collect();
    json!({"type": "object", "required": names, "properties": fields})
}

fn derived<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| {
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
    });
    settings.into_generator().into_root_schema_for::<T>().into()
}

fn schemas() -> Value {
    let [text, number, flag] = ["string", "integer", "boolean"].map(|kind| json!({"type": kind}));
    let list = |item: Value| json!({"type": "array", "items": item});
    let element = object(json!({
        "name": text, "n": number, "line": text, "texts": list(text.clone()), "id": text,
        "bounds": list(number.clone()), "clickable": flag, "editable": flag, "scrollable": flag,
        "value": {"type": ["string", "null"]}, "checked": {"type": ["boolean", "null"]},
    }));
    let tool = object(
        json!({"name": text, "description": text, "read_only": flag, "parameters": {"type": "object"}}),
    );
    let error = json!({"type": "object", "required": ["code", "message"], "properties": {
        "code": text, "message": text, "field": text, "running": text, "retry_in_seconds": number,
        "screen": named("Screen"),
    }});
    json!({
        "Screen": object(json!({
            "generation": number, "app": text, "size": object(json!({"width": number, "height": number})),
            "text": text, "elements": list(element),
        })),
        "Attachment": object(json!({"name": text, "type": text, "base64": text})),
        "Done": object(json!({
            "done": {"const": true}, "did": text, "acted": flag, "changed": flag, "found": text,
            "screen": {"anyOf": [named("Screen"), {"type": "null"}]}, "attachments": list(named("Attachment")),
        })),
        "Waiting": object(json!({
            "done": {"const": false}, "approval": text, "risk": derived::<tapline_steps::Risk>(),
            "summary": text, "message": text,
        })),
        "Tools": object(json!({"tools": list(tool)})),
        "Task": derived::<tasks::Task>(),
        "Question": derived::<questions::Question>(),
        "Error": object(json!({"error": error})),
    })
}
