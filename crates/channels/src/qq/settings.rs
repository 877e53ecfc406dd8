use crate::{
    Channel, fields,
    settings::Section,
    wire::{RestClient, session::Resume},
};
use std::sync::Arc;
use tapline_base::{Clock, Secret, Words};
use tapline_net::{NetSettings, Route};

fields::section! {
    #[schemars(extend(
        "label" = ["QQ", "QQ"],
        "scan" = true,
        "help" = ["Scanning is all it takes. The steps below are the other way.", "扫码即可完成。也可以按下面的步骤手动设置。"],
        "steps" = [
            [
                "At q.qq.com, make a bot through the OpenClaw entry. Other bots work only from a fixed IP address, which a phone lacks.",
                "在 q.qq.com 通过 OpenClaw 入口创建机器人。其他方式创建的机器人只能从固定 IP 访问，手机不适用。"
            ],
            [
                "Paste its AppID and AppSecret here, and save.",
                "把它的 AppID 和 AppSecret 粘贴到这里并保存。"
            ],
            [
                "Send the pairing code to your bot in a direct chat.",
                "在私聊中把配对码发给你的机器人。"
            ]
        ]
    ))]
    "Qq" {
        #[schemars(extend(
            "label" = ["AppID", "AppID"],
            "help" = ["Not the bot's QQ number.", "不是机器人的 QQ 号。"]
        ))]
        app_id: String,
        #[schemars(extend(
            "label" = ["AppSecret", "AppSecret"],
            "help" = ["From the bot's page at q.qq.com.", "在 q.qq.com 的机器人页面。"]
        ))]
        app_secret: Secret,
    }
    lists { owners, groups }
    advanced {
        api_url ["API address", "API 地址"] = "https://api.bot.qq.com",
        token_url ["Token address, if not the API address", "Token 地址（默认同 API 地址）"] = "",
        portal_url ["QR set-up address", "扫码设置地址"] = "https://q.qq.com",
    }
}

impl Settings {
    pub(super) fn rest(&self, net: &NetSettings, clock: Clock) -> Result<RestClient, Words> {
        RestClient::new(Words::same("QQ"), Route::new(net, &self.proxy)?, clock)
    }
}

impl Section for Settings {
    const NAME: &'static str = "qq";

    fn is_enabled(&self) -> bool {
        !self.app_id.is_empty() || !self.app_secret.is_empty()
    }

    fn complete(&self) -> Result<(), Words> {
        fields::require("qq.app_id", &self.app_id)?;
        fields::require("qq.app_secret", self.app_secret.expose())
    }

    fn build(&self, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Channel>, Words> {
        let token_url = if self.token_url.trim().is_empty() { &self.api_url } else { &self.token_url };
        Ok(Arc::new(super::Qq {
            rest: self.rest(net, clock)?,
            api: fields::address("qq.api_url", &self.api_url)?,
            token_api: fields::address("qq.token_url", token_url)?,
            app_id: self.app_id.trim().to_owned(),
            secret: self.app_secret.clone(),
            token: Default::default(),
            gateway: Default::default(),
            resume: Resume::of(&[&self.api_url, &self.app_id]),
        }))
    }
}
