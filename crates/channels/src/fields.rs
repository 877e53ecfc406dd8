//! The settings that every vendor's section has.

use schemars::Schema;
use tapline_base::{Words, words};

/// Declares a vendor's `Settings`: its own fields, then its `lists` of ids, a proxy, and the
/// `advanced` texts that few people change, each with its label and default.
macro_rules! section {
    (
        $(#[$about:meta])*
        $name:literal { $($(#[$own_about:meta])* $own:ident: $kind:ty,)* }
        lists { $($list:ident),* }
        advanced { $($advanced:ident $label:tt = $usual:literal,)* }
    ) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        #[schemars(rename = $name)]
        $(#[$about])*
        pub struct Settings {
            $($(#[$own_about])* pub(super) $own: $kind,)*
            $(#[schemars(transform = $crate::fields::$list)] $list: Vec<String>,)*
            #[schemars(transform = $crate::fields::proxy)]
            proxy: tapline_base::Secret,
            $(#[schemars(extend("label" = $label, "advanced" = true))] pub(super) $advanced: String,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self {
                    $($own: Default::default(),)*
                    $($list: Vec::new(),)*
                    proxy: Default::default(),
                    $($advanced: $usual.into(),)*
                }
            }
        }
    };
}
pub(crate) use section;

fn describe(field: &mut Schema, label: [&str; 2], help: [&str; 2]) {
    field.insert("label".into(), label.into());
    field.insert("help".into(), help.into());
}

pub fn owners(field: &mut Schema) {
    let help = [
        "User ids that may give orders, besides those who paired. Ids, never names.",
        "除已配对的人之外，还可以下指令的用户 ID。请填 ID，不要填名字。",
    ];
    describe(field, ["Owners", "主人"], help);
}

pub fn groups(field: &mut Schema) {
    let help = [
        "Ids of the groups in which an owner may give orders by mentioning the bot. To learn an id, mention it there, then press Test.",
        "允许主人通过 @机器人 下指令的群 ID。在群里 @ 它一次，再点“测试”即可看到群 ID。",
    ];
    describe(field, ["Groups", "群聊"], help);
}

pub fn proxy(field: &mut Schema) {
    let help = [
        "http://host:port or socks5://host:port. Empty follows the network settings; none goes direct.",
        "http://主机:端口 或 socks5://主机:端口。留空则沿用网络设置；填 none 则直连。",
    ];
    describe(field, ["Proxy", "代理"], help);
    field.insert("advanced".into(), true.into());
}

/// An address setting, without a trailing slash. `key` names it in the error.
pub fn address(key: &str, written: &str) -> Result<String, Words> {
    match tapline_net::web_address(written) {
        Some(url) => Ok(url.as_str().trim_end_matches('/').into()),
        None => Err(words!(
            "{key} must be an address that starts with https://. Remove the setting to use the usual one.",
            "{key} 必须是以 https:// 开头的地址。删除此设置即可使用默认地址。"
        )),
    }
}

/// Fails if one of a pair of credentials was left out.
pub fn require(key: &str, value: &str) -> Result<(), Words> {
    match value.trim() {
        "" => Err(words!("{key} is empty. Fill it in too.", "{key} 为空，请一并填写。")),
        _ => Ok(()),
    }
}
