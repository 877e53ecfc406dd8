use crate::{
    Channel,
    fields::{self, Ids},
    settings::Section,
    wire::Rest,
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Clock, Secret, Words, words};
use tapline_net::{NetSettings, Route};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Feishu", extend(
    "label" = ["Feishu and Lark", "飞书 / Lark"],
    "scan" = true,
    "steps" = [
        [
            "Scan the QR code with Feishu or Lark, and you are done. Or follow the steps below.",
            "用飞书或 Lark 扫码即可完成。也可以按下面的步骤手动设置。"
        ],
        [
            "At open.feishu.cn/app (Lark: open.larksuite.com/app), make a custom app and add the Bot feature.",
            "在 open.feishu.cn/app（Lark：open.larksuite.com/app）创建企业自建应用，并添加“机器人”能力。"
        ],
        [
            "Add the permissions im:message.p2p_msg:readonly, im:message.group_at_msg:readonly, im:message:send_as_bot, im:message:update, im:message:readonly and im:resource.",
            "开通权限 im:message.p2p_msg:readonly、im:message.group_at_msg:readonly、im:message:send_as_bot、im:message:update、im:message:readonly 和 im:resource。"
        ],
        [
            "Paste the App ID and App Secret here, and save.",
            "把 App ID 和 App Secret 粘贴到这里并保存。"
        ],
        [
            "Under Events & Callbacks, choose the persistent connection on both tabs; add im.message.receive_v1 and card.action.trigger. Then publish a version.",
            "在“事件与回调”的两个标签页都选择长连接，添加 im.message.receive_v1 和 card.action.trigger，然后发布版本。"
        ],
        [
            "Send the pairing code to your bot in a direct chat.",
            "在私聊中把配对码发给你的机器人。"
        ]
    ]
))]
pub struct Settings {
    #[schemars(extend(
        "label" = ["App ID", "App ID"],
        "help" = ["It starts with cli_.", "以 cli_ 开头。"]
    ))]
    pub(super) app_id: String,
    #[schemars(extend(
        "label" = ["App Secret", "App Secret"],
        "help" = ["Under Credentials & Basic Info.", "在“凭证与基础信息”页面。"]
    ))]
    pub(super) app_secret: Secret,
    #[schemars(extend(
        "label" = ["Lark", "Lark（国际版）"],
        "address" = true,
        "help" = ["On if the app was made at larksuite.com.", "应用创建于 larksuite.com 时请打开。"]
    ))]
    pub(super) lark: bool,
    #[schemars(schema_with = "fields::owners")]
    owners: Ids,
    #[schemars(schema_with = "fields::groups")]
    groups: Ids,
    #[schemars(schema_with = "fields::proxy")]
    proxy: Secret,
    #[schemars(extend("label" = ["API address", "API 地址"], "advanced" = true))]
    pub(super) api_url: String,
    #[schemars(extend("label" = ["QR set-up address", "扫码设置地址"], "advanced" = true))]
    pub(super) accounts_url: String,
}

impl Default for Settings {
    fn default() -> Self {
        let (app_id, app_secret, lark, owners, groups, proxy, api_url, accounts_url) = Default::default();
        Self { app_id, app_secret, lark, owners, groups, proxy, api_url, accounts_url }
    }
}

impl Settings {
    pub(super) fn rest(&self, net: &NetSettings, clock: Clock) -> Result<Rest, Words> {
        Rest::new(
            if self.lark { Words::same("Lark") } else { words!("Feishu", "飞书") },
            Route::new(net, &self.proxy)?,
            clock,
        )
    }
}

/// The address that was set, or else the brand's own `host`.
pub fn address(key: &str, set: &str, host: &str, lark: bool) -> Result<String, Words> {
    match set.trim() {
        "" => Ok(format!("https://{host}.{}", if lark { "larksuite.com" } else { "feishu.cn" })),
        set => fields::address(key, set),
    }
}

impl Section for Settings {
    const NAME: &'static str = "feishu";

    fn wanted(&self) -> bool {
        !self.app_id.is_empty() || !self.app_secret.is_empty()
    }

    fn complete(&self) -> Result<(), Words> {
        fields::require("feishu.app_id", &self.app_id)?;
        fields::require("feishu.app_secret", self.app_secret.expose())
    }

    fn build(&self, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Channel>, Words> {
        Ok(Arc::new(super::Feishu {
            rest: self.rest(net, clock)?,
            api: address("feishu.api_url", &self.api_url, "open", self.lark)?,
            app_id: self.app_id.trim().to_owned(),
            secret: self.app_secret.clone(),
            token: Default::default(),
            lark: self.lark,
            me: Default::default(),
        }))
    }
}
