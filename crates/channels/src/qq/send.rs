//! Gets one piece past QQ's refusals, each of which has a plainer way round.

use super::{Qq, has_code, quota};
use crate::{
    ChannelError, Outgoing,
    markup::{Code, Content, Dialect, Escape, Media, break_live_syntax},
    wire::{JsonExt, TRANSFER_LIMIT, md5, too_large, url_encode},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::Method;
use ring::digest;
use serde_json::{Value, json};
use tapline_base::{Choice, words};

/// Under the limit of 4,000, to leave room for links that must be written out.
pub const MARKUP: Dialect =
    Dialect { limit: 3600, escape: Escape::Backslash, code: Code::Drawn, line_break: "\n" };
/// Marks an anchor that is a button press, not a message.
pub const EVENT: &str = "event:";
const INLINE_LIMIT: usize = 3 << 20;
const UPLOAD_LIMIT: usize = 100 << 20;
const HEAD_LENGTH: usize = 10_002_432;

const DELIVERED: [i64; 3] = [40_054_005, 304_023, 304_024];
const MARKDOWN_REFUSED: [i64; 5] = [40_034_011, 40_034_012, 40_034_127, 50056, 304_037];
const LINK_REFUSED: [i64; 3] = [304_003, 40_054_010, 40_034_028];
/// The anchor is spent or too old, or sending without one is not allowed.
const MODE_UNAVAILABLE: [i64; 13] = [
    40_034_128, 40_034_005, 40_034_024, 40_034_025, 40_034_026, 40_034_027, 304_103, 304_027, 22009,
    40_034_102, 40_034_105, 40_054_013, 40_034_122,
];

impl Qq {
    pub(super) async fn send_piece(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let chat = format!(
            "/v2/{}/{}",
            if piece.chat.group { "groups" } else { "users" },
            url_encode(&piece.chat.id)
        );
        let (mut content, plain) = match Content::of(piece.parts) {
            Content::Text(text, choices) => {
                (markdown(MARKUP.render(&text), choices), break_live_syntax(&text.plain()))
            }
            Content::Media(media) => {
                let file_info = self.rest.required(&self.upload(&chat, &media).await?["file_info"])?;
                (json!({"msg_type": 7, "media": {"file_info": file_info}}), String::new())
            }
        };
        let as_reply = match piece.anchor.strip_prefix(EVENT) {
            _ if piece.anchor.is_empty() || piece.number > quota(piece.chat) => None,
            Some(event) => Some(json!({"event_id": event, "msg_seq": piece.number})),
            None => Some(json!({"msg_id": piece.anchor, "msg_seq": piece.number})),
        };
        let as_wakeup = (!piece.chat.group).then(|| json!({"is_wakeup": true}));
        for way in [as_reply, Some(json!({})), as_wakeup].into_iter().flatten() {
            loop {
                let body: Value = [&content, &way]
                    .into_iter()
                    .filter_map(Value::as_object)
                    .flatten()
                    .map(|(key, value)| (key, value.clone()))
                    .collect();
                let response =
                    self.request_raw(Method::POST, &format!("{chat}/messages"), Some(&body)).await?;
                let plainer = match () {
                    () if has_code(&response, &DELIVERED) => return Ok(String::new()),
                    () if has_code(&response, &MODE_UNAVAILABLE) => break,
                    () if has_code(&response, &LINK_REFUSED) => Some(without_links(&plain)),
                    () if has_code(&response, &MARKDOWN_REFUSED) && content["msg_type"] == 2 => {
                        Some(plain.clone())
                    }
                    () => None,
                };
                match plainer
                    .filter(|text| !text.is_empty())
                    .map(|text| json!({"msg_type": 0, "content": text}))
                {
                    Some(plainer) if plainer != content => content = plainer,
                    _ => return self.rest.required(&self.parse_response(response)?["id"]),
                }
            }
        }
        Err(ChannelError::UntilOwnerWrites(words!(
            "QQ takes no more replies until you write to the bot again.",
            "QQ 暂不允许继续回复，请再给机器人发一条消息。"
        )))
    }

    async fn upload(&self, chat: &str, media: &Media<'_>) -> Result<Value, ChannelError> {
        let post = async |path: &str, body: Value| {
            self.call(Method::POST, &format!("{chat}/{path}"), Some(&body)).await
        };
        let (kind, bytes) = (if media.is_image { 1 } else { 4 }, media.content);
        if bytes.len() > UPLOAD_LIMIT {
            return Err(too_large(UPLOAD_LIMIT));
        }
        if bytes.len() <= INLINE_LIMIT {
            let data = BASE64_STANDARD.encode(bytes);
            return post(
                "files",
                json!({"file_type": kind, "file_name": media.name, "file_data": data, "srv_send_msg": false}),
            )
            .await;
        }
        let file = json!({
            "file_type": kind,
            "file_name": media.name,
            "file_size": bytes.len(),
            "md5": md5(bytes),
            "sha1": hex::encode(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, bytes)),
            "md5_10m": md5(&bytes[..bytes.len().min(HEAD_LENGTH)]),
        });
        let plan = post("upload_prepare", file).await?;
        self.rest.required(&plan["upload_id"])?;
        // Sources disagree on whether parts count from 0 or 1, so only their order is trusted.
        let mut parts = plan["parts"].items().to_vec();
        parts.sort_by_key(|part| part["index"].number());
        let size = usize::try_from(plan["block_size"].number()).unwrap_or(0).max(1);
        for (part, block) in parts.iter().zip(bytes.chunks(size)) {
            let put = self.rest.http().put(part["presigned_url"].text()).body(bytes.slice_ref(block));
            let response = self.rest.call(TRANSFER_LIMIT, put).await?;
            if !response.status.is_success() {
                return Err(self.rest.failure(&response, ""));
            }
            let done = json!({"upload_id": plan["upload_id"], "part_index": part["index"], "block_size": block.len(), "md5": md5(block)});
            post("upload_part_finish", done).await?;
        }
        post("files", json!({"upload_id": plan["upload_id"]})).await
    }
}

fn markdown(text: String, choices: &[Choice]) -> Value {
    let row = |(at, choice): (usize, &Choice)| {
        let label =
            tapline_base::text::cut(&choice.label, if choice.label.chars().count() > 10 { 9 } else { 10 });
        json!({"buttons": [{
            "id": at.to_string(),
            "group_id": "answer",
            "render_data": {"label": label, "visited_label": label, "style": 1},
            "action": {"type": 1, "data": choice.reply, "permission": {"type": 2}},
        }]})
    };
    let mut body = json!({"msg_type": 2, "markdown": {"content": text}});
    if !choices.is_empty() {
        body["keyboard"] =
            json!({"content": {"rows": choices.iter().take(5).enumerate().map(row).collect::<Vec<_>>()}});
    }
    body
}

/// QQ takes any `a.bc` for a link, package names too. A look-alike dot keeps them readable.
fn without_links(text: &str) -> String {
    let in_name = |at: usize| {
        text[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
            && text[at + 1..].starts_with(|c: char| c.is_ascii_alphabetic())
    };
    let dotted: String = text
        .char_indices()
        .map(|(at, letter)| if letter == '.' && in_name(at) { '．' } else { letter })
        .collect();
    dotted.replace("://", "：//")
}
