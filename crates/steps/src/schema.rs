//! Tools' JSON Schemas: made as short as they can be, since every model call pays for them, and
//! used to read arguments as models really write them.

use crate::step::RISKY;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};
use tapline_base::{Words, words};

pub fn of<Args: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = shortened(settings.into_generator().into_root_schema_for::<Args>().as_value());
    // A struct's description is a comment for us, and some servers insist on `properties`.
    if let Some(root) = schema.as_object_mut() {
        root.shift_remove("description");
        root.entry("properties").or_insert_with(|| json!({}));
    }
    schema
}

fn shortened(schema: &Value) -> Value {
    let not_null =
        |list: &[Value]| list.iter().filter(|v| !v.is_null() && *v != "null").cloned().collect::<Vec<_>>();
    let kept = schema.as_object().into_iter().flatten().filter_map(|(key, value)| {
        let value = match (key.as_str(), value) {
            ("type", Value::Array(types)) => not_null(types).into_iter().next()?,
            ("enum", Value::Array(choices)) => not_null(choices).into(),
            ("type" | "description" | "required", _) => value.clone(),
            ("items", _) => shortened(value),
            ("properties", Value::Object(fields)) => {
                fields.iter().map(|(name, field)| (name.clone(), shortened(field))).collect()
            }
            _ => return None,
        };
        Some((key.clone(), value))
    });
    kept.collect()
}

/// `args` with `"3"`, `3.0` and `"True"` turned into what the schema asks for. An unknown
/// argument is refused, since leaving it out could change what the step means.
pub fn conform(schema: &Value, args: &Map<String, Value>) -> Result<Value, Words> {
    let fields = &schema["properties"];
    let required =
        |name: &str| schema["required"].as_array().is_some_and(|all| all.iter().any(|n| n == name));
    args.iter()
        .filter(|(name, value)| *name != RISKY && !value.is_null() && (*value != "" || required(name)))
        .map(|(name, value)| match fields.get(name) {
            Some(field) => match coerced(field, value) {
                None if field["type"] == "integer" => {
                    Err(words!("“{name}” must be a number.", "“{name}”必须是数字。"))
                }
                coerced => Ok((name.clone(), coerced.unwrap_or_else(|| value.clone()))),
            },
            None => {
                let known = fields
                    .as_object()
                    .into_iter()
                    .flat_map(Map::keys)
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(", ");
                Err(words!(
                    "There is no argument “{name}”. It takes: {known}.",
                    "没有“{name}”这个参数。可用的参数：{known}。"
                ))
            }
        })
        .collect()
}

fn coerced(field: &Value, value: &Value) -> Option<Value> {
    match (field["type"].as_str()?, value) {
        ("integer", Value::String(text)) => coerced(field, &text.trim().parse::<f64>().ok()?.into()),
        ("number", Value::String(text)) => {
            Some(text.trim().trim_end_matches('%').parse::<f64>().ok()?.into())
        }
        ("integer", Value::Number(number)) => Some((number.as_f64()?.round() as i64).into()),
        ("boolean" | "array" | "object", Value::String(text)) => {
            serde_json::from_str(text).or_else(|_| serde_json::from_str(&text.to_lowercase())).ok()
        }
        ("string", Value::String(text)) if field.get("enum").is_some() => {
            Some(text.trim().to_lowercase().replace([' ', '-'], "_").into())
        }
        ("string", Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        _ => None,
    }
}
