use crate::CoordinatesSetting;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::{Map, Value};
use tapline_base::{Secret, text::fold};

pub(crate) const OPENAI: &str = "https://api.openai.com/v1";

/// The `[model]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Model", "模型"], "test" = true))]
pub struct ModelSettings {
    #[schemars(extend(
        "label" = ["API dialect", "接口类型"],
        "address" = true,
        "advanced" = true,
        "help" = [
            "auto picks it from the base URL. openai is chat completions, which most servers speak.",
            "auto 表示按接口地址自动选择。openai 即 Chat Completions，大多数服务都支持。"
        ]
    ))]
    pub provider: Provider,
    #[schemars(extend(
        "label" = ["Base URL", "接口地址"],
        "help" = ["As the provider's manual gives it.", "按服务商文档填写。"]
    ))]
    pub base_url: String,
    #[schemars(extend(
        "label" = ["API key", "API 密钥"],
        "help" = ["A local server usually needs none.", "本地服务通常不需要。"]
    ))]
    pub api_key: Secret,
    #[schemars(extend(
        "label" = ["Model name", "模型名称"],
        "help" = ["A model that can call tools.", "须为支持工具调用的模型。"]
    ))]
    pub name: String,
    #[schemars(extend(
        "label" = ["Faster model for second opinions", "用于复核的更快模型"],
        "advanced" = true,
        "help" = [
            "Another model at the same address, to judge controls that the rules do not know. It is used only if it passes a test on known controls.",
            "同一接口下的另一个模型，用于判断规则不认识的控件。通过已知控件测试后才会启用。"
        ]
    ))]
    pub opinion_name: String,
    #[schemars(extend(
        "label" = ["Stream answers", "流式输出"],
        "advanced" = true,
        "help" = ["Turn it off only if the server cannot stream.", "仅在服务不支持流式输出时关闭。"]
    ))]
    pub stream: bool,
    #[schemars(extend(
        "label" = ["Screenshots", "发送截图"],
        "help" = [
            "Automatic sends one when the screen's text says too little, unless the model refuses images.",
            "“自动”表示在屏幕文字不足时才发送；模型不接受图片则不再发送。"
        ],
        "options" = {"auto": ["Automatic", "自动"], "always": ["Always", "总是"], "never": ["Never", "从不"]}
    ))]
    pub vision: Vision,
    #[schemars(extend(
        "label" = ["Coordinates", "坐标"],
        "advanced" = true,
        "help" = [
            "How the model gives a point on a screenshot. Automatic goes by its name, and Test measures it.",
            "模型如何给出截图上的位置。“自动”表示按模型名称判断；点“测试”可以实测。"
        ],
        "options" = {"auto": ["Automatic", "自动"], "pixels": ["Pixels", "像素"], "thousandths": ["0 to 1000", "0 到 1000"]}
    ))]
    pub coordinates: CoordinatesSetting,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 2), extend(
        "label" = ["Temperature", "温度"],
        "advanced" = true,
        "help" = ["Best left empty: many current models refuse it.", "建议留空：许多新模型不接受此参数。"]
    ))]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1), extend(
        "label" = ["Token limit", "输出上限"],
        "advanced" = true,
        "help" = ["The most tokens in one answer, reasoning included.", "单次回答的 token 上限，含思考过程。"]
    ))]
    pub max_tokens: Option<u32>,
    #[serde(deserialize_with = "table_or_json")]
    #[schemars(extend(
        "label" = ["Extra request fields", "额外请求字段"],
        "advanced" = true,
        "help" = [
            "Merged into every request, such as {\"enable_thinking\": false}.",
            "会合并进每次请求，例如 {\"enable_thinking\": false}。"
        ]
    ))]
    pub extra_body: Map<String, Value>,
    #[schemars(extend(
        "label" = ["Extra headers", "额外请求头"],
        "advanced" = true,
        "help" = [
            "Such as anthropic-workspace-id: wrkspc_1. Put a semicolon between headers. Kept as a secret.",
            "例如 anthropic-workspace-id: wrkspc_1。多项之间用分号分隔。按密钥方式保存。"
        ]
    ))]
    pub extra_headers: Secret,
    #[schemars(range(min = 1), extend(
        "label" = ["Time limit (seconds)", "超时（秒）"],
        "advanced" = true,
        "help" = [
            "How long the server may stay silent. A whole answer may take twice as long.",
            "服务最长可以多久没有响应。整个回答的时限为此值的两倍。"
        ]
    ))]
    pub timeout_seconds: u32,
    #[schemars(extend(
        "label" = ["Proxy", "代理"],
        "advanced" = true,
        "help" = [
            "Empty follows the network setting, except for a local server; none goes direct.",
            "留空则沿用网络设置（本地服务除外）；填 none 表示直连。"
        ]
    ))]
    pub proxy: Secret,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self {
            provider: Provider::Auto,
            base_url: OPENAI.into(),
            api_key: Secret::default(),
            name: String::new(),
            opinion_name: String::new(),
            stream: true,
            vision: Vision::Auto,
            coordinates: CoordinatesSetting::Auto,
            temperature: None,
            max_tokens: None,
            extra_body: Map::new(),
            extra_headers: Secret::default(),
            // On two cores, a small model reads for minutes before its first token.
            timeout_seconds: 300,
            proxy: Secret::default(),
        }
    }
}

impl ModelSettings {
    pub fn is_set(&self) -> bool {
        !self.name.trim().is_empty()
    }

    /// Those of the faster model for second opinions, if one is named.
    pub fn for_opinions(&self) -> Option<Self> {
        Some(Self { name: self.opinion_name.clone(), ..self.clone() }).filter(Self::is_set)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    #[default]
    Auto,
    Openai,
    OpenaiResponses,
    Anthropic,
    Gemini,
    Autoglm,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Vision {
    #[default]
    Auto,
    Always,
    Never,
}

impl<'de> Deserialize<'de> for Provider {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let values =
            [Self::Auto, Self::Openai, Self::OpenaiResponses, Self::Anthropic, Self::Gemini, Self::Autoglm];
        one_of(from, &["auto", "openai", "openai-responses", "anthropic", "gemini", "autoglm"], values)
    }
}

impl<'de> Deserialize<'de> for Vision {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        one_of(from, &["auto", "always", "never"], [Self::Auto, Self::Always, Self::Never])
    }
}

impl<'de> Deserialize<'de> for CoordinatesSetting {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        one_of(from, &["auto", "pixels", "thousandths"], [Self::Auto, Self::Pixels, Self::Thousandths])
    }
}

fn one_of<'de, D: Deserializer<'de>, T, const N: usize>(
    from: D,
    names: &'static [&'static str; N],
    values: [T; N],
) -> Result<T, D::Error> {
    let typed = String::deserialize(from)?;
    let name = fold(&typed).replace(['_', ' '], "-");
    let found = names.iter().zip(values).find(|(known, _)| **known == name);
    found.map(|(_, value)| value).ok_or_else(|| D::Error::unknown_variant(&typed, names))
}

/// The environment can only give text, and only JSON can say `null`.
fn table_or_json<'de, D: Deserializer<'de>>(from: D) -> Result<Map<String, Value>, D::Error> {
    match Value::deserialize(from)? {
        Value::Object(table) => Ok(table),
        Value::String(text) if text.trim().is_empty() => Ok(Map::new()),
        Value::String(text) => serde_json::from_str(&text)
            .map_err(|error| D::Error::custom(format!("expected a table or a JSON object ({error})"))),
        _ => Err(D::Error::custom("expected a table or a JSON object")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{from_value, json};

    #[test]
    fn values_are_read_as_people_type_them() {
        let typed =
            json!({"provider": " OpenAI_Responses", "vision": "NEVER", "extra_body": "{\"seed\": 1}"});
        let settings: ModelSettings = from_value(typed).unwrap();
        assert_eq!((settings.provider, settings.vision), (Provider::OpenaiResponses, Vision::Never));
        assert_eq!(settings.extra_body["seed"], 1);
        let wrong = from_value::<ModelSettings>(json!({"vision": "yes"})).unwrap_err().to_string();
        assert!(wrong.contains("`yes`") && wrong.contains("`always`"), "{wrong}");
    }

    #[test]
    fn every_choice_in_the_schema_reads_back_as_itself() {
        fn check<T: JsonSchema + Serialize + serde::de::DeserializeOwned>() {
            for name in schemars::schema_for!(T).as_value()["enum"].as_array().unwrap() {
                assert_eq!(json!(from_value::<T>(name.clone()).unwrap()), *name);
            }
        }
        check::<Provider>();
        check::<Vision>();
        check::<CoordinatesSetting>();
    }
}
