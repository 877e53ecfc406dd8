//! Telling an id from what people type in its place.

use tapline_base::{Words, text::cut, words};

const ID_BYTES: usize = 128;
/// Their ids are whole numbers. A Telegram group's is negative.
const NUMERIC: [&str; 2] = ["telegram", "discord"];

/// Fails if no user or group of that channel could have this id.
pub fn check_id(channel: &str, id: &str) -> Result<(), Words> {
    let shown = cut(id, 40);
    if id.contains(|c: char| c.is_whitespace() || ",;，；、".contains(c)) {
        return Err(words!(
            "“{shown}” is not one id. Give each id by itself, with no comma or space.",
            "“{shown}”不是单个 ID。请逐个填写，不要带逗号或空格。"
        ));
    }
    let possible = if NUMERIC.contains(&channel) {
        id.parse::<i128>().is_ok_and(|number| number.to_string() == id)
    } else {
        (1..=ID_BYTES).contains(&id.len()) && !id.starts_with('@') && id.chars().all(|c| c.is_ascii_graphic())
    };
    if possible {
        return Ok(());
    }
    Err(words!(
        "“{shown}” is not an id on this chat app, so it would never match. Pairing finds a person's id for you.",
        "“{shown}”不是这个聊天应用中的 ID，永远不会匹配。使用配对码则无需填写 ID。"
    ))
}
