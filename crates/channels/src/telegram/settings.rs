use super::Telegram;
use crate::{Channel, fields, settings::Section, wire::RestClient};
use std::sync::Arc;
use tapline_base::{Clock, Secret, Words};
use tapline_net::{NetSettings, Route};

fields::section! {
    #[schemars(extend(
        "label" = ["Telegram", "Telegram"],
        "steps" = [
            ["In Telegram, send /newbot to @BotFather and choose a name.", "在 Telegram 里给 @BotFather 发送 /newbot，并起一个名字。"],
            ["Paste the token that it gives you here, and save.", "把它给出的 Token 粘贴到这里并保存。"],
            ["Open the pairing link, or send the pairing code to your bot.", "打开配对链接，或把配对码发给你的机器人。"]
        ]
    ))]
    "Telegram" {
        #[schemars(extend(
            "label" = ["Bot token", "机器人 Token"],
            "help" = ["From @BotFather: digits, a colon, then letters.", "来自 @BotFather：数字、冒号，再加一串字母。"]
        ))]
        token: Secret,
    }
    lists { owners, groups }
    advanced {
        api_url ["API address", "API 地址"] = "https://api.telegram.org",
    }
}

impl Section for Settings {
    const NAME: &'static str = "telegram";

    fn is_enabled(&self) -> bool {
        !self.token.is_empty()
    }

    fn build(&self, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Channel>, Words> {
        let rest = RestClient::new(Words::same("Telegram"), Route::new(net, &self.proxy)?, clock)?;
        let api = fields::address("telegram.api_url", &self.api_url)?;
        // As it stands in the addresses that people copy it from.
        Ok(Arc::new(Telegram { rest, api, token: self.token.expose().trim_start_matches("bot").into() }))
    }
}
