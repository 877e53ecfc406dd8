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
        "label" = ["Discord", "Discord"],
        "steps" = [
            [
                "At discord.com/developers/applications, make a new application.",
                "在 discord.com/developers/applications 新建一个应用。"
            ],
            [
                "Under Bot, choose Reset Token, paste the token here, and save.",
                "在 Bot 页面点 Reset Token，把 Token 粘贴到这里并保存。"
            ],
            [
                "Under OAuth2, make a link with the scope bot, and add the bot to a server of your own. Only people who share a server can write to it.",
                "在 OAuth2 页面勾选 bot 生成链接，把机器人加入你自己的服务器。只有同在一个服务器的人才能给它发消息。"
            ],
            [
                "Send the pairing code to your bot in a direct chat.",
                "在私聊中把配对码发给你的机器人。"
            ]
        ]
    ))]
    "Discord" {
        #[schemars(extend(
            "label" = ["Bot token", "机器人 Token"],
            "help" = ["From the application's Bot page; not the client secret.", "来自应用的 Bot 页面，不是 Client Secret。"]
        ))]
        token: Secret,
    }
    lists { owners, groups }
    advanced {
        api_url ["API address", "API 地址"] = "https://discord.com/api/v10",
    }
}

impl Section for Settings {
    const NAME: &'static str = "discord";

    fn is_enabled(&self) -> bool {
        !self.token.is_empty()
    }

    fn build(&self, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Channel>, Words> {
        Ok(Arc::new(super::Discord {
            rest: RestClient::new(Words::same("Discord"), Route::new(net, &self.proxy)?, clock)?,
            api: fields::address("discord.api_url", &self.api_url)?,
            token: self.token.expose().trim_start_matches("Bot ").into(),
            groups: self.groups.iter().map(|id| id.trim().to_owned()).collect(),
            resume: Resume::of(&[&self.api_url, self.token.expose(), &self.groups.len().to_string()]),
            cache: Default::default(),
        }))
    }
}
