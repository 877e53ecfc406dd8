//! The settings that every vendor's section has.

use schemars::{Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use tapline_base::{Words, words};

/// Ids as people write them: strings or numbers, in a list or, as the environment must, in one
/// text with commas.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Written")]
pub struct Ids(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a list of ids, such as [12345, \"abc\"]")]
enum Written {
    Number(i64),
    Text(String),
    List(Vec<Written>),
}

impl From<Written> for Ids {
    fn from(written: Written) -> Self {
        Self(match written {
            Written::Number(id) => vec![id.to_string()],
            Written::Text(ids) => {
                ids.split([',', '，']).map(str::trim).filter(|id| !id.is_empty()).map(Into::into).collect()
            }
            Written::List(ids) => ids.into_iter().flat_map(|id| Self::from(id).0).collect(),
        })
    }
}

pub fn owners(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "array",
        "items": {"type": ["string", "integer"]},
        "label": ["Owners", "主人"],
        "help": [
            "User ids that may give orders, besides those who paired. Ids, never names.",
            "除已配对的人之外，还可以下指令的用户 ID。请填 ID，不要填名字。"
        ]
    })
}

pub fn groups(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "array",
        "items": {"type": ["string", "integer"]},
        "label": ["Groups", "群聊"],
        "help": [
            "Ids of the groups in which an owner may give orders by mentioning the bot.",
            "允许主人通过 @机器人 下指令的群 ID。"
        ]
    })
}

pub fn proxy(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "string",
        "writeOnly": true,
        "advanced": true,
        "label": ["Proxy", "代理"],
        "help": [
            "http://host:port or socks5://host:port. Empty follows the network settings; none goes direct.",
            "http://主机:端口 或 socks5://主机:端口。留空则沿用网络设置；填 none 则直连。"
        ]
    })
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

/// One id, which may have been written as a number.
pub fn id<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ids::deserialize(from).map(|ids| ids.0.concat())
}

pub fn id_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": ["string", "integer"]})
}
