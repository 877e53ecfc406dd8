//! Reads the content of a message, which has a form for each kind.

use crate::{
    AttachmentKind, Incoming,
    wire::{Loose, escaped},
};
use serde_json::Value;

/// While the bot's id is unknown, any mention counts: a group passes on only those of the bot.
pub fn is_me(mention: &Value, me: &Value) -> bool {
    me.is_null() || mention["id"]["open_id"] == *me
}

/// Returns its words, and adds its files to `incoming`.
pub fn read(kind: &str, content: &Value, mentions: &[Value], me: &Value, incoming: &mut Incoming) -> String {
    let message = escaped(&incoming.id);
    let source = |key: &Value, kind| {
        format!("/im/v1/messages/{message}/resources/{}?type={kind}", escaped(&key.text()))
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
    let mut mentions: Vec<_> = mentions.iter().collect();
    // Longer keys first, since @_user_1 begins @_user_10.
    mentions.sort_by_key(|mention| std::cmp::Reverse(mention["key"].text().len()));
    for mention in mentions.into_iter().filter(|mention| !mention["key"].text().is_empty()) {
        let shown = if is_me(mention, me) { String::new() } else { format!("@{}", mention["name"].text()) };
        text = text.replace(&mention["key"].text(), &shown);
    }
    text.trim().into()
}
