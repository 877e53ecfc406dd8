//! A client for Whisper-compatible transcription.

use crate::detector::{RATE, wav};
use bytes::Bytes;
use reqwest::multipart::{Form, Part};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;
use tapline_base::{Clock, Secret, Words, text::cut, words};
use tapline_net::{NetSettings, Route, cause, is_local, read_capped, web_address};
use url::Url;

const AUDIO_LIMIT: usize = 25 << 20;
const ANSWER_LIMIT: usize = 1 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The `[speech]` section.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Speech to text", "语音识别"], "test" = true))]
pub struct SpeechSettings {
    #[schemars(extend(
        "label" = ["Base URL", "接口地址"],
        "help" = [
            "A Whisper-compatible service, such as https://api.openai.com/v1. Empty: no sound leaves the phone.",
            "兼容 Whisper 的服务，例如 https://api.openai.com/v1。留空则不会把声音发往任何服务。"
        ]
    ))]
    pub base_url: String,
    #[schemars(extend("label" = ["API key", "API 密钥"]))]
    pub api_key: Secret,
    #[schemars(extend(
        "label" = ["Model name", "模型名称"],
        "help" = ["Empty: gpt-transcribe at OpenAI, and whisper-1 elsewhere.", "留空时，OpenAI 使用 gpt-transcribe，其他服务使用 whisper-1。"]
    ))]
    pub name: String,
    #[schemars(extend(
        "label" = ["Language", "语言"],
        "help" = ["A code such as en or zh. Empty lets the service tell.", "例如 zh 或 en。留空则由服务自动判断。"]
    ))]
    pub language: String,
    #[schemars(extend(
        "label" = ["Proxy", "代理"],
        "advanced" = true,
        "help" = ["Empty follows the network settings; none goes direct.", "留空则沿用网络设置；填 none 则直连。"]
    ))]
    pub proxy: Secret,
}

pub struct Speech {
    settings: SpeechSettings,
    url: Url,
    route: Route,
    http: reqwest::Client,
    clock: Clock,
}

impl Speech {
    /// Fails, saying how to set one, if no service is set.
    pub fn new(settings: &SpeechSettings, net: &NetSettings, clock: Clock) -> Result<Self, Words> {
        let mut url = web_address(&settings.base_url).ok_or_else(|| {
            words!(
                "To understand speech, set [speech] base_url to a Whisper-compatible service, such as https://api.openai.com/v1.",
                "要识别语音，请把 [speech] base_url 设为兼容 Whisper 的服务，例如 https://api.openai.com/v1。"
            )
        })?;
        if url.scheme() == "http" && !is_local(&url) {
            return Err(words!(
                "Speech is not sent over plain http, where others could hear it. Start [speech] base_url with https://.",
                "不会通过明文 http 发送语音，以免被他人截获。请把 [speech] base_url 改为以 https:// 开头。"
            ));
        }
        let path = match url.path().trim_end_matches('/') {
            "" => "/v1/audio/transcriptions".to_owned(),
            // The second is whisper.cpp's.
            whole if whole.ends_with("/transcriptions") || whole.ends_with("/inference") => whole.to_owned(),
            base => format!("{base}/audio/transcriptions"),
        };
        url.set_path(&path);
        let route = Route::to_server(&url, net, &settings.proxy)?;
        Ok(Self { http: route.http()?, route, settings: settings.clone(), url, clock })
    }

    /// Sends half a second of silence.
    pub async fn probe(&self) -> Result<Words, Words> {
        self.transcribe("test.wav", wav(&vec![0; RATE])).await?;
        Ok(words!("The speech service answers.", "语音识别服务可以使用。"))
    }

    /// What was said; empty if nothing was. Services tell the format by the ending of `name`.
    pub async fn transcribe(&self, name: &str, audio: Bytes) -> Result<String, Words> {
        let length = audio.len();
        if length > AUDIO_LIMIT {
            return Err(words!("The recording is larger than 25 MB.", "录音超过了 25 MB。"));
        }
        let SpeechSettings { api_key, name: model, language, .. } = &self.settings;
        let (model, language_field) = dialect(model.trim(), &self.url);
        let file = Part::stream_with_length(audio, length as u64).file_name(name.to_owned());
        let mut form = Form::new().text("model", model.to_owned());
        if !language.trim().is_empty() {
            form = form.text(language_field, language.trim().to_lowercase());
        }
        let mut request = self.http.post(self.url.clone()).multipart(form.part("file", file));
        if !api_key.is_empty() {
            request = request.bearer_auth(api_key.expose());
        }
        let exchange = async {
            let response = request.send().await.map_err(|error| cause(&error))?;
            Ok((response.status().as_u16(), read_capped(response, ANSWER_LIMIT).await.unwrap_or_default()))
        };
        let answered =
            self.clock.timeout(TIME_LIMIT, exchange).await.unwrap_or_else(|late| Err(late.to_string()));
        let (status, body) = answered.map_err(|cause| {
            words!(
                "The speech service cannot be reached ({cause}). Check the network and [speech] base_url.",
                "无法连接语音识别服务（{cause}）。请检查网络和 [speech] base_url。"
            )
        })?;
        let answer: Value = tapline_net::json::parse(&body).unwrap_or_default();
        match (status, answer["text"].as_str()) {
            (200, Some(heard)) => Ok(heard.trim().to_owned()),
            (401 | 403, _) => Err(words!(
                "The speech service does not accept [speech] api_key.",
                "语音识别服务不接受 [speech] api_key。"
            )),
            _ => {
                let detail = api_key.scrub(answer["error"]["message"].as_str().unwrap_or_default());
                let detail = format!("HTTP {status} {}", cut(&self.route.scrub(&detail), 200));
                let detail = detail.trim_end();
                Err(words!(
                    "The speech service gave no transcript ({detail}). Check [speech] base_url and name.",
                    "语音识别服务没有返回文字（{detail}）。请检查 [speech] base_url 和 name。"
                ))
            }
        }
    }
}

/// The model, and what it calls the language field. OpenAI retires its Whisper models in February
/// 2027, while compatible servers keep their names.
fn dialect<'a>(name: &'a str, url: &Url) -> (&'a str, &'static str) {
    let usual = if url.host_str() == Some("api.openai.com") { "gpt-transcribe" } else { "whisper-1" };
    let model = if name.is_empty() { usual } else { name };
    (model, if model.starts_with("gpt-transcribe") { "languages[]" } else { "language" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_model_is_one_that_the_service_has() {
        let [openai, own] =
            ["https://api.openai.com/v1", "http://localhost/v1"].map(|url| Url::parse(url).unwrap());
        assert_eq!(dialect("", &openai), ("gpt-transcribe", "languages[]"));
        assert_eq!(dialect("", &own), ("whisper-1", "language"));
        assert_eq!(dialect("large-v3", &openai), ("large-v3", "language"));
    }
}
