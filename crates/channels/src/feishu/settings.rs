use crate::{Channel, fields, settings::Section, wire::RestClient};
use std::sync::Arc;
use tapline_base::{Clock, Secret, Words, words};
use tapline_net::{NetSettings, Route};

fields::section! {
    #[schemars(extend(
        "label" = ["Feishu and Lark", "飞书 / Lark"],
        "scan" = true,
        "help" = ["Scanning is all it takes. The steps below are the other way.", "扫码即可完成。也可以按下面的步骤手动设置。"],
        "steps" = [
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
    "Feishu" {
        #[schemars(extend(
            "label" = ["App ID", "App ID"],
            "help" = ["It starts with cli_.", "以 cli_ 开头。"]
        ))]
        app_id: String,
        #[schemars(extend(
            "label" = ["App Secret", "App Secret"],
            "help" = ["Under Credentials & Basic Info.", "在“凭证与基础信息”页面。"]
        ))]
        app_secret: Secret,
        #[schemars(extend(
            "address" = true,
            "advanced" = true,
            "label" = ["Lark", "Lark（国际版）"],
            "help" = ["Tries Lark before Feishu. Either way, Tapline finds where the app was made.", "先尝试 Lark，再尝试飞书。无论是否打开，Tapline 都会自动找到应用所在的平台。"]
        ))]
        lark: bool,
    }
    lists { owners, groups }
    advanced {
        api_url ["API address", "API 地址"] = "https://open.feishu.cn",
        accounts_url ["QR set-up address", "扫码设置地址"] = "https://accounts.feishu.cn",
    }
}

impl Settings {
    pub(super) fn rest(&self, net: &NetSettings, clock: Clock) -> Result<RestClient, Words> {
        RestClient::new(words!("Feishu/Lark", "飞书/Lark"), Route::new(net, &self.proxy)?, clock)
    }
}

impl Section for Settings {
    const NAME: &'static str = "feishu";

    fn is_enabled(&self) -> bool {
        !self.app_id.is_empty() || !self.app_secret.is_empty()
    }

    fn complete(&self) -> Result<(), Words> {
        fields::require("feishu.app_id", &self.app_id)?;
        fields::require("feishu.app_secret", self.app_secret.expose())
    }

    fn build(&self, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Channel>, Words> {
        Ok(Arc::new(super::Feishu {
            rest: self.rest(net, clock)?,
            api: fields::address("feishu.api_url", &self.api_url)?,
            app_id: self.app_id.trim().to_owned(),
            secret: self.app_secret.clone(),
            token: Default::default(),
            lark: self.lark.into(),
            me: Default::default(),
        }))
    }
}
