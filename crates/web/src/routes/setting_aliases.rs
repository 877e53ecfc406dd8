//! `/api/llm` and `/api/channels`: the most used settings under short names, for scripts.

use crate::{
    Console,
    http::{ApiError, Body, Reply},
};
use axum::{Json, Router, extract::State, routing::get};
use serde_json::{Map, Value};
use tapline_base::{Words, text, words};
use tapline_config::{ChangeError, Changes};

/// An alias, with its section and key.
type Aliases = &'static [(&'static str, &'static str, &'static str)];

const LLM: Aliases = &[
    ("llmApiKey", "model", "api_key"),
    ("llmBaseUrl", "model", "base_url"),
    ("llmModelName", "model", "name"),
];
const CHANNELS: Aliases = &[
    ("telegramBotToken", "telegram", "token"),
    ("discordBotToken", "discord", "token"),
    ("feishuAppId", "feishu", "app_id"),
    ("feishuAppSecret", "feishu", "app_secret"),
    ("dingtalkAppKey", "dingtalk", "client_id"),
    ("dingtalkAppSecret", "dingtalk", "client_secret"),
    ("qqAppId", "qq", "app_id"),
    ("qqAppSecret", "qq", "app_secret"),
];

pub fn routes() -> Router<Console> {
    let route = |aliases: Aliases| {
        get(move |State(console)| async move { read(&console, aliases) })
            .post(move |State(console), Body(given)| write(console, aliases, given))
    };
    Router::new().route("/api/llm", route(LLM)).route("/api/channels", route(CHANNELS))
}

fn read(console: &Console, aliases: Aliases) -> Json<Value> {
    let settings = console.masked_settings();
    Json(aliases.iter().map(|(name, section, key)| (*name, settings[section][key].clone())).collect())
}

async fn write(console: Console, aliases: Aliases, given: Map<String, Value>) -> Reply {
    let mut changes = Changes::new();
    for (name, value) in given {
        let shown = text::cut(&name, 64);
        let wrong = |why: Words| ApiError::from(why).with("field", &*shown);
        let Some((_, section, key)) = aliases.iter().find(|known| known.0 == name) else {
            let known = aliases.iter().map(|known| known.0).collect::<Vec<_>>().join(", ");
            return Err(wrong(words!(
                "`{shown}` is unknown. The fields are: {known}.",
                "没有 `{shown}` 这个字段。可用的字段：{known}。"
            )));
        };
        // Only an id can be a number, and it loses nothing by that.
        if !(value.is_string() || (value.is_u64() && key.ends_with("_id"))) {
            return Err(wrong(words!("`{name}` must be a string.", "`{name}` 必须是字符串。")));
        }
        changes.entry((*section).into()).or_default().insert((*key).into(), value);
    }
    console.save_settings(changes).await.map_err(|error| with_aliases(error, aliases))?;
    Ok(read(&console, aliases))
}

fn with_aliases(mut error: ChangeError, aliases: Aliases) -> ChangeError {
    let ChangeError { fields, why, .. } = &mut error;
    for said in fields.iter_mut().chain([&mut why.en, &mut why.zh]) {
        for (name, section, key) in aliases {
            *said = said.replace(&format!("{section}.{key}"), name);
        }
    }
    error
}
