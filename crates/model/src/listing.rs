use crate::{
    ModelSettings,
    connection::Connection,
    dialect::Dialect,
    error::{Cause, RequestError},
};
use serde_json::Value;
use std::time::Duration;
use tapline_base::{Clock, Words, words};
use tapline_net::NetSettings;

/// Someone is waiting at a form, so there is one try, and a short one.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// The names that the server offers, sorted. `settings.name` may still be empty.
pub async fn list_models(
    settings: &ModelSettings,
    net: &NetSettings,
    clock: Clock,
) -> Result<Vec<String>, Words> {
    let connection = Connection::new(settings, net, clock)?;
    let mut url = connection.endpoint.url(&["models"]);
    match connection.endpoint.dialect {
        Dialect::Anthropic => drop(url.query_pairs_mut().append_pair("limit", "1000")),
        Dialect::Gemini => drop(url.query_pairs_mut().append_pair("pageSize", "1000")),
        Dialect::Chat | Dialect::Responses | Dialect::AutoGlm => {}
    }
    let host = connection.endpoint.host();
    let unlisted = words!(
        "{host} does not list its models at this address. Check [model] base_url, or type the model's name.",
        "{host} 的这个地址不提供模型列表。请检查 [model] base_url，或手动填写模型名称。"
    );
    let answer = connection.get(url, TIME_LIMIT).await.map_err(|error| match &error {
        RequestError::Refused(refusal) if matches!(refusal.cause, Cause::Address | Cause::NoSuchModel) => {
            unlisted.clone()
        }
        RequestError::TooLong => connection.explain(&RequestError::Silent, ""),
        _ => connection.explain(&error, ""),
    })?;
    let models = [&answer["data"], &answer["models"], &answer].into_iter().find_map(Value::as_array);
    let mut names = Vec::from_iter(models.ok_or(unlisted)?.iter().filter_map(name));
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

fn name(model: &Value) -> Option<String> {
    let methods = model["supportedGenerationMethods"].as_array();
    let converses = methods.is_none_or(|methods| methods.iter().any(|method| method == "generateContent"));
    let name =
        model["id"].as_str().or_else(|| Some(model["name"].as_str()?.trim_start_matches("models/")))?;
    converses.then(|| name.into())
}
