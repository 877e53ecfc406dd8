//! Reads the content of a message, which has a form for each kind.

use crate::{
    AttachmentKind, Incoming,
    wire::{JsonExt, url_encode},
};
use serde_json::Value;
use std::collections::HashMap;

/// While the bot's id is unknown, any mention counts: a group passes on only those of the bot.
pub fn is_me(mention: &Value, me: &Value) -> bool {
    me.is_null() || mention["id"]["open_id"] == *me
}

/// Returns its words, and adds its files to `incoming`.
pub fn read(kind: &str, content: &Value, mentions: &[Value], me: &Value, incoming: &mut Incoming) -> String {
    let message = url_encode(&incoming.id);
    let source = |key: &Value, kind| {
        format!("/im/v1/messages/{message}/resources/{}?type={kind}", url_encode(&key.text()))
    };
    let mut text = content["text"].text();
    match kind {
        "image" => incoming.attach(AttachmentKind::Photo, "", source(&content["image_key"], "image")),
        "audio" => incoming.attach(
            AttachmentKind::Voice { transcript: None },
            "",
            source(&content["file_key"], "file"),
        ),
        "file" | "media" => incoming.attach(
            AttachmentKind::File,
            &content["file_name"].text(),
            source(&content["file_key"], "file"),
        ),
        "post" => {
            // It comes bare, or under the name of its language.
            let post = content
                .as_object()
                .and_then(|all| all.values().find(|inner| inner["content"].is_array()))
                .unwrap_or(content);
            text = post["title"].text();
            for paragraph in post["content"].items() {
                text.push('\n');
                for node in paragraph.items() {
                    text += &node["text"].text();
                    match node["tag"].as_str() {
                        Some("a") if node["href"] != node["text"] => {
                            text += &format!(" ({})", node["href"].text())
                        }
                        Some("at") => text += &node["user_id"].text(),
                        Some("img") => {
                            incoming.attach(AttachmentKind::Photo, "", source(&node["image_key"], "image"))
                        }
                        _ => {}
                    }
                }
            }
        }
        "interactive" => {
            text = content["body"]["elements"].items().iter().map(|it| it["content"].text()).collect()
        }
        _ => {}
    }
    with_names(&text, mentions, me).trim().into()
}

/// Replaces the keys `@_user_1`, `@_user_10` and so on in one pass, since a name may look like one.
fn with_names(text: &str, mentions: &[Value], me: &Value) -> String {
    let mut pieces = text.split("@_user_");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    let by_key: HashMap<_, _> = mentions.iter().map(|mention| (mention["key"].text(), mention)).collect();
    for piece in pieces {
        let digits = piece.bytes().take_while(u8::is_ascii_digit).count().min(3);
        let known = |end| Some((*by_key.get(&format!("@_user_{}", &piece[..end]))?, &piece[end..]));
        text += &match (1..=digits).rev().find_map(known) {
            Some((mention, rest)) if is_me(mention, me) => rest.to_owned(),
            Some((mention, rest)) => format!("@{}{rest}", mention["name"].text()),
            None => format!("@_user_{piece}"),
        };
    }
    text
}
