use crate::{Channel, fields, settings::Section, wire::RestClient};
use std::sync::Arc;
use tapline_base::{Clock, Secret, Words, words};
use tapline_net::{NetSettings, Route};

fields::section! {
    #[schemars(extend(
        "label" = ["WeChat", "微信"],
        "scan" = true,
        "steps" = [
            [
                "Scan the QR code with WeChat and confirm. If WeChat shows digits, type them in here.",
                "用微信扫码并确认。如果微信显示了数字，请在这里输入。"
            ],
            [
                "Write to the bot that appears among your chats. Whoever scans is its owner.",
                "给出现在会话列表里的机器人发消息即可。扫码的人就是它的主人。"
            ],
            [
                "A WeChat account has one such bot, so scanning here disconnects any other program that uses it.",
                "一个微信号只能绑定一个这样的机器人，在这里扫码会断开其他正在使用它的程序。"
            ]
        ]
    ))]
    "WeChat" {
        #[schemars(extend(
            "label" = ["Bot token", "机器人 Token"],
            "help" = ["Scanning fills it in.", "扫码后自动填写。"]
        ))]
        token: Secret,
    }
    lists { owners }
    advanced {
        client_version ["Version of WeChat's own client to announce", "向微信声明的官方客户端版本"] = "2.4.9",
        api_url ["API address", "API 地址"] = "https://ilinkai.weixin.qq.com",
        cdn_url ["Media address", "媒体地址"] = "https://novac2c.cdn.weixin.qq.com/c2c",
    }
}

impl Settings {
    pub(super) fn api(&self, net: &NetSettings, clock: Clock) -> Result<super::Api, Words> {
        Ok(super::Api {
            rest: RestClient::new(words!("WeChat", "微信"), Route::new(net, &self.proxy)?, clock)?,
            base: fields::address("wechat.api_url", &self.api_url)?,
            token: self.token.clone(),
            version: self.client_version.trim().to_owned(),
        })
    }
}

impl Section for Settings {
    const NAME: &'static str = "wechat";

    fn is_enabled(&self) -> bool {
        !self.token.is_empty()
    }

    fn build(&self, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Channel>, Words> {
        let cdn = fields::address("wechat.cdn_url", &self.cdn_url)?;
        Ok(Arc::new(super::WeChat {
            api: self.api(net, clock)?,
            cdn,
            worked: false.into(),
            refused: Default::default(),
            typing: Default::default(),
            recent: Default::default(),
        }))
    }
}
