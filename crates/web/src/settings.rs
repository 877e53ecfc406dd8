use serde::{Deserialize, Serialize};
use tapline_base::Secret;

/// The `[console]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Console", "控制台"]))]
pub struct ConsoleSettings {
    #[schemars(extend(
        "label" = ["Port", "端口"],
        "help" = ["With 0, any free port is taken.", "填 0 则使用任意空闲端口。"]
    ))]
    pub port: u16,
    #[schemars(extend(
        "label" = ["Always open to the local network", "始终对局域网开放"],
        "help" = [
            "Traffic is not encrypted, so use it only on a network that you trust.",
            "传输未加密，请只在可信的网络中使用。"
        ]
    ))]
    pub lan: bool,
    #[schemars(extend(
        "label" = ["Token", "访问令牌"],
        "help" = [
            "At least 12 characters. Generated when empty. Changing it signs every other browser out.",
            "至少 12 个字符，留空则自动生成。修改后，其他浏览器都需要重新登录。"
        ]
    ))]
    pub token: Secret,
}

impl Default for ConsoleSettings {
    fn default() -> Self {
        Self { port: 9527, lan: false, token: Secret::default() }
    }
}
