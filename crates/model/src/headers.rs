//! The headers of every request: the key, and any that the owner adds.

use crate::{dialect::Dialect, endpoint::Endpoint};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use tapline_base::{Secret, Words, text::is_invisible, words};

/// The HTTP client writes these from the request itself.
const RESERVED: [&str; 5] = ["host", "content-length", "content-type", "transfer-encoding", "connection"];

/// Reads `[model] extra_headers`: `name: value`, separated by line breaks or semicolons.
pub fn parse_extra(typed: &Secret) -> Result<HeaderMap, Words> {
    let typed = typed.expose().replace('：', ":").replace(['\n', '；'], ";").replace(is_invisible, "");
    let mut headers = HeaderMap::new();
    for (index, entry) in typed.split(';').filter(|entry| !entry.trim().is_empty()).enumerate() {
        let place = index + 1;
        // The entry is not quoted, since it may be a secret.
        let (name, value) = parse_entry(entry).ok_or_else(|| {
            words!(
                "Entry {place} of [model] extra_headers is not a header that can be sent. Write it as \"name: value\", with a semicolon between headers.",
                "[model] extra_headers 的第 {place} 项不是可发送的请求头。请写成“名称: 值”，多项之间用分号分隔。"
            )
        })?;
        headers.append(name, value);
    }
    Ok(headers)
}

fn parse_entry(entry: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = entry.split_once(':')?;
    let name = HeaderName::try_from(name.trim()).ok().filter(|name| !RESERVED.contains(&name.as_str()))?;
    Some((name, secret_value(value.trim())?))
}

fn secret_value(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok().filter(|_| text.is_ascii() && !text.is_empty())?;
    value.set_sensitive(true);
    Some(value)
}

pub fn build(endpoint: &Endpoint, key: &Secret, extra: HeaderMap) -> Result<HeaderMap, Words> {
    let has_secrets = !key.is_empty() || !extra.is_empty();
    if has_secrets && !endpoint.is_encrypted() && !endpoint.is_local() {
        let host = endpoint.host();
        return Err(words!(
            "The API key and extra headers are not sent to {host} over plain http, where others could read them. Start [model] base_url with https://.",
            "不会通过明文 http 向 {host} 发送 API 密钥和额外请求头，以免被他人截获。请把 [model] base_url 改为以 https:// 开头。"
        ));
    }
    let mut headers = HeaderMap::new();
    headers.insert("user-agent", HeaderValue::from_static(concat!("tapline/", env!("CARGO_PKG_VERSION"))));
    if endpoint.dialect == Dialect::Anthropic {
        // The version that look-alike servers know too.
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if !key.is_empty() {
        let (name, value) = key_header(endpoint, key.expose())?;
        headers.insert(name, value);
    }
    headers.extend(extra);
    Ok(headers)
}

fn key_header(endpoint: &Endpoint, key: &str) -> Result<(&'static str, HeaderValue), Words> {
    // OpenAI is the default address, so this is what a forgotten base_url looks like.
    if endpoint.is_openai() && (key.starts_with("sk-ant-") || key.starts_with("AIza")) {
        return Err(words!(
            "The API key is Anthropic's or Google's, but [model] base_url points to OpenAI. Set it to your provider's address.",
            "这是 Anthropic 或 Google 的 API 密钥，但 [model] base_url 指向 OpenAI。请改为对应服务商的地址。"
        ));
    }
    let (name, value) = match endpoint.dialect {
        Dialect::Chat | Dialect::Responses | Dialect::AutoGlm => ("authorization", format!("Bearer {key}")),
        Dialect::Anthropic => ("x-api-key", key.into()),
        Dialect::Gemini => ("x-goog-api-key", key.into()),
    };
    let value = secret_value(&value).ok_or_else(|| {
        words!(
            "[model] api_key holds a line break or a character that no key has. Copy it again.",
            "[model] api_key 中有换行或密钥里不会出现的字符。请重新复制。"
        )
    })?;
    Ok((name, value))
}

/// What an error must not repeat of these headers. A word as short as `Bearer` is no secret, and
/// hiding it would garble the message.
pub fn secrets(extra: &HeaderMap) -> Vec<Secret> {
    let words = extra.values().filter_map(|value| value.to_str().ok()).flat_map(str::split_whitespace);
    words.filter(|word| word.len() > "Bearer".len()).map(Secret::from).collect()
}
