use serde::{Deserialize, Serialize};
use tapline_base::Lang;

/// The `[gateway]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Tasks", "任务"]))]
pub struct GatewaySettings {
    #[schemars(extend(
        "label" = ["Language", "语言"],
        "options" = {"auto": ["Automatic", "自动"], "en": ["English", "English"], "zh": ["中文", "中文"]},
        "help" = ["With Automatic, each answer is in the language of its order.", "选“自动”时，用指令所用的语言回复。"]
    ))]
    pub language: Language,
    #[schemars(extend(
        "label" = ["Tokens per day", "每日 token 上限"],
        "help" = [
            "Past this, the model is not called until midnight. 0 means no cap.",
            "超过后，当天不再调用模型。0 表示不限。"
        ]
    ))]
    pub daily_tokens: u64,
    #[schemars(range(min = 1, max = 1440), extend(
        "label" = ["Minutes to answer", "等待回答的分钟数"],
        "help" = ["How long a task waits for your answer to a question.", "任务提问后等待你回答的时间。"]
    ))]
    pub answer_minutes: u64,
}

impl Default for GatewaySettings {
    fn default() -> Self {
        Self { language: Language::Auto, daily_tokens: 2_000_000, answer_minutes: 5 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Auto,
    En,
    Zh,
}

impl Language {
    /// The language that is set, or else the one that the person seems to speak.
    pub fn or(self, spoken: Lang) -> Lang {
        match self {
            Self::Auto => spoken,
            Self::En => Lang::En,
            Self::Zh => Lang::Zh,
        }
    }
}
