use serde::{Deserialize, Serialize};

/// The `[tools]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Tools", "工具"]))]
pub struct ToolSettings {
    #[schemars(extend(
        "label" = ["Switched off", "已关闭的工具"],
        "help" = ["Names of tools that nobody may use.", "任何人都不能使用的工具名称。"]
    ))]
    pub off: Vec<String>,
    #[schemars(extend(
        "label" = ["Shared folders", "可访问的文件夹"],
        "help" = [
            "The folders of the phone's storage whose files may be listed and sent to you.",
            "手机存储中可以列出文件并发送给你的文件夹。"
        ]
    ))]
    pub folders: Vec<String>,
    #[schemars(extend(
        "label" = ["Read notifications", "读取通知"],
        "help" = ["For the model and for triggers.", "供模型和触发器使用。"]
    ))]
    pub read_notifications: bool,
    #[schemars(extend(
        "label" = ["Reply from notifications", "回复通知"],
        "help" = ["Only in the messengers below, and after you approve the text.", "仅限下列聊天应用，且须你批准内容。"]
    ))]
    pub reply_to_notification: bool,
    #[schemars(extend(
        "label" = ["Messengers", "聊天应用"],
        "help" = ["Names or packages of the apps whose notifications may be answered.", "允许回复其通知的应用名称或包名。"]
    ))]
    pub messengers: Vec<String>,
    #[schemars(extend(
        "label" = ["Send SMS", "发送短信"],
        "help" = ["After you approve the number and text.", "须你批准号码和内容。"]
    ))]
    pub send_sms: bool,
    #[schemars(extend(
        "label" = ["Senses", "手机状态"],
        "help" = ["Battery, screen, network, what is playing, sensors.", "电量、屏幕、网络、播放内容和传感器。"]
    ))]
    pub senses: bool,
}

const MESSENGERS: [&str; 12] = [
    "com.google.android.apps.messaging",
    "com.samsung.android.messaging",
    "com.android.mms",
    "com.whatsapp",
    "org.telegram.messenger",
    "org.thoughtcrime.securesms",
    "com.facebook.orca",
    "com.discord",
    "com.Slack",
    "jp.naver.line.android",
    "com.tencent.mm",
    "com.tencent.mobileqq",
];

impl ToolSettings {
    /// For a tool that is off until its own key is set: that key's value.
    pub fn opted_in(&self, tool: &str) -> Option<bool> {
        match tool {
            "read_notifications" => Some(self.read_notifications),
            "reply_to_notification" => Some(self.reply_to_notification),
            "send_sms" => Some(self.send_sms),
            "senses" => Some(self.senses),
            _ => None,
        }
    }
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self {
            off: Vec::new(),
            folders: ["Download", "Documents", "DCIM", "Pictures"].map(String::from).into(),
            read_notifications: false,
            reply_to_notification: false,
            messengers: MESSENGERS.map(String::from).into(),
            send_sms: false,
            senses: false,
        }
    }
}
