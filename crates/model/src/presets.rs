//! Providers offered at set-up. Models retire within months, so one is named only where it is the
//! point of the preset.

use crate::settings::OPENAI;
use serde::Serialize;

/// Its dialect follows from its address or its model, so `provider` stays `auto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Preset {
    pub id: &'static str,
    /// In English and Chinese.
    pub name: [&'static str; 2],
    pub base_url: &'static str,
    pub model: Option<&'static str>,
    /// The page that gives out keys, if one is needed.
    pub key_url: Option<&'static str>,
}

pub(crate) const ANTHROPIC: &str = "https://api.anthropic.com/v1";
pub(crate) const GEMINI: &str = "https://generativelanguage.googleapis.com/v1beta";

pub const PRESETS: &[Preset] = &[
    Preset {
        id: "openai",
        name: ["OpenAI", "OpenAI"],
        base_url: OPENAI,
        model: None,
        key_url: Some("https://platform.openai.com/api-keys"),
    },
    Preset {
        id: "anthropic",
        name: ["Anthropic", "Anthropic"],
        base_url: ANTHROPIC,
        model: None,
        key_url: Some("https://platform.claude.com/settings/keys"),
    },
    Preset {
        id: "gemini",
        name: ["Google Gemini", "Google Gemini"],
        base_url: GEMINI,
        model: None,
        key_url: Some("https://aistudio.google.com/apikey"),
    },
    Preset {
        id: "qwen-cn",
        name: ["Qwen (China)", "通义千问（国内）"],
        base_url: "https://dashscope.aliyuncs.com/compatible-mode/v1",
        model: None,
        key_url: Some("https://bailian.console.aliyun.com/?tab=model#/api-key"),
    },
    Preset {
        id: "qwen",
        name: ["Qwen (international)", "通义千问（国际）"],
        base_url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        model: None,
        key_url: Some("https://modelstudio.console.alibabacloud.com/?tab=playground#/api-key"),
    },
    Preset {
        id: "deepseek",
        name: ["DeepSeek", "DeepSeek"],
        base_url: "https://api.deepseek.com/v1",
        model: None,
        key_url: Some("https://platform.deepseek.com/api_keys"),
    },
    Preset {
        id: "glm-cn",
        name: ["GLM (China)", "智谱 GLM（国内）"],
        base_url: "https://open.bigmodel.cn/api/paas/v4",
        model: None,
        key_url: Some("https://open.bigmodel.cn/usercenter/apikeys"),
    },
    Preset {
        id: "glm",
        name: ["GLM (Z.ai)", "智谱 GLM（Z.ai）"],
        base_url: "https://api.z.ai/api/paas/v4",
        model: None,
        key_url: Some("https://z.ai/manage-apikey/apikey-list"),
    },
    Preset {
        id: "autoglm-cn",
        name: ["AutoGLM-Phone (China)", "AutoGLM-Phone（国内）"],
        base_url: "https://open.bigmodel.cn/api/paas/v4",
        model: Some("autoglm-phone"),
        key_url: Some("https://open.bigmodel.cn/usercenter/apikeys"),
    },
    Preset {
        id: "autoglm",
        name: ["AutoGLM-Phone (Z.ai)", "AutoGLM-Phone（Z.ai）"],
        base_url: "https://api.z.ai/api/paas/v4",
        model: Some("autoglm-phone-multilingual"),
        key_url: Some("https://z.ai/manage-apikey/apikey-list"),
    },
    Preset {
        id: "minimax-cn",
        name: ["MiniMax (China)", "MiniMax（国内）"],
        base_url: "https://api.minimaxi.com/v1",
        model: None,
        key_url: Some("https://platform.minimaxi.com/user-center/basic-information/interface-key"),
    },
    Preset {
        id: "minimax",
        name: ["MiniMax (international)", "MiniMax（国际）"],
        base_url: "https://api.minimax.io/v1",
        model: None,
        key_url: Some("https://platform.minimax.io/user-center/basic-information/interface-key"),
    },
    Preset {
        id: "local",
        name: ["llama.cpp (local)", "llama.cpp（本地）"],
        base_url: "http://127.0.0.1:8080/v1",
        model: None,
        key_url: None,
    },
    Preset {
        id: "ollama",
        name: ["Ollama (local)", "Ollama（本地）"],
        base_url: "http://127.0.0.1:11434/v1",
        model: None,
        key_url: None,
    },
];
