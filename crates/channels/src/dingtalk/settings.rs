use crate::{Channel, fields, settings::Section, wire::RestClient};
use std::sync::Arc;
use tapline_base::{Clock, Secret, Words, words};
use tapline_net::{NetSettings, Route};

fields::section! {
    #[schemars(extend(
        "label" = ["DingTalk", "钉钉"],
        "steps" = [
            [
                "At open-dev.dingtalk.com, make an internal app and add the Robot capability in Stream mode.",
                "在 open-dev.dingtalk.com 创建企业内部应用，添加“机器人”能力，消息接收模式选 Stream。"
            ],
            [
                "Add the permission qyapi_robot_sendmsg, and publish a version.",
                "开通权限 qyapi_robot_sendmsg，并发布版本。"
            ],
            [
                "Paste the Client ID and Client Secret here, enter the robot's name, and save.",
                "把 Client ID 和 Client Secret 粘贴到这里，填写机器人名称，然后保存。"
            ],
            [
                "Send the pairing code to your bot in a direct chat.",
                "在私聊中把配对码发给你的机器人。"
            ]
        ]
    ))]
    "DingTalk" {
        #[schemars(extend(
            "label" = ["Client ID", "Client ID"],
            "help" = ["Also called AppKey.", "即 AppKey。"]
        ))]
        client_id: String,
        #[schemars(extend(
            "label" = ["Client Secret", "Client Secret"],
            "help" = ["Under Credentials & Basic Info.", "在“凭证与基础信息”页面。"]
        ))]
        client_secret: Secret,
        #[schemars(extend(
            "label" = ["Robot name", "机器人名称"],
            "help" = [
                "As DingTalk shows it. Tapline needs it to keep out of your chat with the robot on this phone.",
                "与钉钉中显示的一致。Tapline 靠它避开这部手机上你与机器人的对话。"
            ]
        ))]
        bot_name: String,
    }
    lists { owners, groups }
    advanced {
        api_url ["API address", "API 地址"] = "https://api.dingtalk.com",
        oapi_url ["Upload address", "上传地址"] = "https://oapi.dingtalk.com",
    }
}

impl Section for Settings {
    const NAME: &'static str = "dingtalk";

    fn is_enabled(&self) -> bool {
        !self.client_id.is_empty() || !self.client_secret.is_empty()
    }

    fn complete(&self) -> Result<(), Words> {
        fields::require("dingtalk.client_id", &self.client_id)?;
        fields::require("dingtalk.client_secret", self.client_secret.expose())
    }

    fn build(&self, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Channel>, Words> {
        Ok(Arc::new(super::DingTalk {
            rest: RestClient::new(words!("DingTalk", "钉钉"), Route::new(net, &self.proxy)?, clock)?,
            api: fields::address("dingtalk.api_url", &self.api_url)?,
            oapi: fields::address("dingtalk.oapi_url", &self.oapi_url)?,
            account: if self.bot_name.trim().is_empty() { &self.client_id } else { &self.bot_name }
                .trim()
                .to_owned(),
            client_id: self.client_id.trim().to_owned(),
            secret: self.client_secret.clone(),
            token: Default::default(),
        }))
    }
}
