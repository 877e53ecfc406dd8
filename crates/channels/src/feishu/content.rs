//! Reads the content of a message, which has a form for each kind.

use crate::{
    AttachmentKind,
    body::{Body, Format},
    wire::{JsonExt, url_encode},
};
use serde_json::Value;
use std::collections::HashMap;

/// While the bot's id is unknown, any mention counts: a group passes on only those of the bot.
pub fn is_me(mention: &Value, me: &Value) -> bool {
    me.is_null() || mention["id"]["open_id"] == *me
}

/// Whether a message of this kind is something passed on, and not the sender's own words.
pub fn is_shared(kind: &str) -> bool {
    matches!(kind, "location" | "interactive" | "todo" | "vote" | "calendar" | "general_calendar")
        || kind.starts_with("share_")
}

/// `id` is that of the message, under which its files are kept.
pub fn read(id: &str, kind: &str, content: &Value, mentions: &[Value], me: &Value) -> Body {
    let mut body = match kind {
        "text" => Body::of(content["text"].text()),
        "post" => post(id, content),
        "location" => Body::card("Location", content, &["name", "latitude", "longitude"]),
        // Feishu gives a bot no name or number for it.
        "share_user" => Body::card("Contact", content, &["user_id"]),
        "share_chat" => Body::card("Group", content, &["chat_id"]),
        _ if is_shared(kind) => card_text(content),
        _ => file(id, kind, content),
    };
    body.text = with_names(&body.text, mentions, me).trim().into();
    body
}

/// Empty if `kind` names no file.
fn file(id: &str, kind: &str, content: &Value) -> Body {
    let (kind, resource) = match kind {
        "image" | "img" => (AttachmentKind::Photo, "image"),
        "audio" => (AttachmentKind::Voice { transcript: None }, "file"),
        "file" | "media" => (AttachmentKind::File, "file"),
        _ => return Body::default(),
    };
    let key = url_encode(&content[format!("{resource}_key")].text());
    let source = format!("/im/v1/messages/{}/resources/{key}?type={resource}", url_encode(id));
    let mut body = Body::default();
    body.attach(kind, &content["file_name"].text(), source);
    body
}

fn post(id: &str, content: &Value) -> Body {
    // It comes bare, or under the name of its language.
    let in_language =
        content.as_object().and_then(|all| all.values().find(|inner| inner["content"].is_array()));
    let post = in_language.unwrap_or(content);
    let paragraphs = post["content"].items();
    let whole: String = paragraphs.iter().flat_map(JsonExt::items).map(|node| node["text"].text()).collect();
    let mut body = Body::of(post["title"].text());
    for paragraph in paragraphs {
        body.text.push('\n');
        for node in paragraph.items() {
            body.text += &formatted(node, &whole);
            match node["tag"].as_str().unwrap_or_default() {
                "a" if node["href"] != node["text"] => body.text += &format!(" ({})", node["href"].text()),
                "at" => body.text += &node["user_id"].text(),
                "emotion" => body.text += &format!("[{}]", node["emoji_type"].text()),
                tag => body.attachments.extend(file(id, tag, node).attachments),
            }
        }
    }
    body
}

fn formatted(node: &Value, whole: &str) -> String {
    let text = node["text"].text();
    let mut marked = text.clone();
    for style in node["style"].items() {
        let format = match style.as_str() {
            Some("lineThrough") => Format::Struck,
            Some("bold") => Format::Bold,
            Some("italic") => Format::Italic,
            Some("underline") => Format::Underlined,
            _ => continue,
        };
        let mark = format.mark(&text, whole);
        marked = format!("{mark}{marked}{mark}");
    }
    marked
}

/// Cards nest their words in many ways, but always under these keys.
fn card_text(node: &Value) -> Body {
    let mut body = Body::default();
    for item in node.items() {
        body.append(card_text(item));
    }
    for (key, value) in node.as_object().into_iter().flatten() {
        match (key.as_str(), value.as_str()) {
            ("config" | "behaviors", _) => {}
            ("title" | "text" | "content" | "summary" | "topic" | "href", Some(text)) => {
                body.append(Body::of(text))
            }
            _ => body.append(card_text(value)),
        }
    }
    body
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
