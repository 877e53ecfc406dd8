use serde::{Deserialize, Serialize};
use tapline_base::{Words, words};

/// Why a step waits for the owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Pay,
    Send,
    Call,
    Delete,
    Install,
    Permission,
    Security,
    Reveal,
    Web,
    Leak,
    Schedule,
    Remember,
    PrivateApp,
    Unsure,
    Flagged,
    Rule,
}

impl Risk {
    pub fn words(self) -> Words {
        match self {
            Self::Pay => words!("This may pay, order or move money.", "这一步可能会付款、下单或转账。"),
            Self::Send => words!("This may send or post something.", "这一步可能会发送或发布内容。"),
            Self::Call => words!("This may place a call.", "这一步可能会拨打电话。"),
            Self::Delete => words!("This may delete something.", "这一步可能会删除内容。"),
            Self::Install => words!("This may install or remove an app.", "这一步可能会安装或卸载应用。"),
            Self::Permission => words!("This may grant a permission.", "这一步可能会授予权限。"),
            Self::Security => words!("This may change a security setting.", "这一步可能会更改安全设置。"),
            Self::Reveal => words!("This may reveal a password.", "这一步可能会显示密码。"),
            Self::Web => words!(
                "This goes to a web address that you did not give.",
                "这一步会访问一个你没有提供的网址。"
            ),
            Self::Leak => words!(
                "This may give a web page something that was read in another app.",
                "这一步可能会把在其他应用中读到的内容交给网页。"
            ),
            Self::Unsure => words!("I cannot tell whether this is harmless.", "我无法判断这一步是否无害。"),
            Self::Remember => words!(
                "The model will be told this with your later tasks.",
                "以后执行你的任务时，模型都会知道这件事。"
            ),
            Self::Schedule => words!("This will run later, by itself.", "这会在之后自动执行。"),
            Self::PrivateApp => words!(
                "This app holds money or passwords. If you allow it, the model sees it until this task ends.",
                "这个应用涉及资金或密码。允许后，模型在本次任务中可以看到它的内容。"
            ),
            Self::Flagged => words!("The model thinks that this is risky.", "模型认为这一步有风险。"),
            Self::Rule => words!("Your settings ask about this.", "你的设置要求先询问。"),
        }
    }
}
