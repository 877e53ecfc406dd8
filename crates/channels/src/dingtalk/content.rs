//! Reads the content of a message, and of those that it quotes or forwards.

use crate::{AttachmentKind, Incoming, body::Body, wire::JsonExt};
use serde_json::Value;

/// The fields in which the kinds that DingTalk does not document keep what a person sees.
const CARD_FIELDS: [&str; 9] = [
    "title",
    "name",
    "text",
    "address",
    "latitude",
    "longitude",
    "messageUrl",
    "url",
    "biz_custom_action_url",
];

pub fn read(data: &Value, incoming: &mut Incoming) {
    let content = &data["content"];
    match data["msgtype"].as_str().unwrap_or_default() {
        "text" => incoming.set_own(Body::of(data["text"]["content"].text())),
        kind @ ("picture" | "audio" | "file" | "video" | "richText") => {
            let mut own = body(kind, content);
            // In a group, rich text keeps the mention of the bot.
            if incoming.chat.group && own.text.starts_with('@') {
                own.text = own.text.split_once(char::is_whitespace).map_or("", |(_, rest)| rest).into();
            }
            incoming.set_own(own);
        }
        "unknownMsgType" => {}
        kind => incoming.add_quoted(body(kind, content)),
    }
    for holder in [&data["text"], content] {
        if let Some(replied) = holder.get("repliedMsg") {
            incoming.add_quoted(body(replied["msgType"].as_str().unwrap_or("text"), &replied["content"]));
        }
    }
}

/// JSON comes as it is here, and inside a string there.
fn unwrapped(value: &Value) -> Value {
    Some(value.embedded_json())
        .filter(|inner| inner.is_object() || inner.is_array())
        .unwrap_or_else(|| value.clone())
}

fn body(kind: &str, content: &Value) -> Body {
    let content = &unwrapped(content);
    let code = content["downloadCode"].text();
    let mut body = Body::default();
    match kind {
        "text" => body.text = content.non_empty().unwrap_or_else(|| content["text"].text()),
        "richText" => {
            for item in content["richText"].items() {
                body.text += &item["text"].non_empty().unwrap_or_else(|| item["content"].text());
                if let Some(code) = item["downloadCode"].non_empty() {
                    body.attach(AttachmentKind::Photo, "", code);
                }
            }
        }
        "chatRecord" => body = chat_record(content),
        "picture" if !code.is_empty() => body.attach(AttachmentKind::Photo, "", code),
        "audio" => body.attach(AttachmentKind::voice(content["recognition"].text()), "voice.amr", code),
        "file" if !code.is_empty() => body.attach(AttachmentKind::File, &content["fileName"].text(), code),
        "video" if !code.is_empty() => body.attach(AttachmentKind::File, "video.mp4", code),
        _ => body = Body::card(kind, content, &CARD_FIELDS),
    }
    body
}

fn chat_record(content: &Value) -> Body {
    let mut record = Body::default();
    for entry in unwrapped(&content["chatRecord"]).items() {
        let kind = entry["msgType"].as_str().unwrap_or("text");
        let entry_content = if entry["downloadCode"].is_string() { entry } else { &entry["content"] };
        record.append(body(kind, entry_content).by(&entry["senderNick"].text()));
    }
    if record.is_empty() { Body::of(content["summary"].text()) } else { record }
}
